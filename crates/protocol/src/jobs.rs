//! What the engine tells a Node process to do.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{DatabaseAccess, Failure, Fixtures, Handle, Level, Scripted, Settings, Task};

/// What an idle process is told to do.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Command {
    Run(Box<Job>),
    Help {
        task: Task,
    },
    /// Send V8's compiled code for these modules, and then `Done`.
    SaveCode {
        modules: Vec<Handle>,
    },
}

/// One test file to run.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub file: Handle,
    pub path: String,
    /// Tells the workers that run at once apart, from 1.
    pub slot: u32,
    /// Left out while it is the same as in this worker's last job.
    pub context: Option<Context>,
    /// Present when the disk has changed since the last job: the modules whose code is out of date.
    pub forget: Option<Vec<Handle>>,
    pub environment: Option<Environment>,
    /// Whether the file's exported functions are its tests.
    pub function_tests: bool,
    pub scripted: Option<Scripted>,
    /// Units that need not run.
    pub skip_units: Vec<UnitId>,
    /// Tests that took a worker down, with the failure to report in place of running them again.
    pub condemned: Vec<(String, Failure)>,
    pub database: Option<DatabaseAccess>,
}

/// What all of a project's files share in one run.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub settings: Settings,
    pub env: BTreeMap<String, String>,
    pub ci: bool,
    pub setup_files: Vec<Handle>,
    pub serializers: Vec<Handle>,
    /// An empty module in the graph that sessions run, from which the rest of that graph is found.
    pub page: Handle,
    pub level: Level,
    /// Whether results must carry what `--report` shows.
    pub evidence: bool,
    pub update_snapshots: bool,
    pub fixtures: Fixtures,
    pub name_pattern: Option<String>,
    /// Whether the seed in `settings.sequence` was drawn for this run, so that what uses it rests on chance.
    pub is_seed_drawn: bool,
    pub inspect: Option<crate::Inspect>,
    /// Whether sessions send each step, with its page.
    pub replays: bool,
    /// In a run that a save started: the only hosts that tests may reach.
    pub sandbox: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    pub kind: EnvironmentKind,
    pub module: Handle,
    /// For a custom environment of Jest's, the jsdom that its base class opens.
    pub jsdom: Option<Handle>,
    pub options: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum EnvironmentKind {
    Jsdom,
    HappyDom,
    /// A Vitest environment that the project or a package defines.
    Custom,
}

/// A unit is what gets fresh modules, and so what is reused or run again as a whole. Unit 0 holds all of a
/// file's Vitest or Jest tests, and unit `n` its `n`th top-level greenroom test. A suite names its cases' units.
pub type UnitId = u32;
