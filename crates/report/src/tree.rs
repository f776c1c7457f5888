//! A file and its tests as an indented tree.

use std::io::{self, Write};
use std::path::Path;

use greenroom_protocol::{FileResult, Status, TestResult};

use crate::run::label;
use crate::summary::{by_status, word};
use crate::tally::{Counts, file_status};
use crate::text::{Ink, duration, one_line, plural};

/// Times below this are noise, and would only clutter the tree.
const SLOW_MS: f64 = 100.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    EveryTest,
    /// Only failed, flaky and stale tests, so a green file takes one line.
    NeedsAttention,
}

pub(crate) fn write_file(
    file: &FileResult,
    root: &Path,
    detail: Detail,
    ink: Ink,
    out: &mut impl Write,
) -> io::Result<()> {
    let all_reused = !file.tests.is_empty() && file.tests.iter().all(|test| test.reused);
    let notes = file_notes(file, all_reused).join(", ");
    write_line(0, file_status(file), &label(file, root), &notes, ink, out)?;

    // A suite has no result of its own, so its title is written when the first test inside it is.
    let mut open: Vec<&str> = Vec::new();
    for test in &file.tests {
        if detail == Detail::NeedsAttention && !test.flaky && !matches!(test.status, Status::Failed | Status::Stale) {
            continue;
        }
        let shared = open.iter().zip(&test.ancestors).take_while(|(open, ancestor)| open == ancestor).count();
        open.truncate(shared);
        for title in &test.ancestors[shared..] {
            open.push(title);
            writeln!(out, "{:indent$}{}", "", one_line(title), indent = 2 * open.len())?;
        }
        open.push(&test.title);
        write_line(
            open.len(),
            test.status,
            &one_line(&test.title),
            &test_notes(test, all_reused).join(", "),
            ink,
            out,
        )?;
    }
    Ok(())
}

fn write_line(
    depth: usize,
    status: Status,
    title: &str,
    notes: &str,
    ink: Ink,
    out: &mut impl Write,
) -> io::Result<()> {
    let mark = match status {
        Status::Passed => '✓',
        Status::Failed => '✗',
        Status::Stale => '?',
        Status::Skipped | Status::Todo | Status::NotRunnable => '-',
    };
    write!(out, "{:indent$}{} {title}", "", ink.status(status, mark), indent = 2 * depth)?;
    if notes.is_empty() { writeln!(out) } else { writeln!(out, "  {}", ink.paint(notes).dim()) }
}

fn file_notes(file: &FileResult, all_reused: bool) -> Vec<String> {
    let mut counts = Counts::default();
    file.tests.iter().for_each(|test| counts.add(test.status));
    let reused = file.tests.iter().filter(|test| test.reused).count();

    let mut notes = Vec::new();
    if counts.total() > 0 {
        notes.push(by_status(&counts, Ink::PLAIN));
    }
    if !file.failures.is_empty() {
        notes.push(plural(file.failures.len() as u64, "error"));
    }
    if all_reused {
        notes.push("reused".to_owned());
    } else if reused > 0 {
        notes.push(format!("{reused} reused"));
    } else if file.duration_ms >= SLOW_MS {
        notes.push(duration(file.duration_ms));
    }
    notes.extend(file.stale.as_deref().map(|reason| format!("stale: {}", one_line(reason))));
    notes
}

fn test_notes(test: &TestResult, all_reused: bool) -> Vec<String> {
    let mut notes = Vec::new();
    match (test.status, &test.note) {
        (status, Some(note)) => notes.push(format!("{}: {}", word(status), one_line(note))),
        (Status::Passed | Status::Failed, None) => {}
        (status, None) => notes.push(word(status).to_owned()),
    }
    notes.extend(test.flaky.then(|| "flaky".to_owned()));
    notes.extend(test.inputs.map(|inputs| plural(inputs.into(), "input")));
    if test.reused && !all_reused {
        notes.push("reused".to_owned());
    }
    if !test.reused && test.duration_ms >= SLOW_MS {
        notes.push(duration(test.duration_ms));
    }
    notes
}
