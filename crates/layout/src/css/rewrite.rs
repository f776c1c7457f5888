//! Rewrites CSS that Chromium understands and Stylo would silently drop, so that it is applied or refused.

use cssparser::{ParseError, Parser, Token};

use super::foreign::{self, ANCHORED, CONDITIONAL, LEGACY_BOX, MEDIA_FEATURES, PREFIX, PROPERTIES};

/// Rules, declarations, or both.
pub fn rewrite(css: &str) -> String {
    let mut output = String::with_capacity(css.len());
    statements(&mut Parser::new(css), None, &mut output);
    output
}

/// A media query list, a condition of `@supports`, or a selector list.
pub fn rewrite_prelude(text: &str) -> String {
    let mut output = String::new();
    prelude(&mut Parser::new(text), &mut output);
    output
}

fn nested<'i>(parser: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>)) {
    let _ = parser.parse_nested_block(|parser| {
        read(parser);
        Ok::<_, ParseError<()>>(())
    });
}

/// `condition` names what the enclosing rules depend on, if that is not modelled.
fn statements(parser: &mut Parser, condition: Option<&str>, output: &mut String) {
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let is_custom = matches!(parser.next(), Ok(Token::Ident(name)) if name.starts_with("--"));
        if parser.position() == start {
            return;
        }
        let mut has_block = parser.slice_from(start) == "{";
        if parser.slice_from(start) == ";" {
            continue;
        }
        while !has_block {
            match parser.next() {
                Ok(Token::CurlyBracketBlock) => has_block = !is_custom,
                Ok(Token::Semicolon) | Err(_) => break,
                Ok(_) => {}
            }
        }
        let text = parser.slice_from(start);
        if has_block {
            let condition = rule_start(&text[..text.len() - 1], output).or(condition);
            output.push('{');
            nested(parser, |parser| statements(parser, condition, output));
            output.push('}');
        } else {
            declaration(text.strip_suffix(';').unwrap_or(text), condition, output);
            output.push(';');
        }
    }
}

/// Writes what comes before a rule's block. Returns the condition that it puts on the block, if that is not modelled.
fn rule_start(text: &str, output: &mut String) -> Option<&'static str> {
    let starts_with = |name: &str| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    if starts_with("@container") {
        output.push_str("@media all");
        return Some(if text.contains("style(") { "style" } else { "container" });
    }
    let written = output.len();
    match text.contains([':', '(']) {
        true => prelude(&mut Parser::new(text), output),
        false => output.push_str(text),
    }
    output[written..].contains(FIRST_PART).then_some("first")
}

/// Stands for `::first-line` and `::first-letter`, and matches the element that they are part of.
const FIRST_PART: &str = ":where(:not(greenroom-first))";

/// Outside SVG, these all mean `auto`.
const SVG_POINTER_EVENTS: [&str; 6] = ["all", "bounding-box", "fill", "painted", "stroke", "visible"];

fn mark_unknown(name: &str, condition: &str, output: &mut String) {
    let name = if name.starts_with("--") { name.to_owned() } else { name.to_ascii_lowercase() };
    output.push_str(&format!("{PREFIX}{CONDITIONAL}:1;{PREFIX}{CONDITIONAL}-{name}:{condition}"));
}

/// Nothing unless the value has container query units.
fn with_viewport_units(value: &str) -> Option<String> {
    let is_unit = |(at, _): (usize, &str)| value[..at].ends_with(|it: char| it.is_ascii_digit());
    (value.match_indices("cq").any(is_unit) && !value.contains(['"', '\'']) && !value.contains("url("))
        .then(|| value.replace("cq", "v"))
}

/// Whether Chromium takes this value and Stylo does not.
fn is_unparsed(name: &str, value: &str) -> bool {
    let word = value.trim();
    match name {
        "background-clip" => word.starts_with("text"),
        "font" => ["caption", "icon", "menu", "message-box", "small-caption", "status-bar"].contains(&word),
        _ => ["anchor-center", "base-select", "calc-size(", "if("].iter().any(|it| word.starts_with(it)),
    }
}

fn declaration(text: &str, condition: Option<&str>, output: &mut String) {
    let Some((name, value)) = text.split_once(':').filter(|_| !text.starts_with('@')) else {
        return output.push_str(text);
    };
    let name = name.trim_end();
    let is = |other: &str| name.eq_ignore_ascii_case(other);
    let importance = value.find('!').map_or("", |at| &value[at..]);
    if let Some(condition) = condition {
        mark_unknown(name, condition, output);
    } else if let Some(value) = with_viewport_units(value) {
        // That is what they mean where there is no container.
        output.extend([name, ":", &value, ";"]);
        mark_unknown(name, "container", output);
    } else if is_unparsed(name, value) {
        mark_unknown(name, "value", output);
    } else if is("pointer-events") && SVG_POINTER_EVENTS.iter().any(|it| value.trim_start().starts_with(it)) {
        output.extend(["pointer-events:auto", importance]);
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
        output.extend(["container-type:", value.split_once('/').map_or("normal", |(_, kind)| kind)]);
    } else if is("text-align") && value.contains("-webkit-") {
        output.push_str(&text.replace("-webkit-match-parent", "inherit").replace("-webkit-", "-moz-"));
    } else if !name.starts_with("--") && (value.contains("anchor(") || value.contains("anchor-size(")) {
        output.extend([PREFIX, ANCHORED, ":1"]);
    } else {
        output.push_str(text);
    }
}

fn prelude(parser: &mut Parser, output: &mut String) {
    let mut colons = 0;
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace().cloned() else { return };
        let (text, pseudo) = (parser.slice_from(start), output.len() - colons);
        match &token {
            Token::Ident(name) if colons > 0 => {
                let written = format!("{}{}", &output[pseudo..], name.to_ascii_lowercase());
                let is_part = written.ends_with(":first-line") || written.ends_with(":first-letter");
                match foreign::selector_for(&written).or(is_part.then_some(FIRST_PART)) {
                    Some(selector) => output.replace_range(pseudo.., selector),
                    None => output.push_str(text),
                }
            }
            Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock => {
                let mut inside = String::new();
                let is_attribute = token == Token::SquareBracketBlock;
                nested(parser, |parser| {
                    if is_attribute { while parser.next().is_ok() {} } else { prelude(parser, &mut inside) }
                });
                match token {
                    Token::SquareBracketBlock => output.push_str(parser.slice_from(start)),
                    Token::ParenthesisBlock => output.extend([text, &feature(parser.slice_from(start), inside), ")"]),
                    _ if colons > 0
                        && let Some(selector) = foreign::selector_for(&format!("{}{text}", &output[pseudo..])) =>
                    {
                        output.replace_range(pseudo.., selector)
                    }
                    _ if colons == 1 && text == "dir(" => output.extend(["state(greenroom-", inside.trim(), ")"]),
                    _ => output.extend([text, &inside, ")"]),
                }
            }
            _ => output.push_str(text),
        }
        colons = if token == Token::Colon { colons + 1 } else { 0 };
    }
}

/// What goes between the parentheses of a media feature or of a test for a property. `inside` serves for all else.
fn feature(written: &str, inside: String) -> String {
    let written = written[1..].strip_suffix(')').unwrap_or_default().trim();
    let (name, value) =
        written.split_once(':').map_or((written, None), |(name, value)| (name.trim(), Some(value.trim())));
    let is_colour_test = name == "color" && value.is_some();
    if let Some((_, actual, is_on)) = MEDIA_FEATURES.iter().find(|it| it.0 == name && !is_colour_test) {
        return if value.map_or(*is_on, |value| value == *actual) { "width>=0px" } else { "width<0px" }.into();
    }
    if value.is_none() || !name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-') {
        return inside;
    }
    let mut output = String::new();
    declaration(written, None, &mut output);
    output.truncate(output.find(';').unwrap_or(output.len()));
    output
}
