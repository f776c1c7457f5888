//! JUnit XML: a suite for each file. A failure outside any test is a test case with an error.

use std::io::{self, Write};
use std::time::Duration;

use greenroom_protocol::{Ending, Failure, FileResult, Output, Status, Stream, TestResult};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite, XmlString};

use crate::failure::stacks;
use crate::run::{Run, label};
use crate::summary::word;
use crate::text::{Ink, one_line};

const RUN: &str = "greenroom";

pub(crate) fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let mut report = Report::new(RUN);
    report.set_time(time(run.duration_ms));
    report.add_test_suites(run.files.iter().map(|file| suite(file, &label(file, &run.root))));

    // A reader of the XML sees no exit status, so a run that stopped early has to say so here.
    let cancelled = run.tally.ending == Some(Ending::Cancelled);
    let cancelled = cancelled.then(|| Failure::new("Cancelled", "the run stopped before every test had run"));
    let failures: Vec<_> = run.failures.iter().cloned().chain(cancelled).collect();
    if !failures.is_empty() {
        let mut suite = TestSuite::new(RUN);
        suite.add_test_case(error(RUN, &failures));
        report.add_test_suite(suite);
    }
    report.serialize(out).map_err(io::Error::other)
}

fn suite(file: &FileResult, name: &str) -> TestSuite {
    let mut suite = TestSuite::new(name);
    suite.set_time(time(file.duration_ms));
    suite.add_test_cases(file.tests.iter().map(|test| case(test, name)));
    if !file.failures.is_empty() {
        suite.add_test_case(error(name, &file.failures));
    }
    suite.system_out = printed(&file.output, Stream::Stdout);
    suite.system_err = printed(&file.output, Stream::Stderr);
    suite
}

fn case(test: &TestResult, file: &str) -> TestCase {
    let status = match test.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => failed(NonSuccessKind::Failure, &test.failures),
        status => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(test.note.as_deref().unwrap_or(word(status)));
            skipped
        }
    };
    let mut case = TestCase::new(&*one_line(&test.full_name(" > ")), status);
    case.set_classname(file).set_time(time(test.duration_ms)).set_assertions(test.assertions as usize);
    if test.flaky {
        case.add_property(("flaky", "true"));
    }
    case.system_out = printed(&test.output, Stream::Stdout);
    case.system_err = printed(&test.output, Stream::Stderr);
    case
}

fn error(name: &str, failures: &[Failure]) -> TestCase {
    let mut case = TestCase::new(name, failed(NonSuccessKind::Error, failures));
    case.set_classname(name);
    case
}

fn failed(kind: NonSuccessKind, failures: &[Failure]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    match failures.first() {
        Some(first) => status.set_type(&*first.name).set_message(&*first.message).set_description(stacks(failures)),
        None => status.set_message("a test inside this one failed"),
    };
    status
}

fn printed(output: &[Output], stream: Stream) -> Option<XmlString> {
    let text: String = output.iter().filter(|piece| piece.stream == stream).map(|piece| piece.text.as_str()).collect();
    (!text.is_empty()).then(|| XmlString::new(Ink::PLAIN.clean(&text)))
}

fn time(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default()
}
