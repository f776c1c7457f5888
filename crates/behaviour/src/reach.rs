//! Which views and pages an entry has a bearing on.

use greenroom_protocol::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::App;
use crate::term::Place;
use crate::units::{Entry, View, split_name};

pub struct Reach<'a> {
    app: &'a App,
    pub views: FxHashMap<Place, &'a View>,
    holders: FxHashMap<Place, Vec<Place>>,
    /// The views that use each fact, and the pages that show each view.
    users: FxHashMap<&'a (u32, String), Vec<Place>>,
    pages: FxHashMap<Place, Vec<&'a str>>,
    /// Each router's own prefix, and the router that mounts it with the prefix that it has there.
    bases: FxHashMap<Place, &'a str>,
    mounts: FxHashMap<Place, (Place, &'a str)>,
    senders: Vec<&'a Entry>,
}

fn closure(start: impl IntoIterator<Item = Place>, next: impl Fn(Place) -> Vec<Place>) -> FxHashSet<Place> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(start));
    while let Some(view) = pending.pop() {
        pending.extend(found.insert(view).then(|| next(view)).into_iter().flatten());
    }
    found
}

fn segments(path: &str) -> Vec<&str> {
    let path = path.split_once("://").map_or(path, |(_, rest)| &rest[rest.find('/').unwrap_or(rest.len())..]);
    path.split('?').next().unwrap_or_default().trim_start_matches('*').split('/').filter(|it| !it.is_empty()).collect()
}

impl<'a> Reach<'a> {
    pub fn new(app: &'a App) -> Self {
        let views: FxHashMap<_, _> =
            app.units.iter().flat_map(|(_, unit)| &unit.views).map(|view| (view.place, view)).collect();
        let (holders, users, pages, bases, mounts) = Default::default();
        let mut reach = Self { app, views, holders, users, pages, bases, mounts, senders: Vec::new() };
        for view in reach.views.values() {
            view.holds.iter().for_each(|(held, _)| reach.holders.entry(*held).or_default().push(view.place));
        }
        for page in &app.pages {
            let held =
                |view| reach.views.get(&view).into_iter().flat_map(|it| &it.holds).map(|(held, _)| *held).collect();
            let mut shown = closure(page.unrendered.iter().copied(), held);
            shown.extend(page.views.iter().map(|(view, _)| *view));
            shown.into_iter().for_each(|view| reach.pages.entry(view).or_default().push(&page.path));
        }
        for entry in app.entries() {
            let facts = entry.wiring.reads.iter().chain(&entry.wiring.writes).filter(|_| entry.view.is_some());
            facts.for_each(|fact| reach.users.entry(fact).or_default().extend(entry.view));
            reach.senders.extend((!entry.wiring.requests.is_empty()).then_some(entry));
            match (entry.wiring.router, split_name(entry.kind, &entry.name).1.split_once(' ')) {
                (Some((router, _)), Some(("basePath", prefix))) => _ = reach.bases.insert(router, prefix),
                (Some((router, Some(inner))), Some(("route" | "use", prefix))) => {
                    _ = reach.mounts.insert(inner, (router, prefix))
                }
                _ => {}
            }
        }
        reach
    }

    /// A route's method, and its path from the server's root.
    pub fn address(&self, route: &'a Entry) -> Option<(&'a str, String)> {
        let (method, own) = split_name(route.kind, &route.name).1.split_once(' ')?;
        let (mut router, mut path) =
            (route.wiring.router.filter(|_| method.starts_with(char::is_uppercase))?.0, segments(own));
        for _ in 0..=self.mounts.len() {
            path.splice(..0, segments(self.bases.get(&router).unwrap_or(&"")));
            let Some((outer, prefix)) = self.mounts.get(&router) else { break };
            path.splice(..0, segments(prefix));
            router = *outer;
        }
        Some((method, format!("/{}", path.join("/"))))
    }

    /// The handlers whose requests a route answers.
    pub fn callers(&self, route: &'a Entry) -> Vec<&'a Entry> {
        let Some((method, path)) = self.address(route) else { return Vec::new() };
        let answers = |(asked, url): &(String, String)| {
            let (own, other) = (segments(&path), segments(url));
            let is_same =
                |(a, b): (&&str, &&str)| a == b || a.starts_with([':', '*', '[']) || b.strip_suffix('*') == Some(a);
            (method == "ALL" || method == asked) && own.len() == other.len() && own.iter().zip(&other).all(is_same)
        };
        self.senders.iter().copied().filter(|entry| entry.wiring.requests.iter().any(answers)).collect()
    }

    pub fn pages_with(&self, view: Place) -> &[&'a str] {
        self.pages.get(&view).map_or(&[], Vec::as_slice)
    }

    /// The views, the nearest first, and the paths of the pages.
    pub fn of(&self, entry: &'a Entry) -> (Vec<&'a View>, Vec<String>) {
        let own = entry.home.filter(|_| entry.kind == EntryKind::Fact).map(|home| (home, entry.name.clone()));
        let (sources, mut nearest, mut pages) = ([vec![entry], self.callers(entry)].concat(), Vec::new(), Vec::new());
        for source in sources {
            let facts = source.wiring.writes.iter().chain(&own);
            nearest.extend(
                source.view.into_iter().chain(facts.filter_map(|fact| self.users.get(fact)).flatten().copied()),
            );
            let has = |page: &&std::sync::Arc<crate::pages::Page>| {
                page.unit.entries.iter().any(|it| (it.home, &it.name) == (source.home, &source.name))
                    || source.home.is_some_and(|home| page.files.contains(&home))
            };
            let is_in_view = source.view.is_some_and(|view| self.views.contains_key(&view));
            pages.extend(self.app.pages.iter().filter(|_| !is_in_view).filter(has).map(|page| page.path.clone()));
        }
        self.around(&nearest, pages)
    }

    /// The same for some views, besides pages that are known already.
    pub fn around(&self, nearest: &[Place], mut pages: Vec<String>) -> (Vec<&'a View>, Vec<String>) {
        pages.extend(nearest.iter().flat_map(|view| self.pages_with(*view)).map(|path| (*path).to_owned()));
        pages.sort();
        pages.dedup();
        let all = closure(nearest.iter().copied(), |view| self.holders.get(&view).cloned().unwrap_or_default());
        let mut views: Vec<_> = all.iter().filter_map(|view| self.views.get(view).copied()).collect();
        let nearest: FxHashSet<_> = nearest.iter().collect();
        views.sort_by_key(|view| (!nearest.contains(&view.place), &view.name));
        (views, pages)
    }

    /// Whether a view is ever shown inside a form, or something that could be one.
    pub fn is_in_form(&self, view: Place) -> bool {
        let around = closure([view], |view| self.holders.get(&view).cloned().unwrap_or_default());
        around
            .iter()
            .filter_map(|it| self.views.get(it))
            .any(|it| it.holds.iter().any(|(held, is_in_form)| *is_in_form && around.contains(held)))
    }
}
