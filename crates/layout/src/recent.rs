//! A cache of bounded size.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Keeps what was used in this generation or the last.
pub struct Recent<K, V> {
    new: FxHashMap<K, V>,
    old: FxHashMap<K, V>,
    generation_size: usize,
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub fn new(generation_size: usize) -> Self {
        Self { new: FxHashMap::default(), old: FxHashMap::default(), generation_size }
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        if let Some(value) = self.new.get(key) {
            return Some(value.clone());
        }
        let (key, value) = self.old.remove_entry(key)?;
        Some(self.insert(key, value))
    }

    pub fn insert(&mut self, key: K, value: V) -> V {
        if self.new.len() >= self.generation_size {
            self.old = std::mem::take(&mut self.new);
        }
        self.new.insert(key, value.clone());
        value
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.generation_size);
    }
}
