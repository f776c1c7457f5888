//! Reads the project's files and remembers what it saw, and keeps the disposable cache.
//! Never interprets a file, and never trusts a watcher: every answer comes from the file system.

mod cache;
mod observe;
mod pack;
mod stamp;

pub use cache::{Cache, Shelf};
pub use observe::{ABSENT, Disk, Fact, Watched};

pub type Hash = u64;

pub fn hash_bytes(bytes: &[u8]) -> Hash {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// A hash that is the same in every process of one build of greenroom.
pub fn hash_of(value: impl std::hash::Hash) -> Hash {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest()
}

/// A file's bytes as text, without a byte order mark.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}
