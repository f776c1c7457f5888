//! What a document's URLs hold. The engine reads nothing itself: it notes what it lacks, and is given it.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone)]
pub enum Resource {
    Loaded {
        bytes: Arc<[u8]>,
        hash: u64,
    },
    /// It fails to load, as it would in a browser.
    Missing,
    /// A browser might load it, but what it holds is not known.
    Unreachable,
}

impl Resource {
    pub fn new(bytes: Option<&[u8]>) -> Self {
        bytes.map_or(Self::Missing, |bytes| Self::Loaded { bytes: bytes.into(), hash: xxh3_64(bytes) })
    }

    pub fn hash(&self) -> u64 {
        match self {
            Self::Loaded { hash, .. } => *hash,
            Self::Missing => 0,
            Self::Unreachable => 1,
        }
    }
}

#[derive(Default)]
pub struct Resources {
    known: Mutex<FxHashMap<String, Resource>>,
    needed: Mutex<Vec<String>>,
}

impl Resources {
    /// One that has not been given counts as missing, but no answer is sent while any is needed.
    pub fn get(&self, url: &Url) -> Resource {
        let address = &url[..url::Position::AfterQuery];
        if let Some(known) = self.known.lock().get(address) {
            return known.clone();
        }
        if url.scheme() != "data" {
            self.needed.lock().push(address.to_owned());
            return Resource::Missing;
        }
        let decoded = data_url::DataUrl::process(address).ok().and_then(|data| data.decode_to_vec().ok());
        let resource = Resource::new(decoded.as_ref().map(|(bytes, _)| bytes.as_slice()));
        self.give(address.to_owned(), resource.clone());
        resource
    }

    pub fn give(&self, address: String, resource: Resource) {
        self.known.lock().insert(address, resource);
    }

    pub fn has_needs(&self) -> bool {
        !self.needed.lock().is_empty()
    }

    pub fn take_needed(&self) -> Vec<String> {
        let mut needed = std::mem::take(&mut *self.needed.lock());
        needed.sort_unstable();
        needed.dedup();
        needed
    }
}
