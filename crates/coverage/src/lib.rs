//! Adds up coverage, checks it against thresholds, and writes its reports.
//! Never counts anything itself, and never removes or replaces a file of the user's.

mod figures;
mod folder;
mod html;
mod lcov;
mod merge;
mod text;
mod thresholds;
mod xml;

use std::io;
use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{Coverage, CoverageFormat, CoverageMap, Event};
use serde_json::{Map, Value, json};

use crate::figures::Figures;
use crate::folder::Folder;
pub use crate::merge::{add, merge_reports};
pub use crate::text::for_terminal;

/// What a run says of its coverage: a failure for each threshold that it misses, and then the coverage itself.
pub fn conclude(coverage: Coverage) -> Vec<Event> {
    let missed =
        coverage.map.iter().filter(|_| !coverage.is_partial).flat_map(|map| thresholds::check(map, &coverage.settings));
    let mut events: Vec<_> = missed.map(Event::RunFailed).collect();
    events.push(Event::Covered(Arc::new(coverage)));
    events
}

/// Writes each report that goes to a file.
pub fn write_reports(Coverage { map, settings, .. }: &Coverage) -> io::Result<()> {
    let mut folder = Folder::new(&settings.folder);
    for (map, reporter) in map.iter().flat_map(|map| settings.reporters.iter().map(move |it| (map, it))) {
        let target = |default| reporter.target.as_deref().unwrap_or(default);
        let root = Path::new(&settings.root).join(reporter.project_root.as_deref().unwrap_or_default());
        let root = root.canonicalize().unwrap_or(root);
        match reporter.format {
            CoverageFormat::Text | CoverageFormat::TextSummary => {
                if let Some(file) = &reporter.target {
                    folder.add(file, text::render(map, settings, reporter, false));
                }
            }
            CoverageFormat::Html => html::write(map, settings, reporter, target(""), &mut folder),
            CoverageFormat::Lcov | CoverageFormat::Lcovonly => {
                folder.add(target("lcov.info"), lcov::render(map, &root));
                if reporter.format == CoverageFormat::Lcov {
                    html::write(map, settings, reporter, "lcov-report", &mut folder);
                }
            }
            CoverageFormat::Json => folder.add(target("coverage-final.json"), serde_json::to_string(map)? + "\n"),
            CoverageFormat::JsonSummary => folder.add(target("coverage-summary.json"), format!("{}\n", summary(map))),
            CoverageFormat::Clover => folder.add(target("clover.xml"), xml::clover::render(map)?),
            CoverageFormat::Cobertura => {
                folder.add(target("cobertura-coverage.xml"), xml::cobertura::render(map, &root)?)
            }
            CoverageFormat::None => {}
        }
    }
    folder.save(settings.clean)
}

fn summary(map: &CoverageMap) -> Value {
    let entry = |figures: Figures| {
        let measures = figures.each().map(|(measure, share)| {
            let value = json!({ "total": share.total, "covered": share.covered, "skipped": 0, "pct": share.percent() });
            (measure.name().to_owned(), value)
        });
        Value::Object(Map::from_iter(measures))
    };
    let files: Vec<_> = map.iter().map(|(path, file)| (path.clone(), Figures::of(file))).collect();
    let total = ("total".to_owned(), files.iter().map(|(_, figures)| *figures).sum());
    Value::Object([total].into_iter().chain(files).map(|(name, figures)| (name, entry(figures))).collect())
}

/// The path from `root`, which for a file outside it starts with `..`.
fn relative(path: &str, root: impl AsRef<Path>) -> String {
    let from = |(steps, folder)| Some("../".repeat(steps) + Path::new(path).strip_prefix(folder).ok()?.to_str()?);
    root.as_ref().ancestors().enumerate().find_map(from).unwrap_or_else(|| path.to_owned())
}
