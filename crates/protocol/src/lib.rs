//! The data that crosses a boundary: engine to worker, and engine to every view of a run.
//! Never does I/O. The runtime's TypeScript types are generated from these.

mod events;
mod results;

pub use events::*;
pub use results::*;
