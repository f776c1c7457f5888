//! The counts of a run, and whether it is green.

use greenroom_protocol::{Ending, Event, FileResult, SnapshotCounts, Status};

/// How many tests, or files, have each status.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub todo: u64,
    pub not_runnable: u64,
    pub stale: u64,
}

impl Counts {
    pub fn add(&mut self, status: Status) {
        *match status {
            Status::Passed => &mut self.passed,
            Status::Failed => &mut self.failed,
            Status::Skipped => &mut self.skipped,
            Status::Todo => &mut self.todo,
            Status::NotRunnable => &mut self.not_runnable,
            Status::Stale => &mut self.stale,
        } += 1;
    }

    pub fn total(&self) -> u64 {
        self.passed + self.failed + self.skipped + self.todo + self.not_runnable + self.stale
    }
}

#[derive(Debug, Default)]
pub struct Tally {
    pub(crate) files: Counts,
    pub(crate) tests: Counts,
    pub(crate) reused: u64,
    pub(crate) flaky: u64,
    pub(crate) assertions: u64,
    pub(crate) laws: u64,
    pub(crate) inputs: u64,
    pub(crate) snapshots: SnapshotCounts,
    /// Failures outside any test: those of files and of the run.
    pub(crate) errors: u64,
    pub(crate) ending: Option<Ending>,
}

impl Tally {
    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::FileFinished(file) => self.add(file),
            Event::RunFailed(_) => self.errors += 1,
            Event::RunFinished(end) => self.ending = Some(end.ending),
            _ => {}
        }
    }

    /// Whether the run reached its end with no failure. One whose events stop early is not green.
    pub fn is_green(&self) -> bool {
        self.ending == Some(Ending::Complete) && self.tests.failed == 0 && self.errors == 0
    }

    pub(crate) fn add(&mut self, file: &FileResult) {
        self.files.add(file_status(file));
        self.errors += file.failures.len() as u64;
        self.snapshots.written += file.snapshots.written;
        self.snapshots.updated += file.snapshots.updated;
        self.snapshots.obsolete += file.snapshots.obsolete;
        for test in &file.tests {
            self.tests.add(test.status);
            self.reused += u64::from(test.reused);
            self.flaky += u64::from(test.flaky);
            self.assertions += u64::from(test.assertions);
            self.laws += u64::from(test.inputs.is_some());
            self.inputs += u64::from(test.inputs.unwrap_or(0));
        }
    }
}

pub(crate) fn file_status(file: &FileResult) -> Status {
    let has = |status| file.tests.iter().any(|test| test.status == status);
    if file.failed() {
        Status::Failed
    } else if file.stale.is_some() || has(Status::Stale) {
        Status::Stale
    } else if has(Status::Passed) {
        Status::Passed
    } else {
        Status::Skipped
    }
}
