//! Values that few pages use, and that are refused where they would otherwise be passed over.

use style::values::computed::transform::TransformOperation;
use style::values::computed::{Content, ContentItem};
use style::values::specified::box_::DisplayInside;

use super::foreign::UNITS_PASSED_ON;
use super::{Extent, Style};
use crate::flow::{is_percentage, resolve};

/// Each with whether the style has it, how far it reaches, its property, and what is not modelled.
pub fn oddities(style: &Style, parent: Option<&Style>) -> Vec<(bool, Extent, &'static str, &'static str)> {
    const WHAT: &str = "the value that it has";
    let (text, sizing, display) = (style.get_inherited_text(), &style.sizing, style.clone_display());
    // An inline box has no size of its own, by which a guess could move what is around it.
    let lines = if display.is_inline_flow() { Extent::Whole } else { Extent::Columns };
    let is_own = !parent
        .is_some_and(|it| std::ptr::eq(it.get_inherited_text(), text) && std::ptr::eq(it.get_font(), style.get_font()));
    let has = |name, values: &[&str]| is_own && values.contains(&style.text_of(name).as_str());
    let is_set = |name| style.foreign(name).is_some_and(|value| !value.starts_with("none"));
    let has_edges = || sizing.edges(Some(100.0)).horizontal_axis_sum() > 0.0;
    let is_transformed = crate::view::is_transformed(style);
    let is_projected = |it: &TransformOperation| matches!(it, TransformOperation::Perspective(_));
    let is_section = matches!(
        display.inside(),
        DisplayInside::TableRowGroup | DisplayInside::TableHeaderGroup | DisplayInside::TableFooterGroup
    );
    let is_shared =
        resolve(sizing.size.height, Some(100.0)).is_some_and(|it| is_percentage(sizing.size.height) && it < 100.0);
    let is_replaced = style.pseudo().is_none()
        && matches!(&style.get_counters().content, Content::Items(it) if matches!(it.items[..], [ContentItem::Image(_)]));
    let passes_units_on =
        style.get_box().container_type.is_size_container_type() && style.inherited_foreign(UNITS_PASSED_ON).is_some();
    vec![
        (has("line-break", &["anywhere"]), lines, "line-break", WHAT),
        (has("text-justify", &["none", "inter-character"]), lines, "text-justify", WHAT),
        (has("-webkit-text-security", &["circle", "disc", "square"]), lines, "-webkit-text-security", WHAT),
        (has("font-variant-position", &["sub", "super"]), lines, "font-variant-position", WHAT),
        (is_set("text-emphasis") || is_set("text-emphasis-style"), lines, "text-emphasis", "emphasis marks"),
        (
            display.is_inline_flow() && has_edges() && style.text_of("box-decoration-break") == "clone",
            Extent::Whole,
            "box-decoration-break",
            WHAT,
        ),
        (style.get_box().transform.0.iter().any(is_projected), Extent::Drawing, "transform", "perspective"),
        (
            is_transformed
                && has_edges()
                && style.foreign("transform-box").is_some_and(|it| it == "content-box" || it == "fill-box"),
            Extent::Drawing,
            "transform-box",
            WHAT,
        ),
        (
            is_section && resolve(sizing.size.height, None).is_some()
                || display.inside() == DisplayInside::TableRow && is_shared,
            Extent::Whole,
            "height",
            "this height on a part of a table",
        ),
        (
            passes_units_on,
            Extent::Columns,
            "container-type",
            "container units in a custom property that is set outside it",
        ),
        (is_replaced, Extent::Whole, "content", "an element that an image replaces"),
    ]
}
