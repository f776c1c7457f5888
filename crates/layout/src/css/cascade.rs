//! A list of stylesheets made ready for one viewport, and the styles that it has given. Documents take turns with it.

use std::sync::{Arc, LazyLock};

use euclid::{Scale, Size2D};
use parking_lot::Mutex;
use style::context::{CascadeInputs, QuirksMode};
use style::device::Device;
use style::media_queries::MediaType;
use style::properties::style_structs::Font;
use style::properties::{ComputedValues, FirstLineReparenting};
use style::queries::values::PrefersColorScheme;
use style::rule_tree::{RuleCascadeFlags, StrongRuleNode};
use style::selector_parser::PseudoElement;
use style::servo_arc::Arc as ServoArc;
use style::shared_lock::StylesheetGuards;
use style::stylist::Stylist;
use url::Url;

use super::sheets::{Parsed, agent_sheets, parse_declarations};
use super::{Declarations, LOCK, Style, animation};
use crate::dom::Handle;
use crate::recent::Recent;
use crate::text::{Fonts, FontsInUse};

/// Indexing a framework's rules takes longer than laying out a page, so this many indexes wait for the next document.
const SPARE_LIMIT: usize = 8;
static SPARE: LazyLock<Mutex<Vec<Cascade>>> = LazyLock::new(Mutex::default);

pub struct Cascade {
    sheets: Vec<Arc<Parsed>>,
    viewport: (f32, f32),
    base: Url,
    fonts: FontsInUse,
    styles: Recent<Inputs, Known>,
    declarations: Recent<String, Declarations>,
    /// Whether a `style` attribute may have had container query units.
    has_inline_units: bool,
    pub stylist: Stylist,
}

// SAFETY: Only the device's font provider is not known to be `Send`, and that is a `FontsInUse`, which is.
unsafe impl Send for Cascade {}

/// All that most styles depend on. Equal inputs share one style, among siblings, over time and between documents.
#[derive(PartialEq, Eq, Hash)]
struct Inputs {
    rules: StrongRuleNode,
    parents: [usize; 2],
    pseudo: Option<PseudoElement>,
}

#[derive(Clone)]
struct Known {
    style: Arc<Style>,
    /// Kept so that no other style gets the addresses in `Inputs`.
    _parents: Option<[Arc<Style>; 2]>,
}

/// The style that is inherited from, and that of the parent box. They differ under `display: contents`.
pub type Parents<'a> = Option<[&'a Arc<Style>; 2]>;

impl Cascade {
    /// The cascade for these sheets, which may be `current`, a spare one, or either with more sheets added.
    pub fn of(
        current: Option<Self>,
        sheets: Vec<Arc<Parsed>>,
        viewport: (f32, f32),
        base: &Url,
        quirks: QuirksMode,
    ) -> Self {
        let starts = |it: &Self| {
            let is_prefix =
                it.sheets.len() <= sheets.len() && it.sheets.iter().zip(&sheets).all(|(a, b)| Arc::ptr_eq(a, b));
            is_prefix && it.viewport == viewport && it.stylist.quirks_mode() == quirks
        };
        let spare = {
            let mut spares = SPARE.lock();
            spares.iter().rposition(|it| it.sheets.len() == sheets.len() && starts(it)).map(|at| spares.remove(at))
        };
        let mut cascade = match (current, spare) {
            (Some(current), None) if starts(&current) => current,
            (current, spare) => {
                current.into_iter().for_each(Self::release);
                spare.unwrap_or_else(|| Self::new(viewport, base, quirks))
            }
        };
        let guard = LOCK.read();
        for parsed in &sheets[cascade.sheets.len()..] {
            cascade.stylist.append_stylesheet(parsed.sheet.clone(), &guard);
            // A new sheet can change what old rules mean, with `@property` or `@keyframes`.
            cascade.styles.clear();
        }
        cascade.stylist.flush(&StylesheetGuards::same(&guard));
        cascade.sheets = sheets;
        if cascade.base != *base {
            cascade.base = base.clone();
            cascade.declarations.clear();
        }
        cascade
    }

    fn new(viewport: (f32, f32), base: &Url, quirks: QuirksMode) -> Self {
        let (guard, fonts) = (LOCK.read(), FontsInUse::default());
        let mut stylist = Stylist::new(device(viewport, quirks, fonts.clone()), quirks);
        agent_sheets(quirks).for_each(|sheet| stylist.append_stylesheet(sheet, &guard));
        let (styles, declarations) = (Recent::new(8192), Recent::new(8192));
        Self {
            sheets: Vec::new(),
            viewport,
            base: base.clone(),
            fonts,
            styles,
            declarations,
            has_inline_units: false,
            stylist,
        }
    }

    pub fn has_container_queries(&self) -> bool {
        self.has_inline_units || self.sheets.iter().any(|sheet| sheet.has_container_queries)
    }

    /// Leaves it for another document.
    pub fn release(self) {
        self.fonts.set(Arc::default());
        let mut spares = SPARE.lock();
        spares.push(self);
        let evicted = (spares.len() > SPARE_LIMIT).then(|| spares.remove(0));
        drop(spares);
        drop(evicted);
    }

    pub fn use_fonts(&mut self, fonts: Arc<Fonts>) {
        // Lengths in `ch` and `ex` rest on font files, which this document must ask for itself.
        if fonts.has_web_fonts() && self.fonts.was_asked() {
            self.styles.clear();
        }
        self.fonts.set(fonts);
    }

    /// Equal text gives the same block, so that elements with it can share a style.
    pub fn declarations(&mut self, css: &str) -> Option<Declarations> {
        if css.is_empty() {
            return None;
        }
        self.declarations.get(css).or_else(|| {
            self.has_inline_units |= css.contains("cq");
            Some(self.declarations.insert(
                css.into(),
                parse_declarations(css, &self.base, self.stylist.quirks_mode()),
                1,
            ))
        })
    }

    pub fn style(
        &mut self,
        element: Handle,
        pseudo: Option<PseudoElement>,
        rules: StrongRuleNode,
        parents: Parents,
    ) -> Arc<Style> {
        let addresses = parents.map_or([0; 2], |parents| parents.map(|it| Arc::as_ptr(it) as usize));
        let inputs = Inputs { rules, parents: addresses, pseudo };
        if let Some(known) = self.styles.get(&inputs) {
            return known.style;
        }
        let compute = |rules: &StrongRuleNode| self.compute(element, pseudo, rules, parents);
        let (values, motion) = animation::settle(compute(&inputs.rules), &self.stylist, element, compute);
        let style = Arc::new(Style::new(values, motion, parents.map(|[parent, _]| &**parent)));
        if !style.depends_on_element() {
            self.styles.insert(
                inputs,
                Known { style: style.clone(), _parents: parents.map(|it| it.map(Arc::clone)) },
                1,
            );
        }
        style
    }

    fn compute(
        &self,
        element: Handle,
        pseudo: Option<PseudoElement>,
        rules: &StrongRuleNode,
        parents: Parents,
    ) -> ServoArc<ComputedValues> {
        let inputs = CascadeInputs {
            rules: Some(rules.clone()),
            visited_rules: None,
            flags: Default::default(),
            included_cascade_flags: RuleCascadeFlags::empty(),
        };
        self.stylist.cascade_style_and_visited(
            Some(element),
            pseudo.as_ref(),
            &inputs,
            &StylesheetGuards::same(&LOCK.read()),
            parents.map(|[parent, _]| &*parent.values),
            parents.map(|[_, parent]| &*parent.values),
            FirstLineReparenting::No,
            &Default::default(),
            None,
            &mut Default::default(),
            &mut Default::default(),
        )
    }
}

pub(super) fn device(viewport: (f32, f32), quirks: QuirksMode, fonts: FontsInUse) -> Device {
    Device::new(
        MediaType::screen(),
        quirks,
        Size2D::new(viewport.0, viewport.1),
        Size2D::new(viewport.0, viewport.1),
        Scale::new(1.0),
        Box::new(fonts),
        ComputedValues::initial_values_with_font_override(Font::initial_values()),
        PrefersColorScheme::Light,
        Default::default(),
        Default::default(),
    )
}
