//! Roles and the other objects that belong to a whole server, which dropping a database does not undo.

use std::io;
use std::sync::Arc;

use postgres_protocol::escape::escape_literal;

use super::Server;
use super::native::Native;
use crate::postgres::backend::Backend;
use crate::text::global::Global;

/// With the rows of each that are about no one database.
const CATALOGS: [(&str, &str); 4] = [
    ("pg_authid", "true"),
    ("pg_auth_members", "true"),
    ("pg_db_role_setting", "setdatabase = 0"),
    ("pg_shdescription", "true"),
];

/// The right to change a private cluster's roles, which one unit has at a time, for as long as this is kept.
pub struct GlobalLock {
    _holder: Backend,
}

impl GlobalLock {
    /// Waits for it. Any other server has no such lock, since nothing like this is ever committed there.
    pub fn take(server: &Server) -> Option<Self> {
        let mut holder = Backend::connect(&private(server)?.address).ok()?;
        holder.query("select pg_advisory_lock(0)").ok().map(|_| Self { _holder: holder })
    }
}

/// A private cluster's roles and databases as they once were. Dropping this puts them back.
pub struct Globals {
    native: Arc<Native>,
    databases: Vec<String>,
    restore: String,
}

impl Globals {
    pub fn save(server: &Server, global: Global) -> io::Result<Self> {
        let native = match (private(server), global) {
            (Some(native), Global::RoleOrDatabase) => native.clone(),
            (None, Global::RoleOrDatabase) => {
                let reason = "with real commits, this would change the roles or databases of the server in \
                    `database.url`; do it in a migration, or remove `url` to let greenroom start a server of its own";
                return Err(io::Error::other(reason));
            }
            (_, Global::Lasting) => {
                return Err(io::Error::other("this would change the whole server, past any undoing"));
            }
        };
        let (mut backend, mut restore) = (Backend::connect(&native.address)?, String::new());
        // No statement could bring back a dropped role with its id, to which the other databases refer.
        for (catalog, condition) in CATALOGS {
            let rows = format!("select coalesce(json_agg(it), '[]') from {catalog} as it where {condition}");
            let rows = escape_literal(&backend.query(&rows)?.concat().concat());
            restore += &format!(
                "with gone as (delete from {catalog} where {condition} returning 1) insert into {catalog}
                select * from json_populate_recordset(null::{catalog}, {rows}) where (select count(*) from gone) >= 0;"
            );
        }
        Ok(Self { databases: databases(&mut backend, &native)?, native, restore })
    }

    fn put_back(&self) -> io::Result<()> {
        let mut backend = Backend::connect(&self.native.address)?;
        for name in databases(&mut backend, &self.native)?.iter().filter(|name| !self.databases.contains(name)) {
            self.native.remove(name);
        }
        backend.query(&self.restore).map(drop)
    }
}

impl Drop for Globals {
    fn drop(&mut self) {
        let _ = self.put_back();
    }
}

fn private(server: &Server) -> Option<&Arc<Native>> {
    match server {
        Server::Native(native) if native.is_private() => Some(native),
        _ => None,
    }
}

/// Those that tests or migrations made themselves.
fn databases(backend: &mut Backend, native: &Native) -> io::Result<Vec<String>> {
    Ok(backend.query(&format!("select datname from pg_database where datname !~ '^{}'", native.prefix))?.concat())
}
