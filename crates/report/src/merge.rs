//! Makes the events of one run from the JSON reports of its shards, and refuses any set that is not one whole run.

use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{Ending, Event, Failure, FileResult, RunEnd, RunStart, Split};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::run::Run;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A shard's whole run. Vitest's report has no place for diffs, frames or output, which other reporters need.
#[derive(Serialize, Deserialize)]
pub(crate) struct Part {
    version: String,
    split: Split,
    root: String,
    started_at_ms: u64,
    duration_ms: f64,
    ending: Ending,
    seed: Option<i64>,
    files: Vec<Arc<FileResult>>,
    failures: Vec<Failure>,
}

impl Part {
    pub fn of(run: &Run) -> Option<Self> {
        Some(Self {
            split: run.split.clone()?,
            version: VERSION.to_owned(),
            root: run.root.to_string_lossy().into_owned(),
            started_at_ms: run.started_at_ms,
            duration_ms: run.duration_ms,
            ending: run.tally.ending?,
            seed: run.seed,
            files: run.files.clone(),
            failures: run.failures.clone(),
        })
    }

    fn read(name: &str, text: &str) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Report<'t> {
            #[serde(borrow)]
            shard: &'t RawValue,
        }
        #[derive(Deserialize)]
        struct Header {
            version: String,
        }
        let unreadable = |error: serde_json::Error| {
            refusal(format!("{name} is not the report of a shard: {error}"))
                .hint("make one with `greenroom test --shard 1/3 --reporter json --outputFile FILE`")
        };
        let part = serde_json::from_str::<Report>(text).map_err(unreadable)?.shard.get();
        match serde_json::from_str::<Header>(part).map_err(unreadable)?.version.as_str() {
            VERSION => serde_json::from_str(part).map_err(unreadable),
            other => Err(refusal(format!("{name} was written by greenroom {other}, and this is {VERSION}"))),
        }
    }

    /// Shards may have been checked out at other paths than the machine that merges them.
    fn move_to(&mut self, root: &Path) {
        let old = Path::new(&self.root);
        let follow = |path: &mut String| {
            let mut folders = old.ancestors().zip(root.ancestors()).filter(|(old, _)| old.parent().is_some());
            let moved = folders.find_map(|(old, new)| Some(new.join(Path::new(path).strip_prefix(old).ok()?)));
            moved.inspect(|moved| *path = moved.to_string_lossy().into_owned());
        };
        let follow_frames = |it: &mut Failure| it.frames.iter_mut().for_each(|frame| follow(&mut frame.file));
        self.failures.iter_mut().for_each(follow_frames);
        for file in self.files.iter_mut().map(Arc::make_mut) {
            follow(&mut file.path);
            file.tests.iter_mut().flat_map(|test| &mut test.failures).chain(&mut file.failures).for_each(follow_frames);
        }
    }
}

/// `reports` has the name and the text of each.
pub fn merge(reports: &[(String, String)], root: &Path) -> Result<Vec<Event>, Failure> {
    let parts = reports.iter().map(|(name, text)| Ok((name.as_str(), Part::read(name, text)?)));
    let mut parts = parts.collect::<Result<Vec<_>, Failure>>()?;
    parts.sort_by_key(|(_, part)| part.split.shard.index);
    let split = check(&parts)?.clone();
    let mut parts: Vec<_> = parts.into_iter().map(|(_, part)| part).collect();
    parts.iter_mut().for_each(|part| part.move_to(root));

    let files: Vec<_> = parts.iter().flat_map(|part| part.files.clone()).collect();
    let ending = parts.iter().map(|part| part.ending).find(|it| *it != Ending::Complete).unwrap_or(Ending::Complete);
    let mut failures = Vec::new();
    for failure in parts.iter().flat_map(|part| &part.failures) {
        failures.extend((!failures.contains(failure)).then(|| failure.clone()));
    }
    if ending == Ending::Complete && failures.is_empty() {
        if files.len() != split.files as usize {
            return Err(refusal(format!(
                "the reports have {} test files, and the run had {}",
                files.len(),
                split.files
            )));
        }
        let is_unmatched = !files.is_empty() && !files.iter().any(|file| file.has_verdicts());
        failures.extend(split.name_pattern.as_deref().filter(|_| is_unmatched).map(Failure::no_test_named));
    }
    let seeds: Vec<_> = parts.iter().filter_map(|part| part.seed).collect();
    let start = RunStart {
        root: root.to_string_lossy().into_owned(),
        files: files.len() as u32,
        started_at_ms: parts.iter().map(|part| part.started_at_ms).min().unwrap_or_default(),
        seed: seeds.first().copied().filter(|first| seeds.iter().all(|seed| seed == first)),
        ..RunStart::default()
    };
    let end = RunEnd { duration_ms: parts.iter().map(|part| part.duration_ms).fold(0.0, f64::max), ending };
    let results = files.into_iter().map(Event::FileFinished).chain(failures.into_iter().map(Event::RunFailed));
    Ok([Event::RunStarted(start)].into_iter().chain(results).chain([Event::RunFinished(end)]).collect())
}

/// The split that all agree on, if each of its shards is there once. `parts` are in order.
fn check<'p>(parts: &'p [(&str, Part)]) -> Result<&'p Split, Failure> {
    let (first, Part { split, .. }) = parts.first().ok_or_else(|| refusal("there is no report to merge".to_owned()))?;
    for (name, Part { split: other, .. }) in parts {
        if other.shard.count != split.shard.count {
            return Err(refusal(format!("{first} is shard {}, but {name} is shard {}", split.shard, other.shard)));
        }
        if other.digest != split.digest {
            return Err(refusal(format!("{first} and {name} are shards of different runs"))
                .hint("give every shard the same test files, .greenroom/durations.json, paths and flags"));
        }
    }
    let commits: Vec<_> = parts.iter().filter_map(|(name, part)| Some((name, part.split.commit.as_ref()?))).collect();
    if let Some([(a, one), (b, other)]) = commits.array_windows().find(|[a, b]| a.1 != b.1) {
        return Err(refusal(format!("{a} is of commit {one}, but {b} is of commit {other}")));
    }
    if let Some([(a, part), (b, _)]) = parts.array_windows().find(|[a, b]| a.1.split.shard == b.1.split.shard) {
        return Err(refusal(format!("shard {} is there twice, as {a} and as {b}", part.split.shard)));
    }
    let is_missing = |index: &u32| parts.binary_search_by_key(index, |(_, part)| part.split.shard.index).is_err();
    let missing: Vec<_> =
        (1..=split.shard.count).filter(is_missing).map(|it| format!("{it}/{}", split.shard.count)).collect();
    match missing.is_empty() {
        true => Ok(split),
        false => Err(refusal(format!("there is no report of shard {}", missing.join(" or ")))
            .hint("a shard that could not start writes none: look at its log")),
    }
}

fn refusal(message: String) -> Failure {
    Failure::new("MergeError", message)
}
