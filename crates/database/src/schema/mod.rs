//! A project's database: its server, and the template that its migrations make there.

mod command;
mod developer;
mod files;
mod reads;
mod sources;
mod template;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use greenroom_disk::{Cache, Disk, Fact, Shelf, hash_of};
use greenroom_protocol::{Aspect, DatabaseSettings, Failure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use self::command::Migration;
use self::developer::Mention;
use self::sources::Sources;
use self::template::RECIPE;
pub use self::template::Template;
use crate::postgres::address::Address;
use crate::server::{Choice, Server, unique};

/// What each `migrate` command was last seen to read.
const READS: Shelf = Shelf { name: "migrate", days: 14 };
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
    pub cache: Cache,
    /// A folder that only this user can enter.
    pub sockets: PathBuf,
    pub runtime: PathBuf,
    pub node: PathBuf,
    pub node_env: BTreeMap<String, String>,
}

pub struct Database {
    pub(crate) host: Arc<Host>,
    /// The project's own folder, which in a workspace is not the root.
    folder: PathBuf,
    pub settings: DatabaseSettings,
    state: Mutex<State>,
    /// What the `.env` files said, in one epoch.
    mentions: Mutex<Option<(u64, Vec<Mention>)>>,
}

#[derive(Default)]
struct State {
    /// What was found in one epoch, so that a migration that fails does so once for all tests.
    latest: Option<(u64, Prepared)>,
    template: Option<Arc<Template>>,
    server: Option<(Choice, Server)>,
}

type Prepared = (Arc<Grounds>, Result<Arc<Template>, Failure>);

/// What a template rests on, and so does each result that comes of it.
#[derive(Default, Serialize, Deserialize)]
pub struct Grounds {
    pub facts: Vec<Fact>,
    /// The names of environment variables.
    pub variables: Vec<String>,
    /// Whether there may be more, because a command could not be observed.
    pub is_partial: bool,
}

impl Database {
    pub fn new(host: Arc<Host>, folder: PathBuf, settings: DatabaseSettings) -> Self {
        Self { host, folder, settings, state: Mutex::default(), mentions: Mutex::default() }
    }

    /// The variables besides `DATABASE_URL` that hold the URL.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.settings.env.iter().map(String::as_str).chain(USUAL_NAMES)
    }

    pub(crate) fn mentions(&self, env: &BTreeMap<String, String>) -> Vec<Mention> {
        let (mut known, epoch) = (self.mentions.lock(), self.host.disk.epoch());
        known.take_if(|(then, _)| *then != epoch);
        let read = || (epoch, developer::in_files(&[&self.host.root, &self.folder, &self.folder.join("prisma")]));
        known.get_or_insert_with(read).1.iter().cloned().chain(developer::in_variables(env)).collect()
    }

    pub(crate) fn template(&self, env: &BTreeMap<String, String>, cancelled: &AtomicBool) -> Prepared {
        let (mut state, epoch) = (self.state.lock(), self.host.disk.epoch());
        if let Some((_, prepared)) = state.latest.as_ref().filter(|(then, _)| *then == epoch) {
            return prepared.clone();
        }
        let mut grounds = Grounds { variables: vec![crate::server::VARIABLE.to_owned()], ..Grounds::default() };
        let template = self.prepare(&mut state, &mut grounds, env, cancelled);
        state.template = template.clone().ok();
        state.latest.insert((epoch, (Arc::new(grounds), template))).1.clone()
    }

    fn prepare(
        &self,
        state: &mut State,
        grounds: &mut Grounds,
        env: &BTreeMap<String, String>,
        cancelled: &AtomicBool,
    ) -> Result<Arc<Template>, Failure> {
        let choice = Choice::new(self.settings.url.as_deref(), env)?;
        let (mut sources, configured) = (Sources::new(&self.host.disk, grounds), self.settings.migrations.as_deref());
        match &choice {
            Choice::Private(programs) => _ = sources.look(Aspect::Metadata, &programs.join("postgres")),
            Choice::Lite => _ = sources.look(Aspect::Metadata, &self.host.runtime.join("pglite.cjs")),
            Choice::Given(_) => {}
        }
        let Some(command) = &self.settings.migrate else {
            let program = sources.hash();
            let migrations = files::find(configured, [&self.folder, &self.host.root], &mut sources)?;
            let key = hash_of((RECIPE, program, migrations.iter().map(|it| it.hash).collect::<Vec<_>>()));
            let server = self.start(state, choice)?;
            return Template::find(state.template.as_ref(), &server, key).map_or_else(
                || Template::make(server, |address| files::apply(&migrations, address).map(|()| key)),
                Ok,
            );
        };
        // A command may leave the reading to another process, such as Docker.
        let named = configured.map(|path| sources.files(Path::new(path))).unwrap_or_default();
        named.iter().for_each(|path| _ = sources.look(Aspect::Content, path));
        let (slot, base) = (hash_of(&self.folder), hash_of((RECIPE, command, sources.hash())));
        let key_of = |grounds: &Grounds| {
            hash_of((base, &grounds.facts, grounds.variables.iter().map(|name| env.get(name)).collect::<Vec<_>>()))
        };
        let server = self.start(state, choice)?;
        if let Some(known) = self.host.cache.get::<Grounds>(READS, slot, base)
            && known.facts.iter().all(|fact| self.host.disk.holds(fact))
            && let Some(template) = Template::find(state.template.as_ref(), &server, key_of(&known))
        {
            *grounds = known;
            return Ok(template);
        }
        Template::make(server, |address| {
            Migration { command, database: self, env, address, cancelled }.run(grounds)?;
            self.host.cache.put(READS, slot, base, grounds);
            Ok(if grounds.is_partial { unique().into() } else { key_of(grounds) })
        })
    }

    fn start(&self, state: &mut State, choice: Choice) -> Result<Server, Failure> {
        if state.server.take_if(|(chosen, server)| *chosen != choice || !server.is_alive()).is_some() {
            state.template = None;
        }
        let server = match &state.server {
            Some((_, server)) => server.clone(),
            None => Server::start(&choice, &self.host, &self.folder).map_err(|error| unreachable(&choice, &error))?,
        };
        Ok(state.server.insert((choice, server)).1.clone())
    }
}

fn unreachable(choice: &Choice, error: &io::Error) -> Failure {
    match choice {
        Choice::Given(Address { host, port, .. }) => Failure::new(
            "DatabaseError",
            format!("the server in `database.url`, at {host}:{port}, cannot be used: {error}"),
        )
        .hint("start it, or remove `url` to let greenroom start a server of its own"),
        _ => Failure::new("DatabaseError", format!("Postgres cannot be started: {error}"))
            .hint(format!("name a server in `database.url`, or set {}=pglite", crate::server::VARIABLE)),
    }
}
