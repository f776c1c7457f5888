//! Values that many results share. Each is stored once, under its hash, and judged once for each epoch.

use std::sync::Arc;

use greenroom_disk::{Cache, Hash, Shelf};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// An entry is written again on each day that a result is made with it, so it outlasts that result.
const BASES: Shelf = Shelf { name: "bases", days: 9 };

pub struct Shared<T, Verdict> {
    cache: Cache,
    entries: FxHashMap<Hash, Entry<T, Verdict>>,
}

struct Entry<T, Verdict> {
    value: Option<Arc<T>>,
    verdict: Option<(u64, Verdict)>,
    /// The day on which this process last wrote it, which keeps it from being swept.
    written: Option<u64>,
}

impl<T: Serialize + DeserializeOwned, Verdict> Shared<T, Verdict> {
    pub fn new(cache: Cache) -> Self {
        Self { cache, entries: FxHashMap::default() }
    }

    pub fn put(&mut self, hash: Hash, now: u64, make: impl FnOnce() -> T) {
        let entry = self.entries.entry(hash).or_insert(Entry { value: None, verdict: None, written: None });
        let value = entry.value.get_or_insert_with(|| Arc::new(make()));
        if entry.written.replace(now / 86_400) != Some(now / 86_400) {
            self.cache.put(BASES, hash, hash, value);
        }
    }

    pub fn get(&mut self, hash: Hash) -> Option<Arc<T>> {
        self.entry(hash).value.clone()
    }

    /// Absent if the value has been lost.
    pub fn judge(&mut self, hash: Hash, epoch: u64, judge: impl FnOnce(&T) -> Verdict) -> Option<(&T, &Verdict)> {
        let entry = self.entry(hash);
        let value = entry.value.as_deref()?;
        if entry.verdict.as_ref().is_none_or(|(judged, _)| *judged != epoch) {
            entry.verdict = Some((epoch, judge(value)));
        }
        Some((value, &entry.verdict.as_ref()?.1))
    }

    /// Forgets what has not been needed lately. It is still on disk.
    pub fn trim(&mut self, before_epoch: u64) {
        self.entries.retain(|_, entry| entry.verdict.as_ref().is_none_or(|(judged, _)| *judged >= before_epoch));
    }

    fn entry(&mut self, hash: Hash) -> &mut Entry<T, Verdict> {
        self.entries.entry(hash).or_insert_with(|| Entry {
            value: self.cache.get(BASES, hash, hash),
            verdict: None,
            written: None,
        })
    }
}
