//! All that one result rests on, and the check of it against the present.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use greenroom_disk::{Cache, Checkout, Hash, hash_of};
use greenroom_modules::{Module, Version};
use greenroom_protocol::{Grounds, Handle, Seen};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::input::{Input, Inputs, ModuleKey, Observer, Present, Witnessed};
use crate::reach::{Parts, Ran, reach};
use crate::shared::Shared;

/// What a unit was seen to use.
#[derive(Default)]
pub struct Trace<'t> {
    /// The modules that it evaluated, in the versions that it was given.
    pub modules: Vec<(Arc<Module>, Arc<Version>)>,
    /// The probes of those that have them, one after another.
    pub hits: &'t [u8],
    pub exposed: &'t [Handle],
    /// The modules that its worker keeps loaded for it, such as jsdom.
    pub resident: &'t [(Arc<Module>, Arc<Version>)],
    pub inputs: Vec<(Input, Hash)>,
    pub shared: &'t [Arc<Inputs>],
    pub seen: Seen,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// Each of the project's modules, by its print, with the parts of it that were reached.
    uses: Vec<(Hash, Parts)>,
    missed: Vec<Hash>,
    groups: Vec<Hash>,
    inputs: Vec<Witnessed>,
    /// Only the hashes of values are kept, since they may be secrets.
    env: Vec<(String, Hash)>,
    env_names: Option<Hash>,
}

impl Basis {
    pub(crate) fn has_dead_end(&self) -> bool {
        self.inputs.iter().any(Witnessed::is_dead_end)
    }

    /// The hash of each print and group, with whether it is a group.
    pub(crate) fn code(&self) -> impl Iterator<Item = (Hash, bool)> {
        self.uses.iter().map(|(hash, _)| (*hash, false)).chain(self.groups.iter().map(|hash| (*hash, true)))
    }
}

/// One version of a module: enough to tell later which of its parts have changed.
#[derive(Serialize, Deserialize)]
struct Print {
    module: ModuleKey,
    version: Hash,
    links: Hash,
    /// Each part's key, hash and name.
    parts: Vec<(Hash, Hash, String)>,
}

enum Drift {
    None,
    /// It no longer compiles, or its imports lead elsewhere.
    Whole(&'static str),
    Parts {
        changed: Vec<u32>,
        added: Vec<(Hash, String)>,
    },
}

/// Dependencies, which come in much the same sets for all of a project's tests.
type Group = Vec<Witnessed>;

pub(crate) struct Bases {
    prints: Shared<Print, Drift>,
    groups: Shared<Group, Option<String>>,
    observer: Observer,
    checkout: Checkout,
}

/// Stands for which environment variables there are.
pub fn names_hash(env: &BTreeMap<String, String>) -> Hash {
    // Shells set these afresh for each command.
    hash_of(env.keys().filter(|name| !matches!(name.as_str(), "_" | "OLDPWD" | "SHLVL")).collect::<Vec<_>>())
}

impl Bases {
    pub fn new(cache: &Cache) -> Self {
        Self {
            prints: Shared::new(cache.clone()),
            groups: Shared::new(cache.clone()),
            observer: Observer::default(),
            checkout: cache.checkout().clone(),
        }
    }

    pub fn trim(&mut self, before_epoch: u64) {
        self.prints.trim(before_epoch);
        self.groups.trim(before_epoch);
    }

    pub fn basis(&mut self, trace: Trace, present: &Present) -> Basis {
        let (mut own, mut whole, mut ran, mut hits) = (Vec::new(), Vec::new(), Vec::new(), trace.hits);
        for entry @ (module, version) in &trace.modules {
            let Some(outline) = version.outline() else {
                whole.push(entry);
                continue;
            };
            let own_hits;
            (own_hits, hits) = hits.split_at(outline.parts.len().min(hits.len()));
            ran.push(Ran { handle: module.handle, outline, links: &version.links, hits: own_hits });
            own.push(entry);
        }
        let reach = reach(&ran, trace.exposed);
        let prints = own.into_iter().map(|(module, version)| self.print(module, version, present.now));
        let uses = prints.zip(reach.parts).collect();
        let groups = [whole, trace.resident.iter().collect()].into_iter().filter(|group| !group.is_empty());
        let mut groups: Vec<_> = groups.map(|group| self.group(&group, present.now)).collect();
        for Inputs { hash, list } in trace.shared.iter().map(Arc::as_ref) {
            self.groups.put(*hash, present.now, || list.clone());
            groups.push(*hash);
        }
        Basis {
            uses,
            missed: reach.missed.into_iter().collect(),
            groups,
            inputs: trace.inputs.into_iter().map(|it| Witnessed::new(it, &self.checkout)).collect(),
            env: trace.seen.env.iter().map(|name| (name.clone(), hash_of(present.env.get(name)))).collect(),
            env_names: trace.seen.env_names.then(|| names_hash(present.env)),
        }
    }

    fn print(&mut self, module: &Module, version: &Version, now: u64) -> Hash {
        let hash = hash_of((module.key_hash, version.hash));
        self.prints.put(hash, now, || {
            let parts = version
                .outline()
                .iter()
                .flat_map(|it| &it.parts)
                .map(|it| (it.key, it.hash, it.name.clone()))
                .collect();
            let module = (module.graph.name.clone(), self.checkout.portable(&module.id).into_owned());
            Print { module, version: version.hash, links: version.links_hash, parts }
        });
        hash
    }

    fn group(&mut self, modules: &[&(Arc<Module>, Arc<Version>)], now: u64) -> Hash {
        // A sum, so that the order of loading does not matter.
        let hash =
            modules.iter().fold(0, |sum: Hash, (module, version)| sum.wrapping_add(module.key_hash ^ version.hash));
        let hash = hash_of(("group", hash));
        self.groups.put(hash, now, || {
            modules
                .iter()
                .map(|(module, version)| Witnessed::new((Input::of_module(module), version.hash), &self.checkout))
                .collect()
        });
        hash
    }

    /// The first change that the result rests on, in words.
    pub fn change(&mut self, basis: &Basis, present: &Present) -> Option<String> {
        let (epoch, lost) = (present.modules.disk().epoch(), || Some("its record was lost from the cache".to_owned()));
        for (hash, parts) in &basis.uses {
            let Some((print, drift)) = self.prints.judge(*hash, epoch, |print| drift(print, present)) else {
                return lost();
            };
            let file = || present.relative(&print.module.1);
            match drift {
                Drift::None => {}
                Drift::Whole(how) => return Some(format!("{} {how}", file())),
                Drift::Parts { changed, added } => {
                    if let Some(part) = changed.iter().find(|part| parts.contains(**part)) {
                        return Some(match print.parts[*part as usize].2.as_str() {
                            name if name.contains('`') || name == "a function" => {
                                format!("{name} in {} changed", file())
                            }
                            aspect => format!("{} changed {aspect}", file()),
                        });
                    }
                    if let Some((_, name)) = added.iter().find(|(key, _)| basis.missed.binary_search(key).is_ok()) {
                        return Some(format!("{} gained {name}", file()));
                    }
                }
            }
        }
        for hash in &basis.groups {
            match self.groups.judge(*hash, epoch, |group| self.observer.first_change(group, present)) {
                Some((_, None)) => {}
                Some((_, change)) => return change.clone(),
                None => return lost(),
            }
        }
        if let Some((name, _)) = basis.env.iter().find(|(name, hash)| hash_of(present.env.get(name)) != *hash) {
            return Some(format!("the environment variable {name} changed"));
        }
        if basis.env_names.is_some_and(|hash| hash != names_hash(present.env)) {
            return Some("it lists the environment variables, and one came or went".to_owned());
        }
        self.observer.first_change(&basis.inputs, present)
    }

    /// The modules that a print or a group stands for.
    pub fn modules(&mut self, hash: Hash, is_group: bool) -> Vec<ModuleKey> {
        if !is_group {
            return self.prints.get(hash).map(|print| print.module.clone()).into_iter().collect();
        }
        let module = |it: &Witnessed| if let Input::Module(key) = &it.input { Some(key.clone()) } else { None };
        self.groups.get(hash).iter().flat_map(|group| group.iter()).filter_map(module).collect()
    }

    /// Each path that the result rests on, with the names of the parts of it that were reached, if it has any.
    fn uses(&mut self, basis: &Basis, is_wanted: impl Fn(&str) -> bool) -> BTreeMap<String, BTreeSet<String>> {
        let mut uses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (print, parts) in basis.uses.iter().filter_map(|(hash, parts)| Some((self.prints.get(*hash)?, parts))) {
            if let Some(path) = self.checkout.local(&print.module.1).split('?').next().filter(|path| is_wanted(path)) {
                let reached = print.parts.iter().zip(0..).filter(|(_, part)| parts.contains(*part));
                let names = reached.map(|((.., name), _)| name).filter(|name| name.starts_with('`'));
                uses.entry(path.to_owned()).or_default().extend(names.cloned());
            }
        }
        let groups: Vec<_> = basis.groups.iter().filter_map(|hash| self.groups.get(*hash)).collect();
        let wholes = groups.iter().flat_map(|group| group.iter()).chain(&basis.inputs);
        for path in wholes.filter_map(|it| Some(self.checkout.local(it.input.path()?))).filter(|path| is_wanted(path)) {
            uses.entry(path.into_owned()).or_default();
        }
        uses
    }

    /// What the result uses of a file: the names of its parts, or nothing in particular.
    pub fn use_of(&mut self, basis: &Basis, path: &str) -> Option<Vec<String>> {
        self.uses(basis, |used| used == path).into_values().next().map(Vec::from_iter)
    }

    pub fn grounds(&mut self, basis: &Basis) -> Grounds {
        let (mut files, mut packages) = (Vec::new(), BTreeSet::new());
        for (path, names) in self.uses(basis, |path| path.starts_with('/')) {
            match path.rsplit_once("/node_modules/") {
                Some((_, rest)) => {
                    let name: Vec<_> = rest.split('/').take(1 + usize::from(rest.starts_with('@'))).collect();
                    packages.insert(name.join("/"));
                }
                None => files.push((path, Vec::from_iter(names))),
            }
        }
        let variables = basis.env.iter().map(|(name, _)| name.clone()).collect();
        Grounds { files, packages: Vec::from_iter(packages), variables }
    }
}

fn drift(print: &Print, present: &Present) -> Drift {
    let Some(version) = present.module(&print.module).map(|module| present.modules.version(&module)) else {
        return Drift::Whole("is compiled another way");
    };
    let outline = match version.outline() {
        _ if version.hash == print.version => return Drift::None,
        None => return Drift::Whole("is gone, or does not compile"),
        Some(_) if version.links_hash != print.links => return Drift::Whole("imports other files"),
        Some(outline) => outline,
    };
    let mut today: FxHashMap<_, _> = outline.parts.iter().map(|part| (part.key, part)).collect();
    let changed = print
        .parts
        .iter()
        .zip(0..)
        .filter(|((key, hash, _), _)| today.remove(key).map(|part| part.hash) != Some(*hash));
    let changed = changed.map(|(_, part)| part).collect();
    Drift::Parts { changed, added: today.into_values().map(|part| (part.key, part.name.clone())).collect() }
}
