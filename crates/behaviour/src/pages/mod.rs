//! The app's pages. Each is composed from the entry, with its states and their layout.

mod entry;
mod layout;
mod scenes;
mod styles;
mod wires;

use greenroom_protocol::EntryKind;
use rustc_hash::FxHashMap;

pub use self::entry::{Document, Start};
pub use self::layout::{Frame, Frames, Shape, ShapeKind};
use self::scenes::{Scene, scenes};
pub use self::styles::Surround;
use crate::frameworks::{FOR_ROUTE, MOST_VIEWS};
use crate::machine::{FactKind, Machine};
use crate::states::{Space, Survey};
use crate::term::*;
use crate::units::{Entry, Inputs, Settled, Unit};

pub struct Page {
    pub path: String,
    /// What it took from the listing.
    pub site: (Start, bool),
    pub unit: Unit,
    /// The views on it, each with the index of the one that holds it.
    pub views: Vec<(Place, Option<usize>)>,
    /// Those that were not rendered in place, so that what they hold is not among `views`.
    pub unrendered: Vec<Place>,
    pub scenes: Vec<Scene>,
    /// Whether it has more scenes than these.
    is_cut: bool,
}

/// The paths of all pages.
pub struct Listing {
    pub start: Start,
    pub paths: Vec<String>,
    pub unit: Unit,
}

fn compose<'i>(inputs: Inputs<'i>, start: Start, path: Option<&str>) -> (Machine<'i>, Term, Vec<Step>) {
    let mut machine = inputs.machine(start.file);
    let routing = &mut machine.frameworks.composition.routing;
    (routing.is_on, routing.path) = (true, path.map(str::to_owned));
    let root = start.root(&mut machine);
    let (tree, steps) = machine.apart(|machine| machine.compose(&root));
    (machine, tree, steps)
}

impl Listing {
    /// Where the app starts, and whether it has several pages.
    pub fn site(&self) -> (Start, bool) {
        (self.start, self.paths.len() > 1)
    }

    pub fn new(inputs: Inputs, start: Start) -> Self {
        let (mut machine, tree, _) = compose(inputs, start, None);
        let mut paths = std::mem::take(&mut machine.frameworks.composition.routing.paths);
        paths.sort();
        paths.dedup();
        paths.extend((paths.is_empty() && !children(&tree).is_empty()).then(|| "/".to_owned()));
        Self { start, paths, unit: Unit { read: machine.read, ..Unit::default() } }
    }
}

impl Page {
    pub fn new(inputs: Inputs, listing: &Listing, path: &str) -> Self {
        let (mut machine, tree, steps) = compose(inputs, listing.start, Some(path));
        let settled = Settled::new(&mut machine, &tree, &steps, |_| true);
        let composition = std::mem::take(&mut machine.frameworks.composition);
        let views: Vec<_> = composition.views.iter().map(|(view, parent)| (view.place, *parent)).collect();
        let place = composition
            .routing
            .view
            .or(views.first().map(|(view, _)| *view))
            .unwrap_or(Place { file: listing.start.file, at: 0 });

        let survey = Survey::of(&settled);
        let facts: Vec<_> = machine
            .facts
            .iter()
            .filter(|it| !matches!(it.kind, FactKind::Context | FactKind::Ref | FactKind::Variable))
            .collect();
        let mut space = Space::new(&survey, &facts, listing.site().1);
        let (names, groups) = (FxHashMap::default(), space.largest_groups(&survey));
        let mut printer = Printer::new("", &names);
        let mut lines = space.describe(&survey, &groups, &mut printer);
        lines.extend(
            composition.is_cut.then(|| format!("only the first {MOST_VIEWS} views of this page were searched")),
        );
        let mut unit =
            Unit { entries: vec![Entry::new(EntryKind::States, path, &lines, None, place)], ..Unit::default() };

        let (scenes, is_cut) = scenes(&settled.tree, &survey, &groups, &machine.facts, &mut printer);

        for effect in settled.effects.iter().filter(|effect| effect.timing == FOR_ROUTE) {
            let alone =
                Settled { tree: undefined(), steps: Vec::new(), effects: vec![effect.clone()], others: Vec::new() };
            unit.entries.extend(alone.entries(&mut machine, "", "", effect.place.file).0);
        }
        machine.hazards.clear();
        unit.absorb(machine);
        Self {
            path: path.to_owned(),
            site: listing.site(),
            unit,
            views,
            scenes,
            is_cut,
            unrendered: composition.unrendered.iter().map(|view| view.place).collect(),
        }
    }
}
