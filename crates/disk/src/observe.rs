//! What each path looks like now, at the cost of one `stat` for each path and epoch.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;
use std::{fs, io};

use greenroom_protocol::Aspect;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::stamp::Stamp;
use crate::{Hash, hash_bytes, hash_of};

/// The hash of a path that is not there.
pub const ABSENT: Hash = 0;

/// Answers are kept until `advance` starts the next epoch, so one command sees one state of the disk.
#[derive(Default)]
pub struct Disk {
    epoch: AtomicU64,
    revision: AtomicU64,
    watched: Mutex<FxHashMap<(Aspect, OsString), Arc<Watched>>>,
}

/// One aspect of one path.
pub struct Watched {
    pub aspect: Aspect,
    pub path: PathBuf,
    /// The metadata of its folder. While that stands the path cannot have come or gone, which spares a `stat`
    /// for each of the many paths that were tried and are not there.
    folder: Option<Arc<Watched>>,
    sight: Mutex<Option<Sight>>,
}

#[derive(Clone, Copy)]
struct Sight {
    epoch: u64,
    hash: Hash,
    /// Absent when no stamp can show that the hash still holds.
    sign: Option<Sign>,
}

/// The stamp, or the lack of one, under which a hash holds.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Own(Option<Stamp>),
    Folder(Option<Stamp>),
}

/// An observation that can be stored, and checked later.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fact {
    pub aspect: Aspect,
    pub path: PathBuf,
    pub hash: Hash,
}

impl Disk {
    pub fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::Acquire)
    }

    /// Rises whenever a file that had been read is found to have other content.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    /// The folders of the paths that have been read, apart from those of dependencies.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let folder = |watched: &Arc<Watched>| match watched.aspect {
            Aspect::Content => watched.path.parent().map(Path::to_owned),
            Aspect::Listing => Some(watched.path.clone()),
            Aspect::Kind | Aspect::Metadata => None,
        };
        let is_own = |watched: &&Arc<Watched>| !watched.path.to_string_lossy().contains("/node_modules/");
        self.watched.lock().values().filter(is_own).filter_map(folder).collect()
    }

    pub fn advance(&self) {
        self.epoch.fetch_add(1, Ordering::AcqRel);
    }

    /// Has another thread look at what the last epoch needed, since this one will most likely need it too.
    pub fn look_ahead(self: &Arc<Self>) {
        let (disk, epoch) = (self.clone(), self.epoch());
        std::thread::spawn(move || {
            let all: Vec<_> = disk.watched.lock().values().filter(|it| it.aspect == Aspect::Content).cloned().collect();
            for watched in all.iter().take_while(|_| disk.epoch() == epoch) {
                if watched.sight.lock().is_some_and(|sight| sight.epoch.wrapping_add(1) == epoch) {
                    disk.sight(watched, epoch);
                }
            }
        });
    }

    pub fn watch(&self, aspect: Aspect, path: &Path) -> Arc<Watched> {
        let key = (aspect, path.as_os_str().to_owned());
        if let Some(watched) = self.watched.lock().get(&key) {
            return watched.clone();
        }
        let folder = path
            .parent()
            .filter(|_| matches!(aspect, Aspect::Kind | Aspect::Content))
            .map(|it| self.watch(Aspect::Metadata, it));
        let watched = Watched { aspect, path: path.to_owned(), folder, sight: Mutex::default() };
        self.watched.lock().entry(key).or_insert(Arc::new(watched)).clone()
    }

    pub fn hash(&self, watched: &Watched) -> Hash {
        self.sight(watched, self.epoch()).hash
    }

    /// Looks again even within an epoch, for a path that running code has only just read.
    pub fn hash_afresh(&self, watched: &Watched) -> Hash {
        for stale in watched.folder.as_deref().into_iter().chain([watched]) {
            if let Some(sight) = &mut *stale.sight.lock() {
                sight.epoch = u64::MAX;
            }
        }
        self.hash(watched)
    }

    /// Whether the path is a file that has been read and now holds something else. Changes nothing.
    pub fn has_changed(&self, path: &Path) -> bool {
        let watched = self.watched.lock().get(&(Aspect::Content, path.as_os_str().to_owned())).cloned();
        watched.and_then(|watched| *watched.sight.lock()).is_some_and(|sight| sight.hash != content(path))
    }

    pub fn fact(&self, aspect: Aspect, path: &Path) -> Fact {
        Fact { aspect, path: path.to_owned(), hash: self.hash(&self.watch(aspect, path)) }
    }

    pub fn holds(&self, fact: &Fact) -> bool {
        self.hash(&self.watch(fact.aspect, &fact.path)) == fact.hash
    }

    /// Reads a watched `Content`. The hash is that of these very bytes, whatever was seen before.
    pub fn read(&self, watched: &Watched) -> (io::Result<Vec<u8>>, Hash) {
        let sign = settled(Stamp::of(&watched.path));
        let bytes = fs::read(&watched.path);
        let hash = bytes.as_deref().map_or(ABSENT, hash_bytes);
        self.keep(watched, &mut watched.sight.lock(), Sight { epoch: self.epoch(), hash, sign });
        (bytes, hash)
    }

    fn sight(&self, watched: &Watched, epoch: u64) -> Sight {
        let mut slot = watched.sight.lock();
        if let Some(sight) = slot.filter(|sight| sight.epoch == epoch) {
            return sight;
        }
        let folder = || match self.sight(watched.folder.as_ref()?, epoch).sign? {
            Sign::Own(stamp) | Sign::Folder(stamp) => Some(Sign::Folder(stamp)),
        };
        let (hash, sign) = match *slot {
            Some(last @ Sight { sign: Some(Sign::Folder(_)), .. }) if last.sign == folder() => (last.hash, last.sign),
            _ if watched.aspect == Aspect::Kind => kind(&watched.path, folder()),
            last => {
                let stamp = Stamp::of(&watched.path);
                match (last, settled(stamp), watched.aspect) {
                    (.., Aspect::Content) if stamp.is_none() => match kind(&watched.path, folder()) {
                        (ABSENT, sign) => (ABSENT, sign),
                        _ => (content(&watched.path), None),
                    },
                    (Some(last), sign @ Some(_), _) if last.sign == sign => (last.hash, sign),
                    (_, sign, Aspect::Content) => (content(&watched.path), sign),
                    (_, sign, Aspect::Listing) => (listing(&watched.path), sign),
                    (_, sign, _) => (stamp.map_or(ABSENT, hash_of), sign),
                }
            }
        };
        self.keep(watched, &mut slot, Sight { epoch, hash, sign })
    }

    fn keep(&self, watched: &Watched, slot: &mut Option<Sight>, sight: Sight) -> Sight {
        if slot.replace(sight).is_some_and(|last| last.hash != sight.hash) && watched.aspect == Aspect::Content {
            self.revision.fetch_add(1, Ordering::AcqRel);
        }
        sight
    }
}

fn settled(stamp: Option<Stamp>) -> Option<Sign> {
    stamp.is_none_or(|stamp| stamp.is_settled_at(SystemTime::now())).then_some(Sign::Own(stamp))
}

/// `folder` must have been taken before this looks at the path.
fn kind(path: &Path, folder: Option<Sign>) -> (Hash, Option<Sign>) {
    match fs::symlink_metadata(path) {
        // What a link points at can change while its folder stands still.
        Ok(link) if link.is_symlink() => {
            (hash_of((fs::read_link(path).ok(), path.metadata().ok().map(|it| it.is_dir()))), None)
        }
        metadata => (metadata.map_or(ABSENT, |metadata| hash_of(metadata.is_dir())), folder),
    }
}

/// Reading a pipe or a device could block or never end, so only regular files have content.
fn content(path: &Path) -> Hash {
    if path.is_file() { fs::read(path).as_deref().map_or(ABSENT, hash_bytes) } else { ABSENT }
}

fn listing(path: &Path) -> Hash {
    let Ok(entries) = fs::read_dir(path) else { return ABSENT };
    let describe = |entry: fs::DirEntry| (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut entries: Vec<_> = entries.flatten().map(describe).collect();
    entries.sort();
    hash_of(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_keeps_size_and_modification_time_is_seen() {
        let folder = tempfile::tempdir().unwrap();
        let (disk, path) = (Disk::default(), folder.path().join("a"));
        for round in 0..200 {
            fs::write(&path, format!("{round:03}")).unwrap();
            fs::File::open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            disk.advance();
            assert_eq!(disk.fact(Aspect::Content, &path).hash, hash_bytes(format!("{round:03}").as_bytes()));
        }
    }

    #[test]
    fn a_path_that_comes_and_goes_is_seen_through_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let (disk, path) = (Disk::default(), folder.path().join("deep/a"));
        std::thread::sleep(std::time::Duration::from_millis(20));
        let absent = disk.fact(Aspect::Kind, &path);
        fs::create_dir_all(&path).unwrap();
        assert!(disk.holds(&absent), "an epoch sees one state of the disk");
        disk.advance();
        assert!(!disk.holds(&absent));
        fs::remove_dir(&path).unwrap();
        disk.advance();
        assert!(disk.holds(&absent));
    }
}
