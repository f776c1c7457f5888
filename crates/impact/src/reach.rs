//! From the functions that ran to every part of the project's modules that they could have read.

use std::collections::BTreeSet;

use greenroom_disk::Hash;
use greenroom_modules::{Need, Outline};
use greenroom_protocol::Handle;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// A set of one module's parts.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Parts(Vec<u8>);

impl Parts {
    /// Returns whether the part is new to the set.
    pub fn insert(&mut self, part: u32) -> bool {
        let (byte, was_there) = (part as usize / 8, self.contains(part));
        self.0.resize(self.0.len().max(byte + 1), 0);
        self.0[byte] |= 1 << (part % 8);
        !was_there
    }

    pub fn contains(&self, part: u32) -> bool {
        self.0.get(part as usize / 8).is_some_and(|byte| byte & (1 << (part % 8)) != 0)
    }
}

/// One of the project's modules, as a unit evaluated it.
pub struct Ran<'r> {
    pub handle: Handle,
    pub outline: &'r Outline,
    pub links: &'r [Option<Handle>],
    pub hits: &'r [u8],
}

pub struct Reach {
    /// For each module, in the order given.
    pub parts: Vec<Parts>,
    /// The keys of exports that some module was asked for and did not have. Adding one could change an import.
    pub missed: BTreeSet<Hash>,
}

pub fn reach(modules: &[Ran], exposed: &[Handle]) -> Reach {
    let mut search = Search {
        modules,
        places: modules.iter().enumerate().map(|(place, module)| (module.handle, place)).collect(),
        reach: Reach { parts: vec![Parts::default(); modules.len()], missed: BTreeSet::new() },
        pending: Vec::new(),
        starred: FxHashSet::default(),
    };
    for (place, module) in modules.iter().enumerate() {
        search.mark(place, Outline::IMPORT);
        module.hits.iter().zip(0..).filter(|(hit, _)| **hit != 0).for_each(|(_, part)| search.mark(place, part));
    }
    for handle in exposed {
        if let Some(&place) = search.places.get(handle) {
            search.mark(place, Outline::EXPORTS);
        }
    }
    while let Some((place, part)) = search.pending.pop() {
        for need in &modules[place].outline.parts[part as usize].needs {
            match *need {
                Need::Part(other) => search.mark(place, other),
                Need::Export { request, key } => search.export(place, request, key),
                Need::Namespace { request } => {
                    search.target(place, request).into_iter().for_each(|target| search.mark(target, Outline::EXPORTS));
                }
            }
        }
    }
    search.reach
}

struct Search<'s> {
    modules: &'s [Ran<'s>],
    places: FxHashMap<Handle, usize>,
    reach: Reach,
    pending: Vec<(usize, u32)>,
    starred: FxHashSet<(usize, Hash)>,
}

impl Search<'_> {
    fn mark(&mut self, place: usize, part: u32) {
        if self.reach.parts[place].insert(part) {
            self.pending.push((place, part));
        }
    }

    /// Absent for a module that was mocked, or that counts as a whole.
    fn target(&self, place: usize, request: u32) -> Option<usize> {
        self.places.get(&(*self.modules[place].links.get(request as usize)?)?).copied()
    }

    fn export(&mut self, importer: usize, request: u32, key: Hash) {
        let Some(place) = self.target(importer, request) else { return };
        let outline = self.modules[place].outline;
        if let Some(part) = outline.export(key) {
            return self.mark(place, part);
        }
        self.reach.missed.insert(key);
        if !outline.stars.is_empty() && self.starred.insert((place, key)) {
            outline.stars.iter().for_each(|star| self.export(place, *star, key));
        }
    }
}
