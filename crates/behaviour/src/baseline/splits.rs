//! Guesses which new views were only cut out of old ones. As with a rename, the model is derived again, with each in the
//! place where it is used, and the guess stands only if the views that hold it are then as they were.

use greenroom_protocol::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::{Comparison, home, used};
use crate::term::Place;
use crate::units::Entry;

/// A view that the baseline lacks.
pub struct Part {
    pub file: u32,
    pub name: String,
    place: Place,
    holders: Vec<Place>,
}

pub fn propose(comparison: &Comparison) -> Vec<Part> {
    let views = || {
        comparison.changed.iter().filter_map(|pair| Some((pair.old, pair.new.filter(|it| it.kind == EntryKind::View)?)))
    };
    let mut holders = FxHashMap::<_, Vec<_>>::default();
    for (_, view) in views() {
        view.text.lines().filter_map(used).for_each(|held| holders.entry(held).or_default().push(view.place));
    }
    let added = views().filter(|(old, _)| old.is_none()).map(|(_, view)| view);
    let part = |view: &Entry| {
        let holders = holders.get(&(&*view.name, home(view, comparison.files)))?.clone();
        Some(Part { file: view.home?, name: view.name.clone(), place: view.place, holders })
    };
    added.filter_map(part).collect()
}

/// Drops the parts whose holders still differ, and the parts of those. Says whether all were kept.
pub fn keep_proven(parts: &mut Vec<Part>, comparison: &Comparison) -> bool {
    let views = comparison.changed.iter().filter_map(|pair| pair.new).filter(|it| it.kind == EntryKind::View);
    let (mut differing, count) = (views.map(|it| it.place).collect::<FxHashSet<_>>(), parts.len());
    while let Some(index) = parts.iter().position(|part| part.holders.iter().any(|it| differing.contains(it))) {
        differing.insert(parts.swap_remove(index).place);
    }
    parts.len() == count
}
