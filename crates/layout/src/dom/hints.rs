//! The styles that attributes such as `width` and `cellpadding` stand for.

use greenroom_protocol::NodeId;

use super::{Dom, Element};

const SVG_PROPERTIES: &str =
    "color display fill fill-rule opacity overflow pointer-events stroke stroke-dasharray stroke-width visibility";

/// The number that an attribute starts with, as HTML reads one.
pub fn number_in(text: &str) -> Option<f32> {
    let text = text.trim_start();
    text[..text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len())].parse().ok()
}

fn dimension(text: &str) -> Option<String> {
    number_in(text).map(|number| format!("{number}{}", if text.trim_end().ends_with('%') { "%" } else { "px" }))
}

fn font_size(size: &str) -> Option<&'static str> {
    let step = size.trim().parse::<i32>().ok()?.saturating_add(if size.contains(['+', '-']) { 3 } else { 0 });
    Some(["x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large"][step.clamp(1, 7) as usize - 1])
}

/// As the text of a declaration block. `sized_by` is the element itself, or the `source` that an image shows.
pub fn presentational_hints(dom: &Dom, id: NodeId, element: &Element, sized_by: &Element) -> String {
    let mut css = String::new();
    let mut add = |property: &str, value: Option<&str>| {
        // An attribute's value must not end the declaration and start another.
        if let Some(value) = value.filter(|value| !value.contains([';', '!', '{'])) {
            css.extend([property, ":", value, ";"]);
        }
    };
    if element.is_svg() {
        for name in SVG_PROPERTIES.split(' ') {
            add(name, element.attribute(name));
        }
        for name in if &*element.name == "svg" { ["width", "height"].as_slice() } else { &[] } {
            let value = element.attribute(name);
            add(
                name,
                value.and_then(|it| it.trim().parse::<f32>().ok()).map(|it| format!("{it}px")).as_deref().or(value),
            );
        }
        return css;
    }
    let (tag, sized) = (element.tag(), |name| sized_by.attribute(name).and_then(dimension));
    let is_media = matches!(tag, "img" | "video" | "iframe" | "embed" | "object") || element.input_type() == "image";
    if is_media || matches!(tag, "table" | "td" | "th" | "tr" | "col" | "colgroup" | "hr") {
        add("width", sized("width").as_deref());
        add("height", sized("height").as_deref());
        add("background-color", element.attribute("bgcolor"));
    }
    if matches!(tag, "img" | "video")
        && let [Some(width), Some(height)] = ["width", "height"].map(|name| sized(name).filter(|it| it.ends_with('x')))
    {
        add("aspect-ratio", Some(&format!("auto {width}/{height}").replace("px", "")));
    }
    match tag {
        "table" => {
            add("border-spacing", sized("cellspacing").as_deref());
            let border = element.attribute("border").map(|it| format!("{}px outset", number_in(it).unwrap_or(1.0)));
            add("border", border.as_deref());
        }
        "td" | "th" => {
            let table = dom.ancestors(id).take(4).filter_map(|id| dom.element(id)).find(|it| it.tag() == "table");
            let of_table = |name| table.and_then(|table| table.attribute(name));
            add("padding", of_table("cellpadding").and_then(dimension).as_deref());
            add("border", of_table("border").filter(|it| number_in(it) != Some(0.0)).map(|_| "1px inset"));
        }
        "iframe" => add("border-width", element.attribute("frameborder").filter(|it| *it == "0")),
        "font" => {
            add("color", element.attribute("color"));
            add("font-family", element.attribute("face"));
            add("font-size", element.attribute("size").and_then(font_size));
        }
        "hr" => {
            add("height", element.attribute("size").and_then(number_in).map(|it| format!("{}px", it - 2.0)).as_deref())
        }
        "img" => {
            add("margin-inline", element.attribute("hspace").and_then(dimension).as_deref());
            add("margin-block", element.attribute("vspace").and_then(dimension).as_deref());
            add("border", element.attribute("border").and_then(dimension).map(|it| it + " solid").as_deref());
        }
        _ => {}
    }
    if matches!(tag, "td" | "th" | "tr" | "thead" | "tbody" | "tfoot") {
        add("vertical-align", element.attribute("valign"));
    }
    css
}
