//! The static model of an app: its facts, handlers, views and pages, the hazards in them, and how they differ from
//! the accepted baseline. Never runs the app's code, and writes nothing but the baseline.
//!
//! ```text
//! files ─▶ syntax ─▶ machine + frameworks ─▶ terms ─▶ units, pages (states, layout), hazards ─▶ check, outline
//! ```

mod baseline;
mod check;
mod files;
mod frameworks;
mod hazards;
mod machine;
mod model;
mod names;
mod outline;
mod pages;
mod reach;
mod states;
mod steps;
mod syntax;
mod term;
mod units;

pub use self::files::{BOOK_MARK, Host};
pub use self::model::Model;
pub use self::outline::{Column, Item, Node, Outline, PageOutline, Part};
pub use self::pages::{Frame, Shape, ShapeKind};
pub use self::steps::Test;
