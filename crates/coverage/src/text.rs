//! The table and the summary. They keep Istanbul's layout, in which CI systems look for the total.

use std::collections::BTreeMap;

use console::{Alignment, Style, measure_text_width, pad_str, truncate_str};
use greenroom_protocol::{
    Coverage, CoverageFormat, CoverageMap, CoverageReporter, CoverageSettings, FileCoverage, Measure,
};

use crate::figures::{Figures, Grade, branches_by_line, by_folder, lines, total};

const HEADINGS: [&str; 6] = ["File", "% Stmts", "% Branch", "% Funcs", "% Lines", "Uncovered Line #s"];
const UNCOVERED_WIDTH: usize = 40;

/// The reports that name no file, and the notes. Each is followed by a blank line.
pub fn for_terminal(Coverage { map, settings, notes, .. }: &Coverage, colour: bool) -> String {
    let shown =
        settings.reporters.iter().filter(|it| matches!(it.format, CoverageFormat::Text | CoverageFormat::TextSummary));
    let reports =
        shown.filter(|it| it.target.is_none()).filter_map(|it| Some(render(map.as_ref()?, settings, it, colour)));
    let notes = notes.iter().map(|note| format!("Coverage: {}\n", printable(note)));
    reports.chain(notes).map(|text| text + "\n").collect()
}

pub fn render(map: &CoverageMap, settings: &CoverageSettings, reporter: &CoverageReporter, colour: bool) -> String {
    let paint = |text: String, figures: Figures, measure| {
        let style = match figures.get(measure).grade(measure, settings) {
            _ if figures.is_empty() => Style::new().dim(),
            Grade::Low => Style::new().red(),
            Grade::Medium => Style::new().yellow(),
            Grade::High => Style::new().green(),
        };
        style.force_styling(colour).apply_to(text).to_string()
    };
    let folders = by_folder(map);
    let all = total(folders.values().flatten());
    if reporter.format == CoverageFormat::TextSummary {
        let rows = all.each().map(|(measure, share)| {
            let name = capitalised(measure);
            paint(format!("{name:<12} : {}% ( {}/{} )", share.percent(), share.covered, share.total), all, measure)
        });
        return format!("{:=^80}\n{}\n{:=^80}\n", " Coverage summary ", rows.join("\n"), "");
    }
    let row = |name: String, figures: Figures, uncovered: String| {
        let percents = figures.each().map(|(measure, share)| paint(share.percent().to_string(), figures, measure));
        [vec![paint(name, figures, Measure::Statements)], percents.to_vec(), vec![uncovered]].concat()
    };
    let mut rows = vec![HEADINGS.map(str::to_owned).to_vec(), row("All files".to_owned(), all, String::new())];
    for (folder, files) in folders.iter().filter(|(_, files)| total(*files).is_listed_by(reporter)) {
        let indent = if folder.is_empty() { " " } else { "  " };
        rows.extend((!folder.is_empty()).then(|| row(format!(" {}", printable(folder)), total(files), String::new())));
        let listed = files.iter().filter(|it| it.figures.is_listed_by(reporter));
        rows.extend(listed.map(|it| row(format!("{indent}{}", printable(it.name)), it.figures, uncovered(it.file))));
    }
    table(&rows)
}

fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or_default();
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    let rule = widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>().join("-|-") + "\n";
    let line = |row: &Vec<String>| {
        let side = |column| if (1..=4).contains(&column) { Alignment::Right } else { Alignment::Left };
        let cells = row.iter().enumerate().map(|(column, cell)| pad_str(cell, widths[column], side(column), None));
        cells.collect::<Vec<_>>().join(" | ").trim_end().to_owned() + "\n"
    };
    [rule.clone(), line(&rows[0]), rule.clone(), rows[1..].iter().map(line).collect(), rule].concat()
}

/// The lines that never ran or, if all did, those with a branch that was never taken.
fn uncovered(file: &FileCoverage) -> String {
    let mut covered: BTreeMap<_, _> = lines(file).into_iter().map(|(line, count)| (line, count > 0)).collect();
    if covered.values().all(|is_covered| *is_covered) {
        covered = branches_by_line(file).into_iter().map(|(line, share)| (line, share.missed() == 0)).collect();
    }
    let covered = Vec::from_iter(covered);
    let runs = covered.split(|(_, is_covered)| *is_covered).filter_map(|run| match run {
        [] => None,
        [(only, _)] => Some(only.to_string()),
        [(first, _), .., (last, _)] => Some(format!("{first}-{last}")),
    });
    let mut text = runs.collect::<Vec<_>>().join(",");
    if text.len() > UNCOVERED_WIDTH {
        // Cut between two numbers, so that none reads as another.
        text = format!("{},…", truncate_str(&text, UNCOVERED_WIDTH - 1, "").rsplit_once(',').unwrap_or_default().0);
    }
    text
}

pub fn capitalised(measure: Measure) -> String {
    measure.name()[..1].to_uppercase() + &measure.name()[1..]
}

/// A name may hold a line break or an escape, which would be taken for part of the report.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
