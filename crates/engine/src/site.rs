//! A project as the engine holds it: with its module graphs and what it remembers of its folders.

use std::sync::Arc;

use greenroom_modules::{Foreign, Graph, Module, Modules, Plugins, Rules};
use greenroom_project::{Finder, Project, TestFile};
use greenroom_protocol::{Dialect, Environment, EnvironmentKind, Failure, Handle, How};
use parking_lot::Mutex;
use serde_json::Value;

use crate::process::Launcher;

pub struct Site {
    pub project: Project,
    pub finder: Mutex<Finder>,
    /// For files that run in plain Node, and for those that run with a DOM. Often they are one.
    pub graphs: [Arc<Graph>; 2],
    /// Stands at the root of the graph that sessions run. A unit that opens one reports it among its modules.
    pub page: Arc<Module>,
    modules: Arc<Modules>,
}

impl Drop for Site {
    fn drop(&mut self) {
        self.graphs.iter().chain([&self.page.graph]).for_each(|graph| self.modules.retire(graph));
    }
}

impl Site {
    pub fn new(project: Project, launcher: &Launcher, plugins: Option<Arc<dyn Plugins>>) -> Self {
        let name = project.settings.name.as_deref().unwrap_or_default();
        let graph = |side: &str, rules: Rules| launcher.modules.graph(format!("{side}:{name}"), rules, plugins.clone());
        let server = graph("server", project.rules.clone());
        let is_alike = project.web_conditions == project.rules.conditions
            && !matches!(project.rules.foreign, Foreign::Vite { .. })
            && project.rules.css.include.is_empty();
        let web = match is_alike {
            true => server.clone(),
            false => {
                graph("web", Rules { web: true, conditions: project.web_conditions.clone(), ..project.rules.clone() })
            }
        };
        let page = graph("page", project.rules.for_pages(&project.web_conditions));
        let page = launcher.modules.module(&page, "greenroom:page");
        Self { project, finder: Mutex::default(), graphs: [server, web], page, modules: launcher.modules.clone() }
    }

    pub fn environment_name<'n>(&'n self, file: &'n TestFile) -> &'n str {
        let name = file.environment.as_deref().unwrap_or(&self.project.environment);
        let known = [
            ("node", "jest-environment-node"),
            ("jsdom", "jest-environment-jsdom"),
            ("happy-dom", "@happy-dom/jest-environment"),
        ];
        let is_package = |package: &str| name == package || name.contains(&format!("/node_modules/{package}/"));
        known.iter().find(|(_, package)| is_package(package)).map_or(name, |(short, _)| short)
    }

    pub fn graph(&self, file: &TestFile) -> &Arc<Graph> {
        &self.graphs[usize::from(self.environment_name(file) != "node")]
    }

    /// A module that the configuration names, as a path from the root or as a package.
    pub fn named(&self, launcher: &Launcher, graph: &Arc<Graph>, name: &str) -> Result<Arc<Module>, Failure> {
        let importer = format!("{}/", self.project.settings.root) + "index.js";
        let resolve = |specifier: &str| launcher.modules.resolve(graph, &importer, specifier, How::Import);
        resolve(name).or_else(|_| resolve(&format!("./{name}"))).map_err(|_| {
            let failure =
                Failure::new("ConfigError", format!("the configuration names `{name}`, which cannot be found"));
            self.project.source.file.iter().fold(failure, |failure, file| failure.at(file, 1, 1))
        })
    }

    pub fn all_named(&self, launcher: &Launcher, graph: &Arc<Graph>, names: &[String]) -> Result<Vec<Handle>, Failure> {
        names.iter().map(|name| Ok(self.named(launcher, graph, name)?.handle)).collect()
    }

    /// A package as another package would find it or, failing that, as the project would.
    fn package(&self, launcher: &Launcher, through: &str, name: &str) -> Option<Arc<Module>> {
        let owner = self.named(launcher, &launcher.tools, &format!("{through}/package.json")).ok();
        let beside =
            owner.and_then(|owner| launcher.modules.resolve(&launcher.tools, &owner.id, name, How::Import).ok());
        beside.or_else(|| self.named(launcher, &launcher.tools, name).ok())
    }

    pub fn environment(&self, launcher: &Launcher, file: &TestFile) -> Result<Option<Environment>, Failure> {
        let (name, is_jest) = (self.environment_name(file), self.project.settings.dialect == Dialect::Jest);
        let in_runtime = launcher.runtime.join("worker.cjs");
        let own = || launcher.modules.resolve(&launcher.tools, &in_runtime.to_string_lossy(), name, How::Require);
        let (kind, module) = match name {
            "node" => return Ok(None),
            "jsdom" if is_jest => (EnvironmentKind::Jsdom, self.package(launcher, "jest-environment-jsdom", name)),
            "happy-dom" if is_jest => {
                (EnvironmentKind::HappyDom, self.package(launcher, "@happy-dom/jest-environment", name))
            }
            // Solid's plugin asks for jsdom unbidden, and a project that has only sessions has none of its own.
            "jsdom" => (EnvironmentKind::Jsdom, self.named(launcher, &launcher.tools, name).or_else(|_| own()).ok()),
            "happy-dom" => (EnvironmentKind::HappyDom, self.named(launcher, &launcher.tools, name).ok()),
            _ if is_jest => {
                let named = |name: &str| self.named(launcher, self.graph(file), name).ok();
                let path = name.replace("<rootDir>", &self.project.settings.root);
                (EnvironmentKind::Custom, named(&format!("jest-environment-{name}")).or_else(|| named(&path)))
            }
            "edge-runtime" => {
                let failure =
                    Failure::new("ConfigError", format!("greenroom cannot honour the test environment `{name}`"));
                return Err(failure
                    .hint("use node, jsdom or happy-dom, and move the rest to a setup file")
                    .at(&file.path, 1, 1));
            }
            _ => {
                let specifier =
                    if name.starts_with(['.', '/']) { name.to_owned() } else { format!("vitest-environment-{name}") };
                (EnvironmentKind::Custom, self.named(launcher, self.graph(file), &specifier).ok())
            }
        };
        let module = module.ok_or_else(|| {
            let failure = Failure::new("ConfigError", format!("the test environment `{name}` is not installed"));
            let prefix = if is_jest && name == "jsdom" { "jest-environment-" } else { "" };
            failure.hint(format!("run `npm install --save-dev {prefix}{name}`")).at(&file.path, 1, 1)
        })?;
        let is_class = is_jest && kind == EnvironmentKind::Custom;
        let jsdom = is_class.then(|| self.package(launcher, "jest-environment-jsdom", "jsdom")).flatten();
        // Jest has one set of options for all environments.
        let options = self.project.environment_options.get(if is_class { "jsdom" } else { name });
        let mut options = options.and_then(Value::as_object).cloned().unwrap_or_default();
        if is_class {
            options.insert("$conditions".into(), self.graph(file).rules.conditions.clone().into());
        }
        if let Some(json) = &file.environment_options {
            options.extend(serde_json::from_str::<serde_json::Map<_, _>>(json).map_err(|error| {
                Failure::new("ConfigError", format!("the environment's options are not a JSON object: {error}"))
                    .at(&file.path, 1, 1)
            })?);
        }
        if kind == EnvironmentKind::Custom && !is_jest {
            // It is given the options of all environments, among which its own are under its name.
            let mut all: serde_json::Map<_, _> = self.project.environment_options.clone().into_iter().collect();
            all.extend((!options.is_empty()).then(|| (name.to_owned(), options.into())));
            options = all;
        }
        Ok(Some(Environment { kind, module: module.handle, jsdom: jsdom.map(|it| it.handle), options: options.into() }))
    }
}
