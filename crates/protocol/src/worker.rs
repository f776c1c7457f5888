//! Messages between the engine and a Node process.
//!
//! A frame is two little-endian `u32` lengths, that many bytes of JSON, and that many raw bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{DatabaseAccess, DatabaseCall, DatabaseNews, FixtureCall, Fixtures, Rerun};
use crate::{Failure, Level, Output, Scripted, Settings, SnapshotCounts, SuiteMessage, Task, TestResult};

/// Names a module for as long as the engine lives.
pub type Handle = u32;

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

/// What a Node process tells or asks the engine.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    /// Answered with an `Answer<Loaded>`, and the code followed by V8's compiled form of it.
    Load {
        module: Handle,
    },
    /// The running test may have just written this module. Answered with whether it must be loaded again.
    Recheck {
        module: Handle,
    },
    /// Answered with a `Found`.
    Find {
        lookup: Lookup<Handle>,
    },
    /// Answered with the `Frame` in the source, or null.
    Locate {
        module: Handle,
        line: u32,
        column: u32,
    },
    /// For the worker's browser. Answered with an `Answer`. `runtime/src/browser/orders.ts` says what both hold.
    Browse {
        order: Value,
    },
    /// A module is on its way into a production build. Answered with its code as it must go in, or null.
    Mark {
        id: String,
        source: String,
    },
    /// Code is about to read a path. Answered with null once the engine has seen the path as it is.
    Reading {
        aspect: Aspect,
        path: String,
    },
    Suite {
        about: SuiteMessage,
    },
    /// Answered with a `LayoutAnswer`. The raw bytes are those of its `Change::Resource`s.
    Layout(Box<crate::LayoutRequest>),
    /// A session has ended. It is not answered.
    CloseLayout {
        document: u32,
    },
    /// The file was imported, and has these units.
    Collected {
        units: Vec<UnitId>,
    },
    UnitStarted {
        unit: UnitId,
    },
    /// `key` names the test in later messages, and in `Job::condemned`.
    TestStarted {
        key: String,
        title: String,
    },
    TestEnded {
        key: String,
    },
    Stepped(crate::Step),
    /// The inspector listens at this address. Sent again, with none, once a debugger that was awaited has come.
    Inspectable {
        url: Option<String>,
    },
    /// Code starts that may take this long; null for no limit.
    Deadline {
        ms: Option<f64>,
    },
    Printed {
        key: Option<String>,
        output: Output,
    },
    /// The raw bytes hold the `hits` of each of `Observed::modules` that has probes, and then the `counts` of each that
    /// has counters.
    UnitEnded(Box<UnitReport>),
    /// The unit has no report, and is about to run again.
    UnitAbandoned {
        rerun: Rerun,
    },
    Database {
        call: DatabaseCall,
    },
    DatabaseNews {
        news: DatabaseNews,
    },
    Fixture {
        call: FixtureCall,
    },
    /// The job is over. A worker that could not be made clean asks to be replaced.
    Done {
        retire: bool,
    },
    /// The answer to `Command::Help`.
    Helped {
        answer: Answer<Value>,
        seen: Seen,
    },
    /// The raw bytes are V8's compiled form of the module.
    Code {
        module: Handle,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Answer<T> {
    Value(T),
    Failure(Failure),
}

impl<T> From<Result<T, Failure>> for Answer<T> {
    fn from(result: Result<T, Failure>) -> Self {
        result.map_or_else(Self::Failure, Self::Value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Import,
    Require,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// An ES module, compiled to a generator that yields each import.
    Module,
    /// CommonJS.
    Script,
    /// Supplied by Node or by the runtime.
    Native,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    pub id: String,
    /// What stacks call it. A session's copy is other code, and so has another name.
    pub filename: String,
    pub format: Format,
    /// Each specifier that is written out in the code, with the module that it names.
    pub requests: Vec<(String, How, Option<Handle>)>,
    /// Whether the suite's own runner leaves this module to Node, out of reach of mocks.
    pub external: bool,
    /// Whether a default import of CommonJS is `module.exports`, whatever `__esModule` says.
    pub node_interop: bool,
    /// For the project's own code: the name of the array that its probes write to, and its length.
    pub probes: Option<(String, u32)>,
    /// Where its coverage is measured, how many counters it has.
    pub counters: Option<u32>,
    /// Whether the code ends with a source map, which counts the engine's own first line.
    pub is_mapped: bool,
    pub code_length: u32,
}

/// A question about the project's files that comes up while code runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Lookup<M> {
    /// `importer` stands in for the asker's own path, as with `createRequire`.
    Resolve {
        from: M,
        importer: Option<String>,
        specifier: String,
        how: How,
    },
    /// The files in `__mocks__` folders that stand for packages, each under its package's name.
    PackageMocks {
        from: M,
    },
    /// The file in a `__mocks__` folder that stands for the module.
    Mock {
        from: M,
        specifier: String,
    },
    Glob {
        from: M,
        patterns: Vec<String>,
        base: Option<String>,
        query: String,
    },
    /// Its one key is an `Answer<Built>`, as JSON.
    Build {
        from: M,
        request: crate::BuildRequest,
    },
    /// The module whose default export is the text of a stylesheet.
    Sheet {
        from: M,
        id: String,
    },
    /// Its one key stands for the rules of these sheets that could apply to a page with these classes and custom
    /// properties, which have spaces between them.
    Rules {
        from: M,
        sheets: Vec<String>,
        names: String,
    },
}

impl<M> Lookup<M> {
    pub fn from(&self) -> &M {
        let (Self::Resolve { from, .. }
        | Self::PackageMocks { from }
        | Self::Mock { from, .. }
        | Self::Build { from, .. }
        | Self::Sheet { from, .. }
        | Self::Rules { from, .. }
        | Self::Glob { from, .. }) = self;
        from
    }

    /// The same question, with its asker named another way.
    pub fn with<N>(&self, from: N) -> Lookup<N> {
        match self {
            Self::Resolve { importer, specifier, how, .. } => {
                Lookup::Resolve { from, importer: importer.clone(), specifier: specifier.clone(), how: *how }
            }
            Self::PackageMocks { .. } => Lookup::PackageMocks { from },
            Self::Mock { specifier, .. } => Lookup::Mock { from, specifier: specifier.clone() },
            Self::Build { request, .. } => Lookup::Build { from, request: request.clone() },
            Self::Sheet { id, .. } => Lookup::Sheet { from, id: id.clone() },
            Self::Rules { sheets, names, .. } => Lookup::Rules { from, sheets: sheets.clone(), names: names.clone() },
            Self::Glob { patterns, base, query, .. } => {
                Lookup::Glob { from, patterns: patterns.clone(), base: base.clone(), query: query.clone() }
            }
        }
    }
}

#[derive(Debug, Serialize, TS)]
pub struct Found {
    /// Names this question in `Observed::lookups`.
    pub lookup: u32,
    /// Each module that was found, under its id or, for a glob, its key.
    pub answer: Answer<Vec<(String, Handle)>>,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UnitReport {
    /// Each result with its key. Frames are still in compiled code.
    pub tests: Vec<(String, TestResult)>,
    pub failures: Vec<Failure>,
    pub snapshots: SnapshotCounts,
    pub observed: Observed,
}

/// What a unit was seen to rest on.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Observed {
    /// The modules that were evaluated.
    pub modules: Vec<Handle>,
    /// Those whose exports went to code that could read any of them.
    pub exposed: Vec<Handle>,
    pub lookups: Vec<u32>,
    pub seen: Seen,
    /// Whether the real date was read, or a random number drawn.
    pub volatile: bool,
    /// Whether it asked for the working folder, or named a file by its whole path.
    pub placed: bool,
    /// Whether a test ran out of time.
    pub timed_out: bool,
    /// Whether the sandbox refused one of its effects.
    pub blocked: bool,
    /// Whether a test was left out by name.
    pub filtered: bool,
}

/// What code read from the environment, and what it did outside its process.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    pub env: Vec<String>,
    /// Whether the names of all environment variables were listed.
    pub env_names: bool,
    pub effects: Vec<Effect>,
}

/// The part of a path that code looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    /// Whether it is a file, a folder, a link or absent.
    Kind,
    Content,
    Listing,
    /// Its size, mode and times.
    Metadata,
}

/// Something a test did whose outcome greenroom cannot observe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Process(String),
    Network(String),
    Write(String),
    Thread(String),
    Addon(String),
}

impl Effect {
    /// Whether a save may start a test that does this.
    pub fn stays_in(&self, allowed: &[String]) -> bool {
        match self {
            Self::Network(address) => {
                let host = address.rsplit_once(':').map_or(address.as_str(), |(host, _)| host);
                allowed.iter().any(|entry| entry == address || entry == host)
            }
            Self::Addon(_) => true,
            Self::Process(_) | Self::Write(_) | Self::Thread(_) => false,
        }
    }
}

impl std::fmt::Display for Effect {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Process(command) => write!(formatter, "starts the process `{command}`"),
            Self::Network(address) => write!(formatter, "reaches {address}"),
            Self::Write(path) => write!(formatter, "writes {path}"),
            Self::Thread(script) => write!(formatter, "starts a thread from {script}"),
            Self::Addon(path) => write!(formatter, "loads the native addon {path}"),
        }
    }
}
