//! From a specifier to a file, remembering every path that was tried on the way.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_disk::{Disk, Hash, Watched};
use greenroom_protocol::{Aspect, Dialect, Failure, How};
use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};
use parking_lot::Mutex;

use crate::Rules;
use crate::text::split_query;

/// Imports that the runtime answers, whether or not such a package is installed.
const SUPPLIED: [&str; 5] = ["greenroom", "greenroom/server", "vitest", "@jest/globals", "/@vite/client"];
/// The same, but only for tests: these must be the very copies that `expect` and `test` use.
const SUPPLIED_TO_TESTS: [&str; 7] = [
    "jest-environment-jsdom",
    "jest-environment-node",
    "@vitest/expect",
    "@vitest/runner",
    "vitest/suite",
    "vitest/environments",
    "vitest/runtime",
];

type Tried = (Arc<Watched>, Hash);

pub type Resolver = ResolverGeneric<Witness>;

/// The file system as the resolver sees it. The resolver caches all it learns, so `tried` is what must
/// stay true for that cache to be right.
#[derive(Clone, Default)]
pub struct Witness {
    pub disk: Arc<Disk>,
    tried: Arc<Mutex<Vec<Tried>>>,
}

impl Witness {
    pub fn over(disk: Arc<Disk>) -> Self {
        Self { disk, tried: Arc::default() }
    }

    /// Whether anything that was tried has changed. If so, all of it is forgotten.
    pub fn saw_change(&self) -> bool {
        let mut tried = self.tried.lock();
        let changed = tried.iter().any(|(watched, hash)| self.disk.hash(watched) != *hash);
        if changed {
            tried.clear();
        }
        changed
    }

    /// Notes the path before the resolver looks at it, so that a change in between is noticed later.
    /// Returns whether it is there.
    pub fn note(&self, aspect: Aspect, path: &Path) -> bool {
        let watched = self.disk.watch(aspect, path);
        let hash = self.disk.hash(&watched);
        self.tried.lock().push((watched, hash));
        hash != greenroom_disk::ABSENT
    }

    fn if_present<T>(&self, path: &Path, look: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        if self.note(Aspect::Kind, path) { look(path) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

impl FileSystem for Witness {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.if_present(path, |path| {
            let watched = self.disk.watch(Aspect::Content, path);
            let (bytes, hash) = self.disk.read(&watched);
            self.tried.lock().push((watched, hash));
            bytes
        })
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        FileSystemOs::validate_string(self.read(path)?)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.if_present(path, FileSystemOs::metadata)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.if_present(path, FileSystemOs::symlink_metadata)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}

pub fn base_resolver(witness: Witness) -> Resolver {
    Resolver::new_with_file_system(
        witness,
        ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..Default::default() },
    )
}

/// One project's resolvers, which share one cache.
pub struct Resolvers {
    /// For `import` and `require`, in the project's code and then in code that is left to Node.
    resolvers: [Resolver; 4],
}

impl Resolvers {
    pub fn new(base: &Resolver, rules: &Rules) -> Self {
        let strings = |words: &str| words.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let resolver = |external: bool, how: &str| {
            let conditions = if external { &rules.external_conditions } else { &rules.conditions };
            let typescript =
                [(".js", ".js .ts .tsx .jsx"), (".jsx", ".jsx .tsx"), (".mjs", ".mjs .mts"), (".cjs", ".cjs .cts")];
            let mut options = ResolveOptions {
                tsconfig: Some(TsconfigDiscovery::Auto),
                condition_names: [conditions.clone(), strings(how)].concat(),
                extensions: strings(".js .json .node .mjs"),
                main_fields: strings("main module"),
                builtin_modules: true,
                symlinks: !rules.preserve_symlinks,
                ..ResolveOptions::default()
            };
            if !external {
                options.extensions =
                    [rules.extensions.clone(), strings(".js .mjs .cjs .ts .mts .tsx .jsx .json")].concat();
                options.extension_alias = typescript.map(|(written, real)| (written.to_owned(), strings(real))).into();
                options.main_fields.splice(0..0, rules.main_fields.iter().cloned());
                options.modules.extend(rules.module_folders.iter().cloned());
                options.roots = [&rules.root].into_iter().chain(&rules.vite.public).map(PathBuf::from).collect();
                options.prefer_absolute = true;
            }
            base.clone_with_options(options)
        };
        Self {
            resolvers: [(false, "import"), (false, "require"), (true, "import"), (true, "require")]
                .map(|(a, b)| resolver(a, b)),
        }
    }

    pub fn resolve(&self, rules: &Rules, importer: &str, specifier: &str, how: How) -> Result<String, ResolveError> {
        let is_supplied = match rules.dialect {
            Some(_) => SUPPLIED_TO_TESTS.contains(&specifier),
            None => matches!(specifier, "vitest/config" | "greenroom/vite"),
        };
        // A suite that runs under both may give Jest a stand-in for Vitest.
        let is_mapped = specifier == "vitest"
            && rules.dialect == Some(Dialect::Jest)
            && rules.aliases.iter().any(|alias| alias.apply(specifier).is_some());
        if (is_supplied || SUPPLIED.contains(&specifier)) && !is_mapped {
            return Ok(format!("greenroom:{specifier}"));
        }
        // Vitest leaves `require` to Node, and Jest compiles `import` to `require`.
        let (how, is_aliased) = match rules.dialect {
            Some(Dialect::Jest) => (How::Require, true),
            _ => (how, how == How::Import),
        };
        let external = rules.is_external(importer);
        let aliased = rules
            .aliases
            .iter()
            .filter(|_| rules.page || (is_aliased && !external))
            .filter_map(|alias| alias.apply(specifier))
            // Jest's mapper stubs stylesheets out, and a session wants them. A CSS module's stub gives its names.
            .find(|targets| {
                !(rules.page && is_plain_css(specifier))
                    || targets.iter().any(|it| is_plain_css(it))
                    || rules.dialect != Some(Dialect::Jest)
            });
        let mut outcome = Err(ResolveError::NotFound(specifier.to_owned()));
        for candidate in aliased.unwrap_or_else(|| vec![specifier.to_owned()]) {
            let is_named = |name: &String| {
                candidate.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            let from_root = is_aliased && !external && rules.vite.dedupe.iter().any(is_named);
            let importer =
                if from_root && attempt(&self.resolvers[0], rules, "", &candidate).is_ok() { "" } else { importer };
            // A package that offers only the other kind of entry still loads, since greenroom can run both.
            for requires in [how == How::Require, how != How::Require] {
                let resolver = &self.resolvers[usize::from(external) * 2 + usize::from(requires)];
                outcome = attempt(resolver, rules, importer, &candidate);
                if !matches!(outcome, Err(ResolveError::PackagePathNotExported { .. })) {
                    break;
                }
            }
            if outcome.is_ok() {
                break;
            }
        }
        // A plugin that is given to the copy of Chai that Vitest uses must reach `expect`.
        if specifier == "chai"
            && rules.dialect == Some(Dialect::Vitest)
            && outcome.as_ref().is_ok_and(|id| self.is_vitests(rules, id))
        {
            return Ok("greenroom:chai".to_owned());
        }
        outcome
    }

    fn is_vitests(&self, rules: &Rules, chai: &str) -> bool {
        let find = |importer: &str, specifier| attempt(&self.resolvers[2], rules, importer, specifier);
        find("", "vitest/package.json").is_ok_and(|vitest| {
            let owner = find(&vitest, "@vitest/expect/package.json").unwrap_or(vitest);
            find(&owner, "chai").is_ok_and(|id| id == chai)
        })
    }
}

/// An importer that is not a file stands in the root.
fn attempt(resolver: &Resolver, rules: &Rules, importer: &str, specifier: &str) -> Result<String, ResolveError> {
    let (specifier, query) = split_query(specifier);
    let specifier = specifier.strip_prefix("/@fs").unwrap_or(specifier);
    let in_root = format!("{}/index.js", rules.root);
    let importer = Path::new(if importer.starts_with('/') { split_query(importer).0 } else { &in_root });
    let uses_paths = rules.tsconfig_paths
        && !specifier.starts_with(['.', '/'])
        && !crate::rules::is_dependency(&importer.to_string_lossy());
    let resolution = match uses_paths {
        true => resolver.resolve_file(importer, specifier),
        false => resolver.resolve(importer.parent().unwrap_or(importer), specifier),
    };
    match resolution {
        Ok(resolution) => Ok(format!("{}{query}", resolution.path().display())),
        Err(ResolveError::Builtin { resolved, .. }) => Ok(resolved),
        Err(error) => Err(error),
    }
}

pub fn tsconfig_failure(error: ResolveError) -> Failure {
    match error {
        ResolveError::TsconfigLoadFailed { source, .. } => tsconfig_failure(*source),
        ResolveError::Json(json) => Failure::new(
            "ConfigError",
            format!("this tsconfig cannot be read: {}", json.message),
        )
        .at(json.path.to_string_lossy(), json.line as u32, json.column.max(1) as u32),
        other => Failure::new("ConfigError", format!("a tsconfig cannot be read: {other}")),
    }
}

fn is_plain_css(specifier: &str) -> bool {
    specifier.ends_with(".css") && !specifier.ends_with(".module.css")
}
