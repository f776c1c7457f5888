//! Rewrites CSS that Chromium understands and Stylo would silently drop, so that it is applied or refused.

use cssparser::{ParseError, Parser, Token};

use super::containers::NESTING;
use super::declarations::declaration;
use super::foreign::{self, GUARD, MEDIA_FEATURES, PREFIX};

/// Rules, declarations, or both.
pub fn rewrite(css: &str) -> String {
    let mut output = String::with_capacity(css.len());
    statements(&mut Parser::new(css), &Around::default(), &mut output);
    output
}

/// A media query list, a condition of `@supports`, or a selector list.
pub fn rewrite_prelude(text: &str) -> String {
    let mut output = String::new();
    prelude(&mut Parser::new(text), &mut output);
    output
}

pub fn nested<'i>(parser: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>)) {
    let _ = parser.parse_nested_block(|parser| {
        read(parser);
        Ok::<_, ParseError<()>>(())
    });
}

/// What the enclosing rules say of a declaration.
#[derive(Clone, Default)]
struct Around {
    /// The conditions of those that are `@container` rules.
    queries: Vec<String>,
    /// Whether it is for `::first-line` or `::first-letter`.
    is_first_part: bool,
}

fn statements(parser: &mut Parser, around: &Around, output: &mut String) {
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
            let within = rule_start(&text[..text.len() - 1], around.clone(), output);
            output.push('{');
            nested(parser, |parser| statements(parser, &within, output));
            output.push('}');
        } else {
            if !around.queries.is_empty() && !text.starts_with('@') {
                output.extend([PREFIX, GUARD, ":", &around.queries.join(NESTING), ";"]);
            }
            declaration(text.strip_suffix(';').unwrap_or(text), around.is_first_part, output);
            output.push(';');
        }
    }
}

/// Writes what comes before a rule's block, and adds what that says of the declarations inside it.
fn rule_start(text: &str, mut around: Around, output: &mut String) -> Around {
    const CONTAINER: &str = "@container";
    if text.get(..CONTAINER.len()).is_some_and(|start| start.eq_ignore_ascii_case(CONTAINER)) {
        output.push_str("@media all");
        around.queries.push(text[CONTAINER.len()..].split_whitespace().collect::<Vec<_>>().join(" "));
        return around;
    }
    let written = output.len();
    match text.contains([':', '(']) {
        true => prelude(&mut Parser::new(text), output),
        false => output.push_str(text),
    }
    around.is_first_part |= output[written..].contains(FIRST_PART);
    around
}

/// Stands for `::first-line` and `::first-letter`, and matches the element that they are part of.
const FIRST_PART: &str = ":where(:not(greenroom-first))";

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
    declaration(written, false, &mut output);
    output.truncate(output.find(';').unwrap_or(output.len()));
    output
}
