//! The size of an SVG picture, and the bounds of the shapes in it.

use greenroom_protocol::NodeId;
use kurbo::{Affine, BezPath, Ellipse, Rect, Shape, Size};
use quick_xml::events::Event;

use super::{BoxId, Builder, Kind, Level, Natural, Tree, Unknown};
use crate::css::Extent;
use crate::dom::{Dom, Element};
use crate::doubt::Guess;

fn numbers(text: &str) -> Vec<f64> {
    text.split([',', ' ', '\n', '\t', '\r']).filter_map(|it| it.parse().ok()).collect()
}

fn view_box(text: Option<&str>) -> Option<Rect> {
    let [x, y, width, height] = numbers(text?)[..] else { return None };
    (width > 0.0 && height > 0.0).then(|| Rect::from_origin_size((x, y), (width, height)))
}

fn natural(attribute: impl Fn(&str) -> Option<String>) -> Natural {
    let side = |name| {
        let text = attribute(name)?;
        let units = [
            ("px", 1.0),
            ("pt", 4.0 / 3.0),
            ("em", 16.0),
            ("in", 96.0),
            ("cm", 96.0 / 2.54),
            ("mm", 96.0 / 25.4),
            ("", 1.0),
        ];
        units.iter().find_map(|(unit, size)| Some(text.trim().strip_suffix(unit)?.parse::<f32>().ok()? * size))
    };
    match (side("width"), side("height")) {
        (Some(width), Some(height)) => Natural::with_ratio(width, height),
        (width, height) => {
            let ratio = view_box(attribute("viewBox").as_deref()).map(|it| (it.width() / it.height()) as f32);
            Natural { width, height, ratio, ..Natural::default() }
        }
    }
}

/// Nothing if the bytes are not SVG.
pub fn size_of_file(bytes: &[u8]) -> Option<Natural> {
    let mut reader = quick_xml::Reader::from_reader(bytes);
    loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => {
                let attribute =
                    |name: &str| Some(String::from_utf8_lossy(&root.try_get_attribute(name).ok()??.value).into_owned());
                return (root.local_name().as_ref() == b"svg").then(|| natural(attribute));
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

impl Builder<'_> {
    pub(super) fn svg(&mut self, id: BoxId, element: &Element) -> Natural {
        self.shapes(id);
        natural(|name| element.attribute(name).map(str::to_owned))
    }

    fn shapes(&mut self, parent: BoxId) {
        let dom = self.dom;
        for (node, element) in dom.elements_in(self.tree[parent].element) {
            let is_modelled = match &*element.name {
                "a" | "circle" | "ellipse" | "g" | "image" | "line" | "path" | "polygon" | "polyline" | "rect" => true,
                "foreignObject" | "svg" | "switch" | "text" | "tspan" | "use" => false,
                _ if self.tree[parent].kind == Kind::Shape && !element.is_svg() => false,
                _ => continue,
            };
            let Some(style) = self.styles.of(dom, node).filter(|it| !it.clone_display().is_none()) else { continue };
            let id = self.add(node, &style, Kind::Shape, Level::Inline);
            let is_moved = style.unmodelled.is_some() || crate::view::is_transformed(&style);
            if !is_modelled || is_moved {
                let (property, what) = if is_modelled {
                    ("transform", "CSS transforms in SVG")
                } else {
                    ("display", "SVG text, references and nested viewports")
                };
                let doubt = self.tree.doubts.note(node, property, what);
                self.tree[id].unknown = Some(Unknown { extent: Extent::Whole, doubt, guess: Guess::Plain });
            }
            (self.tree[id].parent, self.tree[id].is_principal) = (Some(parent), true);
            self.tree.by_node[node as usize] = Some(id);
            self.tree[parent].children.push(id);
            crate::with_stack(|| self.shapes(id));
            // A group is as unknown as any of its members.
            if let (Kind::Shape, Some(unknown)) = (self.tree[parent].kind, self.tree[id].unknown) {
                self.tree[parent].unknown.get_or_insert(unknown);
            }
        }
    }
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
        let view = view_box(element.attribute("viewBox")).unwrap_or(size.to_rect());
        let fit = element.attribute("preserveAspectRatio").unwrap_or_default();
        let (mut across, mut down) = (size.width / view.width(), size.height / view.height());
        if fit != "none" {
            across = if fit.contains("slice") { across.max(down) } else { across.min(down) };
            down = across;
        }
        let share = |min, max| {
            if fit.contains(min) {
                0.0
            } else if fit.contains(max) {
                1.0
            } else {
                0.5
            }
        };
        let x = f64::from(edges.left) + (size.width - view.width() * across) * share("xMin", "xMax") - view.x0 * across;
        let y = f64::from(edges.top) + (size.height - view.height() * down) * share("YMin", "YMax") - view.y0 * down;
        for child in self[svg].children.clone() {
            self.place_shape(dom, child, Affine::new([across, 0.0, 0.0, down, x, y]), view.size());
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
        let bounds = bounds(element, view).or(members);
        self[id].rect = crate::view::narrow((outer * own).transform_rect_bbox(bounds.unwrap_or_default()));
        bounds.map(|bounds| own.transform_rect_bbox(bounds))
    }
}

fn bounds(element: &Element, view: Size) -> Option<Rect> {
    let length = |name, whole: f64| {
        let text = element.attribute(name).unwrap_or_default().trim().trim_end_matches("px");
        text.strip_suffix('%')
            .map_or(text.parse(), |it| it.parse::<f64>().map(|it| it * whole / 100.0))
            .unwrap_or_default()
    };
    let point = |x, y| (length(x, view.width), length(y, view.height));
    let path = |data: &str| BezPath::from_svg(data).ok().filter(|it| !it.is_empty()).map(|it| it.bounding_box());
    match &*element.name {
        "rect" | "image" => Some(Rect::from_origin_size(point("x", "y"), point("width", "height"))),
        "line" => Some(Rect::from_points(point("x1", "y1"), point("x2", "y2"))),
        "ellipse" => Some(Ellipse::new(point("cx", "cy"), point("rx", "ry"), 0.0).bounding_box()),
        "circle" => {
            let diameter = 2.0 * length("r", view.width.hypot(view.height) / std::f64::consts::SQRT_2);
            Some(Rect::from_center_size(point("cx", "cy"), (diameter, diameter)))
        }
        "polygon" | "polyline" => path(&format!("M{}", element.attribute("points")?)),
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
