//! Turns the paths that a command was heard to name into the facts that its template rests on.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use greenroom_disk::{Disk, Fact, Hash};
use greenroom_protocol::Aspect;

/// What belongs to the machine, unless the project is in there too.
const SYSTEM: [&str; 14] = [
    "/bin", "/dev", "/etc", "/lib", "/lib64", "/nix", "/opt", "/proc", "/run", "/sbin", "/sys", "/tmp", "/usr", "/var",
];

pub struct Reads<'r> {
    disk: &'r Disk,
    checkout: &'r Path,
    /// Each as it was just before the command first named it, so that an edit in between cannot pass for what it read.
    seen: BTreeMap<(PathBuf, Aspect), Hash>,
    /// What it wrote itself, and the folders of that.
    written: HashSet<PathBuf>,
}

impl<'r> Reads<'r> {
    pub fn new(disk: &'r Disk, checkout: &'r Path) -> Self {
        Self { disk, checkout, seen: BTreeMap::new(), written: HashSet::new() }
    }

    pub fn read(&mut self, path: &Path, is_opened: bool) {
        let Some(path) = self.relevant(path) else { return };
        let aspect = match path.metadata() {
            // A build tool may tell from a file's time alone that it need not read it.
            Ok(file) if file.is_file() && (is_opened || !is_dependency(&path)) => Aspect::Content,
            Ok(folder) if folder.is_dir() && is_opened => Aspect::Listing,
            _ => Aspect::Kind,
        };
        let look = |(path, aspect): &(PathBuf, Aspect)| self.disk.hash_afresh(&self.disk.watch(*aspect, path));
        self.seen.entry((path, aspect)).or_insert_with_key(look);
    }

    pub fn write(&mut self, path: &Path) {
        self.written.extend(self.relevant(path).iter().flat_map(|path| path.ancestors().take(2)).map(Path::to_owned));
    }

    /// What the command wrote counts as it left it, or the command would always be due again.
    pub fn facts(self) -> Vec<Fact> {
        let fact = |((path, aspect), before): ((PathBuf, Aspect), Hash)| {
            let after = || self.disk.hash_afresh(&self.disk.watch(aspect, &path));
            Fact { aspect, hash: if self.written.contains(&path) { after() } else { before }, path }
        };
        self.seen.into_iter().map(fact).collect()
    }

    /// Outside the checkout, hidden folders hold tools' caches and logs, which any use of the tool changes.
    fn relevant(&self, path: &Path) -> Option<PathBuf> {
        let path = tidy(path);
        let shared = path.iter().zip(self.checkout).take_while(|(own, other)| own == other).count();
        let is_hidden = path.iter().skip(shared).any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_system = shared == 1 && SYSTEM.iter().any(|folder| path.starts_with(folder));
        (path.starts_with(self.checkout) || !(is_hidden || is_system)).then_some(path)
    }
}

pub fn is_dependency(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

/// Without `.` and `..`. The latter leads out of the folder that a link points at.
fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |sofar, part| match part {
        Component::ParentDir => sofar.join(part).canonicalize().unwrap_or_else(|_| sofar.join(part)),
        _ => sofar.join(part),
    })
}
