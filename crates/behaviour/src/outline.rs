//! All that the app's book shows, as plain data.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use greenroom_protocol::{BaselineChange, Diagnostic, EntryKind};

use crate::files::Host;
use crate::flow::Node;
use crate::model::Model;
use crate::names::Aliases;
use crate::pages::{Frame, Page};
use crate::reach::Reach;
use crate::steps::{Test, tests_in};
use crate::units::{Entry, split_name};

/// How many views get wireframes of their own. Those that are on the most pages come first.
const MOST_DRAWN: usize = 200;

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
    pub is_reached: bool,
    pub pages: Vec<String>,
    pub derivations: Vec<(String, String)>,
    /// A view on its own, at each width.
    pub frames: Vec<Frame>,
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
            let mut views: Vec<_> = reach.views.keys().copied().collect();
            views.sort_by_key(|it| (Reverse(reach.pages_with(*it).len()), &model.files.get(it.file).path, it.at));
            let mut drawn = model.draw(host, &views[..views.len().min(MOST_DRAWN)]);
            for (entry, home) in app.entries().filter_map(|entry| Some((entry, entry.home?))) {
                let frames = (entry.kind == EntryKind::View).then(|| drawn.remove(&entry.place)).flatten();
                let item = Item { frames: frames.unwrap_or_default(), ..model.item(entry, &reach) };
                parts.entry(model.files.get(home).path.clone()).or_default().items.push(item);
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
            is_reached: entry.is_reached,
            frames: Vec::new(),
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
}
