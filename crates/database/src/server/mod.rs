//! Where databases are made: on the configured server, in a private cluster, or in PGlite.

mod cluster;
mod globals;
mod lite;
mod native;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_disk::Hash;
use greenroom_protocol::Failure;

use self::cluster::Cluster;
pub use self::globals::{GlobalLock, Globals};
use self::lite::Lite;
use self::native::Native;
use crate::postgres::address::Address;
use crate::schema::Host;

/// Names the folder of Postgres's programs, or `pglite`.
pub const VARIABLE: &str = "GREENROOM_POSTGRES";

#[derive(Clone, PartialEq)]
pub enum Choice {
    Given(Address),
    /// The folder of the programs.
    Private(PathBuf),
    Lite,
}

impl Choice {
    pub fn new(url: Option<&str>, env: &BTreeMap<String, String>) -> Result<Self, Failure> {
        if let Some(url) = url {
            let failure = |problem| Failure::new("ConfigError", format!("`database.url` {problem}"));
            return Address::parse(url).map(Self::Given).map_err(failure);
        }
        let has_server = |folder: &PathBuf| ["initdb", "postgres"].iter().all(|name| folder.join(name).is_file());
        match env.get(VARIABLE).map(String::as_str).filter(|value| !value.is_empty()) {
            Some("pglite") => Ok(Self::Lite),
            Some(folder) => Some(folder.into()).filter(has_server).map(Self::Private).ok_or_else(|| {
                Failure::new("ConfigError", format!("{VARIABLE} names {folder}, which has no `initdb` and `postgres`"))
                    .hint("name the folder that has them, or `pglite`")
            }),
            None => {
                let path = env.get("PATH").into_iter().flat_map(std::env::split_paths);
                Ok(path.chain(installed()).find(has_server).map_or(Self::Lite, Self::Private))
            }
        }
    }
}

/// Where Debian and Red Hat put each version, the newest first.
fn installed() -> Vec<PathBuf> {
    let versions = |(folder, prefix): (&str, &'static str)| {
        let entries = Path::new(folder).read_dir().into_iter().flatten().flatten();
        entries.filter_map(move |entry| {
            Some((entry.file_name().to_str()?.strip_prefix(prefix)?.parse::<u32>().ok()?, entry.path()))
        })
    };
    let found: BTreeMap<_, _> =
        [("/usr/lib/postgresql", ""), ("/usr", "pgsql-")].into_iter().flat_map(versions).collect();
    found.into_values().rev().map(|folder| folder.join("bin")).collect()
}

#[derive(Clone)]
pub enum Server {
    Native(Arc<Native>),
    Lite(Arc<Host>, Hash),
}

/// A database of greenroom's, which is dropped with this.
pub struct Replica {
    pub address: Address,
    keeper: Keeper,
}

enum Keeper {
    Native(Arc<Native>),
    /// With its project.
    Lite(Lite, Arc<Host>, Hash),
}

impl Server {
    /// `project` tells this project's databases from those of others.
    pub fn start(choice: &Choice, host: &Arc<Host>, project: &Path) -> io::Result<Self> {
        let native = match choice {
            Choice::Lite => return Ok(Self::Lite(host.clone(), greenroom_disk::hash_of(project))),
            Choice::Given(address) => Native::new(address.clone(), project, None)?,
            Choice::Private(programs) => {
                let cluster = Cluster::start(programs, project)?;
                Native::new(cluster.address.clone(), project, Some(cluster))?
            }
        };
        Ok(Self::Native(Arc::new(native)))
    }

    pub fn is_alive(&self) -> bool {
        !matches!(self, Self::Native(native) if !native.is_alive())
    }

    /// Whether there is a template with this key, which then no other process drops. The cache may be gone.
    pub fn keep(&self, key: Hash) -> bool {
        match self {
            Self::Native(native) => native.claim(key).is_ok() && native.has(key),
            Self::Lite(host, project) => lite::template(host, *project, key).is_file(),
        }
    }

    /// An empty database, to be saved as a template.
    pub fn draft(&self) -> io::Result<Replica> {
        if let Self::Native(native) = self {
            native.start_over()?;
        }
        self.replicate(None)
    }

    /// A copy that an earlier worker left, and how many statements have written to it since it was vacuumed.
    pub fn take_spare(&self, key: Hash) -> Option<(Replica, usize)> {
        let Self::Native(native) = self else { return None };
        let (address, writes) = native.take_spare(key)?;
        Some((Replica { address, keeper: Keeper::Native(native.clone()) }, writes))
    }

    /// A copy of the template with this key, or an empty database.
    pub fn replicate(&self, key: Option<Hash>) -> io::Result<Replica> {
        match self {
            Self::Native(native) => {
                Replica::of(native, &key.map_or("template0".to_owned(), |key| native.template(key)))
            }
            Self::Lite(host, project) => {
                let lite = Lite::start(host, key.map(|key| lite::template(host, *project, key)).as_deref())?;
                Ok(Replica { address: lite.address.clone(), keeper: Keeper::Lite(lite, host.clone(), *project) })
            }
        }
    }
}

impl Replica {
    fn of(native: &Arc<Native>, original: &str) -> io::Result<Self> {
        Ok(Self { address: native.create(original)?, keeper: Keeper::Native(native.clone()) })
    }

    pub fn save(mut self, key: Hash) -> io::Result<()> {
        match &mut self.keeper {
            Keeper::Native(native) => native.claim(key).and_then(|()| native.save(&self.address.database, key)),
            Keeper::Lite(lite, host, project) => lite.save(host, *project, key),
        }
    }

    /// For a copy that holds what its template does, with nothing connected to it.
    pub fn shelve(&self, key: Hash, writes: usize) {
        if let Keeper::Native(native) = &self.keeper {
            native.shelve(&self.address.database, key, writes);
        }
    }

    /// Nothing may be connected to it.
    pub fn replicate(&self) -> io::Result<Self> {
        match &self.keeper {
            Keeper::Native(native) => Self::of(native, &self.address.database),
            Keeper::Lite(..) => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        if let Keeper::Native(native) = &self.keeper {
            native.remove(&self.address.database);
        }
    }
}

pub fn unique() -> u32 {
    getrandom::u32().unwrap_or_else(|_| std::process::id())
}
