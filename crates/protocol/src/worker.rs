//! What a Node process tells and asks the engine.
//!
//! A frame is two little-endian `u32` lengths, that many bytes of JSON, and that many raw bytes.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Aspect, DatabaseCall, DatabaseNews, Failure, FixtureCall, Handle, Lookup, Observed, Output, Rerun};
use crate::{Seen, SnapshotCounts, SuiteMessage, TestResult, UnitId};

/// What a Node process tells or asks the engine.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    /// Answered with this module and any others that are likely to follow, each as its handle, an `Answer<Loaded>`
    /// and a length. That many of the raw bytes are its code, followed by V8's compiled form of it.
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

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UnitReport {
    /// Each result with its key. Frames are still in compiled code.
    pub tests: Vec<(String, TestResult)>,
    pub failures: Vec<Failure>,
    pub snapshots: SnapshotCounts,
    pub observed: Observed,
}
