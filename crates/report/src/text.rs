//! Colour, wording of numbers, and making a test's own text safe to print.

use std::borrow::Cow;
use std::fmt::Display;

use console::StyledObject;
use greenroom_protocol::Status;

const ESCAPE: char = '\x1b';

/// Paints text, or leaves it plain. The caller decides which: nothing here looks at the terminal.
#[derive(Clone, Copy)]
pub(crate) struct Ink {
    pub colour: bool,
}

impl Ink {
    pub const PLAIN: Self = Self { colour: false };

    pub fn new(colour: bool) -> Self {
        Self { colour }
    }

    pub fn paint<T: Display>(self, text: T) -> StyledObject<T> {
        console::style(text).force_styling(self.colour)
    }

    pub fn status<T: Display>(self, status: Status, text: T) -> StyledObject<T> {
        let text = self.paint(text);
        match status {
            Status::Passed => text.green(),
            Status::Failed => text.red(),
            Status::Stale => text.yellow(),
            Status::Skipped | Status::Todo | Status::NotRunnable => text.dim(),
        }
    }

    /// Text that can only add lines to a terminal. Colour codes stay if colour is on, and end with the text.
    pub fn clean(self, text: &str) -> Cow<'_, str> {
        if !text.chars().any(is_unsafe) {
            return Cow::Borrowed(text);
        }
        let mut clean = String::with_capacity(text.len());
        let mut coloured = false;
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            if let Some(sequence) = control_sequence(rest) {
                if self.colour && sets_colour(sequence) {
                    clean.push_str(sequence);
                    coloured = true;
                }
                rest = &rest[sequence.len()..];
                continue;
            }
            if !is_unsafe(next) {
                clean.push(next);
            } else if !rest.starts_with("\r\n") {
                clean.extend(next.escape_default());
            }
            rest = &rest[next.len_utf8()..];
        }
        if coloured {
            clean.push_str("\x1b[0m");
        }
        Cow::Owned(clean)
    }
}

/// A title or a path, with no colour and with its line breaks spelled out.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    let clean = Ink::PLAIN.clean(text);
    if clean.contains(['\n', '\t']) { Cow::Owned(clean.replace('\n', "\\n").replace('\t', "\\t")) } else { clean }
}

/// Control characters, and the marks that reverse the direction of what follows them.
pub(crate) fn is_unsafe(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// The `ESC [ … letter` sequence that the text starts with.
fn control_sequence(text: &str) -> Option<&str> {
    let body = text.strip_prefix(ESCAPE)?.strip_prefix('[')?;
    let end = body.find(|character| !(' '..='?').contains(&character))?;
    (b'@'..=b'~').contains(&body.as_bytes()[end]).then(|| &text[..end + 3])
}

/// A private sequence such as `ESC [ > 4 m` also ends in `m`, but changes what the keyboard sends.
fn sets_colour(sequence: &str) -> bool {
    sequence[2..].strip_suffix('m').is_some_and(|codes| codes.bytes().all(|code| matches!(code, b'0'..=b';')))
}

pub(crate) fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn duration(milliseconds: f64) -> String {
    if milliseconds < 999.5 { format!("{milliseconds:.0} ms") } else { format!("{:.2} s", milliseconds / 1000.0) }
}
