//! Makes projects of a folder's configuration.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Hash, hash_of};
use greenroom_modules::Rules;
use greenroom_protocol::{ConfigKind, ConfigSource, DatabaseSettings, Evaluated, Failure, Settings};
use serde_json::Value;

use crate::children::children;
use crate::discover::Selection;
use crate::options::Options;
use crate::own::{AutoRun, Own};
use crate::sources::{config_file, source, source_in};
use crate::{jest, vitest};

pub trait Evaluator {
    fn evaluate(&mut self, source: &ConfigSource) -> Result<Arc<Evaluation>, Failure>;
}

#[derive(Default)]
pub struct Evaluation {
    pub evaluated: Evaluated,
    /// Stands for the configuration, with the code and options of its plugins.
    pub fingerprint: Hash,
}

pub struct Workspace {
    pub projects: Vec<Project>,
    /// A configuration that only lists projects. It has no tests, but its global set-up runs.
    pub parent: Option<Project>,
    pub auto_run: AutoRun,
}

pub struct Project {
    pub source: ConfigSource,
    /// Stands for all that is below.
    pub fingerprint: Hash,
    pub settings: Settings,
    /// For files that run in plain Node.
    pub rules: Rules,
    /// The export conditions for files that run with a DOM.
    pub web_conditions: Vec<String>,
    /// Variables that tests see whatever the shell holds.
    pub env: BTreeMap<String, String>,
    /// Variables that tests see unless the shell has its own.
    pub default_env: BTreeMap<String, String>,
    pub database: DatabaseSettings,
    pub environment: String,
    /// Each environment's options, by its name.
    pub environment_options: BTreeMap<String, Value>,
    /// These four hold specifiers, to be resolved from the root.
    pub setup_files: Vec<String>,
    pub serializers: Vec<String>,
    pub global_setup: Vec<String>,
    pub global_teardown: Vec<String>,
    pub node_arguments: Vec<String>,
    pub workers: Option<usize>,
    /// Projects of a lower group finish before those of a higher one start.
    pub group: i64,
    pub bail: Option<u32>,
    pub name_pattern: Option<String>,
    /// Why it cannot be run. The workspace's other projects still can.
    pub refusal: Option<Failure>,
    pub(crate) selection: Selection,
    pub(crate) coverage: Options,
    /// The entries of the configuration's own list of projects.
    pub(crate) children: Vec<Value>,
}

impl Workspace {
    /// Cheap enough to call for every command, as long as the evaluator remembers its answers.
    pub fn load(root: &Path, config: Option<&Path>, evaluator: &mut dyn Evaluator) -> Result<Self, Failure> {
        let (mut own_options, mut own_text) = (Options::new("", Value::Null), String::new());
        if let Some(file) = config_file(root, "greenroom.config") {
            let evaluation = evaluator.evaluate(&source(ConfigKind::Greenroom, root, Some(&file)))?;
            own_options = Options::new(&file.to_string_lossy(), evaluation.evaluated.config.clone());
            // As it is written, its paths start at the root, and so stay the same when the project moves.
            let settings = evaluation.evaluated.config.as_object().into_iter().flatten();
            own_text =
                settings.filter(|(name, _)| *name != "autoRun").map(|(name, it)| format!("{name}{it}")).collect();
        }
        let own = Own::read(root, own_options)?;
        let main = match config {
            Some(file) if !file.is_file() => {
                return Err(Failure::new("ConfigError", format!("there is no file {}", file.display()))
                    .hint("check the path after --config"));
            }
            Some(file) => {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                let is_jest = name.contains("jest")
                    || name.ends_with(".json")
                    || (!name.contains("vite") && source_in(root, evaluator)?.kind == ConfigKind::Jest);
                match is_jest {
                    true => source(ConfigKind::Jest, file.parent().unwrap_or(root), Some(file)),
                    false => source(ConfigKind::Vite, root, Some(file)),
                }
            }
            None => source_in(root, evaluator)?,
        };
        let mut parent = project(main, evaluator)?;
        let mut list = (parent.source.clone(), std::mem::take(&mut parent.children));
        if let Some(file) =
            config_file(root, "vitest.workspace").filter(|_| list.1.is_empty() && parent.settings.major < 4)
        {
            let workspace = project(source(ConfigKind::Vite, root, Some(&file)), evaluator)?;
            list = (workspace.source, workspace.children);
        }
        let (mut projects, parent) = match list.1.is_empty() {
            true => (vec![parent], None),
            false => (children(&list.0, &list.1, evaluator, 0)?, Some(parent)),
        };
        // Jest has one time-out for a whole run, and takes a project's own only if that project is all there is.
        let shared = parent.as_ref().filter(|it| it.source.kind == ConfigKind::Jest && projects.len() > 1);
        let timeout = shared.map(|parent| parent.settings.test_timeout);
        for project in &mut projects {
            if let Some(timeout) = timeout {
                (project.settings.test_timeout, project.settings.hook_timeout) = (timeout, timeout);
                project.fingerprint = hash_of((project.fingerprint, timeout.to_bits()));
            }
            if let Some(parent) = parent.as_ref().filter(|parent| parent.source.kind == ConfigKind::Vite) {
                vitest::inherit(project, parent);
            }
            project.settings.skip_idle = own.skip_idle;
            project.settings.app = own.app.clone();
            project.database = own.database.clone();
            project.fingerprint = hash_of((project.fingerprint, &own_text));
        }
        Ok(Self { projects, parent, auto_run: own.auto_run })
    }
}

pub(crate) fn project(source: ConfigSource, evaluator: &mut dyn Evaluator) -> Result<Project, Failure> {
    // With no configuration there may still be something to evaluate: `.env` files, or Babel for Jest.
    let is_here = |name: &&str| Path::new(&source.folder).join(name).is_file();
    let has_input = source.file.is_some()
        || source.kind == ConfigKind::Jest
        || [".env", ".env.local", ".env.test", ".env.test.local"].iter().any(is_here);
    let evaluation = if has_input { evaluator.evaluate(&source)? } else { Arc::default() };
    let options = Options::new(source.file.as_deref().unwrap_or_default(), evaluation.evaluated.config.clone());
    let mut project = match source.kind {
        ConfigKind::Jest => jest::project(source, options)?,
        _ => vitest::project(source, options, &evaluation.evaluated)?,
    };
    project.env = evaluation.evaluated.env.clone().into_iter().chain(project.env).collect();
    project.fingerprint = hash_of((evaluation.fingerprint, project.settings.dialect, project.settings.major));
    project.rules.fingerprint = evaluation.fingerprint;
    Ok(project)
}
