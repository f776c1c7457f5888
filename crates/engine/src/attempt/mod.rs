//! Runs one file to its end, on as many workers as that takes.

mod follow;
mod records;
mod recover;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use greenroom_disk::hash_of;
use greenroom_fixtures::Fixture;
use greenroom_impact::{Staleness, Standing};
use greenroom_protocol::{Caller, Command, Context, Event, Failure, FileResult, Job, Rerun, SnapshotCounts, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::follow::Progress;
use self::records::Outcome;
use crate::choose::Task;
use crate::engine::{Engine, now_ms};
use crate::plan::add_known;
use crate::process::{Process, Silence};
use crate::schedule::Outbox;
use crate::suites::{Following, Script};

pub struct Attempt<'a> {
    pub engine: &'a Engine,
    pub task: &'a Task,
    pub caller: &'a Caller,
    slot: u32,
    pub abandoned: &'a Arc<AtomicBool>,
    events: &'a Outbox<'a>,
    /// Taken once the file's result has been sent.
    started: Option<Instant>,
    /// All the file's units, once a worker has imported it.
    pub units: Option<Vec<UnitId>>,
    done: BTreeMap<UnitId, Outcome>,
    pub condemned: Vec<(String, Failure)>,
    /// The tests that have had their one more try. The empty key stands for code outside any test.
    retried: FxHashSet<String>,
    snapshots: SnapshotCounts,
    pub following: Following,
    /// What the next unit has been found to need.
    reruns: Vec<Rerun>,
    pub fixture: Option<Arc<Fixture>>,
}

impl<'a> Attempt<'a> {
    pub fn new(
        engine: &'a Engine,
        task: &'a Task,
        caller: &'a Caller,
        slot: u32,
        abandoned: &'a Arc<AtomicBool>,
        events: &'a Outbox<'a>,
    ) -> Self {
        let suite = task.entry.script.as_ref().and_then(Script::suite);
        let units = suite.map(|suite| suite.units.iter().map(|(unit, _)| *unit).collect());
        let (done, condemned, retried, snapshots, following, reruns) = Default::default();
        Self {
            engine,
            task,
            caller,
            slot,
            abandoned,
            events,
            started: Some(Instant::now()),
            units,
            following,
            done,
            condemned,
            retried,
            snapshots,
            reruns,
            fixture: crate::database::fixture(&engine.launcher, &task.entry),
        }
    }

    /// Sends the file's result as soon as it is known, unless the run is abandoned first.
    pub fn run(mut self, slot: &mut Option<Process>) {
        while !self.is_complete() {
            let is_reused = slot.is_some();
            let mut worker = match self.start(slot) {
                Ok(worker) => worker,
                Err(failure) => {
                    self.give_up(None, failure, Vec::new());
                    break;
                }
            };
            let mut progress = Progress::new();
            match self.follow(&mut worker, &mut progress) {
                Ok(retire) => {
                    if retire {
                        worker.save_code();
                    }
                    *slot = (!retire).then_some(worker);
                }
                Err(Silence::Cancelled) => return self.store(),
                // A worker that was killed while it was idle can take a while to die, and that uses up no try.
                Err(Silence::Died) if is_reused && progress.unit.is_none() && worker.end().1 => {}
                Err(silence) if !self.is_complete() => self.recover(&silence, worker, progress),
                Err(_) => {}
            }
        }
        self.finish();
        self.store();
    }

    fn finish(&mut self) {
        if let Some(started) = self.started.take() {
            let mut result = self.result(started);
            let is_whole = |outcome: &Outcome| matches!(outcome, Outcome::Ran(record) if record.accident.is_none());
            let has_run_all = self.task.skip.is_empty() && self.done.values().all(is_whole);
            result.failures.extend(self.fixture.as_ref().and_then(|fixture| fixture.save(has_run_all).err()));
            self.events.send(Event::FileFinished(Arc::new(result)));
        }
    }

    fn is_complete(&self) -> bool {
        self.units
            .as_ref()
            .is_some_and(|units| units.iter().all(|unit| self.done.contains_key(unit) || self.task.skip.contains(unit)))
    }

    fn start(&self, slot: &mut Option<Process>) -> Result<Process, Failure> {
        let (launcher, entry) = (&self.engine.launcher, &self.task.entry);
        let (site, graph) = (&entry.stage.site, entry.stage.site.graph(&entry.file));
        let environment = site.environment(launcher, &entry.file)?;
        let stamp = Some(hash_of((&graph.name, launcher.modules.disk().epoch())));
        let context = || {
            let setup_files = site.all_named(launcher, graph, &site.project.setup_files)?;
            let serializers = site.all_named(launcher, graph, &site.project.serializers)?;
            Ok(Context { setup_files, serializers, ..entry.stage.context.clone() })
        };
        let context = slot.as_ref().is_none_or(|worker| worker.context != stamp).then(context).transpose()?;
        let mut worker = slot
            .take()
            .map_or_else(|| launcher.spawn("worker.cjs", &self.caller.env, &site.project.node_arguments), Ok)?;
        worker.context = stamp;
        worker.reads.clear();
        let file = launcher.modules.module(graph, &entry.file.path).handle;
        worker.inspected = entry.stage.context.inspect.as_ref().map(|_| file);
        let job = Job {
            file,
            path: entry.file.path.clone(),
            slot: self.slot,
            context,
            forget: worker.catch_up(),
            environment,
            function_tests: entry.file.function_tests,
            scripted: entry.script.as_ref().map(Script::for_worker),
            skip_units: self.task.skip.iter().chain(self.done.keys()).copied().collect(),
            condemned: self.condemned.clone(),
            database: self.assign_database(&mut worker, &self.reruns)?,
        };
        worker.command(&Command::Run(Box::new(job)));
        Ok(worker)
    }

    fn result(&self, started: Instant) -> FileResult {
        let entry = &self.task.entry;
        let mut result = FileResult {
            snapshots: self.snapshots,
            duration_ms: started.elapsed().as_secs_f64() * 1000.0,
            ..entry.blank()
        };
        let standings: FxHashMap<_, _> = entry.standings.iter().map(|standing| (standing.unit, standing)).collect();
        for unit in self.units.iter().flatten() {
            match self.done.get(unit) {
                Some(Outcome::Ran(record) | Outcome::Partial(record)) => {
                    result.tests.extend(record.tests.iter().cloned());
                    result.failures.extend(record.failures.iter().cloned());
                    result.output.extend(record.output.iter().cloned());
                    result.cost_ms += record.duration_ms;
                }
                Some(Outcome::Blocked(record)) => {
                    let effect = record.effects.last().map(ToString::to_string).unwrap_or_default();
                    let staleness = Some(Staleness::Changed(format!("a save does not start a test that {effect}")));
                    add_known(&mut result, &Standing { unit: *unit, record: Some(record.clone()), staleness });
                }
                None => standings.get(unit).into_iter().for_each(|standing| add_known(&mut result, standing)),
            }
        }
        result
    }

    fn store(&self) {
        let kept = self.done.values().filter_map(|outcome| match outcome {
            Outcome::Ran(record) | Outcome::Blocked(record) => Some(record.clone()),
            Outcome::Partial(_) => None,
        });
        let records: Vec<_> = kept.collect();
        if !records.is_empty() && self.task.entry.stage.keeps_results {
            self.engine.ledger.lock().add(self.task.entry.key, &records, now_ms() / 1000);
        }
    }
}
