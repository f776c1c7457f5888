//! The parts of `greenroom check` that run none of the app's code: types, hazards and the baseline. Also the book.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use greenroom_behaviour::{Host, Model};
use greenroom_disk::{Cache, Disk, Hash, hash_of};
use greenroom_modules::Modules;
use greenroom_protocol::{Caller, Check, Diagnostic, DiagnosticKind, Failure, Findings};

use crate::engine::Engine;
use crate::site::Site;
use crate::types::{Checked, Tsc};

/// The project as the analysis sees it: imports lead where they would in a page.
struct Sources<'s> {
    modules: &'s Modules,
    /// A file is resolved by the rules of the innermost of these that holds it.
    sites: Vec<&'s Site>,
}

impl Sources<'_> {
    fn site(&self, path: &str) -> Option<&Site> {
        let holders = self.sites.iter().filter(|site| Path::new(path).starts_with(&site.project.settings.root));
        holders.rev().max_by_key(|site| site.project.settings.root.len()).or(self.sites.first()).copied()
    }
}

impl Host for Sources<'_> {
    fn disk(&self) -> &Disk {
        self.modules.disk()
    }

    fn resolve(&self, importer: &str, specifier: &str) -> Option<String> {
        self.modules.locate(&self.site(importer)?.page.graph, importer, specifier)
    }

    fn resolution(&self) -> Hash {
        hash_of((self.modules.layout(), self.sites.iter().map(|site| site.project.fingerprint).collect::<Vec<_>>()))
    }

    fn server(&self) -> Option<&str> {
        self.sites.first()?.project.settings.app.server.as_deref()
    }

    fn stylesheet(&self, path: &str) -> Option<String> {
        self.modules.sheet_text(&self.site(path)?.page.graph, path).ok()
    }
}

impl Engine {
    /// With `Check::inspection()` this gives the hazards and the changes of behaviour, and writes nothing.
    pub fn check(&mut self, caller: &Caller, check: &Check, cancelled: &AtomicBool) -> Result<Findings, Failure> {
        self.refresh(caller, false)?;
        let launcher = self.launcher.clone();
        let tsc = Tsc { launcher: &launcher, env: &caller.env, cancelled };
        let (checked, findings) = std::thread::scope(|scope| {
            let types = check.types.then(|| scope.spawn(|| tsc.check_project()));
            let findings = (check.hazards || check.baseline.is_some())
                .then(|| self.with_model(|model, host| model.check(host, check)));
            (types.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))), findings)
        });
        let mut findings = findings.transpose()?.unwrap_or_default();
        match checked.transpose()? {
            Some(Checked::NoTsconfig) => findings.untyped = Some("there is no tsconfig.json".to_owned()),
            Some(Checked::NoTypeScript) => {
                findings.untyped = Some("the package `typescript` is not installed".to_owned())
            }
            Some(Checked::Diagnostics(all)) => {
                let diagnostic = |it: crate::types::Diagnostic| Diagnostic {
                    kind: DiagnosticKind::Type,
                    file: Path::new(&it.file)
                        .strip_prefix(&self.root)
                        .map_or(it.file.clone(), |it| it.to_string_lossy().into_owned()),
                    line: it.line,
                    column: it.column,
                    message: format!("TS{}: {}", it.code, it.message),
                    hint: None,
                    diff: None,
                };
                findings.diagnostics.splice(..0, all.into_iter().map(diagnostic));
            }
            None => {}
        }
        Ok(findings)
    }

    /// Writes the app's book, and gives the port that the app is served on in development.
    pub fn write_book(&mut self, caller: &Caller, folder: &Path) -> Result<u16, Failure> {
        const VITES_PORT: u16 = 5173;
        self.refresh(caller, false)?;
        // A book that is served is written there, and must stay out of git.
        let _ = Cache::make_folder(&self.launcher.root.join(".greenroom/cache"));
        let found =
            self.sites.iter().flat_map(|site| site.finder.lock().find(self.launcher.modules.disk(), &site.project));
        let tests: BTreeSet<_> = found.map(|file| file.path.clone()).collect();
        greenroom_book::write(&self.with_model(|model, host| model.outline(host, &Vec::from_iter(tests))), folder)?;
        Ok(self.parent.iter().chain(&self.sites).find_map(|site| site.project.rules.vite.port).unwrap_or(VITES_PORT))
    }

    fn with_model<T>(&mut self, work: impl FnOnce(&mut Model, &dyn Host) -> T) -> T {
        let sites = self.sites.iter().chain(&self.parent).map(|site| &**site).collect();
        let model = self.model.get_or_insert_with(|| Model::new(self.launcher.root.clone()));
        work(model, &Sources { modules: &self.launcher.modules, sites })
    }
}
