//! Fonts, the widths of text, and where lines may break.

mod breaks;
mod face;
mod families;
mod font;

pub use breaks::Breaker;
pub use families::{Fonts, FontsInUse};
pub use font::Font;
