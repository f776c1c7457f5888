//! From stylesheets to each element's style, with Stylo.

mod animation;
mod cascade;
mod conditions;
mod containers;
mod declarations;
mod foreign;
mod oddities;
mod resolved;
mod restyle;
mod rewrite;
mod sheets;
mod style;
mod unmodelled;

use std::sync::LazyLock;

use ::style::properties::PropertyDeclarationBlock;
use ::style::servo_arc::Arc;
use ::style::shared_lock::{Locked, SharedRwLock};
use stylo_static_prefs::set_pref;

pub use self::style::Style;
pub use cascade::Cascade;
pub use conditions::{matches_at_size, matches_media, supports};
pub use foreign::SVG_POINTER;
pub use resolved::{longhands_of, property_names};
pub use restyle::Styles;
pub use sheets::{SheetText, Stylesheet};
pub use unmodelled::Extent;

pub type Declarations = Arc<Locked<PropertyDeclarationBlock>>;

/// Guards all parsed CSS. Nothing is changed once it is parsed, so every thread only reads.
///
/// No CSS is parsed without it, which makes this the place to turn on what Stylo leaves off.
pub static LOCK: LazyLock<SharedRwLock> = LazyLock::new(|| {
    set_pref!("layout.columns.enabled", true);
    set_pref!("layout.container-queries.enabled", true);
    set_pref!("layout.css.at-scope.enabled", true);
    set_pref!("layout.css.basic-shape-shape.enabled", true);
    set_pref!("layout.css.content.alt-text.enabled", true);
    set_pref!("layout.css.display-animations.enabled", true);
    set_pref!("layout.css.grid-template-subgrid-value.enabled", true);
    set_pref!("layout.css.has-selector.enabled", true);
    set_pref!("layout.css.nth-child-of.enabled", true);
    set_pref!("layout.css.progress-function.enabled", true);
    set_pref!("layout.css.tree-counting-functions.enabled", true);
    set_pref!("layout.grid.enabled", true);
    set_pref!("layout.unimplemented", true);
    set_pref!("layout.variable_fonts.enabled", true);
    set_pref!("layout.writing-mode.enabled", true);
    SharedRwLock::new()
});
