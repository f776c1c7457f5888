//! What becomes of a file whose worker has died or hangs.

use std::sync::Arc;

use greenroom_impact::Record;
use greenroom_modules::declarations;
use greenroom_protocol::{Failure, Output, UnitId};

use super::Attempt;
use super::follow::Progress;
use super::records::Outcome;
use crate::process::{Process, Silence};

impl Attempt<'_> {
    /// Blames the loss of a worker on what it was running, so that the next one can run the rest.
    pub(super) fn recover(&mut self, silence: &Silence, mut worker: Process, mut progress: Progress) {
        let (ending, from_outside) = worker.end();
        self.fixture.as_ref().map(|fixture| fixture.end_unit(None));
        let is_innermost = |key: &&String| !progress.running.keys().any(|other| other.starts_with(&format!("{key}/")));
        let culprits: Vec<_> = progress.running.keys().filter(is_innermost).cloned().collect();
        let subject = if culprits.is_empty() { "code outside any test" } else { "this test" };
        let failure = match silence {
            Silence::TimedOut => {
                let message = format!(
                    "{subject} kept its worker busy past its limit of {} ms, and was stopped",
                    progress.limit_ms
                );
                Failure::new("TimeoutError", message).hint("look for a loop that never ends, or raise the time-out")
            }
            _ if from_outside && self.retried.insert(culprits.concat()) => return,
            _ => Failure::new(
                "CrashError",
                format!("the worker {ending} while it ran {subject}\n{}", worker.take_log()).trim_end(),
            ),
        };
        let path = &self.task.entry.file.path;
        let declared = declarations(path, &std::fs::read_to_string(path).unwrap_or_default());
        for key in &culprits {
            let place = declared.iter().find(|it| it.is_titled(&progress.running[key]));
            let mut failure = failure.clone().at(path, place.map_or(1, |it| it.line), 1);
            failure.message.extend(
                progress.printed.take(Some(key)).iter().flat_map(|output| ["\nit printed: ", output.text.trim_end()]),
            );
            self.following.blame(&mut failure);
            self.condemned.push((key.clone(), failure));
        }
        self.following.start_unit(None);
        if culprits.is_empty() {
            self.give_up(progress.unit, failure.at(path, 1, 1), progress.printed.take(None));
        }
    }

    /// Fails one unit or, if the file could not even be imported, all of it.
    pub(super) fn give_up(&mut self, unit: Option<UnitId>, failure: Failure, output: Vec<Output>) {
        let is_pending = |unit: &UnitId| !self.done.contains_key(unit) && !self.task.skip.contains(unit);
        let pending = self.units.iter().flatten().copied().find(is_pending);
        let unit = unit.or(pending).unwrap_or_default();
        self.units.get_or_insert(vec![unit]);
        self.reruns.clear();
        let record = Record { failures: vec![failure], output, ..self.lost(unit) };
        self.done.insert(unit, Outcome::Ran(Arc::new(record)));
    }
}
