//! One module, and the version of it that the disk holds now.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use greenroom_disk::{Fact, Hash, Shelf, Watched, hash_bytes, hash_of};
use greenroom_protocol::{Aspect, Failure, Format, Handle};
use parking_lot::Mutex;

use crate::compile::{Compiled, Input, STANDARD_DECORATORS, compile};
use crate::text::split_query;
use crate::version::{Build, Version};
use crate::{Graph, Modules};

const COMPILED: Shelf = Shelf { name: "modules", days: 90 };

pub struct Module {
    pub handle: Handle,
    pub graph: Arc<Graph>,
    /// An absolute path with its query, `node:name`, `greenroom:name`, or a plugin's own id.
    pub id: String,
    /// Stands for the id, wherever the project is checked out.
    pub id_hash: Hash,
    /// The same, with the graph's name.
    pub key_hash: Hash,
    pub(crate) file: Option<Arc<Watched>>,
    /// The latest version, and the epoch in which it was last known to hold.
    current: Mutex<Option<(u64, Arc<Version>)>>,
}

impl Module {
    pub(crate) fn new(handle: Handle, graph: Arc<Graph>, id: String, modules: &Modules) -> Self {
        let (disk, id_hash) = (modules.disk(), hash_of(modules.checkout().portable(&id)));
        let file = id.starts_with('/').then(|| disk.watch(Aspect::Content, Path::new(split_query(&id).0)));
        Self { handle, id_hash, key_hash: hash_of((&graph.name, id_hash)), graph, id, file, current: Mutex::default() }
    }

    pub fn path(&self) -> &str {
        split_query(&self.id).0
    }

    /// Code with counters is kept beside the plain code, so that neither kind of run costs the other its cache.
    pub(crate) fn slot(&self, is_counted: bool) -> Hash {
        self.key_hash ^ Hash::from(is_counted)
    }

    pub(crate) fn is_native(&self) -> bool {
        self.id.starts_with("node:") || self.id.starts_with("greenroom:") || self.id.ends_with(".node")
    }
}

impl Modules {
    /// The module as it is in this epoch. One that cannot be compiled has a version too, which says why.
    pub fn version(&self, module: &Module) -> Arc<Version> {
        let (disk, mut current) = (self.disk(), module.current.lock());
        if let Some((epoch, version)) = &mut *current
            && version.counting_stamp == self.counting_stamp(module)
            && (*epoch == disk.epoch()
                || (version.layout == self.layout()
                    && version.build.is_ok()
                    && module.file.as_ref().is_none_or(|file| disk.hash(file) == version.file_hash)
                    && version.facts.iter().all(|fact| disk.holds(fact))))
        {
            *epoch = disk.epoch();
            return version.clone();
        }
        let previous = current.as_ref().and_then(|(_, version)| version.build.as_ref().ok());
        let version = Arc::new(self.next_version(module, module.file.as_ref().map(|file| disk.read(file)), previous));
        *current = Some((disk.epoch(), version.clone()));
        version
    }

    /// The module as it is at this moment, even if this epoch has seen it otherwise.
    pub fn version_afresh(&self, module: &Module) -> Arc<Version> {
        let hash = module.file.as_ref().map(|file| self.disk().hash_afresh(file));
        module.current.lock().take_if(|(_, version)| hash.is_some_and(|hash| hash != version.file_hash));
        self.version(module)
    }

    /// Takes `text` for the module's file until this epoch ends. If it does not compile, the module stays as it is.
    pub fn edit(&self, module: &Module, text: String) -> Result<(), Failure> {
        let hash = hash_bytes(text.as_bytes());
        let version = self.next_version(module, Some((Ok(text.into_bytes()), hash)), None);
        version.failure().cloned().map_or(Ok(()), Err)?;
        *module.current.lock() = Some((self.disk().epoch(), Arc::new(version)));
        Ok(())
    }

    fn next_version(
        &self,
        module: &Module,
        file: Option<(std::io::Result<Vec<u8>>, Hash)>,
        previous: Option<&Arc<Build>>,
    ) -> Version {
        let (bytes, file_hash) = file.unzip();
        let (file_hash, mut facts) = (file_hash.unwrap_or_default(), Vec::new());
        let build = self
            .input(module, bytes.and_then(Result::ok), &mut facts)
            .and_then(|input| self.build(module, input, previous, &mut facts));
        let requests = build.iter().flat_map(|build| &build.compiled.requests);
        let targets: Vec<_> =
            requests.map(|(specifier, how)| self.resolve(&module.graph, &module.id, specifier, *how).ok()).collect();
        let ids: Vec<_> = targets.iter().map(|target| target.as_ref().map(|it| it.id_hash)).collect();
        let links_hash = hash_of((ids, build.as_ref().is_ok_and(|build| build.compiled.format == Format::Module)));
        let own = match &build {
            Ok(_) if module.is_native() => file_hash,
            // It names its own path, but only to the page that it styles.
            Ok(build) if build.input.source.starts_with(crate::sheets::STYLE) => {
                hash_of(self.checkout().portable_text(&build.compiled.code))
            }
            Ok(build) => hash_of((build.code_hash, build.input.node_interop, build.input.external)),
            Err(failure) => hash_of((file_hash, &failure.message)),
        };
        let links = targets.iter().map(|target| target.as_ref().map(|it| it.handle)).collect();
        let (layout, counting_stamp) = (self.layout(), self.counting_stamp(module));
        Version { hash: hash_of((own, links_hash)), links_hash, links, build, file_hash, layout, counting_stamp, facts }
    }

    fn build(
        &self,
        module: &Module,
        mut input: Input,
        previous: Option<&Arc<Build>>,
        facts: &mut Vec<Fact>,
    ) -> Result<Arc<Build>, Failure> {
        let key = hash_of(&input);
        if let Some(previous) = previous.filter(|previous| previous.key == key) {
            return Ok(previous.clone());
        }
        let slot = module.slot(input.counting.is_some());
        let compiled = if module.is_native() {
            Compiled {
                format: Format::Native,
                code: String::new(),
                requests: Vec::new(),
                outline: None,
                counters: None,
            }
        } else if let Some(compiled) = self.cache.get(COMPILED, slot, key) {
            compiled
        } else {
            let compiled = match compile(&input) {
                Err(failure) if failure.name == STANDARD_DECORATORS && !input.has_lowered_decorators => {
                    return self.build(module, self.lower_decorators(module, input, facts)?, previous, facts);
                }
                outcome => outcome?,
            };
            self.cache.put(COMPILED, slot, key, &compiled);
            compiled
        };
        let code_hash = hash_bytes(compiled.code.as_bytes());
        if compiled.format == Format::Script && input.probes.is_none() && compiled.body().starts_with(&input.source) {
            // Most dependencies are only wrapped, so their positions need no mapping and their text no second copy.
            input.source = String::new();
        }
        Ok(Arc::new(Build { key, input, compiled, code_hash, locator: OnceLock::new(), pieces: OnceLock::new() }))
    }
}
