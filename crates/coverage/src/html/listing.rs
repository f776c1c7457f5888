//! A file's source, with each line's count and all that never ran marked.

use std::collections::BTreeMap;

use greenroom_protocol::{BranchingKind, Extent, FileCoverage, Point};
use html_escape::encode_text;

use crate::figures::lines;

/// What happens at a point of the source.
#[derive(Default)]
struct Change {
    /// How many more stretches that never ran are open after it, and how many more branches never taken.
    unrun: i32,
    untaken: i32,
    badges: Vec<&'static str>,
}

fn changes(file: &FileCoverage) -> BTreeMap<Point, Change> {
    let mut changes = BTreeMap::<_, Change>::new();
    let statements = file.statement_map.values().copied().zip(file.s.values());
    let functions =
        file.fn_map.values().map(|it| Extent { start: it.decl.start, end: it.loc.end }).zip(file.f.values());
    for (Extent { start, end }, _) in statements.chain(functions).filter(|(_, count)| **count == 0) {
        changes.entry(start).or_default().unrun += 1;
        changes.entry(end).or_default().unrun -= 1;
    }
    for (branching, counts) in file.branch_map.values().zip(file.b.values()) {
        for (index, extent) in branching.locations.iter().enumerate().filter(|(index, _)| counts[*index] == 0) {
            if branching.kind == BranchingKind::If {
                let is_true_branch = index == 0 && *extent == branching.loc;
                let badge = if counts.len() == 1 {
                    "untaken"
                } else {
                    ["never false", "never true"][usize::from(is_true_branch)]
                };
                changes.entry(branching.loc.start).or_default().badges.push(badge);
            } else {
                changes.entry(extent.start).or_default().untaken += 1;
                changes.entry(extent.end).or_default().untaken -= 1;
            }
        }
    }
    changes
}

pub fn render(file: &FileCoverage) -> String {
    let Ok(bytes) = std::fs::read(&file.path) else { return "<p>The source is not on this machine.</p>".to_owned() };
    let (source, counts) = (greenroom_disk::text(&bytes), lines(file));
    let mut changes = changes(file).into_iter().peekable();
    let (mut unrun, mut untaken, mut rows, mut gaps) = (0, 0, String::new(), Vec::new());
    let mut is_in_gap = false;
    for (text, line) in source.lines().zip(1..) {
        let (mut pieces, mut badges, mut column) = (Vec::<(&str, String)>::new(), Vec::new(), 0);
        let indent = text.len() - text.trim_start().len();
        for (offset, character) in text.char_indices() {
            while let Some((_, change)) = changes.next_if(|(point, _)| *point <= Point { line, column }) {
                (unrun, untaken) = (unrun + change.unrun, untaken + change.untaken);
                badges.extend(change.badges.into_iter().filter(|_| unrun == 0));
            }
            let class = match () {
                () if offset < indent => "",
                () if unrun > 0 => "unrun",
                () if untaken > 0 => "untaken",
                () => "",
            };
            match pieces.last_mut() {
                Some((last, piece)) if *last == class => piece.push(character),
                _ => pieces.push((class, character.into())),
            }
            column += character.len_utf16() as u32;
        }
        let has_gap = !badges.is_empty() || pieces.iter().any(|(class, _)| !class.is_empty());
        gaps.extend((has_gap && !is_in_gap).then(|| format!("<a href=#L{line}>{line}</a>")));
        is_in_gap = has_gap || (is_in_gap && pieces.is_empty());
        let (class, count) = match counts.get(&line) {
            None => ("plain", String::new()),
            Some(0) => ("low", "0".to_owned()),
            Some(count) => (if has_gap { "medium" } else { "high" }, format!("{count}×")),
        };
        rows += &format!("<tr id=L{line} class={class}><th><a href=#L{line}>{line}</a></th><td>{count}</td><td><code>");
        rows.extend(pieces.iter().map(|(class, piece)| match *class {
            "" => encode_text(piece).into_owned(),
            _ => format!("<mark class={class}>{}</mark>", encode_text(piece)),
        }));
        rows += "</code>";
        rows.extend(badges.iter().map(|badge| format!("<i>{badge}</i>")));
        rows += "</td></tr>\n";
    }
    let key = "<mark class=unrun>never ran</mark> <mark class=untaken>branch never taken</mark>";
    let gaps = if gaps.is_empty() { String::new() } else { format!("<p>{key} Gaps start at {}</p>", gaps.join(" ")) };
    format!("{gaps}<table class=source>\n{rows}</table>")
}
