//! Clipping and scrolling: how far each box can scroll, sticky boxes, and bringing a box into view.

use greenroom_protocol::{NodeId, ScrollAlignment};
use kurbo::{Rect, Vec2};
use style::computed_values::flex_direction::T as FlexDirection;
use style::values::computed::{ClipRectOrAuto, Contain, Overflow};
use stylo_taffy::convert;

use super::{EVERYWHERE, Page, Scene, Scrolls, View, shrink};
use crate::boxes::{BoxId, Kind, Level};
use crate::dom::DOCUMENT;
use crate::flow::resolve;

impl Page {
    /// What a box confines its content to.
    pub fn content_clip(&self, id: BoxId) -> Option<Rect> {
        let (it, style) = (&self.tree[id], self.tree[id].style.get_box());
        let clips = |overflow| overflow != Overflow::Visible || style.contain.contains(Contain::PAINT);
        if !it.can_clip() || !clips(style.overflow_x) && !clips(style.overflow_y) {
            return None;
        }
        let [across, down] =
            [style.overflow_x, style.overflow_y].map(|it| if clips(it) { self.port(Some(id)) } else { EVERYWHERE });
        Some(Rect::new(across.x0, down.y0, across.x1, down.y1))
    }

    /// What `clip` and `clip-path` confine the box itself to.
    pub fn own_clip(&self, id: BoxId) -> Option<Rect> {
        let (it, area) = (&self.tree[id], self[id].area);
        let by_path = self.clip_path(id).map(|path| kurbo::Shape::bounding_box(&path));
        let (Level::OutOfFlow, ClipRectOrAuto::Rect(clip)) = (it.level, &it.style.get_effects().clip) else {
            return by_path;
        };
        let edge = |length: &style::values::computed::LengthOrAuto, auto| {
            length.non_auto().map_or(auto, |it| f64::from(it.px()))
        };
        let rect = Rect::new(
            edge(&clip.left, 0.0),
            edge(&clip.top, 0.0),
            edge(&clip.right, area.width()),
            edge(&clip.bottom, area.height()),
        );
        Some((rect + area.origin().to_vec2()).intersect(by_path.unwrap_or(EVERYWHERE)))
    }

    pub(super) fn measure_extents(&mut self) {
        for index in (0..self.order.len()).rev() {
            let id = self.order[index];
            let (it, place) = (&self.tree[id], &self[id]);
            let is_collapsed = it.is_fragmented() && it.fragments.is_empty();
            if place.container.is_none() && place.is_fixed || it.kind == Kind::Shape || is_collapsed {
                continue;
            }
            let inside =
                place.extent.filter(|_| !it.style.get_box().contain.contains(Contain::LAYOUT) || it.kind == Kind::Text);
            let inside = inside.map(|extent| extent.intersect(self.content_clip(id).unwrap_or(EVERYWHERE)));
            // Text counts with the whole height of its lines.
            let leading =
                f64::from(it.font.line_height - it.font.above(it.font.line_height) - it.font.descent).max(0.0);
            let area = Rect { y1: place.area.y1 + if it.kind == Kind::Text { leading } else { 0.0 }, ..place.area };
            let shown =
                [Some(area), inside].into_iter().flatten().filter(|it| !it.is_zero_area()).reduce(|a, b| a.union(b));
            let shown = shown.map(|rect| place.transform.map_or(rect, |matrix| matrix.transform_rect_bbox(rect)));
            // A scroll container keeps its padding after what is in its flow.
            let scroller =
                place.container.filter(|&outer| self.tree[outer].is_scroll_container() && it.level != Level::OutOfFlow);
            let padded = scroller.map(|outer| {
                let room =
                    if it.is_fragmented() { self.tree[outer].padding } else { self.tree[outer].padding + it.margin };
                shrink(area - it.relative_offset(), room.map(|side| -side))
            });
            let extent = self.extent_mut(place.container);
            *extent = [*extent, shown, padded].into_iter().flatten().reduce(|a, b| a.union(b));
        }
    }

    /// The least and greatest offsets of a box, or else of the viewport, as the corners of a rectangle.
    pub fn scroll_range(&self, id: Option<BoxId>) -> Rect {
        let port = self.port(id);
        let all = id.map_or(self.extent, |id| self[id].extent).unwrap_or(port).union(port);
        let direction =
            id.filter(|&id| self.tree[id].kind == Kind::Flex).map(|id| self.tree[id].style.clone_flex_direction());
        let is_rtl = id.map_or(self.tree.is_rtl, |id| self.tree[id].style.is_rtl());
        let range = |is_reversed, before: f64, after: f64| if is_reversed { (before, 0.0) } else { (0.0, after) };
        let (x0, x1) =
            range(is_rtl != (direction == Some(FlexDirection::RowReverse)), all.x0 - port.x0, all.x1 - port.x1);
        let (y0, y1) = range(direction == Some(FlexDirection::ColumnReverse), all.y0 - port.y0, all.y1 - port.y1);
        Rect::new(x0, y0, x1, y1)
    }
}

impl View {
    pub(super) fn sticky_offset(&self, page: &Page, id: BoxId) -> Vec2 {
        let (tree, place) = (&page.tree, &page[id]);
        let is_container = |&outer: &BoxId| !matches!(tree[outer].kind, Kind::Inline | Kind::Row | Kind::Section);
        let Some(parent) = page.containers(id).find(is_container) else { return Vec2::ZERO };
        let scrolled =
            if place.scroller.is_none() && place.is_fixed { Vec2::ZERO } else { self.offset(page, place.scroller) };
        let port =
            place.scroller.map_or(page.port(None), |it| shrink(page.port(Some(it)), tree[it].padding)) + scrolled;
        let mut limits = page.port(Some(parent));
        if place.scroller == Some(parent) {
            limits = limits.union(page[parent].extent.unwrap_or(limits));
        }
        limits = page.grid_area(parent, id).unwrap_or(shrink(limits, tree[parent].padding));
        let (limits, inset) =
            (shrink(limits, tree[id].sizing.margins(tree[id].basis.width)), convert::inset_rect(&tree[id].style));
        let along = |[start, end]: [_; 2], side: fn(Rect) -> (f64, f64)| {
            let (port, own, limits) = (side(port), side(place.area), side(limits));
            let inset = |length| resolve(length, Some((port.1 - port.0) as f32)).map(f64::from);
            let forward = inset(start).map_or(0.0, |inset| (port.0 + inset - own.0).min(limits.1 - own.1).max(0.0));
            let back = inset(end).map_or(0.0, |inset| (port.1 - inset - own.1).max(limits.0 - own.0).min(0.0));
            if forward > 0.0 { forward } else { back }
        };
        Vec2::new(
            along([inset.left, inset.right], |it| (it.x0, it.x1)),
            along([inset.top, inset.bottom], |it| (it.y0, it.y1)),
        )
    }
}

impl Page {
    fn grid_area(&self, grid: BoxId, item: BoxId) -> Option<Rect> {
        let (it, tracks) = (&self.tree[grid], self.tree[grid].memo.grid.as_ref()?);
        let index = it
            .children
            .iter()
            .filter(|&&child| self.tree[child].level == Level::Block)
            .position(|&child| child == item)?;
        let (corner, size) = tracks.item_grid_area(index)?;
        let area =
            super::widen(greenroom_protocol::Rect { x: corner.x, y: corner.y, width: size.width, height: size.height });
        Some(area + shrink(self[grid].area, it.edges()).origin().to_vec2())
    }
}

/// How far to scroll along one axis, so that `own` is aligned in `port`.
fn distance(alignment: ScrollAlignment, own: (f64, f64), port: (f64, f64)) -> f64 {
    let (to_start, to_end) = (own.0 - port.0, own.1 - port.1);
    match alignment {
        ScrollAlignment::Start => to_start,
        ScrollAlignment::End => to_end,
        ScrollAlignment::Center => (to_start + to_end) / 2.0,
        ScrollAlignment::Nearest => to_start.min(to_end).max(0.0).min(to_start.max(to_end)),
    }
}

impl Scene<'_> {
    /// The offsets that bring a box into view, by vertical and then horizontal alignment. A user cannot scroll what has
    /// `overflow: hidden`, and a script can.
    pub(super) fn scrolled_to(self, id: BoxId, [down, across]: [ScrollAlignment; 2], is_by_user: bool) -> Scrolls {
        let (page, mut scrolls) = (self.page, self.view.scrolls.clone());
        let mut target = page.with_scroll_margin(id, self.bounds(id));
        let scrollers =
            page.containers(id).filter(|&it| page.tree[it].is_scroll_container() && page.tree[it].is_principal);
        for scroller in scrollers.map(Some).chain((!page[id].is_fixed).then_some(None)) {
            let port =
                scroller.map_or(page.port(None), |it| self.view.matrices[it].transform_rect_bbox(page.port(Some(it))));
            let port = page.without_scroll_padding(scroller, port);
            let may_move = |axis: usize| {
                let style = scroller.map(|it| page.tree[it].style.get_box());
                f64::from(
                    !is_by_user || style.is_none_or(|it| [it.overflow_x, it.overflow_y][axis] != Overflow::Hidden),
                )
            };
            let (before, range) = (self.view.offset(page, scroller), page.scroll_range(scroller));
            let x = before.x + may_move(0) * distance(across, (target.x0, target.x1), (port.x0, port.x1)).round();
            let y = before.y + may_move(1) * distance(down, (target.y0, target.y1), (port.y0, port.y1)).round();
            let after = Vec2::new(x.clamp(range.x0, range.x1), y.clamp(range.y0, range.y1));
            if after != before {
                scrolls.insert(scroller.map_or(DOCUMENT, |it| page.tree[it].element), after);
            }
            target = target - (after - before);
            target = if target.overlaps(port) { target.intersect(port) } else { target };
        }
        scrolls
    }

    /// The offsets that `scrollIntoView` changes.
    pub fn scroll_into_view(self, id: BoxId, alignments: [ScrollAlignment; 2]) -> Vec<(NodeId, f32, f32)> {
        let changed = self
            .scrolled_to(id, alignments, false)
            .into_iter()
            .filter(|(node, to)| self.view.scrolls.get(node) != Some(to));
        let mut changed: Vec<_> = changed.map(|(node, to)| (node, to.x as f32, to.y as f32)).collect();
        changed.sort_by_key(|it| it.0);
        changed
    }
}
