//! The names of views, props, facts and handlers. To see that one has only been renamed, the model is derived again with its
//! old name, and compared once more.

use greenroom_disk::hash_of;
use greenroom_protocol::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};

/// A name is its own only within the file that it is kept under.
fn key(kind: EntryKind, home: u32, name: &str) -> u64 {
    hash_of((kind, home, name))
}

#[derive(Default)]
pub struct Aliases {
    /// From each name in the source to the one in the baseline, and back.
    old: FxHashMap<u64, String>,
    new: FxHashMap<u64, String>,
    /// For each view, its props' names in the source and in the baseline.
    props: FxHashMap<u64, Vec<(String, String)>>,
    /// The views that are taken as parts of those that hold them.
    inlined: FxHashSet<u64>,
}

impl Aliases {
    /// Says whether it was added: each name takes part once on either side.
    pub fn add(&mut self, kind: EntryKind, home: u32, new: &str, old: &str) -> bool {
        let (new_key, old_key) = (key(kind, home, new), key(kind, home, old));
        let is_free = new != old && !self.old.contains_key(&new_key) && !self.new.contains_key(&old_key);
        if is_free {
            self.old.insert(new_key, old.to_owned());
            self.new.insert(old_key, new.to_owned());
        }
        is_free
    }

    pub fn add_prop(&mut self, home: u32, view: &str, new: &str, old: &str) {
        self.props.entry(key(EntryKind::View, home, view)).or_default().push((new.to_owned(), old.to_owned()));
    }

    pub fn inlining(views: &[(u32, String)]) -> Self {
        Self {
            inlined: views.iter().map(|(home, view)| key(EntryKind::View, *home, view)).collect(),
            ..Self::default()
        }
    }

    pub fn affects(&self, asked: &[u64]) -> bool {
        let is_renamed = |key| self.old.contains_key(key) || self.new.contains_key(key) || self.props.contains_key(key);
        self.old.len() + self.props.len() + self.inlined.len() > 0
            && asked.iter().any(|key| is_renamed(key) || self.inlined.contains(key))
    }

    /// What the source calls something now.
    pub fn current<'n>(&'n self, kind: EntryKind, home: Option<u32>, name: &'n str) -> &'n str {
        home.and_then(|home| self.new.get(&key(kind, home, name))).map_or(name, String::as_str)
    }
}

pub struct Names<'n> {
    aliases: &'n Aliases,
    /// The names that a result rests on.
    pub asked: Vec<u64>,
    counts: FxHashMap<u64, u32>,
}

impl<'n> Names<'n> {
    pub fn new(aliases: &'n Aliases) -> Self {
        Self { aliases, asked: Vec::new(), counts: FxHashMap::default() }
    }

    pub fn alias(&mut self, kind: EntryKind, home: u32, name: &str) -> String {
        let key = key(kind, home, name);
        self.asked.push(key);
        match self.aliases.old.get(&key) {
            Some(old) => old.clone(),
            // Something else stands for this name now.
            None if self.aliases.new.contains_key(&key) => format!("{name}′"),
            None => name.to_owned(),
        }
    }

    pub fn props(&mut self, home: u32, view: &str) -> &'n [(String, String)] {
        let key = key(EntryKind::View, home, view);
        self.asked.push(key);
        self.aliases.props.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn is_inlined(&self, home: u32, view: &str) -> bool {
        !self.aliases.inlined.is_empty() && self.aliases.inlined.contains(&key(EntryKind::View, home, view))
    }

    /// The name, with a number if it has been given before.
    pub fn fresh(&mut self, kind: EntryKind, home: u32, name: &str) -> String {
        let count = self.counts.entry(hash_of((kind, name))).or_default();
        *count += 1;
        let (count, first) = (*count, self.alias(kind, home, name));
        if count == 1 {
            return first;
        }
        let numbered = format!("{name}#{count}");
        match self.alias(kind, home, &numbered) {
            // On a page, this is the same fact in a second copy of its view.
            alias if alias == numbered && kind == EntryKind::Fact => format!("{first}#{count}"),
            alias => alias,
        }
    }
}
