//! The app's pages. Each is composed from the entry, with its states and their layout.

mod easel;
mod entry;
mod layout;
mod scenes;
mod styles;
mod wires;

use greenroom_protocol::EntryKind;
use rustc_hash::FxHashMap;

pub use self::entry::{Document, Start};
pub use self::layout::{Frame, Frames, Shape, ShapeKind};
use self::scenes::{MOST_SCENES, Scene, scenes};
pub use self::styles::Surround;
use crate::frameworks::{FOR_ROUTE, MOST_VIEWS};
use crate::machine::{Fact, FactKind, Machine};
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
    /// The entry, and the files of its routes.
    pub files: Vec<u32>,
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
    let mut root = start.root(&mut machine);
    if let Some(route) = inputs.files.conventions.routes.iter().find(|route| Some(&*route.path) == path) {
        root = machine.route_by_files(&route.files, root);
    }
    let (tree, steps) = machine.apart(|machine| machine.compose(&root));
    (machine, tree, steps)
}

/// The facts whose states are searched.
fn watched<'m>(machine: &'m Machine) -> Vec<&'m Fact> {
    machine
        .facts
        .iter()
        .filter(|it| !matches!(it.kind, FactKind::Context | FactKind::Ref | FactKind::Variable))
        .collect()
}

/// The first scene that shows anything of a view, with any props.
pub fn first_scene(inputs: Inputs, view: Place) -> Option<Scene> {
    let mut machine = inputs.machine(view.file);
    let declared = inputs.files.get(view.file).source.declared().into_iter().find(|it| it.at == view.at)?;
    let (tag, props) = (machine.top_level(view.file, declared.symbol), object([spread(name("props"))]));
    let root = machine.element(&tag, &props, Vec::new(), view);
    let (tree, steps) = machine.apart(|machine| machine.compose(&root));
    let settled = Settled::new(&mut machine, &tree, &steps, |_| true);
    let (survey, names) = (Survey::of(&settled), FxHashMap::default());
    let groups = Space::new(&survey, &watched(&machine), false).largest_groups(&survey);
    let all = scenes(&settled.tree, &survey, &groups, &machine.facts, 2, &mut Printer::new("", &names)).0;
    all.into_iter().find(|scene| !scene.wires.is_empty())
}

impl Listing {
    /// Where the app starts, and whether it has several pages.
    pub fn site(&self) -> (Start, bool) {
        (self.start, self.paths.len() > 1)
    }

    pub fn new(inputs: Inputs, start: Start) -> Self {
        let filed = &inputs.files.conventions.routes;
        if !filed.is_empty() {
            return Self { start, paths: filed.iter().map(|it| it.path.clone()).collect(), unit: Unit::default() };
        }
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
        let mut space = Space::new(&survey, &watched(&machine), listing.site().1);
        let (names, groups) = (FxHashMap::default(), space.largest_groups(&survey));
        let mut printer = Printer::new("", &names);
        printer.is_brief = true;
        let mut lines = space.describe(&survey, &groups, &mut printer);
        lines.extend(
            composition.is_cut.then(|| format!("only the first {MOST_VIEWS} views of this page were searched")),
        );
        let mut unit =
            Unit { entries: vec![Entry::new(EntryKind::States, path, &lines, None, place)], ..Unit::default() };

        let (scenes, is_cut) = scenes(&settled.tree, &survey, &groups, &machine.facts, MOST_SCENES, &mut printer);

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
            files: [listing.start.file].into_iter().chain(composition.routing.files).collect(),
            scenes,
            is_cut,
            unrendered: composition.unrendered.iter().map(|view| view.place).collect(),
        }
    }
}
