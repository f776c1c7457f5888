//! The HTML report: an index, and a page for each file. Each page stands alone, and has no script.

mod listing;

use greenroom_protocol::{CoverageMap, CoverageReporter, CoverageSettings, Measure};
use html_escape::encode_text;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::figures::{Figures, Grade, Row, Share, by_folder, total};
use crate::folder::Folder;
use crate::text::capitalised;

pub const GENERATOR: &str = r#"<meta name="generator" content="greenroom coverage">"#;
const STYLE: &str = include_str!("style.css");
const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(
    map: &CoverageMap,
    settings: &CoverageSettings,
    reporter: &CoverageReporter,
    under: &str,
    out: &mut Folder,
) {
    let folders = by_folder(map);
    let project = settings.root.rsplit('/').next().unwrap_or_default();
    let mut rows = String::new();
    for (folder, files) in &folders {
        let is_listed = |row: &&Row| row.figures.is_listed_by(reporter);
        let shown = crate::relative(files[0].file.path.strip_suffix(files[0].name).unwrap_or_default(), &settings.root);
        if files.iter().any(|row| is_listed(&row)) {
            let name = encode_text(if shown.is_empty() { project } else { &shown });
            rows += &format!("<tr class=folder><th>{name}</th>{}</tr>\n", cells(total(files), settings));
        }
        for row in files {
            let name = join(folder, &format!("{}.html", row.name));
            if is_listed(&row) {
                let link =
                    format!("<a href=\"./{}\">{}</a>", utf8_percent_encode(&name, NOT_IN_PATHS), encode_text(row.name));
                rows += &format!("<tr><th>{link}</th>{}</tr>\n", cells(row.figures, settings));
            }
            let trail = format!("<a href=\"{}index.html\">All files</a>", "../".repeat(name.matches('/').count()));
            let title = crate::relative(&row.file.path, &settings.root);
            out.add(&join(under, &name), page(&title, &trail, row.figures, settings, &listing::render(row.file)));
        }
    }
    let headings: String = Measure::ALL.map(|it| format!("<th colspan=2>{}</th>", capitalised(it))).concat();
    let table =
        format!("<table class=files><thead><tr><th>File</th>{headings}</tr></thead>\n<tbody>{rows}</tbody></table>");
    let trail = format!("Coverage of {} file{}", map.len(), if map.len() == 1 { "" } else { "s" });
    out.add(&join(under, "index.html"), page(project, &trail, total(folders.values().flatten()), settings, &table));
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

fn class(share: Share, measure: Measure, settings: &CoverageSettings) -> &'static str {
    match share.grade(measure, settings) {
        _ if share.total == 0 => "empty",
        Grade::Low => "low",
        Grade::Medium => "medium",
        Grade::High => "high",
    }
}

fn percent(share: Share) -> String {
    if share.total == 0 { "–".to_owned() } else { format!("{}%", share.percent()) }
}

fn bar(share: Share) -> String {
    format!("<span class=bar style=\"--share:{}%\"></span>", share.percent())
}

fn cells(figures: Figures, settings: &CoverageSettings) -> String {
    let cell = |(measure, share): (Measure, Share)| {
        let (class, Share { covered, total }) = (class(share, measure, settings), share);
        format!(
            "<td class={class}>{}</td><td class={class}><small>{covered}/{total}</small>{}</td>",
            percent(share),
            bar(share)
        )
    };
    figures.each().map(cell).concat()
}

/// `trail` and `body` are HTML.
fn page(title: &str, trail: &str, figures: Figures, settings: &CoverageSettings, body: &str) -> String {
    let card = |(measure, share): (Measure, Share)| {
        let (class, name, Share { covered, total }) = (class(share, measure, settings), capitalised(measure), share);
        format!(
            "<li class={class}>{name}<b>{}</b>{}<small>{covered} of {total}</small></li>",
            percent(share),
            bar(share)
        )
    };
    let (title, cards) = (encode_text(title), figures.each().map(card).concat());
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n{GENERATOR}\n\
         <meta name=viewport content=\"width=device-width\">\n<title>{title} · coverage</title>\n<style>{STYLE}</style>\n\
         <header><nav>{trail}</nav><h1>{title}</h1><ul>{cards}</ul></header>\n<main>{body}</main>\n</html>\n"
    )
}
