//! The reports that people and agents read: which parts each has, and in what order.

use std::io::{self, Write};

use greenroom_protocol::{FileResult, Status};

use crate::problems::{flaky, write_other_output, write_problems};
use crate::run::{Run, label};
use crate::summary::write_summary;
use crate::tally::file_status;
use crate::text::{Ink, one_line, plural};
use crate::tree::{self, Detail};

/// A run with no more tests than this is listed in full: about two screens.
const SMALL_RUN: u64 = 80;
const STALE_FILES_NAMED: usize = 10;

/// For a terminal, where the eye lands on the last lines.
pub(crate) fn write_full(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    let is_small = run.files.len() == 1 || run.tally.tests.total() <= SMALL_RUN;
    let detail = if is_small { Detail::EveryTest } else { Detail::NeedsAttention };
    for file in &run.files {
        tree::write_file(file, &run.root, detail, ink, out)?;
    }
    if !run.files.is_empty() {
        writeln!(out)?;
    }
    write_other_output(run, ink, out)?;
    write_coverage(run, ink, out)?;
    write_problems(run, ink, out)?;
    write_summary(run, ink, out)
}

/// For logs and agents, who read from the top and pay for every line.
pub(crate) fn write_short(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    write_problems(run, ink, out)?;
    write_other_output(run, ink, out)?;
    write_flaky(run, ink, out)?;
    write_stale(run, ink, out)?;
    write_coverage(run, ink, out)?;
    write_summary(run, ink, out)
}

pub(crate) fn write_dots(file: &FileResult, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    let own_failure = (!file.failures.is_empty()).then_some(Status::Failed);
    for status in file.tests.iter().map(|test| test.status).chain(own_failure) {
        let mark = match status {
            Status::Passed => '.',
            Status::Failed => 'x',
            Status::Stale => '?',
            Status::Skipped | Status::Todo | Status::NotRunnable => '-',
        };
        write!(out, "{}", ink.status(status, mark))?;
    }
    Ok(())
}

pub(crate) fn write_after_dots(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    if !run.files.is_empty() {
        writeln!(out, "\n")?;
    }
    write_short(run, ink, out)
}

fn write_coverage(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    run.coverage.iter().try_for_each(|it| write!(out, "{}", greenroom_coverage::for_terminal(it, ink.colour)))
}

fn write_flaky(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    if run.tally.flaky == 0 {
        return Ok(());
    }
    flaky(run).try_for_each(|(_, name)| writeln!(out, "{} {name}", ink.paint("FLAKY").yellow().bold()))?;
    writeln!(out)
}

fn write_stale(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    let count = run.tally.files.stale as usize;
    if count == 0 {
        return Ok(());
    }
    for file in run.files.iter().filter(|file| file_status(file) == Status::Stale).take(STALE_FILES_NAMED) {
        write!(out, "{} {}", ink.paint("STALE").yellow().bold(), label(file, &run.root))?;
        let mut stale_tests = file.tests.iter().filter(|test| test.status == Status::Stale);
        match file.stale.as_deref().or_else(|| stale_tests.find_map(|test| test.note.as_deref())) {
            Some(reason) => writeln!(out, ": {}", one_line(reason))?,
            None => writeln!(out)?,
        }
    }
    if count > STALE_FILES_NAMED {
        writeln!(out, "      and {}", plural((count - STALE_FILES_NAMED) as u64, "other"))?;
    }
    writeln!(out)
}
