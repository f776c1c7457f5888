//! Global set-up, which runs in a helper for as long as the tests do.
//!
//! It runs before any result is reused, and not only before tests run. So a result need not rest on its
//! code: whatever it changes for a test is a file, a variable or a value that the test is seen to read.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use greenroom_disk::{Hash, hash_of};
use greenroom_protocol::{Failure, Prepared, Task};

use crate::helper::{Helper, PATIENCE};
use crate::process::Launcher;
use crate::site::Site;

#[derive(Default)]
pub struct Setup {
    /// What the latest set-up left. It outlasts the tear-down, for commands that run nothing.
    pub prepared: Prepared,
    /// Stands for the projects and the environment that it was run for.
    running: Option<(Hash, Helper)>,
    /// The tear-down needs their modules, even if the configuration has changed by then.
    sites: Vec<Arc<Site>>,
}

impl Setup {
    /// Returns whether any set-up ran just now.
    pub fn up(
        &mut self,
        launcher: &Arc<Launcher>,
        sites: &[Arc<Site>],
        env: &BTreeMap<String, String>,
        keep: bool,
        cancelled: &AtomicBool,
    ) -> Result<bool, Failure> {
        let has_setup =
            |site: &&Arc<Site>| !site.project.global_setup.is_empty() || !site.project.global_teardown.is_empty();
        let sites: Vec<_> = sites.iter().filter(has_setup).collect();
        let key = hash_of(sites.iter().map(|site| site.project.fingerprint).collect::<Vec<_>>());
        if self.running.as_ref().is_some_and(|(running, helper)| keep && *running == key && helper.has_current_code()) {
            return Ok(false);
        }
        self.down()?;
        self.prepared = Prepared::default();
        self.sites = sites.iter().copied().cloned().collect();
        let Some(first) = sites.first() else { return Ok(false) };
        let mut env = env.clone();
        first.project.default_env.iter().for_each(|(name, value)| _ = env.entry(name.clone()).or_insert(value.clone()));
        let (_, helper) = self.running.insert((key, Helper::spawn(launcher, &env)?));
        for site in sites {
            let named = |names| site.all_named(launcher, &site.graphs[0], names);
            let (modules, teardown) = (named(&site.project.global_setup)?, named(&site.project.global_teardown)?);
            self.prepared = helper.ask(
                Task::SetUp { modules, teardown, settings: Box::new(site.project.settings.clone()) },
                None,
                cancelled,
            )?;
        }
        Ok(true)
    }

    pub fn down(&mut self) -> Result<(), Failure> {
        match self.running.take() {
            Some((_, mut helper)) if helper.is_alive() => helper.ask(Task::TearDown, PATIENCE, &AtomicBool::new(false)),
            _ => Ok(()),
        }
    }
}
