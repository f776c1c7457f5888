//! Which units a run starts, and in what order.

use std::sync::Arc;

use greenroom_disk::hash_of;
use greenroom_impact::{Record, Staleness, Standing};
use greenroom_modules::Pattern;
use greenroom_protocol::{FileResult, Reuse, Run, Status, TestName, TestResult, UnitId};
use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::plan::{Entry, add_known};

/// A file with units to run.
pub struct Task {
    pub entry: Entry,
    pub skip: Vec<UnitId>,
}

impl Task {
    /// The file as it stands before the run, with the units that will run stale even if their results hold.
    pub fn queued(&self) -> FileResult {
        let mut result = self.entry.blank();
        for standing in &self.entry.standings {
            let waits = !standing.is_changed() && !self.skip.contains(&standing.unit);
            let staleness = waits.then(|| Staleness::Changed("it is waiting to run".to_owned()));
            let staleness = staleness.or_else(|| standing.staleness.clone());
            add_known(&mut result, &Standing { staleness, ..standing.clone() });
        }
        result
    }

    fn is_done(&self) -> bool {
        let is_known = !self.entry.standings.is_empty() && self.skip.len() == self.entry.standings.len();
        is_known || !self.entry.mistakes().is_empty()
    }
}

impl Engine {
    /// Splits the files into those with units to run, in order, and those with none.
    pub fn choose(&self, entries: Vec<Entry>, run: &Run, pattern: Option<&Pattern>) -> (Vec<Task>, Vec<Entry>) {
        let mut asked: FxHashMap<&str, Vec<&TestName>> = FxHashMap::default();
        run.only.iter().for_each(|name| asked.entry(&name.path).or_default().push(name));
        let task = |mut entry: Entry| {
            let names = asked.get(entry.file.path.as_str());
            // A failure from another order would not follow from the seed that this run prints.
            let reuses_failures = run.reuse == Reuse::All && !(entry.stage.order.tests && entry.stage.order.is_drawn);
            let passes_over = |standing: &mut Standing| match names {
                Some(names) => !is_among(standing, names),
                None => self.passes_over(standing, run, pattern, reuses_failures),
            };
            let skipped = entry.standings.iter_mut().filter_map(|it| passes_over(it).then_some(it.unit));
            Task { skip: skipped.collect(), entry }
        };
        let (mut done, mut tasks): (Vec<_>, Vec<_>) = entries.into_iter().map(task).partition(Task::is_done);
        tasks.sort_by_cached_key(|task| self.rank(&task.entry, run));
        if let Some(limit) = self.auto_run.limit.filter(|_| run.on_save) {
            cap(&mut tasks, limit);
            done.extend(tasks.extract_if(.., |task| task.is_done()));
        }
        (tasks, done.into_iter().map(|task| task.entry).collect())
    }

    /// Whether the unit need not or must not run. Its standing is left as it should be reported.
    fn passes_over(
        &self,
        standing: &mut Standing,
        run: &Run,
        pattern: Option<&Pattern>,
        reuses_failures: bool,
    ) -> bool {
        let Some(record) = standing.record.clone() else { return false };
        let is_named =
            |test: &TestResult| pattern.is_none_or(|it| [" ", " > "].iter().any(|by| it.is_match(&test.full_name(by))));
        if pattern.is_some()
            && !standing.is_changed()
            && record.failures.is_empty()
            && !record.tests.iter().any(is_named)
        {
            let skipped =
                |test: &TestResult| TestResult::new(test.ancestors.clone(), test.title.clone(), Status::Skipped);
            standing.record =
                Some(Arc::new(Record { tests: record.tests.iter().map(skipped).collect(), ..Record::default() }));
            return true;
        }
        if let Some(effect) = record.effects.iter().find(|effect| run.on_save && !effect.stays_in(&self.auto_run.allow))
        {
            if !record.blocked {
                hold_back(standing, &format!("a save does not start a test that {effect}"));
            }
            return true;
        }
        let holds = match standing.staleness {
            None => reuses_failures || !record.failed(),
            Some(Staleness::Unobservable(_)) => run.on_save,
            Some(_) => false,
        };
        holds && pattern.is_none() && (!run.evidence || record.tests.iter().all(|test| test.evidence.is_some()))
    }

    /// Longest first keeps every worker busy to the end. Someone who is watching wants likely failures first,
    /// and after those whatever answers soonest.
    fn rank(&self, entry: &Entry, run: &Run) -> (bool, bool, i64) {
        if entry.stage.order.files {
            return (false, false, hash_of((entry.stage.order.seed, entry.key)) as i64);
        }
        let mut ledger = self.ledger.lock();
        let history = ledger.history(entry.key);
        let latest = &history[..history.first().map_or(0, |record| record.units.len()).min(history.len())];
        // A file that has never run is taken to be as slow as it is long.
        let milliseconds = match latest {
            [] => entry.file.size as i64 / 50,
            _ => latest.iter().map(|record| record.duration_ms).sum::<f64>() as i64,
        };
        if !run.watching {
            return (false, false, -milliseconds);
        }
        // A time-out runs on every save, and is no news unless something that it rests on has changed.
        let changes: Vec<_> =
            entry.standings.iter().filter(|it| it.is_changed()).flat_map(|it| &it.staleness).collect();
        let failed_before = !changes.is_empty() && latest.iter().any(|record| record.failed());
        let stem = entry.file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
        let is_namesake = latest.is_empty() || changes.iter().any(|change| change.to_string().contains(stem));
        (!failed_before, !is_namesake, milliseconds)
    }
}

fn is_among(standing: &Standing, names: &[&TestName]) -> bool {
    let tests = || standing.record.iter().flat_map(|record| &record.tests);
    names.iter().any(|name| name.titles.is_empty() || tests().any(|test| name.names(test)))
}

/// Leaves stale the units that come after `allowance` tests.
fn cap(tasks: &mut [Task], mut allowance: usize) {
    for Task { entry, skip } in tasks {
        for standing in &mut entry.standings {
            if skip.contains(&standing.unit) {
                continue;
            }
            if allowance == 0 {
                hold_back(standing, "a save starts only `autoRun.limit` tests");
                skip.push(standing.unit);
            }
            allowance =
                allowance.saturating_sub(standing.record.as_ref().map_or(1, |record| record.tests.len().max(1)));
        }
    }
}

fn hold_back(standing: &mut Standing, reason: &str) {
    if let Some(Staleness::Changed(change)) = &mut standing.staleness {
        *change = format!("{change}, but {reason}");
    }
}
