//! Rewrites one declaration that Chromium understands and Stylo would drop or misread.

use std::borrow::Cow;
use std::ops::Range;

use cssparser::{Parser, Token};

use super::containers::UNITS;
use super::foreign::{
    self, ANCHORED, CONDITIONAL, LEGACY_BOX, PREFIX, PROPERTIES, SVG_POINTER, UNITS_PASSED_ON, USES_UNITS,
};
use super::rewrite::nested;

/// Outside SVG, these all mean `auto`.
const SVG_POINTER_EVENTS: [&str; 6] = ["all", "bounding-box", "fill", "painted", "stroke", "visible"];

pub fn mark_unknown(name: &str, condition: &str, output: &mut String) {
    let name = if name.starts_with("--") { name.to_owned() } else { name.to_ascii_lowercase() };
    output.push_str(&format!("{PREFIX}{CONDITIONAL}:1;{PREFIX}{CONDITIONAL}-{name}:{condition}"));
}

/// Each number in a value that has one of these units, as its place and the place where the unit starts.
fn dimensions(value: &str, units: &[&str]) -> Vec<(Range<usize>, usize)> {
    if !units.iter().any(|unit| value.contains(unit)) {
        return Vec::new();
    }
    fn read(parser: &mut Parser, units: &[&str], found: &mut Vec<(Range<usize>, usize)>) {
        loop {
            let start = parser.position().byte_index();
            match parser.next_including_whitespace_and_comments().cloned() {
                Ok(Token::Dimension { unit, .. }) if units.contains(&&*unit) => {
                    let end = parser.position().byte_index();
                    found.push((start..end, end - unit.len()));
                }
                Ok(Token::Function(_) | Token::ParenthesisBlock) => nested(parser, |parser| read(parser, units, found)),
                Ok(_) => {}
                Err(_) => return,
            }
        }
    }
    let mut found = Vec::new();
    read(&mut Parser::new(value), units, &mut found);
    found
}

/// Nothing unless the value has container query units. Each becomes a multiple of a custom property.
fn with_unit_variables(value: &str) -> Option<String> {
    let (found, mut value) = (dimensions(value, &UNITS), Cow::from(value));
    for (range, unit) in found.iter().rev() {
        let product = format!("calc({} * var({PREFIX}{}))", &value[range.start..*unit], &value[*unit..range.end]);
        value.to_mut().replace_range(range.clone(), &product);
    }
    (!found.is_empty()).then(|| value.into_owned())
}

/// Whether Chromium takes this value and Stylo does not.
fn is_unparsed(name: &str, value: &str) -> bool {
    let word = value.trim();
    match name {
        "background-clip" => word.starts_with("text"),
        "font" => ["caption", "icon", "menu", "message-box", "small-caption", "status-bar"].contains(&word),
        "font-variant" | "font-variant-caps" => ["all-", "petite", "unicase"].iter().any(|it| word.contains(it)),
        // A function of the author's own.
        _ if word.starts_with("--") => word.contains('(') && !name.starts_with("--"),
        "text-indent" => ["hanging", "each-line"].iter().any(|it| word.contains(it)),
        "display" => ["math", "ruby"].iter().any(|it| word.contains(it)),
        _ => ["anchor-center", "base-select", "calc-size(", "if("].iter().any(|it| word.starts_with(it)),
    }
}

pub fn declaration(text: &str, is_first_part: bool, output: &mut String) {
    let Some((name, value)) = text.split_once(':').filter(|_| !text.starts_with('@')) else {
        return output.push_str(text);
    };
    let name = name.trim_end();
    if let Some(standard) = foreign::standard_name(name) {
        return declaration(&format!("{standard}:{value}"), is_first_part, output);
    }
    let is = |other: &str| name.eq_ignore_ascii_case(other);
    let importance = value.find('!').map_or("", |at| &value[at..]);
    let bare = value[..value.len() - importance.len()].trim();
    if is_first_part {
        mark_unknown(name, "first", output);
    } else if let Some(value) = with_unit_variables(value) {
        output.extend([PREFIX, USES_UNITS, ":1;"]);
        if name.starts_with("--") {
            output.extend([PREFIX, UNITS_PASSED_ON, ":1;"]);
        }
        declaration(&format!("{name}:{value}"), false, output);
    } else if !dimensions(value, &["lh", "rlh"]).is_empty() && !name.starts_with("--") {
        output.extend([text, ";"]);
        mark_unknown(name, if value.contains("rlh") { "rlh" } else { "lh" }, output);
    } else if is_unparsed(name, value) {
        mark_unknown(name, "value", output);
    } else if is("pointer-events") && SVG_POINTER_EVENTS.iter().any(|it| value.trim_start().starts_with(it)) {
        output.extend(["pointer-events:auto", importance, ";", PREFIX, SVG_POINTER, ":1"]);
    } else if foreign::is_length(name) {
        for (side, value) in sides(name, bare) {
            let family = if name.contains("margin") { "scroll-margin-" } else { "scroll-padding-" };
            output.extend([PREFIX, family, side, ":", value, importance, ";"]);
        }
    } else if value.contains("-webkit-") && value.contains("-content") {
        output.push_str(&text.replace("-webkit-", ""));
    } else if PROPERTIES.iter().any(|it| is(it.name)) {
        output.extend([PREFIX, &name.to_ascii_lowercase(), ":", value]);
    } else if is("display") && value.contains("-webkit-") && value.contains("-box") {
        let display = if value.contains("inline") { "inline-block" } else { "flow-root" };
        output.push_str(&format!("display:{display}{importance};{PREFIX}{LEGACY_BOX}:1"));
    } else if is("text-wrap") {
        let style = ["balance", "pretty"].into_iter().find(|it| value.contains(it));
        let mode = if style.is_some() || value.contains("stable") { &format!("wrap{importance}") } else { value };
        output.push_str(&format!("text-wrap-mode:{mode};{PREFIX}text-wrap-style:{}", style.unwrap_or("auto")));
    } else if is("word-break") && value.contains("break-word") {
        output.push_str(&format!("word-break:normal{importance};overflow-wrap:anywhere{importance}"));
    } else if is("container") {
        let (names, kind) = bare.split_once('/').unwrap_or((bare, "normal"));
        output.extend(["container-name:", names, importance, ";container-type:", kind, importance]);
    } else if is("text-align") && value.contains("-webkit-") {
        output.push_str(&text.replace("-webkit-match-parent", "inherit").replace("-webkit-", "-moz-"));
    } else if !name.starts_with("--") && (value.contains("anchor(") || value.contains("anchor-size(")) {
        output.extend([PREFIX, ANCHORED, ":1"]);
    } else {
        output.push_str(text);
    }
}

/// The sides that one of the `scroll-margin` or `scroll-padding` properties sets on a left-to-right page, with their values.
fn sides<'a>(name: &'a str, value: &'a str) -> Vec<(&'a str, &'a str)> {
    let (mut parser, mut values) = (Parser::new(value), Vec::new());
    while !parser.is_exhausted() {
        let start = parser.position();
        if matches!(parser.next(), Ok(Token::Function(_))) {
            nested(&mut parser, |parser| while parser.next().is_ok() {});
        }
        values.push(parser.slice_from(start));
    }
    let sides = match name.splitn(3, '-').nth(2).unwrap_or_default() {
        "" => vec!["top", "right", "bottom", "left"],
        "block" => vec!["top", "bottom"],
        "inline" => vec!["left", "right"],
        "block-start" => vec!["top"],
        "block-end" => vec!["bottom"],
        "inline-start" => vec!["left"],
        "inline-end" => vec!["right"],
        side => vec![side],
    };
    // A side that is left out has the value of the one opposite.
    let value_at = |at: usize| [at, at % 2, 0].into_iter().find_map(|at| values.get(at).copied());
    sides.into_iter().enumerate().filter_map(|(at, side)| Some((side, value_at(at)?))).collect()
}
