//! Clover's format, which Vitest and Jest write by default.

use std::io;

use greenroom_protocol::{CoverageMap, Measure};

use super::{Element, element, now_ms, package_name};
use crate::figures::{Figures, Row, branches_by_line, by_folder, lines, total};

pub fn render(map: &CoverageMap) -> io::Result<String> {
    let (folders, now) = (by_folder(map), now_ms());
    let all = total(folders.values().flatten());
    let elements = [Measure::Lines, Measure::Branches, Measure::Functions].map(|measure| all.get(measure));
    let summary = metrics(all)
        .with("elements", elements.iter().map(|share| share.total).sum::<u64>())
        .with("coveredelements", elements.iter().map(|share| share.covered).sum::<u64>())
        .with("complexity", 0)
        .with("loc", all.get(Measure::Lines).total)
        .with("ncloc", all.get(Measure::Lines).total)
        .with("packages", folders.len())
        .with("files", map.len())
        .with("classes", map.len());
    let packages = folders.iter().map(|(folder, rows)| {
        let package = element("package").with("name", package_name(folder));
        package.holding([metrics(total(rows))]).holding(rows.iter().map(file))
    });
    let project = element("project").with("timestamp", now).with("name", "All files").holding([summary]);
    let coverage = element("coverage").with("generated", now).with("clover", "3.2.0");
    coverage.holding([project.holding(packages)]).into_document()
}

/// What Clover calls statements are lines.
fn metrics(figures: Figures) -> Element {
    let names = [
        (Measure::Lines, "statements", "coveredstatements"),
        (Measure::Branches, "conditionals", "coveredconditionals"),
        (Measure::Functions, "methods", "coveredmethods"),
    ];
    names.into_iter().fold(element("metrics"), |metrics, (measure, total, covered)| {
        metrics.with(total, figures.get(measure).total).with(covered, figures.get(measure).covered)
    })
}

fn file(row: &Row) -> Element {
    let branches = branches_by_line(row.file);
    let lines = lines(row.file).into_iter().map(|(number, count)| {
        let line = element("line").with("num", number).with("count", count);
        match branches.get(&number) {
            Some(it) => line.with("type", "cond").with("truecount", it.covered).with("falsecount", it.missed()),
            None => line.with("type", "stmt"),
        }
    });
    element("file").with("name", row.name).with("path", &row.file.path).holding([metrics(row.figures)]).holding(lines)
}
