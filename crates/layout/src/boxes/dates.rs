//! Inputs for dates and times, as Chromium shows them in American English.

use style::selector_parser::PseudoElement;

use super::{BoxId, Builder, Natural, NaturalBaseline};
use crate::dom::{Element, number_in};

/// Each field is as wide as the widest of its texts.
type Field = &'static [&'static str];

const TWO_DIGITS: Field = &["--", "00"];
const FIELD_PADDING: f32 = 2.0;
const CLOCK_MARGIN: f32 = 8.0;

/// The fields, and all the text between them.
fn parts(input: &Element) -> (Vec<Field>, String) {
    let year: Field = if input.has("max") { &["yyyy", "0000"] } else { &["yyyy", "000000"] };
    let date = || (vec![&["mm", "00"] as Field, &["dd", "00"], year], "//".to_owned());
    match input.input_type() {
        "date" => date(),
        "month" => (vec![&["September", "---------"] as Field, year], " ".into()),
        "week" => (vec![TWO_DIGITS, year], "Week , ".into()),
        "time" => time(input),
        _ => {
            let (date, time) = (date(), time(input));
            ([date.0, time.0].concat(), format!("{}, {}", date.1, time.1))
        }
    }
}

/// Seconds and their fractions show only if the step, the value or the minimum has them.
fn time(input: &Element) -> (Vec<Field>, String) {
    let seconds_of = |time: &str| time.split(':').nth(2).and_then(number_in);
    let written = [input.value.as_deref().or(input.attribute("value")), input.attribute("min")];
    let step = input.attribute("step").and_then(number_in);
    let seconds: Vec<_> = written.into_iter().flatten().filter_map(seconds_of).chain(step).collect();
    let (mut fields, mut between) = (vec![TWO_DIGITS, TWO_DIGITS, &["AM", "PM"]], ":\u{202f}".to_owned());
    for (unit, field, mark) in [(60.0, TWO_DIGITS, ':'), (1.0, &["---", "000"] as Field, '.')] {
        if seconds.iter().any(|it| it % unit != 0.0) {
            fields.push(field);
            between.push(mark);
        }
    }
    (fields, between)
}

impl Builder<'_> {
    pub(super) fn date_field(&mut self, id: BoxId, input: &Element) -> Natural {
        let (node, font, (fields, between)) = (self.tree[id].element, self.tree[id].font.clone(), parts(input));
        let widest = |field: &Field| field.iter().map(|text| font.width_of(text)).fold(0.0, f32::max) + FIELD_PADDING;
        // A font that lacks the narrow space gets half of its own.
        let advance = |mark: char| match font.shape(&mark.to_string(), 0.0, &mut Vec::new()) {
            Some(_) => font.width_of(" ") / 2.0,
            None => font.width_of(&mark.to_string()),
        };
        let text = fields.iter().map(widest).chain(between.chars().map(advance)).sum::<f32>().ceil();
        let (icon, margin) = match input.input_type() {
            _ if !self.has_button(node) => (0.0, 0.0),
            "time" => (font.size * 1.05 + 6.0, CLOCK_MARGIN),
            _ => (font.size + 4.0, 0.0),
        };
        let wrapper = self.styles.of_pseudo(self.dom, node, PseudoElement::SliderFill);
        let padding = wrapper.map_or(0.0, |it| it.sizing.edges(None).vertical_axis_sum());
        let height = (font.line_height + padding).max(icon);
        Natural { baseline: NaturalBaseline::Text, ..Natural::sized(text + margin + icon, height) }
    }
}
