//! What a run finds out. A failed test is data here, never an `Err`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{HttpCall, Statement};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    Todo,
    /// A function test with a required parameter.
    NotRunnable,
    /// No result holds for today's code, and this run did not make one.
    Stale,
}

/// A place in a file, with lines and columns counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Frame {
    pub function: Option<String>,
    /// An absolute path.
    pub file: String,
    pub line: u32,
    /// In UTF-16 code units, as JavaScript and editors count.
    pub column: u32,
}

/// Something that went wrong: in a test, in a file, or in the command itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Failure {
    /// The kind of error, such as `AssertionError`.
    pub name: String,
    pub message: String,
    /// Both sides of a comparison. Lines start with `- ` (expected), `+ ` (received), `@@` or two spaces.
    pub diff: Option<String>,
    /// What to try.
    pub hint: Option<String>,
    /// Innermost first, without the frames of Node and of greenroom.
    pub frames: Vec<Frame>,
    #[serde(default)]
    #[ts(optional)]
    pub role: Option<FailureRole>,
}

/// Marks the failures that are not faults in the project's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FailureRole {
    /// It only tells what led to its test's other failures: the steps, or the statements.
    Account,
    /// The project has no test files. That fails `greenroom test`, but an editor or a build has nothing to show.
    NoTests,
}

impl Failure {
    pub fn new(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.to_owned(), message: message.into(), ..Self::default() }
    }

    pub fn role(self, role: FailureRole) -> Self {
        Self { role: Some(role), ..self }
    }

    pub fn is_account(&self) -> bool {
        self.role == Some(FailureRole::Account)
    }

    pub fn is_lack_of_tests(&self) -> bool {
        self.role == Some(FailureRole::NoTests)
    }

    pub fn no_test_named(pattern: &str) -> Self {
        let failure = Self::new("UsageError", format!("no test's name matches /{pattern}/"));
        failure.hint("to run a child of a test, name the top-level test")
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn at(mut self, file: impl Into<String>, line: u32, column: u32) -> Self {
        self.frames.push(Frame { function: None, file: file.into(), line, column });
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Text that a test printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Output {
    pub stream: Stream,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    /// The titles of the suites and parent tests around this one, outermost first.
    pub ancestors: Vec<String>,
    pub title: String,
    pub status: Status,
    pub duration_ms: f64,
    /// Empty for a parent that failed only because a child did.
    pub failures: Vec<Failure>,
    pub output: Vec<Output>,
    pub assertions: u32,
    /// For a law, the number of inputs that it tried.
    pub inputs: Option<u32>,
    /// Why the test was skipped, is not runnable or is stale.
    pub note: Option<String>,
    /// Whether this is an earlier result that still holds.
    pub reused: bool,
    /// Whether it has both failed and passed on the same inputs.
    pub flaky: bool,
    /// What `--report` shows of it, as JSON, if the run asked for that.
    pub evidence: Option<String>,
    /// The last statements that it sent to the database, which the engine has heard and the worker has not.
    #[serde(default)]
    #[ts(skip)]
    pub statements: Vec<Statement>,
    /// The last requests that it made with `fetch`, or that its sessions made.
    pub requests: Vec<HttpCall>,
}

impl TestResult {
    pub fn new(ancestors: Vec<String>, title: String, status: Status) -> Self {
        Self {
            ancestors,
            title,
            status,
            duration_ms: 0.0,
            failures: Vec::new(),
            output: Vec::new(),
            assertions: 0,
            inputs: None,
            note: None,
            reused: false,
            flaky: false,
            evidence: None,
            statements: Vec::new(),
            requests: Vec::new(),
        }
    }

    pub fn titles(&self) -> Vec<&str> {
        self.ancestors.iter().chain([&self.title]).map(String::as_str).collect()
    }

    pub fn full_name(&self, separator: &str) -> String {
        self.titles().join(separator)
    }
}

/// What happened to a file's snapshots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SnapshotCounts {
    pub written: u32,
    pub updated: u32,
    pub obsolete: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileResult {
    /// An absolute path.
    pub path: String,
    /// The name of the project that the file ran in, where the configuration has several.
    pub project: Option<String>,
    /// In source order, with each parent before its children.
    pub tests: Vec<TestResult>,
    /// Failures that belong to no test: a file that cannot load, a suite's hook, an unhandled rejection.
    pub failures: Vec<Failure>,
    /// What was printed outside any test.
    pub output: Vec<Output>,
    pub snapshots: SnapshotCounts,
    pub duration_ms: f64,
    /// How long its units took when they ran, whether in this run or an earlier one.
    pub cost_ms: f64,
    /// Why the file may have tests that are not listed: it has not run in its present form.
    pub stale: Option<String>,
}

impl FileResult {
    /// Whether a name pattern left it anything to report.
    pub fn has_verdicts(&self) -> bool {
        self.failed() || self.tests.iter().any(|test| test.status != Status::Skipped)
    }

    pub fn failed(&self) -> bool {
        !self.failures.is_empty() || self.tests.iter().any(|test| test.status == Status::Failed)
    }
}
