//! Runs one configuration's plugins, in helpers that start only when the cache has no answer.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use greenroom_modules::{Plugins, Witnessed};
use greenroom_protocol::{
    BuildRequest, Built, BuiltSheet, ConfigKind, ConfigSource, Evaluated, Failure, PluginOutput, Task,
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::builder::{Builder, Order};
use crate::configs::{Stored, lockfiles};
use crate::helper::{Helper, PATIENCE, again_if_killed};
use crate::process::Launcher;
use crate::stylist::Stylist;

pub struct Host {
    launcher: Arc<Launcher>,
    source: ConfigSource,
    env: BTreeMap<String, String>,
    /// With the epoch in which it was last known to be current.
    helper: Mutex<Option<(Helper, u64)>>,
    stylist: Mutex<Option<Stylist>>,
    builder: Builder,
    latest_env: Arc<Mutex<BTreeMap<String, String>>>,
}

impl Host {
    pub fn new(
        launcher: Arc<Launcher>,
        source: ConfigSource,
        env: BTreeMap<String, String>,
        latest_env: Arc<Mutex<BTreeMap<String, String>>>,
    ) -> Self {
        let (helper, stylist, builder) = Default::default();
        Self { launcher, source, env, helper, stylist, builder, latest_env }
    }

    fn start(&self) -> Result<(Helper, Evaluated), Failure> {
        let mut helper = Helper::spawn(&self.launcher, &self.env)?;
        let module =
            self.source.file.as_ref().map(|file| self.launcher.modules.module(&self.launcher.tools, file).handle);
        let evaluated =
            helper.ask(Task::Evaluate { source: self.source.clone(), module }, PATIENCE, &AtomicBool::new(false));
        let evaluated = evaluated.map_err(|mut failure| {
            let file = self.source.file.clone().unwrap_or_default();
            failure.message = format!("the configuration cannot be loaded: {}", failure.message);
            if failure.frames.is_empty() && !file.is_empty() { failure.at(file, 1, 1) } else { failure }
        })?;
        Ok((helper, evaluated))
    }

    pub fn evaluate(&self) -> Result<Stored, Failure> {
        let (mut helper, evaluated) = self.start()?;
        let disk = self.launcher.modules.disk();
        let mut facts = helper.facts();
        helper.forget_facts();
        facts.extend(lockfiles(disk, Path::new(&self.source.folder)));
        facts.sort_by(|a, b| (&a.path, a.aspect).cmp(&(&b.path, b.aspect)));
        let stored = Stored::new(&evaluated, facts, &helper.seen, &self.env);
        if evaluated.plugins && self.source.kind != ConfigKind::Greenroom {
            *self.helper.lock() = Some((helper, disk.epoch()));
        }
        Ok(stored)
    }

    fn ask<T: DeserializeOwned>(&self, task: Task) -> Result<Witnessed<T>, Failure> {
        let (mut slot, epoch) = (self.helper.lock(), self.launcher.modules.disk().epoch());
        let current = slot.take().filter(|(helper, checked)| *checked == epoch || helper.is_current());
        let mut helper = match current {
            Some((helper, _)) => helper,
            None => {
                let (mut helper, _) = self.start()?;
                helper.forget_facts();
                helper
            }
        };
        let answer =
            helper.ask(task, PATIENCE, &AtomicBool::new(false)).map(|value| Witnessed { value, facts: helper.facts() });
        *slot = (answer.is_ok() || helper.is_current()).then_some((helper, epoch));
        answer
    }
}

impl Plugins for Host {
    fn transform(&self, id: &str, source: Option<&str>, web: bool) -> Result<Witnessed<Option<PluginOutput>>, Failure> {
        again_if_killed(|| self.ask(Task::Transform { id: id.to_owned(), source: source.map(str::to_owned), web }))
    }

    fn lower(&self, path: &str, source: &str) -> Result<Witnessed<Option<PluginOutput>>, Failure> {
        again_if_killed(|| self.ask(Task::Lower { path: path.to_owned(), source: source.to_owned() }))
    }

    fn style(&self, root: &Path, id: &str, source: Option<&str>) -> Result<Witnessed<Option<BuiltSheet>>, Failure> {
        again_if_killed(|| {
            let mut slot = self.stylist.lock();
            let stylist = match slot.take().filter(|stylist| stylist.is_current(&self.launcher)) {
                Some(stylist) => stylist,
                None => Stylist::start(&self.launcher, &self.env, &self.source, root)?,
            };
            slot.insert(stylist).build(&self.launcher, id, source)
        })
    }

    fn build(&self, root: &Path, request: &BuildRequest) -> Result<Built, Failure> {
        let env = self.latest_env.lock().clone();
        self.builder.build(&Order { launcher: &self.launcher, env: &env, tests: &self.source, root, request })
    }

    fn resolve(&self, importer: &str, specifier: &str, web: bool) -> Result<Witnessed<Option<String>>, Failure> {
        again_if_killed(|| {
            self.ask(Task::Resolve { importer: importer.to_owned(), specifier: specifier.to_owned(), web })
        })
    }
}
