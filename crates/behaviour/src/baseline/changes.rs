//! The changes that are left once renames and splits are seen through, each with all that it reaches.

use greenroom_disk::hash_of;
use greenroom_protocol::{BaselineChange, EntryKind, Verb};

use super::compare::{Comparison, Pair};
use super::renames::{propose, propose_props};
use super::{Baseline, FOLDER, splits};
use crate::files::Host;
use crate::model::{App, Model};
use crate::names::Aliases;
use crate::reach::Reach;
use crate::units::split_name;

impl Model {
    pub(crate) fn compare<T>(
        &self,
        host: &dyn Host,
        baseline: &Baseline,
        app: &App,
        work: impl FnOnce(&Comparison, Vec<(BaselineChange, &Pair)>) -> T,
    ) -> T {
        let (mut aliases, mut renamed) = (Aliases::default(), None);
        let mut comparison = Comparison::new(baseline, app, &self.files);
        if let Some(guessed) = self.guess(host, baseline, &comparison, &mut aliases) {
            comparison = Comparison::new(baseline, renamed.insert(guessed), &self.files);
        }
        let reach = (!comparison.changed.is_empty()).then(|| Reach::new(comparison.app));
        let change = |pair| Some((self.change(baseline, &comparison, pair, reach.as_ref()?, &aliases)?, pair));
        let mut changes: Vec<_> = comparison.changed.iter().filter_map(change).collect();
        changes.sort_by_cached_key(|(it, _)| (it.edited, it.file.clone(), it.kind, it.line, it.name.clone(), it.id));
        work(&comparison, changes)
    }

    /// The app under the aliases that best explain how it differs, if there are any.
    fn guess(&self, host: &dyn Host, baseline: &Baseline, first: &Comparison, aliases: &mut Aliases) -> Option<App> {
        let renamed = self.rename(host, baseline, first, aliases);
        let again = renamed.as_ref().map(|app| Comparison::new(baseline, app, &self.files));
        let mut parts = splits::propose(again.as_ref().unwrap_or(first));
        while !parts.is_empty() {
            let views: Vec<_> = parts.iter().map(|part| (part.file, part.name.clone())).collect();
            let mut inlining = Aliases::inlining(&views);
            let whole = self.derive_again(host, &inlining, false);
            let whole = self
                .rename(host, baseline, &Comparison::new(baseline, &whole, &self.files), &mut inlining)
                .unwrap_or(whole);
            if splits::keep_proven(&mut parts, &Comparison::new(baseline, &whole, &self.files)) {
                *aliases = inlining;
                return Some(whole);
            }
        }
        renamed
    }

    fn rename(&self, host: &dyn Host, baseline: &Baseline, first: &Comparison, aliases: &mut Aliases) -> Option<App> {
        // Each kind of name is in the text of those after it. Nothing stands for props.
        let mut kinds = [Some(EntryKind::View), None, Some(EntryKind::Fact), Some(EntryKind::Handler)].into_iter();
        let mut renamed = None;
        loop {
            let again = renamed.as_ref().map(|app| Comparison::new(baseline, app, &self.files));
            let comparison = again.as_ref().unwrap_or(first);
            let guess = |kind| match kind {
                Some(kind) => propose(comparison, kind, aliases),
                None => propose_props(comparison, aliases),
            };
            if !kinds.any(guess) {
                return renamed;
            }
            renamed = Some(self.derive_again(host, aliases, false));
        }
    }

    fn change<'a>(
        &self,
        baseline: &Baseline,
        comparison: &Comparison,
        pair: &Pair<'a>,
        reach: &Reach<'a>,
        aliases: &Aliases,
    ) -> Option<BaselineChange> {
        let (kind, name) = pair.new.map(|it| (it.kind, &it.name)).or(pair.old.map(|it| (it.kind, &it.name)))?;
        let home = pair.old.map_or("", |it| &it.home);
        let own = pair.new.and_then(|it| it.home).or_else(|| self.files.number(&self.root.join(home)));
        let (owner, short) = split_name(kind, aliases.current(kind, own, name));
        let file = pair.new.map(|it| it.place.file).or(own).map(|it| self.files.get(it));
        let view = || {
            reach
                .views
                .values()
                .find(|it| it.name == split_name(kind, name).0 && self.files.get(it.place.file).path == home)
        };
        let place = pair.new.map(|it| it.place).or_else(|| Some(view()?.place));
        let (views, pages) = match pair.new {
            Some(entry) => reach.of(entry),
            None if home.is_empty() => (Vec::new(), vec![name.clone()]),
            None => reach.around(place.as_slice(), Vec::new()),
        };
        Some(BaselineChange {
            id: hash_of((kind, name, home, comparison.texts(pair))),
            kind,
            name: short.to_owned(),
            owner: aliases.current(EntryKind::View, own, owner).to_owned(),
            file: file.map_or(if home.is_empty() { FOLDER } else { home }, |it| &it.path).to_owned(),
            line: file.zip(place).map_or(1, |(file, place)| file.source.position(place.at).0),
            edited: file.is_none_or(|file| !baseline.has_source(&file.path, file.hash)),
            verb: if pair.old.is_none() {
                Verb::Added
            } else if pair.new.is_none() {
                Verb::Removed
            } else {
                Verb::Changed
            },
            views: views
                .iter()
                .map(|view| aliases.current(EntryKind::View, Some(view.place.file), &view.name).to_owned())
                .collect(),
            pages,
            diff: comparison.diff(pair),
        })
    }
}
