//! The size of an SVG picture, and the boxes of the shapes in it.

use quick_xml::events::Event;

use super::shapes::{referenced, view_box};
use super::{BoxId, Builder, Kind, Level, Natural, Unknown};
use crate::css::Extent;
use crate::dom::Element;
use crate::doubt::Guess;

const UNMODELLED: [&str; 5] = ["foreignObject", "svg", "switch", "text", "tspan"];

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

    /// Whether a `use` names something in this document that is made of plain shapes.
    fn is_plain_reference(&self, element: &Element) -> bool {
        let is_plain =
            |node| self.dom.element(node).is_none_or(|it| !UNMODELLED.contains(&&*it.name) && &*it.name != "use");
        referenced(self.dom, element).is_some_and(|target| self.dom.descendants(target).all(is_plain))
    }

    fn shapes(&mut self, parent: BoxId) {
        let dom = self.dom;
        for (node, element) in dom.elements_in(self.tree[parent].element) {
            let is_modelled = match &*element.name {
                "a" | "circle" | "ellipse" | "g" | "image" | "line" | "path" | "polygon" | "polyline" | "rect" => true,
                "use" => self.is_plain_reference(element),
                name if UNMODELLED.contains(&name) => false,
                _ if self.tree[parent].kind == Kind::Shape && !element.is_svg() => false,
                _ => continue,
            };
            let Some(style) = self.styles.of(dom, node).filter(|it| !it.clone_display().is_none()) else { continue };
            let id = self.add(node, &style, Kind::Shape, Level::Inline);
            let is_sized = matches!(&*element.name, "rect" | "image") && style.sizing.size != taffy::Size::auto();
            let is_moved = is_sized || style.unmodelled.is_some() || crate::view::is_transformed(&style);
            if !is_modelled || is_moved {
                let (property, what) = if is_modelled {
                    ("transform", "CSS transforms and sizes in SVG")
                } else {
                    ("display", "SVG text and nested viewports")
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
