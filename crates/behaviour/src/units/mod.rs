//! What the model holds of one file or one page, as text. No term outlives the thread that made it.

mod module;
mod settled;
mod unnamed;
mod view;
mod wiring;

use greenroom_protocol::EntryKind;
use rustc_hash::FxHashSet;

pub use self::settled::Settled;
pub use self::unnamed::UNREACHED;
pub use self::view::USES;
pub use self::wiring::Wiring;
use crate::files::Files;
use crate::hazards::Found;
use crate::machine::Machine;
use crate::names::{Aliases, Names};
use crate::syntax::Symbol;
use crate::term::Place;

/// One thing that the baseline keeps.
#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: EntryKind,
    /// A view's name, a page's path, or `Owner.name`.
    pub name: String,
    pub text: String,
    /// The file that it is kept under: its owner's. A page has none.
    pub home: Option<u32>,
    pub place: Place,
    /// The view that it belongs to.
    pub view: Option<Place>,
    pub is_opaque: bool,
    /// Whether a view, a route or a framework is known to lead to it.
    pub is_reached: bool,
    pub wiring: Wiring,
}

#[derive(Clone, Debug)]
pub struct View {
    pub name: String,
    pub place: Place,
    /// The views that it holds, each with whether that is inside a form or a component that could be one.
    pub holds: Vec<(Place, bool)>,
    /// Its named values that follow from facts, with what they are.
    pub derivations: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Unit {
    /// Those of facts do not say yet who writes and reads them, which other units know too.
    pub entries: Vec<Entry>,
    pub views: Vec<View>,
    pub hazards: Vec<Found>,
    /// The top-level names that it has used, and those of its own file that are neither used here nor views.
    pub named: FxHashSet<(u32, Symbol)>,
    pub unnamed: Vec<Symbol>,
    /// The files and the names that all this rests on.
    pub read: FxHashSet<u32>,
    pub asked: Vec<u64>,
}

/// What every analysis is given.
#[derive(Clone, Copy)]
pub struct Inputs<'i> {
    pub files: &'i Files,
    pub aliases: &'i Aliases,
    /// Whether to keep what only the book shows.
    pub is_for_book: bool,
}

impl<'i> Inputs<'i> {
    pub fn machine(self, file: u32) -> Machine<'i> {
        Machine::new(self.files, Names::new(self.aliases), file)
    }
}

impl Entry {
    pub fn new(kind: EntryKind, name: &str, lines: &[String], home: Option<u32>, place: Place) -> Self {
        let (name, text) =
            (name.replace('\n', " "), lines.iter().flat_map(|line| ["  ", line.trim_end(), "\n"]).collect());
        Self {
            kind,
            name,
            text,
            home,
            place,
            view: None,
            is_opaque: false,
            is_reached: true,
            wiring: Wiring::default(),
        }
    }
}

/// The owner in an entry's name, and the name that the source gives it.
pub fn split_name(kind: EntryKind, name: &str) -> (&str, &str) {
    let name = name.trim_end_matches('′');
    let name = name.rsplit_once('#').filter(|(_, count)| count.parse::<u32>().is_ok()).map_or(name, |(name, _)| name);
    match (kind, name.split_once('.').filter(|(owner, _)| !owner.contains([' ', '/']))) {
        (EntryKind::Handler, Some(parts)) => parts,
        (EntryKind::Fact, Some((owner, rest))) => (owner, rest.rsplit('.').next().unwrap_or(rest)),
        _ => ("", name),
    }
}

impl Unit {
    pub fn of_file(inputs: Inputs, file: u32) -> Self {
        let mut unit = Self { read: FxHashSet::from_iter([file]), ..Self::default() };
        let mut others = inputs.files.get(file).source.declared();
        others.retain(|name| !unit.add_view(inputs, file, name));
        inputs.files.get(file).mounts.then(|| unit.add_entry(inputs, file));
        unit.add_module(inputs, file);
        unit.unnamed = others.iter().map(|it| it.symbol).filter(|it| !unit.named.contains(&(file, *it))).collect();
        unit
    }

    pub fn absorb(&mut self, machine: Machine) {
        self.read.extend(machine.read);
        self.named.extend(machine.named);
        self.asked.extend(machine.names.asked);
        self.hazards.extend(machine.hazards);
    }
}
