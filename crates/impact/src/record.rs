//! One run of one unit.

use std::sync::Arc;

use greenroom_disk::Hash;
use greenroom_modules::{Anchor, Counts, Module};
use greenroom_protocol::{Effect, Failure, Frame, Output, Status, TestResult, UnitId};
use serde::{Deserialize, Serialize};

use crate::Basis;
use crate::input::{ModuleKey, Present, key};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub unit: UnitId,
    /// All the units that the file had. A result rests on the code that declares them, so while it holds so do they.
    pub units: Vec<UnitId>,
    pub tests: Vec<TestResult>,
    pub failures: Vec<Failure>,
    pub output: Vec<Output>,
    /// For each frame of each failure in order, where it is in a way that survives an edit.
    pub places: Vec<Option<Place>>,
    /// Stands for the configuration, the environment's pragma, Node and the flags that can change a verdict.
    pub context: Hash,
    /// For a case of a suite, stands for what the case says.
    pub declaration: Option<Hash>,
    /// What `--retry` said. It is apart from the context since a test is flaky however often it is tried.
    pub retry: Option<u32>,
    pub basis: Basis,
    /// In a run that measures coverage, what it ran of each module that counts.
    pub counts: Vec<ModuleCounts>,
    /// The folder of the checkout in which it ran.
    pub made_in: String,
    /// Whether it asked for the working folder, or named a file by its whole path.
    pub is_placed: bool,
    /// Whether another run on the same inputs ended otherwise, even if only outside its tests.
    pub has_wavered: bool,
    /// Seconds since the Unix epoch.
    pub made_at: u64,
    pub duration_ms: f64,
    /// Whether it read the real date or drew a random number.
    pub volatile: bool,
    pub effects: Vec<Effect>,
    /// Whether the sandbox refused the last of its effects, which leaves it with no verdicts.
    pub blocked: bool,
    /// What kept the run from being a fair one, such as a crash.
    pub accident: Option<String>,
    pub ran_because: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModuleCounts {
    pub graph: String,
    /// From the project's folder, if the module is inside it.
    pub id: String,
    pub counts: Counts,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    module: ModuleKey,
    /// The file's hash when the frame was located.
    file: Hash,
    anchor: Anchor,
}

impl Place {
    pub fn new(module: &Module, file: Hash, anchor: Anchor) -> Self {
        Self { module: key(module), file, anchor }
    }
}

/// Why a unit's last result cannot simply be reported again.
#[derive(Clone, Debug, PartialEq)]
pub enum Staleness {
    /// Something that it rests on has changed, or it is too old.
    Changed(String),
    /// Nothing is known to have changed, but it crashed, timed out or is flaky.
    Accident(String),
    /// Nothing is known to have changed, but it does what cannot be observed.
    Unobservable(Effect),
}

impl std::fmt::Display for Staleness {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Changed(reason) => formatter.write_str(reason),
            Self::Accident(accident) => write!(formatter, "{accident}, and such a result is never reused"),
            Self::Unobservable(effect) => write!(formatter, "it {effect}, so its result is never reused"),
        }
    }
}

impl Record {
    pub const TIMED_OUT: &str = "it timed out";

    pub fn is_flaky(&self) -> bool {
        self.has_wavered || self.tests.iter().any(|test| test.flaky)
    }

    pub fn failed(&self) -> bool {
        !self.failures.is_empty() || self.tests.iter().any(|test| test.status == Status::Failed)
    }

    pub fn frames_mut(&mut self) -> impl Iterator<Item = &mut Frame> {
        let failures = self.tests.iter_mut().flat_map(|test| &mut test.failures).chain(&mut self.failures);
        failures.flat_map(|failure| &mut failure.frames)
    }

    /// The record with its failures pointing at today's lines.
    pub(crate) fn relocated(self: Arc<Self>, present: &Present) -> Arc<Self> {
        let follow = |place: &Option<Place>| {
            let place = place.as_ref()?;
            let version = present.modules.version(&*present.module(&place.module)?);
            (version.file_hash != place.file).then(|| version.follow(place.anchor))?
        };
        let moved: Vec<_> = self.places.iter().map(follow).collect();
        if moved.iter().all(Option::is_none) {
            return self;
        }
        let mut record = Self::clone(&self);
        for (frame, today) in record.frames_mut().zip(moved) {
            if let Some(today) = today {
                (frame.line, frame.column) = (today.line, today.column);
            }
        }
        Arc::new(record)
    }
}
