//! Cobertura's format, which GitLab, Azure Pipelines and Jenkins read.

use std::io;
use std::path::Path;

use greenroom_protocol::{CoverageMap, Measure};

use super::{Element, element, now_ms, package_name};
use crate::figures::{Figures, Row, branches_by_line, by_folder, lines, total};

pub fn render(map: &CoverageMap, root: &Path) -> io::Result<String> {
    let folders = by_folder(map);
    let all = total(folders.values().flatten());
    let source = Element { text: Some(root.to_string_lossy().into_owned()), ..element("source") };
    let packages = folders.iter().map(|(folder, rows)| {
        let classes = element("classes").holding(rows.iter().map(|row| class(row, root)));
        rated("package", total(rows)).with("name", package_name(folder)).holding([classes])
    });
    rated("coverage", all)
        .with("lines-valid", all.get(Measure::Lines).total)
        .with("lines-covered", all.get(Measure::Lines).covered)
        .with("branches-valid", all.get(Measure::Branches).total)
        .with("branches-covered", all.get(Measure::Branches).covered)
        .with("timestamp", now_ms())
        .with("version", "0.1")
        .holding([element("sources").holding([source]), element("packages").holding(packages)])
        .into_document()
}

fn rated(name: &'static str, figures: Figures) -> Element {
    let rate = |measure| format!("{:.4}", figures.get(measure).percent() / 100.0);
    let rated = element(name).with("line-rate", rate(Measure::Lines)).with("branch-rate", rate(Measure::Branches));
    rated.with("complexity", 0)
}

fn class(Row { name, file, figures }: &Row, root: &Path) -> Element {
    let line = |number: u32, hits: u64| element("line").with("number", number).with("hits", hits);
    let methods = file.fn_map.values().zip(file.f.values()).map(|(function, &hits)| {
        let method = element("method").with("name", &function.name).with("hits", hits).with("signature", "()V");
        method.holding([element("lines").holding([line(function.decl.start.line, hits)])])
    });
    let branches = branches_by_line(file);
    let lines = lines(file).into_iter().map(|(number, hits)| match branches.get(&number) {
        Some(it) => {
            let conditions = format!("{}% ({}/{})", it.percent().floor(), it.covered, it.total);
            line(number, hits).with("branch", true).with("condition-coverage", conditions)
        }
        None => line(number, hits).with("branch", false),
    });
    let class = rated("class", *figures).with("name", name).with("filename", crate::relative(&file.path, root));
    class.holding([element("methods").holding(methods), element("lines").holding(lines)])
}
