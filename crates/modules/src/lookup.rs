//! Answers the questions about files that come up only while code runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_protocol::{Answer, Failure, How, Lookup};

use crate::rules::is_dependency;
use crate::{Glob, Module, Modules};

type Matches = Vec<(String, Arc<Module>)>;

impl Modules {
    pub fn look_up(&self, lookup: &Lookup<Arc<Module>>) -> Result<Matches, Failure> {
        let by_id = |module: Arc<Module>| (module.id.clone(), module);
        match lookup {
            Lookup::Resolve { from, importer, specifier, how } => {
                let resolved = self
                    .resolve(&from.graph, importer.as_ref().unwrap_or(&from.id), specifier, *how)
                    .or_else(|failure| {
                        // A test may have written the file a moment ago, after the resolver last looked.
                        let path =
                            from.path().rsplit_once('/').map(|(folder, _)| PathBuf::from(join(folder, specifier)));
                        let file = path.filter(|path| specifier.starts_with(['.', '/']) && path.is_file());
                        file.map(|path| self.module(&from.graph, &path.to_string_lossy())).ok_or(failure)
                    });
                resolved.map(|module| vec![by_id(module)]).map_err(|mut failure| {
                    failure.frames.extend(self.version(from).place_of(from, specifier));
                    failure
                })
            }
            Lookup::PackageMocks { from } => {
                Ok(from.graph.mock_folders.read().iter().flat_map(|folder| self.mocks_in(from, folder)).collect())
            }
            Lookup::Mock { from, specifier } => Ok(self.mock_for(from, specifier).map(by_id).into_iter().collect()),
            Lookup::Glob { from, patterns, base, query } => self.glob(from, patterns, base.as_deref(), query),
            Lookup::Build { from, request } => {
                let plugins =
                    from.graph.plugins.as_ref().ok_or(Failure::new("InternalError", "no helper can build"))?;
                let answer = Answer::from(plugins.build(Path::new(&from.graph.rules.root), request));
                Ok(vec![(serde_json::to_string(&answer).expect("it is plain data"), from.clone())])
            }
            Lookup::Sheet { from, id } => Ok(vec![by_id(self.sheet(&from.graph, id))]),
            Lookup::Rules { from, sheets, names } => {
                Ok(vec![(self.rules_digest(&from.graph, sheets, names).to_string(), from.clone())])
            }
        }
    }

    fn mocks_in(&self, from: &Module, folder: &str) -> Matches {
        let (folder, mut paths) = (format!("{folder}/"), Vec::new());
        walk(Path::new(&folder), &mut paths);
        paths.sort();
        let name = |path: &str| Some(path.strip_prefix(&folder)?.rsplit_once('.')?.0.to_owned());
        paths.iter().filter_map(|path| Some((name(path)?, self.module(&from.graph, path)))).collect()
    }

    fn mock_for(&self, from: &Module, specifier: &str) -> Option<Arc<Module>> {
        let resolve = |specifier: &str| self.resolve(&from.graph, &from.id, specifier, How::Import).ok();
        let by_name = || {
            let name = Some(specifier.trim_start_matches("node:")).filter(|name| !name.starts_with(['.', '/']))?;
            from.graph.mock_folders.read().iter().find_map(|folder| resolve(&format!("{folder}/{name}")))
        };
        match resolve(specifier).filter(|target| target.id.starts_with('/') && !is_dependency(&target.id)) {
            Some(target) => {
                let (folder, name) = target.path().rsplit_once('/')?;
                let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                [name, stem].iter().find_map(|name| resolve(&format!("{folder}/__mocks__/{name}"))).or_else(by_name)
            }
            None => by_name(),
        }
    }

    /// `import.meta.glob`, whose keys are relative to the importer unless a pattern is not.
    fn glob(&self, from: &Module, patterns: &[String], base: Option<&str>, query: &str) -> Result<Matches, Failure> {
        let rules = &from.graph.rules;
        let own_folder = from.path().rsplit_once('/').map_or(rules.root.as_str(), |(folder, _)| folder);
        let folder = match base {
            Some(base) if base.starts_with('/') => PathBuf::from(join(&rules.root, &base[1..])),
            base => PathBuf::from(join(own_folder, base.unwrap_or("."))),
        };
        let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let (list, pattern) =
                pattern.strip_prefix('!').map_or((&mut wanted, pattern.as_str()), |it| (&mut unwanted, it));
            list.push(match rules.aliases.iter().find_map(|alias| alias.apply(pattern)?.pop()) {
                Some(aliased) => Glob::new(&aliased, &rules.root)?,
                None if pattern.starts_with('.') => Glob::new(pattern, &folder.to_string_lossy())?,
                None => Glob::new(pattern.trim_start_matches('/'), &rules.root)?,
            });
        }
        let mut paths = Vec::new();
        wanted.iter().for_each(|glob| walk(Path::new(&glob.base), &mut paths));
        let matches = |globs: &[Glob], path: &str| globs.iter().any(|glob| glob.is_match(path));
        paths.retain(|path| matches(&wanted, path) && !matches(&unwanted, path) && path != from.path());
        paths.sort();
        paths.dedup();
        let is_relative = base.is_some() || patterns.iter().all(|pattern| pattern.starts_with(['.', '!']));
        let key = |path: &str| match path.strip_prefix(&rules.root) {
            Some(rooted) if !is_relative => rooted.to_owned(),
            _ => relative(&folder, Path::new(path)),
        };
        Ok(paths.iter().map(|path| (key(path), self.module(&from.graph, &format!("{path}{query}")))).collect())
    }
}

fn walk(path: &Path, files: &mut Vec<String>) {
    let Ok(entries) = path.read_dir() else {
        return files.extend(path.is_file().then(|| path.to_string_lossy().into_owned()));
    };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let is_hidden = name.as_encoded_bytes().starts_with(b".") || name == "node_modules";
        let may_loop = entry.file_type().is_ok_and(|kind| kind.is_symlink()) && entry.path().is_dir();
        if !is_hidden && !may_loop {
            walk(&entry.path(), files);
        }
    }
}

/// An absolute path with no `.` or `..` in it.
pub fn join(folder: &str, path: &str) -> String {
    let joined = Path::new(folder).join(path);
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.to_str().unwrap_or_default().split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
}

fn relative(folder: &Path, path: &Path) -> String {
    let (ups, rest) = folder
        .ancestors()
        .enumerate()
        .find_map(|(ups, it)| Some((ups, path.strip_prefix(it).ok()?)))
        .unwrap_or((0, path));
    format!("{}{}", if ups == 0 { "./".to_owned() } else { "../".repeat(ups) }, rest.display())
}
