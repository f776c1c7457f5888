//! Finds a folder's configuration, and makes projects of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_disk::{Hash, hash_of};
use greenroom_modules::{Glob, Rules};
use greenroom_protocol::{ConfigKind, ConfigSource, DatabaseSettings, Evaluated, Failure, Settings};
use serde_json::Value;

use crate::defaults::{read_json, read_manifest};
use crate::discover::Selection;
use crate::options::{Options, join};
use crate::own::{AutoRun, Own};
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

const SCRIPTS: [&str; 7] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];

fn config_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    SCRIPTS.iter().map(|extension| folder.join(format!("{stem}.{extension}"))).find(|path| path.is_file())
}

/// The nearest folder at or above `start` that has a manifest or a configuration.
pub fn find_root(start: &Path) -> PathBuf {
    let is_root = |folder: &&Path| {
        let stems = ["greenroom.config", "vitest.config", "vite.config", "jest.config"];
        folder.join("package.json").is_file() || stems.iter().any(|stem| config_file(folder, stem).is_some())
    };
    start.ancestors().find(is_root).unwrap_or(start).to_owned()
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

fn source(kind: ConfigKind, folder: &Path, file: Option<&Path>) -> ConfigSource {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    ConfigSource { kind, folder: text(folder), file: file.map(text), inline: None }
}

/// An app that Vite builds may still be tested with Jest, so a Vite configuration wins only if it mentions tests.
fn source_in(folder: &Path, evaluator: &mut dyn Evaluator) -> Result<ConfigSource, Failure> {
    if let Some(file) = config_file(folder, "vitest.config") {
        return Ok(source(ConfigKind::Vite, folder, Some(&file)));
    }
    let vite = source(ConfigKind::Vite, folder, config_file(folder, "vite.config").as_deref());
    let manifest_path = folder.join("package.json");
    let manifest = read_manifest(&manifest_path)?;
    let depends_on =
        |name: &str| ["dependencies", "devDependencies"].iter().any(|list| manifest[list][name].is_string());
    let jest_file = config_file(folder, "jest.config").or((!manifest["jest"].is_null()).then_some(manifest_path));
    let is_jest = jest_file.is_some() || (depends_on("jest") && !depends_on("vitest"));
    if is_jest && (vite.file.is_none() || !evaluator.evaluate(&vite)?.evaluated.config["test"].is_object()) {
        return Ok(source(ConfigKind::Jest, folder, jest_file.as_deref()));
    }
    Ok(vite)
}

fn project(source: ConfigSource, evaluator: &mut dyn Evaluator) -> Result<Project, Failure> {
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

fn children(
    parent: &ConfigSource,
    entries: &[Value],
    evaluator: &mut dyn Evaluator,
    nesting: u32,
) -> Result<Vec<Project>, Failure> {
    if nesting > 8 {
        let failure = Failure::new("ConfigError", "these configurations list each other as projects");
        return Err(failure
            .at(parent.file.clone().unwrap_or_default(), 1, 1)
            .hint("remove `projects` from the inner one"));
    }
    let glob = |text: &str| Glob::new(&text.replace("<rootDir>", &parent.folder), &parent.folder);
    let excluded = entries
        .iter()
        .filter_map(|entry| entry.as_str()?.strip_prefix('!'))
        .map(glob)
        .collect::<Result<Vec<_>, _>>()?;
    let mut projects: Vec<Project> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let mut sources = Vec::new();
        match entry.as_str() {
            Some(text) if text.starts_with('!') => {}
            Some(text) => {
                let (glob, mut paths) = (glob(text)?, Vec::new());
                let depth = if text.contains("**") { 8 } else { text.trim_end_matches('/').matches('/').count() + 1 };
                expand(&glob, Path::new(&glob.base), depth, &mut paths);
                if paths.is_empty() && !text.contains('*') {
                    let failure = Failure::new("ConfigError", format!("the project `{text}` does not exist"));
                    return Err(failure.at(parent.file.clone().unwrap_or_default(), 1, 1));
                }
                paths.retain(|path| !excluded.iter().any(|glob| glob.is_match(&path.to_string_lossy())));
                for path in paths {
                    if path.is_dir() {
                        let found = source_in(&path, evaluator)?;
                        let is_bare = parent.kind == ConfigKind::Jest && found.kind != parent.kind;
                        sources.push(if is_bare { source(parent.kind, &path, None) } else { found });
                    } else if path.to_string_lossy().contains("config.") || !text.contains('*') {
                        sources.push(source(parent.kind, path.parent().unwrap_or(&path), Some(&path)));
                    }
                }
            }
            None => sources.push(ConfigSource { inline: Some(index as u32), ..parent.clone() }),
        }
        for source in sources {
            let mut child = project(source, evaluator)?;
            child.settings.name = child.settings.name.or_else(|| Some(default_name(&child.source)));
            if projects.iter().any(|other| other.settings.name == child.settings.name) {
                child.settings.name = child.settings.name.map(|name| format!("{name} ({})", projects.len()));
            }
            let is_other_file = child.source.kind == ConfigKind::Vite && child.source.file != parent.file;
            match child.settings.major >= 5 && is_other_file && !child.children.is_empty() {
                true => projects.extend(nested(&child, evaluator, nesting)?),
                false => projects.push(child),
            }
        }
    }
    Ok(projects)
}

/// Since Vitest 5 a project may list projects of its own, which take its place.
fn nested(outer: &Project, evaluator: &mut dyn Evaluator, nesting: u32) -> Result<Vec<Project>, Failure> {
    let mut projects = children(&outer.source, &outer.children, evaluator, nesting + 1)?;
    for project in &mut projects {
        let names = outer.settings.name.as_ref().zip(project.settings.name.as_ref());
        project.settings.name = names.map(|(outer, inner)| format!("{outer} ({inner})"));
    }
    if let Some(first) = projects.first_mut() {
        first.global_setup.splice(0..0, outer.global_setup.iter().map(|file| join(&outer.settings.root, file)));
    }
    Ok(projects)
}

fn default_name(source: &ConfigSource) -> String {
    let folder = Path::new(&source.folder);
    let package = || read_json(&folder.join("package.json"))?["name"].as_str().map(str::to_owned);
    let folder_name = || folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    source.inline.map(|index| index.to_string()).or_else(package).unwrap_or_else(folder_name)
}

fn expand(glob: &Glob, path: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    if path.exists() && glob.is_match(&path.to_string_lossy()) {
        return found.push(path.to_owned());
    }
    let mut entries: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.retain(|entry| depth > 0 && !entry.ends_with("node_modules") && !entry.ends_with(".git"));
    entries.sort();
    entries.iter().for_each(|entry| expand(glob, entry, depth - 1, found));
}
