//! Styles and boxes for a document, as Chromium would give them. Never does I/O, and never guesses: an answer that
//! rests on something it does not model is refused.
//!
//! ```text
//! dom ─▶ css ─▶ boxes ─▶ flow, table ─▶ view ─▶ answers
//! ```

mod answers;
mod boxes;
mod containers;
mod css;
mod document;
mod documents;
mod dom;
mod doubt;
mod flow;
mod recent;
mod resources;
mod table;
mod text;
mod view;

pub use css::{SheetText, Stylesheet};
pub use document::Document;
pub use documents::Documents;

/// Every walk that recurses once for each level of a page goes through this, so no depth overflows the stack.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 16 << 20, work)
}
