//! One failure as text: as a compiler shows it, or as a JavaScript stack.

use std::path::Path;

use greenroom_protocol::{Failure, Frame};

use crate::excerpt::excerpt;
use crate::run::relative;
use crate::text::{Ink, one_line, plural};

/// Enough to find the caller, while a runaway recursion still fits on a screen.
const FURTHER_FRAMES: usize = 8;
const DIFF_LINES: usize = 200;

/// The message, its place and source, both sides of a difference, the hint and the other frames.
/// The text ends with a line break.
pub fn render_failure(failure: &Failure, root: &Path, colour: bool) -> String {
    let ink = Ink::new(colour);
    let name = ink.paint(one_line(name(failure))).red().bold();
    let mut message = ink.clean(failure.message.trim_end());
    // Other messages may quote a value, which must be shown as it is.
    if failure.name == "ImportError" && root.parent().is_some() {
        message = message.replace(&format!("{}/", root.display()), "").into();
    }
    // What follows the first paragraph can be a whole page, and must not push the place out of sight.
    let (message, details) = message.split_once("\n\n").unwrap_or((&message, ""));
    let mut lines = vec![if message.is_empty() { name.to_string() } else { format!("{name}: {message}") }];

    let primary = primary_frame(failure);
    if let Some(frame) = primary {
        lines.push(format!(" {} {}", ink.paint("-->").blue().bold(), place(frame, root)));
        lines.extend(excerpt(frame, ink));
    }
    // Jest's matchers write the difference into the message.
    let (details, written_diff) = details.split_at(details.find("- Expected").unwrap_or(details.len()));
    if !details.is_empty() {
        lines.extend([String::new(), details.trim_end().to_owned()]);
    }
    if let Some(diff) = failure.diff.as_deref().or(Some(written_diff)).filter(|diff| !diff.is_empty()) {
        lines.push(String::new());
        let diff = Ink::PLAIN.clean(diff);
        lines.extend(diff.lines().take(DIFF_LINES).map(|line| diff_line(line, ink)));
        if let left @ 1.. = diff.lines().count().saturating_sub(DIFF_LINES) {
            lines.push(ink.paint(format!("  and {}", plural(left as u64, "more line"))).dim().to_string());
        }
    }
    if let Some(hint) = &failure.hint {
        lines.push(format!("{}: {}", ink.paint("hint").cyan().bold(), ink.clean(hint)));
    }
    // Below frames of dependencies, the one shown above is listed again, to keep the order of calls plain.
    let frames = if primary == failure.frames.first() { failure.frames.get(1..) } else { Some(&failure.frames[..]) };
    let frames = frames.unwrap_or_default();
    lines.extend(frames.iter().take(FURTHER_FRAMES).map(|frame| ink.paint(call(frame, root)).dim().to_string()));
    if frames.len() > FURTHER_FRAMES {
        let more = plural((frames.len() - FURTHER_FRAMES) as u64, "more frame");
        lines.push(ink.paint(format!("    and {more}")).dim().to_string());
    }
    lines.join("\n") + "\n"
}

/// The place to look first: the innermost frame in the project's own code.
pub fn primary_frame(failure: &Failure) -> Option<&Frame> {
    let is_own = |frame: &&Frame| !Path::new(&frame.file).iter().any(|part| part == "node_modules");
    failure.frames.iter().find(is_own).or(failure.frames.first())
}

/// The message, the difference and the hint, with no colour.
pub fn description(failure: &Failure) -> String {
    let mut text = format!("{}: {}", name(failure), failure.message);
    if let Some(diff) = &failure.diff {
        text.extend(["\n\n", diff.trim_end()]);
    }
    if let Some(hint) = &failure.hint {
        text.extend(["\nhint: ", hint]);
    }
    Ink::PLAIN.clean(&text).into_owned()
}

/// The description and then the frames with absolute paths, in the form that tools parse from V8.
pub(crate) fn stack(failure: &Failure) -> String {
    let mut text = description(failure);
    for frame in &failure.frames {
        text.extend(["\n", &call(frame, Path::new(""))]);
    }
    text
}

pub(crate) fn stacks(failures: &[Failure]) -> String {
    failures.iter().map(stack).collect::<Vec<_>>().join("\n\n")
}

fn name(failure: &Failure) -> &str {
    if failure.name.is_empty() { "Error" } else { &failure.name }
}

fn place(frame: &Frame, root: &Path) -> String {
    format!("{}:{}:{}", one_line(relative(&frame.file, root)), frame.line, frame.column)
}

fn call(frame: &Frame, root: &Path) -> String {
    match &frame.function {
        Some(function) => format!("    at {} ({})", one_line(function), place(frame, root)),
        None => format!("    at {}", place(frame, root)),
    }
}

fn diff_line(line: &str, ink: Ink) -> String {
    let painted = ink.paint(line);
    match line.as_bytes().first() {
        Some(b'-') => painted.green(),
        Some(b'+') => painted.red(),
        Some(b'@') => painted.cyan(),
        _ => painted,
    }
    .to_string()
}
