//! What each result rests on, and whether it still holds. Never runs a test, and when in doubt says no.

mod basis;
mod flaky;
mod input;
mod ledger;
mod moves;
mod reach;
mod record;
mod shared;

pub use basis::{Basis, Trace, names_hash};
pub use input::{Input, Inputs, Present, lookup_hash};
pub use ledger::{Ledger, Standing};
pub use record::{ModuleCounts, Place, Record, Staleness};
