//! The things that a result can rest on as a whole.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Checkout, Hash, hash_of};
use greenroom_modules::{Graph, Module, Modules};
use greenroom_protocol::{Aspect, Failure, Lookup};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A module's graph, by name, and its id. In a basis it is portable, as is every path.
pub type ModuleKey = (String, String);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    Path(Aspect, String),
    /// A module with no probes: a dependency, an asset, or one that did not compile.
    Module(ModuleKey),
    Lookup(Lookup<ModuleKey>),
}

/// Inputs that many results rest on together, such as all that tsc read. They are stored and checked once.
#[derive(Default)]
pub struct Inputs {
    pub hash: Hash,
    pub(crate) list: Vec<Witnessed>,
}

impl Inputs {
    pub fn new(list: Vec<(Input, Hash)>, checkout: &Checkout) -> Self {
        let list: Vec<_> = list.into_iter().map(|it| Witnessed::new(it, checkout)).collect();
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
    /// What `--retry` says.
    pub retry: Option<u32>,
    /// Seconds since the Unix epoch.
    pub now: u64,
}

impl Present<'_> {
    pub fn module(&self, (graph, id): &ModuleKey) -> Option<Arc<Module>> {
        Some(
            self.modules
                .module(self.graphs.iter().find(|known| known.name == *graph)?, &self.modules.checkout().local(id)),
        )
    }

    pub fn relative(&self, path: &str) -> String {
        let path = self.modules.checkout().local(path);
        path.strip_prefix(self.root).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&path).to_owned()
    }
}

pub fn key(module: &Module) -> ModuleKey {
    (module.graph.name.clone(), module.id.clone())
}

pub fn lookup_hash(answer: &Result<Vec<(String, Arc<Module>)>, Failure>) -> Hash {
    let matches = answer.iter().flatten().map(|(key, module)| ((*key != module.id).then_some(key), module.id_hash));
    hash_of(matches.collect::<Vec<_>>())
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

    fn with_paths(mut self, convert: impl Fn(&str) -> Cow<str>) -> Self {
        let paths: Vec<&mut String> = match &mut self {
            Self::Path(_, path) | Self::Module((_, path)) => vec![path],
            Self::Lookup(Lookup::Resolve { from, importer, specifier, .. }) => {
                importer.iter_mut().chain([&mut from.1, specifier]).collect()
            }
            Self::Lookup(Lookup::Sheet { from, id }) => vec![&mut from.1, id],
            Self::Lookup(Lookup::Rules { from, sheets, .. }) => sheets.iter_mut().chain([&mut from.1]).collect(),
            Self::Lookup(
                Lookup::PackageMocks { from }
                | Lookup::Mock { from, .. }
                | Lookup::Glob { from, .. }
                | Lookup::Build { from, .. },
            ) => vec![&mut from.1],
        };
        paths.into_iter().for_each(|path| *path = convert(path).into_owned());
        self
    }

    fn observe(&self, present: &Present) -> Option<Hash> {
        let modules = present.modules;
        Some(match &self.clone().with_paths(|path| modules.checkout().local(path)) {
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
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Witnessed {
    /// A hash of the input itself.
    key: Hash,
    pub input: Input,
    hash: Hash,
}

impl Witnessed {
    pub fn new((input, hash): (Input, Hash), checkout: &Checkout) -> Self {
        let input = input.with_paths(|path| checkout.portable(path));
        Self { key: hash_of(&input), input, hash }
    }

    /// Whether the project's own code asked for a module that is not there.
    pub fn is_dead_end(&self) -> bool {
        let Input::Lookup(Lookup::Resolve { from, .. }) = &self.input else { return false };
        !greenroom_modules::is_dependency(&from.1) && self.hash == lookup_hash(&Ok(Vec::new()))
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
