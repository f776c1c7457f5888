//! Gives each job its database and its fixtures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use greenroom_database::{Assignment, Database, Grounds, Host, Sandbox};
use greenroom_fixtures::Fixture;
use greenroom_impact::{Input, Inputs};
use greenroom_protocol::{DatabaseAccess, Failure, Fixtures, Rerun};
use parking_lot::Mutex;

use crate::attempt::Attempt;
use crate::plan::Entry;
use crate::process::{Launcher, Process};
use greenroom_os as os;

#[derive(Default)]
pub struct Databases {
    /// By the folder that the migrations are looked for in. None has started anything until a test connects.
    all: Mutex<BTreeMap<PathBuf, Arc<Database>>>,
    inputs: Mutex<Vec<(Weak<Grounds>, Arc<Inputs>)>>,
}

impl Attempt<'_> {
    /// Nothing, for a file that is to see what its own runner would show it.
    pub fn assign_database(&self, worker: &mut Process, reruns: &[Rerun]) -> Result<Option<DatabaseAccess>, Failure> {
        let entry = &self.task.entry;
        if !entry.stage.site.project.database.is_configured && !entry.file.imports_greenroom && !entry.file.is_suite {
            return Ok(None);
        }
        let database = self.engine.databases.of(&self.engine.launcher, entry)?;
        let sandbox = worker.sandbox.get_or_insert_with(|| Sandbox::new(&database));
        let assignment = Assignment {
            database,
            env: Arc::new(entry.stage.context.env.clone()),
            tape: self.fixture.clone().map(|fixture| fixture as _),
            cancelled: self.abandoned.clone(),
        };
        Ok(Some(sandbox.assign(assignment, reruns.to_vec())))
    }
}

impl Databases {
    fn of(&self, launcher: &Launcher, entry: &Entry) -> Result<Arc<Database>, Failure> {
        let (project, env) = (&entry.stage.site.project, &entry.stage.context.env);
        let folder =
            if project.database.is_configured { launcher.root.clone() } else { PathBuf::from(&project.settings.root) };
        let mut databases = self.all.lock();
        let database = match databases.get(&folder).filter(|known| known.settings == project.database) {
            Some(known) => known.clone(),
            None => Arc::new(Database::new(Arc::new(host(launcher, env)?), folder.clone(), project.database.clone())),
        };
        databases.insert(folder, database.clone());
        Ok(database)
    }

    /// What a template rests on, in the form that all its results share.
    pub fn inputs(&self, grounds: &Arc<Grounds>, launcher: &Launcher) -> Arc<Inputs> {
        let mut known = self.inputs.lock();
        known.retain(|(grounds, _)| grounds.strong_count() > 0);
        if let Some((_, inputs)) = known.iter().find(|(it, _)| it.as_ptr() == Arc::as_ptr(grounds)) {
            return inputs.clone();
        }
        let list = grounds.facts.iter().map(|it| (Input::Path(it.aspect, it.path.to_string_lossy().into()), it.hash));
        let inputs = Arc::new(Inputs::new(list.collect(), launcher.cache.checkout()));
        known.push_mut((Arc::downgrade(grounds), inputs)).1.clone()
    }
}

/// The file's fixtures, in a run that records or replays them.
pub fn fixture(launcher: &Launcher, entry: &Entry) -> Option<Arc<Fixture>> {
    let (context, test) = (&entry.stage.context, Path::new(&entry.file.path));
    let (project, is_replaying) = (context.settings.name.as_deref(), context.fixtures == Fixtures::Replay);
    let open = || Fixture::open(&launcher.root, project, test, is_replaying, &context.env, launcher.modules.disk());
    (context.fixtures != Fixtures::Off).then(open).map(Arc::new)
}

fn host(launcher: &Launcher, env: &BTreeMap<String, String>) -> Result<Host, Failure> {
    let mut node_env = env.clone();
    node_env.retain(|name, _| !name.starts_with("NODE_") && !name.starts_with("PG"));
    Ok(Host {
        disk: launcher.modules.disk().clone(),
        root: launcher.root.clone(),
        cache: launcher.cache.clone(),
        sockets: os::private_folder().map_err(|error| Failure::new("DatabaseError", error.to_string()))?,
        runtime: launcher.runtime.clone(),
        node: launcher.node.program.clone(),
        node_env,
    })
}
