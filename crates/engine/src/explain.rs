//! `status` and `why`: what is known, with nothing run.

use std::sync::Arc;

use greenroom_impact::Standing;
use greenroom_protocol::{Caller, Explanation, Failure, FileResult, Run, TestResult};

use crate::engine::Engine;
use crate::plan::Entry;

impl Engine {
    pub fn status(&mut self, caller: &Caller) -> Result<Vec<Arc<FileResult>>, Failure> {
        self.refresh(caller, false)?;
        Ok(self.entries(caller, &Run::default(), true)?.iter().map(|entry| Arc::new(entry.known())).collect())
    }

    pub fn why(&mut self, caller: &Caller, subject: &str) -> Result<Vec<Explanation>, Failure> {
        self.refresh(caller, false)?;
        let entries = self.entries(caller, &Run::default(), true)?;
        let path = caller.folder.join(subject).canonicalize().ok().filter(|path| path.is_file());
        let path = path.map(|path| path.to_string_lossy().into_owned());
        if let Some(path) = path.as_ref().filter(|path| entries.iter().all(|entry| entry.file.path != **path)) {
            return Ok(vec![self.reach(&entries, path)]);
        }
        let explain = |is_meant: &dyn Fn(&TestResult) -> bool| {
            let mut explanations = Vec::new();
            for (entry, standing) in entries.iter().flat_map(|entry| entry.standings.iter().map(move |it| (entry, it)))
            {
                let test = standing.record.iter().flat_map(|record| &record.tests).find(|test| is_meant(test));
                let subject = match (&path, test) {
                    (Some(path), _) if *path == entry.file.path => self.unit_name(entry, standing),
                    (None, Some(test)) => format!("{} › {}", self.relative(&entry.file.path), test.full_name(" › ")),
                    _ => continue,
                };
                explanations.push(Explanation { subject, lines: story(standing) });
            }
            Some(explanations).filter(|explanations| !explanations.is_empty())
        };
        explain(&|test| test.title == subject)
            .or_else(|| explain(&|test| test.full_name(" ").contains(subject)))
            .ok_or_else(|| {
                Failure::new(
                    "UsageError",
                    format!("`{subject}` is neither a file nor part of the name of a test that has run"),
                )
                .hint("`greenroom status` lists the tests")
            })
    }

    fn reach(&self, entries: &[Entry], path: &str) -> Explanation {
        let (mut ledger, mut lines) = (self.ledger.lock(), Vec::new());
        for (entry, standing) in entries.iter().flat_map(|entry| entry.standings.iter().map(move |it| (entry, it))) {
            if let Some(mut names) = standing.record.as_ref().and_then(|record| ledger.use_of(record, path)) {
                if names.len() > 6 {
                    let rest = names.drain(5..).len();
                    names.push(format!("{rest} more"));
                }
                let uses = if names.is_empty() {
                    "only loads or reads it".to_owned()
                } else {
                    format!("uses {}", names.join(", "))
                };
                lines.push(format!("{}: {uses}", self.unit_name(entry, standing)));
            }
        }
        let subject = if lines.is_empty() { "No test that has run reaches" } else { "These tests reach" };
        Explanation { subject: format!("{subject} {}", self.relative(path)), lines }
    }

    fn relative<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.root).map_or(path, |rest| rest.trim_start_matches('/'))
    }

    fn unit_name(&self, entry: &Entry, standing: &Standing) -> String {
        let file = self.relative(&entry.file.path);
        match standing.record.as_ref().map_or(&[][..], |record| &record.tests) {
            [test, rest @ ..] if standing.unit > 0 || rest.is_empty() => format!("{file} › {}", test.full_name(" › ")),
            _ => file.to_owned(),
        }
    }
}

pub fn story(standing: &Standing) -> Vec<String> {
    let mut lines = Vec::new();
    match &standing.staleness {
        Some(staleness) if standing.is_changed() => lines.push(format!("is stale: {staleness}")),
        Some(staleness) => lines.push(format!("will run again: {staleness}")),
        None => lines.push("is up to date".to_owned()),
    }
    if let Some(record) = standing.record.as_ref().filter(|record| !record.blocked) {
        lines.push(format!(
            "last {} and ran because {}",
            if record.failed() { "failed," } else { "passed," },
            record.ran_because
        ));
        let flaky = record.tests.iter().filter(|test| test.flaky);
        lines.extend(flaky.map(|test| format!("flaky: {}", test.full_name(" › "))));
        let others = record.effects.iter().skip(usize::from(!standing.is_changed()));
        lines.extend(others.map(|effect| format!("{effect}, which greenroom cannot observe")));
        lines.extend(record.volatile.then(|| {
            "reads the date or draws random numbers, so a result lasts an hour and CI never reuses it".to_owned()
        }));
    }
    lines
}
