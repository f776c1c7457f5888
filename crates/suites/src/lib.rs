//! Reads JSON suites, and judges whether a mock's values fit a function's signature or an OpenAPI contract.
//! Never runs a test or a compiler, and reads a file only through whoever calls it.

mod contract;
mod explain;
pub mod format;
mod json;
mod rules;
mod signature;
mod suite;

pub use contract::Contract;
pub use signature::Probe;
pub use suite::Suite;
