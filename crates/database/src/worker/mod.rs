//! One worker's database: where its units' statements go, what is noted of them, and how they are undone.

pub mod changes;
pub mod commits;
pub mod door;
pub mod hub;
pub mod journal;
pub mod lease;
pub mod route;
pub mod sandbox;
pub mod sql;
pub mod tape;
pub mod traffic;
pub mod traits;
pub mod transcript;
pub mod vet;
