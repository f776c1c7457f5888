//! Tells when files may have been saved. It is only ever a prompt to look: nothing rests on it being complete.

use std::collections::BTreeSet;
use std::path::PathBuf;

use greenroom_protocol::Failure;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

pub struct Watcher {
    inner: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    /// `on_change` is given the paths, and whether the write is known to be over. If it is not, more may follow at once.
    pub fn new(on_change: impl Fn(Vec<PathBuf>, bool) + Send + 'static) -> Result<Self, Failure> {
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.paths.is_empty() && event.paths.iter().all(|path| path.ends_with(".greenroom")) => {}
            Ok(event) => match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => on_change(event.paths, true),
                EventKind::Access(_) => {}
                EventKind::Modify(ModifyKind::Name(_)) => {
                    let has_arrived = event.paths.last().is_some_and(|path| path.exists());
                    on_change(event.paths, has_arrived);
                }
                _ => on_change(event.paths, false),
            },
            Err(_) => on_change(Vec::new(), false),
        };
        Ok(Self { inner: notify::recommended_watcher(handle).map_err(failure)?, folders: BTreeSet::new() })
    }

    /// Watches exactly these folders. Returns whether any is new, and so may have changed unseen.
    pub fn watch(&mut self, folders: Vec<PathBuf>) -> Result<bool, Failure> {
        let mut has_new = false;
        let mut watched = BTreeSet::new();
        for folder in folders {
            let was_watched = self.folders.remove(&folder);
            // A folder that was removed and made again, as by a branch switch, has lost its watch.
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
