//! How data flows: from pages, through handlers and routes, to facts and tables.

use std::collections::BTreeSet;

use crate::model::{App, Model};
use crate::reach::Reach;
use crate::units::Entry;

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
    /// What leaves a view: requests, and the use of facts, tables and storage that it does not own.
    pub(crate) fn wires<'a>(&self, app: &'a App, reach: &Reach<'a>) -> BTreeSet<(Node, Node)> {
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
        let is_drawn = |entry: &&'a Entry| {
            entry.name != "on import" && (entry.wiring.router.is_none() || reach.address(entry).is_some())
        };
        for entry in app.entries().filter(is_drawn) {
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
