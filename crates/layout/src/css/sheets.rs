//! Parses stylesheets, once for each content.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, LazyLock};

use cssparser::SourceLocation;
use parking_lot::Mutex;
use style::context::QuirksMode;
use style::media_queries::MediaList;
use style::properties::parse_style_attribute;
use style::servo_arc::Arc as ServoArc;
use style::shared_lock::{Locked, SharedRwLock};
use style::stylesheets::import_rule::{ImportLayer, ImportRule, ImportSheet, ImportSupportsCondition};
use style::stylesheets::{self, AllowImportRules, CssRuleType, DocumentStyleSheet, Origin, UrlExtraData};
use style::values::CssUrl;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::conditions::parse_media;
use super::rewrite::rewrite;
use super::{Declarations, LOCK, foreign};
use crate::recent::Recent;
use crate::resources::{Resource, Resources};

/// Far above real use. It stops sheets that each import the next one twice.
const IMPORT_LIMIT: usize = 1000;

pub static BLANK: LazyLock<UrlExtraData> = LazyLock::new(|| {
    LazyLock::force(&LOCK);
    Url::parse("about:blank").expect("it is a URL").into()
});

/// The text of a stylesheet, cheap to clone and to compare.
#[derive(Clone)]
pub struct SheetText {
    text: Arc<str>,
    hash: u64,
}

impl From<&str> for SheetText {
    fn from(text: &str) -> Self {
        Self { text: text.into(), hash: xxh3_64(text.as_bytes()) }
    }
}

/// One of the author's stylesheets.
#[derive(Clone)]
pub struct Stylesheet {
    pub text: SheetText,
    /// What its URLs are relative to. It may itself be relative to the document.
    pub url: String,
    /// A media query list, which may be empty.
    pub media: String,
}

pub struct Parsed {
    pub sheet: DocumentStyleSheet,
    /// All that it imports, however deeply, with the hash of what was there.
    pub imports: Vec<(Url, u64)>,
    pub has_container_queries: bool,
}

impl Stylesheet {
    pub fn parse(&self, base: &Url, quirks: QuirksMode, resources: &Resources) -> Arc<Parsed> {
        type Key = (u64, Url, String, QuirksMode);
        static PARSED: LazyLock<Mutex<Recent<Key, Arc<Parsed>>>> = LazyLock::new(|| Mutex::new(Recent::new(4 << 20)));
        let url = base.join(&self.url).unwrap_or_else(|_| base.clone());
        let key = (self.text.hash, url.clone(), self.media.clone(), quirks);
        let known = PARSED.lock().get(&key);
        if let Some(known) = known.filter(|it| it.imports.iter().all(|(url, hash)| resources.get(url).hash() == *hash))
        {
            return known;
        }
        let importer = Importer {
            resources,
            quirks,
            imports: RefCell::default(),
            open: RefCell::default(),
            bytes: Cell::new(256),
            has_container_queries: Cell::new(false),
        };
        let sheet = importer.parse(&self.text.text, url, ServoArc::new(LOCK.wrap(parse_media(&self.media))));
        let weight = importer.bytes.get();
        let (imports, has_container_queries) = (importer.imports.into_inner(), importer.has_container_queries.get());
        let parsed = Parsed { sheet: DocumentStyleSheet(sheet), imports, has_container_queries };
        // A sheet whose imports are still to come must not push out the whole one that another session uses.
        if resources.has_needs() { Arc::new(parsed) } else { PARSED.lock().insert(key, Arc::new(parsed), weight) }
    }
}

struct Importer<'a> {
    resources: &'a Resources,
    quirks: QuirksMode,
    imports: RefCell<Vec<(Url, u64)>>,
    /// The sheets being parsed, outermost first.
    open: RefCell<Vec<Url>>,
    /// How much has been parsed, from a little for the sheet itself.
    bytes: Cell<usize>,
    has_container_queries: Cell<bool>,
}

impl Importer<'_> {
    fn parse(&self, css: &str, url: Url, media: ServoArc<Locked<MediaList>>) -> ServoArc<stylesheets::Stylesheet> {
        self.open.borrow_mut().push(url.clone());
        self.bytes.update(|bytes| bytes + css.len());
        let (css, lock) = (rewrite(css.trim_start_matches('\u{feff}')), LOCK.clone());
        self.has_container_queries.update(|has| has || foreign::asks_containers(&css));
        let (origin, allow) = (Origin::Author, AllowImportRules::Yes);
        let sheet = crate::with_stack(|| {
            stylesheets::Stylesheet::from_str(
                &css,
                url.into(),
                origin,
                media,
                lock,
                Some(self),
                None,
                self.quirks,
                allow,
            )
        });
        self.open.borrow_mut().pop();
        ServoArc::new(sheet)
    }

    fn import(&self, url: &Url, media: ServoArc<Locked<MediaList>>) -> Option<ImportSheet> {
        if self.open.borrow().contains(url) || self.imports.borrow().len() >= IMPORT_LIMIT {
            return None;
        }
        let resource = self.resources.get(url);
        self.imports.borrow_mut().push((url.clone(), resource.hash()));
        let Resource::Loaded { bytes, .. } = resource else { return None };
        Some(ImportSheet::new(self.parse(&String::from_utf8_lossy(&bytes), url.clone(), media)))
    }
}

impl stylesheets::StylesheetLoader for Importer<'_> {
    fn request_stylesheet(
        &self,
        url: CssUrl,
        source_location: SourceLocation,
        lock: &SharedRwLock,
        media: ServoArc<Locked<MediaList>>,
        supports: Option<ImportSupportsCondition>,
        layer: ImportLayer,
    ) -> ServoArc<Locked<ImportRule>> {
        let wanted = url.url().filter(|_| supports.as_ref().is_none_or(|condition| condition.enabled));
        let stylesheet = wanted.and_then(|url| self.import(url, media)).unwrap_or(ImportSheet::Refused);
        ServoArc::new(lock.wrap(ImportRule { url, stylesheet, supports, layer, source_location }))
    }
}

/// The browser's own styles.
pub fn agent_sheets(quirks: QuirksMode) -> impl Iterator<Item = DocumentStyleSheet> {
    fn parse(css: &str) -> DocumentStyleSheet {
        let (url, media, lock) = (BLANK.clone(), ServoArc::new(LOCK.wrap(MediaList::empty())), LOCK.clone());
        let (origin, quirks, allow) = (Origin::UserAgent, QuirksMode::NoQuirks, AllowImportRules::No);
        let sheet =
            stylesheets::Stylesheet::from_str(&rewrite(css), url, origin, media, lock, None, None, quirks, allow);
        DocumentStyleSheet(ServoArc::new(sheet))
    }
    static SHEETS: LazyLock<[DocumentStyleSheet; 2]> = LazyLock::new(|| {
        [parse(&(include_str!("agent.css").to_owned() + &foreign::registrations())), parse(include_str!("quirks.css"))]
    });
    SHEETS.iter().take(if quirks == QuirksMode::Quirks { 2 } else { 1 }).cloned()
}

/// The declarations of a `style` attribute.
pub fn parse_declarations(css: &str, base: &Url, quirks: QuirksMode) -> Declarations {
    let url = base.clone().into();
    ServoArc::new(LOCK.wrap(parse_style_attribute(&rewrite(css), &url, None, quirks, CssRuleType::Style)))
}
