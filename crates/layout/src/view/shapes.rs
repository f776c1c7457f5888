//! Whether a point is on a shape of an SVG picture.

use greenroom_protocol::NodeId;
use kurbo::{BezPath, ParamCurveNearest, PathEl, Point, Shape, Vec2};
use style::values::computed::PointerEvents;

use super::Scene;
use crate::boxes::{BoxId, Kind};
use crate::css::SVG_POINTER;

/// How far a sharp corner of a stroke can reach, in widths.
const MITRE: f64 = 2.0;

/// A fill closes each part of its path.
fn closed(path: &BezPath) -> BezPath {
    let mut closed = BezPath::new();
    for (index, &element) in path.elements().iter().enumerate() {
        if index > 0 && matches!(element, PathEl::MoveTo(_)) {
            closed.close_path();
        }
        closed.push(element);
    }
    closed.close_path();
    closed
}

impl Scene<'_> {
    /// Nothing where that rests on what is not modelled: text, copies, clip paths, dashes, and the ends and corners of strokes.
    pub(super) fn touches_shape(self, id: BoxId, point: Point) -> Option<bool> {
        let it = &self.tree()[id];
        let Some(outline) = it.memo.outline.as_ref().filter(|_| self.page[id].veil.is_none()) else {
            let is_leaf = it.children.is_empty() || self.dom.element(it.element).is_some_and(|it| &*it.name == "text");
            return (self.page[id].veil.is_none() || !is_leaf).then_some(false);
        };
        let picture = self.page[id].area.origin().to_vec2() - Vec2::new(it.rect.x.into(), it.rect.y.into());
        let point = (self.view.matrices[id] * outline.matrix.then_translate(picture)).inverse() * point;
        let is_set = |property| it.style.text_of(property) != "none";
        let width = it.style.text_of("stroke-width").trim_end_matches("px").parse::<f64>().ok()?;
        if !outline.path.bounding_box().inflate(MITRE * width, MITRE * width).contains(point) {
            return Some(false);
        }
        let mut elements = self.dom.ancestors(it.element).filter_map(|node| self.dom.element(node));
        if it.style.inherited_foreign(SVG_POINTER).is_some()
            || elements.any(|it| matches!(&*it.name, "use" | "image") || it.has("clip-path") || it.has("vector-effect"))
        {
            return None;
        }
        let winding = closed(&outline.path).winding(point);
        if is_set("fill") && (if it.style.text_of("fill-rule") == "evenodd" { winding % 2 } else { winding }) != 0 {
            return Some(true);
        }
        let nearest = outline.path.segments().map(|segment| segment.nearest(point, 0.01));
        let nearest = nearest.min_by(|a, b| a.distance_sq.total_cmp(&b.distance_sq)).filter(|_| is_set("stroke"));
        match nearest.map(|it| (it.distance_sq.sqrt(), it.t > 0.0 && it.t < 1.0)) {
            Some((distance, true)) if distance > width / 2.0 => Some(false),
            Some((_, true)) => (!is_set("stroke-dasharray")).then_some(true),
            Some((distance, false)) if distance <= MITRE * width => None,
            _ => Some(false),
        }
    }

    /// A shape that may or may not be at a point.
    pub fn doubtful_shape_at(self, point: Point) -> Option<NodeId> {
        let is_doubtful = |&&id: &&BoxId| {
            let it = &self.tree()[id];
            it.kind == Kind::Shape
                && self.view.clips[id].contains(point)
                && it.style.is_visible()
                && it.style.clone_pointer_events() != PointerEvents::None
                && self.touches_shape(id, point).is_none()
        };
        self.page.order.iter().find(is_doubtful).map(|&id| self.tree()[id].element)
    }
}
