//! What every page is laid out in: the document around the app, and the app's stylesheets in their order.

use std::path::Path;

use greenroom_disk::{Hash, hash_of};
use greenroom_layout::Stylesheet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::wires::{Element, Wire};
use super::{Document, Start};
use crate::files::{Files, Host, Target};
use crate::syntax::{Markup, Scanner, Tag};

#[derive(Default)]
pub struct Surround {
    pub sheets: Vec<Stylesheet>,
    /// The name of a stylesheet that could not be built.
    pub missing: Option<String>,
    /// The text of each CSS module, by the file that imports it and its name.
    modules: FxHashMap<(u32, String), String>,
    html: Vec<(String, String)>,
    body: Element,
    pub hash: Hash,
}

fn attributes(tag: &Tag) -> Vec<(String, String)> {
    tag.attributes.iter().map(|(name, value, _)| ((*name).to_owned(), (*value).to_owned())).collect()
}

fn plain(markup: &Markup) -> Option<Wire> {
    match markup {
        Markup::Text(text) | Markup::Value(text) => Some(Wire::Text((*text).to_owned())),
        Markup::Element(tag, _) if matches!(tag.name, "script" | "noscript" | "style" | "head" | "title" | "img") => {
            None
        }
        Markup::Element(tag, inner) => {
            let children = inner.iter().filter_map(plain).collect();
            Some(Wire::Element(Element {
                tag: tag.name.to_owned(),
                attributes: attributes(tag),
                children,
                ..Element::default()
            }))
        }
    }
}

/// Puts the app in the element that it would be mounted in, and says whether there is one.
fn mount(element: &mut Element, wires: &[Wire]) -> bool {
    let is_root =
        element.attributes.iter().any(|(name, value)| name == "id" && matches!(&**value, "root" | "app" | "main"));
    if is_root {
        element.children = wires.to_vec();
    }
    is_root
        || element
            .children
            .iter_mut()
            .any(|child| if let Wire::Element(inner) = child { mount(inner, wires) } else { false })
}

impl Surround {
    pub fn new(root: &Path, document: &Document, start: Option<Start>, files: &Files, host: &dyn Host) -> Self {
        let (mut surround, mut scanner) = (Self::default(), Scanner::new(&document.text));
        surround.body.children = Scanner::new(&document.text).children().iter().filter_map(plain).collect();
        while let Some(tag) = scanner.next_block() {
            match (tag.name, tag.attribute("href").filter(|_| tag.attribute("rel") == Some("stylesheet"))) {
                ("html", _) => surround.html = attributes(&tag),
                ("body", _) => {
                    surround.body.attributes = attributes(&tag);
                    surround.body.children = scanner.clone().children().iter().filter_map(plain).collect();
                }
                ("style", _) => surround.add(scanner.raw_text("style"), "/"),
                ("script", _) => _ = scanner.raw_text("script"),
                ("link", Some(url)) if url.contains("//") => {
                    surround.add(&format!("@import {};", crate::term::quoted(url)), "/")
                }
                ("link", Some(url)) => {
                    let paths = [root.to_owned(), root.join("public")]
                        .map(|folder| folder.join(url.trim_start_matches(['.', '/'])));
                    let path = paths.iter().find(|path| path.is_file()).map(|path| path.to_string_lossy());
                    path.and_then(|path| surround.load(root, &path, host));
                }
                _ => {}
            }
        }
        surround.body.tag = "body".to_owned();
        // As a bundler does, each module's imports come before it.
        let (mut seen, mut loaded) = (FxHashSet::default(), FxHashMap::default());
        let roots =
            start.iter().map(|it| &it.file).chain(files.conventions.routes.iter().flat_map(|route| &route.files));
        let mut open: Vec<_> = roots.filter(|file| seen.insert(**file)).map(|file| (*file, 0)).collect();
        open.reverse();
        while let Some((file, next)) = open.pop() {
            let Some(target) = files.get(file).targets.get(next) else {
                files.get(file).source.styles.iter().for_each(|text| surround.add(text, "/"));
                continue;
            };
            open.push((file, next + 1));
            match target {
                Target::File(inner) => open.extend(seen.insert(*inner).then_some((*inner, 0))),
                Target::Asset(name, path) => {
                    let text: &Option<String> = loaded.entry(path).or_insert_with(|| surround.load(root, path, host));
                    surround.modules.extend(
                        text.as_ref()
                            .filter(|_| name.contains(".module."))
                            .map(|it| ((file, name.to_string()), it.clone())),
                    );
                }
                Target::Package(_) => {}
            }
        }
        surround.hash = hash_of((surround.hash, document.hash, &surround.missing));
        surround
    }

    /// With nothing of the document but its styles, for a view that is shown on its own.
    pub fn without_page(mut self) -> Self {
        self.body.children.clear();
        Self { hash: hash_of(self.hash), ..self }
    }

    fn add(&mut self, text: &str, url: &str) {
        self.hash = hash_of((self.hash, text, url));
        self.sheets.push(Stylesheet { text: text.into(), url: url.to_owned(), media: String::new() });
    }

    fn load(&mut self, root: &Path, path: &str, host: &dyn Host) -> Option<String> {
        let text = host.stylesheet(path);
        match &text {
            Some(text) => self.add(text, path.strip_prefix(&*root.to_string_lossy()).unwrap_or("/")),
            None => self.missing = self.missing.take().or(path.rsplit('/').next().map(str::to_owned)),
        }
        text
    }

    /// The class that a CSS module gives for a name.
    pub fn scoped(&self, (file, sheet, name): &(u32, String, String)) -> String {
        let (text, start) =
            (self.modules.get(&(*file, sheet.clone())).map_or("", String::as_str), format!("._{name}_"));
        let suffixes = text
            .split(&start)
            .skip(1)
            .filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next());
        suffixes
            .into_iter()
            .find(|suffix| !suffix.contains('_'))
            .map_or(name.clone(), |suffix| format!("_{name}_{suffix}"))
    }

    pub fn page(&self, wires: &[Wire]) -> Wire {
        let mut body = self.body.clone();
        if !mount(&mut body, wires) {
            body.children.extend_from_slice(wires);
        }
        Wire::Element(Element {
            tag: "html".to_owned(),
            attributes: self.html.clone(),
            children: vec![Wire::Element(body)],
            ..Element::default()
        })
    }
}
