//! Finds what in a style is not modelled, and how far its effect reaches.

use style::computed_values::visibility::T as Visibility;
use style::properties::{LonghandId, PropertyDeclaration, PropertyId};
use style::values::computed::{GridTemplateComponent, Perspective};
use style::values::specified::align::AlignFlags;
use style::values::specified::box_::{DisplayInside, DisplayOutside};
use style_traits::ToCss;

use super::foreign::{ANCHORED, CONDITIONAL, PREFIX};
use super::oddities::oddities;
use super::{LOCK, Style};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Where it is drawn. No other box moves.
    Drawing,
    /// Where its contents go, and so how large they make it. They stay within its width if they can.
    Columns,
    /// The same, and they may spill anywhere.
    Contents,
    /// Its own size and place as well.
    Whole,
}

#[derive(Clone)]
pub struct Unmodelled {
    pub extent: Extent,
    pub property: String,
    pub what: &'static str,
}

#[derive(Clone)]
pub struct Uncertain {
    /// A longhand, or `all`.
    pub property: String,
    pub what: &'static str,
    is_inherited: bool,
    /// Whether it is only inherited here.
    is_from_parent: bool,
}

pub fn uncertain_properties(style: &Style, animated: &[LonghandId], parent: Option<&Style>) -> Vec<Uncertain> {
    let inherited = parent.iter().flat_map(|parent| &parent.uncertain).filter(|it| it.is_inherited);
    let mut all: Vec<_> = inherited.map(|it| Uncertain { is_from_parent: true, ..it.clone() }).collect();
    let mut add = |property: &str, is_inherited, what| {
        all.retain(|it| it.property != property);
        all.push(Uncertain { property: property.into(), what, is_inherited, is_from_parent: false });
    };
    animated.iter().for_each(|id| add(id.name(), id.inherited(), "animations that never end"));

    if style.foreign(CONDITIONAL).is_none() {
        return all;
    }
    let (guard, prefix) = (LOCK.read(), format!("{}{CONDITIONAL}-", &PREFIX[2..]));
    let blocks = style.rules().self_and_ancestors().filter_map(|rule| rule.style_source());
    for declaration in blocks.flat_map(|block| block.read(&guard).declarations()) {
        let PropertyDeclaration::Custom(custom) = declaration else { continue };
        let Some(name) = custom.name.strip_prefix(&prefix) else { continue };
        let what = match custom.value.to_css_string().as_str() {
            // Stylo takes a normal line for 0 pixels.
            "lh" if !style.get_font().line_height.is_normal() => continue,
            "rlh" if !style.has_normal_root_lines => continue,
            "lh" | "rlh" => "`lh` units under `line-height: normal`",
            "first" => "::first-line and ::first-letter",
            "value" => "the value that it has",
            _ => "what its query container makes of it",
        };
        match PropertyId::parse_enabled_for_all_content(name).as_ref().map(PropertyId::as_shorthand) {
            Ok(Ok(shorthand)) => shorthand.longhands().for_each(|id| add(id.name(), id.inherited(), what)),
            Ok(Err(id)) => match id.as_longhand() {
                Some(id) => add(id.to_physical(style.writing_mode).name(), id.inherited(), what),
                None => add("all", true, what),
            },
            Err(()) => add(name, false, what),
        }
    }
    all
}

/// How far a change to this property could reach. Nothing for one that only paints.
fn extent_of(property: &str) -> Option<Extent> {
    #[rustfmt::skip]
    const PAINTING: [&str; 20] = [
        "animation", "backdrop", "background", "box-shadow", "cursor", "fill", "filter", "mask", "mix-blend", "object",
        "opacity", "outline", "pointer-events", "stroke", "text-decoration", "text-shadow", "transition", "user-select",
        "visibility", "z-index",
    ];
    #[rustfmt::skip]
    const CONTENTS: [&str; 12] = [
        "align-content", "align-items", "column-gap", "flex-direction", "flex-wrap", "grid-auto", "grid-template",
        "justify-content", "justify-items", "row-gap", "text-align", "white-space",
    ];
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| property.starts_with(prefix));
    match property {
        _ if is_among(&PAINTING) || property.ends_with("color") || property.ends_with("radius") => None,
        _ if is_among(&["transform", "translate", "rotate", "scale"]) => Some(Extent::Drawing),
        _ if is_among(&CONTENTS) => Some(Extent::Contents),
        _ => Some(Extent::Whole),
    }
}

pub fn find(style: &Style, parent: Option<&Style>) -> Option<Unmodelled> {
    let (position, inside) = (style.get_position(), style.clone_display().inside());
    let is_subgrid = |tracks| inside == DisplayInside::Grid && matches!(tracks, &GridTemplateComponent::Subgrid(_));
    let is_set = |name, initial| style.foreign(name).is_some_and(|value| value != initial);
    let has_columns =
        style.get_column().is_multicol() && matches!(inside, DisplayInside::Flow | DisplayInside::FlowRoot);
    let turns_text = style.writing_mode.is_vertical() && !parent.is_some_and(|it| it.writing_mode.is_vertical());
    let is_anchored = style.foreign(ANCHORED).is_some() || !position.position_area.is_none();
    let is_collapsed = style.clone_visibility() == Visibility::Collapse
        && style.clone_display().outside() == DisplayOutside::InternalTable;
    let is_skipped = style.foreign("content-visibility").is_some_and(|it| it == "auto");
    let is_contained = is_set("contain-intrinsic-size", "none") && !style.get_box().contain.is_empty();
    let is_last = |alignment: AlignFlags| alignment.value() == AlignFlags::LAST_BASELINE;
    let is_flexible = style.is_legacy_box() && !is_set("-webkit-box-orient", "horizontal");
    let columns = if style.get_column().column_width.is_auto() { "column-count" } else { "column-width" };
    let checks = [
        (has_columns, Extent::Columns, columns, "multi-column layout"),
        (is_subgrid(&position.grid_template_columns), Extent::Contents, "grid-template-columns", "subgrid"),
        (is_subgrid(&position.grid_template_rows), Extent::Columns, "grid-template-rows", "subgrid"),
        (is_collapsed, Extent::Whole, "visibility", "collapsed table rows and columns"),
        (is_skipped, Extent::Columns, "content-visibility", "content that is skipped off screen"),
        (is_contained, Extent::Columns, "contain-intrinsic-size", "the stand-in size of contained content"),
        (
            style.clone_display().is_item_container() && is_last(position.align_items.0),
            Extent::Columns,
            "align-items",
            "`last baseline`",
        ),
        (style.is_item && is_last(position.align_self.0), Extent::Whole, "align-self", "`last baseline`"),
        (turns_text, Extent::Whole, "writing-mode", "vertical writing modes"),
        (is_flexible, Extent::Contents, "display", "-webkit-box, except to clamp lines"),
        (
            is_set("text-box-trim", "none") || is_set("text-box", "normal"),
            Extent::Columns,
            "text-box-trim",
            "trimmed text boxes",
        ),
        (style.is_floated() && is_set("shape-outside", "none"), Extent::Whole, "shape-outside", "shaped floats"),
        (style.is_out_of_flow() && is_anchored, Extent::Whole, "position-anchor", "anchor positioning"),
        (parent.is_some_and(|it| it.effective_zoom != style.effective_zoom), Extent::Whole, "zoom", "zoom"),
        (style.get_box().perspective != Perspective::None, Extent::Drawing, "perspective", "perspective"),
        (
            style.get_box().offset_path != style::values::computed::OffsetPath::None,
            Extent::Drawing,
            "offset-path",
            "motion paths",
        ),
    ];
    let found = checks
        .into_iter()
        .chain(oddities(style, parent))
        .filter(|check| check.0)
        .map(|(_, extent, property, what)| (extent, property, what));
    let own = style.uncertain.iter().filter(|it| !it.is_from_parent);
    let uncertain = own.filter_map(|it| Some((extent_of(&it.property)?, it.property.as_str(), it.what)));
    let (extent, property, what) = found.chain(uncertain).rev().max_by_key(|(extent, ..)| *extent)?;
    Some(Unmodelled { extent, property: property.into(), what })
}
