//! All that the app's book shows, as plain data.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_protocol::{BaselineChange, Diagnostic, EntryKind};

use crate::files::Host;
use crate::model::{App, Model};
use crate::names::Aliases;
use crate::pages::{Frame, Page};
use crate::reach::Reach;
use crate::steps::{Test, tests_in};
use crate::units::{Entry, split_name};

pub struct Outline {
    pub name: String,
    pub pages: Vec<PageOutline>,
    /// By their paths.
    pub parts: BTreeMap<String, Part>,
    pub wires: BTreeSet<(Node, Node)>,
    /// Nothing if there is no baseline to compare with.
    pub changes: Option<Vec<BaselineChange>>,
    pub hazards: Vec<Diagnostic>,
}

pub struct PageOutline {
    pub path: String,
    /// Each view with its depth and its part.
    pub tree: Vec<(usize, String, String)>,
    pub states: String,
    pub scenes: Vec<(String, Vec<Frame>)>,
}

/// One source file.
#[derive(Default)]
pub struct Part {
    pub items: Vec<Item>,
    pub tests: Vec<Test>,
}

pub struct Item {
    pub kind: EntryKind,
    pub owner: String,
    pub name: String,
    /// As the baseline has it.
    pub text: String,
    pub file: String,
    pub line: u32,
    pub is_opaque: bool,
    pub pages: Vec<String>,
    pub derivations: Vec<(String, String)>,
}

/// Something that data passes through.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    pub column: Column,
    pub name: String,
    /// The part that describes it, if any.
    pub part: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    Page,
    Client,
    Route,
    Data,
}

impl Model {
    /// `tests` are the absolute paths of the project's test files.
    pub fn outline(&mut self, host: &dyn Host, tests: &[String]) -> Outline {
        self.with_sources(host, |model| {
            let app = model.derive(host, true);
            let baseline = model.shelf.read(host.disk()).ok().flatten();
            let changes = baseline
                .map(|it| model.compare(host, &it, &app, |_, changes| changes.into_iter().map(|(it, _)| it).collect()));
            let app = model.derive_again(host, &Aliases::default(), true);
            let (reach, mut parts) = (Reach::new(&app), BTreeMap::<String, Part>::new());
            for (entry, home) in app.entries().filter_map(|entry| Some((entry, entry.home?))) {
                parts.entry(model.files.get(home).path.clone()).or_default().items.push(model.item(entry, &reach));
            }
            parts.values_mut().for_each(|part| part.items.sort_by_key(|item| item.line));
            for path in tests {
                // A file of tests belongs to the part that it is named after, and otherwise is a part itself.
                let own = path.strip_prefix(&*model.root.to_string_lossy()).unwrap_or(path).trim_start_matches('/');
                let stem = |path: &str| path.replace("__tests__/", "").split('.').next().unwrap_or_default().to_owned();
                let part = parts.range(stem(own)..).next().map(|(it, _)| it.clone()).filter(|it| stem(it) == stem(own));
                let found = tests_in(path, own, host.disk());
                (!found.is_empty())
                    .then(|| parts.entry(part.unwrap_or_else(|| own.to_owned())).or_default().tests.extend(found));
            }
            Outline {
                name: model.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                pages: app
                    .pages
                    .iter()
                    .zip(&app.layouts)
                    .map(|(page, (_, frames))| model.page_outline(page, frames, &reach))
                    .collect(),
                parts,
                wires: model.wires(&app, &reach),
                changes,
                hazards: [model.syntax_errors(greenroom_protocol::DiagnosticKind::Hazard), model.hazards(&app)]
                    .concat(),
            }
        })
    }

    fn item<'a>(&self, entry: &'a Entry, reach: &Reach<'a>) -> Item {
        let ((owner, name), file) = (split_name(entry.kind, &entry.name), self.files.get(entry.place.file));
        let view = reach.views.get(&entry.place).filter(|_| entry.kind == EntryKind::View);
        Item {
            kind: entry.kind,
            owner: owner.to_owned(),
            name: reach.address(entry).map_or(name.to_owned(), |(method, path)| format!("{method} {path}")),
            text: entry.text.clone(),
            file: file.path.clone(),
            line: file.source.position(entry.place.at).0,
            is_opaque: entry.is_opaque,
            pages: view
                .map(|it| reach.pages_with(it.place).iter().map(|it| (*it).to_owned()).collect())
                .unwrap_or_default(),
            derivations: view.map(|it| it.derivations.clone()).unwrap_or_default(),
        }
    }

    fn page_outline(&self, page: &Page, frames: &[Vec<Frame>], reach: &Reach) -> PageOutline {
        let (mut tree, mut depths) = (Vec::new(), Vec::<usize>::new());
        for (place, parent) in &page.views {
            let depth = parent.and_then(|parent| depths.get(parent)).map_or(0, |depth| depth + 1);
            depths.push(depth);
            tree.extend(
                reach.views.get(place).map(|view| (depth, view.name.clone(), self.files.get(place.file).path.clone())),
            );
        }
        tree.dedup();
        let scenes = page.scenes.iter().map(|scene| scene.label.clone()).zip(frames.iter().cloned()).collect();
        PageOutline { path: page.path.clone(), tree, states: page.unit.entries[0].text.clone(), scenes }
    }

    /// What leaves a view: requests, and the use of facts, tables and storage that it does not own.
    fn wires<'a>(&self, app: &'a App, reach: &Reach<'a>) -> BTreeSet<(Node, Node)> {
        let part = |file: Option<u32>| file.map(|it| self.files.get(it).path.clone()).unwrap_or_default();
        let node = |entry: &'a Entry| match reach.address(entry) {
            Some((method, path)) => {
                Node { column: Column::Route, name: format!("{method} {path}"), part: part(entry.home) }
            }
            None => Node { column: Column::Client, name: entry.name.clone(), part: part(entry.home) },
        };
        let (mut wires, mut answered) = (BTreeSet::new(), BTreeSet::new());
        for route in app.entries().filter(|entry| entry.wiring.router.is_some()) {
            for caller in reach.callers(route) {
                answered.insert(&caller.name);
                wires.insert((node(caller), node(route)));
            }
        }
        for entry in app.entries().filter(|entry| entry.wiring.router.is_none() || reach.address(entry).is_some()) {
            let (wiring, owner) = (&entry.wiring, entry.name.split('.').next());
            let is_foreign = |(_, name): &&(u32, String)| entry.view.is_none() || name.split('.').next() != owner;
            let facts = wiring
                .reads
                .iter()
                .chain(&wiring.writes)
                .filter(is_foreign)
                .map(|(home, name)| (Column::Data, name.clone(), part(Some(*home))));
            let stores = wiring.stores.iter().map(|name| (Column::Data, name.clone(), String::new()));
            let outside = wiring.requests.iter().filter(|_| !answered.contains(&entry.name) && wiring.router.is_none());
            let outside = outside.map(|(method, url)| (Column::Route, format!("{method} {url}"), String::new()));
            let ends: Vec<_> = facts.chain(stores).chain(outside).collect();
            if wiring.router.is_none() && (!ends.is_empty() || answered.contains(&entry.name)) {
                let pages = entry.view.map_or_else(
                    || reach.of(entry).1,
                    |view| reach.pages_with(view).iter().map(|it| (*it).to_owned()).collect(),
                );
                wires.extend(
                    pages
                        .into_iter()
                        .map(|name| (Node { column: Column::Page, name, part: String::new() }, node(entry))),
                );
            }
            wires.extend(ends.into_iter().map(|(column, name, part)| (node(entry), Node { column, name, part })));
        }
        wires
    }
}
