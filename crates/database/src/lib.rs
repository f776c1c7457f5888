//! Real Postgres for tests: finds or starts a server, migrates a template, and stands between each worker's drivers
//! and a copy of it, so that whatever a test does can be undone.
//! Never runs a test, and never changes a database that it did not make.

mod address;
mod backend;
mod clock;
mod commits;
mod connection;
mod developer;
mod door;
mod hub;
mod journal;
mod lane;
mod lease;
mod link;
mod mail;
mod marks;
mod request;
mod route;
mod sandbox;
mod savepoints;
mod schema;
mod script;
mod server;
mod sql;
mod stream;
mod tape;
mod tls;
mod traffic;
mod traits;
mod transaction;
mod transcript;
mod wire;
mod words;

pub use journal::Usage;
pub use sandbox::{Assignment, Sandbox};
pub use schema::{Database, Grounds, Host};
pub use tape::{Question, Tape};
pub use wire::{Fields, Frame, Malformed, Notice, values};
