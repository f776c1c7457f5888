//! The pages about the whole app: its front page, its data wiring and its changes.

use std::collections::BTreeMap;

use greenroom_protocol::{BaselineChange, Diagnostic, EntryKind};

use crate::html::{Site, anchor, counted, escape, page_chips, page_file, part_file, section};
use crate::{code, pictures};

pub fn hazards<'h>(site: &Site, all: impl Iterator<Item = &'h Diagnostic>) -> String {
    let hazard = |it: &Diagnostic| {
        let (place, hint) =
            (site.part_link(&it.file, "", &format!("{}:{}", it.file, it.line)), it.hint.as_deref().unwrap_or_default());
        format!(
            r#"<div class="card hazard"><h3>{}<small>{place}</small></h3><p>{}</p></div>"#,
            escape(&it.message),
            escape(hint)
        )
    };
    section("Hazards", &all.map(hazard).collect::<String>())
}

pub fn front(site: &mut Site) {
    let outline = site.outline;
    let items = || outline.parts.values().flat_map(|part| &part.items).filter(|item| item.is_reached);
    let count = |kind| items().filter(|item| item.kind == kind).count();
    let (handlers, opaque) = (count(EntryKind::Handler), items().filter(|item| item.is_opaque).count());
    let tests = outline.parts.values().map(|part| part.tests.len()).sum();
    let counts = [
        (outline.pages.len(), "page"),
        (count(EntryKind::View), "view"),
        (count(EntryKind::Fact), "fact"),
        (handlers, "handler"),
        (tests, "test"),
    ];
    let figure = |(count, noun)| format!("<li><b>{count}</b>{noun}{}", if count == 1 { "" } else { "s" });
    let mut figures: String = counts.into_iter().filter(|(count, _)| *count > 0).map(figure).collect();
    figures.extend(
        (100 * (handlers - opaque))
            .checked_div(handlers)
            .map(|share| format!("<li><b>{share}%</b>of handlers understood")),
    );

    let mut pages = String::new();
    for page in &outline.pages {
        let picture =
            page.scenes.first().and_then(|(_, frames)| frames.first()).map(|frame| pictures::wireframe(frame, 800.0));
        let (file, path, states) = (page_file(&page.path), escape(&page.path), counted(page.scenes.len(), "state"));
        pages += &format!(
            r#"<a class="card" href="{file}"><div>{}</div><h3>{path}<small>{states}</small></h3></a>"#,
            picture.unwrap_or_default()
        );
    }
    let mut folders = BTreeMap::<&str, String>::new();
    for (path, part) in &outline.parts {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let kinds = [EntryKind::View, EntryKind::Fact, EntryKind::Handler]
            .map(|kind| (part.items.iter().filter(|it| it.kind == kind).count(), kind.word()));
        let has: Vec<_> = kinds
            .into_iter()
            .chain([(part.tests.len(), "test")])
            .filter(|it| it.0 > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        *folders.entry(folder).or_default() +=
            &format!(r#"<a href="{}">{}<small>{}</small></a>"#, part_file(path), escape(name), has.join(" · "));
    }
    let parts: String = folders
        .iter()
        .map(|(folder, links)| format!(r#"<div class="card"><h3>{}</h3>{links}</div>"#, escape(folder)))
        .collect();
    let grid = |class: &str, cards: &str| {
        if cards.is_empty() { String::new() } else { format!(r#"<div class="{class}">{cards}</div>"#) }
    };
    let body = [
        section("Pages", &grid("gallery", &pages)),
        hazards(site, outline.hazards.iter()),
        section("Parts", &grid("folders", &parts)),
    ];
    site.add(
        "index.html",
        "Derived from the source. Nothing was run.",
        &outline.name,
        &format!(r#"<ul class="figures">{figures}</ul>{}"#, body.concat()),
    );
}

pub fn wiring(site: &mut Site) {
    let body = match pictures::wiring(site) {
        _ if site.outline.wires.is_empty() => {
            r#"<p class="note">Each view keeps its data to itself: none makes a request or uses a shared fact.</p>"#
                .to_owned()
        }
        (picture, 0) => format!(r#"<p class="note">Point at anything to follow its wires.</p>{picture}"#),
        (picture, left) => {
            format!(r#"<p class="note">The best connected are shown, and {left} others are not.</p>{picture}"#)
        }
    };
    site.add("wiring.html", "From each page to the data that it touches", "Data wiring", &body);
}

pub fn changes(site: &mut Site) {
    let change = |it: &BaselineChange| {
        let place =
            site.part_link(&it.file, &anchor(it.kind.word(), &it.owner, &it.name), &format!("{}:{}", it.file, it.line));
        format!(
            r#"<div class="card"><h3>{}<small>{place}</small></h3>{}<footer>{}</footer></div>"#,
            escape(&it.sentence()),
            code::diff(&it.diff),
            page_chips(&it.pages)
        )
    };
    let body = match &site.outline.changes {
        None => {
            r#"<p class="note">There is no baseline to compare with. <code>greenroom check</code> records one.</p>"#
                .to_owned()
        }
        Some(all) if all.is_empty() => r#"<p class="note">The app behaves as the baseline says.</p>"#.to_owned(),
        Some(all) => [(false, "In files that you did not edit"), (true, "In files that you edited")]
            .map(|(is_edited, title)| {
                section(title, &all.iter().filter(|it| it.edited == is_edited).map(change).collect::<String>())
            })
            .concat(),
    };
    site.add("changes.html", "Since the baseline was accepted", "Changes", &body);
}
