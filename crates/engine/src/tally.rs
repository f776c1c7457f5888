//! What the files of a run add up to.

use greenroom_disk::{Hash, hash_of};
use greenroom_protocol::FileResult;

/// Two runs with the same tally showed the same verdicts, of the same files.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub has_verdicts: bool,
    pub has_failed: bool,
    pub has_stale: bool,
    /// Stands for the disk as the run found it.
    revision: u64,
    verdicts: Hash,
}

impl Tally {
    pub fn new(revision: u64) -> Self {
        Self { revision, ..Self::default() }
    }

    /// Files may come in any order.
    pub fn with(self, file: &FileResult) -> Self {
        let statuses: Vec<_> = file.tests.iter().map(|test| test.status as u8).collect();
        Self {
            has_verdicts: self.has_verdicts || file.has_verdicts(),
            has_failed: self.has_failed || file.failed(),
            has_stale: self.has_stale || file.stale.is_some(),
            revision: self.revision,
            verdicts: self.verdicts.wrapping_add(hash_of((&file.path, statuses, file.failures.len()))),
        }
    }
}
