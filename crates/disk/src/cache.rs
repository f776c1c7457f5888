//! The disposable cache. A damaged entry is a miss, and a write that fails is forgotten.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Hash, hash_bytes, hash_of};

/// Each entry has a slot, which names what it is about, and a key, which names all that it was made from.
/// A slot holds only its newest entry, so the cache does not grow with the number of edits.
#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    /// Stands for the build of greenroom, whose entries no other build reads.
    build: Hash,
}

impl Cache {
    pub fn new(folder: PathBuf, build: Hash) -> Self {
        Self { folder, build }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get<T: DeserializeOwned>(&self, shelf: &str, slot: Hash, key: Hash) -> Option<T> {
        postcard::from_bytes(&self.get_bytes(shelf, slot, key)?).ok()
    }

    pub fn put(&self, shelf: &str, slot: Hash, key: Hash, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.put_bytes(shelf, slot, key, &bytes);
        }
    }

    pub fn get_bytes(&self, shelf: &str, slot: Hash, key: Hash) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(shelf, slot)).ok()?;
        let (value, seal) = bytes.split_last_chunk()?;
        let length = (*seal == self.seal(key, value)).then_some(value.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    /// A reader that meets a half-written entry finds its seal broken, so no rename is needed.
    pub fn put_bytes(&self, shelf: &str, slot: Hash, key: Hash, value: &[u8]) {
        let path = self.path(shelf, slot);
        let file = fs::File::create(&path).or_else(|_| self.create_shelf(shelf).and_then(|()| fs::File::create(&path)));
        let _ = file.and_then(|mut file| file.write_all(&[value, &self.seal(key, value)].concat()));
    }

    /// Removes a shelf's entries that are too old, and then its oldest until it is small enough.
    pub fn sweep(&self, shelf: &str, age: Duration, bytes: u64) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> =
            fs::read_dir(self.folder.join(shelf)).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        let mut total = 0;
        for (elapsed, size, path) in entries {
            total += size;
            if elapsed > age || total > bytes {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// Makes a folder in the cache, which ignores itself in git.
    pub fn create_shelf(&self, shelf: &str) -> std::io::Result<()> {
        fs::create_dir_all(self.folder.join(shelf))?;
        fs::write(self.folder.join(".gitignore"), "*\n")
    }

    fn path(&self, shelf: &str, slot: Hash) -> PathBuf {
        self.folder.join(format!("{shelf}/{slot:016x}"))
    }

    fn seal(&self, key: Hash, value: &[u8]) -> [u8; 8] {
        hash_of((self.build, key, hash_bytes(value))).to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_with_any_byte_damaged_or_missing_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().join("cache"), 1);
        cache.put("shelf", 2, 3, &"value");
        assert_eq!(cache.get::<String>("shelf", 2, 3).as_deref(), Some("value"));
        assert_eq!(cache.get::<String>("shelf", 2, 4), None);
        let whole = fs::read(cache.path("shelf", 2)).unwrap();
        for index in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped[..], &whole[..index]] {
                fs::write(cache.path("shelf", 2), damaged).unwrap();
                assert_eq!(cache.get::<String>("shelf", 2, 3), None);
            }
        }
    }
}
