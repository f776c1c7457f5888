//! Production builds for `--compiled`, each by a new helper, and cached by all that it read.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use greenroom_disk::{Hash, Shelf, hash_of};
use greenroom_modules::BUILDS;
use greenroom_protocol::{BuildRequest, Built, ConfigSource, Effect, Failure, Task};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::configs::{Stored, lockfiles};
use crate::helper::{Helper, PATIENCE, again_if_killed};
use crate::process::Launcher;
use crate::stylist::{build_config, take_facts};

const SHELF: Shelf = Shelf { name: "bundles", days: 90 };

/// The outcome of a request, with the epoch in which it was last known to hold.
type Latest = Arc<Mutex<Option<(u64, Result<Built, Failure>)>>>;

#[derive(Default)]
pub struct Builder {
    latest: Mutex<FxHashMap<Hash, Latest>>,
}

pub struct Order<'o> {
    pub launcher: &'o Arc<Launcher>,
    pub env: &'o BTreeMap<String, String>,
    pub tests: &'o ConfigSource,
    pub root: &'o Path,
    pub request: &'o BuildRequest,
}

impl Builder {
    /// Workers that want the same build wait for the first of them.
    pub fn build(&self, order: &Order) -> Result<Built, Failure> {
        let (slot, epoch) = (hash_of((order.root, order.request)), order.launcher.modules.disk().epoch());
        let latest = self.latest.lock().entry(slot).or_default().clone();
        let mut latest = latest.lock();
        latest.take_if(|(checked, _)| *checked != epoch);
        latest.get_or_insert_with(|| (epoch, again_if_killed(|| order.cached_or_new(slot)))).1.clone()
    }
}

impl Order<'_> {
    fn cached_or_new(&self, slot: Hash) -> Result<Built, Failure> {
        let Self { launcher, env, .. } = self;
        let public: Vec<_> = env.iter().filter(|(name, _)| name.starts_with("VITE_")).collect();
        let key = hash_of((launcher.node_identity, self.tests, public));
        let stored = launcher.cache.get::<Stored>(SHELF, slot, key);
        let stored = stored.filter(|stored| !stored.is_unobservable && stored.holds(launcher, env));
        let cached = stored.and_then(|stored| serde_json::from_str::<Built>(&stored.json).ok());
        if let Some(built) = cached.filter(|built| Path::new(&built.folder).is_dir()) {
            return Ok(built);
        }
        let (source, mut facts) = build_config(launcher, self.tests, self.root);
        let mut helper = Helper::spawn(launcher, env)?;
        let task = Task::Build {
            request: self.request.clone(),
            config: source.file,
            root: self.root.to_string_lossy().into_owned(),
            folder: format!("{}{BUILDS}{slot:x}", launcher.root.display()),
        };
        let built: Built = helper.ask(task, PATIENCE, &AtomicBool::new(false))?;
        facts.extend(take_facts(&mut helper));
        facts.extend(lockfiles(launcher.modules.disk(), self.root));
        helper.seen.effects.retain(|effect| matches!(effect, Effect::Process(_)));
        helper.seen.env.retain(|name| name != "NODE_ENV");
        launcher.cache.put(SHELF, slot, key, &Stored::new(&built, facts, &helper.seen, env));
        Ok(built)
    }
}
