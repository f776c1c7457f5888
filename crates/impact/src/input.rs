//! The things that a result can rest on as a whole.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Hash, hash_of};
use greenroom_modules::{Graph, Module, Modules};
use greenroom_protocol::{Aspect, Failure, Lookup};
use rustc_hash::FxHashMap;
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

/// Inputs that many results rest on together, such as all that tsc read. They are stored and checked once.
pub struct Inputs {
    pub hash: Hash,
    pub(crate) list: Vec<(Input, Hash)>,
}

impl Inputs {
    pub fn new(list: Vec<(Input, Hash)>) -> Self {
        Self { hash: hash_of(("inputs", &list)), list }
    }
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
        let (graph, id) = key(lookup.from());
        // This answer is the same whoever asks, and so is checked once for all.
        let is_general = matches!(lookup, Lookup::PackageMocks { .. });
        Self::Lookup(lookup.with((graph, if is_general { String::new() } else { id })))
    }

    fn observe(&self, present: &Present) -> Option<Hash> {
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
            Self::Lookup(Lookup::Sheet { id, .. }) => id.split('?').next(),
            Self::Lookup(_) => None,
        }
    }

    fn describe_change(&self, present: &Present) -> String {
        match self {
            Self::Path(Aspect::Kind, path) => format!("{} came or went", present.relative(path)),
            Self::Path(Aspect::Listing, path) => format!("the files in {} changed", present.relative(path)),
            Self::Path(_, path) | Self::Module((_, path)) => format!("{} changed", present.relative(path)),
            Self::Lookup(Lookup::Resolve { specifier, .. }) => format!("`{specifier}` now means another file"),
            Self::Lookup(Lookup::Mock { specifier, .. }) => {
                format!("the `__mocks__` file for `{specifier}` came or went")
            }
            Self::Lookup(Lookup::PackageMocks { .. }) => "a `__mocks__` file for a package came or went".to_owned(),
            Self::Lookup(Lookup::Build { .. }) => "the build of its app changed".to_owned(),
            Self::Lookup(Lookup::Sheet { id, .. }) => format!("{} changed", present.relative(id)),
            Self::Lookup(Lookup::Rules { sheets, .. }) => match sheets.as_slice() {
                [sheet] => format!("a rule of {} that its page could match changed", present.relative(sheet)),
                _ => "a rule of a stylesheet that its page could match changed".to_owned(),
            },
            Self::Lookup(Lookup::Glob { patterns, .. }) => format!("other files now match `{}`", patterns.join("`, `")),
        }
    }
}

/// An input as it was when a result was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Witnessed {
    /// A hash of the input itself.
    key: Hash,
    pub input: Input,
    hash: Hash,
}

impl Witnessed {
    pub fn new((input, hash): (Input, Hash)) -> Self {
        Self { key: hash_of(&input), input, hash }
    }
}

/// What each input is in one epoch. Thousands of results share most of theirs.
#[derive(Default)]
pub(crate) struct Observer {
    epoch: u64,
    hashes: FxHashMap<Hash, Option<Hash>>,
}

impl Observer {
    pub fn first_change(&mut self, inputs: &[Witnessed], present: &Present) -> Option<String> {
        let epoch = present.modules.disk().epoch();
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.hashes.clear();
        }
        let has_changed = |witnessed: &&Witnessed| {
            *self.hashes.entry(witnessed.key).or_insert_with(|| witnessed.input.observe(present))
                != Some(witnessed.hash)
        };
        inputs.iter().find(has_changed).map(|witnessed| witnessed.input.describe_change(present))
    }
}
