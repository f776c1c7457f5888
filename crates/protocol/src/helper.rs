//! Work for a helper: a Node process that runs the project's configuration, plugins and global set-up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Handle, Settings};

#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Task {
    /// Answered with an `Evaluated`. The helper keeps the plugins for later tasks.
    /// `module` is absent for a project that has only `.env` files.
    Evaluate {
        source: ConfigSource,
        module: Option<Handle>,
    },
    /// Answered with a `PluginOutput`, or null if no plugin touched the module.
    Transform {
        id: String,
        source: Option<String>,
        web: bool,
    },
    /// Answered with a `PluginOutput` that has no standard decorators.
    Lower {
        path: String,
        source: String,
    },
    /// Answered with an id, or null.
    Resolve {
        importer: String,
        specifier: String,
        web: bool,
    },
    /// Answered with a `Prepared`.
    SetUp {
        modules: Vec<Handle>,
        teardown: Vec<Handle>,
        settings: Box<Settings>,
    },
    TearDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ConfigKind {
    Vite,
    Jest,
    Greenroom,
}

/// Where one project's configuration comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct ConfigSource {
    pub kind: ConfigKind,
    /// The folder that relative paths start from, unless the configuration names another.
    pub folder: String,
    pub file: Option<String>,
    /// For a project that is written out inside the file, its place in the list of projects.
    pub inline: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    /// The configuration as data. A regular expression is `{ "$regex", "flags" }` and a function `{ "$function" }`.
    pub config: Value,
    /// The environment variables that evaluating it set.
    pub env: BTreeMap<String, String>,
    /// What `.env` files give, which the shell's own variables outrank.
    pub dotenv: BTreeMap<String, String>,
    /// Whether there are Vite plugins that greenroom must run on the project's modules.
    pub plugins: bool,
    /// Whether one of them sees imports before the resolver does.
    pub resolves_first: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PluginOutput {
    pub code: String,
    /// A source map, as JSON.
    pub map: Option<String>,
}

/// What global set-up leaves for the tests.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Prepared {
    pub env: BTreeMap<String, String>,
    pub provided: BTreeMap<String, Value>,
}
