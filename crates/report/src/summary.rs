//! The last lines of a report. The one for time is always the very last, so a reader of a stream can wait for it.

use std::io::{self, Write};

use greenroom_protocol::{Ending, Split, Status};

use crate::run::Run;
use crate::tally::{Counts, Tally};
use crate::text::{Ink, duration, plural};

pub(crate) fn write_summary(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    let tally = &run.tally;
    write_counts(tally, ink, out)?;

    let mut checks = Vec::new();
    if tally.assertions > 0 {
        checks.push(plural(tally.assertions, "assertion"));
    }
    if tally.laws > 0 {
        checks.push(format!("{} over {}", plural(tally.laws, "law"), plural(tally.inputs, "input")));
    }
    row("Checks", &checks.join(", "), ink, out)?;

    let snapshots = tally.snapshots;
    let snapshots = [(snapshots.written, "written"), (snapshots.updated, "updated"), (snapshots.obsolete, "obsolete")];
    let snapshots = snapshots.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
    row("Snapshots", &snapshots.collect::<Vec<_>>().join(", "), ink, out)?;

    if tally.errors > 0 {
        row("Errors", &ink.paint(format!("{} outside any test", tally.errors)).red().to_string(), ink, out)?;
    }
    if let Some(Split { shard, files, timed, .. }) = run.split {
        let basis = match timed {
            0 => "split by size, since --record-durations has timed none".to_owned(),
            _ => format!("{timed} of them with recorded durations"),
        };
        row("Shard", &format!("{shard} of {}, {basis}", plural(files.into(), "file")), ink, out)?;
    }
    row("Seed", &run.seed.map(|seed| format!("{seed} (repeat with --seed={seed})")).unwrap_or_default(), ink, out)?;
    match tally.ending {
        Some(Ending::Bailed) => row("Stopped", "by --bail, before every test had run", ink, out)?,
        Some(Ending::Cancelled) => row("Stopped", "cancelled before every test had run", ink, out)?,
        Some(Ending::Complete) | None => {}
    }
    row("Time", &duration(run.duration_ms), ink, out)
}

pub(crate) fn write_counts(tally: &Tally, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    row("Files", &by_status(&tally.files, ink), ink, out)?;
    let mut tests = by_status(&tally.tests, ink);
    if tally.flaky > 0 {
        tests += &ink.paint(format!(" ({} flaky)", tally.flaky)).yellow().to_string();
    }
    if tally.reused > 0 {
        tests += &ink.paint(format!(" ({} reused)", tally.reused)).dim().to_string();
    }
    row("Tests", &tests, ink, out)
}

/// For example, `1 failed, 12 passed`.
pub(crate) fn by_status(counts: &Counts, ink: Ink) -> String {
    let parts = [
        (Status::Failed, counts.failed),
        (Status::Passed, counts.passed),
        (Status::Stale, counts.stale),
        (Status::Skipped, counts.skipped),
        (Status::Todo, counts.todo),
        (Status::NotRunnable, counts.not_runnable),
    ];
    let parts = parts.into_iter().filter(|(_, count)| *count > 0);
    let parts = parts.map(|(status, count)| ink.status(status, format!("{count} {}", word(status))).to_string());
    if counts.total() == 0 { "none".to_owned() } else { parts.collect::<Vec<_>>().join(", ") }
}

pub(crate) fn word(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Skipped => "skipped",
        Status::Todo => "to do",
        Status::NotRunnable => "not runnable",
        Status::Stale => "stale",
    }
}

pub(crate) fn row(name: &str, value: &str, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    if value.is_empty() { Ok(()) } else { writeln!(out, "{} {value}", ink.paint(format!("{name:<10}")).dim()) }
}
