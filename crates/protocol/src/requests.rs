//! What a client asks of the engine, and what it hears back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CoverageFlags, Dossier, Event, Failure, FileResult, Replay, Shard, Subject, TestName};

/// Who is asking. The engine takes nothing from its own environment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caller {
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
    pub config: Option<PathBuf>,
}

impl Caller {
    pub fn is_ci(&self) -> bool {
        self.env.get("CI").is_some_and(|value| !matches!(value.as_str(), "" | "0" | "false"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "each command makes one")]
pub enum Request {
    /// Answered with events.
    Run(Caller, Run),
    Status(Caller),
    /// Takes a test's name or a file's path.
    Why(Caller, String),
    Dossier(Caller, TestName),
    /// Answered with the status, and from then on with the events of every client's ordinary runs.
    Follow(Caller),
    /// Answered with findings.
    Check(Caller, crate::Check),
    /// Writes the app's book to a folder.
    Book(Caller, PathBuf),
    /// The folders in which a save could change a result.
    Folders,
    /// Ends this client's current run. It has no answer of its own.
    Cancel,
    /// The same, but only if one of these paths is a file that the run has read and that has changed since.
    Interrupt(Vec<PathBuf>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// Paths, or parts of paths, that select test files.
    pub filters: Vec<String>,
    pub projects: Vec<String>,
    pub name_pattern: Option<String>,
    /// If there are any: the tests to run whatever their results, with the rest of their units, and no others.
    pub only: Vec<TestName>,
    pub replay: Option<Replay>,
    pub reuse: Reuse,
    /// Whether a release waits on the run, which then reuses no more than CI would.
    pub for_release: bool,
    /// Whether a save started the run, so that only tests that stay in the sandbox may.
    pub on_save: bool,
    /// Whether more runs will follow, for which global set-up stays up.
    pub watching: bool,
    pub update_snapshots: bool,
    pub workers: Option<usize>,
    pub bail: Option<u32>,
    pub retry: Option<u32>,
    pub pass_with_no_tests: bool,
    pub shard: Option<Shard>,
    pub shuffle: Shuffle,
    pub inspect: Option<Inspect>,
    pub level: Level,
    pub fixtures: crate::Fixtures,
    pub subject: Option<Subject>,
    /// Whether results must carry what `--report` shows.
    pub evidence: bool,
    pub coverage: CoverageFlags,
}

/// What the flags say of the order of tests. Where they are silent, the configuration decides.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Shuffle {
    pub tests: Option<bool>,
    pub files: Option<bool>,
    pub seed: Option<i64>,
    /// Whether the seed is printed even if nothing is shuffled.
    pub shows_seed: bool,
}

/// Where a debugger can reach the worker.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Inspect {
    /// An address on loopback.
    pub host: String,
    pub port: u16,
    /// Whether the worker waits for a debugger, and then stops at the start of its first test file.
    pub waits: bool,
}

/// What the apps that tests open are made of, and so what a pass is evidence of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Source,
    /// Production builds by the project's own Vite.
    Compiled,
    /// The same, each also in a real browser.
    Served,
}

impl Run {
    /// Whether its results are those that `status` would show afterwards.
    pub fn is_ordinary(&self) -> bool {
        self.name_pattern.is_none()
            && self.coverage.enabled.is_none()
            && self.replay.is_none()
            && !self.is_trial()
            && self.retry.is_none()
            && self.subject.is_none()
            && self.level == Level::Source
            && self.fixtures == crate::Fixtures::Off
    }

    /// Whether it runs tests in a way of its own, so that it reuses no result and leaves none behind.
    pub fn is_trial(&self) -> bool {
        let Shuffle { tests, files, seed, .. } = self.shuffle;
        self.inspect.is_some() || tests.or(files).is_some() || seed.is_some()
    }

    pub fn is_whole(&self) -> bool {
        self.shard.is_none() && self.filters.is_empty() && self.projects.is_empty() && self.only.is_empty()
    }
}

/// Which of the results that still hold are reported in place of running their tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reuse {
    #[default]
    All,
    Passed,
    None,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Response {
    Event(Event),
    Status(Vec<Arc<FileResult>>),
    Why(Vec<Explanation>),
    Dossier(Dossier),
    Findings(crate::Findings),
    /// The port that the app is served on in development.
    Book(u16),
    Folders(Vec<PathBuf>),
    /// Ends the answer to a request, with the reason if the command itself could not run.
    End(Option<Failure>),
}

/// One paragraph of the answer to `greenroom why`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    pub subject: String,
    pub lines: Vec<String>,
}
