//! An element's offset, client and scroll sizes, as CSSOM View defines them.

use greenroom_protocol::{Finding, Metric, NodeId};
use kurbo::Rect;

use super::{Scene, shrink};
use crate::boxes::{BoxId, Kind};
use crate::dom::DOCUMENT;

impl Scene<'_> {
    fn offset_parent(self, id: BoxId) -> Option<BoxId> {
        let (tree, body) = (self.tree(), self.dom.body());
        let is_body = |id: BoxId| Some(tree[id].element) == body;
        if is_body(id) || self.page[id].is_fixed && self.page[id].container.is_none() {
            return None;
        }
        tree.ancestors(id).skip(1).filter(|&outer| tree[outer].is_principal).find(|&outer| {
            let is_table_part =
                matches!(self.dom.tag(tree[outer].element), "td" | "th" | "table") && !tree[id].is_positioned();
            tree[outer].is_positioned() || tree[outer].contains_fixed() || is_body(outer) || is_table_part
        })
    }

    pub fn metric(self, node: NodeId, metric: Metric) -> Finding {
        let (page, tree) = (self.page, self.tree());
        let id = tree.box_of(node);
        if metric == Metric::OffsetParent {
            return Finding::Node(id.and_then(|id| self.offset_parent(id)).map(|id| tree[id].element));
        }
        let is_viewport =
            node == DOCUMENT || Some(node) == if tree.is_quirky { self.dom.body() } else { self.dom.root() };
        let has_inside = is_viewport || id.is_some_and(|id| !tree[id].is_fragmented());
        let scroller = id.filter(|_| !is_viewport);
        let area = id.map(|id| page[id].area).unwrap_or_default();
        let port = match scroller {
            Some(id) if tree[id].kind == Kind::Table => area,
            _ => page.port(scroller),
        };
        let corner = || {
            let Some(id) = id.filter(|_| Some(node) != self.dom.body()) else { return Default::default() };
            let is_static_body =
                |&outer: &BoxId| Some(tree[outer].element) == self.dom.body() && !tree[outer].is_positioned();
            let from = self
                .offset_parent(id)
                .filter(|it| !is_static_body(it))
                .map(|it| page.port(Some(it)))
                .unwrap_or_default();
            page.fragments(id).next().unwrap_or(area).origin() - from.origin()
        };
        let border = id.map(|id| tree[id].sizing.border).unwrap_or_default();
        let content: Rect = id.map(|id| shrink(area, tree[id].edges())).unwrap_or_default();
        Finding::Number(
            0.0 + match metric {
                Metric::OffsetLeft => corner().x.round(),
                Metric::OffsetTop => corner().y.round(),
                Metric::OffsetWidth => area.width().round(),
                Metric::OffsetHeight => area.height().round(),
                Metric::OffsetParent => 0.0,
                _ if !has_inside => 0.0,
                Metric::ClientLeft => border.left.round().into(),
                Metric::ClientTop => border.top.round().into(),
                Metric::ClientWidth => port.width().round(),
                Metric::ClientHeight => port.height().round(),
                Metric::ScrollLeft => self.view.offset(page, scroller).x.round(),
                Metric::ScrollTop => self.view.offset(page, scroller).y.round(),
                Metric::ScrollWidth => (page.port(scroller).width() + page.scroll_range(scroller).width()).round(),
                Metric::ScrollHeight => (page.port(scroller).height() + page.scroll_range(scroller).height()).round(),
                Metric::ContentWidth => content.width(),
                Metric::ContentHeight => content.height(),
                Metric::BorderWidth => area.width(),
                Metric::BorderHeight => area.height(),
            } as f32,
        )
    }
}
