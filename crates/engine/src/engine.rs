//! All that the engine keeps between commands, and how it is brought up to date for each.

use std::path::PathBuf;
use std::sync::Arc;

use greenroom_disk::{Cache, Disk};
use greenroom_impact::Ledger;
use greenroom_modules::{Modules, Rules};
use greenroom_project::{AutoRun, Workspace};
use greenroom_protocol::{Caller, Failure};
use parking_lot::Mutex;

use crate::configs::Configs;
use crate::database::Databases;
use crate::install::{Install, Node};
use crate::process::{Launcher, Process};
use crate::setup::Setup;
use crate::site::Site;
use crate::suites::Suites;

pub struct Engine {
    pub root: String,
    pub launcher: Arc<Launcher>,
    pub ledger: Mutex<Ledger>,
    /// Idle workers, the most recently used last.
    pub pool: Mutex<Vec<Process>>,
    pub setup: Setup,
    pub databases: Databases,
    /// How many clients are watching, for whom global set-up stays up.
    pub watchers: usize,
    pub sites: Vec<Arc<Site>>,
    /// A configuration that only lists the others.
    pub parent: Option<Arc<Site>>,
    pub auto_run: AutoRun,
    pub suites: Suites,
    /// The app's behaviour, once a check has asked for it.
    pub model: Option<greenroom_behaviour::Model>,
    /// For the current run, where nobody has chosen one.
    pub seed: i64,
    configs: Configs,
}

impl Engine {
    pub fn new(root: PathBuf, install: &Install, node: Node, caller: &Caller, records: bool) -> Self {
        let cache = Cache::new(&root, install.identity());
        let node_identity = node.identity(caller, cache.checkout());
        let modules = Arc::new(Modules::new(Arc::new(Disk::default()), cache.clone(), records));
        let text = root.to_string_lossy().into_owned();
        let conditions = ["node", "module-sync", "node-addons"].map(str::to_owned).to_vec();
        let rules = Rules {
            root: text.clone(),
            conditions: conditions.clone(),
            external_conditions: conditions,
            ..Rules::default()
        };
        let tools = modules.graph("tools".to_owned(), rules, None);
        let runtime = install.runtime.clone();
        let launcher = Arc::new(Launcher {
            root,
            runtime,
            node,
            node_identity,
            cache: cache.clone(),
            modules,
            tools,
            saving: Mutex::default(),
        });
        Self {
            root: text,
            configs: Configs::new(launcher.clone()),
            launcher,
            ledger: Mutex::new(Ledger::new(cache)),
            pool: Mutex::default(),
            setup: Setup::default(),
            databases: Databases::default(),
            watchers: 0,
            sites: Vec::new(),
            parent: None,
            auto_run: AutoRun::default(),
            suites: Suites::default(),
            model: None,
            seed: 0,
        }
    }

    /// Sees the disk and the configuration as they are now. Every command starts here, so none depends on a
    /// watcher having noticed a save.
    pub fn refresh(&mut self, caller: &Caller, on_save: bool) -> Result<(), Failure> {
        self.launcher.modules.refresh();
        self.configs.env.clone_from(&caller.env);
        self.configs.on_save = on_save;
        let config = caller.config.as_ref().map(|config| caller.folder.join(config));
        let workspace = Workspace::load(&self.launcher.root, config.as_deref(), &mut self.configs)?;
        let old: Vec<_> = self.sites.drain(..).chain(self.parent.take()).collect();
        let site = |project: greenroom_project::Project| {
            let is_same = |site: &&Arc<Site>| {
                let old = &site.project;
                (old.fingerprint, &old.source, &old.settings.name)
                    == (project.fingerprint, &project.source, &project.settings.name)
            };
            let plugins = self.configs.plugins(&project.source);
            old.iter().find(is_same).cloned().unwrap_or_else(|| Arc::new(Site::new(project, &self.launcher, plugins)))
        };
        self.sites = workspace.projects.into_iter().map(site).collect();
        self.parent = workspace.parent.map(site);
        self.auto_run = workspace.auto_run;
        // Workers hold modules of the graphs that were just replaced.
        if old.iter().any(|site| !self.sites.iter().chain(&self.parent).any(|kept| Arc::ptr_eq(site, kept))) {
            self.pool.get_mut().clear();
        }
        Ok(())
    }

    /// Work that no client should wait for.
    pub fn tidy(&mut self) {
        std::thread::scope(|scope| {
            for worker in self.pool.get_mut().iter_mut().filter(|worker| worker.has_unsaved_code()) {
                scope.spawn(|| worker.save_code());
            }
        });
        self.pool.get_mut().iter_mut().for_each(|worker| worker.browser.quit());
        self.ledger.get_mut().tidy(self.launcher.modules.disk().epoch());
        self.launcher.cache.tidy();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.setup.down();
        // Each takes a while to hand its memory back, so they all start on that before any is waited for.
        self.pool.get_mut().iter().for_each(Process::kill);
    }
}

pub fn now_ms() -> u64 {
    greenroom_disk::since_epoch().as_millis() as u64
}
