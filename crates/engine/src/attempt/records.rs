//! Turns what a worker reports of a unit into a record.

use std::sync::Arc;
use std::time::Duration;

use greenroom_database::Sandbox;
use greenroom_impact::{Input, Record, Trace};
use greenroom_protocol::{Output, Status, TestResult, UnitId, UnitReport};
use rustc_hash::FxHashMap;

use super::Attempt;
use crate::engine::now_ms;
use crate::process::Process;

/// How much of each test's output is kept.
const OUTPUT_LIMIT: usize = 256 << 10;

pub enum Outcome {
    Ran(Arc<Record>),
    /// Some of its tests were left out by name, so it is reported and not kept.
    Partial(Arc<Record>),
    /// The sandbox stopped it. It has no verdicts, and is kept so that the next save does not start it.
    Blocked(Arc<Record>),
}

/// What has been printed, by the key of the test that printed it.
#[derive(Default)]
pub struct Printed(FxHashMap<Option<String>, (usize, Vec<Output>)>);

impl Printed {
    pub fn add(&mut self, key: Option<String>, mut output: Output) {
        let (length, outputs) = self.0.entry(key).or_default();
        if output.text.is_empty() || *length > OUTPUT_LIMIT {
            return;
        }
        if *length + output.text.len() > OUTPUT_LIMIT {
            output.text.truncate(output.text.floor_char_boundary(OUTPUT_LIMIT - *length));
            output.text += "\n… and more, which was left out\n";
        }
        *length += output.text.len();
        match outputs.last_mut() {
            Some(last) if last.stream == output.stream => last.text += &output.text,
            _ => outputs.push(output),
        }
    }

    pub fn take(&mut self, key: Option<&String>) -> Vec<Output> {
        self.0.remove(&key.cloned()).unwrap_or_default().1
    }
}

impl Attempt<'_> {
    fn blank(&self, unit: UnitId) -> Record {
        let entry = &self.task.entry;
        let staleness =
            entry.standings.iter().find(|standing| standing.unit == unit).map(|standing| &standing.staleness);
        let ran_because = match staleness {
            Some(Some(staleness)) => staleness.to_string(),
            None if !entry.standings.is_empty() => "it has no earlier result".to_owned(),
            _ => "it was asked for".to_owned(),
        };
        let units = self.units.clone().unwrap_or_default();
        let declaration = entry.script.as_ref().and_then(|script| script.declaration(unit));
        Record {
            unit,
            units,
            declaration,
            context: entry.fingerprint,
            retry: self.engine.present(&entry.stage).retry,
            made_in: self.engine.launcher.cache.checkout().folder().to_owned(),
            made_at: now_ms() / 1000,
            ran_because,
            ..Record::default()
        }
    }

    /// The record of a unit that reported nothing. It stands in the way of older results until its file changes.
    pub fn lost(&self, unit: UnitId) -> Record {
        let (entry, modules) = (&self.task.entry, &self.engine.launcher.modules);
        let module = modules.module(entry.stage.site.graph(&entry.file), &entry.file.path);
        let trace =
            Trace { inputs: vec![(Input::of_module(&module), modules.version(&module).hash)], ..Trace::default() };
        let basis = self.engine.ledger.lock().basis(trace, &self.engine.present(&entry.stage));
        Record { basis, accident: Some("it could not run to its end".to_owned()), ..self.blank(unit) }
    }

    pub fn outcome(
        &self,
        unit: UnitId,
        report: UnitReport,
        hits: &[u8],
        mut printed: Printed,
        worker: &mut Process,
        duration: Duration,
    ) -> Outcome {
        let mut database = worker.sandbox.as_mut().map(Sandbox::end_unit).unwrap_or_default();
        let fixture = self.fixture.as_ref().and_then(|fixture| fixture.end_unit(Some(&report)));
        let (mut observed, entry, disk) = (report.observed, &self.task.entry, self.engine.launcher.modules.disk());
        let is_condemned =
            report.tests.iter().any(|(key, _)| self.condemned.iter().any(|(condemned, _)| condemned == key));
        let reads = std::mem::take(&mut worker.reads);
        observed.seen.env.extend(database.grounds.iter().flat_map(|grounds| grounds.variables.clone()));
        let accident = match () {
            () if is_condemned => Some("it took its worker down"),
            () if self.following.is_unchecked => Some("tsc could not check its mocks"),
            () if observed.timed_out => Some(Record::TIMED_OUT),
            () if reads.iter().any(|(watched, hash)| disk.hash_afresh(watched) != *hash) => {
                Some("a file changed while it read it")
            }
            () => database.accident,
        };
        let with_output = |(key, mut test): (String, TestResult)| {
            database.complete(&key, &mut test);
            TestResult { output: printed.take(Some(&key)), ..test }
        };
        let mut record = Record {
            tests: report.tests.into_iter().map(with_output).collect(),
            failures: report.failures,
            output: printed.take(None),
            duration_ms: duration.as_secs_f64() * 1000.0,
            volatile: observed.volatile || database.is_volatile,
            is_placed: observed.placed,
            effects: observed.seen.effects.clone(),
            accident: accident.map(str::to_owned),
            ..self.blank(unit)
        };
        record.places = record.frames_mut().map(|frame| worker.locate(frame)).collect();
        entry.script.iter().for_each(|script| script.locate(&mut record));
        let modules: Vec<_> = observed.modules.iter().filter_map(|handle| worker.served.get(handle).cloned()).collect();
        record.counts = entry.stage.counts(&self.engine.root, &modules, hits);
        if observed.filtered || !self.engine.launcher.modules.has_probes {
            return Outcome::Partial(Arc::new(record));
        }
        let paths = reads.iter().map(|(watched, hash)| (watched.aspect, &watched.path, *hash));
        let paths = paths
            .chain(fixture.iter().map(|fact| (fact.aspect, &fact.path, fact.hash)))
            .map(|(aspect, path, hash)| (Input::Path(aspect, path.to_string_lossy().into_owned()), hash));
        let lookups = observed.lookups.iter().filter_map(|lookup| worker.lookups.get(*lookup as usize).cloned());
        let has_dom = entry.stage.site.environment_name(&entry.file) != "node"
            || observed.modules.contains(&entry.stage.site.page.handle);
        let template = database.grounds.map(|grounds| self.engine.databases.inputs(&grounds, &self.engine.launcher));
        let trace = Trace {
            modules,
            hits,
            exposed: &observed.exposed,
            resident: if has_dom { &worker.resident } else { &[] },
            inputs: paths.chain(lookups).collect(),
            shared: &[&self.following.inputs, template.as_slice()].concat(),
            seen: observed.seen,
        };
        record.basis = self.engine.ledger.lock().basis(trace, &self.engine.present(&entry.stage));
        if !observed.blocked {
            // A run that updates snapshots turns red to green by design.
            if entry.stage.keeps_results && !entry.stage.context.update_snapshots {
                self.engine.ledger.lock().mark_flaky(entry.key, &mut record, &self.engine.present(&entry.stage));
            }
            return Outcome::Ran(Arc::new(record));
        }
        record.tests =
            record.tests.drain(..).map(|test| TestResult::new(test.ancestors, test.title, Status::Stale)).collect();
        (record.failures, record.places, record.blocked) = (Vec::new(), Vec::new(), true);
        Outcome::Blocked(Arc::new(record))
    }
}
