//! One file of entries that only grows, since thousands of small files cost more to open than to read.
//!
//! Any number of processes may append at once. Each reads what was there when it opened the file, and what it
//! has added itself.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Hash, hash_bytes};

/// The slot, the length, the time of writing, and a hash of those three.
type Header = [[u8; 8]; 4];
const HEADER: u64 = size_of::<Header>() as u64;

pub struct Pack {
    path: PathBuf,
    /// Absent until there is something to read or write.
    file: Option<Arc<File>>,
    /// The newest entry of each slot.
    index: FxHashMap<Hash, Entry>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    start: u64,
    length: u64,
    /// Seconds since the Unix epoch.
    written: u64,
}

impl Entry {
    pub fn read(self, file: &File) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        file.read_exact_at(&mut bytes, self.start).map(|()| bytes)
    }
}

impl Pack {
    pub fn open(path: PathBuf) -> Self {
        let file = File::options().read(true).append(true).open(&path).or_else(|_| File::open(&path)).ok();
        let mut pack = Self { path, file: file.map(Arc::new), index: FxHashMap::default() };
        let Some(file) = pack.file.clone() else { return pack };
        let (size, mut offset) = (pack.size(), 0);
        let mut header = Header::default();
        while file.read_exact_at(header.as_flattened_mut(), offset).is_ok() {
            let [slot, length, written, check] = header.map(u64::from_le_bytes);
            if check != hash_bytes(header[..3].as_flattened()) || length > size.saturating_sub(offset + HEADER) {
                break;
            }
            pack.index.insert(slot, Entry { start: offset + HEADER, length, written });
            offset += HEADER + length;
        }
        // Nothing after a damaged entry could ever be found.
        if offset < size {
            pack.rewrite(|_| true);
        }
        pack
    }

    pub fn find(&self, slot: Hash) -> Option<(Arc<File>, Entry)> {
        Some((self.file.clone()?, *self.index.get(&slot)?))
    }

    pub fn append(&mut self, slot: Hash, parts: &[&[u8]], written: u64) -> io::Result<()> {
        let mut file = match &self.file {
            Some(file) => &**file,
            None => self.file.insert(Arc::new(File::options().read(true).append(true).create(true).open(&self.path)?)),
        };
        let length = parts.iter().map(|part| part.len() as u64).sum();
        let mut header = [slot, length, written, 0].map(u64::to_le_bytes);
        header[3] = hash_bytes(header[..3].as_flattened()).to_le_bytes();
        // One write, so that another process's entry cannot land in the middle of it.
        file.write_all(&[&[header.as_flattened()], parts].concat().concat())?;
        self.index.insert(slot, Entry { start: file.stream_position()?.saturating_sub(length), length, written });
        Ok(())
    }

    pub fn is_new(&self) -> bool {
        self.file.is_none()
    }

    /// Drops entries from before `oldest`, and the oldest beyond `limit` bytes, once that would free much.
    pub fn compact(&mut self, oldest: u64, limit: u64) {
        let inode = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|metadata| metadata.ino());
        if inode(self.path.metadata()) != self.file.as_ref().and_then(|file| inode(file.metadata())) {
            *self = Self::open(self.path.clone());
        }
        let recent = self.index.values().filter(|entry| entry.written >= oldest);
        let (size, wanted) = (self.size(), recent.map(|entry| HEADER + entry.length).sum::<u64>());
        if size > limit || size > 2 * wanted + (1 << 20) {
            let mut room = limit / 2;
            self.rewrite(|entry| {
                room = room.saturating_sub(HEADER + entry.length);
                entry.written >= oldest && room > 0
            });
        }
    }

    fn size(&self) -> u64 {
        self.file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |metadata| metadata.len())
    }

    /// `keep` is asked about each entry, newest first.
    fn rewrite(&mut self, mut keep: impl FnMut(&Entry) -> bool) {
        let mut entries: Vec<_> = self.index.drain().collect();
        entries.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.start));
        entries.retain(|(_, entry)| keep(entry));
        let _ = fs::remove_file(&self.path);
        let Some(old) = self.file.take() else { return };
        for (slot, entry) in entries.into_iter().rev() {
            let _ = entry.read(&old).and_then(|bytes| self.append(slot, &[&bytes], entry.written));
        }
    }
}
