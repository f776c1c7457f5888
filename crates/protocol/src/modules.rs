//! How a Node process finds modules, and what it is given for each.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Answer;

/// Names a module for as long as the engine lives.
pub type Handle = u32;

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
