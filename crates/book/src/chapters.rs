//! The chapter of one page, and that of one part.

use greenroom_behaviour::{Frame, Item, PageOutline, Part, Test};
use greenroom_protocol::EntryKind;

use crate::html::{Site, anchor, escape, page_chips, page_file, part_file, section};
use crate::{code, overview, pictures};

/// One scene at each width, side by side.
fn figures(frames: &[Frame]) -> String {
    let figure = |frame: &Frame| {
        let class = if frame.summary.ends_with(" high") { "" } else { r#" class="warning""# };
        let (picture, summary) = (pictures::wireframe(frame, 3000.0), escape(&frame.summary));
        format!("<figure>{picture}<figcaption{class}><b>{} px</b> {summary}</figcaption></figure>", frame.width)
    };
    format!(r#"<div class="frames">{}</div>"#, frames.iter().map(figure).collect::<String>())
}

pub fn page(site: &mut Site, page: &PageOutline) {
    let file = page_file(&page.path);
    site.list(&page.path, "page", "", &file, &page.states);
    let mut tree = String::new();
    for (depth, name, part) in &page.tree {
        let link = site.part_link(part, &anchor("view", "", name), name);
        tree += &format!(r#"<li style="--depth:{depth}">{link}<small>{}</small>"#, escape(part));
    }
    let (controls, states) = page.states.split_at(page.states.find("  states of ").unwrap_or(page.states.len()));
    let row = |line: &str| {
        let split = [": when ", ": always", ": never"].iter().filter_map(|word| line.find(word)).min();
        let (control, when) = split.map_or((line, ""), |at| (&line[..at], &line[at + 2..]));
        format!("<tr><th>{}<td>{}", code::line(control.trim()), code::line(when))
    };
    let controls: String = controls.lines().map(row).collect();
    let scene = |(label, frames): &(String, Vec<Frame>)| {
        format!(r#"<div class="card"><h3 class="code">{}</h3>{}</div>"#, code::line(label), figures(frames))
    };
    let scenes: String = page.scenes.iter().map(scene).collect();
    let card = |open: &str, inner: &str, close: &str| {
        if inner.is_empty() { String::new() } else { format!(r#"<div class="card">{open}{inner}{close}</div>"#) }
    };
    let body = [
        section("Composition", &card(r#"<ul class="tree">"#, &tree, "</ul>")),
        section("Controls", &card(r#"<table class="code">"#, &controls, "</table>")),
        section("Wireframes", &scenes),
        section("States", &card("", &code::block(states), "")),
    ];
    site.add(&file, "Page", &page.path, &body.concat());
}

fn item(site: &mut Site, path: &str, item: &Item) -> String {
    let (id, kind) = (anchor(item.kind.word(), &item.owner, &item.name), item.kind.word());
    let full = if item.owner.is_empty() { item.name.clone() } else { format!("{}.{}", item.owner, item.name) };
    site.list(&full, kind, path, &format!("{}#{id}", part_file(path)), &item.text);
    let owner = if item.owner.is_empty() { String::new() } else { format!("<i>{}.</i>", escape(&item.owner)) };
    let place =
        if item.file == path { format!("line {}", item.line) } else { escape(&format!("{}:{}", item.file, item.line)) };
    let opaque = if item.is_opaque { r#"<span class="chip warning">partly opaque</span>"# } else { "" };
    let frames = if item.frames.iter().all(|it| it.shapes.is_empty()) { String::new() } else { figures(&item.frames) };
    let footer =
        if item.pages.is_empty() { String::new() } else { format!("<footer>On {}</footer>", page_chips(&item.pages)) };
    format!(
        r#"<div class="card" id="{id}"><h3><span>{owner}{}{opaque}</span><small>{place}</small></h3>{frames}{}{footer}</div>"#,
        escape(&item.name),
        code::block(&item.text)
    )
}

fn test(site: &mut Site, path: &str, number: usize, test: &Test) -> String {
    let text: Vec<_> = test.steps.iter().map(|(_, text)| &**text).collect();
    site.list(&test.title, "test", &test.file, &format!("{}#test-{number}", part_file(path)), &text.join(" "));
    let step = |(word, text): &(String, String)| {
        format!(r#"<li data-step="{0}"><b>{0}</b><p>{1}</p>"#, escape(word), code::line(text))
    };
    let (title, place) = (escape(&test.title), escape(&format!("{}:{}", test.file, test.line)));
    format!(
        r#"<div class="card" id="test-{number}"><h3>{title}<small>{place}</small></h3><ol class="code steps">{}</ol></div>"#,
        test.steps.iter().map(step).collect::<String>()
    )
}

pub fn part(site: &mut Site, path: &str, part: &Part) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    site.list(name, "part", folder, &part_file(path), "");
    let [facts, handlers, views] = [EntryKind::Fact, EntryKind::Handler, EntryKind::View]
        .map(|kind| part.items.iter().filter(|it| it.kind == kind).map(|it| item(site, path, it)).collect::<String>());
    let mut derivations = String::new();
    for view in part.items.iter().filter(|it| !it.derivations.is_empty()) {
        let rows: String = view
            .derivations
            .iter()
            .map(|(name, value)| format!("<tr><th>{}<td>{}", escape(name), code::line(value)))
            .collect();
        derivations +=
            &format!(r#"<div class="card"><h3>{}</h3><table class="code">{rows}</table></div>"#, escape(&view.name));
    }
    let tests: String = part.tests.iter().enumerate().map(|(number, it)| test(site, path, number, it)).collect();
    let body = [
        overview::hazards(site, site.outline.hazards.iter().filter(|it| it.file == path)),
        section("Facts", &if facts.is_empty() { facts } else { format!(r#"<div class="facts">{facts}</div>"#) }),
        section("Derivations", &derivations),
        section("Handlers", &handlers),
        section("Views", &views),
        section("Tests", &tests),
    ];
    site.add(
        &part_file(path),
        &if folder.is_empty() { "Part".to_owned() } else { format!("Part in {folder}") },
        name,
        &body.concat(),
    );
}
