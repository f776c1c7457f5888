//! What the dashboard and editors ask about single tests.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Status, TestResult};

/// Names a test across runs. With no titles, it names all of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestName {
    pub project: Option<String>,
    /// An absolute path.
    pub path: String,
    /// Those of its suites and parents, and then its own.
    pub titles: Vec<String>,
}

impl TestName {
    pub fn names(&self, test: &TestResult) -> bool {
        self.titles.split_last().is_some_and(|(title, ancestors)| *title == test.title && ancestors == test.ancestors)
    }
}

/// A run that is made only to see a test's pages. No one else hears of it, and its results are not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Replay {
    /// Under the rules for a save.
    Sandboxed,
    Unconfined,
}

/// One action of a UI session in a replay.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Step {
    /// The titles of the test that took it. Empty in a hook that belongs to no test.
    pub titles: Vec<String>,
    pub text: String,
    /// The page once the action had settled, if it was still open.
    pub page: Option<Capture>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Capture {
    pub path: String,
    pub width: f64,
    pub height: f64,
    /// The whole document, with its styles inline and no scripts.
    pub html: String,
}

/// What the ledger knows of a test, besides its result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dossier {
    /// As `greenroom why` tells it.
    pub story: Vec<String>,
    pub grounds: Grounds,
    /// Newest first.
    pub history: Vec<PastRun>,
    pub has_sessions: bool,
}

/// What a result rests on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grounds {
    /// The project's files by their absolute paths, each with the names that were used of it.
    pub files: Vec<(String, Vec<String>)>,
    pub packages: Vec<String>,
    /// The names of environment variables.
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PastRun {
    /// Seconds since the Unix epoch.
    pub at: u64,
    pub status: Status,
    pub duration_ms: f64,
    pub because: String,
}
