//! What running code was seen to read and to do.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Handle;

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
