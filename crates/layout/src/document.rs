//! One document: it takes changes, and works out styles and layout only when a question needs them.

use std::sync::Arc;

use greenroom_protocol::{Change, LayoutAnswer, NotModelled, Question};
use kurbo::Vec2;
use rustc_hash::FxHashMap;
use style::context::QuirksMode;
use url::Url;

use crate::boxes::Builder;
use crate::css::{Cascade, Styles, Stylesheet};
use crate::dom::{DOCUMENT, Data, Dom, Element};
use crate::doubt::Scenario;
use crate::resources::{Resource, Resources};
use crate::text::Fonts;
use crate::view::{Page, Scene, Scrolls, View};

pub struct Document {
    pub(crate) dom: Dom,
    viewport: (f32, f32),
    base: Url,
    sheets: Vec<Stylesheet>,
    resources: Arc<Resources>,
    scrolls: Scrolls,
    /// Nothing once the sheets, or anything that they are read with, have changed.
    fonts: Option<Arc<Fonts>>,
    /// Set if one of the sheets imports what cannot be had.
    pub(crate) unknown_sheet: Option<NotModelled>,
    pub(crate) styles: Option<Styles>,
    are_styles_stale: bool,
    pub(crate) pages: FxHashMap<Scenario, (Page, Option<View>)>,
}

// SAFETY: Its only raw pointers are Taffy's, into styles that its boxes keep alive and that never change.
unsafe impl Send for Document {}
// SAFETY: No method takes it by shared reference.
unsafe impl Sync for Document {}

impl Default for Document {
    fn default() -> Self {
        Self::new()
    }
}

impl Document {
    /// Empty, with a viewport of 1280 by 800.
    pub fn new() -> Self {
        let (sheets, resources, scrolls, fonts, unknown_sheet, styles, pages) = Default::default();
        let (dom, base) = (Dom::new(), Url::parse("http://localhost/").expect("it is a URL"));
        let viewport = (1280.0, 800.0);
        Self {
            dom,
            viewport,
            base,
            sheets,
            resources,
            scrolls,
            fonts,
            unknown_sheet,
            styles,
            are_styles_stale: true,
            pages,
        }
    }

    /// Sheets and resources need more than a `Change` holds: give them with `set_sheets` and `give`.
    pub fn apply(&mut self, change: Change) {
        let dom = &mut self.dom;
        match change {
            Change::Element(id, name, attributes) => dom.set_element(id, Element::new(None, &name, attributes)),
            Change::Foreign(id, namespace, name, attributes) => {
                dom.set_element(id, Element::new(Some(&namespace), &name, attributes))
            }
            Change::Text(id, text) => {
                // Selectors see only whether there is any text, but a container may be as wide as its neighbours leave it.
                self.are_styles_stale |= self.styles.as_ref().is_some_and(|it| it.verdicts != Default::default());
                let was_filled = matches!(&dom.node(id).data, Data::Text(old) if !old.is_empty());
                self.are_styles_stale |= !was_filled || text.is_empty();
                dom.node_mut(id).data = Data::Text(text);
                return self.pages.clear();
            }
            Change::Attribute(id, name, value) => dom.set_attribute(id, &name, value),
            Change::Children(id, children) => dom.set_children(id, children),
            Change::State(id, state, on) => dom.set_state(id, state, on),
            Change::Value(id, value) => dom.element_mut(id).into_iter().for_each(|it| it.value = Some(value.clone())),
            Change::Scroll(id, x, y) => {
                self.scrolls.insert(id, Vec2::new(x.into(), y.into()));
                return self.pages.values_mut().for_each(|(_, view)| *view = None);
            }
            Change::Viewport(width, height) if (width, height) == self.viewport => return,
            Change::Viewport(width, height) => (self.viewport, self.fonts) = ((width.max(0.0), height.max(0.0)), None),
            Change::Base { url, quirks } => {
                dom.quirks = if quirks { QuirksMode::Quirks } else { QuirksMode::NoQuirks };
                (self.base, self.fonts) = (self.base.join(&url).unwrap_or_else(|_| self.base.clone()), None);
            }
            Change::Unreachable(url) => self.set_resource(url, Resource::Unreachable),
            Change::Define(..) | Change::Sheets(_) | Change::Resource(..) => return,
        }
        self.forget();
    }

    /// In cascade order.
    pub fn set_sheets(&mut self, sheets: Vec<Stylesheet>) {
        (self.sheets, self.fonts) = (sheets, None);
        self.forget();
    }

    /// Gives what a URL of `LayoutAnswer::Needs` holds, or nothing if it fails to load.
    pub fn give(&mut self, url: String, bytes: Option<&[u8]>) {
        self.set_resource(url, Resource::new(bytes));
    }

    fn set_resource(&mut self, url: String, resource: Resource) {
        self.resources.give(url, resource);
        self.fonts = None;
        self.forget();
    }

    fn forget(&mut self) {
        self.are_styles_stale = true;
        self.pages.clear();
    }

    pub fn ask(&mut self, question: &Question) -> LayoutAnswer {
        let answer = crate::with_stack(|| self.answer(question));
        let needed = self.resources.take_needed();
        if needed.is_empty() {
            return answer.map_or_else(LayoutAnswer::NotModelled, LayoutAnswer::Found);
        }
        self.fonts = None;
        self.forget();
        LayoutAnswer::Needs(needed)
    }

    pub(crate) fn styles(&mut self) -> (&Dom, &mut Styles) {
        if std::mem::take(&mut self.are_styles_stale) {
            let current = self.styles.take().map(|styles| styles.cascade);
            let cascade = match current {
                Some(current) if self.fonts.is_some() => current,
                current => self.read_sheets(current),
            };
            let styles = self.styles.insert(Styles::new(&mut self.dom, cascade, Default::default()));
            if styles.cascade.has_container_queries() {
                self.settle_containers();
            }
        }
        (&self.dom, self.styles.as_mut().expect("they start stale"))
    }

    fn read_sheets(&mut self, current: Option<Cascade>) -> Cascade {
        let sheets: Vec<_> =
            self.sheets.iter().map(|it| it.parse(&self.base, self.dom.quirks, &self.resources)).collect();
        let imports = sheets.iter().flat_map(|sheet| &sheet.imports);
        let mut remote_fonts = Vec::new();
        self.unknown_sheet = None;
        for (url, _) in imports.filter(|it| it.1 == Resource::Unreachable.hash()) {
            let families = families_served_by(url);
            let what = format!("the stylesheet {url}, which is on another host");
            self.unknown_sheet = self.unknown_sheet.take().or(families.is_empty().then_some(NotModelled {
                node: DOCUMENT,
                property: "@import".into(),
                what,
            }));
            remote_fonts.extend(families);
        }
        let mut cascade = Cascade::of(current, sheets, self.viewport, &self.base, self.dom.quirks);
        let fonts = Arc::new(Fonts::new(&cascade.stylist, remote_fonts, &self.resources));
        cascade.use_fonts(fonts.clone());
        self.fonts = Some(fonts);
        cascade
    }

    pub(crate) fn scene(&mut self, scenario: Scenario) -> Scene<'_> {
        // Settling container queries leaves pages behind.
        self.styles();
        if !self.pages.contains_key(&scenario) {
            let (dom, styles) = self.styles();
            styles.complete(dom);
            let (Some(styles), Some(fonts)) = (&mut self.styles, &self.fonts) else {
                unreachable!("both were just made")
            };
            let tree = Builder::build(&self.dom, styles, fonts, &self.resources, &self.base, scenario);
            self.pages.insert(scenario, (Page::new(&self.dom, tree), None));
        }
        let (page, view) = self.pages.get_mut(&scenario).expect("it is there by now");
        Scene { dom: &self.dom, view: view.get_or_insert_with(|| View::new(page, self.scrolls.clone())), page }
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.pages.clear();
        self.dom = Dom::new();
        // A cascade that a panic interrupted is not fit for another document.
        if let Some(styles) = self.styles.take().filter(|_| !std::thread::panicking()) {
            styles.cascade.release();
        }
    }
}

/// The stylesheets of font services hold only `@font-face` rules, for the families that their URLs name.
fn families_served_by(url: &Url) -> Vec<String> {
    let is_service = url.host_str().is_some_and(|host| host.starts_with("fonts."));
    let lists =
        url.query_pairs().filter(|(name, _)| is_service && name == "family").map(|(_, list)| list.to_lowercase());
    let names = |list: String| {
        Vec::from_iter(list.split('|').filter_map(|it| it.split(':').next()).map(|it| it.replace('-', " ")))
    };
    lists.flat_map(names).collect()
}
