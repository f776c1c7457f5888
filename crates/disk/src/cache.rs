//! The disposable cache. A damaged entry is a miss, and a write that fails is forgotten.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::pack::Pack;
use crate::{Checkout, Hash, hash_bytes, hash_of};

const DAY: u64 = 24 * 3600;
const BYTES_PER_SHELF: u64 = 1 << 30;

/// Each entry has a slot, which names what it is about, and a key, which names all that it was made from.
/// A slot holds only its newest entry, so the cache does not grow with the number of edits.
#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    checkout: Checkout,
    /// Stands for the build of greenroom, whose entries no other build reads.
    build: Hash,
    shelves: Arc<Mutex<Vec<(Shelf, Pack)>>>,
}

/// One kind of entry.
#[derive(Clone, Copy, PartialEq)]
pub struct Shelf {
    pub name: &'static str,
    /// How long after it was written an entry may be dropped.
    pub days: u64,
}

impl Cache {
    /// The cache of the project at `root`.
    pub fn new(root: &Path, build: Hash) -> Self {
        Self { folder: root.join(".greenroom/cache"), checkout: Checkout::around(root), build, shelves: Arc::default() }
    }

    pub fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    pub fn get<T: DeserializeOwned>(&self, shelf: Shelf, slot: Hash, key: Hash) -> Option<T> {
        postcard::from_bytes(&self.get_bytes(shelf, slot, key)?).ok()
    }

    pub fn put(&self, shelf: Shelf, slot: Hash, key: Hash, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.put_bytes(shelf, slot, key, &bytes);
        }
    }

    /// Whether the slot holds an entry, under whatever key.
    pub fn has(&self, shelf: Shelf, slot: Hash) -> bool {
        self.pack(shelf).find(slot).is_some()
    }

    pub fn get_bytes(&self, shelf: Shelf, slot: Hash, key: Hash) -> Option<Vec<u8>> {
        let (file, entry) = self.pack(shelf).find(slot)?;
        let mut bytes = entry.read(&file).ok()?;
        let (value, seal) = bytes.split_last_chunk()?;
        let length = (*seal == self.seal(key, value)).then_some(value.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    pub fn put_bytes(&self, shelf: Shelf, slot: Hash, key: Hash, value: &[u8]) {
        let (seal, mut pack) = (self.seal(key, value), self.pack(shelf));
        if pack.is_new() {
            let _ = Self::make_folder(&self.folder);
        }
        let _ = pack.append(slot, &[value, &seal], now());
    }

    /// The project's own folder is never made, or a server would bring back a project that was deleted.
    pub fn make_folder(folder: &Path) -> std::io::Result<()> {
        folder.ancestors().nth(2).map(fs::metadata).transpose()?;
        fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
    }

    /// Bounds each shelf in age and size, and notices one that has been deleted.
    pub fn tidy(&self) {
        for (shelf, pack) in self.shelves.lock().iter_mut() {
            pack.compact(now().saturating_sub(shelf.days * DAY), BYTES_PER_SHELF);
        }
    }

    fn pack(&self, shelf: Shelf) -> MappedMutexGuard<'_, Pack> {
        MutexGuard::map(self.shelves.lock(), |shelves| {
            let index = shelves.iter().position(|(open, _)| *open == shelf).unwrap_or_else(|| {
                shelves.push((shelf, Pack::open(self.folder.join(shelf.name))));
                shelves.len() - 1
            });
            &mut shelves[index].1
        })
    }

    fn seal(&self, key: Hash, value: &[u8]) -> [u8; 8] {
        hash_of((self.build, key, hash_bytes(value))).to_le_bytes()
    }
}

fn now() -> u64 {
    crate::since_epoch().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHELF: Shelf = Shelf { name: "shelf", days: 1 };

    #[test]
    fn any_damage_is_a_miss_and_the_shelf_goes_on_working() {
        let root = tempfile::tempdir().unwrap();
        let open = || Cache::new(root.path(), 1);
        open().put(SHELF, 2, 3, &"value");
        assert_eq!(open().get::<String>(SHELF, 2, 3).as_deref(), Some("value"));
        assert_eq!(open().get::<String>(SHELF, 2, 4), None);
        let path = open().folder.join(SHELF.name);
        let whole = fs::read(&path).unwrap();
        for index in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped[..], &whole[..index]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(open().get::<String>(SHELF, 2, 3), None);
                open().put(SHELF, 5, 5, &index);
                assert_eq!(open().get(SHELF, 5, 5), Some(index));
            }
        }
    }

    #[test]
    fn a_shelf_does_not_grow_with_the_number_of_writes() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), 1);
        for round in 0..200 {
            cache.put_bytes(SHELF, round % 2, round, &[round as u8; 50_000]);
            cache.tidy();
            assert!(cache.folder.join(SHELF.name).metadata().unwrap().len() < 2 << 20);
        }
        assert_eq!(cache.get_bytes(SHELF, 0, 198), Some(vec![198; 50_000]));
    }
}
