//! The source lines around a place, with a caret under it.

use std::fs;

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use greenroom_protocol::Frame;

use crate::text::{Ink, is_unsafe};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
/// In characters. A minified bundle has lines of megabytes.
const WIDTH: usize = 120;

pub fn source_of(path: &str) -> Option<String> {
    // A frame may name a pipe or a device, which would block a read.
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim_start_matches('\u{feff}').to_owned())
}

/// `None` if the file is gone, or no longer has that line.
pub(crate) fn excerpt(frame: &Frame, ink: Ink) -> Option<String> {
    let source = source_of(&frame.file)?;
    let index = (frame.line as usize).checked_sub(1)?;
    let first = index.saturating_sub(LINES_BEFORE);
    let mut lines: Vec<&str> = source.split('\n').skip(first).take(index - first + 1 + LINES_AFTER).collect();
    let target = index - first;
    let column = characters_before(lines.get(target)?, frame.column);
    while lines.len() > target + 1 && lines.last().is_some_and(|line| line.trim().is_empty()) {
        lines.pop();
    }

    let mut text = String::new();
    let mut span = 0..0;
    for (position, line) in lines.iter().enumerate() {
        let hidden = if position == target && column >= WIDTH { column - WIDTH / 2 } else { 0 };
        let shown = window(line.trim_end_matches('\r'), hidden);
        if position == target {
            let start = shown.char_indices().nth(column - hidden).map_or(shown.len(), |(offset, _)| offset);
            span = text.len() + start..text.len() + start + word_length(&shown[start..]);
        }
        text.push_str(&shown);
        text.push('\n');
    }

    let snippet = Snippet::source(&text).line_start(first + 1).fold(false);
    let group = Group::with_level(Level::ERROR).element(snippet.annotation(AnnotationKind::Primary.span(span)));
    let renderer = if ink.colour { Renderer::styled() } else { Renderer::plain() };
    // The lines are cut already, so the renderer is given room for the widest: all tabs.
    Some(renderer.decor_style(DecorStyle::Ascii).term_width(WIDTH * 5).render(&[group]))
}

fn characters_before(line: &str, utf16_column: u32) -> usize {
    let mut units = 0;
    let is_before = |character: &char| {
        units += character.len_utf16();
        units < utf16_column as usize
    };
    line.chars().take_while(is_before).count()
}

/// At most `WIDTH` characters after the first `hidden`. Each is replaced one for one, so columns hold.
fn window(line: &str, hidden: usize) -> String {
    let mut rest = line.chars().skip(hidden).map(|character| if is_unsafe(character) { '\u{fffd}' } else { character });
    let mut shown = String::new();
    if hidden > 0 {
        rest.next();
        shown.push('…');
    }
    shown.extend(rest.by_ref().take(WIDTH));
    if rest.next().is_some() {
        shown.push('…');
    }
    shown
}

/// The bytes of the name that starts here, or else of one character.
fn word_length(text: &str) -> usize {
    let name = text.find(|next: char| !next.is_alphanumeric() && next != '_' && next != '$').unwrap_or(text.len());
    name.max(text.chars().next().map_or(0, char::len_utf8))
}
