//! Turns counters on for a command, and gathers the counts of its units, reused or not.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::hash_of;
use greenroom_impact::{ModuleCounts, Record};
use greenroom_modules::{Counters, Module, Version, is_script};
use greenroom_project::{CoveragePlan, TestFile};
use greenroom_protocol::{Coverage, CoverageMap, Event, Failure, Level, Run, UnitId};
use parking_lot::Mutex;

use crate::engine::Engine;
use crate::plan::{Entry, Stage};
use crate::tally::Tally;

/// The coverage of one command.
pub struct Measuring {
    plan: CoveragePlan,
    /// What each unit that has run so far counted.
    fresh: Mutex<Vec<ModuleCounts>>,
}

impl Engine {
    /// Gives the project's modules their counters, or takes them away.
    pub fn measure(&self, run: &Run) -> Result<Option<Arc<Measuring>>, Failure> {
        let (modules, flags) = (&self.launcher.modules, &run.coverage);
        modules.count(None);
        let Some(main) = self.parent.as_ref().or(self.sites.first()) else { return Ok(None) };
        if !flags.enabled.unwrap_or_else(|| main.project.enables_coverage() && run.level == Level::Source) {
            return Ok(None);
        }
        let projects: Vec<_> = self.sites.iter().map(|site| &site.project).collect();
        let mut plan = match CoveragePlan::new(&main.project, &projects, flags) {
            Err(_) if !flags.is_reported => return Ok(None),
            plan => plan?,
        };
        for site in self.parent.iter().chain(&self.sites) {
            let (project, ignored) = (&site.project, &mut plan.counted.ignored_files);
            let names = project.setup_files.iter().chain(&project.global_setup).chain(&project.global_teardown);
            let named = names.filter_map(|name| site.named(&self.launcher, &site.graphs[0], name).ok());
            ignored.extend(named.map(|module| module.path().to_owned()).chain(project.source.file.clone()));
        }
        for site in &self.sites {
            let files = site.finder.lock().find(modules.disk(), &site.project);
            // Any other has its tests in the source.
            let tests = files.iter().filter(|file| file.included || file.function_tests);
            plan.counted.ignored_files.extend(tests.map(|file| file.path.clone()));
        }
        let fingerprints: Vec<_> = projects.iter().map(|project| project.fingerprint).collect();
        let hash =
            hash_of((main.project.fingerprint, fingerprints, &plan.counted.ignored_files, &plan.settings.folder));
        modules.count(Some((Arc::new(plan.counted.clone()), hash)));
        Ok(Some(Arc::new(Measuring { plan, fresh: Mutex::default() })))
    }
}

impl Stage {
    /// Takes the counts from the end of what a worker sent with a unit's report.
    pub fn counts(&self, root: &str, modules: &[(Arc<Module>, Arc<Version>)], raw: &[u8]) -> Vec<ModuleCounts> {
        let Some(measuring) = &self.measuring else { return Vec::new() };
        let counted = || modules.iter().filter_map(|(module, version)| Some((module, version.counters()?)));
        let length = counted().map(|(_, counters)| counters.total() * size_of::<f64>()).sum();
        let mut numbers =
            raw[raw.len().saturating_sub(length)..].as_chunks().0.iter().map(|it| f64::from_ne_bytes(*it) as u64);
        let keep = |(module, counters): (&Arc<Module>, &Counters)| {
            let counts: Vec<_> = (0..counters.total()).map(|_| numbers.next().unwrap_or_default()).collect();
            let id = module.id.strip_prefix(root).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&module.id);
            ModuleCounts { graph: module.graph.name.clone(), id: id.to_owned(), counts: counters.keep(&counts) }
        };
        let counts: Vec<_> = counted().map(keep).collect();
        measuring.fresh.lock().extend_from_slice(&counts);
        counts
    }
}

impl Measuring {
    /// `files` are those of the run, each with the units that did not run, or with none if that is all of them.
    pub fn conclude<'e>(
        &self,
        engine: &Engine,
        run: &Run,
        files: impl Iterator<Item = (&'e Entry, Option<&'e [UnitId]>)>,
        tally: Tally,
    ) -> Vec<Event> {
        let mut settings = self.plan.settings.clone();
        settings.root.clone_from(&engine.root);
        if tally.has_failed && !settings.report_on_failure {
            return greenroom_coverage::conclude(Coverage::withheld(settings));
        }
        let (mut reused, mut notes, mut is_partial) = (Vec::<&Record>::new(), self.plan.notes.clone(), tally.has_stale);
        for (entry, skipped) in files {
            for standing in entry.standings.iter().filter(|it| skipped.is_none_or(|units| units.contains(&it.unit))) {
                reused.extend(standing.record.as_deref().filter(|_| !standing.is_changed()));
            }
        }
        if is_partial {
            notes.push("stale tests do not count, and thresholds are not checked until they have run".to_owned());
        }
        let fresh = self.fresh.lock();
        let mut map = sum(engine, fresh.iter().chain(reused.iter().flat_map(|record| &record.counts)));
        self.add_untested(engine, run, &mut map, &mut notes);
        if map.is_empty() {
            notes.push("no file was counted; check which files the configuration includes".to_owned());
        }
        if run.shard.is_some() {
            notes.push("this is one shard's coverage, and `greenroom merge` checks the thresholds".to_owned());
            is_partial = true;
        }
        greenroom_coverage::conclude(Coverage { map: Some(map), settings, notes, is_partial })
    }

    fn add_untested(&self, engine: &Engine, run: &Run, map: &mut CoverageMap, notes: &mut Vec<String>) {
        let (modules, sites) = (&engine.launcher.modules, engine.chosen_sites(&run.projects).unwrap_or_default());
        let mut paths = self.plan.expected_files();
        paths.retain(|path| !map.contains_key(path));
        for path in paths {
            let owners = sites.iter().filter(|site| Path::new(&path).starts_with(&site.project.settings.root));
            let owner = owners.max_by_key(|site| site.project.settings.root.len());
            let Some(site) = owner.or(sites.first().filter(|_| run.projects.is_empty())) else { continue };
            // For Jest, swc leaves these files ES modules. So nothing that it adds counts, as in a session.
            let is_swc = site.project.settings.sealed_exports;
            let module =
                modules.module(if is_swc { &site.page.graph } else { site.graph(&TestFile::default()) }, &path);
            let version = modules.version(&module);
            if let Some(file) = version.counters().and_then(|counters| counters.coverage(&path, [])) {
                greenroom_coverage::add(map, file);
            } else if let Some(failure) = version.failure().filter(|_| is_script(&path)) {
                let name = path.strip_prefix(&engine.root).map_or(path.as_str(), |rest| rest.trim_start_matches('/'));
                notes.push(format!("{name} is left out, since it does not compile: {}", failure.message));
            }
        }
    }
}

/// Puts the counts at the places that their modules have today.
fn sum<'c>(engine: &Engine, all: impl Iterator<Item = &'c ModuleCounts>) -> CoverageMap {
    let mut by_module = BTreeMap::<_, Vec<_>>::new();
    all.for_each(|it| by_module.entry((&it.graph, &it.id)).or_default().push(&it.counts));
    let graphs: Vec<_> = engine.sites.iter().flat_map(|site| site.graphs.iter().chain([&site.page.graph])).collect();
    let (modules, mut map) = (&engine.launcher.modules, CoverageMap::new());
    for ((name, id), counts) in by_module {
        let Some(graph) = graphs.iter().find(|graph| graph.name == *name) else { continue };
        let module = modules.module(graph, &Path::new(&engine.root).join(id).to_string_lossy());
        if let Some(file) =
            modules.version(&module).counters().and_then(|counters| counters.coverage(module.path(), counts))
        {
            greenroom_coverage::add(&mut map, file);
        }
    }
    map
}
