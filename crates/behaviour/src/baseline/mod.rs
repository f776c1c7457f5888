//! The accepted baseline: its files, and how the model differs from it.

mod changes;
mod compare;
mod renames;
mod shelf;
mod splits;

pub use self::shelf::{Baseline, FOLDER, Kept, Shelf, source_line};
