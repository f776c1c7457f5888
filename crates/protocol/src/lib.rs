//! The data that crosses a boundary: engine to worker, and engine to every view of a run.
//! Never does I/O. The runtime's TypeScript types are generated from these.

mod check;
mod coverage;
mod database;
mod events;
mod fixtures;
mod helper;
mod jobs;
mod layout;
mod live;
mod modules;
mod observed;
mod requests;
mod results;
mod settings;
mod shards;
mod suites;
mod worker;

pub use check::*;
pub use coverage::*;
pub use database::*;
pub use events::*;
pub use fixtures::*;
pub use helper::*;
pub use jobs::*;
pub use layout::*;
pub use live::*;
pub use modules::*;
pub use observed::*;
pub use requests::*;
pub use results::*;
pub use settings::*;
pub use shards::*;
pub use suites::*;
pub use worker::*;
