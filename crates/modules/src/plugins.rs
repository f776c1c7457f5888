//! The way to a project's own Vite plugins or Jest transforms, with their answers cached on disk.

use std::path::Path;

use greenroom_disk::{Fact, Hash, Shelf, hash_of};
use greenroom_protocol::{BuildRequest, Built, BuiltSheet, Failure, PluginOutput};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Graph, Modules};

const ANSWERS: Shelf = Shelf { name: "plugins", days: 90 };

pub trait Plugins: Send + Sync {
    /// `source` is absent for a module that is not a file. The answer is absent if no plugin touched it.
    fn transform(&self, id: &str, source: Option<&str>, web: bool) -> Result<Witnessed<Option<PluginOutput>>, Failure>;

    /// Compiles away standard decorators, which oxc leaves as they are and Node cannot run.
    fn lower(&self, path: &str, source: &str) -> Result<Witnessed<Option<PluginOutput>>, Failure>;

    /// Builds a stylesheet for the app at `root`. The answer is absent if it has no Vite.
    fn style(&self, root: &Path, id: &str, source: Option<&str>) -> Result<Witnessed<Option<BuiltSheet>>, Failure>;

    /// Builds the app at `root` for production, unless the last such build still holds.
    fn build(&self, root: &Path, request: &BuildRequest) -> Result<Built, Failure>;

    fn resolve(&self, importer: &str, specifier: &str, web: bool) -> Result<Witnessed<Option<String>>, Failure>;
}

/// An answer, with the files that the plugins had read when they gave it.
#[derive(Serialize, Deserialize)]
pub struct Witnessed<T> {
    pub value: T,
    pub facts: Vec<Fact>,
}

impl Modules {
    /// `slot` names the question, and `key` whatever else the answer depends on.
    pub(crate) fn ask_plugins<T: Serialize + DeserializeOwned + Default>(
        &self,
        graph: &Graph,
        slot: impl std::hash::Hash,
        key: Hash,
        ask: impl FnOnce(&dyn Plugins) -> Result<Witnessed<T>, Failure>,
    ) -> Result<Witnessed<T>, Failure> {
        let Some(plugins) = &graph.plugins else { return Ok(Witnessed { value: T::default(), facts: Vec::new() }) };
        let (slot, key) = (hash_of((&graph.name, slot)), hash_of((graph.rules.fingerprint, key)));
        let cached = self.cache.get::<Witnessed<T>>(ANSWERS, slot, key);
        if let Some(answer) = cached.filter(|answer| answer.facts.iter().all(|fact| self.disk().holds(fact))) {
            return Ok(answer);
        }
        let answer = ask(plugins.as_ref())?;
        self.cache.put(ANSWERS, slot, key, &answer);
        Ok(answer)
    }
}
