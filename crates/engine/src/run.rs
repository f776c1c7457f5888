//! One run, from its request to its last event.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use greenroom_disk::{Hash, hash_of};
use greenroom_impact::{Staleness, Standing};
use greenroom_protocol::{Caller, Ending, Event, Failure, Reuse, Run, RunEnd, RunStart, Status, UnitId};

use crate::engine::{Engine, now_ms};
use crate::plan::Entry;
use crate::schedule::{Task, Tracker};

/// Whoever asked for a run.
pub struct Audience<'a> {
    pub emit: &'a mut dyn FnMut(&[Event]),
    pub cancelled: &'a AtomicBool,
    /// Stands for the files as they were in this client's last complete run.
    pub seen: &'a mut Option<Hash>,
}

impl Engine {
    pub fn run(&mut self, caller: &Caller, run: &Run, audience: &mut Audience) -> Result<(), Failure> {
        let (started, started_at_ms) = (Instant::now(), now_ms());
        if let Some(pattern) = &run.name_pattern {
            greenroom_modules::Pattern::new(pattern, "")
                .map_err(|failure| failure.hint("escape its special characters with a backslash"))?;
        }
        self.refresh(caller, run.on_save)?;
        let sites: Vec<_> = self.parent.iter().cloned().chain(self.chosen_sites(&run.projects)?).collect();
        let set_up = self.setup.up(&self.launcher, &sites, &caller.env, self.watchers > 0, audience.cancelled);
        if set_up == Ok(true) {
            self.launcher.modules.refresh();
        }
        let reuses = run.reuse != Reuse::None && run.name_pattern.is_none() && !run.update_snapshots;
        if !reuses {
            self.warm(caller, run, &sites);
        }
        let entries = if set_up.is_ok() { self.entries(caller, run, reuses || run.on_save)? } else { Vec::new() };
        let (mut tasks, known) = self.choose(entries, run, reuses);

        // Editors write swap files and builds write logs. A watcher hears of them, but they are no news.
        let state = || Some(hash_of((self.launcher.modules.disk().revision(), tasks.len() + known.len())));
        let has_changes = tasks.iter().any(|task| task.entry.standings.iter().any(Standing::is_changed));
        if run.on_save && *audience.seen == state() && (!has_changes || self.auto_run.limit.is_some()) {
            return Ok(());
        }
        let (state, files) = (state(), (tasks.len() + known.len()) as u32);
        let mut events = vec![Event::RunStarted(RunStart { root: self.root.clone(), files, started_at_ms })];
        match set_up {
            Err(failure) => events.push(Event::RunFailed(Failure {
                message: format!("global set-up failed: {}", failure.message),
                ..failure
            })),
            Ok(_) if files == 0 && !sites.iter().any(|site| site.project.settings.pass_with_no_tests) => {
                events.push(Event::RunFailed(no_files(run)))
            }
            Ok(_) => {}
        }
        events.extend(known.iter().map(|entry| Event::FileFinished(Arc::new(entry.known()))));
        let mut tracker = Tracker::new(run.bail.or(sites.first().and_then(|site| site.project.bail)));
        let mut has_run_a_test = false;
        let mut emit = |events: &[Event]| {
            has_run_a_test |= events.iter().any(|event| matches!(event, Event::FileFinished(file) if file.failed() || file.tests.iter().any(|it| it.status != Status::Skipped)));
            (audience.emit)(events);
        };
        let ending = self.schedule(&mut tasks, caller, run, &mut tracker, events, &mut emit, audience.cancelled);

        let mut events = Vec::new();
        if let Some(pattern) =
            run.name_pattern.as_ref().filter(|_| files > 0 && !has_run_a_test && ending == Ending::Complete)
        {
            let failure = Failure::new("UsageError", format!("no test's name matches /{pattern}/"));
            events.push(Event::RunFailed(failure.hint("to run a child of a test, name the top-level test")));
        }
        if self.watchers == 0
            && let Err(failure) = self.setup.down()
        {
            events.push(Event::RunFailed(Failure {
                message: format!("global tear-down failed: {}", failure.message),
                ..failure
            }));
        }
        *audience.seen = state.filter(|_| ending != Ending::Cancelled);
        events.push(Event::RunFinished(RunEnd { duration_ms: started.elapsed().as_secs_f64() * 1000.0, ending }));
        (audience.emit)(&events);
        Ok(())
    }

    /// Splits the files into those with units to run, in order, and those with none.
    fn choose(&self, entries: Vec<Entry>, run: &Run, reuses: bool) -> (Vec<Task>, Vec<Entry>) {
        let mut tasks: Vec<_> = entries.into_iter().map(|entry| self.task(entry, run, reuses)).collect();
        // Longest first keeps every worker busy to the end. Someone who is watching wants likely failures first,
        // and after those whatever answers soonest.
        tasks.sort_by(|a, b| match run.watching {
            true => (b.failed_before, b.is_edited)
                .cmp(&(a.failed_before, a.is_edited))
                .then(a.estimate_ms.total_cmp(&b.estimate_ms)),
            false => b.estimate_ms.total_cmp(&a.estimate_ms),
        });
        if let Some(mut allowance) = self.auto_run.limit.filter(|_| run.on_save) {
            for task in &mut tasks {
                for standing in task
                    .entry
                    .standings
                    .iter_mut()
                    .filter(|standing| !task.skip.contains(&standing.unit))
                    .collect::<Vec<_>>()
                {
                    if allowance == 0 {
                        hold_back(standing, "a save starts only `autoRun.limit` tests");
                        task.skip.push(standing.unit);
                    }
                    allowance = allowance
                        .saturating_sub(standing.record.as_ref().map_or(1, |record| record.tests.len().max(1)));
                }
            }
        }
        let is_done =
            |task: &mut Task| !task.entry.standings.is_empty() && task.skip.len() == task.entry.standings.len();
        let known = tasks.extract_if(.., is_done).map(|task| task.entry).collect();
        (tasks, known)
    }

    fn task(&self, mut entry: Entry, run: &Run, reuses: bool) -> Task {
        let mut skip: Vec<UnitId> = Vec::new();
        for standing in &mut entry.standings {
            let mut effects = standing.record.iter().flat_map(|record| &record.effects);
            let escape = effects.find(|effect| run.on_save && !effect.stays_in(&self.auto_run.allow)).cloned();
            let is_wanted =
                run.reuse == Reuse::Passed && standing.record.as_ref().is_some_and(|record| record.failed());
            let stands = match standing.staleness {
                None => !is_wanted,
                Some(Staleness::Unobservable(_)) => run.on_save,
                Some(_) => false,
            };
            if let Some(effect) = escape.as_ref().filter(|_| standing.record.as_ref().is_some_and(|it| !it.blocked)) {
                hold_back(standing, &format!("a save does not start a test that {effect}"));
            }
            if (stands && reuses) || escape.is_some() {
                skip.push(standing.unit);
            }
        }
        let mut task = Task { skip, estimate_ms: 0.0, failed_before: false, is_edited: false, entry };
        if task.skip.is_empty() || task.skip.len() < task.entry.standings.len() {
            let mut ledger = self.ledger.lock();
            let history = ledger.history(task.entry.key);
            let latest = history.iter().take(history.first().map_or(0, |record| record.units.len()));
            // A file that has never run is taken to be as slow as it is long.
            task.estimate_ms = if history.is_empty() {
                task.entry.file.size as f64 / 50.0
            } else {
                latest.clone().map(|it| it.duration_ms).sum()
            };
            // A time-out runs on every save, and is no news unless something that it rests on has changed.
            let has_changed = task.entry.standings.iter().any(Standing::is_changed);
            task.failed_before = has_changed && latest.clone().any(|record| record.failed());
            let name =
                task.entry.file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
            let mentions =
                |standing: &Standing| standing.staleness.as_ref().is_some_and(|why| why.to_string().contains(name));
            task.is_edited = history.is_empty() || task.entry.standings.iter().any(mentions);
        }
        task
    }
}

fn hold_back(standing: &mut Standing, reason: &str) {
    if let Some(Staleness::Changed(change)) = &mut standing.staleness {
        *change = format!("{change}, but {reason}");
    }
}

fn no_files(run: &Run) -> Failure {
    match run.filters.is_empty() {
        true => Failure::new("UsageError", "no test files were found")
            .hint("name one like `cart.test.ts`, or check `include` in the configuration"),
        false => Failure::new("UsageError", format!("no test file matches {}", run.filters.join(" or "))),
    }
}
