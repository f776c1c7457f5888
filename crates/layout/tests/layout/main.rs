//! The engine through its Rust interface. Its agreement with Chromium is tested in `tests/conformance`.

mod clicks;
mod containers;
mod mutations;
mod refusals;
mod resources;
mod size;
mod support;
