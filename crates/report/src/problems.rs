//! Everything that went wrong in a run, and what the tests concerned printed.

use std::collections::HashMap;
use std::io::{self, Write};

use greenroom_protocol::{Failure, FileResult, Output, Status, Stream, TestResult};

use crate::failure::render_failure;
use crate::run::{Run, label};
use crate::text::{Ink, one_line, plural};

/// A broken set-up file fails every file in the same way. Past this many, they are only counted.
const NAMES_FOR_ONE_PROBLEM: usize = 10;

/// The failures of one test, of one file outside its tests, or of the run outside its files.
pub(crate) struct Problem<'a> {
    pub file: Option<&'a FileResult>,
    pub name: String,
    pub failures: &'a [Failure],
    output: &'a [Output],
}

pub(crate) fn problems(run: &Run) -> Vec<Problem<'_>> {
    let mut problems = Vec::new();
    for file in run.files.iter().filter(|file| file.failed()) {
        if !file.failures.is_empty() {
            let name = label(file, &run.root);
            problems.push(Problem { file: Some(file), name, failures: &file.failures, output: &file.output });
        }
        for (index, test) in file.tests.iter().enumerate() {
            if test.status == Status::Failed && !is_explained_by_child(test, &file.tests[index + 1..]) {
                let name = test_label(run, file, test);
                problems.push(Problem { file: Some(file), name, failures: &test.failures, output: &test.output });
            }
        }
    }
    if !run.failures.is_empty() {
        problems.push(Problem { file: None, name: "the run".to_owned(), failures: &run.failures, output: &[] });
    }
    problems
}

/// The name of each test that has both failed and passed on the same inputs.
pub(crate) fn flaky(run: &Run) -> impl Iterator<Item = (&FileResult, String)> {
    let tests = run.files.iter().flat_map(|file| file.tests.iter().map(move |test| (&**file, test)));
    tests.filter(|(_, test)| test.flaky).map(|(file, test)| (file, test_label(run, file, test)))
}

fn is_explained_by_child(parent: &TestResult, later: &[TestResult]) -> bool {
    let is_inside = |test: &&TestResult| test.ancestors.get(parent.ancestors.len()) == Some(&parent.title);
    parent.failures.is_empty() && later.iter().take_while(is_inside).any(|test| test.status == Status::Failed)
}

fn test_label(run: &Run, file: &FileResult, test: &TestResult) -> String {
    format!("{} > {}", label(file, &run.root), one_line(&test.full_name(" > ")))
}

/// Writes each problem once, under the names of all that have it.
pub(crate) fn write_problems(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    let mut positions = HashMap::new();
    for problem in problems(run) {
        let failures = problem.failures.iter().map(|failure| render_failure(failure, &run.root, ink.colour));
        let body = failures.collect::<Vec<_>>().join("\n") + &printed(problem.output, ink);
        let position = *positions.entry(body.clone()).or_insert(groups.len());
        if position == groups.len() {
            groups.push((body, Vec::new()));
        }
        groups[position].1.push(problem.name);
    }
    for (body, names) in groups {
        for name in names.iter().take(NAMES_FOR_ONE_PROBLEM) {
            writeln!(out, "{} {}", ink.paint("FAIL").red().bold(), ink.paint(name).bold())?;
        }
        if names.len() > NAMES_FOR_ONE_PROBLEM {
            writeln!(out, "     and {}", plural((names.len() - NAMES_FOR_ONE_PROBLEM) as u64, "other"))?;
        }
        writeln!(out, "{body}")?;
    }
    Ok(())
}

/// Writes output that no problem shows: a failed file's and its failed parents', or all of it in a run of one file.
pub(crate) fn write_other_output(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    let alone = run.files.len() == 1;
    let mut write = |name: String, output: &[Output]| {
        writeln!(out, "{} {name}\n{}", ink.paint("OUTPUT").dim().bold(), printed(output, ink))
    };
    for file in run.files.iter().filter(|file| alone || file.failed()) {
        if file.failures.is_empty() && !file.output.is_empty() {
            write(label(file, &run.root), &file.output)?;
        }
        for (index, test) in file.tests.iter().enumerate().filter(|(_, test)| !test.output.is_empty()) {
            let failed = test.status == Status::Failed;
            if if failed { is_explained_by_child(test, &file.tests[index + 1..]) } else { alone } {
                write(test_label(run, file, test), &test.output)?;
            }
        }
    }
    Ok(())
}

fn printed(output: &[Output], ink: Ink) -> String {
    let mut lines = String::new();
    // One line may have been written in several pieces.
    for pieces in output.chunk_by(|a, b| a.stream == b.stream) {
        let stream = if pieces[0].stream == Stream::Stdout { "stdout |" } else { "stderr |" };
        let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        for line in text.lines() {
            lines.push_str(format!("{} {}", ink.paint(stream).dim(), ink.clean(line)).trim_end());
            lines.push('\n');
        }
    }
    lines
}
