//! Which test files a command is about, and where each of their units stands.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Hash, hash_of};
use greenroom_impact::{Present, Standing};
use greenroom_modules::Graph;
use greenroom_project::TestFile;
use greenroom_protocol::{Caller, Context, Failure, FileResult, Replay, Run, Status, TestResult};
use rustc_hash::FxHashSet;

use crate::coverage::Measuring;
use crate::engine::{Engine, now_ms};
use crate::order::Order;
use crate::process::MARK;
use crate::site::Site;
use crate::suites::{Script, subject_file};

/// One project in one command.
pub struct Stage {
    pub site: Arc<Site>,
    /// What workers are told, less the modules, which depend on each file's graph.
    pub context: Context,
    /// Stands for whatever else can change a verdict in this project.
    pub fingerprint: Hash,
    pub measuring: Option<Arc<Measuring>>,
    /// Whether a result that rests on the date or on chance is too weak to reuse.
    is_strict: bool,
    retry: Option<u32>,
    pub order: Order,
    pub keeps_results: bool,
    graphs: [Arc<Graph>; 4],
}

pub struct Entry {
    pub stage: Arc<Stage>,
    pub file: Arc<TestFile>,
    pub script: Option<Script>,
    /// Names the file in the ledger.
    pub key: Hash,
    pub fingerprint: Hash,
    pub standings: Vec<Standing>,
}

impl Engine {
    pub fn present<'p>(&'p self, stage: &'p Stage) -> Present<'p> {
        Present {
            root: &self.root,
            modules: &self.launcher.modules,
            graphs: &stage.graphs,
            env: &stage.context.env,
            ci: stage.is_strict,
            retry: stage.retry,
            now: now_ms() / 1000,
        }
    }

    pub fn chosen_sites(&self, names: &[String]) -> Result<Vec<Arc<Site>>, Failure> {
        let name = |site: &Arc<Site>| site.project.settings.name.clone().unwrap_or_default();
        let matches = |wanted: &str, site| {
            greenroom_modules::Glob::new(wanted, "/").is_ok_and(|glob| glob.is_match(&format!("/{}", name(site))))
        };
        let (unwanted, names): (Vec<_>, Vec<_>) = names.iter().partition(|name| name.starts_with('!'));
        if let Some(unknown) = names.iter().find(|wanted| !self.sites.iter().any(|site| matches(wanted, site))) {
            let known: Vec<_> = self.sites.iter().map(name).filter(|name| !name.is_empty()).collect();
            let hint = if known.is_empty() {
                "the configuration names no projects".to_owned()
            } else {
                format!("the projects are: {}", known.join(", "))
            };
            return Err(Failure::new("UsageError", format!("there is no project `{unknown}`")).hint(hint));
        }
        self.sites
            .iter()
            .filter(|site| names.is_empty() || names.iter().any(|wanted| matches(wanted, site)))
            .filter(|site| !unwanted.iter().any(|name| matches(&name[1..], site)))
            .map(|site| site.project.refusal.clone().map_or_else(|| Ok(site.clone()), Err))
            .collect()
    }

    /// The files that the run selects. Their standings are filled in only if `judge` is set.
    pub fn entries(&self, caller: &Caller, run: &Run, judge: bool) -> Result<Vec<Entry>, Failure> {
        let filters: Vec<_> =
            run.filters.iter().map(|filter| (filter, caller.folder.join(filter).canonicalize().ok())).collect();
        let is_selected = |path: &str| {
            filters.is_empty()
                || filters.iter().any(|(text, real)| match real {
                    Some(real) => Path::new(path).starts_with(real),
                    None => path.strip_prefix(&self.root).unwrap_or(path).to_lowercase().contains(&text.to_lowercase()),
                })
        };
        let named: FxHashSet<_> = run.only.iter().map(|name| (&name.project, &name.path)).collect();
        let measuring = self.measure(run)?;
        let (disk, checkout) = (self.launcher.modules.disk(), self.launcher.cache.checkout());
        let mut found: Vec<_> = self
            .chosen_sites(&run.projects)?
            .into_iter()
            .map(|site| {
                let mut finder = site.finder.lock();
                let files = finder.find(disk, &site.project);
                site.graphs.iter().for_each(|graph| graph.set_mock_folders(&finder.mock_folders));
                drop(finder);
                (site, files)
            })
            .collect();
        let (subject, view) = run.subject.as_ref().map(|it| subject_file(caller, it)).transpose()?.unzip();
        if let Some(file) = subject {
            let is_below = |(site, _): &(Arc<Site>, _)| Path::new(&file.path).starts_with(&site.project.settings.root);
            let site = found.iter().find(|it| is_below(it)).or(found.first()).map(|(site, _)| site.clone());
            found = site.map(|site| (site, vec![Arc::new(file)])).into_iter().collect();
        }
        let mut claimed: FxHashSet<&str> =
            found.iter().flat_map(|(_, files)| files).filter(|it| it.included).map(|it| it.path.as_str()).collect();
        let mut entries = Vec::new();
        for (site, files) in &found {
            let stage = Arc::new(Stage { measuring: measuring.clone(), ..self.stage(site.clone(), caller, run) });
            for file in
                files.iter().filter(|file| (file.included || claimed.insert(&file.path)) && is_selected(&file.path))
            {
                if !named.is_empty() && !named.contains(&(&site.project.settings.name, &file.path)) {
                    continue;
                }
                let script = self.script(file, run.subject.as_ref(), view.clone().flatten());
                let view = script.as_ref().and_then(Script::view).map(|view| checkout.portable(view));
                let key = hash_of((&site.project.settings.name, checkout.portable(&file.path), view));
                // Results with counts are kept apart, so that neither kind of run costs the other its own.
                let key = key ^ Hash::from(measuring.is_some());
                let fingerprint =
                    hash_of((stage.fingerprint, &file.environment, &file.environment_options, file.function_tests));
                let standings = Vec::new();
                entries.push(Entry { stage: stage.clone(), file: file.clone(), script, key, fingerprint, standings });
            }
        }
        if judge {
            self.judge(&mut entries);
        }
        Ok(entries)
    }

    pub fn judge(&self, entries: &mut [Entry]) {
        let mut ledger = self.ledger.lock();
        for Entry { stage, script, key, fingerprint, standings, .. } in entries {
            let declared = script.as_ref().and_then(Script::suite).map(|suite| suite.units.as_slice());
            *standings = ledger.standings(*key, *fingerprint, declared, &self.present(stage));
            script.iter().for_each(|script| standings.iter_mut().for_each(|standing| script.relocate(standing)));
        }
    }

    fn stage(&self, site: Arc<Site>, caller: &Caller, run: &Run) -> Stage {
        let (project, prepared) = (&site.project, &self.setup.prepared);
        let layers = [&project.default_env, &caller.env, &prepared.env, &project.env];
        let env: BTreeMap<_, _> =
            layers.into_iter().flat_map(Clone::clone).chain([(MARK.into(), "true".into())]).collect();
        let mut settings = project.settings.clone();
        settings.provided.extend(prepared.provided.clone());
        if let Some(retry) = run.retry {
            settings.retry = retry.into();
        }
        let order = Order::new(run.shuffle, &settings, self.seed);
        order.apply(&mut settings.sequence);
        // Which file a setting names can change while the configuration does not.
        let names = project.setup_files.iter().chain(&project.serializers);
        let named: Vec<_> =
            names.map(|name| site.named(&self.launcher, &site.graphs[0], name).map(|it| it.key_hash).ok()).collect();
        // Tests are handed these as they are, so here a path in the configuration counts in full.
        let provided = (&settings.provided, &settings.defines, &project.environment_options);
        let provided = serde_json::to_string(&provided).unwrap_or_default();
        let flags = (caller.is_ci(), run.level, run.fixtures);
        let fingerprint = hash_of((project.fingerprint, self.launcher.node_identity, flags, provided, named));
        let context = Context {
            settings,
            env,
            ci: caller.is_ci(),
            setup_files: Vec::new(),
            serializers: Vec::new(),
            page: site.page.handle,
            level: run.level,
            evidence: run.evidence,
            update_snapshots: run.update_snapshots,
            fixtures: run.fixtures,
            name_pattern: run.name_pattern.clone().or(project.name_pattern.clone()),
            is_seed_drawn: order.is_drawn,
            inspect: run.inspect.clone(),
            replays: run.replay.is_some(),
            sandbox: (run.on_save || run.replay == Some(Replay::Sandboxed)).then(|| self.auto_run.allow.clone()),
        };
        let graphs = [&site.graphs[0], &site.graphs[1], &site.page.graph, &self.launcher.tools].map(Arc::clone);
        Stage {
            site,
            context,
            fingerprint,
            measuring: None,
            is_strict: caller.is_ci() || run.for_release,
            retry: run.retry,
            order,
            keeps_results: !run.is_trial() && run.replay.is_none(),
            graphs,
        }
    }
}

impl Entry {
    pub fn blank(&self) -> FileResult {
        FileResult {
            path: self.file.path.clone(),
            project: self.stage.context.settings.name.clone(),
            failures: self.mistakes().to_vec(),
            ..FileResult::default()
        }
    }

    /// What keeps a suite from running at all.
    pub fn mistakes(&self) -> &[Failure] {
        self.script.as_ref().and_then(Script::suite).map_or(&[], |suite| &suite.mistakes)
    }

    /// What is known of the file without running it.
    pub fn known(&self) -> FileResult {
        let mut result = self.blank();
        self.standings.iter().for_each(|standing| add_known(&mut result, standing));
        result
    }
}

/// Adds a unit that did not run: its result if that holds, and otherwise its tests, stale.
pub fn add_known(result: &mut FileResult, standing: &Standing) {
    let tests = standing.record.iter().flat_map(|record| &record.tests);
    match (&standing.record, &standing.staleness) {
        (Some(record), _) if !standing.is_changed() => {
            result.tests.extend(tests.map(|test| TestResult { reused: true, ..test.clone() }));
            result.failures.extend(record.failures.iter().cloned());
            result.output.extend(record.output.iter().cloned());
            result.cost_ms += record.duration_ms;
        }
        (_, staleness) => {
            let note = staleness.as_ref().map(ToString::to_string);
            let stale = |test: &TestResult| TestResult {
                note: note.clone(),
                ..TestResult::new(test.ancestors.clone(), test.title.clone(), Status::Stale)
            };
            result.tests.extend(tests.map(stale));
            result.stale = result.stale.take().or(note);
        }
    }
}
