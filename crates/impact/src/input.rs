//! The things that a result can rest on as a whole.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Hash, hash_of};
use greenroom_modules::{Graph, Module, Modules};
use greenroom_protocol::{Aspect, Failure, Lookup};
use serde::{Deserialize, Serialize};

/// A module's graph, by name, and its id.
pub type ModuleKey = (String, String);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    Path(Aspect, String),
    /// A module with no probes: a dependency, an asset, or one that did not compile.
    Module(ModuleKey),
    Lookup(Lookup<ModuleKey>),
}

/// The world that results are checked against.
pub struct Present<'p> {
    pub root: &'p str,
    pub modules: &'p Modules,
    pub graphs: &'p [Arc<Graph>],
    /// The environment that tests would see.
    pub env: &'p BTreeMap<String, String>,
    pub ci: bool,
    /// Seconds since the Unix epoch.
    pub now: u64,
}

impl Present<'_> {
    pub fn module(&self, (graph, id): &ModuleKey) -> Option<Arc<Module>> {
        Some(self.modules.module(self.graphs.iter().find(|known| known.name == *graph)?, id))
    }

    pub fn relative<'t>(&self, path: &'t str) -> &'t str {
        path.strip_prefix(self.root).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path)
    }
}

pub fn key(module: &Module) -> ModuleKey {
    (module.graph.name.clone(), module.id.clone())
}

pub fn lookup_hash(answer: &Result<Vec<(String, Arc<Module>)>, Failure>) -> Hash {
    hash_of(answer.iter().flatten().map(|(key, module)| (key, &module.id)).collect::<Vec<_>>())
}

impl Input {
    pub fn of_module(module: &Module) -> Self {
        Self::Module(key(module))
    }

    pub fn of_lookup(lookup: &Lookup<Arc<Module>>) -> Self {
        Self::Lookup(lookup.with(key(lookup.from())))
    }

    pub(crate) fn observe(&self, present: &Present) -> Option<Hash> {
        let modules = present.modules;
        Some(match self {
            Self::Path(aspect, path) => modules.disk().hash(&modules.disk().watch(*aspect, Path::new(path))),
            Self::Module(key) => modules.version(&*present.module(key)?).hash,
            Self::Lookup(lookup) => lookup_hash(&modules.look_up(&lookup.with(present.module(lookup.from())?))),
        })
    }

    pub(crate) fn path(&self) -> Option<&str> {
        match self {
            Self::Path(_, path) | Self::Module((_, path)) => path.split('?').next(),
            Self::Lookup(_) => None,
        }
    }

    pub(crate) fn describe_change(&self, present: &Present) -> String {
        match self {
            Self::Path(Aspect::Kind, path) => format!("{} came or went", present.relative(path)),
            Self::Path(Aspect::Listing, path) => format!("the files in {} changed", present.relative(path)),
            Self::Path(_, path) | Self::Module((_, path)) => format!("{} changed", present.relative(path)),
            Self::Lookup(Lookup::Resolve { specifier, .. }) => format!("`{specifier}` now means another file"),
            Self::Lookup(Lookup::Mock { specifier, .. }) => {
                format!("the `__mocks__` file for `{specifier}` came or went")
            }
            Self::Lookup(Lookup::PackageMocks { .. }) => "a `__mocks__` file for a package came or went".to_owned(),
            Self::Lookup(Lookup::Glob { patterns, .. }) => format!("other files now match `{}`", patterns.join("`, `")),
        }
    }
}
