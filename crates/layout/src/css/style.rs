//! A computed style, with what layout derives from it once.

use std::sync::OnceLock;

use style::Atom;
use style::computed_value_flags::ComputedValueFlags;
use style::computed_values::direction::T as Direction;
use style::computed_values::position::T as Position;
use style::computed_values::text_wrap_mode::T as TextWrapMode;
use style::computed_values::visibility::T as Visibility;
use style::properties::{ComputedValues, PropertyDeclarationId};
use style::servo_arc::Arc;
use style::values::computed::Float;
use style::values::specified::box_::DisplayInside;

use super::animation::Motion;
use super::foreign::{LEGACY_BOX, PREFIX, is_length};
use super::unmodelled::{self, Uncertain, Unmodelled};
use crate::flow::Sizing;

pub struct Style {
    pub values: Arc<ComputedValues>,
    pub sizing: Sizing,
    /// Its properties whose values are not known.
    pub uncertain: Vec<Uncertain>,
    /// What keeps its box from being laid out exactly.
    pub unmodelled: Option<Unmodelled>,
    /// Its values at each keyframe of its endless animations.
    pub frames: Vec<Arc<ComputedValues>>,
    /// Whether its parent is a flex or grid container.
    pub is_item: bool,
    pub hyphenates: bool,
    pub has_normal_root_lines: bool,
    /// Whether `text-wrap` moves words between lines to even them out.
    pub balances: bool,
    /// Whether it has any of the properties of `css::foreign`. Few styles do, and looking one up takes time.
    has_foreign: bool,
    for_taffy: OnceLock<Box<taffy::Style<Atom>>>,
}

// SAFETY: Taffy's lengths hold raw pointers to `calc()` expressions. Those are in `values`, which never changes.
unsafe impl Send for Style {}
// SAFETY: As above.
unsafe impl Sync for Style {}

impl std::ops::Deref for Style {
    type Target = ComputedValues;

    fn deref(&self) -> &ComputedValues {
        &self.values
    }
}

impl Style {
    pub(super) fn new(values: Arc<ComputedValues>, motion: Motion, parent: Option<&Style>) -> Self {
        let own = &values.custom_properties().non_inherited;
        let is_foreign = |name: &Atom| name.strip_prefix(&PREFIX[2..]).is_some_and(|name| !is_length(name));
        let has_foreign = own.iter().any(|(name, value)| value.is_some() && is_foreign(name));
        let mut style = Self {
            sizing: Sizing::of(&values),
            has_normal_root_lines: parent
                .map_or(values.get_font().line_height.is_normal(), |it| it.has_normal_root_lines),
            values,
            uncertain: Vec::new(),
            unmodelled: None,
            frames: motion.frames,
            is_item: parent.is_some_and(|parent| parent.clone_display().is_item_container()),
            hyphenates: false,
            balances: false,
            has_foreign,
            for_taffy: OnceLock::new(),
        };
        (style.hyphenates, style.balances) = match parent {
            Some(parent) if parent.custom_properties().inherited == style.custom_properties().inherited => {
                (parent.hyphenates, parent.balances)
            }
            _ => (
                style.inherited_foreign("hyphens").is_some_and(|it| it == "auto"),
                style.inherited_foreign("text-wrap-style").is_some_and(|it| it == "balance" || it == "pretty"),
            ),
        };
        style.uncertain = unmodelled::uncertain_properties(&style, &motion.properties, parent);
        style.unmodelled = unmodelled::find(&style, parent);
        style
    }

    /// Whether another element with the same rules and parent could have another style.
    pub(super) fn depends_on_element(&self) -> bool {
        let counting = ComputedValueFlags::USES_SIBLING_COUNT | ComputedValueFlags::USES_SIBLING_INDEX;
        self.attribute_references.is_some() || self.flags.intersects(counting)
    }

    /// The value of a property of `css::foreign` that is not inherited, if one was set.
    pub fn foreign(&self, name: &str) -> Option<String> {
        if self.has_foreign { self.inherited_foreign(name) } else { None }
    }

    pub fn inherited_foreign(&self, name: &str) -> Option<String> {
        let name = Atom::from(format!("{}{name}", &PREFIX[2..]));
        Some(self.computed_value_to_string(PropertyDeclarationId::Custom(&name))).filter(|value| !value.is_empty())
    }

    pub fn for_taffy(&self) -> &taffy::Style<Atom> {
        self.for_taffy.get_or_init(|| Box::new(stylo_taffy::to_taffy_style(&self.values)))
    }

    pub fn font_size(&self) -> f32 {
        self.get_font().font_size.computed_size().px()
    }

    pub fn is_rtl(&self) -> bool {
        self.clone_direction() == Direction::Rtl
    }

    pub fn wraps(&self) -> bool {
        self.clone_text_wrap_mode() == TextWrapMode::Wrap
    }

    pub fn is_visible(&self) -> bool {
        self.clone_visibility() == Visibility::Visible
    }

    pub fn is_out_of_flow(&self) -> bool {
        matches!(self.clone_position(), Position::Absolute | Position::Fixed)
    }

    pub fn is_floated(&self) -> bool {
        self.clone_float() != Float::None && !self.is_out_of_flow()
    }

    /// Whether it has `display: -webkit-box`.
    pub fn is_legacy_box(&self) -> bool {
        self.clone_display().inside() == DisplayInside::FlowRoot && self.foreign(LEGACY_BOX).is_some()
    }

    pub fn line_clamp(&self) -> Option<usize> {
        let is_vertical = || self.foreign("-webkit-box-orient").is_some_and(|it| it == "vertical");
        self.foreign("-webkit-line-clamp").filter(|_| self.is_legacy_box() && is_vertical())?.parse().ok()
    }
}
