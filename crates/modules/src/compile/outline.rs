//! A module as parts that can be fingerprinted apart, so that a result rests only on those it used.
//!
//! The parts are: all that importing the module does; the list of its exports; each export; each top-level
//! binding whose declaration has no effect; and each function's body. A part's text leaves out the bodies
//! inside it but keeps their parameters, so names, members and arity belong to the part that made them.

use greenroom_disk::Hash;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Outline {
    /// A function's probe is its index here.
    pub parts: Vec<Part>,
    /// The requests of `export * from`.
    pub stars: Vec<u32>,
    /// The index of each export's part, by key, sorted.
    pub(super) exports: Vec<(Hash, u32)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    /// Names the same part in other versions of the module.
    pub key: Hash,
    pub hash: Hash,
    /// What a person would call it.
    pub name: String,
    pub needs: Vec<Need>,
}

/// Something that a part rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Need {
    Part(u32),
    Export { request: u32, key: Hash },
    Namespace { request: u32 },
}

impl Outline {
    /// What importing the module does.
    pub const IMPORT: u32 = 0;
    /// The list of exports, which needs each of them.
    pub const EXPORTS: u32 = 1;

    pub fn export(&self, key: Hash) -> Option<u32> {
        self.exports.binary_search_by_key(&key, |(key, _)| *key).ok().map(|found| self.exports[found].1)
    }
}
