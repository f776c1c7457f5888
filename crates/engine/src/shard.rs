//! Splits a run's files among shards.
//!
//! Shards never talk to each other, so the split follows only from what they all check out: the test files, and
//! the durations that were committed with them. A cache may be missing or newer on one machine, and has no say.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;
use std::process::Command;

use greenroom_disk::hash_of;
use greenroom_protocol::{Aspect, Caller, Durations, Failure, Run, Shard, Split};

use crate::engine::Engine;
use crate::plan::Entry;

/// What starting any file costs, in bytes of tests.
const OVERHEAD: u64 = 2000;

impl Engine {
    /// Leaves only the shard's own files.
    pub fn split(&self, entries: &mut Vec<Entry>, shard: Shard, caller: &Caller, run: &Run) -> Result<Split, Failure> {
        let (root, disk) = (&self.launcher.root, self.launcher.modules.disk());
        let durations = read_durations(&root.join(Durations::PATH))?.milliseconds;
        let name =
            |entry: &Entry| Durations::name(root, entry.stage.context.settings.name.as_deref(), &entry.file.path);
        entries.sort_by_cached_key(name);
        let files: Vec<_> =
            entries.iter().map(|entry| (durations.get(&name(entry)).copied(), entry.file.size as u64)).collect();
        let shards = deal(&files, shard.count);
        let content = |entry: &Entry| disk.fact(Aspect::Content, Path::new(&entry.file.path)).hash;
        let contents: Vec<_> = entries.iter().map(|entry| (name(entry), content(entry))).collect();
        let split = Split {
            shard,
            digest: format!("{:016x}", hash_of((contents, &shards, &run.name_pattern, run.level))),
            files: files.len() as u32,
            timed: files.iter().filter(|(duration, _)| duration.is_some()).count() as u32,
            commit: commit(root, caller),
            name_pattern: run.name_pattern.clone(),
        };
        let mut shards = shards.into_iter();
        entries.retain(|_| shards.next() == Some(shard.index));
        Ok(split)
    }
}

/// The shard of each file, given its duration and its size. The longest goes first, to the shard with least to do.
/// Files with no duration go last, so that a new one moves no other away from the cache that has its results.
fn deal(files: &[(Option<u32>, u64)], count: u32) -> Vec<u32> {
    let timed: Vec<_> = files.iter().filter_map(|(duration, _)| duration.map(u64::from)).collect();
    let mean = timed.iter().sum::<u64>().checked_div(timed.len() as u64);
    let weight = |file: usize| files[file].0.map(u64::from).or(mean).unwrap_or(files[file].1 + OVERHEAD).max(1);
    let mut order: Vec<_> = (0..files.len()).collect();
    order.sort_by_key(|file| (files[*file].0.is_none(), Reverse(weight(*file))));
    let mut loads: BinaryHeap<_> = (1..=count).map(|shard| Reverse((0, shard))).collect();
    let mut shards = vec![0; files.len()];
    for file in order {
        let Reverse((load, shard)) = &mut *loads.peek_mut().expect("there is a shard");
        *load += weight(file);
        shards[file] = *shard;
    }
    shards
}

fn read_durations(path: &Path) -> Result<Durations, Failure> {
    let failure = |problem: String, line: usize| {
        let failure = Failure::new("ConfigError", format!("the recorded durations cannot be read: {problem}"));
        failure.hint("write them again with `greenroom test --record-durations`").at(
            path.to_string_lossy(),
            line as u32,
            1,
        )
    };
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Durations::default()),
        bytes => bytes.map_err(|error| failure(error.to_string(), 1))?,
    };
    match serde_json::from_str(&greenroom_disk::text(&bytes)) {
        Ok(durations @ Durations { version: Durations::VERSION, .. }) => Ok(durations),
        Ok(Durations { version, .. }) => Err(failure(format!("this greenroom does not know version {version}"), 1)),
        Err(error) => Err(failure(error.to_string(), error.line())),
    }
}

fn commit(root: &Path, caller: &Caller) -> Option<String> {
    let output = Command::new("git").args(["rev-parse", "HEAD"]).envs(&caller.env).current_dir(root).output().ok()?;
    output.status.success().then(|| greenroom_disk::text(&output.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_shard_is_more_than_one_file_ahead_and_a_new_file_moves_no_other() {
        for seed in 0..300_u64 {
            let draw = |what: u64, below: u64| hash_of((seed, what)) % below;
            let count = draw(0, 9) as u32 + 1;
            let mut files: Vec<_> = (0..=draw(1, 60)).map(|file| (Some(draw(file + 2, 5000) as u32 + 1), 0)).collect();
            let shards = deal(&files, count);
            let load = |shard| files.iter().zip(&shards).filter(|it| *it.1 == shard).flat_map(|it| it.0.0).sum();
            let loads: Vec<u32> = (1..=count).map(load).collect();
            assert_eq!(loads.iter().sum::<u32>(), files.iter().flat_map(|file| file.0).sum::<u32>());
            let gap = loads.iter().max().unwrap() - loads.iter().min().unwrap();
            assert!(Some(gap) <= files.iter().flat_map(|file| file.0).max());
            files.insert(0, (None, 100_000));
            assert_eq!(deal(&files, count)[1..], shards);
        }
    }
}
