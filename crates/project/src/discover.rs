//! Finds a project's test files. Finding them again costs one `stat` for each folder and source file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_disk::{Disk, Hash, Watched, hash_of};
use greenroom_modules::{Glob, Pattern, Survey, is_script, survey};
use greenroom_protocol::{Aspect, Dialect};
use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;

use crate::Project;

const SUITE: &str = ".test.json";

/// Which files a configuration calls tests.
#[derive(Default)]
pub(crate) struct Selection {
    pub folders: Vec<String>,
    pub include: Vec<Glob>,
    pub include_patterns: Vec<Pattern>,
    pub exclude: Vec<Glob>,
    pub exclude_patterns: Vec<Pattern>,
    /// Whether the configuration left `include` to the defaults.
    pub by_default: bool,
    /// Files that may hold `import.meta.vitest` blocks.
    pub in_source: Vec<Glob>,
    pub environments: Vec<(Glob, String)>,
}

#[derive(Debug, Default)]
pub struct TestFile {
    pub path: String,
    /// Whether its exported functions are its tests.
    pub function_tests: bool,
    pub is_suite: bool,
    /// Whether it uses greenroom's own API, which gives it a database.
    pub imports_greenroom: bool,
    /// Whether the configuration names it. Any other file belongs to only the first project that finds it.
    pub included: bool,
    /// The environment that the file asks for, and that environment's options as JSON.
    pub environment: Option<String>,
    pub environment_options: Option<String>,
    pub size: usize,
}

/// Remembers the folders of one project.
#[derive(Default)]
pub struct Finder {
    folders: FxHashMap<PathBuf, Folder>,
    /// The folders named `__mocks__` that the latest search came across.
    pub mock_folders: Vec<String>,
}

struct Folder {
    listing: Arc<Watched>,
    ignore: Option<Gitignore>,
    ignore_file: Option<Arc<Watched>>,
    /// Stands for the listing, and the ignore files here and above.
    hash: Hash,
    children: Vec<PathBuf>,
    mocks: Option<String>,
    files: Vec<Candidate>,
}

struct Candidate {
    content: Arc<Watched>,
    included: bool,
    /// What it was found to be when its content had this hash.
    verdict: Option<(Hash, Option<Arc<TestFile>>)>,
}

struct Search<'s> {
    disk: &'s Disk,
    project: &'s Project,
    ignores: Vec<Gitignore>,
    found: Vec<Arc<TestFile>>,
}

impl Finder {
    /// Sorted by path.
    pub fn find(&mut self, disk: &Disk, project: &Project) -> Vec<Arc<TestFile>> {
        let selection = &project.selection;
        let outside =
            selection.include.iter().map(|glob| &glob.base).filter(|base| !project.settings.root.starts_with(*base));
        let mut starts: Vec<&Path> = selection.folders.iter().chain(outside).map(Path::new).collect();
        starts.sort();
        starts.dedup_by(|inner, outer| inner.starts_with(outer));
        self.mock_folders.clear();
        let mut search = Search { disk, project, ignores: Vec::new(), found: Vec::new() };
        starts.into_iter().for_each(|start| self.visit(start, 0, &mut search));
        search.found.sort_by(|a, b| a.path.cmp(&b.path));
        search.found
    }

    fn visit(&mut self, path: &Path, ignores_hash: Hash, search: &mut Search) {
        let disk = search.disk;
        let hashes = |folder: &Folder| {
            let ignores = hash_of((ignores_hash, folder.ignore_file.as_ref().map(|file| disk.hash(file))));
            (ignores, hash_of((ignores, disk.hash(&folder.listing))))
        };
        let (key, mut folder) = match self.folders.remove_entry(path) {
            Some((key, folder)) if hashes(&folder).1 == folder.hash => (key, folder),
            _ => (path.to_owned(), search.list(path)),
        };
        let ignores_hash;
        (ignores_hash, folder.hash) = hashes(&folder);
        for candidate in &mut folder.files {
            if candidate.verdict.as_ref().is_none_or(|(hash, _)| *hash != disk.hash(&candidate.content)) {
                let (bytes, hash) = disk.read(&candidate.content);
                let bytes = bytes.unwrap_or_default();
                candidate.verdict = Some((hash, search.judge(candidate, &greenroom_disk::text(&bytes)).map(Arc::new)));
            }
            search.found.extend(candidate.verdict.as_ref().and_then(|(_, file)| file.clone()));
        }
        self.mock_folders.extend(folder.mocks.clone());
        let has_ignore = folder.ignore.take().map(|ignore| search.ignores.push(ignore)).is_some();
        folder.children.iter().for_each(|child| self.visit(child, ignores_hash, search));
        folder.ignore = has_ignore.then(|| search.ignores.pop()).flatten();
        self.folders.insert(key, folder);
    }
}

impl Search<'_> {
    fn list(&self, path: &Path) -> Folder {
        let selection = &self.project.selection;
        let listing = self.disk.watch(Aspect::Listing, path);
        // Looked at before the folder is read, so that a change in between is noticed next time.
        self.disk.hash(&listing);
        let ignore_file = Some(path.join(".gitignore")).filter(|file| file.is_file());
        let ignore = ignore_file.as_ref().map(|file| Gitignore::new(file).0);
        let is_ignored = |path: &Path| {
            self.ignores.iter().chain(&ignore).any(|it| it.matched_path_or_any_parents(path, false).is_ignore())
        };
        let (mut children, mut files, mut mocks) = (Vec::new(), Vec::new(), None);
        for entry in path.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            let (Some(text), Ok(kind)) = (path.to_str(), entry.file_type()) else { continue };
            let name = text.rsplit('/').next().unwrap_or_default();
            let matches = |globs: &[Glob], patterns: &[Pattern]| {
                globs.iter().any(|glob| glob.is_match(text)) || patterns.iter().any(|pattern| pattern.is_match(text))
            };
            if name == "__mocks__" {
                mocks = Some(text.to_owned());
            }
            if matches!(name, "node_modules" | ".git" | ".greenroom")
                || matches(&selection.exclude, &selection.exclude_patterns)
            {
                continue;
            }
            if kind.is_dir() {
                children.push(path);
            } else if path.is_file() {
                let included = !text.ends_with(".snap") && matches(&selection.include, &selection.include_patterns);
                if included || ((is_source(name) || name.ends_with(SUITE)) && !is_ignored(&path)) {
                    files.push(Candidate { content: self.disk.watch(Aspect::Content, &path), included, verdict: None });
                }
            }
        }
        let ignore_file = ignore_file.map(|file| self.disk.watch(Aspect::Content, &file));
        Folder { listing, ignore, ignore_file, hash: 0, children, mocks, files }
    }

    fn judge(&self, candidate: &Candidate, text: &str) -> Option<TestFile> {
        let (selection, path) = (&self.project.selection, candidate.content.path.to_str()?);
        let (folder, name) = path.rsplit_once('/')?;
        if name.ends_with(SUITE) {
            let suite = || TestFile { path: path.to_owned(), is_suite: true, size: text.len(), ..TestFile::default() };
            return is_meant_as_suite(text).then(suite);
        }
        let Survey { imports_greenroom, declares_tests, has_meta_test, has_meta_vitest } = survey(path, text);
        let in_tests_folder =
            folder.strip_prefix(&self.project.settings.root).is_some_and(|it| it.split('/').any(|it| it == "tests"));
        let function_tests =
            in_tests_folder && imports_greenroom && !declares_tests && !has_meta_test && !name.starts_with('_');
        let is_test = candidate.included
            || function_tests
            || has_meta_test
            || (has_meta_vitest && selection.in_source.iter().any(|glob| glob.is_match(path)))
            || (selection.by_default && declares_tests && name.starts_with("test."));
        let by_glob =
            || selection.environments.iter().find(|(glob, _)| glob.is_match(path)).map(|(_, name)| name.clone());
        let pragmas = if self.project.settings.dialect == Dialect::Jest { docblock(text) } else { text };
        is_test.then(|| TestFile {
            path: path.to_owned(),
            function_tests,
            is_suite: false,
            imports_greenroom: imports_greenroom || has_meta_test,
            included: candidate.included,
            environment: pragma(pragmas, "environment ")
                .and_then(|rest| rest.split_whitespace().next())
                .map(str::to_owned)
                .or_else(by_glob),
            environment_options: pragma(pragmas, "environment-options ").map(str::to_owned),
            size: text.len(),
        })
    }
}

/// `tsconfig.test.json` is no suite, but one with a slip in its `format`, or saved as UTF-16, must be reported.
fn is_meant_as_suite(text: &str) -> bool {
    let text = text.replace('\0', "");
    text.contains("acore-application-test") || ["\"cases\"", "\"steps\"", "\"do\""].iter().all(|key| text.contains(key))
}

fn is_source(name: &str) -> bool {
    is_script(name) && !name.contains(".d.")
}

/// Jest looks for pragmas only in a comment that opens the file.
fn docblock(text: &str) -> &str {
    text.trim_start().strip_prefix("/*").and_then(|rest| rest.split_once("*/")).map_or("", |(comment, _)| comment)
}

/// The rest of the line that holds `@vitest-NAME` or `@jest-NAME`.
fn pragma<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let rest = ["@vitest-", "@jest-"].iter().find_map(|runner| text.split_once(&format!("{runner}{name}")))?.1;
    Some(rest.lines().next()?.trim().trim_end_matches("*/").trim())
}
