//! Keeps a client in step with the project server: a run for each save, and the status of every test as it changes.
//! Never decides a verdict, and never shows one: the dashboard, the editor and Vite's overlay do that.

mod board;
mod live;
mod saves;

pub use board::{Board, Row, RowKey, UNKNOWN_TEST, Update};
pub use live::Live;
pub use saves::{Prompt, Saves};
