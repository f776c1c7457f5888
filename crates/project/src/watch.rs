//! Tells when files may have been saved. It is only ever a prompt to look: nothing rests on it being complete.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use greenroom_protocol::Failure;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

pub struct Watcher {
    inner: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    /// Paths that were removed or renamed. A folder that is made again there, as by a branch switch, has no watch.
    /// The empty path means that events were lost, so any may have been.
    departed: Receiver<PathBuf>,
}

impl Watcher {
    /// `on_change` is given the paths, and whether the write is known to be over. If it is not, more may follow at once.
    pub fn new(on_change: impl Fn(Vec<PathBuf>, bool) + Send + 'static) -> Result<Self, Failure> {
        let (departures, departed) = channel();
        let depart = move |paths: &[PathBuf]| paths.iter().for_each(|path| drop(departures.send(path.clone())));
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.paths.is_empty() && event.paths.iter().all(|path| path.ends_with(".greenroom")) => {}
            Ok(event) if event.need_rescan() => {
                depart(&[PathBuf::new()]);
                on_change(Vec::new(), false);
            }
            Ok(event) => match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => on_change(event.paths, true),
                EventKind::Access(_) => {}
                EventKind::Modify(ModifyKind::Name(_)) => {
                    let has_arrived = event.paths.last().is_some_and(|path| path.exists());
                    depart(&event.paths);
                    on_change(event.paths, has_arrived);
                }
                EventKind::Remove(_) => {
                    depart(&event.paths);
                    on_change(event.paths, false);
                }
                _ => on_change(event.paths, false),
            },
            Err(_) => on_change(Vec::new(), false),
        };
        Ok(Self { inner: notify::recommended_watcher(handle).map_err(failure)?, folders: BTreeSet::new(), departed })
    }

    /// Watches exactly these folders. Returns whether any is new, and so may have changed unseen.
    pub fn watch(&mut self, folders: Vec<PathBuf>) -> Result<bool, Failure> {
        for path in self.departed.try_iter() {
            if path.as_os_str().is_empty() || self.folders.contains(&path) {
                self.folders.retain(|folder| !folder.starts_with(&path));
            }
        }
        let mut has_new = false;
        let mut watched = BTreeSet::new();
        for folder in folders {
            let was_watched = self.folders.remove(&folder);
            match self.inner.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => has_new |= watched.insert(folder) && !was_watched,
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => return Err(failure(error)),
                Err(_) => {}
            }
        }
        for gone in std::mem::replace(&mut self.folders, watched) {
            let _ = self.inner.unwatch(&gone);
        }
        Ok(has_new)
    }
}

fn failure(error: notify::Error) -> Failure {
    Failure::new("WatchError", format!("files cannot be watched: {error}"))
        .hint("raise fs.inotify.max_user_watches, or exclude large folders in the configuration")
}
