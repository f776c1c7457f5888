//! Runs tests: the scheduler, the Node processes and the project server. Emits events and prints nothing.

mod attempt;
mod browser;
mod builder;
mod channel;
mod check;
mod choose;
mod configs;
mod coverage;
mod database;
mod dossier;
mod engine;
mod explain;
mod helper;
mod host;
mod install;
mod order;
mod plan;
mod process;
mod run;
mod schedule;
mod server;
mod setup;
mod shard;
mod site;
mod stylist;
mod suites;
mod tally;
mod types;

pub use install::Install;
pub use server::{Canceller, Client, Server, socket_path};
