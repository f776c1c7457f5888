//! Asks the project's own `tsc`, of version 5 to 7, and caches each answer by all that it read.
//! Never writes outside greenroom's cache.

mod config;
mod output;
mod run;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use greenroom_disk::Fact;
use greenroom_protocol::{Aspect, Failure, Lookup};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::config::Config;
use self::run::Program;
use crate::process::Launcher;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    /// An absolute path. What has no place of its own is put on the first line of its tsconfig.
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The number after `TS`.
    pub code: u32,
    pub message: String,
}

pub enum Checked {
    NoTsconfig,
    /// There is a tsconfig, but no `typescript` package to check it with.
    NoTypeScript,
    /// Sorted by place.
    Diagnostics(Vec<Diagnostic>),
}

/// What `tsc` said of a source text that is not among the project's files.
pub struct Probed {
    /// Those of the text itself have the file `PROBE`.
    pub diagnostics: Vec<Diagnostic>,
    pub facts: Vec<Fact>,
    /// Finds the project's declaration files, of which a new one could change the answer.
    pub declarations: Lookup<std::sync::Arc<greenroom_modules::Module>>,
}

pub const PROBE: &str = "probe.ts";

pub struct Tsc<'t> {
    pub launcher: &'t Launcher,
    pub env: &'t BTreeMap<String, String>,
    pub cancelled: &'t AtomicBool,
}

impl Tsc<'_> {
    /// Checks the root's `tsconfig.json` and all that it references, none of which need have been built.
    pub fn check_project(&self) -> Result<Checked, Failure> {
        let root = &self.launcher.root;
        let Some(top) = Config::read(self.launcher, &root.join("tsconfig.json")) else {
            return Ok(Checked::NoTsconfig);
        };
        let Some(package) = package(root, &mut Vec::new()) else { return Ok(Checked::NoTypeScript) };
        let (configs, mut diagnostics) = (top.with_references(self.launcher), Vec::new());
        for config in configs.iter().filter(|config| config.has_sources()) {
            // Its references would have to be built first. A copy has none, and reads their sources instead.
            let overrides = (!config.references.is_empty()).then(|| {
                let mut copy = json!({ "compilerOptions": without_output(Some(config)) });
                if config.includes_by_default() {
                    copy["include"] = json!([config.folder()]);
                }
                copy
            });
            let sources = config.lookup(self.launcher, "{ts,tsx,mts,cts,js,jsx,mjs,cjs}");
            let program = Program { package: &package, config: Some(config), overrides, probe: None, sources };
            let is_own = |found: &Diagnostic| {
                let holds = |config: &Config| config.claim(Path::new(&found.file)).is_some();
                config.references.is_empty() || holds(config) || !configs.iter().any(holds)
            };
            diagnostics.extend(self.answer(&program, "")?.diagnostics.into_iter().filter(is_own));
        }
        diagnostics.sort();
        diagnostics.dedup();
        Ok(Checked::Diagnostics(diagnostics))
    }

    /// The tsconfig whose options apply to a file.
    pub fn owner(&self, file: &Path) -> Option<PathBuf> {
        Config::owning(self.launcher, file, &mut Vec::new()).map(|config| config.path)
    }

    /// Checks `source` with the options and declarations that apply to the file `near`, or with strict ones if no
    /// tsconfig does. The cache keeps one answer for each `purpose`. Absent if there is no `typescript` package.
    pub fn probe(&self, near: &Path, source: &str, purpose: &str) -> Result<Option<Probed>, Failure> {
        let (launcher, mut tried) = (self.launcher, Vec::new());
        let Some(package) = package(near, &mut tried).or_else(|| package(&launcher.root, &mut tried)) else {
            return Ok(None);
        };
        let config = Config::owning(launcher, near, &mut tried);
        let mut options = without_output(config.as_ref());
        let strict = json!({ "strict": true, "target": "esnext", "module": "esnext", "moduleResolution": "bundler" });
        let lenient = json!({
            "allowImportingTsExtensions": true, "allowJs": true, "checkJs": false, "skipLibCheck": true,
            "noUnusedLocals": false, "noUnusedParameters": false, "types": config.is_none().then_some([""; 0]),
            "jsx": config.as_ref().is_none_or(|config| !config.has_option("jsx")).then_some("preserve"),
        });
        for layer in [lenient].into_iter().chain(config.is_none().then_some(strict)) {
            let Value::Object(layer) = layer else { continue };
            layer.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(name, value)| options[name] = value);
        }
        let declarations = match &config {
            Some(config) => config.lookup(launcher, "d.{ts,mts,cts}"),
            None => config::glob(launcher, &launcher.root, Vec::new()),
        };
        let include = config.as_ref().map(Config::declaration_patterns).unwrap_or_default();
        let overrides = Some(json!({ "compilerOptions": options, "files": [PROBE], "include": include }));
        let sources = declarations.clone();
        let program = Program { package: &package, config: config.as_ref(), overrides, probe: Some(source), sources };
        let mut answer = self.answer(&program, purpose)?;
        answer.facts.extend(tried.iter().map(|path| launcher.modules.disk().fact(Aspect::Content, path)));
        Ok(Some(Probed { diagnostics: answer.diagnostics, facts: answer.facts, declarations }))
    }
}

/// Options under which no file is written, and nothing is asked of where files lie.
fn without_output(config: Option<&Config>) -> Value {
    let mut options = json!({
        "noEmit": true, "composite": false, "incremental": false, "tsBuildInfoFile": null, "declaration": false,
        "declarationMap": false, "declarationDir": null, "emitDeclarationOnly": false, "rootDir": "/",
    });
    // The first releases of version 5 refuse these names.
    for name in ["isolatedDeclarations", "noCheck"] {
        if config.is_some_and(|config| config.has_option(name)) {
            options[name] = false.into();
        }
    }
    options
}

/// The folder of the `typescript` package that code at `path` would import.
fn package(path: &Path, tried: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let manifests = path.ancestors().map(|folder| folder.join("node_modules/typescript/package.json"));
    let manifest = manifests.inspect(|manifest| tried.push(manifest.clone())).find(|manifest| manifest.is_file())?;
    manifest.parent().map(Path::to_owned)
}
