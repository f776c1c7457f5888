//! Runs one file to its end, on as many workers as that takes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use greenroom_database::Sandbox;
use greenroom_disk::hash_of;
use greenroom_fixtures::Fixture;
use greenroom_impact::{Record, Staleness, Standing};
use greenroom_modules::declarations;
use greenroom_protocol::{
    Caller, Command, Context, Event, Failure, FileResult, Job, Message, Output, Rerun, SnapshotCounts, Stream, UnitId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::choose::Task;
use crate::engine::{Engine, now_ms};
use crate::plan::add_known;
use crate::process::{Process, Silence};
use crate::records::{Outcome, Printed};
use crate::schedule::Outbox;
use crate::suites::{Following, Script};

/// How long a worker may take over what has no time-out of its own: importing a file, or cleaning up.
const PATIENCE: Duration = Duration::from_secs(60);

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

/// What a worker is in the middle of.
struct Progress {
    started: Instant,
    unit: Option<UnitId>,
    /// The title of each test that is running, by its key.
    running: FxHashMap<String, String>,
    printed: Printed,
    limit_ms: f64,
}

impl Progress {
    fn new() -> Self {
        Self {
            started: Instant::now(),
            unit: None,
            running: FxHashMap::default(),
            printed: Printed::default(),
            limit_ms: PATIENCE.as_millis() as f64,
        }
    }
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

    /// Listens until the worker is done with the job. Returns whether it must be replaced.
    fn follow(&mut self, worker: &mut Process, progress: &mut Progress) -> Result<bool, Silence> {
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

    /// Blames the loss of a worker on what it was running, so that the next one can run the rest.
    fn recover(&mut self, silence: &Silence, mut worker: Process, mut progress: Progress) {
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
    fn give_up(&mut self, unit: Option<UnitId>, failure: Failure, output: Vec<Output>) {
        let is_pending = |unit: &UnitId| !self.done.contains_key(unit) && !self.task.skip.contains(unit);
        let pending = self.units.iter().flatten().copied().find(is_pending);
        let unit = unit.or(pending).unwrap_or_default();
        self.units.get_or_insert(vec![unit]);
        self.reruns.clear();
        let record = Record { failures: vec![failure], output, ..self.lost(unit) };
        self.done.insert(unit, Outcome::Ran(Arc::new(record)));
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
