//! What the text of some SQL says, before it runs.

pub mod clock;
pub mod global;
pub mod marks;
pub mod script;
pub mod words;
