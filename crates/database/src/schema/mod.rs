//! A project's database: its server, and the template that its migrations make there.

mod command;
mod files;
mod sources;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;

use greenroom_disk::{Disk, Fact, Hash, hash_of};
use greenroom_protocol::{Aspect, DatabaseSettings, Failure};
use parking_lot::Mutex;
use rustix::process::Signal;

use self::sources::Sources;
use crate::address::Address;
use crate::backend::Backend;
use crate::clock;
use crate::server::{Choice, Replica, Server};

const KIT: &str = include_str!("../kit.sql");
/// Other names under which frameworks and hosts keep the URL. Each is pointed at the test database too.
const USUAL_NAMES: [&str; 6] = [
    "DIRECT_URL",
    "DATABASE_URL_UNPOOLED",
    "POSTGRES_URL",
    "POSTGRES_PRISMA_URL",
    "POSTGRES_URL_NON_POOLING",
    "POSTGRESQL_URL",
];

/// What the engine lends.
pub struct Host {
    pub disk: Arc<Disk>,
    pub root: PathBuf,
    pub cache: PathBuf,
    /// A folder that only this user can enter.
    pub sockets: PathBuf,
    pub runtime: PathBuf,
    pub node: PathBuf,
    pub node_env: BTreeMap<String, String>,
    /// Starts a process in a group of its own, which gets the signal if this process dies.
    pub spawn: fn(Command, Signal) -> io::Result<Child>,
}

pub struct Database {
    pub(crate) host: Arc<Host>,
    /// The project's own folder, which in a workspace is not the root.
    folder: PathBuf,
    pub settings: DatabaseSettings,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What was found in one epoch, so that a migration that fails does so once for all tests.
    latest: Option<(u64, Prepared)>,
    template: Option<Arc<Template>>,
    server: Option<(Choice, Server)>,
}

/// The paths that a template rests on, and the template.
type Prepared = (Vec<Fact>, Result<Arc<Template>, Failure>);

pub struct Template {
    server: Server,
    key: Hash,
}

impl Template {
    pub fn replicate(&self) -> io::Result<Replica> {
        self.server.replicate(Some(self.key))
    }

    /// Whether its server can have more than one.
    pub fn has_backends(&self) -> bool {
        matches!(self.server, Server::Native(_))
    }
}

impl Database {
    /// The variable that says which server to use.
    pub const VARIABLE: &str = crate::server::VARIABLE;

    pub fn new(host: Arc<Host>, folder: PathBuf, settings: DatabaseSettings) -> Self {
        Self { host, folder, settings, state: Mutex::default() }
    }

    /// The variables besides `DATABASE_URL` that hold the URL.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.settings.env.iter().map(String::as_str).chain(USUAL_NAMES)
    }

    pub(crate) fn template(&self, env: &BTreeMap<String, String>) -> Prepared {
        let (mut state, epoch) = (self.state.lock(), self.host.disk.epoch());
        if let Some((_, prepared)) = state.latest.as_ref().filter(|(then, _)| *then == epoch) {
            return prepared.clone();
        }
        let mut sources = Sources::new(&self.host.disk);
        let template = self.prepare(&mut state, &mut sources, env);
        state.template = template.clone().ok();
        state.latest.insert((epoch, (sources.facts, template))).1.clone()
    }

    fn prepare(
        &self,
        state: &mut State,
        sources: &mut Sources,
        env: &BTreeMap<String, String>,
    ) -> Result<Arc<Template>, Failure> {
        let choice = Choice::new(self.settings.url.as_deref(), env)?;
        match &choice {
            Choice::Private(programs) => _ = sources.look(Aspect::Metadata, &programs.join("postgres")),
            Choice::Lite => _ = sources.look(Aspect::Metadata, &self.host.runtime.join("pglite.cjs")),
            Choice::Given(_) => {}
        }
        let program = hash_of(sources.facts.first().map(|fact| fact.hash));
        let folders = [self.folder.as_path(), &self.host.root];
        let migrations = match &self.settings.migrate {
            Some(command) => command::inputs(command, self.settings.migrations.as_deref(), &self.host.root, sources),
            None => files::find(self.settings.migrations.as_deref(), folders, sources)?,
        };
        let key = hash_of((
            KIT,
            program,
            &self.settings.migrate,
            migrations.iter().map(|it| (&it.path, it.hash)).collect::<Vec<_>>(),
        ));
        if state.server.take_if(|(chosen, server)| *chosen != choice || !server.is_alive()).is_some() {
            state.template = None;
        }
        if let Some(template) =
            state.template.clone().filter(|template| template.key == key && template.server.has(key))
        {
            return Ok(template);
        }
        let server = match &state.server {
            Some((_, server)) => server.clone(),
            None => Server::start(&choice, &self.host, &self.folder).map_err(|error| unreachable(&choice, &error))?,
        };
        state.server = Some((choice, server.clone()));
        let key = server.prepare(key, |address| {
            match &self.settings.migrate {
                Some(command) => command::run(command, address, self, env)?,
                None => files::apply(&migrations, address)?,
            }
            let failure =
                |error| Failure::new("DatabaseError", format!("the test's clock cannot be installed: {error}"));
            equip(address).map_err(failure)?;
            // A command reads its files itself, and may have found them newer.
            Ok(self.settings.migrate.is_none() || migrations.iter().all(|it| !self.host.disk.has_changed(&it.path)))
        })?;
        Ok(Arc::new(Template { server, key }))
    }
}

fn equip(address: &Address) -> io::Result<()> {
    let mut backend = Backend::connect(address)?;
    backend.query(KIT)?;
    clock::install(&mut backend)?;
    backend.close();
    Ok(())
}

fn unreachable(choice: &Choice, error: &io::Error) -> Failure {
    match choice {
        Choice::Given(Address { host, port, .. }) => Failure::new(
            "DatabaseError",
            format!("the server in `database.url`, at {host}:{port}, cannot be used: {error}"),
        )
        .hint("start it, or remove `url` to let greenroom start a server of its own"),
        _ => Failure::new("DatabaseError", format!("Postgres cannot be started: {error}"))
            .hint(format!("name a server in `database.url`, or set {}=pglite", Database::VARIABLE)),
    }
}
