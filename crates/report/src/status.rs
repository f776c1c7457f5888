//! What is known about each test, outside any run.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{FileResult, Status};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::run::{relative, sort};
use crate::summary::write_counts;
use crate::text::Ink;
use crate::tree::{self, Detail};
use crate::{BUFFER_BYTES, Tally};

#[derive(Serialize)]
struct Listing<'a> {
    tests: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    id: String,
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    name: &'a str,
    ancestor_titles: &'a [String],
    status: Status,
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
            &Listing { tests: files.iter().flat_map(|file| entries(file, root)).collect() },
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

fn entries<'a>(result: &'a FileResult, root: &Path) -> Vec<Entry<'a>> {
    let (file, project) = (relative(&result.path, root), result.project.as_deref());
    let mut entries = Vec::with_capacity(result.tests.len());

    // A file stands in for the tests that it could not list, so that it is never missing or green.
    if !result.failures.is_empty() || (result.stale.is_some() && result.tests.is_empty()) {
        let status = if result.failures.is_empty() { Status::Stale } else { Status::Failed };
        let id = format!("{:016x}", digest([project.unwrap_or_default(), file]));
        entries.push(Entry { id, file, project, name: file, ancestor_titles: &[], status });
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
            status: if test.status == Status::Todo { Status::Skipped } else { test.status },
        });
    }
    entries
}

/// Each part ends with a byte that UTF-8 never has, so `["a b"]` and `["a", "b"]` cannot meet.
fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    xxh3_64(&parts.into_iter().flat_map(|part| part.bytes().chain([0xff])).collect::<Vec<_>>())
}
