//! The accepted baseline: its files, and how the model differs from it.

mod compare;
mod renames;
mod shelf;

pub use self::compare::{Comparison, Pair};
pub use self::renames::{propose, propose_props};
pub use self::shelf::{Baseline, FOLDER, Kept, Shelf, source_line};
