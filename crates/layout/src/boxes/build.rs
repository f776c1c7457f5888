//! Makes the box that a style asks for.

use std::sync::Arc;

use greenroom_protocol::NodeId;
use rustc_hash::FxHashMap;
use style::computed_value_flags::ComputedValueFlags;
use style::context::QuirksMode;
use style::values::computed::Overflow;
use style::values::specified::box_::{DisplayInside, DisplayOutside};
use taffy::{Dimension, Point, Size};
use url::Url;

use super::controls::SCROLLBAR;
use super::generated::Counters;
use super::{BoxId, Kind, LayoutBox, Level, Role, Tree, Unknown};
use crate::css::{Extent, Style, Styles};
use crate::dom::Dom;
use crate::doubt::{Doubts, Guess, Scenario, huge, spread};
use crate::flow::Edges;
use crate::resources::Resources;
use crate::text::{Font, Fonts};

pub struct Builder<'a> {
    pub(super) dom: &'a Dom,
    pub(super) styles: &'a mut Styles,
    pub(super) resources: &'a Resources,
    pub(super) base: &'a Url,
    pub(super) tree: Tree,
    pub(super) counters: Counters,
    fonts: &'a Fonts,
    /// By the address of a style's font properties. The style is kept, so that the address is not used again.
    resolved: FxHashMap<(usize, bool), (Arc<Font>, Arc<Style>)>,
}

impl<'a> Builder<'a> {
    pub fn build(
        dom: &'a Dom,
        styles: &'a mut Styles,
        fonts: &'a Fonts,
        resources: &'a Resources,
        base: &'a Url,
        scenario: Scenario,
    ) -> Tree {
        let viewport = styles.cascade.stylist.device().viewport_size();
        let tree = Tree {
            boxes: Vec::with_capacity(dom.len().min(4096)),
            root: None,
            body: None,
            gutter: 0.0,
            by_node: vec![None; dom.len()],
            viewport: Size { width: viewport.width, height: viewport.height },
            is_quirky: dom.quirks == QuirksMode::Quirks,
            is_rtl: dom.body().or(dom.root()).and_then(|node| styles.of(dom, node)).is_some_and(|it| it.is_rtl()),
            doubts: Doubts::new(scenario),
        };
        let (counters, resolved) = Default::default();
        let mut builder = Self { dom, styles, resources, base, tree, counters, fonts, resolved };
        let mut roots = Vec::new();
        dom.root().into_iter().for_each(|root| builder.element(root, &mut roots));
        builder.tree.root = roots.pop();
        builder.give_overflow_to_viewport();
        builder.tree
    }

    fn give_overflow_to_viewport(&mut self) {
        let Some(root) = self.tree.root else { return };
        let style = self.tree[root].style.get_box();
        let is_visible = style.overflow_x == Overflow::Visible && style.overflow_y == Overflow::Visible;
        let body = self.dom.body().and_then(|body| self.tree.box_of(body));
        [Some(root), body.filter(|_| is_visible)]
            .into_iter()
            .flatten()
            .for_each(|id| self.tree[id].owns_overflow = false);
        self.tree.body = body;
        self.tree.gutter = gutter_of(&self.tree[root].style).right;
        self.tree.viewport.width -= self.tree.gutter;
    }

    pub(super) fn font(&mut self, element: NodeId, style: &Arc<Style>) -> Arc<Font> {
        let is_spaced = style.get_inherited_text().letter_spacing.0.to_length().is_none_or(|it| it.px() != 0.0);
        let make = || Font::new(self.fonts, style.get_font(), style.font_size(), is_spaced);
        let key = (std::ptr::from_ref(style.get_font()) as usize, is_spaced);
        let font = self.resolved.entry(key).or_insert_with(|| (Arc::new(make()), style.clone())).0.clone();
        match font.is_substitute.then(|| self.tree.doubts.raise(element, "font-family", "fonts from another host").1) {
            Some(Guess::Least) => Arc::new(make().scaled(0.8 / spread(element))),
            Some(Guess::Most) => Arc::new(make().scaled(1.3 * spread(element))),
            _ => font,
        }
    }

    pub(super) fn add(&mut self, element: NodeId, style: &Arc<Style>, kind: Kind, level: Level) -> BoxId {
        let font = self.font(element, style);
        self.tree.boxes.push(LayoutBox {
            element,
            is_principal: false,
            kind,
            level,
            role: Role::Plain,
            is_isolated: false,
            holds_block: false,
            style: style.clone(),
            font,
            sizing: style.sizing,
            natural: Default::default(),
            has_relative_heights: kind == Kind::Grid,
            text: String::new(),
            spans: (1, 1),
            top_layer: None,
            owns_overflow: true,
            parent: None,
            children: Vec::new(),
            unknown: None,
            unknown_lines: None,
            rect: Default::default(),
            fragments: Vec::new(),
            margin: taffy::Rect::ZERO,
            padding: taffy::Rect::ZERO,
            basis: Size::NONE,
            is_frame: false,
            shift: Point::ZERO,
            memo: Default::default(),
        });
        self.tree.boxes.len() - 1
    }

    pub(super) fn text(&mut self, element: NodeId, style: &Arc<Style>, text: String) -> BoxId {
        let id = self.add(element, style, Kind::Text, Level::Inline);
        self.tree[id].text = text;
        id
    }

    /// The box that a style asks for. Nothing where it asks for none, or may do so and the least is guessed.
    pub(super) fn styled(&mut self, element: NodeId, style: &Arc<Style>) -> Option<BoxId> {
        let mut unknown = style.unmodelled.as_ref().map(|it| self.doubt(element, it.extent, &it.property, it.what));
        let measures_font =
            ComputedValueFlags::DEPENDS_ON_SELF_FONT_METRICS | ComputedValueFlags::DEPENDS_ON_INHERITED_FONT_METRICS;
        if style.flags.intersects(measures_font) && self.font(element, style).is_substitute {
            unknown =
                Some(self.doubt(element, Extent::Whole, "font-family", "`ch` and `ex` in fonts from another host"));
        }
        let guess = unknown.filter(|it| it.extent == Extent::Whole).map_or(Guess::Plain, |it| it.guess);
        let display = style.clone_display();
        let may_appear =
            guess == Guess::Most && style.uncertain.iter().any(|it| matches!(&*it.property, "display" | "all"));
        if guess == Guess::Least || display.is_none() && !may_appear {
            return None;
        }
        let kind = match display.inside() {
            DisplayInside::Flow if display.outside() == DisplayOutside::Inline && guess == Guess::Plain => Kind::Inline,
            DisplayInside::Flex => Kind::Flex,
            DisplayInside::Grid => Kind::Grid,
            DisplayInside::Table => Kind::Table,
            DisplayInside::TableRowGroup | DisplayInside::TableHeaderGroup | DisplayInside::TableFooterGroup => {
                Kind::Section
            }
            DisplayInside::TableRow => Kind::Row,
            DisplayInside::TableColumn | DisplayInside::TableColumnGroup => Kind::Column,
            _ => Kind::Flow,
        };
        let level = match display.outside() {
            _ if style.is_out_of_flow() => Level::OutOfFlow,
            _ if style.is_floated() => Level::Float,
            DisplayOutside::Inline => Level::Inline,
            DisplayOutside::TableCaption => Level::Caption,
            DisplayOutside::InternalTable if kind == Kind::Flow => Level::Cell,
            DisplayOutside::InternalTable => Level::TablePart,
            _ => Level::Block,
        };
        let id = self.add(element, style, kind, level);
        self.tree[id].unknown = unknown;
        if style.foreign("scrollbar-gutter").is_some()
            && self.tree[id].is_scroll_container()
            && ![self.dom.root(), self.dom.body()].contains(&Some(element))
        {
            self.tree[id].sizing.reserve(gutter_of(style));
        }
        if guess == Guess::Most && level != Level::OutOfFlow {
            self.tree[id].sizing.min =
                Size { width: Dimension::length(huge(element)), height: Dimension::length(huge(element)) };
        }
        Some(id)
    }

    pub(super) fn doubt(&mut self, element: NodeId, extent: Extent, property: &str, what: &str) -> Unknown {
        let (doubt, guess) = self.tree.doubts.raise(element, property, what);
        Unknown { extent, doubt, guess }
    }
}

/// Scrollbars are hidden, but Chromium keeps their room where `scrollbar-gutter` asks for it.
fn gutter_of(style: &Style) -> Edges {
    let Some(gutter) = style.foreign("scrollbar-gutter").filter(|it| it.contains("stable")) else { return Edges::ZERO };
    let width = match style.text_of("scrollbar-width").as_str() {
        "none" => 0.0,
        "thin" => SCROLLBAR * 2.0 / 3.0,
        _ => SCROLLBAR,
    };
    let side = |is_end: bool| if is_end || gutter.contains("both-edges") { width } else { 0.0 };
    Edges { left: side(style.is_rtl()), right: side(!style.is_rtl()), ..Edges::ZERO }
}
