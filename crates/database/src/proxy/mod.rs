//! Gives each client a session of its own, on a backend that it may share with others.

pub mod connection;
pub mod lane;
pub mod link;
pub mod mail;
pub mod request;
pub mod savepoints;
pub mod transaction;
