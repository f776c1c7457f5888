//! Walks the document, and gives each element and text its place in the tree of boxes.

use std::sync::Arc;

use greenroom_protocol::{ElementState, NodeId};
use style::selector_parser::PseudoElement;

use super::{BoxId, Builder, Kind, LayoutBox, Level};
use crate::css::{Extent, Style};
use crate::dom::{Data, Element, number_in};

/// Taffy has no more rows than this.
const GRID_LIMIT: usize = 10_000;

impl Builder<'_> {
    pub(super) fn element(&mut self, node: NodeId, siblings: &mut Vec<BoxId>) {
        let (Some(element), Some(style)) = (self.dom.element(node), self.styles.of(self.dom, node)) else { return };
        if style.is_display_contents() && style.unmodelled.is_none() {
            self.counters.enter(self.dom, Some(node), &style);
            return self.contents(node, element, &style, siblings);
        }
        let Some(id) = self.styled(node, &style).filter(|_| element.tag() != "wbr") else {
            siblings.extend(
                (element.tag() == "wbr" && !style.clone_display().is_none())
                    .then(|| self.text(node, &style, "\u{200b}".into())),
            );
            return;
        };
        self.counters.enter(self.dom, Some(node), &style);
        siblings.push(id);
        self.tree.by_node[node as usize] = Some(id);
        self.tree[id].is_principal = true;
        self.tree[id].top_layer = self.dom.top_layer.iter().position(|&it| it == node);
        if self.tree[id].top_layer.is_some() {
            self.tree[id].level = Level::OutOfFlow;
        }
        let span = |name, limit| element.attribute(name).and_then(number_in).map_or(1, |it| (it as usize).min(limit));
        match element.tag() {
            "td" | "th" => self.tree[id].spans = (span("colspan", 1000).max(1), span("rowspan", 65534)),
            "col" | "colgroup" => self.tree[id].spans = (span("span", 1000).max(1), 1),
            "br" if self.tree[id].kind != Kind::Inline => {
                (self.tree[id].kind, self.tree[id].level) = (Kind::Break, Level::Inline)
            }
            "br" => self.tree[id].kind = Kind::Break,
            _ => {}
        }
        if let Some((property, what)) = opaque_content(element) {
            if self.tree[id].kind == Kind::Inline {
                self.tree[id].kind = Kind::Flow;
            }
            self.tree[id].unknown = Some(self.doubt(node, Extent::Contents, property, what));
        }
        if self.image(id, element) || self.control(id, element) || self.tree[id].kind == Kind::Break {
            return;
        }
        let mut children = Vec::new();
        self.marker(id, &mut children);
        if style.foreign("content-visibility").is_none_or(|it| it != "hidden") {
            crate::with_stack(|| self.contents(node, element, &style, &mut children));
        }
        if element.tag() == "fieldset" {
            self.tree[id].is_isolated = true;
            let is_legend =
                |it: &LayoutBox| it.is_principal && it.level == Level::Block && self.dom.tag(it.element) == "legend";
            if let Some(&legend) = children.iter().find(|&&child| is_legend(&self.tree[child])) {
                self.tree[legend].level = Level::Legend;
            }
        }
        self.adopt(id, children);
        if self.tree[id].kind == Kind::Grid && self.tree[id].children.len() > GRID_LIMIT {
            self.tree[id].unknown =
                Some(self.doubt(node, Extent::Columns, "display", "grids of more than 10,000 items"));
        }
    }

    pub(super) fn contents(&mut self, node: NodeId, element: &Element, style: &Arc<Style>, boxes: &mut Vec<BoxId>) {
        let (scope, [before, after]) = (self.counters.open_scope(), self.styles.generated(node));
        boxes.extend(before.and_then(|style| self.generated(node, &style)));
        match element.tag() {
            "details" => self.disclosure(node, element, style, boxes),
            _ => self.children(node, style, None, boxes),
        }
        boxes.extend(after.and_then(|style| self.generated(node, &style)));
        self.counters.close_scope(scope);
    }

    /// Its summary, or else Chromium's own, and then one box for all the rest.
    fn disclosure(&mut self, node: NodeId, details: &Element, style: &Arc<Style>, boxes: &mut Vec<BoxId>) {
        let summary = self.dom.child_named(node, "summary");
        match summary {
            Some(summary) => self.element(summary, boxes),
            None => boxes.push(self.text(node, style, "Details".into())),
        }
        let content = self.styles.of_pseudo(self.dom, node, PseudoElement::DetailsContent);
        let Some(id) = content.and_then(|style| self.styled(node, &style)) else { return };
        let mut children = Vec::new();
        match details.has("open") {
            true => self.children(node, style, summary, &mut children),
            false => self.tree[id].is_isolated = true,
        }
        self.adopt(id, children);
        boxes.push(id);
    }

    fn children(&mut self, node: NodeId, style: &Arc<Style>, except: Option<NodeId>, boxes: &mut Vec<BoxId>) {
        for &child in self.dom.node(node).children.iter().filter(|&&child| Some(child) != except) {
            if let Data::Text(text) = &self.dom.node(child).data {
                let id = self.text(node, style, text.clone());
                self.tree.by_node[child as usize] = Some(id);
                boxes.push(id);
            } else {
                self.element(child, boxes);
            }
        }
    }
}

fn opaque_content(element: &Element) -> Option<(&'static str, &'static str)> {
    match element.tag() {
        _ if element.marks.has(ElementState::ShadowHost) => Some(("shadowRoot", "shadow trees")),
        _ if element.is_mathml() && &*element.name == "math" => Some(("display", "MathML")),
        "ruby" => Some(("display", "ruby annotations")),
        "table" if element.has("rules") || element.has("frame") => {
            Some(("rules", "the `rules` and `frame` attributes"))
        }
        "marquee" => Some(("display", "marquees")),
        _ => None,
    }
}
