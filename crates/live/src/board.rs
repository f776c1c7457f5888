//! The status of every test, as the events so far have left it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{Ending, Event, Failure, FileResult, Findings, Status, TestName, TestResult};
use greenroom_report::{Entry, entries, render_verdict};
use rustc_hash::{FxHashMap, FxHashSet};

/// The name of the failure for an id that no test has, as after the test was renamed.
pub const UNKNOWN_TEST: &str = "UnknownTest";

/// A file's path and its project.
pub type RowKey = (String, Option<String>);

/// One test file.
#[derive(Clone)]
pub struct Row {
    pub result: Arc<FileResult>,
    pub is_running: bool,
}

#[derive(Clone)]
pub enum Update {
    /// A file's tests or their statuses have changed. There is no row for one that is gone.
    File(RowKey, Option<Row>),
    Started,
    /// No run is under way, and the board holds all that the last one found.
    Settled,
    Findings,
}

#[derive(Clone, Default)]
pub struct Board {
    pub rows: BTreeMap<RowKey, Row>,
    /// Failures that belong to no file, such as a configuration that cannot be loaded.
    pub problems: Vec<Failure>,
    /// Hazards and changes of behaviour, if they were asked for.
    pub findings: Arc<Findings>,
    run: Option<Progress>,
}

#[derive(Clone, Default)]
struct Progress {
    is_whole: bool,
    queued: FxHashSet<RowKey>,
    reported: FxHashSet<RowKey>,
}

impl Row {
    pub fn entries(&self, root: &Path) -> Vec<Entry<'_>> {
        entries(&self.result, root, self.is_running)
    }

    pub fn name_of(&self, entry: &Entry) -> TestName {
        let titles = entry.result.iter().flat_map(|test| test.titles()).map(str::to_owned).collect();
        TestName { project: self.result.project.clone(), path: self.result.path.clone(), titles }
    }

    fn looks_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.result, &other.result);
        let is_alike = |(a, b): (&TestResult, &TestResult)| {
            (a.status, a.flaky, &a.title, &a.ancestors, &a.failures)
                == (b.status, b.flaky, &b.title, &b.ancestors, &b.failures)
        };
        (self.is_running, &ours.failures, ours.tests.len(), ours.stale.is_some())
            == (other.is_running, &theirs.failures, theirs.tests.len(), theirs.stale.is_some())
            && ours.tests.iter().zip(&theirs.tests).all(is_alike)
    }
}

fn key_of(file: &FileResult) -> RowKey {
    (file.path.clone(), file.project.clone())
}

/// The file's tests, with no verdicts.
fn staled(file: &FileResult) -> Arc<FileResult> {
    let tests = file.tests.iter().map(|it| TestResult::new(it.ancestors.clone(), it.title.clone(), Status::Stale));
    let (path, project) = key_of(file);
    Arc::new(FileResult { path, project, tests: tests.collect(), stale: Some(String::new()), ..FileResult::default() })
}

impl Board {
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    pub fn verdict(&self, root: &Path, colour: bool) -> String {
        let files: Vec<_> = self.rows.values().map(|row| row.result.clone()).collect();
        render_verdict(root, &files, &self.problems, colour)
    }

    /// Every failure, with the file and the test that it belongs to.
    pub fn failures(&self) -> impl Iterator<Item = (Option<&FileResult>, Option<&TestResult>, &Failure)> {
        let of_files = self.rows.values().map(|row| &*row.result).flat_map(|file| {
            let of_tests = file.tests.iter().flat_map(|test| test.failures.iter().map(move |it| (Some(test), it)));
            file.failures.iter().map(|it| (None, it)).chain(of_tests).map(move |(test, it)| (Some(file), test, it))
        });
        self.problems.iter().map(|failure| (None, None, failure)).chain(of_files.filter(|(.., it)| !it.is_account()))
    }

    /// The tests that have these ids, each with its row.
    pub fn find<'b>(&'b self, root: &Path, ids: &[String]) -> Result<Vec<(&'b Row, Entry<'b>)>, Failure> {
        let mut missing: FxHashSet<_> = ids.iter().collect();
        let all = self.rows.values().flat_map(|row| row.entries(root).into_iter().map(move |entry| (row, entry)));
        let found = all.filter(|(_, entry)| missing.remove(&entry.id)).collect();
        missing
            .iter()
            .next()
            .map_or(Ok(found), |id| Err(Failure::new(UNKNOWN_TEST, format!("no test has the id {id:?}"))))
    }

    pub(crate) fn replace(&mut self, files: Vec<Arc<FileResult>>, tell: &mut dyn FnMut(Update)) {
        let reported = files.iter().map(|file| key_of(file)).collect();
        files.into_iter().for_each(|file| self.set(file, false, tell));
        self.keep_only(&reported, tell);
        (self.problems, self.run) = (Vec::new(), None);
        tell(Update::Settled);
    }

    pub(crate) fn observe(&mut self, event: Event, tell: &mut dyn FnMut(Update)) {
        match (event, &mut self.run) {
            (Event::RunStarted(start), _) => {
                (self.problems, self.run) =
                    (Vec::new(), Some(Progress { is_whole: start.is_whole, ..Progress::default() }));
                tell(Update::Started);
            }
            (Event::FileQueued(file), Some(run)) => {
                run.queued.insert(key_of(&file));
                // A run that reuses nothing does not look up what a file held.
                let known = self.rows.get(&key_of(&file)).filter(|_| file.tests.is_empty());
                let file = if file.stale.is_some() { file } else { staled(known.map_or(&file, |row| &row.result)) };
                self.set(file, false, tell);
            }
            (Event::FileStarted { path }, Some(run)) => {
                let mut namesakes = self.rows.range((path.clone(), None)..).take_while(|(key, _)| key.0 == path);
                if let Some((_, row)) = namesakes.find(|(key, _)| run.queued.remove(*key)) {
                    self.set(row.result.clone(), true, tell);
                }
            }
            (Event::TestsFinished(part), _) => self.merge(&part, tell),
            (Event::FileFinished(file), Some(run)) => {
                run.reported.insert(key_of(&file));
                self.set(file, false, tell);
            }
            (Event::RunFailed(failure), Some(_)) => self.problems.push(failure),
            (Event::RunFailed(failure), None) => self.lose(failure, tell),
            (Event::RunFinished(end), _) => {
                if let Some(run) = self.run.take().filter(|run| run.is_whole && end.ending == Ending::Complete) {
                    self.keep_only(&run.reported, tell);
                }
                let unfinished: Vec<_> = self.rows.values().filter(|row| row.is_running).cloned().collect();
                unfinished.into_iter().for_each(|row| self.set(row.result, false, tell));
                tell(Update::Settled);
            }
            _ => {}
        }
    }

    /// Nothing can be known any more, so nothing may stay green.
    pub(crate) fn lose(&mut self, reason: Failure, tell: &mut dyn FnMut(Update)) {
        let files: Vec<_> = self.rows.values().map(|row| staled(&row.result)).collect();
        files.into_iter().for_each(|file| self.set(file, false, tell));
        (self.problems, self.run) = (vec![reason], None);
        tell(Update::Settled);
    }

    fn merge(&mut self, part: &FileResult, tell: &mut dyn FnMut(Update)) {
        let Some(row) = self.rows.get(&key_of(part)) else { return };
        let mut fresh: FxHashMap<_, _> = part.tests.iter().map(|it| ((&it.ancestors, &it.title), it)).collect();
        let tests = row.result.tests.iter().map(|test| match test.status {
            Status::Stale => fresh.remove(&(&test.ancestors, &test.title)).unwrap_or(test),
            _ => test,
        });
        let tests = tests.cloned().collect();
        let merged = FileResult { tests, stale: row.result.stale.clone(), ..part.clone() };
        self.set(Arc::new(merged), true, tell);
    }

    fn set(&mut self, result: Arc<FileResult>, is_running: bool, tell: &mut dyn FnMut(Update)) {
        let (key, row) = (key_of(&result), Row { result, is_running });
        if self.rows.insert(key.clone(), row.clone()).is_none_or(|before| !before.looks_like(&row)) {
            tell(Update::File(key, Some(row)));
        }
    }

    fn keep_only(&mut self, kept: &FxHashSet<RowKey>, tell: &mut dyn FnMut(Update)) {
        self.rows.extract_if(.., |key, _| !kept.contains(key)).for_each(|(key, _)| tell(Update::File(key, None)));
    }
}
