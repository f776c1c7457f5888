//! Which files a configuration measures the coverage of, and what it does with the figures.

mod jest;
mod vitest;

use std::collections::{BTreeMap, BTreeSet};

use greenroom_modules::{Counted, Glob};
use greenroom_protocol::{CoverageFlags, CoverageReporter, CoverageSettings, Dialect, Failure, Measure};
use ignore::WalkBuilder;
use serde_json::Value;

pub(crate) use self::jest::KEYS as JEST_KEYS;
use crate::Project;
use crate::options::{Options, globs, join};

const REPORTERS: &str = "text, text-summary, html, lcov, lcovonly, json, json-summary, clover and cobertura";

pub struct CoveragePlan {
    pub counted: Counted,
    pub settings: CoverageSettings,
    pub notes: Vec<String>,
    /// Where to look for files that count even if no test loads them.
    search: Vec<Glob>,
}

impl Project {
    /// The rest of its settings for coverage are read only by a run that measures it.
    pub fn enables_coverage(&self) -> bool {
        self.coverage.is_on(if self.settings.dialect == Dialect::Jest { "collectCoverage" } else { "enabled" })
    }
}

impl CoveragePlan {
    /// `main` is the configuration that lists the `projects`, or else the only one.
    pub fn new(main: &Project, projects: &[&Project], flags: &CoverageFlags) -> Result<Self, Failure> {
        let mut plan = match main.settings.dialect {
            Dialect::Vitest => vitest::plan(main, projects, flags)?,
            Dialect::Jest => jest::plan(main, projects, flags)?,
        };
        // Reports are no source, whichever tool wrote them.
        let reports = ["**/*.*.html", "**/{prettify,sorter,block-navigation}.js"].map(str::to_owned);
        plan.add(globs(&reports, &plan.settings.folder)?, false);
        plan.add(globs(&["**/greenroom.config.*".to_owned()], &main.source.folder)?, false);
        Ok(plan)
    }

    fn add(&mut self, globs: Vec<Glob>, counts: bool) {
        self.counted.globs.extend(globs.into_iter().map(|glob| (glob, counts)));
    }

    /// The files that count whether or not a test loads them.
    pub fn expected_files(&self) -> BTreeSet<String> {
        let mut starts: Vec<_> = self.search.iter().map(|glob| std::path::Path::new(&glob.base)).collect();
        starts.sort();
        starts.dedup_by(|inner, outer| inner.starts_with(outer));
        let walk = |start| {
            let is_own = |entry: &ignore::DirEntry| {
                ["node_modules", ".git", ".greenroom"].iter().all(|it| entry.file_name() != *it)
            };
            WalkBuilder::new(start).standard_filters(false).filter_entry(is_own).build()
        };
        let files =
            starts.into_iter().flat_map(walk).flatten().filter(|it| it.file_type().is_some_and(|it| it.is_file()));
        let paths = files.filter_map(|entry| entry.into_path().into_os_string().into_string().ok());
        paths.filter(|path| self.search.iter().any(|glob| glob.is_match(path)) && self.counted.has(path)).collect()
    }
}

/// Each entry is a name, or a name with options.
fn reporters(
    options: &mut Options,
    key: &str,
    default: &[&str],
    flags: &CoverageFlags,
) -> Result<Vec<CoverageReporter>, Failure> {
    let entries: Vec<Value> = match () {
        () if !flags.reporters.is_empty() => flags.reporters.iter().map(|name| name.as_str().into()).collect(),
        () if options.has(key) => options.list(key),
        () => default.iter().map(|&name| name.into()).collect(),
    };
    let skip_full = options.flag("skipFull", false)?;
    let reporter = |entry: &Value| {
        let (name, mut own) = (entry.get(0).unwrap_or(entry), options.nested(key, entry[1].clone()));
        let format = serde_json::from_value(name.clone()).map_err(|_| {
            let failure = match flags.reporters.is_empty() {
                true => options.error(key, &format!("names {name}, a report that greenroom does not write")),
                false => {
                    Failure::new("UsageError", format!("{name} is not a report of coverage that greenroom writes"))
                }
            };
            failure.hint(format!("it writes {REPORTERS}; `nyc report` makes the others from json"))
        })?;
        Ok(CoverageReporter {
            format,
            target: own.get("file")?.or(own.get("subdir")?),
            project_root: own.get("projectRoot")?,
            skip_full: own.flag("skipFull", skip_full)?,
            skip_empty: own.flag("skipEmpty", false)?,
        })
    };
    entries.iter().map(reporter).collect()
}

fn folder(options: &mut Options, key: &str, root: &str, flags: &CoverageFlags) -> Result<String, Failure> {
    let named = flags.folder.clone().or(options.get(key)?).unwrap_or("coverage".into());
    Ok(join(root, &named.replace("<rootDir>", root)))
}

/// Takes the limits out of an object of thresholds.
fn limits(options: &mut Options) -> Result<BTreeMap<Measure, f64>, Failure> {
    let is_full = options.flag("100", false)?;
    let mut limits = BTreeMap::new();
    for measure in Measure::ALL {
        let limit = options.get(measure.name())?;
        limits.extend(is_full.then_some(100.0).or(limit).map(|limit| (measure, limit)));
    }
    Ok(limits)
}
