//! The app's source files, parsed and linked, and kept up to date with the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use greenroom_disk::{ABSENT, Disk, Hash, Watched, hash_bytes, hash_of};
use greenroom_protocol::Aspect;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::conventions::{Conventions, tanstack_id};
use crate::frameworks::provided;
use crate::syntax::{Code, Source, parse};
use crate::walk::{find, is_script};

/// Near the top of each file of a book, which is no part of the app even if it lies among its files.
pub const BOOK_MARK: &str = "Made by greenroom book";
/// A larger file is a bundle or a table of data. It is known by its hash alone.
const LARGEST: usize = 1 << 20;

/// What the analysis needs of the engine.
pub trait Host: Sync {
    fn disk(&self) -> &Disk;
    /// The absolute path that an import leads to.
    fn resolve(&self, importer: &str, specifier: &str) -> Option<String>;
    /// Changes whenever an import may lead somewhere else.
    fn resolution(&self) -> Hash;
    /// The module that the configuration names as the server.
    fn server(&self) -> Option<&str>;
    /// A stylesheet as a page would get it, if it can be built.
    fn stylesheet(&self, path: &str) -> Option<String>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    File(u32),
    Package(Box<str>),
    /// Its name, and its absolute path.
    Asset(Box<str>, Box<str>),
}

pub struct File {
    /// From the root.
    pub path: String,
    pub source: Source,
    /// Where each of the source's requests leads.
    pub targets: Vec<Target>,
    /// Of its text, whichever way its lines end.
    pub hash: Hash,
    /// Whether it is part of the app, and not only imported by it.
    pub is_own: bool,
    pub is_live: bool,
    /// Whether it hands a view to a framework, and whether it makes a Redux store.
    pub mounts: bool,
    configures: bool,
    /// The names of the contexts that it may provide.
    provides: Vec<Box<str>>,
    /// The id of its route, to a router that reads that from the file.
    pub route_id: Option<String>,
    content: Arc<Watched>,
    seen: Option<Hash>,
    starred: OnceLock<Starred>,
}

/// The file behind each name that a file's `export *` bring, and any package among them.
type Starred = (FxHashMap<Box<str>, u32>, Option<Target>);

/// A file keeps its number for good.
#[derive(Default)]
pub struct Files {
    all: Vec<File>,
    numbers: FxHashMap<PathBuf, u32>,
    resolution: Hash,
    /// Stands for what is looked up across all files: the names behind `export *`, the store, the server, the
    /// providers and the conventions.
    shape: Hash,
    store: Option<u32>,
    /// The one file that provides each context, if there is only one.
    providers: BTreeMap<Box<str>, Option<u32>>,
    pub server: Option<u32>,
    pub conventions: Conventions,
}

fn store_call(code: &Code) -> bool {
    code.callee_name().is_some_and(|name| matches!(name, "configureStore" | "legacy_createStore"))
}

impl File {
    /// Says whether it has changed.
    fn read(&mut self, disk: &Disk) -> bool {
        if self.seen == Some(disk.hash(&self.content)) {
            return false;
        }
        let (bytes, seen) = disk.read(&self.content);
        let bytes = bytes.unwrap_or_default();
        let text = greenroom_disk::text(&bytes).replace("\r\n", "\n");
        (self.seen, self.hash) = (Some(seen), hash_bytes(text.as_bytes()));
        self.source = match text.len() > LARGEST {
            _ if text.strip_prefix("/* ").is_some_and(|rest| rest.starts_with(BOOK_MARK)) => Source::default(),
            true => parse("large.js", &format!("export default large('{:016x}')", self.hash)),
            false => parse(&self.path, &text),
        };
        let mounts = |code: &Code| matches!(code.callee_name(), Some("render" | "hydrate" | "hydrateRoot" | "mount"));
        let is_framework =
            |name: &str| ["react-dom", "preact", "solid-js/web", "vue"].iter().any(|it| name.starts_with(it));
        let has = |test: fn(&Code) -> bool| self.source.body.iter().any(|code| code.any(&mut |it| test(it)));
        self.mounts = self.source.requests.iter().any(|it| is_framework(it)) && has(mounts);
        self.configures = self.source.requests.iter().any(|it| it.contains("redux")) && has(store_call);
        self.provides.clear();
        self.source.body.iter().for_each(|code| code.walk(&mut |it| self.provides.extend(provided(it).map(Box::from))));
        let is_route = self.source.requests.iter().any(|it| it.starts_with("@tanstack/") && it.ends_with("router"));
        let call = is_route.then(|| self.source.find(|it| tanstack_id(it).is_some())).flatten();
        self.route_id = call.and_then(tanstack_id).map(str::to_owned);
        true
    }
}

impl Files {
    pub fn get(&self, file: u32) -> &File {
        &self.all[file as usize]
    }

    pub fn number(&self, path: &Path) -> Option<u32> {
        self.numbers.get(path).copied().filter(|file| self.get(*file).is_live)
    }

    pub fn live(&self) -> impl Iterator<Item = (u32, &File)> {
        (0..).zip(&self.all).filter(|(_, file)| file.is_live)
    }

    fn add(&mut self, root: &Path, path: PathBuf, disk: &Disk) -> u32 {
        *self.numbers.entry(path).or_insert_with_key(|path| {
            let shared = root.ancestors().position(|folder| path.starts_with(folder)).unwrap_or_default();
            let inside = root.ancestors().nth(shared).and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
            self.all.push(File {
                path: "../".repeat(shared) + &inside.to_string_lossy(),
                source: Source::default(),
                targets: Vec::new(),
                hash: ABSENT,
                is_own: false,
                is_live: false,
                mounts: false,
                configures: false,
                provides: Vec::new(),
                route_id: None,
                content: disk.watch(Aspect::Content, path),
                seen: None,
                starred: OnceLock::new(),
            });
            self.all.len() as u32 - 1
        })
    }

    /// Gives the files that have changed, or nothing if any result may have.
    pub fn refresh(&mut self, root: &Path, host: &dyn Host) -> Option<FxHashSet<u32>> {
        let (disk, has_moved) =
            (host.disk(), std::mem::replace(&mut self.resolution, host.resolution()) != host.resolution());
        self.all.iter_mut().for_each(|file| (file.is_own, file.is_live) = (false, false));
        let mut wave: FxHashSet<u32> = find(root).into_iter().map(|path| self.add(root, path, disk)).collect();
        wave.iter().for_each(|file| self.all[*file as usize].is_own = true);
        let mut changed = FxHashSet::default();
        while !wave.is_empty() {
            let files = self.all.par_iter_mut().enumerate().filter(|(number, _)| wave.contains(&(*number as u32)));
            let resolve = |(number, file): (usize, &mut File)| {
                file.is_live = true;
                let is_new = file.read(disk);
                let importer = file.content.path.to_string_lossy();
                let paths = || file.source.requests.iter().map(|it| host.resolve(&importer, it)).collect::<Vec<_>>();
                (is_new || has_moved).then(|| (number, is_new, paths()))
            };
            for (number, is_new, paths) in files.filter_map(resolve).collect::<Vec<_>>() {
                let requests = self.all[number].source.requests.clone();
                let targets: Vec<_> =
                    requests.into_iter().zip(paths).map(|(it, path)| self.target(root, it, path, disk)).collect();
                changed.extend((is_new || targets != self.all[number].targets).then_some(number as u32));
                self.all[number].targets = targets;
            }
            let targets = wave.iter().flat_map(|file| &self.get(*file).targets);
            wave = targets
                .filter_map(|it| if let Target::File(file) = it { Some(*file) } else { None })
                .filter(|it| !self.get(*it).is_live)
                .collect();
        }
        // A file that comes back is read and linked afresh.
        self.all
            .iter_mut()
            .filter(|file| !file.is_live)
            .for_each(|file| (file.seen, file.source) = (None, Source::default()));
        self.store = self
            .live()
            .filter(|(_, file)| file.configures)
            .min_by_key(|(_, file)| &file.path)
            .map(|(number, _)| number);
        self.server = host.server().and_then(|path| self.number(Path::new(path)));
        let mut providers = BTreeMap::new();
        for (number, name) in self.live().flat_map(|(number, file)| file.provides.iter().map(move |it| (number, it))) {
            providers.entry(name.clone()).or_insert(Some(number)).take_if(|first| *first != number);
        }
        self.providers = providers;
        self.conventions = Conventions::of(root, self);
        let shape = self.shape();
        if std::mem::replace(&mut self.shape, shape) == shape {
            return Some(changed);
        }
        self.all.iter_mut().for_each(|file| _ = file.starred.take());
        None
    }

    fn target(&mut self, root: &Path, specifier: Box<str>, path: Option<String>, disk: &Disk) -> Target {
        let name = || specifier.rsplit('/').next().unwrap_or_default().into();
        match path.filter(|path| path.starts_with('/')) {
            Some(path) if path.ends_with("css") || path.ends_with(".sass") || path.ends_with(".less") => {
                Target::Asset(name(), path.into())
            }
            Some(path) if path.contains("/node_modules/") => Target::Package(specifier),
            Some(path) if is_script(Path::new(&path)) || path.ends_with(".json") => {
                Target::File(self.add(root, path.into(), disk))
            }
            // An image, or a file that is not there, goes by its name alone, since its importer may move.
            _ if specifier.starts_with('.') => Target::Package(name()),
            _ => Target::Package(specifier),
        }
    }

    fn shape(&self) -> Hash {
        let stars =
            self.live().flat_map(|(number, file)| file.source.stars.iter().map(move |it| (number, &file.targets[*it])));
        let star = |(number, target): (u32, &Target)| match target {
            Target::File(file) => {
                self.get(*file).source.exports.keys().fold(hash_of((number, file)), |all, it| all ^ hash_of((file, it)))
            }
            other => hash_of((number, other)),
        };
        hash_of((stars.map(star).collect::<Vec<_>>(), self.store, self.server, &self.providers, &self.conventions))
    }

    /// The file or package that has one of a file's exports.
    pub fn exporter(&self, file: u32, name: &str) -> Option<Target> {
        if self.get(file).source.exports.contains_key(name) {
            return Some(Target::File(file));
        }
        let (names, package) = self.get(file).starred.get_or_init(|| {
            let (mut names, mut package, mut seen, mut pending) =
                (FxHashMap::default(), None, FxHashSet::default(), vec![file]);
            while let Some(next) = pending.pop() {
                let File { source, targets, .. } = self.get(next);
                source
                    .exports
                    .keys()
                    .filter(|it| next != file && &***it != "default")
                    .for_each(|it| _ = names.entry(it.clone()).or_insert(next));
                for target in source.stars.iter().rev().map(|request| &targets[*request]) {
                    match target {
                        Target::File(inner) => pending.extend(seen.insert(*inner).then_some(inner)),
                        other => package = Some(other.clone()),
                    }
                }
            }
            (names, package)
        });
        names.get(name).map(|file| Target::File(*file)).or_else(|| package.clone())
    }

    pub fn provider(&self, context: &str) -> Option<u32> {
        *self.providers.get(context)?
    }

    /// The call that makes the app's Redux store.
    pub fn redux_store(&self) -> Option<(u32, &Code)> {
        self.store.zip(self.get(self.store?).source.find(store_call))
    }
}
