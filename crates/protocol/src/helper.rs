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
    /// Makes this helper one that builds stylesheets, with the Vite of the project at `root`. Answered with null.
    OpenStyles {
        source: ConfigSource,
        module: Option<Handle>,
        root: String,
    },
    /// Answered with a `BuiltSheet`, or null if there is no Vite. `revision` is another whenever the disk may be.
    Style {
        id: String,
        source: Option<String>,
        revision: u32,
    },
    /// Answered with a `Built`, which lies in a new folder inside `folder`.
    Build {
        request: BuildRequest,
        config: Option<String>,
        root: String,
        folder: String,
    },
    /// A worker's `Message::Browse`.
    Browse {
        order: Value,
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

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BuiltSheet {
    pub text: String,
    /// For a CSS module, the code that exports its names.
    pub exports: String,
}

/// One app to build for production.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct BuildRequest {
    pub entry: BuildEntry,
    /// The files and packages that the test has mocked, which the app imports from outside the build. Each comes with
    /// whether its mock may pass on parts of the real one, which then gets a chunk of its own.
    pub mocked: Vec<(String, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum BuildEntry {
    /// An HTML file, from the root.
    Page(String),
    /// A module that imports a view.
    Code(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Built {
    /// Another output has another folder.
    pub folder: String,
    /// The path under which its files are served.
    pub base: String,
    /// The entry's file, and those of its stylesheets in order.
    pub script: String,
    pub styles: Vec<String>,
    /// Those of the request's mocked modules that it imports, each with the file of its chunk.
    pub mocked: Vec<(String, Option<String>)>,
    /// What else it imports from outside itself, with the names that it takes from each.
    pub external: Vec<(String, Vec<String>)>,
}

/// What global set-up leaves for the tests.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Prepared {
    pub env: BTreeMap<String, String>,
    pub provided: BTreeMap<String, Value>,
}
