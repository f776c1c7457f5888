//! As much of a tsconfig as it takes to know which files `tsc` could read for it. Its mistakes are `tsc`'s to report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_disk::Fact;
use greenroom_modules::{Glob, Module};
use greenroom_protocol::{Aspect, How, Lookup};
use serde_json::{Map, Value};

use crate::process::Launcher;

pub struct Config {
    pub path: PathBuf,
    /// Itself, and all that it extends.
    pub facts: Vec<Fact>,
    pub references: Vec<PathBuf>,
    /// These two hold absolute paths and patterns.
    files: Option<Vec<String>>,
    include: Option<Vec<String>>,
    options: Map<String, Value>,
}

impl Config {
    pub fn read(launcher: &Launcher, path: &Path) -> Option<Self> {
        let (facts, references, files, include, options) = Default::default();
        let mut config = Self { path: path.to_owned(), facts, references, files, include, options };
        let own = config.merge(launcher, path)?;
        for reference in own["references"].as_array().into_iter().flatten().filter_map(|it| it["path"].as_str()) {
            let target = config.folder().join(reference);
            let target = if target.is_dir() { target.join("tsconfig.json") } else { target };
            config.references.push(target.canonicalize().unwrap_or(target));
        }
        Some(config)
    }

    /// The nearest `tsconfig.json` above a file or, of those that it references, the one that has the file.
    pub fn owning(launcher: &Launcher, file: &Path, tried: &mut Vec<PathBuf>) -> Option<Self> {
        let paths = file.ancestors().skip(1).map(|folder| folder.join("tsconfig.json"));
        let nearest = paths.inspect(|path| tried.push(path.clone())).find_map(|path| Self::read(launcher, &path))?;
        let all = nearest.with_references(launcher);
        tried.extend(all.iter().flat_map(|config| &config.facts).map(|fact| fact.path.clone()));
        all.into_iter().rev().max_by_key(|config| config.claim(file))
    }

    pub fn with_references(self, launcher: &Launcher) -> Vec<Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(references) = all.get(next).map(|config| config.references.clone()) {
            for path in references {
                if all.iter().all(|known| known.path != path) {
                    // `tsc` says what is wrong with one that is missing.
                    let (facts, references, files, include, options) = Default::default();
                    let found = Self::read(launcher, &path);
                    all.push(found.unwrap_or(Self { path, facts, references, files, include, options }));
                }
            }
            next += 1;
        }
        all
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// One that only lists its references has none.
    pub fn has_sources(&self) -> bool {
        self.references.is_empty() || self.files.iter().flatten().chain(&self.patterns()).next().is_some()
    }

    pub fn includes_by_default(&self) -> bool {
        self.files.is_none() && self.include.is_none()
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.options.get(name).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
    }

    /// The folders in which each new package is a new set of global types.
    pub fn type_roots(&self) -> Vec<PathBuf> {
        let listed = self.options.get("typeRoots").and_then(Value::as_array);
        listed.into_iter().flatten().filter_map(Value::as_str).map(PathBuf::from).collect()
    }

    /// How closely it names the file, if it does at all.
    pub fn claim(&self, file: &Path) -> Option<usize> {
        let globs = self.files.iter().flatten().cloned().chain(self.patterns());
        let globs = globs.filter_map(|pattern| Glob::new(&pattern, &self.folder().to_string_lossy()).ok());
        let has =
            |glob: &Glob| glob.is_match(&file.to_string_lossy()) || glob.is_match(&format!("{}/_", file.display()));
        globs.filter(has).map(|glob| glob.base.len()).max()
    }

    /// The declaration files that it includes.
    pub fn declaration_patterns(&self) -> Vec<String> {
        let is_declaration = |path: &&String| path.contains(".d.");
        let narrow = |pattern: String| match pattern.rsplit_once('/') {
            _ if is_declaration(&&pattern) => Some(pattern),
            Some((folder, "*" | "*.ts")) => Some(format!("{folder}/*.d.ts")),
            _ => None,
        };
        let listed = self.files.iter().flatten().filter(is_declaration).cloned();
        listed.chain(self.patterns().into_iter().filter_map(narrow)).collect()
    }

    /// Finds all the files with these extensions that it includes, and maybe some that it excludes.
    pub fn lookup(&self, launcher: &Launcher, extensions: &str) -> Lookup<Arc<Module>> {
        let narrow = |pattern: String| match pattern.rsplit_once('/') {
            Some((folder, "*" | "*.ts")) => Some(format!("{folder}/*.{extensions}")),
            _ => (!extensions.starts_with("d.") || pattern.contains(".d.")).then_some(pattern),
        };
        glob(launcher, self.folder(), self.patterns().into_iter().filter_map(narrow).collect())
    }

    /// What `include` means, in which a plain folder stands for all that is below it.
    fn patterns(&self) -> Vec<String> {
        let default = self.includes_by_default().then(|| self.folder().to_string_lossy().into_owned());
        let spell_out = |pattern: String| {
            let name = pattern.rsplit('/').next().unwrap_or_default();
            let is_folder = !name.contains(['.', '*', '?']) || Path::new(&pattern).is_dir();
            if is_folder { format!("{}/**/*", pattern.trim_end_matches('/')) } else { pattern }
        };
        self.include.iter().flatten().cloned().chain(default).map(spell_out).collect()
    }

    /// Takes in one file, after those that it extends. Returns what the file holds.
    fn merge(&mut self, launcher: &Launcher, path: &Path) -> Option<Value> {
        if self.facts.iter().any(|fact| fact.path == path) {
            return None;
        }
        let disk = launcher.modules.disk();
        let (bytes, hash) = disk.read(&disk.watch(Aspect::Content, path));
        self.facts.push(Fact { aspect: Aspect::Content, path: path.to_owned(), hash });
        let text = greenroom_disk::text(&bytes.ok()?).into_owned();
        let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
        let own = parsed.ok().and_then(|parsed| parsed.value).map(Value::from).unwrap_or_default();
        let (folder, top) = (path.parent()?, self.folder().to_string_lossy().into_owned());
        let bases = own["extends"].as_array().map_or(std::slice::from_ref(&own["extends"]), Vec::as_slice);
        for base in bases.iter().filter_map(Value::as_str) {
            let resolve = |suffix| {
                let specifier = format!("{base}{suffix}");
                let found = launcher.modules.resolve(&launcher.tools, path.to_str()?, &specifier, How::Require).ok();
                found.filter(|module| module.id.ends_with(".json"))
            };
            let found = ["", ".json", "/tsconfig.json"].into_iter().find_map(resolve);
            self.merge(launcher, &found.map_or_else(|| folder.join(base), |module| module.path().into()));
        }
        let absolute = |list: &Value| {
            let resolve = |entry: &str| {
                let path: PathBuf = folder.join(entry.replace("${configDir}", &top)).components().collect();
                path.to_string_lossy().into_owned()
            };
            list.as_array().map(|list| list.iter().filter_map(Value::as_str).map(resolve).collect::<Vec<_>>())
        };
        self.files = absolute(&own["files"]).or(self.files.take());
        self.include = absolute(&own["include"]).or(self.include.take());
        self.options.extend(own["compilerOptions"].as_object().cloned().unwrap_or_default());
        self.options.extend(absolute(&own["compilerOptions"]["typeRoots"]).map(|it| ("typeRoots".into(), it.into())));
        Some(own)
    }
}

/// Takes absolute patterns. The folder's own name is never read as one.
pub fn glob(launcher: &Launcher, folder: &Path, patterns: Vec<String>) -> Lookup<Arc<Module>> {
    let relative = |pattern: String| {
        let (ups, rest) = folder
            .ancestors()
            .enumerate()
            .find_map(|(ups, it)| Some((ups, Path::new(&pattern).strip_prefix(it).ok()?)))?;
        Some(format!("./{}{}", "../".repeat(ups), rest.display()))
    };
    Lookup::Glob {
        from: launcher.modules.module(&launcher.tools, &folder.join("tsconfig.json").to_string_lossy()),
        patterns: patterns.into_iter().filter_map(relative).collect(),
        base: None,
        query: String::new(),
    }
}
