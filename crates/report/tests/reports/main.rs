//! The wording of every report, from events made here to the text that comes out.

mod failures;
mod machines;
mod people;
mod project;
