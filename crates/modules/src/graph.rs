//! Every module that the engine knows, under a handle that outlives edits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use greenroom_disk::{Cache, Checkout, Disk, Hash};
use greenroom_protocol::{Dialect, Failure, Handle, How};
use oxc_resolver::ResolveError;
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use crate::resolve::{Resolver, Resolvers, Witness, base_resolver};
use crate::{Counted, Foreign, Module, Plugins, Rules};

pub struct Modules {
    pub(crate) cache: Cache,
    /// Whether the project's functions note that they ran.
    pub has_probes: bool,
    pub(crate) counted: RwLock<Option<Arc<Counted>>>,
    /// Stands for `counted`, and is zero without coverage.
    pub(crate) counted_hash: AtomicU64,
    pub(crate) witness: Witness,
    pub(crate) resolver: Resolver,
    /// Rises whenever an import may have come to mean another file.
    layout: AtomicU64,
    /// By handle. Those of a graph that has been retired leave a gap.
    all: RwLock<Vec<Option<Arc<Module>>>>,
    /// The answers to `Lookup::Rules`, by all that each follows from.
    pub(crate) digests: Mutex<FxHashMap<Hash, Hash>>,
}

/// The modules that share one set of rules.
pub struct Graph {
    /// Tells this graph from the project's others, in every run.
    pub name: String,
    pub rules: Rules,
    pub(crate) plugins: Option<Arc<dyn Plugins>>,
    resolvers: Resolvers,
    handles: Mutex<FxHashMap<String, Handle>>,
    /// Folders whose files stand for the packages of the same names, outermost first.
    pub(crate) mock_folders: RwLock<Vec<String>>,
}

impl Graph {
    /// Jest takes mocks of packages from any `__mocks__` folder, and Vitest only from the root's.
    pub fn set_mock_folders(&self, found: &[String]) {
        let mut folders: Vec<_> = self.rules.mock_roots.iter().map(|root| format!("{root}/__mocks__")).collect();
        if self.rules.dialect == Some(Dialect::Jest) {
            folders.extend_from_slice(found);
        }
        folders.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        folders.dedup();
        *self.mock_folders.write() = folders;
    }
}

impl Modules {
    pub fn new(disk: Arc<Disk>, cache: Cache, has_probes: bool) -> Self {
        let witness = Witness::over(disk);
        Self {
            cache,
            has_probes,
            counted: RwLock::default(),
            counted_hash: AtomicU64::new(0),
            resolver: base_resolver(witness.clone()),
            witness,
            layout: AtomicU64::new(0),
            all: RwLock::default(),
            digests: Mutex::default(),
        }
    }

    pub fn disk(&self) -> &Arc<Disk> {
        &self.witness.disk
    }

    pub fn checkout(&self) -> &Checkout {
        self.cache.checkout()
    }

    pub fn graph(&self, name: String, rules: Rules, plugins: Option<Arc<dyn Plugins>>) -> Arc<Graph> {
        let resolvers = Resolvers::new(&self.resolver, &rules);
        let graph =
            Graph { name, rules, plugins, resolvers, handles: Mutex::default(), mock_folders: RwLock::default() };
        graph.set_mock_folders(&[]);
        Arc::new(graph)
    }

    /// Lets go of a graph's modules, and so of their code and of the process that runs its plugins.
    pub fn retire(&self, graph: &Graph) {
        for (_, handle) in graph.handles.lock().drain() {
            self.all.write()[handle as usize] = None;
        }
    }

    /// Starts to see the disk as it is now. Must not be called while modules are being loaded.
    pub fn refresh(&self) {
        self.disk().advance();
        self.disk().look_ahead();
        if self.witness.saw_change() {
            self.resolver.clear_cache();
            self.layout.fetch_add(1, Ordering::AcqRel);
        }
    }

    /// Rises whenever a specifier may resolve to something else.
    pub fn layout(&self) -> u64 {
        self.layout.load(Ordering::Acquire)
    }

    pub fn get(&self, handle: Handle) -> Option<Arc<Module>> {
        self.all.read().get(handle as usize)?.clone()
    }

    pub fn module(&self, graph: &Arc<Graph>, id: &str) -> Arc<Module> {
        let mut handles = graph.handles.lock();
        if let Some(module) = handles.get(id).and_then(|handle| self.get(*handle)) {
            return module;
        }
        let mut all = self.all.write();
        let module = Arc::new(Module::new(all.len() as Handle, graph.clone(), id.to_owned(), self));
        handles.insert(id.to_owned(), module.handle);
        all.push(Some(module.clone()));
        module
    }

    /// The module, if anything has asked for it.
    pub fn known(&self, graph: &Graph, id: &str) -> Option<Arc<Module>> {
        graph.handles.lock().get(id).and_then(|handle| self.get(*handle))
    }

    /// The id that an import has without the help of any plugin.
    pub fn locate(&self, graph: &Graph, importer: &str, specifier: &str) -> Option<String> {
        graph.resolvers.resolve(&graph.rules, importer, specifier, How::Import).ok()
    }

    pub fn resolve(
        &self,
        graph: &Arc<Graph>,
        importer: &str,
        specifier: &str,
        how: How,
    ) -> Result<Arc<Module>, Failure> {
        let rules = &graph.rules;
        let natively = |specifier: &str| graph.resolvers.resolve(rules, importer, specifier, how);
        let native = natively(specifier);
        let is_builtin = native.as_ref().is_ok_and(|id| !id.starts_with('/'));
        if let Foreign::Vite { resolves_first } = rules.foreign
            && (native.is_err() || (resolves_first && !is_builtin))
            && how == How::Import
            && !rules.is_external(importer)
        {
            let key = greenroom_disk::hash_of(native.as_ref().ok());
            let ask = |plugins: &dyn Plugins| plugins.resolve(importer, specifier, rules.web);
            let answer = self.ask_plugins(graph, (importer, specifier), key, ask)?;
            answer.facts.iter().for_each(|fact| _ = self.witness.note(fact.aspect, &fact.path));
            if let Some(id) = answer.value {
                let id = if id.starts_with('\0') { id } else { natively(&id).unwrap_or(id) };
                return Ok(self.module(graph, &id));
            }
        }
        native.map(|id| self.module(graph, &id)).map_err(|error| unresolved(importer, specifier, &error))
    }
}

fn unresolved(importer: &str, specifier: &str, error: &ResolveError) -> Failure {
    let mut failure = Failure::new("ImportError", format!("Cannot find module '{specifier}' from '{importer}'"));
    if !matches!(error, ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..)) {
        failure.message += &format!(": {error}");
        return failure;
    }
    failure.hint(match specifier.starts_with(['.', '/']) {
        true => "check the path's spelling and its capitals",
        false => "install the package or, if this is an alias, add it to the configuration",
    })
}
