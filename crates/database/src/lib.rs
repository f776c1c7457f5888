//! Real Postgres for tests: finds or starts a server, migrates a template, and stands between each worker's drivers
//! and a copy of it, so that whatever a test does can be undone.
//! Never runs a test, and never changes a database that it did not make.

mod postgres;
mod proxy;
mod schema;
mod server;
mod text;
mod worker;

pub use postgres::wire::{Fields, Frame, Malformed, Notice, values};
pub use schema::{Database, Grounds, Host};
pub use worker::journal::Usage;
pub use worker::sandbox::{Assignment, Sandbox};
pub use worker::tape::{Question, Tape};
