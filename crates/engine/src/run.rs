//! One run, from its request to its last event.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use greenroom_disk::hash_of;
use greenroom_impact::Standing;
use greenroom_modules::Pattern;
use greenroom_protocol::{Caller, Ending, Event, Failure, Fixtures, Reuse, Run, RunEnd, RunStart};

use crate::engine::{Engine, now_ms};
use crate::schedule::Tracker;
use crate::tally::Tally;

/// Whoever asked for a run.
pub struct Audience<'a> {
    pub emit: &'a mut dyn FnMut(&[Event]),
    pub cancelled: &'a AtomicBool,
    /// What this client's last complete run showed.
    pub seen: &'a mut Option<Tally>,
}

impl Engine {
    pub fn run(&mut self, caller: &Caller, run: &Run, audience: &mut Audience) -> Result<(), Failure> {
        let (started, started_at_ms) = (Instant::now(), now_ms());
        let pattern = run.name_pattern.as_ref().map(|pattern| Pattern::new(pattern, "")).transpose();
        let pattern = pattern.map_err(|failure| failure.hint("escape its special characters with a backslash"))?;
        self.refresh(caller, run.on_save)?;
        // Jest's seeds have 32 bits.
        self.seed = (hash_of((started_at_ms, std::process::id())) >> 33) as i64;
        let sites: Vec<_> = self.parent.iter().cloned().chain(self.chosen_sites(&run.projects)?).collect();
        let set_up = self.setup.up(&self.launcher, &sites, &caller.env, self.watchers > 0, audience.cancelled);
        if set_up == Ok(true) {
            self.launcher.modules.refresh();
        }
        let reuses =
            run.reuse != Reuse::None && !run.update_snapshots && run.fixtures != Fixtures::Record && !run.is_trial();
        if !reuses {
            self.warm(caller, run, &sites);
        }
        let mut entries =
            if set_up.is_ok() || run.shard.is_some() { self.entries(caller, run, false)? } else { Vec::new() };
        let is_empty = entries.is_empty();
        let split = run.shard.map(|shard| self.split(&mut entries, shard, caller, run)).transpose()?;
        entries.retain(|_| set_up.is_ok());
        if reuses {
            self.judge(&mut entries);
        }
        let measuring = entries.first().map_or_else(|| self.measure(run), |entry| Ok(entry.stage.measuring.clone()))?;
        let seed = entries.iter().map(|entry| entry.stage.order).find(|order| order.is_shown).map(|order| order.seed);
        let (mut tasks, known) = self.choose(entries, run, pattern.as_ref());

        // Editors write swap files and builds write logs. A watcher hears of them, but they are no news.
        let mut tally = Tally::new(self.launcher.modules.disk().revision());
        let entries = tasks.iter().map(|task| &task.entry).chain(&known);
        let is_as_seen = |seen| seen == entries.fold(tally, |sum, entry| sum.with(&entry.known()));
        let has_changes = tasks.iter().any(|task| task.entry.standings.iter().any(Standing::is_changed));
        if run.on_save && (!has_changes || self.auto_run.limit.is_some()) && audience.seen.is_some_and(is_as_seen) {
            return Ok(());
        }
        let files = (tasks.len() + known.len()) as u32;
        let mut events = vec![Event::RunStarted(RunStart {
            root: self.root.clone(),
            files,
            is_whole: run.is_whole(),
            started_at_ms,
            seed,
            split,
        })];
        events.extend(tasks.iter().map(|task| Event::FileQueued(Arc::new(task.queued()))));
        let may_be_empty = run.pass_with_no_tests || sites.iter().any(|site| site.project.settings.pass_with_no_tests);
        match set_up {
            Err(failure) => events.push(Event::RunFailed(Failure {
                message: format!("global set-up failed: {}", failure.message),
                ..failure
            })),
            Ok(_) if is_empty && !may_be_empty => events.push(Event::RunFailed(no_files(run))),
            Ok(_) => {}
        }
        let is_void = events.iter().any(|event| matches!(event, Event::RunFailed(_)));
        events.extend(known.iter().map(|entry| Event::FileFinished(Arc::new(entry.known()))));
        let tracker = Tracker::new(run.bail.or(sites.first().and_then(|site| site.project.bail)));
        let mut emit = |events: &[Event]| {
            for event in events {
                if let Event::FileFinished(file) = event {
                    tally = tally.with(file);
                }
            }
            (audience.emit)(events);
        };
        let ending = self.schedule(&mut tasks, caller, run, &tracker, events, &mut emit, audience.cancelled);

        let mut events = Vec::new();
        // A name may match only in another shard, so `merge` looks at that.
        let has_no_match = files > 0 && !tally.has_verdicts && run.shard.is_none() && ending == Ending::Complete;
        if let Some(pattern) = run.name_pattern.as_ref().filter(|_| has_no_match) {
            events.push(Event::RunFailed(Failure::no_test_named(pattern)));
        }
        if self.watchers == 0
            && let Err(failure) = self.setup.down()
        {
            events.push(Event::RunFailed(Failure {
                message: format!("global tear-down failed: {}", failure.message),
                ..failure
            }));
        }
        if let Some(measuring) =
            measuring.filter(|_| run.coverage.is_reported && !is_void && ending == Ending::Complete)
        {
            let files = tasks.iter().map(|task| (&task.entry, Some(task.skip.as_slice())));
            events.extend(measuring.conclude(self, run, files.chain(known.iter().map(|it| (it, None))), tally));
        }
        *audience.seen = (ending != Ending::Cancelled).then_some(tally);
        events.push(Event::RunFinished(RunEnd { duration_ms: started.elapsed().as_secs_f64() * 1000.0, ending }));
        (audience.emit)(&events);
        Ok(())
    }
}

fn no_files(run: &Run) -> Failure {
    match run.filters.is_empty() {
        true => Failure::new("UsageError", "no test files were found")
            .role(greenroom_protocol::FailureRole::NoTests)
            .hint("name one like `cart.test.ts`, or check `include` in the configuration"),
        false => Failure::new("UsageError", format!("no test file matches {}", run.filters.join(" or "))),
    }
}
