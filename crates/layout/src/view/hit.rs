//! Which elements are at a point.

use greenroom_protocol::{ElementState, NodeId};
use kurbo::{BezPath, Ellipse, Point, RoundedRect, Shape};
use style::values::computed::PointerEvents;
use style::values::computed::basic_shape::{BasicShape, ClipPath, ShapeRadius};
use style::values::generics::position::GenericPositionOrAuto;

use super::transform::along;
use super::{Page, Scene};
use crate::boxes::{BoxId, Kind};

const TOLERANCE: f64 = 0.1;

impl Page {
    /// Nothing for a `path()`, a `shape()` or a reference, which are taken to leave the whole box.
    pub(super) fn clip_path(&self, id: BoxId) -> Option<BezPath> {
        let (it, area) = (&self.tree[id], self[id].area);
        let (ClipPath::Shape(shape, _), false) = (&it.style.get_svg().clip_path, it.kind == Kind::Text) else {
            return None;
        };
        let at = |x, y| Point::new(area.x0 + along(x, area.width()), area.y0 + along(y, area.height()));
        let centre = |position: &'_ GenericPositionOrAuto<style::values::computed::Position>| match position {
            GenericPositionOrAuto::Position(it) => {
                Point::new(area.x0 + along(&it.horizontal, area.width()), area.y0 + along(&it.vertical, area.height()))
            }
            GenericPositionOrAuto::Auto => area.center(),
        };
        let radius = |radius: &ShapeRadius, basis, sides: &[f64]| match radius {
            ShapeRadius::Length(length) => along(&length.0, basis),
            ShapeRadius::ClosestSide => sides.iter().map(|it| it.abs()).fold(f64::MAX, f64::min),
            _ => sides.iter().map(|it| it.abs()).fold(0.0, f64::max),
        };
        let sides = |centre: Point| [centre.x - area.x0, area.x1 - centre.x, centre.y - area.y0, area.y1 - centre.y];
        Some(match &**shape {
            BasicShape::Rect(inset) => {
                let (start, end) = (at(&inset.rect.3, &inset.rect.0), at(&inset.rect.1, &inset.rect.2) - area.origin());
                kurbo::Rect::new(start.x, start.y, start.x.max(area.x1 - end.x), start.y.max(area.y1 - end.y))
                    .to_path(TOLERANCE)
            }
            BasicShape::Circle(circle) => {
                let (centre, basis) =
                    (centre(&circle.position), area.width().hypot(area.height()) / std::f64::consts::SQRT_2);
                kurbo::Circle::new(centre, radius(&circle.radius, basis, &sides(centre))).to_path(TOLERANCE)
            }
            BasicShape::Ellipse(ellipse) => {
                let (centre, sides) = (centre(&ellipse.position), sides(centre(&ellipse.position)));
                let radii = (
                    radius(&ellipse.semiaxis_x, area.width(), &sides[..2]),
                    radius(&ellipse.semiaxis_y, area.height(), &sides[2..]),
                );
                Ellipse::new(centre, radii, 0.0).to_path(TOLERANCE)
            }
            BasicShape::Polygon(polygon) => {
                let (mut corners, mut path) = (polygon.coordinates.iter().map(|it| at(&it.0, &it.1)), BezPath::new());
                path.move_to(corners.next()?);
                corners.for_each(|corner| path.line_to(corner));
                path.close_path();
                path
            }
            BasicShape::PathOrShape(_) => return None,
        })
    }

    pub fn has_unknown_clip_path(&self, id: BoxId) -> bool {
        matches!(self.tree[id].style.get_svg().clip_path, ClipPath::Url(_) | ClipPath::Shape(..))
            && self.clip_path(id).is_none()
    }

    /// Its border box, with rounded corners.
    fn outline(&self, id: BoxId) -> RoundedRect {
        let (border, area) = (self.tree[id].style.get_border(), self[id].area);
        let corners = [
            &border.border_top_left_radius,
            &border.border_top_right_radius,
            &border.border_bottom_right_radius,
            &border.border_bottom_left_radius,
        ];
        let [a, b, c, d] =
            corners.map(|it| along(&it.0.width.0, area.width()).min(along(&it.0.height.0, area.height())));
        RoundedRect::from_rect(area, (a, b, c, d))
    }
}

impl<'a> Scene<'a> {
    /// The topmost modal dialog, outside which all is inert.
    pub(super) fn modal(self) -> Option<NodeId> {
        let is_modal = |&node: &NodeId| self.dom.element(node).is_some_and(|it| it.marks.has(ElementState::Modal));
        self.dom.top_layer.iter().rev().copied().filter(is_modal).find(|&node| self.tree().box_of(node).is_some())
    }

    /// What keeps an element from taking any input.
    pub(super) fn made_inert_by(self, node: NodeId) -> Option<NodeId> {
        let modal = self.modal();
        let is_cause = |&id: &NodeId| Some(id) == modal || self.dom.element(id).is_some_and(|it| it.has("inert"));
        match self.dom.ancestors(node).find(is_cause) {
            found if found == modal => None,
            found => found.or(modal),
        }
    }

    fn is_hit(self, id: BoxId, point: Point) -> bool {
        let (page, it) = (self.page, &self.tree()[id]);
        let local = |id: BoxId| self.view.matrices[id].inverse() * point;
        let own = local(id);
        let is_within = |outer: BoxId| {
            let is_rounded_off =
                || self.tree()[outer].is_scroll_container() && !page.outline(outer).contains(local(outer));
            !is_rounded_off() && page.clip_path(outer).is_none_or(|path| path.contains(local(outer)))
        };
        let is_on_it = match it.kind {
            Kind::Section | Kind::Row | Kind::Column => false,
            Kind::Shape => self.touches_shape(id, point) == Some(true),
            _ => {
                page.fragments(id).any(|rect| rect.contains(own))
                    && (it.is_fragmented() || page.outline(id).contains(own))
            }
        };
        is_on_it
            && self.view.clips[id].contains(point)
            && it.style.is_visible()
            && it.style.clone_pointer_events() != PointerEvents::None
            && page.containers(id).chain([id]).all(is_within)
            && self.made_inert_by(it.element).is_none()
    }

    /// Topmost first.
    fn boxes_at(self, point: Point) -> impl Iterator<Item = BoxId> + 'a {
        let on_screen = if self.page.port(None).contains(point) { self.page.paint_order() } else { &[] };
        on_screen.iter().rev().copied().filter(move |&id| self.is_hit(id, point))
    }

    /// Topmost first. Under all else are a modal dialog's backdrop and the root.
    pub fn elements_at(self, point: Point) -> Vec<NodeId> {
        let under = self.modal().into_iter().chain(self.dom.root()).filter(|_| self.page.port(None).contains(point));
        let mut seen = rustc_hash::FxHashSet::default();
        self.boxes_at(point).map(|id| self.tree()[id].element).chain(under).filter(|&node| seen.insert(node)).collect()
    }
}
