//! Vitest's JSON report. It borrows from the results and is written in one pass, since it can hold 50,000 tests.

use std::io::{self, Write};

use greenroom_protocol::{CoverageMap, CoverageSettings, Ending, Failure, FileResult, Status, TestResult};
use serde::{Serialize, Serializer};

use crate::failure::{stack, stacks};
use crate::merge::Part;
use crate::run::Run;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    // A suite is a file here, as in Jest.
    num_total_test_suites: u64,
    num_passed_test_suites: u64,
    num_failed_test_suites: u64,
    num_pending_test_suites: u64,
    num_total_tests: u64,
    num_passed_tests: u64,
    num_failed_tests: u64,
    num_pending_tests: u64,
    num_todo_tests: u64,
    num_reused_tests: u64,
    snapshot: Snapshots,
    start_time: u64,
    success: bool,
    was_interrupted: bool,
    #[serde(serialize_with = "messages")]
    errors: &'a [Failure],
    test_results: Vec<File<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage_map: Option<&'a CoverageMap>,
    /// What `greenroom merge` is to do with the maps.
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage_settings: Option<&'a CoverageSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Part>,
}

#[derive(Serialize)]
struct Snapshots {
    added: u32,
    updated: u32,
    unchecked: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    status: &'static str,
    message: String,
    start_time: u64,
    end_time: u64,
    #[serde(serialize_with = "assertions")]
    assertion_results: &'a [TestResult],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Assertion<'a> {
    ancestor_titles: &'a [String],
    full_name: &'a str,
    title: &'a str,
    status: &'static str,
    duration: f64,
    #[serde(serialize_with = "messages")]
    failure_messages: &'a [Failure],
    reused: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flaky: bool,
}

pub(crate) fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let (files, tests, snapshots) = (run.tally.files, run.tally.tests, run.tally.snapshots);
    let report = Report {
        num_total_test_suites: files.total(),
        num_passed_test_suites: files.passed,
        num_failed_test_suites: files.failed,
        num_pending_test_suites: files.skipped + files.stale,
        num_total_tests: tests.total(),
        num_passed_tests: tests.passed,
        num_failed_tests: tests.failed,
        num_pending_tests: tests.skipped + tests.not_runnable + tests.stale,
        num_todo_tests: tests.todo,
        num_reused_tests: run.tally.reused,
        snapshot: Snapshots { added: snapshots.written, updated: snapshots.updated, unchecked: snapshots.obsolete },
        start_time: run.started_at_ms,
        success: run.tally.is_green(),
        was_interrupted: run.tally.ending == Some(Ending::Cancelled),
        errors: &run.failures,
        test_results: run.files.iter().map(|result| file(result, run.started_at_ms)).collect(),
        coverage_map: run.coverage.as_ref().and_then(|coverage| coverage.map.as_ref()),
        coverage_settings: run.coverage.as_ref().map(|coverage| &coverage.settings),
        seed: run.seed,
        shard: Part::of(run),
    };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}

/// A reused file has no start of its own in this run, so every file's times count from the run's.
fn file(file: &FileResult, start_time: u64) -> File<'_> {
    File {
        name: &file.path,
        project: file.project.as_deref(),
        status: if file.failed() { "failed" } else { "passed" },
        message: stacks(&file.failures),
        start_time,
        end_time: start_time.saturating_add(file.duration_ms.round() as u64),
        assertion_results: &file.tests,
    }
}

fn assertions<S: Serializer>(tests: &&[TestResult], serializer: S) -> Result<S::Ok, S::Error> {
    use serde::ser::SerializeSeq;

    let mut sequence = serializer.serialize_seq(Some(tests.len()))?;
    let mut full_name = String::with_capacity(256);
    for test in *tests {
        full_name.clear();
        full_name.extend(test.ancestors.iter().flat_map(|title| [title, " "]));
        full_name.push_str(&test.title);
        sequence.serialize_element(&Assertion {
            ancestor_titles: &test.ancestors,
            full_name: &full_name,
            title: &test.title,
            status: status(test.status),
            duration: test.duration_ms,
            failure_messages: &test.failures,
            reused: test.reused,
            flaky: test.flaky,
        })?;
    }
    sequence.end()
}

fn messages<S: Serializer>(failures: &&[Failure], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(failures.iter().map(stack))
}

fn status(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Skipped | Status::NotRunnable => "skipped",
        Status::Todo => "todo",
        Status::Stale => "pending",
    }
}
