//! greenroom's databases on a real server, which others may be using too. Each name says whose the database is, and
//! an advisory lock says that it is in use, so that what a crash left behind can be dropped and nothing else is.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use greenroom_disk::{Hash, hash_of};
use parking_lot::Mutex;
use postgres_protocol::escape::{escape_identifier, escape_literal};

use super::cluster::Cluster;
use super::unique;
use crate::postgres::address::Address;
use crate::postgres::backend::{Backend, notice_of};

pub struct Native {
    admin: Mutex<Backend>,
    pub address: Address,
    /// Starts the name of each of this project's databases. The rest is an owner, and a number or `template`.
    pub prefix: String,
    /// Owns the databases that this process makes. A template and its spares are owned by its key.
    instance: Hash,
    made: AtomicU64,
    /// The key of the template that is in use.
    claimed: Mutex<Option<Hash>>,
    cluster: Option<Cluster>,
}

impl Native {
    pub fn new(address: Address, project: &Path, cluster: Option<Cluster>) -> io::Result<Self> {
        let (mut admin, instance) = (Backend::connect(&address)?, hash_of((unique(), unique())));
        admin
            .query(&format!("set statement_timeout = 0; select pg_advisory_lock_shared({})", instance.cast_signed()))?;
        // Advisory locks are seen only from the database that they were taken in.
        let prefix = format!("greenroom_{:08x}_", hash_of((project, &address.database, &address.user)) as u32);
        Ok(Self {
            admin: Mutex::new(admin),
            address,
            prefix,
            instance,
            made: AtomicU64::new(0),
            claimed: Mutex::default(),
            cluster,
        })
    }

    pub fn is_alive(&self) -> bool {
        self.admin.lock().query("").is_ok()
    }

    /// Whether the whole server is greenroom's.
    pub fn is_private(&self) -> bool {
        self.cluster.is_some()
    }

    pub fn template(&self, key: Hash) -> String {
        format!("{}{key:016x}_template", self.prefix)
    }

    pub fn has(&self, key: Hash) -> bool {
        let query = format!("select 1 from pg_database where datname = '{}'", self.template(key));
        self.admin.lock().query(&query).is_ok_and(|rows| !rows.is_empty())
    }

    /// Keeps others from dropping this template, and drops what nobody keeps.
    pub fn claim(&self, key: Hash) -> io::Result<()> {
        let mut admin = self.admin.lock();
        let old = self.claimed.lock().replace(key);
        if old == Some(key) {
            return Ok(());
        }
        admin.query(&format!("select pg_advisory_lock_shared({})", key.cast_signed()))?;
        if let Some(old) = old {
            admin.query(&format!("select pg_advisory_unlock_shared({})", old.cast_signed()))?;
        }
        let pattern = format!("^{}[0-9a-f]{{16}}_([0-9]+|template)$", self.prefix);
        for name in admin.query(&format!("select datname from pg_database where datname ~ '{pattern}'"))?.concat() {
            let owner = Hash::from_str_radix(&name[self.prefix.len()..][..16], 16).map_err(io::Error::other)?;
            let is_free = format!("select pg_try_advisory_xact_lock({})", owner.cast_signed());
            if owner != key && owner != self.instance && admin.query(&is_free)?.concat() == ["t"] {
                self.drop_database(&mut admin, &name);
            }
        }
        Ok(())
    }

    /// Roles belong to the whole server, and migrations that make one must find it missing.
    pub fn start_over(&self) -> io::Result<()> {
        if !self.is_private() {
            return Ok(());
        }
        let mut admin = self.admin.lock();
        for name in admin.query("select datname from pg_database where oid >= 16384")?.concat() {
            self.drop_database(&mut admin, &name);
        }
        for role in admin.query("select oid::regrole from pg_roles where oid >= 16384")?.concat() {
            admin.query(&format!("drop owned by {role}; drop role {role}"))?;
        }
        admin.query("delete from pg_db_role_setting").map(drop)
    }

    fn fresh_name(&self) -> String {
        format!("{}{:016x}_{}", self.prefix, self.instance, self.made.fetch_add(1, Ordering::Relaxed))
    }

    pub fn create(&self, original: &str) -> io::Result<Address> {
        let (name, mut admin) = (self.fresh_name(), self.admin.lock());
        admin.query(&format!("create database {name} template {original}"))?;
        // A copy does not have what `ALTER DATABASE … SET` gave the original.
        let settings = "select unnest(setconfig) from pg_db_role_setting join pg_database on oid = setdatabase";
        for setting in admin.query(&format!("{settings} where setrole = 0 and datname = '{original}'"))?.concat() {
            let (key, value) = setting.split_once('=').unwrap_or_default();
            let set = format!("select set_config({}, {}, true)", escape_literal(key), escape_literal(value));
            admin.query(&format!("{set}; alter database {name} set {} from current", escape_identifier(key)))?;
        }
        Ok(self.address.of(&name))
    }

    /// Keeps a copy that is as good as new for a later worker, since making one is most of the time that a start takes.
    /// It goes with its template, and its name holds its wear. A given server is left with no more than it must be.
    pub fn shelve(&self, name: &str, key: Hash, wear: usize) {
        if self.is_private() && *self.claimed.lock() == Some(key) {
            let spare = format!("{}{key:016x}_{:010}{wear}", self.prefix, unique());
            let _ = self.admin.lock().query(&format!("alter database {name} rename to {spare}"));
        }
    }

    pub fn take_spare(&self, key: Hash) -> Option<(Address, usize)> {
        let (start, name, mut admin) = (format!("{}{key:016x}_", self.prefix), self.fresh_name(), self.admin.lock());
        let spares = admin.query(&format!("select datname from pg_database where datname ~ '^{start}[0-9]+$'"));
        let spare = spares.ok()?.concat().pop()?;
        admin.query(&format!("alter database {spare} rename to {name}")).ok()?;
        Some((self.address.of(&name), spare.get(start.len() + 10..)?.parse().ok()?))
    }

    /// Makes a database the template for this key, unless another process has just made one.
    pub fn save(&self, name: &str, key: Hash) -> io::Result<()> {
        let mut admin = self.admin.lock();
        admin.query(&format!(
            "select pg_terminate_backend(pid) from pg_stat_activity where datname = '{name}' and usename = current_user"
        ))?;
        match admin.query(&format!("alter database {name} rename to {}", self.template(key))) {
            Err(error) if notice_of(&error).is_none_or(|notice| !matches!(notice.get(b'C'), "42P04" | "23505")) => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    pub fn remove(&self, name: &str) {
        self.drop_database(&mut self.admin.lock(), name);
    }

    /// What cannot be dropped now is dropped by the next process.
    fn drop_database(&self, admin: &mut Backend, name: &str) {
        let statement = format!("drop database if exists {} with (force)", escape_identifier(name));
        // A transaction that was prepared outlives its connection, and holds its database.
        let abandon_prepared = || {
            let mut inside = Backend::connect(&self.address.of(name))?;
            let prepared = inside.query("select gid from pg_prepared_xacts where database = current_database()")?;
            prepared
                .concat()
                .iter()
                .try_for_each(|id| inside.query(&format!("rollback prepared {}", escape_literal(id))).map(drop))
        };
        let _ = admin.query(&statement).or_else(|_| abandon_prepared().and_then(|()| admin.query(&statement)));
    }
}
