//! Resolves, compiles and fingerprints modules. Never runs JavaScript: what only a project's own plugin can
//! do is asked of whoever implements `Plugins`.

mod assets;
mod compile;
mod counted;
mod glob;
mod graph;
mod input;
mod lookup;
mod module;
mod pattern;
mod plugins;
mod resolve;
mod rules;
mod selection;
mod sheets;
mod text;
mod version;

pub use compile::counters::{Counters, Counts};
pub use compile::outline::{Need, Outline, Part};
pub use compile::page::mark_for_build;
pub use compile::{Anchor, Declaration, Survey, declarations, line_of, strip_tests, survey, to_javascript};
pub use counted::{Counted, is_script};
pub use glob::Glob;
pub use graph::{Graph, Modules};
pub use lookup::join;
pub use module::Module;
pub use pattern::Pattern;
pub use plugins::{Plugins, Witnessed};
pub use rules::{Alias, BUILDS, Css, Foreign, Jsx, Rules, Transform, Vite, is_dependency};
pub use version::Version;
