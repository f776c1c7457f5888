//! A cache of bounded size.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Keeps what was used in this generation or the last. A generation ends when its entries reach a certain weight.
pub struct Recent<K, V> {
    new: FxHashMap<K, (V, usize)>,
    old: FxHashMap<K, (V, usize)>,
    weight: usize,
    generation_weight: usize,
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub fn new(generation_weight: usize) -> Self {
        Self { new: FxHashMap::default(), old: FxHashMap::default(), weight: 0, generation_weight }
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        if let Some((value, _)) = self.new.get(key) {
            return Some(value.clone());
        }
        let (key, (value, weight)) = self.old.remove_entry(key)?;
        Some(self.insert(key, value, weight))
    }

    pub fn insert(&mut self, key: K, value: V, weight: usize) -> V {
        if self.weight >= self.generation_weight {
            (self.old, self.weight) = (std::mem::take(&mut self.new), 0);
        }
        self.weight += weight;
        self.new.insert(key, (value.clone(), weight));
        value
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.generation_weight);
    }
}
