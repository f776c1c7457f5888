//! The model of one project. It stays warm: each derivation redoes only the units that rest on a changed file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use greenroom_protocol::EntryKind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::baseline::Shelf;
use crate::files::{Files, Host};
use crate::names::Aliases;
use crate::pages::{Document, Frame, Frames, Listing, Page, Start, Surround, first_scene};
use crate::syntax::Symbol;
use crate::term::Place;
use crate::units::{Entry, Inputs, Unit, split_name};

/// Parsing and evaluating recurse as deep as the source nests. Only the pages of a stack that are used cost memory.
static POOL: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(512 << 20).build().expect("threads can start"));

/// A file, or one declaration in it that nothing names.
pub type Part = (u32, Option<Symbol>);

pub struct Model {
    pub(crate) root: PathBuf,
    pub(crate) files: Files,
    pub(crate) document: Document,
    pub(crate) shelf: Shelf,
    units: FxHashMap<Part, Arc<Unit>>,
    listing: Option<Arc<Listing>>,
    pages: FxHashMap<String, Arc<Page>>,
    frames: Frames,
}

/// All that the source gives, under one set of names.
pub struct App {
    pub units: Vec<(Part, Arc<Unit>)>,
    pub pages: Vec<Arc<Page>>,
    /// For each page, its entry and the frames of its scenes.
    pub layouts: Vec<(Entry, Vec<Vec<Frame>>)>,
    /// With who writes and reads each.
    pub facts: Vec<Entry>,
}

/// A file that the analysis fails on is opaque as a whole, so that a change to it still shows.
fn analyse(inputs: Inputs, (file, symbol): Part) -> Unit {
    let work = || symbol.map_or_else(|| Unit::of_file(inputs, file), |symbol| Unit::of_unnamed(inputs, file, symbol));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let line = format!("‹a file that could not be analysed #{:08x}›", inputs.files.get(file).hash >> 32);
        let entry = Entry::new(EntryKind::Handler, "on import", &[line], Some(file), Place { file, at: 0 });
        Unit {
            entries: vec![Entry { is_opaque: true, ..entry }],
            read: FxHashSet::from_iter([file]),
            ..Unit::default()
        }
    })
}

/// The declarations that no unit names.
fn unnamed(units: &[(Part, Arc<Unit>)]) -> Vec<Part> {
    let all = || units.iter().flat_map(|((file, _), unit)| unit.unnamed.iter().map(|symbol| (*file, *symbol)));
    let mut left: FxHashSet<_> = all().collect();
    units.iter().flat_map(|(_, unit)| &unit.named).for_each(|name| _ = left.remove(name));
    all().filter(|name| left.contains(name)).map(|(file, symbol)| (file, Some(symbol))).collect()
}

impl Model {
    pub fn new(root: PathBuf) -> Self {
        let shelf = Shelf::new(&root);
        Self {
            root,
            files: Files::default(),
            document: Document::default(),
            shelf,
            units: FxHashMap::default(),
            listing: None,
            pages: FxHashMap::default(),
            frames: Frames::default(),
        }
    }

    /// Sees the disk as it is now, and does work on threads that have room for it.
    pub(crate) fn with_sources<T: Send>(&mut self, host: &dyn Host, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        POOL.install(|| {
            let changed = self.files.refresh(&self.root, host);
            let holds = |unit: &Unit| changed.as_ref().is_some_and(|changed| changed.is_disjoint(&unit.read));
            self.units.retain(|(file, _), unit| holds(unit) && self.files.get(*file).is_own);
            self.pages.retain(|_, page| holds(&page.unit));
            self.listing.take_if(|listing| !holds(&listing.unit));
            self.document = Document::read(&self.root, host.disk());
            work(self)
        })
    }

    fn inputs<'i>(&'i self, aliases: &'i Aliases, is_for_book: bool) -> Inputs<'i> {
        Inputs { files: &self.files, aliases, is_for_book }
    }

    fn list_pages(&mut self) {
        let start = Start::find(&self.root, &self.document, &self.files);
        if self.listing.as_ref().map(|listing| listing.start) != start {
            self.listing = start.map(|start| Arc::new(Listing::new(self.inputs(&Aliases::default(), false), start)));
        }
    }

    /// The app under the names that its source has. Hazards need no pages.
    pub(crate) fn derive(&mut self, host: &dyn Host, has_pages: bool) -> App {
        has_pages.then(|| self.list_pages());
        let app = self.build(host, self.inputs(&Aliases::default(), false), has_pages);
        self.units.extend(app.units.iter().cloned());
        if has_pages {
            self.pages = app.pages.iter().map(|page| (page.path.clone(), page.clone())).collect();
        }
        app
    }

    /// The same under other names, or with what only the book shows. It follows a `derive`, and is not kept.
    pub(crate) fn derive_again(&self, host: &dyn Host, aliases: &Aliases, is_for_book: bool) -> App {
        self.build(host, self.inputs(aliases, is_for_book), true)
    }

    /// Each of some views on its own, as it first shows, at each width.
    pub(crate) fn draw(&self, host: &dyn Host, views: &[Place]) -> FxHashMap<Place, Vec<Frame>> {
        let aliases = Aliases::default();
        let scene =
            |view: &Place| catch_unwind(AssertUnwindSafe(|| first_scene(self.inputs(&aliases, true), *view))).ok()?;
        let (views, scenes): (Vec<_>, Vec<_>) = views.par_iter().filter_map(|it| Some((*it, scene(it)?))).unzip();
        let start = self.listing.as_ref().map(|listing| listing.start);
        let surround = Surround::new(&self.root, &self.document, start, &self.files, host).without_page();
        views.into_iter().zip(self.frames.of(&scenes, &surround, &self.root, host.disk(), true)).collect()
    }

    fn build(&self, host: &dyn Host, inputs: Inputs, has_pages: bool) -> App {
        let holds = |unit: &Unit| !inputs.is_for_book && !inputs.aliases.affects(&unit.asked);
        let own: Vec<_> = self.files.live().filter(|(_, file)| file.is_own).map(|(it, _)| (it, None)).collect();
        let unit = |part: &Part| {
            let known = self.units.get(part).filter(|unit| holds(unit)).cloned();
            (*part, known.unwrap_or_else(|| Arc::new(analyse(inputs, *part))))
        };
        let page = |listing: &Listing, path: &String| {
            let known = self.pages.get(path).filter(|page| holds(&page.unit) && page.site == listing.site()).cloned();
            known.unwrap_or_else(|| Arc::new(Page::new(inputs, listing, path)))
        };
        let pages = || {
            let listing = self.listing.as_ref().filter(|it| has_pages && !it.paths.is_empty())?;
            let (surround, pages): (_, Vec<_>) = rayon::join(
                || Surround::new(&self.root, &self.document, Some(listing.start), &self.files, host),
                || listing.paths.par_iter().map(|path| page(listing, path)).collect(),
            );
            let layouts = pages.par_iter().map(|page| {
                let frames = self.frames.of(&page.scenes, &surround, &self.root, host.disk(), inputs.is_for_book);
                (page.layout(&frames), frames)
            });
            Some((layouts.collect(), pages))
        };
        let units = || {
            let mut units: Vec<_> = own.par_iter().map(unit).collect();
            units.par_extend(unnamed(&units).par_iter().map(unit));
            units
        };
        let (pages, units) = rayon::join(pages, units);
        let (layouts, pages) = pages.unwrap_or_default();
        let mut app = App { units, pages, layouts, facts: Vec::new() };
        if has_pages {
            app.facts = app.facts_with_uses();
        }
        app
    }
}

impl App {
    fn unit_entries(&self) -> impl Iterator<Item = &Entry> {
        self.units.iter().flat_map(|(_, unit)| &unit.entries)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        // Every page below a route has that route's loader.
        let mut seen = FxHashSet::default();
        let of_pages = self
            .pages
            .iter()
            .flat_map(|page| &page.unit.entries)
            .filter(move |it| seen.insert((it.kind, it.home, &it.name)));
        // The view that lists the routes has it too.
        let loaders: FxHashSet<_> =
            self.pages.iter().flat_map(|page| &page.unit.entries[1..]).map(|it| it.place).collect();
        self.unit_entries()
            .filter(move |it| {
                it.kind == EntryKind::View || (it.kind == EntryKind::Handler && !loaders.contains(&it.place))
            })
            .chain(&self.facts)
            .chain(of_pages)
            .chain(self.layouts.iter().map(|(entry, _)| entry))
    }

    fn facts_with_uses(&self) -> Vec<Entry> {
        let mut uses = FxHashMap::<(u32, &str), Vec<(&str, &Entry)>>::default();
        for entry in self.unit_entries() {
            for (verb, facts) in [("read", &entry.wiring.reads), ("written", &entry.wiring.writes)] {
                facts.iter().for_each(|(home, name)| uses.entry((*home, name)).or_default().push((verb, entry)));
            }
        }
        let with_uses = |fact: &&Entry| {
            let (owner, uses) = (split_name(fact.kind, &fact.name).0, uses.get(&(fact.home?, &*fact.name)));
            let line = |(verb, user): &(&str, &Entry)| {
                let name = user.name.strip_prefix(owner).and_then(|it| it.strip_prefix('.')).unwrap_or(&user.name);
                ["  ", verb, " by ", user.kind.word(), " ", name, "\n"].concat()
            };
            let mut lines: Vec<_> = uses.into_iter().flatten().map(line).collect();
            lines.sort();
            // A module's variable that no view or handler touches is no part of the app.
            let is_used = !lines.is_empty() || !fact.text.starts_with("  variable");
            is_used.then(|| Entry { text: fact.text.clone() + &lines.concat(), ..Entry::clone(fact) })
        };
        self.unit_entries()
            .filter(|entry| entry.kind == EntryKind::Fact)
            .collect::<Vec<_>>()
            .par_iter()
            .filter_map(with_uses)
            .collect()
    }
}
