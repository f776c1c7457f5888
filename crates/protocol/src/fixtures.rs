//! What a worker says of outside requests, in a run that records or replays them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Failure;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Fixtures {
    #[default]
    Off,
    Record,
    Replay,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FixtureCall {
    /// A test or a suite starts, or starts again. It has no answer.
    Start { scope: String, key: Option<String> },
    /// The variables that the unit has set, any of which may be a credential. It has no answer.
    Variables(BTreeMap<String, String>),
    /// The raw bytes are the body. Answered with a `FixtureReply`.
    Request { scope: String, method: String, url: String, headers: Vec<(String, String)> },
    /// What came of a request that is being recorded, with its body as the raw bytes. It has no answer.
    Response { slot: u32, response: HttpResponse },
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FixtureReply {
    /// Send it, and report what comes of it under this number.
    Slot(u32),
    /// The raw bytes are its body.
    Recorded(HttpResponse),
    Miss(Failure),
}

#[derive(Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HttpResponse {
    /// Absent if no answer came.
    pub status: Option<u16>,
    pub status_text: String,
    pub headers: Vec<(String, String)>,
    /// Where redirects led.
    pub url: Option<String>,
    /// The length of each piece in which the body came.
    pub chunks: Vec<u32>,
    /// The code of the error that ended it, such as `ECONNRESET`.
    pub error: Option<String>,
    /// Whether more was still to come when the test stopped listening.
    pub is_open: bool,
}
