//! Evaluates configurations, and caches each by what it read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Disk, Fact, Hash, Shelf, hash_of};
use greenroom_modules::Plugins;
use greenroom_project::{Evaluation, Evaluator};
use greenroom_protocol::{Aspect, ConfigSource, Evaluated, Failure, Seen};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::helper::again_if_killed;
use crate::host::Host;
use crate::process::Launcher;

/// Packages that a configuration loads are not followed file by file, so these stand for them.
const LOCKFILES: [&str; 6] = [
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "node_modules/.package-lock.json",
    "node_modules/.modules.yaml",
];

pub fn lockfiles(disk: &Disk, folder: &Path) -> Vec<Fact> {
    let folders = folder.ancestors().filter(|folder| folder.join("package.json").is_file());
    folders.flat_map(|folder| LOCKFILES.map(|name| disk.fact(Aspect::Content, &folder.join(name)))).collect()
}

const CONFIGS: Shelf = Shelf { name: "configs", days: 90 };

pub struct Configs {
    launcher: Arc<Launcher>,
    /// The environment of the current caller.
    pub env: BTreeMap<String, String>,
    /// Whether a save started the current command, which then starts no process that it need not.
    pub on_save: bool,
    /// `env`, for hosts that outlast the command which made them. A build may read what the tests' configuration did not.
    latest_env: Arc<Mutex<BTreeMap<String, String>>>,
    known: FxHashMap<ConfigSource, (Stored, Arc<Evaluation>, Arc<Host>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// What a helper answered.
    pub json: String,
    facts: Vec<Fact>,
    env: Vec<(String, Hash)>,
    env_names: Option<Hash>,
    /// Whether it ran a command, such as `git`, whose answer may be another by now.
    pub is_unobservable: bool,
}

impl Stored {
    pub fn new(answer: &impl Serialize, facts: Vec<Fact>, seen: &Seen, env: &BTreeMap<String, String>) -> Self {
        Self {
            json: serde_json::to_string(answer).expect("it came from JSON"),
            facts,
            is_unobservable: !seen.effects.is_empty(),
            env: seen.env.iter().map(|name| (name.clone(), hash_of(env.get(name)))).collect(),
            env_names: seen.env_names.then(|| greenroom_impact::names_hash(env)),
        }
    }

    pub fn holds(&self, launcher: &Launcher, env: &BTreeMap<String, String>) -> bool {
        self.env.iter().all(|(name, hash)| hash_of(env.get(name)) == *hash)
            && self.env_names.is_none_or(|hash| hash == greenroom_impact::names_hash(env))
            && self.facts.iter().all(|fact| launcher.modules.disk().holds(fact))
    }

    /// A secret from the shell or a `.env` file must not end up in a cache, which CI systems keep and share.
    fn may_hold_secret(&self, env: &BTreeMap<String, String>) -> bool {
        let is_dotenv =
            |fact: &&Fact| fact.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"));
        let files: String = self
            .facts
            .iter()
            .filter(is_dotenv)
            .filter_map(|fact| Some(std::fs::read_to_string(&fact.path).ok()? + "\n"))
            .collect();
        // Vite puts the variables with this prefix in the page, so they are public.
        let private =
            files.lines().filter_map(|line| line.split_once('=')).filter(|(name, _)| !name.starts_with("VITE_"));
        let from_files = private.flat_map(|(_, value)| value.split([' ', '"', '\'', '\\']));
        let from_shell =
            self.env.iter().filter_map(|(name, _)| env.get(name)).flat_map(|value| value.split(['"', '\n', '\\']));
        from_files
            .chain(from_shell)
            .any(|value| value.len() >= 8 && !value.starts_with('/') && self.json.contains(value))
    }
}

impl Configs {
    pub fn new(launcher: Arc<Launcher>) -> Self {
        Self { launcher, env: BTreeMap::new(), on_save: false, latest_env: Arc::default(), known: FxHashMap::default() }
    }

    /// Even a project with no configuration may need a helper, for its decorators.
    pub fn plugins(&self, source: &ConfigSource) -> Option<Arc<dyn Plugins>> {
        self.latest_env.lock().clone_from(&self.env);
        Some(self.known.get(source).map_or_else(|| Arc::new(self.host(source)), |(.., host)| host.clone()))
    }

    fn host(&self, source: &ConfigSource) -> Host {
        Host::new(self.launcher.clone(), source.clone(), self.env.clone(), self.latest_env.clone())
    }
}

impl Evaluator for Configs {
    fn evaluate(&mut self, source: &ConfigSource) -> Result<Arc<Evaluation>, Failure> {
        let (launcher, env) = (&self.launcher, &self.env);
        let holds = |stored: &Stored| (self.on_save || !stored.is_unobservable) && stored.holds(launcher, env);
        if let Some((_, evaluation, _)) = self.known.get(source).filter(|(stored, ..)| holds(stored)) {
            return Ok(evaluation.clone());
        }
        let host = self.host(source);
        let (slot, key) = (hash_of(source), launcher.node_identity);
        let stored = match launcher.cache.get::<Stored>(CONFIGS, slot, key).filter(holds) {
            Some(stored) => stored,
            None => {
                let stored = again_if_killed(|| host.evaluate())?;
                if !stored.may_hold_secret(env) {
                    launcher.cache.put(CONFIGS, slot, key, &stored);
                }
                stored
            }
        };
        let evaluated: Evaluated =
            serde_json::from_str(&stored.json).map_err(|error| Failure::new("InternalError", error.to_string()))?;
        // What plugins do is not in the data, so there all that went into making them counts.
        // Which absent paths Vite has tried by the time that it answers is a matter of timing.
        // The folders above the checkout are there wherever it is.
        let checkout = launcher.cache.checkout();
        let is_above =
            |fact: &Fact| fact.aspect == Aspect::Kind && Path::new(checkout.folder()).starts_with(&fact.path);
        let present = stored.facts.iter().filter(|fact| fact.hash != greenroom_disk::ABSENT && !is_above(fact));
        let portable = |it: &Fact| (checkout.portable(&it.path.to_string_lossy()).into_owned(), it.aspect, it.hash);
        let present: BTreeSet<_> = present.map(portable).collect();
        let fingerprint =
            hash_of((checkout.portable_text(&stored.json), evaluated.plugins.then_some((present, &stored.env))));
        let evaluation = Arc::new(Evaluation { evaluated, fingerprint });
        self.known.insert(source.clone(), (stored, evaluation.clone(), Arc::new(host)));
        Ok(evaluation)
    }
}
