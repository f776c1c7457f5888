//! What is known about each test, outside any run.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{Failure, FileResult, Status, TestResult};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::problems::write_problems;
use crate::run::{Run, relative, sort};
use crate::summary::write_counts;
use crate::text::Ink;
use crate::tree::{self, Detail};
use crate::{BUFFER_BYTES, Tally};

#[derive(Serialize)]
struct Listing<'a> {
    tests: Vec<Entry<'a>>,
}

/// One test, as `status --json` and the HTTP API give it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    pub id: String,
    pub file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<&'a str>,
    pub name: &'a str,
    pub ancestor_titles: &'a [String],
    pub status: Light,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// Absent where the entry stands for its file.
    #[serde(skip)]
    pub result: Option<&'a TestResult>,
}

/// A status as it is shown between runs and during them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Light {
    Passed,
    Failed,
    Stale,
    Running,
    Skipped,
    NotRunnable,
}

/// Lists every test with its status, as a tree or as the JSON of `GET /api/tests/status`.
pub fn write_status(
    root: &Path,
    files: &[Arc<FileResult>],
    json: bool,
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut files = files.to_vec();
    sort(&mut files);
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    if json {
        serde_json::to_writer(
            &mut out,
            &Listing { tests: files.iter().flat_map(|file| entries(file, root, false)).collect() },
        )?;
        writeln!(out)?;
    } else {
        let ink = Ink::new(colour);
        let mut tally = Tally::default();
        for file in &files {
            tally.add(file);
            tree::write_file(file, root, Detail::EveryTest, ink, &mut out)?;
        }
        if !files.is_empty() {
            writeln!(out)?;
        }
        write_counts(&tally, ink, &mut out)?;
    }
    out.flush()
}

/// The first few failures and the counts, for a place that has no room for a whole report.
pub fn render_verdict(root: &Path, files: &[Arc<FileResult>], failures: &[Failure], colour: bool) -> String {
    const FILES: usize = 5;
    const LINES: usize = 80;
    let failed = files.iter().filter(|file| file.failed()).take(FILES).cloned().collect();
    let mut run = Run { root: root.to_owned(), files: failed, failures: failures.to_vec(), ..Run::default() };
    files.iter().for_each(|file| run.tally.add(file));
    let (mut problems, mut counts, ink) = (Vec::new(), Vec::new(), Ink::new(colour));
    run.tally.reused = 0;
    let _ = write_problems(&run, ink, &mut problems).and(write_counts(&run.tally, ink, &mut counts));
    let problems = String::from_utf8_lossy(&problems);
    let cut = problems.lines().nth(LINES).map(|_| "…\n\n");
    problems.split_inclusive('\n').take(LINES).chain(cut).collect::<String>() + &String::from_utf8_lossy(&counts)
}

/// While a worker has the file, those of its tests that are stale are running.
pub fn entries<'a>(result: &'a FileResult, root: &Path, is_running: bool) -> Vec<Entry<'a>> {
    let light = |status| match status {
        Status::Passed => Light::Passed,
        Status::Failed => Light::Failed,
        Status::Skipped | Status::Todo => Light::Skipped,
        Status::NotRunnable => Light::NotRunnable,
        Status::Stale if is_running => Light::Running,
        Status::Stale => Light::Stale,
    };
    let (file, project) = (relative(&result.path, root), result.project.as_deref());
    let mut entries = Vec::with_capacity(result.tests.len());

    // A file stands in for the tests that it could not list, so that it is never missing or green.
    if !result.failures.is_empty() || (result.stale.is_some() && result.tests.is_empty()) {
        let status = if result.failures.is_empty() { Status::Stale } else { Status::Failed };
        let id = format!("{:016x}", digest([project.unwrap_or_default(), file]));
        entries.push(Entry {
            id,
            file,
            project,
            name: file,
            ancestor_titles: &[],
            status: light(status),
            flaky: false,
            result: None,
        });
    }

    let mut occurrences = HashMap::new();
    for test in &result.tests {
        let titles = test.ancestors.iter().chain([&test.title]).map(String::as_str);
        let digest = digest([project.unwrap_or_default(), file].into_iter().chain(titles));
        let occurrence = occurrences.entry(digest).and_modify(|count| *count += 1).or_insert(1_u32);
        entries.push(Entry {
            id: format!("{digest:016x}-{occurrence}"),
            file,
            project,
            name: &test.title,
            ancestor_titles: &test.ancestors,
            status: light(test.status),
            flaky: test.flaky,
            result: Some(test),
        });
    }
    entries
}

/// Each part ends with a byte that UTF-8 never has, so `["a b"]` and `["a", "b"]` cannot meet.
fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    xxh3_64(&parts.into_iter().flat_map(|part| part.bytes().chain([0xff])).collect::<Vec<_>>())
}
