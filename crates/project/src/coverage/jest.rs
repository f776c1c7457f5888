//! Jest's settings for coverage.

use greenroom_modules::{Counted, Glob};
use greenroom_protocol::{CoverageFlags, CoverageSettings, Failure, Threshold, ThresholdFiles};

use super::{CoveragePlan, folder, limits, reporters};
use crate::Project;
use crate::jest::patterns;
use crate::options::Options;

pub const KEYS: [&str; 8] = [
    "collectCoverage",
    "collectCoverageFrom",
    "coverageDirectory",
    "coveragePathIgnorePatterns",
    "coverageProvider",
    "coverageReporters",
    "coverageThreshold",
    "forceCoverageMatch",
];

pub fn plan(main: &Project, projects: &[&Project], flags: &CoverageFlags) -> Result<CoveragePlan, Failure> {
    let (mut options, root) = (main.coverage.clone(), main.settings.root.as_str());
    let settings = CoverageSettings {
        root: main.source.folder.clone(),
        folder: folder(&mut options, "coverageDirectory", root, flags)?,
        reporters: reporters(&mut options, "coverageReporters", &["text", "lcov", "clover", "json"], flags)?,
        thresholds: thresholds(options.section("coverageThreshold"))?,
        report_on_failure: true,
        ..CoverageSettings::default()
    };
    let mut plan = CoveragePlan { counted: Counted::default(), settings, notes: Vec::new(), search: Vec::new() };
    let wanted = options.strings("collectCoverageFrom")?;
    if wanted.iter().all(|glob| glob.starts_with('!')) {
        plan.add(vec![Glob::new("**", "/")?], true);
    }
    for entry in &wanted {
        let glob = entry.trim_start_matches('!').trim_start_matches("<rootDir>/");
        plan.add(vec![Glob::new(glob, root)?], !entry.starts_with('!'));
    }
    plan.add(vec![Glob::new("**/__mocks__/**", "/")?], false);
    for project in projects {
        let ignored = project.coverage.clone().strings("coveragePathIgnorePatterns")?;
        plan.counted.ignored_patterns.extend(patterns(&ignored, &project.settings.root)?);
        if !wanted.is_empty() {
            let files = format!("**/*{{{}}}", project.rules.extensions.join(","));
            project.selection.folders.iter().try_for_each(|it| Glob::new(&files, it).map(|it| plan.search.push(it)))?;
        }
    }
    if !options.list("forceCoverageMatch").is_empty() {
        plan.notes.push("`forceCoverageMatch` is not followed: a test file never counts".to_owned());
    }
    Ok(plan)
}

fn thresholds(mut options: Options) -> Result<Vec<Threshold>, Failure> {
    let keys = options.keys();
    let threshold = |key: String| {
        let value = options.value(&key);
        if !value.is_object() {
            return Err(options.error(&key, "is not an object of thresholds").hint("write `global: { lines: 80 }`"));
        }
        let mut own = options.nested(&key, value);
        let limits = limits(&mut own)?;
        own.finish("")?;
        let files = if key == "global" { ThresholdFiles::Rest } else { ThresholdFiles::PathOrGlob(key) };
        Ok(Threshold { files, per_file: false, limits })
    };
    keys.into_iter().map(threshold).collect()
}
