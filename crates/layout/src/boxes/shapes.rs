//! The outlines and bounds of SVG shapes, without their strokes.

use greenroom_protocol::NodeId;
use kurbo::{Affine, BezPath, Circle, Ellipse, Line, Rect, Shape, Size};

use super::{BoxId, Tree};
use crate::dom::{Dom, Element};

/// How far a curve may stray from the circle that it stands for.
const TOLERANCE: f64 = 0.001;

pub struct Outline {
    pub path: BezPath,
    /// From the path's coordinates to those of the picture's border box.
    pub matrix: Affine,
}

pub fn referenced(dom: &Dom, reference: &Element) -> Option<NodeId> {
    dom.with_id(reference.attribute("href").or(reference.attribute("xlink:href"))?.strip_prefix('#')?)
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([',', ' ', '\n', '\t', '\r']).filter_map(|it| it.parse().ok()).collect()
}

pub fn view_box(text: Option<&str>) -> Option<Rect> {
    let [x, y, width, height] = numbers(text?)[..] else { return None };
    (width > 0.0 && height > 0.0).then(|| Rect::from_origin_size((x, y), (width, height)))
}

impl Tree {
    /// Once the picture has its size.
    pub fn place_shapes(&mut self, dom: &Dom, svg: BoxId) {
        let (it, edges) = (&self[svg], self[svg].edges());
        let Some(element) = dom.element(it.element) else { return };
        let size = Size::new(
            (it.rect.width - edges.horizontal_axis_sum()).into(),
            (it.rect.height - edges.vertical_axis_sum()).into(),
        );
        let (fitted, view) = fit(element, size);
        let matrix = fitted.then_translate((f64::from(edges.left), f64::from(edges.top)).into());
        for child in self[svg].children.clone() {
            self.place_shape(dom, child, matrix, view);
        }
    }

    /// Returns its bounds in its parent's coordinates.
    fn place_shape(&mut self, dom: &Dom, id: BoxId, outer: Affine, view: Size) -> Option<Rect> {
        let node: NodeId = self[id].element;
        let element = dom.element(node)?;
        let own = transform(element.attribute("transform").unwrap_or_default());
        let members = self[id].children.clone().into_iter();
        let members = crate::with_stack(|| {
            members.filter_map(|child| self.place_shape(dom, child, outer * own, view)).reduce(|a, b| a.union(b))
        });
        let path = outline(dom, element, view);
        let bounds = path.as_ref().map(|it| it.bounding_box()).or(members);
        self[id].memo.outline = path.map(|path| Box::new(Outline { path, matrix: outer * own }));
        self[id].rect = crate::view::narrow((outer * own).transform_rect_bbox(bounds.unwrap_or_default()));
        bounds.map(|bounds| own.transform_rect_bbox(bounds))
    }
}

/// How an `svg` or a `symbol` maps its `viewBox` onto a viewport, and the size of that box.
fn fit(element: &Element, size: Size) -> (Affine, Size) {
    let Some(view) = view_box(element.attribute("viewBox")) else { return (Affine::IDENTITY, size) };
    let fit = element.attribute("preserveAspectRatio").unwrap_or_default();
    let (mut across, mut down) = (size.width / view.width(), size.height / view.height());
    if fit != "none" {
        across = if fit.contains("slice") { across.max(down) } else { across.min(down) };
        down = across;
    }
    let share = |min, max| 0.5 + (f64::from(fit.contains(max)) - f64::from(fit.contains(min))) / 2.0;
    let x = (size.width - view.width() * across) * share("xMin", "xMax") - view.x0 * across;
    let y = (size.height - view.height() * down) * share("YMin", "YMax") - view.y0 * down;
    (Affine::new([across, 0.0, 0.0, down, x, y]), view.size())
}

/// Of what a `use` draws, which has no boxes of its own.
fn copied_bounds(dom: &Dom, node: NodeId, size: Size) -> Option<Rect> {
    let element = dom.element(node).filter(|it| !matches!(&*it.name, "clipPath" | "defs" | "mask" | "use"))?;
    let (fitted, view) = fit(element, size);
    let members = dom.elements_in(node).filter_map(|(child, _)| crate::with_stack(|| copied_bounds(dom, child, view)));
    let own = outline(dom, element, view).map(|it| it.bounding_box()).or_else(|| members.reduce(|a, b| a.union(b)))?;
    Some((transform(element.attribute("transform").unwrap_or_default()) * fitted).transform_rect_bbox(own))
}

/// For a `use`, only the bounds of what it draws.
fn outline(dom: &Dom, element: &Element, view: Size) -> Option<BezPath> {
    let length = |name, whole: f64| {
        let text = element.attribute(name).unwrap_or_default().trim().trim_end_matches("px");
        text.strip_suffix('%')
            .map_or(text.parse(), |it| it.parse::<f64>().map(|it| it * whole / 100.0))
            .unwrap_or_default()
    };
    let point = |x, y| (length(x, view.width), length(y, view.height));
    let path = |data: &str| BezPath::from_svg(data).ok().filter(|it| !it.is_empty());
    match &*element.name {
        "rect" | "image" => {
            let rect = Rect::from_origin_size(point("x", "y"), point("width", "height"));
            let radius = length(if element.has("rx") { "rx" } else { "ry" }, view.width);
            Some(if radius > 0.0 { rect.to_rounded_rect(radius).to_path(TOLERANCE) } else { rect.to_path(TOLERANCE) })
        }
        "use" => {
            let side = |name, whole| if element.has(name) { length(name, whole) } else { whole };
            let size = Size::new(side("width", view.width), side("height", view.height));
            let bounds = copied_bounds(dom, referenced(dom, element)?, size)? + kurbo::Vec2::from(point("x", "y"));
            Some(bounds.to_path(TOLERANCE))
        }
        "line" => Some(Line::new(point("x1", "y1"), point("x2", "y2")).to_path(TOLERANCE)),
        "ellipse" => Some(Ellipse::new(point("cx", "cy"), point("rx", "ry"), 0.0).to_path(TOLERANCE)),
        "circle" => {
            let radius = length("r", view.width.hypot(view.height) / std::f64::consts::SQRT_2);
            Some(Circle::new(point("cx", "cy"), radius).to_path(TOLERANCE))
        }
        "polygon" => path(&format!("M{}Z", element.attribute("points")?)),
        "polyline" => path(&format!("M{}", element.attribute("points")?)),
        "path" => path(element.attribute("d")?),
        _ => None,
    }
}

fn transform(list: &str) -> Affine {
    let step =
        |(name, arguments): (&str, &str)| match (name.trim_matches([',', ' ', '\n', '\t']), &numbers(arguments)[..]) {
            ("matrix", &[a, b, c, d, e, f]) => Affine::new([a, b, c, d, e, f]),
            ("translate", &[x]) => Affine::translate((x, 0.0)),
            ("translate", &[x, y]) => Affine::translate((x, y)),
            ("scale", &[factor]) => Affine::scale(factor),
            ("scale", &[x, y]) => Affine::scale_non_uniform(x, y),
            ("rotate", &[angle]) => Affine::rotate(angle.to_radians()),
            ("rotate", &[angle, x, y]) => Affine::rotate_about(angle.to_radians(), (x, y)),
            ("skewX", &[angle]) => Affine::skew(angle.to_radians().tan(), 0.0),
            ("skewY", &[angle]) => Affine::skew(0.0, angle.to_radians().tan()),
            _ => Affine::IDENTITY,
        };
    list.split(')').filter_map(|it| it.split_once('(')).map(step).fold(Affine::IDENTITY, |all, next| all * next)
}
