//! Reads the project's files and remembers what it saw, and keeps the disposable cache.
//! Never interprets a file, and never trusts a watcher: every answer comes from the file system.

mod cache;
mod checkout;
mod observe;
mod pack;
mod stamp;

pub use cache::{Cache, Shelf};
pub use checkout::Checkout;
pub use observe::{ABSENT, Disk, Fact, Watched};

pub type Hash = u64;

pub fn hash_bytes(bytes: &[u8]) -> Hash {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// A hash that is the same in every process of one build of greenroom.
pub fn hash_of(value: impl std::hash::Hash) -> Hash {
    /// Most values here are a few words long, which costs less than setting up a streaming hasher does.
    struct Chain(Hash);
    impl std::hash::Hasher for Chain {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.0);
        }

        fn finish(&self) -> Hash {
            self.0
        }
    }
    let mut chain = Chain(0);
    value.hash(&mut chain);
    chain.0
}

/// A file's bytes as text, without a byte order mark.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// The real time, from the Unix epoch.
pub fn since_epoch() -> std::time::Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
