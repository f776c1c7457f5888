//! The one stream that every view of a run consumes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Coverage, Failure, FileResult, Split, Step};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    RunStarted(RunStart),
    /// The run means to start this file. It is given as it stands, so the tests that will run are stale.
    FileQueued(Arc<FileResult>),
    /// A worker took up this file. A file whose results are all reused never starts.
    FileStarted {
        path: String,
    },
    /// Some of a file's tests have their results, and more are to come.
    TestsFinished(Arc<FileResult>),
    Stepped(Step),
    /// A worker can be reached by a debugger, at this address.
    Inspectable(String),
    FileFinished(Arc<FileResult>),
    /// A failure that belongs to no file, such as a global set-up that threw or finding no test. The run is red.
    RunFailed(Failure),
    /// What the tests ran of the source, reused ones too. Any threshold that it misses has failed the run.
    Covered(Arc<Coverage>),
    RunFinished(RunEnd),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunStart {
    /// The project's folder, as an absolute path.
    pub root: String,
    /// How many files the run will report, unless it is cut short.
    pub files: u32,
    /// Whether those are all the test files that there are.
    pub is_whole: bool,
    /// Milliseconds since the Unix epoch.
    pub started_at_ms: u64,
    /// What the order follows from, if anything is shuffled.
    pub seed: Option<i64>,
    pub split: Option<Split>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunEnd {
    pub duration_ms: f64,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Complete,
    /// `--bail` stopped the run.
    Bailed,
    /// A newer save, or the user, stopped the run.
    Cancelled,
}
