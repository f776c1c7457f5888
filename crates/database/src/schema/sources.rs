//! Looks at the files that a template is made from, and keeps what was seen, for results to rest on.

use std::path::{Path, PathBuf};

use greenroom_disk::{ABSENT, Disk, Fact, Hash, hash_of};
use greenroom_protocol::Aspect;

use super::Grounds;

/// A link may lead back up.
const DEPTH_LIMIT: usize = 12;

pub struct Sources<'s> {
    disk: &'s Disk,
    facts: &'s mut Vec<Fact>,
}

pub struct Source {
    pub path: PathBuf,
    pub hash: Hash,
    pub text: String,
    pub is_utf8: bool,
}

impl<'s> Sources<'s> {
    pub fn new(disk: &'s Disk, grounds: &'s mut Grounds) -> Self {
        Self { disk, facts: &mut grounds.facts }
    }

    /// Stands for all that has been seen so far.
    pub fn hash(&self) -> Hash {
        hash_of(&self.facts)
    }

    /// Returns whether the path is there.
    pub fn look(&mut self, aspect: Aspect, path: &Path) -> bool {
        self.facts.push_mut(self.disk.fact(aspect, path)).hash != ABSENT
    }

    pub fn read(&mut self, path: &Path) -> Option<Source> {
        let (bytes, hash) = self.disk.read(&self.disk.watch(Aspect::Content, path));
        self.facts.push(Fact { aspect: Aspect::Content, path: path.to_owned(), hash });
        let bytes = bytes.ok()?;
        let (text, is_utf8) = (greenroom_disk::text(&bytes).into_owned(), str::from_utf8(&bytes).is_ok());
        Some(Source { path: path.to_owned(), hash, text, is_utf8 })
    }

    /// The files in a folder and below it, in order, or the one file that the path is.
    pub fn files(&mut self, path: &Path) -> Vec<PathBuf> {
        let (mut found, mut folders) = (Vec::new(), vec![(path.to_owned(), 0)]);
        while let Some((path, depth)) = folders.pop() {
            if path.is_file() {
                found.push(path);
            } else if depth < DEPTH_LIMIT && self.look(Aspect::Listing, &path) {
                folders.extend(children(&path).map(|child| (child, depth + 1)));
            }
        }
        found.sort_by_cached_key(|path| in_order(path));
        found
    }
}

/// Hidden entries are editors' and version control's.
fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_own = |name: &str| !name.starts_with('.') && name != "node_modules";
    entries.filter(move |entry| is_own(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
}

/// Puts `2_b.sql` before `10_a.sql`.
fn in_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run[0].is_ascii_digit() {
        true => {
            let digits = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
            (digits.len(), digits.to_vec())
        }
        false => (usize::MAX, run.to_vec()),
    };
    runs.map(key).collect()
}
