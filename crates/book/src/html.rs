//! The frame of every page, the names of pages, and the index that search reads.

use std::collections::BTreeMap;

use greenroom_behaviour::{BOOK_MARK, Outline};
use greenroom_protocol::Failure;

pub struct Site<'s> {
    pub outline: &'s Outline,
    /// In the order of the navigation, and each one's position there by its file.
    chapters: Vec<Chapter<'s>>,
    positions: BTreeMap<String, usize>,
    files: BTreeMap<String, String>,
    /// The name, kind, place, address and text of all that can be found.
    index: Vec<[String; 5]>,
}

struct Chapter<'c> {
    group: &'c str,
    name: &'c str,
    file: String,
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A name that is safe in a URL and on any file system, and that no other path has.
fn slug(path: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "./-_".contains(letter);
    let plain: String = path.chars().filter(|letter| is_plain(*letter)).take(150).collect();
    let hash = (plain != path).then(|| format!("-{:08x}", greenroom_disk::hash_bytes(path.as_bytes()) >> 32));
    plain.replace('/', "~") + &hash.unwrap_or_default()
}

pub fn page_file(path: &str) -> String {
    format!("page-{}.html", slug(path))
}

pub fn part_file(path: &str) -> String {
    format!("part-{}.html", slug(path))
}

pub fn anchor(kind: &str, owner: &str, name: &str) -> String {
    slug(&if owner.is_empty() { format!("{kind}-{name}") } else { format!("{kind}-{owner}.{name}") })
}

pub fn page_chips(paths: &[String]) -> String {
    paths.iter().map(|path| format!(r#"<a class="chip" href="{}">{}</a>"#, page_file(path), escape(path))).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A heading and what stands under it, or nothing if that is empty.
pub fn section(title: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!(r#"<section id="{}"><h2>{title}</h2>{body}</section>"#, title.replace(' ', "-"))
    }
}

impl<'s> Site<'s> {
    pub fn new(outline: &'s Outline) -> Self {
        let pages =
            outline.pages.iter().map(|it| Chapter { group: "Pages", name: &it.path, file: page_file(&it.path) });
        let part = |path: &'s String| {
            let (group, name) = path.rsplit_once('/').unwrap_or(("Parts", path));
            Chapter { group, name, file: part_file(path) }
        };
        let mut parts: Vec<_> = outline.parts.keys().map(part).collect();
        parts.sort_by_key(|part| (part.group != "Parts", part.group));
        let chapters: Vec<_> = pages.chain(parts).collect();
        let positions = chapters.iter().map(|it| it.file.clone()).zip(0..).collect();
        Self { outline, chapters, positions, files: BTreeMap::new(), index: Vec::new() }
    }

    pub fn list(&mut self, name: &str, kind: &str, place: &str, address: &str, text: &str) {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.index.push([name, kind, place, address, &text[..text.floor_char_boundary(2000)]].map(str::to_owned));
    }

    /// A link to a part, or plain text if the book has no such part.
    pub fn part_link(&self, path: &str, anchor: &str, text: &str) -> String {
        match self.outline.parts.contains_key(path) {
            true => format!(r#"<a href="{}#{anchor}">{}</a>"#, part_file(path), escape(text)),
            false => escape(text),
        }
    }

    /// A long list of pages or parts shows only those around the one that is open.
    fn navigation(&self, file: &str) -> String {
        const MOST_LISTED: usize = 60;
        let link = |address: &str, text: &str| {
            format!(r#"<a href="{address}"{}>{text}</a>"#, if address == file { r#" aria-current="page""# } else { "" })
        };
        let count =
            self.outline.changes.as_ref().filter(|all| !all.is_empty()).map(|all| format!("<b>{}</b>", all.len()));
        let changes = format!("Changes{}", count.unwrap_or_default());
        let fixed = [("index.html", "The app"), ("wiring.html", "Data wiring"), ("changes.html", &changes)];
        let mut nav = fixed.map(|(to, text)| link(to, text)).concat();
        let first = self.positions.get(file).map_or(0, |at| at.saturating_sub(MOST_LISTED / 4));
        let listed = if self.chapters.len() > MOST_LISTED { &self.chapters[first..] } else { &self.chapters };
        for group in listed[..listed.len().min(MOST_LISTED)].chunk_by(|a, b| a.group == b.group) {
            nav += &format!("<h6><bdi>{}</bdi></h6>", escape(group[0].group));
            nav.extend(group.iter().map(|chapter| link(&chapter.file, &escape(chapter.name))));
        }
        if self.chapters.len() > MOST_LISTED {
            nav += &format!("<h6>{}</h6>", link("index.html#Parts", &format!("All {} chapters", self.chapters.len())));
        }
        nav
    }

    pub fn add(&mut self, file: &str, eyebrow: &str, title: &str, body: &str) {
        let (nav, name) = (self.navigation(file), &self.outline.name);
        let ids = body.split(r#"<section id=""#).skip(1).filter_map(|rest| rest.split('"').next());
        let links: Vec<_> = ids.map(|id| format!(r##"<a href="#{id}">{}</a>"##, id.replace('-', " "))).collect();
        let contents = if links.len() > 2 { format!("<menu>{}</menu>", links.concat()) } else { String::new() };
        let (name, title, eyebrow) = (escape(name), escape(title), escape(eyebrow));
        let page = format!(
            r#"<!doctype html>
<!-- {BOOK_MARK} -->
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · {name}</title><link rel="icon" href="data:,"><link rel="stylesheet" href="book.css"></head>
<body><aside><a class="name" href="index.html">{name}<small>the app's book</small></a>
<input id="search" type="search" placeholder="Search" aria-label="Search" autocomplete="off"><nav>{nav}</nav></aside>
<main><div id="results" hidden></div><article><header><p>{eyebrow}</p><h1>{title}</h1>{contents}</header>
{body}
</article></main><script src="book-index.js" defer></script><script src="book.js" defer></script></body></html>
"#
        );
        self.files.insert(file.to_owned(), page);
    }

    pub fn finish(mut self) -> Result<BTreeMap<String, String>, Failure> {
        // Browsers load no modules and fetch nothing from a folder, so these are plain scripts.
        let script =
            greenroom_modules::to_javascript("book.ts", include_str!("../site/book.ts"))?.replace("export {};", "");
        let index = format!("globalThis.bookIndex = {};", serde_json::json!(self.index));
        for (name, text) in
            [("book.js", &*script), ("book-index.js", &index), ("book.css", include_str!("../site/book.css"))]
        {
            self.files.insert(name.to_owned(), format!("/* {BOOK_MARK} */\n{text}"));
        }
        Ok(self.files)
    }
}
