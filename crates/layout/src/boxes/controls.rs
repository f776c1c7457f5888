//! Form controls, at the sizes that Chromium gives them on Linux, in English.

use greenroom_protocol::NodeId;
use style::selector_parser::PseudoElement;
use style::values::computed::{Appearance, Overflow};
use taffy::{Dimension, LengthPercentage, Size};

use super::{BoxId, Builder, Kind, Level, Natural, NaturalBaseline, Role};
use crate::css::Extent;
use crate::dom::{Element, number_in};
use crate::flow::resolve;

pub const SCROLLBAR: f32 = 15.0;
const SPIN_BUTTON: f32 = 15.0;
const CHECKBOX: f32 = 13.0;
/// The arrow of a `select`, with the padding around its text.
const MENU_EXTRAS: Size<f32> = Size { width: 20.0, height: 2.0 };
const RANGE: Size<f32> = Size { width: 129.0, height: 16.0 };

fn count(element: &Element, attribute: &str, default: f32) -> f32 {
    element.attribute(attribute).and_then(number_in).filter(|&it| it >= 1.0).map_or(default, f32::trunc)
}

fn line(width: f32, height: f32) -> Natural {
    Natural { baseline: NaturalBaseline::Text, ..Natural::sized(width, height) }
}

impl Builder<'_> {
    /// Whether the element is a control whose box is then complete.
    pub(super) fn control(&mut self, id: BoxId, element: &Element) -> bool {
        let tag = element.tag();
        if !matches!(tag, "button" | "fieldset" | "input" | "meter" | "progress" | "select" | "textarea") {
            return false;
        }
        let it = &mut self.tree[id];
        if it.kind == Kind::Inline || tag != "button" && tag != "fieldset" {
            it.kind = Kind::Flow;
        }
        let (node, font, style) = (it.element, it.font.clone(), it.style.clone());
        if style.foreign("field-sizing").is_some_and(|it| it == "content") {
            if tag == "textarea" {
                return self.text_area(id, element);
            }
            self.tree[id].unknown =
                Some(self.doubt(node, Extent::Contents, "field-sizing", "inputs sized by their content"));
        }
        let is_native = style.get_box().appearance != Appearance::None;
        let (mean, widest) = font.character_widths;

        let natural = match (tag, element.input_type()) {
            ("fieldset", _) => return false,
            ("button", _) => {
                self.tree[id].role = Role::Button;
                return false;
            }
            ("select", _) if element.has("multiple") || count(element, "size", 1.0) > 1.0 => {
                if count(element, "size", 4.0) == 1.0 {
                    self.tree[id].unknown =
                        Some(self.doubt(node, Extent::Contents, "size", "a menu of several choices"));
                }
                return self.list_box(id, element);
            }
            ("select", _) if is_native => {
                line(self.widest_option(id) + MENU_EXTRAS.width, font.normal_line_height + MENU_EXTRAS.height)
            }
            ("select", _) => line(self.widest_option(id), font.line_height),
            ("textarea", _) => {
                let may_scroll = !matches!(style.get_box().overflow_y, Overflow::Hidden | Overflow::Clip);
                let width = (mean * count(element, "cols", 20.0)).ceil() + if may_scroll { SCROLLBAR } else { 0.0 };
                let bar = if style.get_box().overflow_x == Overflow::Scroll { SCROLLBAR } else { 0.0 };
                let height = font.line_height * count(element, "rows", 2.0) + bar;
                self.tree[id].natural =
                    Natural { baseline: NaturalBaseline::FirstLine, ..Natural::sized(width, height) };
                return self.text_area(id, element);
            }
            ("meter" | "progress", _) => Natural::sized(0.0, 0.0),
            (_, "color") => Natural { baseline: NaturalBaseline::FromBottom(6.0), ..Natural::sized(0.0, 0.0) },
            (_, "button" | "reset" | "submit") => {
                let default =
                    [("reset", "Reset"), ("submit", "Submit")].into_iter().find(|it| it.0 == element.input_type());
                let label = element.attribute("value").or(default.map(|it| it.1)).unwrap_or_default();
                self.label(id, label);
                return true;
            }
            (_, "checkbox" | "radio") => {
                if is_native {
                    let sizing = &mut self.tree[id].sizing;
                    (sizing.padding, sizing.border) =
                        (sizing.padding.map(|_| LengthPercentage::length(0.0)), taffy::Rect::ZERO);
                }
                let side = if is_native { CHECKBOX } else { 0.0 };
                Natural { baseline: NaturalBaseline::FromBottom(0.0), ..Natural::sized(side, side) }
            }
            (_, "range") => Natural {
                baseline: NaturalBaseline::FromBottom(0.0),
                ..Natural::sized(RANGE.width, self.track_height(node))
            },
            (_, "file") => return self.file_chooser(id),
            (_, "date" | "datetime-local" | "month" | "time" | "week") => self.date_field(id, element),
            (_, kind) => {
                let digits = digits_of_range(element).filter(|_| kind == "number");
                let size = digits.unwrap_or_else(|| count(element, "size", 20.0));
                let has_button = digits.is_some() && self.has_button(node);
                let width = (mean * size + widest - mean).ceil() + if has_button { SPIN_BUTTON } else { 0.0 };
                line(width, font.line_height.max(font.normal_line_height))
            }
        };
        self.replace(id, natural);
        self.tree[id].role = Role::Control;
        true
    }

    /// Whether a number's spin button, or a date's icon, takes room.
    pub(super) fn has_button(&mut self, input: NodeId) -> bool {
        let button = self.styles.of_pseudo(self.dom, input, PseudoElement::ColorSwatch);
        button.is_none_or(|it| {
            !it.clone_display().is_none() && !it.is_out_of_flow() && it.get_box().appearance != Appearance::None
        })
    }

    fn label(&mut self, button: BoxId, label: &str) {
        let (element, style) = (self.tree[button].element, self.tree[button].style.clone());
        let text = self.text(element, &style, if label.is_empty() { "\u{200b}" } else { label }.into());
        self.tree[button].role = Role::Button;
        self.adopt(button, vec![text]);
    }

    /// Its text is laid out even where that does not size it, since scripts size it by its `scrollHeight`.
    fn text_area(&mut self, id: BoxId, element: &Element) -> bool {
        let value = element.value.clone().unwrap_or_else(|| self.dom.text_in(self.tree[id].element));
        let shown = if value.is_empty() { element.attribute("placeholder").unwrap_or_default() } else { &value };
        // A final newline starts a line here, for the caret.
        self.label(id, &format!("{shown}\u{200b}"));
        self.tree[id].role = Role::Control;
        true
    }

    fn options(&self, select: NodeId) -> impl Iterator<Item = NodeId> {
        self.dom.descendants(select).filter(|&node| self.dom.tag(node) == "option")
    }

    fn widest_option(&mut self, id: BoxId) -> f32 {
        let (select, font, dom) = (self.tree[id].element, self.tree[id].font.clone(), self.dom);
        let mut widest = 0.0_f32;
        for option in self.options(select).collect::<Vec<_>>() {
            let label = dom
                .element(option)
                .and_then(|it| it.attribute("label"))
                .map_or_else(|| dom.text_in(option), str::to_owned);
            let indent = if dom.node(option).parent == Some(select) { "" } else { "    " };
            let text = indent.to_owned() + &label.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            let mut advances = Vec::new();
            self.tree.shape(select, &font, &text, &mut advances);
            widest = widest.max(advances.iter().sum());
        }
        widest.ceil()
    }

    fn list_box(&mut self, id: BoxId, element: &Element) -> bool {
        let (node, style) = (self.tree[id].element, self.tree[id].style.clone());
        let mut children = Vec::new();
        self.contents(node, element, &style, &mut children);
        let mut least = 0.0_f32;
        for group in children.clone() {
            let (node, style) = (self.tree[group].element, self.tree[group].style.clone());
            if let Some(label) =
                self.dom.element(node).filter(|it| it.tag() == "optgroup").map(|it| it.attribute("label"))
            {
                let style = self.styles.anonymous(self.dom, node, &style);
                let heading = self.add(node, &style, Kind::Flow, Level::Block);
                self.label(heading, label.unwrap_or_default());
                let it = &mut self.tree[heading];
                least = it.font.size * 1.2 + 1.0;
                (it.role, it.parent, it.sizing.min.height) = (Role::Plain, Some(group), Dimension::length(least));
                it.sizing.max.height = it.sizing.min.height;
                self.tree[group].children.insert(0, heading);
            }
        }
        let first = &self.tree[self.options(node).find_map(|option| self.tree.box_of(option)).unwrap_or(id)];
        let least = first
            .sizing
            .heights(Size::NONE)
            .min
            .max(least)
            .max(first.font.line_height + first.sizing.edges(None).vertical_axis_sum());
        self.tree[id].natural.height = Some(least * count(element, "size", 4.0));
        self.tree[id].role = Role::Control;
        self.adopt(id, children);
        true
    }

    fn file_chooser(&mut self, id: BoxId) -> bool {
        let (node, style) = (self.tree[id].element, self.tree[id].style.clone());
        let button = self.styles.of_pseudo(self.dom, node, PseudoElement::FileSelectorButton);
        let mut children: Vec<_> = button.and_then(|style| self.styled(node, &style)).into_iter().collect();
        children.iter().for_each(|&button| self.label(button, "Choose File"));
        children.push(self.text(node, &style, "No file chosen".into()));
        self.adopt(id, children);
        let it = &mut self.tree[id];
        (it.role, it.natural.width) = (Role::Control, Some((34.0 * it.font.width_of("0")).ceil()));
        true
    }

    fn track_height(&mut self, node: NodeId) -> f32 {
        let mut height = |part| resolve(self.styles.of_pseudo(self.dom, node, part)?.sizing.size.height, None);
        height(PseudoElement::SliderTrack).or_else(|| height(PseudoElement::SliderThumb)).unwrap_or(RANGE.height)
    }
}

/// How many characters a number between `min` and `max` can need.
fn digits_of_range(input: &Element) -> Option<f32> {
    let step = input.attribute("step").unwrap_or("1");
    let parts = [input.attribute("min")?, input.attribute("max")?, step]
        .map(|it| it.parse::<f64>().ok().map(|it| it.to_string()));
    let lengths =
        |text: &String| text.split_once('.').map_or((text.len(), 0), |(whole, rest)| (whole.len(), rest.len() + 1));
    let (whole, fraction) = parts
        .iter()
        .try_fold((0, 0), |most, it| it.as_ref().map(lengths).map(|it| (it.0.max(most.0), it.1.max(most.1))))?;
    Some((whole + fraction) as f32)
}
