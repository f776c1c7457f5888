//! A cheap sign that a path has not changed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Includes the time of the last status change, which unlike the modification time cannot be set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    inode: u64,
    size: u64,
    mode: u32,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = std::fs::metadata(path).ok()?;
        Some(Self {
            inode: metadata.ino(),
            size: metadata.size(),
            mode: metadata.mode(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    /// Whether any write after `moment` must give another stamp. File systems keep coarse time, so two
    /// writes close together can share one.
    pub fn is_settled_at(&self, moment: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let grain = if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(12) };
        UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32) + grain < moment
    }
}
