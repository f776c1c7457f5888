//! The model's text as HTML: nested by its indentation, with its words marked.

use crate::html::escape;

const GUARDS: [&str; 7] = ["when", "if", "for", "given", "where", "runs", "states"];
const EFFECTS: [&str; 16] = [
    "await",
    "request",
    "sql",
    "storage",
    "navigate",
    "timer",
    "subscribe",
    "release",
    "call",
    "throw",
    "return",
    "blocking",
    "dispatch",
    "through",
    "then",
    "after",
];

/// One line, with its strings, tags, writes and leading words in spans.
pub fn line(text: &str) -> String {
    let (mut html, mut rest) = (String::new(), text);
    let mut is_leading = true;
    while let Some(first) = rest.chars().next() {
        let word = |from: usize| {
            rest[from..]
                .find(|it: char| !it.is_alphanumeric() && !"_$-.".contains(it))
                .map_or(rest.len(), |end| from + end)
        };
        let (length, class) = match first {
            '"' | '`' => {
                let mut is_escaped = false;
                let closes = |it: char| {
                    let closes = it == first && !is_escaped;
                    is_escaped = it == '\\' && !is_escaped;
                    closes
                };
                (rest[1..].find(closes).map_or(rest.len(), |end| end + 2), "string")
            }
            '<' if word(1) > 1 => (word(1), "tag"),
            '@' | '→' => (word(first.len_utf8()), "name"),
            ':' if rest.starts_with(":=") => (2, "write"),
            _ if first.is_alphanumeric() => match &rest[..word(0)] {
                word if is_leading && GUARDS.contains(&word) => (word.len(), "guard"),
                word if is_leading && EFFECTS.contains(&word) && !rest[word.len()..].starts_with(" :=") => {
                    (word.len(), "effect")
                }
                word @ ("true" | "false" | "null" | "undefined") => (word.len(), "literal"),
                word => (word.len(), if first.is_ascii_digit() { "literal" } else { "" }),
            },
            _ => (first.len_utf8(), ""),
        };
        is_leading &= first == ' ' || class == "effect";
        let token = escape(&rest[..length]);
        html += &if class.is_empty() { token } else { format!(r#"<span class="{class}">{token}</span>"#) };
        rest = &rest[length..];
    }
    html
}

/// Lines, each in a block under the one that it is indented from.
pub fn block(text: &str) -> String {
    let (mut html, mut depths) = (String::new(), Vec::new());
    for text in text.lines().filter(|text| !text.starts_with("  uses ")) {
        let depth = text.len() - text.trim_start().len();
        while depths.pop_if(|open| *open > depth).is_some() {
            html += "</div>";
        }
        if depths.last().is_none_or(|open| *open < depth) {
            html += if depths.is_empty() { r#"<div class="code">"# } else { r#"<div class="under">"# };
            depths.push(depth);
        }
        html += &format!("<p>{}</p>", line(text.trim_start()));
    }
    html + &"</div>".repeat(depths.len())
}

pub fn diff(text: &str) -> String {
    let row = |text: &str| {
        let class = if text.starts_with('+') {
            "added"
        } else if text.starts_with('-') {
            "removed"
        } else {
            "kept"
        };
        format!(r#"<p class="{class}">{}</p>"#, escape(text))
    };
    format!(r#"<div class="code diff">{}</div>"#, text.lines().map(row).collect::<String>())
}
