//! JSON suites, the smoke test, and the checking of mocks against types.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Handle, UnitId};

/// What a run is about, where that is not the project's test files. A module may end in `#Export`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Subject {
    /// The module, if there is one, takes the place of the suite's own `view`.
    Suite {
        file: PathBuf,
        module: Option<String>,
    },
    Smoke {
        module: String,
    },
}

/// The tests of a job whose file is not evaluated to find them. A view is an absolute path, and maybe `#Export`.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Scripted {
    /// `json` has been checked, and `units` has an entry for each of its cases.
    Suite {
        json: String,
        units: Vec<UnitId>,
        view: Option<String>,
    },
    Smoke {
        view: String,
    },
}

/// What a worker tells or asks the engine about a suite or a mock.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SuiteMessage {
    /// Answered with an `Answer` that holds a `Verdict` for each claim. The running unit rests on it.
    Vet(Vec<Claim>),
    /// The running unit also rests on the answer that this job was last given about functions.
    Recall,
    /// The running case has come to this step, which is to blame if the worker is lost.
    Step(u32),
    /// For the smoke test alone: compile this text as if it had been saved. Answered with the `Failure`, or null.
    Edit { module: Handle, text: String },
}

/// That a value fits an operation.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct Claim {
    /// `/absolute/path.ts#name`, or an `operationId` of the contract.
    pub operation: String,
    pub part: Part,
    /// The value, as JSON.
    pub json: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Only that there is such an operation.
    Operation,
    Args,
    /// What it gives, which for a stream is one of its values.
    Result,
    Error,
}

/// What a claim means if it holds, and otherwise why it does not.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Verdict {
    pub mistakes: Vec<Mistake>,
    pub meaning: Option<Meaning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Mistake {
    /// A JSON pointer into the value.
    pub pointer: String,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Meaning {
    /// JSON has no `undefined`, so `null` stands for it unless the function can give a real one.
    Function {
        returns: Returns,
        gives_null: bool,
    },
    /// `paths` are templates such as `/posts/{id}`. A request that one of `rivals` matches is another operation's.
    Route {
        method: String,
        paths: Vec<String>,
        rivals: Vec<String>,
        stream: Option<String>,
    },
    /// Arguments as a request would carry them: `{ parameters, body }`.
    Request {
        sent: Value,
    },
    Reply {
        status: u16,
        media_type: Option<String>,
        body: Value,
    },
}

/// How a function hands over what it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Returns {
    Promise,
    Value,
    Iterable,
    PromisedIterable,
    /// It calls a listener with each value, and returns the function that stops that.
    Unsubscribe,
}
