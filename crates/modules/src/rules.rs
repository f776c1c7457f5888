//! How one project wants its modules found and compiled.

use std::collections::BTreeMap;

use greenroom_disk::Hash;
use greenroom_protocol::Dialect;

use crate::{Glob, Pattern};

/// Where production builds lie. They are no code of the project's own, and this name has every tool treat them so.
pub const BUILDS: &str = "/.greenroom/cache/builds/node_modules/";

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub root: String,
    /// Absent for code that plain Node would load: configuration, environments and the runtime.
    pub dialect: Option<Dialect>,
    /// Stands for the configuration that these rules came from, plugins included.
    pub fingerprint: Hash,
    /// Whether the code is for a page and not for a server, which plugins compile differently.
    pub web: bool,
    /// Whether these are the copies that sessions run, each in a window of its own.
    pub page: bool,
    pub aliases: Vec<Alias>,
    /// Export conditions besides `import`, `require` and `default`.
    pub conditions: Vec<String>,
    /// The same, for modules that the suite's runner leaves to Node.
    pub external_conditions: Vec<String>,
    pub extensions: Vec<String>,
    pub main_fields: Vec<String>,
    /// Folders to search for packages, besides `node_modules`.
    pub module_folders: Vec<String>,
    /// Folders whose `__mocks__` stands for packages.
    pub mock_roots: Vec<String>,
    pub tsconfig_paths: bool,
    pub preserve_symlinks: bool,
    /// Dependencies that are treated like the project's own code: aliases, mocks and plugins reach them.
    pub inline: Vec<Pattern>,
    /// Files that are left to Node although they are outside `node_modules`.
    pub external: Vec<Pattern>,
    /// Expressions to replace, with the code that replaces each.
    pub define: BTreeMap<String, String>,
    pub jsx: Jsx,
    /// Whether decorators are TypeScript's experimental ones and emit metadata, whatever tsconfig says.
    pub decorators: Option<(bool, bool)>,
    /// Whether class fields are assigned and not defined, whatever tsconfig says.
    pub assign_class_fields: Option<bool>,
    /// The one tsconfig for all files, in place of the nearest to each.
    pub tsconfig: Option<String>,
    /// Whether imports run where they are written, and exports are read through `exports`, as in TypeScript's own CommonJS output.
    pub imports_in_place: bool,
    pub css: Css,
    pub foreign: Foreign,
    pub vite: Vite,
}

/// What Vite itself would do to a module.
#[derive(Clone, Debug, Default)]
pub struct Vite {
    /// Zero for a suite that no Vite has run.
    pub major: u32,
    /// The folder whose files are served at the root.
    pub public: Option<String>,
    /// More files that stand for their own address.
    pub assets: Vec<Glob>,
    pub asset_patterns: Vec<Pattern>,
    /// An SVG of fewer bytes becomes a `data:` address.
    pub inline_limit: usize,
    /// Imports to add to each file of JSX.
    pub jsx_inject: Option<String>,
    /// Packages that always resolve from the root.
    pub dedupe: Vec<String>,
    /// That of its development server.
    pub port: Option<u16>,
}

impl Vite {
    /// Until version 8 esbuild did the compiling, and it has other defaults.
    pub(crate) fn uses_esbuild(&self) -> bool {
        (1..8).contains(&self.major)
    }
}

#[derive(Clone, Debug)]
pub enum Alias {
    /// Vite's: stands for the whole specifier, or for its leading folders.
    Prefix { find: String, replacement: String },
    /// Vite's: stands for the part that matches.
    Replace { find: Pattern, replacement: String },
    /// Jest's: the first replacement that exists stands for the whole specifier.
    Map { find: Pattern, replacements: Vec<String> },
}

impl Alias {
    pub(crate) fn apply(&self, specifier: &str) -> Option<Vec<String>> {
        match self {
            Self::Prefix { find, replacement } => {
                let rest = specifier.strip_prefix(find.as_str())?;
                (rest.is_empty() || rest.starts_with('/') || find.ends_with('/'))
                    .then(|| vec![format!("{replacement}{rest}")])
            }
            Self::Replace { find, replacement } => {
                let (expanded, range) = find.expand(specifier, replacement)?;
                Some(vec![[&specifier[..range.start], &expanded, &specifier[range.end..]].concat()])
            }
            Self::Map { find, replacements } => {
                replacements.iter().map(|replacement| Some(find.expand(specifier, replacement)?.0)).collect()
            }
        }
    }
}

/// What is set here outranks tsconfig.
#[derive(Clone, Debug, Default, Hash)]
pub struct Jsx {
    pub classic: Option<bool>,
    pub import_source: Option<String>,
    pub factory: Option<String>,
    pub fragment: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Css {
    /// Stylesheets that Vite must really process. The rest are empty, as they are under Vitest.
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// Whether a CSS module's classes keep their plain names.
    pub plain_names: bool,
}

/// The project's own code that must see modules before greenroom compiles them.
#[derive(Clone, Debug, Default)]
pub enum Foreign {
    #[default]
    None,
    Vite {
        resolves_first: bool,
    },
    /// Jest's `transform`, in order.
    Jest {
        transforms: Vec<(Pattern, Transform)>,
        ignore: Vec<Pattern>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    /// greenroom does its work, but for files whose coverage is measured: Jest's figures count what it adds.
    Adopted,
    /// Under Jest it places the counters itself, before it adds anything.
    Babel,
    Other,
}

impl Rules {
    /// The rules for a session, which finds packages as a browser's bundler would.
    pub fn for_pages(&self, web_conditions: &[String]) -> Self {
        let kept = web_conditions.iter().filter(|name| !name.starts_with("node") && *name != "module-sync");
        let conditions: Vec<_> = kept.cloned().chain(["browser".to_owned()]).collect();
        Self { web: true, page: true, external_conditions: conditions.clone(), conditions, ..self.clone() }
    }

    pub(crate) fn is_external(&self, id: &str) -> bool {
        match self.dialect {
            None => is_dependency(id),
            Some(Dialect::Jest) => false,
            Some(Dialect::Vitest) => {
                let (path, query) = crate::text::split_query(id);
                let node_can_load = matches!(crate::text::extension(path), "js" | "mjs" | "cjs" | "json" | "node" | "");
                let among = |patterns: &[Pattern]| patterns.iter().any(|it| it.is_match(id));
                (is_dependency(id) || among(&self.external))
                    && node_can_load
                    && query.is_empty()
                    && !among(&self.inline)
            }
        }
    }

    pub(crate) fn jest_transform(&self, id: &str) -> Option<Transform> {
        let Foreign::Jest { transforms, ignore } = &self.foreign else { return None };
        let (_, transform) = transforms.iter().find(|(pattern, _)| pattern.is_match(id))?;
        (!ignore.iter().any(|pattern| pattern.is_match(id))).then_some(*transform)
    }

    pub(crate) fn processes_css(&self, id: &str) -> bool {
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.is_match(id));
        matches(&self.css.include) && !matches(&self.css.exclude)
    }
}

pub fn is_dependency(id: &str) -> bool {
    id.contains("/node_modules/")
}
