//! Guesses which new names stand for old ones. A guess hides nothing: the model is derived again under it, and an
//! entry counts as unchanged only if its text then is.

use std::collections::BTreeMap;

use greenroom_protocol::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::{Comparison, home};
use crate::names::Aliases;
use crate::units::{USES, split_name};

/// With more pairs than this to weigh, only those within one file are.
const MOST_PAIRS: usize = 10_000;

/// One side of an entry that differs.
struct Side<'s> {
    kind: EntryKind,
    home: &'s str,
    /// The number of that file, on the side of the source.
    file: Option<u32>,
    name: &'s str,
    text: &'s str,
    /// Whether the other side has nothing of this name.
    is_alone: bool,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter)).filter(|word| !word.is_empty())
}

/// The words of an entry and, for a fact, of the lines that use it.
fn signature<'s>(side: &Side<'s>, neighbours: &[&Side<'s>]) -> FxHashSet<&'s str> {
    let short = split_name(side.kind, side.name).1;
    let texts =
        neighbours.iter().filter(|it| side.kind == EntryKind::Fact && it.kind != EntryKind::Fact).map(|it| it.text);
    let lines: Vec<_> = texts.flat_map(str::lines).collect();
    // A guard is told from another by what stands under it.
    let uses = lines.iter().enumerate().filter(|(_, line)| words(line).any(|word| word == short));
    let uses = uses.flat_map(|(index, line)| lines[index..].iter().take(if line.ends_with(':') { 3 } else { 1 }));
    uses.copied().chain([side.text]).flat_map(words).filter(|word| *word != short).collect()
}

/// A name that the model made up, such as `click "Pay"`, changes with the text around it.
fn is_made_up(side: &Side) -> bool {
    let name = split_name(side.kind, side.name).1;
    name.contains('"') || matches!(name, "effect" | "handler" | "watch" | "click" | "change" | "submit" | "input")
}

/// How alike two entries are, if they could be one.
fn likeness(old: &(&Side, FxHashSet<&str>), new: &(&Side, FxHashSet<&str>)) -> Option<u32> {
    let ((old, a), (new, b)) = (old, new);
    let shared = a.intersection(b).count();
    let overlap = (100 * shared / (a.len() + b.len() - shared).max(1)) as u32;
    let ((old_owner, old_name), (new_owner, new_name)) =
        (split_name(old.kind, old.name), split_name(new.kind, new.name));
    let (is_near, are_alone) = (old_owner == new_owner && old.home == new.home, old.is_alone && new.is_alone);
    let is_route = |name: &str| name.contains(" /") && !name.contains('"');
    let could_be = match old.kind {
        EntryKind::View => are_alone && (overlap >= 30 || old.text == new.text),
        EntryKind::Fact => are_alone && (old.home == new.home || old_owner == new_owner || old_name == new_name),
        // A route's name is its address, which is behaviour.
        _ if is_route(old.name) || is_route(new.name) => old_name == new_name && old.text == new.text,
        _ if old.text == new.text => {
            old_owner == new_owner || (are_alone && old_name == new_name && old.home == new.home)
        }
        _ => are_alone && is_near && is_made_up(old) && is_made_up(new) && overlap >= 50,
    };
    let is_same_start = old.text.lines().next() == new.text.lines().next();
    let bonus = [(old.text == new.text, 1000), (is_same_start, 100), (old_name == new_name, 100), (is_near, 300)];
    could_be.then(|| overlap + bonus.iter().map(|(holds, bonus)| u32::from(*holds) * bonus).sum::<u32>())
}

/// Adds aliases for one kind of entry, and says whether it found any.
pub fn propose(comparison: &Comparison, kind: EntryKind, aliases: &mut Aliases) -> bool {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for pair in &comparison.changed {
        let is_alone = pair.old.is_none() || pair.new.is_none();
        old.extend(pair.old.map(|it| Side {
            kind: it.kind,
            home: &it.home,
            file: None,
            name: &it.name,
            text: &it.text,
            is_alone,
        }));
        new.extend(pair.new.map(|it| Side {
            kind: it.kind,
            home: home(it, comparison.files),
            file: it.home,
            name: &it.name,
            text: &it.text,
            is_alone,
        }));
    }
    let [old, new] = [&old, &new].map(|sides| {
        let mut by_home = FxHashMap::<&str, Vec<&Side>>::default();
        sides.iter().for_each(|side| by_home.entry(side.home).or_default().push(side));
        let candidates = sides.iter().filter(|side| side.kind == kind && (side.is_alone || kind == EntryKind::Handler));
        let mut candidates: Vec<_> = candidates.map(|side| (side, signature(side, &by_home[side.home]))).collect();
        candidates.sort_by_key(|(side, _)| (side.home, side.name));
        candidates
    });
    let mut pairs = Vec::new();
    for candidate in &new {
        let near = old.partition_point(|it| it.0.home < candidate.0.home)
            ..old.partition_point(|it| it.0.home <= candidate.0.home);
        let rivals = if old.len() * new.len() > MOST_PAIRS { &old[near] } else { &old[..] };
        pairs.extend(rivals.iter().filter_map(|it| Some((likeness(it, candidate)?, it.0, candidate.0))));
    }
    pairs.sort_by_key(|(likeness, old, new)| (std::cmp::Reverse(*likeness), old.home, old.name, new.home, new.name));
    let mut taken = FxHashSet::default();
    for (_, old, new) in pairs {
        if !taken.contains(&(old.home, old.name))
            && new.file.is_some_and(|file| aliases.add(kind, file, new.name, old.name))
        {
            taken.insert((old.home, old.name));
        }
    }
    !taken.is_empty()
}

/// The same for a view that no longer reads one prop and reads another as often.
pub fn propose_props(comparison: &Comparison, aliases: &mut Aliases) -> bool {
    let mut views = FxHashMap::<(&str, &str), (Option<u32>, [BTreeMap<&str, usize>; 2])>::default();
    for pair in &comparison.changed {
        let old = pair.old.map(|it| (it.kind, &*it.home, &*it.name, &*it.text));
        let new = pair.new.map(|it| (it.kind, home(it, comparison.files), &*it.name, &*it.text));
        for (side, (kind, home, name, text)) in
            [old, new].into_iter().enumerate().filter_map(|(side, it)| Some((side, it?)))
        {
            let (file, props) =
                views.entry((home, if kind == EntryKind::View { name } else { split_name(kind, name).0 })).or_default();
            *file = file.or(pair.new.filter(|_| side == 1).and_then(|it| it.home));
            text.split("props.")
                .skip(1)
                .filter_map(|rest| words(rest).next())
                .for_each(|prop| *props[side].entry(prop).or_default() += 1);
        }
    }
    let mut has_added = false;
    for ((home, view), (file, [old, new])) in views {
        // A prop that its users still pass by the old name has not been renamed, but mistaken.
        let is_renamed = |old: &str, new: &str| {
            let passes = |text: &str, prop: &str| {
                text.contains(&format!("{USES}{view} in {home}\n")) && words(text).any(|word| word == prop)
            };
            comparison
                .changed
                .iter()
                .filter_map(|it| it.old.zip(it.new))
                .any(|(a, b)| passes(&a.text, old) && passes(&b.text, new))
        };
        let mut gone: Vec<_> = old.iter().filter(|(prop, _)| !new.contains_key(*prop)).collect();
        for (prop, count) in new.iter().filter(|(prop, _)| !old.contains_key(*prop)) {
            if let Some((file, at)) =
                file.zip(gone.iter().position(|(old, uses)| *uses == count && is_renamed(old, prop)))
            {
                aliases.add_prop(file, view, prop, gone.remove(at).0);
                has_added = true;
            }
        }
    }
    has_added
}
