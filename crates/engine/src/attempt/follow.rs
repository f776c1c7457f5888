//! Hears what a worker tells of the file that it runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use greenroom_database::Sandbox;
use greenroom_protocol::{Event, FileResult, Message, Output, Stream, UnitId};
use rustc_hash::FxHashMap;

use super::Attempt;
use super::records::{Outcome, Printed};
use crate::process::{Process, Silence};

/// How long a worker may take over what has no time-out of its own: importing a file, or cleaning up.
const PATIENCE: Duration = Duration::from_secs(60);

/// What a worker is in the middle of.
pub struct Progress {
    started: Instant,
    pub unit: Option<UnitId>,
    /// The title of each test that is running, by its key.
    pub running: FxHashMap<String, String>,
    pub printed: Printed,
    pub limit_ms: f64,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            unit: None,
            running: FxHashMap::default(),
            printed: Printed::default(),
            limit_ms: PATIENCE.as_millis() as f64,
        }
    }
}

impl Attempt<'_> {
    /// Listens until the worker is done with the job. Returns whether it must be replaced.
    pub(super) fn follow(&mut self, worker: &mut Process, progress: &mut Progress) -> Result<bool, Silence> {
        let mut deadline = Some(Instant::now() + PATIENCE);
        loop {
            deadline = self.following.deadline.or(deadline);
            let (message, raw) = worker.receive(&mut deadline, self.abandoned)?;
            match message {
                Message::Collected { units } => self.units = Some(units),
                Message::UnitStarted { unit } => {
                    progress.unit = Some(unit);
                    self.following.start_unit(self.task.entry.script.as_ref());
                }
                Message::Suite { about } => {
                    let asked = Instant::now();
                    self.answer_about_suite(about, worker).ok_or(Silence::Died)?;
                    deadline = deadline.map(|deadline| deadline + asked.elapsed());
                    self.following.deadline = self.following.deadline.map(|deadline| deadline + asked.elapsed());
                }
                Message::TestStarted { key, title } => _ = progress.running.insert(key, title),
                Message::TestEnded { key } => _ = progress.running.remove(&key),
                Message::Printed { key, output } => progress.printed.add(key, output),
                Message::Stepped(step) => _ = self.events.send(Event::Stepped(step)),
                Message::Inspectable { url } => {
                    // Node has written the same to the worker's log, where it would pass for a test's output.
                    worker.take_log();
                    url.map(|url| self.events.send(Event::Inspectable(url)));
                }
                Message::Deadline { ms } => {
                    // Code that waits is timed out by its worker. This is for code that never lets go of it.
                    progress.limit_ms = ms.unwrap_or_default();
                    deadline = ms.and_then(|ms| {
                        Instant::now().checked_add(Duration::try_from_secs_f64(ms / 1000.0 * 1.5 + 1.0).ok()?)
                    });
                }
                Message::UnitEnded(report) => {
                    let Progress { started, unit, mut printed, .. } = std::mem::replace(progress, Progress::new());
                    printed.add(None, Output { stream: Stream::Stdout, text: worker.take_log() });
                    self.snapshots.written += report.snapshots.written;
                    self.snapshots.updated += report.snapshots.updated;
                    self.snapshots.obsolete += report.snapshots.obsolete;
                    let unit = unit.unwrap_or_default();
                    let outcome = self.outcome(unit, *report, &raw, printed, worker, started.elapsed());
                    self.done.insert(unit, outcome);
                    self.following.start_unit(None);
                    self.reruns.clear();
                    deadline = Some(Instant::now() + PATIENCE);
                    if self.is_complete() {
                        self.finish();
                    } else if let Some(Outcome::Ran(record)) = self.done.get(&unit) {
                        let part = FileResult { tests: record.tests.clone(), ..self.task.entry.blank() };
                        self.events.send(Event::TestsFinished(Arc::new(part)));
                    }
                }
                Message::Fixture { call } => {
                    if let Some((reply, body)) = self.fixture.as_ref().ok_or(Silence::Died)?.call(call, &raw) {
                        worker.reply(&reply, &body.iter().map(Vec::as_slice).collect::<Vec<_>>());
                    }
                }
                Message::UnitAbandoned { rerun } => {
                    *progress = Progress::new();
                    self.reruns.push(rerun);
                    self.following.start_unit(None);
                    worker.take_log();
                    worker.sandbox.as_mut().map(Sandbox::end_unit);
                    self.fixture.as_ref().map(|fixture| fixture.end_unit(None));
                    deadline = Some(Instant::now() + PATIENCE);
                }
                Message::Done { retire } => {
                    worker.sandbox.as_mut().map(Sandbox::end_unit);
                    return Ok(retire);
                }
                _ => return Err(Silence::Died),
            }
        }
    }
}
