//! A database that has been migrated, of which each worker gets a copy.

use std::io;
use std::sync::Arc;

use greenroom_disk::Hash;
use greenroom_protocol::Failure;

use crate::postgres::address::Address;
use crate::postgres::backend::Backend;
use crate::server::{Replica, Server};
use crate::text::clock;

const KIT: &str = include_str!("kit.sql");
/// Stands for what greenroom itself does to a template.
pub const RECIPE: [&str; 3] = [env!("CARGO_PKG_VERSION"), KIT, clock::DEFINITIONS];

pub struct Template {
    pub server: Server,
    pub key: Hash,
}

impl Template {
    /// `current` is given again if it is the one, so that workers keep their copies of it.
    pub(super) fn find(current: Option<&Arc<Self>>, server: &Server, key: Hash) -> Option<Arc<Self>> {
        let current = current.filter(|template| template.key == key).cloned();
        server.keep(key).then(|| current.unwrap_or_else(|| Arc::new(Self { server: server.clone(), key })))
    }

    /// `migrate` is given an empty database, and returns the key for what it did there.
    pub(super) fn make(
        server: Server,
        migrate: impl FnOnce(&Address) -> Result<Hash, Failure>,
    ) -> Result<Arc<Self>, Failure> {
        let failure = |error| Failure::new("DatabaseError", format!("the template database cannot be made: {error}"));
        let draft = server.draft().map_err(failure)?;
        let key = migrate(&draft.address)?;
        equip(&draft.address).and_then(|()| draft.save(key)).map_err(failure)?;
        Ok(Arc::new(Self { server, key }))
    }

    pub fn replicate(&self) -> io::Result<Replica> {
        self.server.replicate(Some(self.key))
    }

    /// Whether its server can have more than one.
    pub fn has_backends(&self) -> bool {
        matches!(self.server, Server::Native(_))
    }
}

fn equip(address: &Address) -> io::Result<()> {
    let mut backend = Backend::connect(address)?;
    backend.query(KIT)?;
    clock::install(&mut backend)?;
    backend.close();
    Ok(())
}
