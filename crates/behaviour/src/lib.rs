//! The static model of an app: its facts, handlers, views and pages, the hazards in them, and how they differ from
//! the accepted baseline. Never runs the app's code, and writes nothing but the baseline.
//!
//! ```text
//! files ─▶ syntax ─▶ machine + frameworks ─▶ terms ─▶ units, pages (states, layout), hazards ─▶ check, outline
//! ```

mod baseline;
mod check;
mod conventions;
mod files;
mod flow;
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
mod walk;

pub use self::files::{BOOK_MARK, Host};
pub use self::flow::{Column, Node};
pub use self::model::Model;
pub use self::outline::{Item, Outline, PageOutline, Part};
pub use self::pages::{Frame, Shape, ShapeKind};
pub use self::steps::Test;
