//! The helper that builds stylesheets with the project's Vite. It outlasts edits to them and to what Tailwind scans.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use greenroom_disk::{ABSENT, Fact};
use greenroom_modules::{Witnessed, is_dependency};
use greenroom_protocol::{Aspect, BuiltSheet, ConfigKind, ConfigSource, Failure, Task};
use rustc_hash::FxHashSet;

use crate::configs::lockfiles;
use crate::helper::{Helper, PATIENCE};
use crate::process::Launcher;

/// Plugins keep something of each revision of a sheet, so a helper is replaced after this many.
const EPOCH_LIMIT: usize = 200;

pub struct Stylist {
    helper: Helper,
    /// What it read as it started, and keeps: the configurations of Vite and PostCSS.
    lasting: Vec<Fact>,
    /// The epochs in which it has built anything.
    epochs: FxHashSet<u64>,
}

/// The configuration that the app's own build would use, with the facts that say so. The tests may have another.
pub fn build_config(launcher: &Launcher, tests: &ConfigSource, root: &Path) -> (ConfigSource, Vec<Fact>) {
    let names = ["js", "mjs", "ts", "cjs", "mts", "cts"].map(|format| root.join(format!("vite.config.{format}")));
    let facts: Vec<_> = names.iter().map(|path| launcher.modules.disk().fact(Aspect::Kind, path)).collect();
    let own = facts.iter().find(|fact| fact.hash != ABSENT).map(|fact| fact.path.to_string_lossy().into_owned());
    let source = match own {
        None if tests.kind == ConfigKind::Vite => tests.clone(),
        file => {
            ConfigSource { kind: ConfigKind::Vite, folder: root.to_string_lossy().into_owned(), file, inline: None }
        }
    };
    (source, facts)
}

/// What the helper has read since this was last called. Lockfiles stand for the code of packages.
pub fn take_facts(helper: &mut Helper) -> Vec<Fact> {
    let is_tool = |fact: &Fact| {
        let is_code =
            fact.path.extension().is_some_and(|it| ["js", "mjs", "cjs", "json"].map(Some).contains(&it.to_str()));
        is_dependency(&fact.path.to_string_lossy()) && (is_code || fact.aspect != Aspect::Content)
    };
    let facts = helper.facts().into_iter().filter(|fact| !is_tool(fact)).collect();
    helper.forget_facts();
    facts
}

impl Stylist {
    pub fn start(
        launcher: &Arc<Launcher>,
        env: &BTreeMap<String, String>,
        tests: &ConfigSource,
        root: &Path,
    ) -> Result<Self, Failure> {
        let (source, mut lasting) = build_config(launcher, tests, root);
        let module = source.file.as_ref().map(|file| launcher.modules.module(&launcher.tools, file).handle);
        let mut helper = Helper::spawn(launcher, env)?;
        let task = Task::OpenStyles { source, module, root: root.to_string_lossy().into_owned() };
        helper.ask::<()>(task, PATIENCE, &AtomicBool::new(false))?;
        lasting.extend(take_facts(&mut helper));
        lasting.extend(lockfiles(launcher.modules.disk(), root));
        Ok(Self { helper, lasting, epochs: FxHashSet::default() })
    }

    pub fn is_current(&self, launcher: &Launcher) -> bool {
        self.epochs.len() < EPOCH_LIMIT
            && self.helper.is_alive()
            && self.lasting.iter().all(|fact| launcher.modules.disk().holds(fact))
    }

    pub fn build(
        &mut self,
        launcher: &Launcher,
        id: &str,
        source: Option<&str>,
    ) -> Result<Witnessed<Option<BuiltSheet>>, Failure> {
        self.epochs.insert(launcher.modules.disk().epoch());
        let revision = self.epochs.len() as u32;
        let task = Task::Style { id: id.to_owned(), source: source.map(str::to_owned), revision };
        let value = self.helper.ask(task, PATIENCE, &AtomicBool::new(false));
        let facts = [self.lasting.clone(), take_facts(&mut self.helper)].concat();
        Ok(Witnessed { value: value?, facts })
    }
}
