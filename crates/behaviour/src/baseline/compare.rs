//! Pairs the model's entries with the baseline's.

use greenroom_protocol::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{ChangeTag, TextDiff};

use super::{Baseline, Kept};
use crate::files::Files;
use crate::model::App;
use crate::units::{Entry, UNREACHED, USES, split_name};

/// An entry that has changed, come or gone.
pub struct Pair<'c> {
    pub old: Option<&'c Kept>,
    pub new: Option<&'c Entry>,
}

pub struct Comparison<'c> {
    pub changed: Vec<Pair<'c>>,
    pub unchanged: u32,
    pub app: &'c App,
    pub files: &'c Files,
    /// The views that the source has, by their files and names.
    views: FxHashSet<(&'c str, &'c str)>,
}

pub fn home<'f>(entry: &Entry, files: &'f Files) -> &'f str {
    entry.home.map_or("", |home| &files.get(home).path)
}

/// The view and its file, if a line names a sub-view.
pub fn used(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("  ")?.strip_prefix(USES)?.split_once(" in ")
}

impl<'c> Comparison<'c> {
    pub fn new(baseline: &'c Baseline, app: &'c App, files: &'c Files) -> Self {
        let mut old: FxHashMap<_, _> = baseline.entries().map(|it| ((it.kind, &*it.home, &*it.name), it)).collect();
        let views = app
            .units
            .iter()
            .flat_map(|((file, _), unit)| unit.views.iter().map(|view| (&*files.get(*file).path, &*view.name)));
        let mut comparison = Self { changed: Vec::new(), unchanged: 0, app, files, views: views.collect() };
        let mut new = Vec::new();
        for entry in app.entries() {
            match old.remove(&(entry.kind, home(entry, files), &entry.name)) {
                Some(kept) => comparison.add(Some(kept), Some(entry)),
                None => new.push(entry),
            }
        }
        // What is left may have moved to another file.
        let mut left = FxHashMap::<_, Vec<&Kept>>::default();
        old.into_values().for_each(|kept| left.entry((kept.kind, &*kept.name)).or_default().push(kept));
        new.sort_by_key(|entry| home(entry, files));
        for entry in new {
            let candidates = left.entry((entry.kind, &entry.name)).or_default();
            candidates.sort_by_key(|kept| (kept.text == entry.text, &kept.home));
            // What belongs to a view has not moved while that view is where it was.
            let has_moved =
                |kept: &mut &Kept| !comparison.views.contains(&(&kept.home, split_name(kept.kind, &kept.name).0));
            let moved = candidates.pop_if(has_moved);
            comparison.add(moved, Some(entry));
        }
        left.into_values().flatten().for_each(|kept| comparison.add(Some(kept), None));
        comparison.forget_unreached();
        comparison
    }

    /// Drops what has come or gone with a declaration that nothing uses.
    fn forget_unreached(&mut self) {
        let lone = |pair: &Pair<'c>| match (pair.old, pair.new) {
            (Some(old), None) => Some((&*old.home, &*old.name, &*old.text)),
            (None, Some(new)) => Some((home(new, self.files), &*new.name, &*new.text)),
            _ => None,
        };
        let all = self.changed.iter().filter_map(lone).filter(|(.., text)| text.trim_start().starts_with(UNREACHED));
        let owners: FxHashSet<_> = all.map(|(home, name, _)| (home, name)).collect();
        let is_theirs =
            |(home, name, _): (&str, &str, _)| owners.contains(&(home, name.split('.').next().unwrap_or(name)));
        self.changed.retain(|pair| !lone(pair).is_some_and(is_theirs));
    }

    fn add(&mut self, old: Option<&'c Kept>, new: Option<&'c Entry>) {
        let pair = Pair { old, new };
        let is_same = |(old, new): (&Kept, &Entry)| {
            old.text == new.text || (old.kind == EntryKind::View && matches!(self.texts(&pair), [a, b] if a == b))
        };
        match old.zip(new).is_some_and(is_same) {
            true => self.unchanged += 1,
            false => self.changed.push(pair),
        }
    }

    /// Both texts. Where a sub-view is from matters only if the one that was meant before is still there.
    pub fn texts(&self, pair: &Pair) -> [String; 2] {
        let [old, new] = [pair.old.map_or("", |it| &it.text), pair.new.map_or("", |it| &it.text)];
        let is_swapped = |name: &str| {
            let has = |wanted: Option<&str>| {
                new.lines().filter_map(used).any(|it| it.0 == name && wanted.is_none_or(|file| file == it.1))
            };
            has(None)
                && old
                    .lines()
                    .filter_map(used)
                    .any(|(it, file)| it == name && !has(Some(file)) && self.views.contains(&(file, name)))
        };
        [old, new].map(|text| {
            text.lines()
                .filter(|line| used(line).is_none_or(|(name, _)| is_swapped(name)))
                .flat_map(|line| [line, "\n"])
                .collect()
        })
    }

    /// The lines that differ, each below the lines that it is nested in, so that a step shows with its path.
    pub fn diff(&self, pair: &Pair) -> String {
        let [old, new] = self.texts(pair);
        let diff = TextDiff::from_lines(&old, &new);
        let lines: Vec<_> = diff
            .iter_all_changes()
            .map(|it| (it.tag(), it.value().trim_end().strip_prefix("  ").unwrap_or_default()))
            .collect();
        let indent = |index: usize| lines[index].1.len() - lines[index].1.trim_start().len();
        let (mut is_shown, mut depth) = (vec![false; lines.len()], 0);
        for index in (0..lines.len()).rev() {
            let is_changed = lines[index].0 != ChangeTag::Equal;
            if is_changed || indent(index) < depth {
                (is_shown[index], depth) = (true, indent(index));
            }
        }
        // What a changed guard applies to helps to read it.
        for index in 1..lines.len() {
            is_shown[index] |= lines[index - 1].0 != ChangeTag::Equal && indent(index) > indent(index - 1);
        }
        let sign = |tag| match tag {
            ChangeTag::Delete => "- ",
            ChangeTag::Insert => "+ ",
            ChangeTag::Equal => "  ",
        };
        lines
            .iter()
            .zip(is_shown)
            .filter(|(_, is_shown)| *is_shown)
            .flat_map(|((tag, line), _)| [sign(*tag), line, "\n"])
            .collect()
    }
}
