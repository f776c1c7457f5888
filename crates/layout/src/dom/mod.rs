//! The engine's copy of a document's tree.

mod hints;
mod selectors;
mod state;
mod stylo;

use greenroom_protocol::{ElementState, NodeId};
use style::context::QuirksMode;
use style::values::{AtomIdent, GenericAtomIdent};
use style::{Atom, LocalName};
use web_atoms::ns;

use crate::css::Declarations;

pub use hints::{number_in, presentational_hints};
pub use selectors::Handle;
pub use state::Marks;

pub const DOCUMENT: NodeId = 0;

pub struct Dom {
    nodes: Vec<Node>,
    pub quirks: QuirksMode,
    /// Open modal dialogs and popovers, lowest first.
    pub top_layer: Vec<NodeId>,
    /// The few elements whose state their ancestors share.
    marked: Vec<(NodeId, ElementState)>,
    unparsed: Vec<NodeId>,
}

#[derive(Default)]
pub struct Node {
    pub parent: Option<NodeId>,
    /// Its place among its parent's children.
    index: usize,
    pub children: Vec<NodeId>,
    pub data: Data,
}

#[derive(Default)]
pub enum Data {
    /// The document, or an id that names nothing yet.
    #[default]
    Other,
    Text(String),
    Element(Box<Element>),
}

pub struct Element {
    pub name: web_atoms::LocalName,
    namespace: web_atoms::Namespace,
    attributes: Vec<(LocalName, String)>,
    id: Option<Atom>,
    classes: Vec<AtomIdent>,
    pub marks: Marks,
    pub value: Option<String>,
    /// The `style` attribute and the presentational hints, which `css::restyle` keeps parsed.
    pub inline_style: Option<Declarations>,
    pub hints: Option<Declarations>,
}

impl Element {
    pub fn new(namespace: Option<&str>, name: &str, attributes: Vec<(String, String)>) -> Self {
        let mut element = Self {
            name: name.into(),
            namespace: namespace.map_or(ns!(html), Into::into),
            attributes: Vec::with_capacity(attributes.len()),
            id: None,
            classes: Vec::new(),
            marks: Marks::default(),
            value: None,
            inline_style: None,
            hints: None,
        };
        attributes.into_iter().for_each(|(name, value)| element.set_attribute(&name, Some(value)));
        element
    }

    fn set_attribute(&mut self, name: &str, value: Option<String>) {
        match name {
            "id" => self.id = value.as_deref().map(Atom::from),
            "class" => {
                self.classes = value.iter().flat_map(|it| it.split_ascii_whitespace()).map(Into::into).collect();
            }
            _ => {}
        }
        self.attributes.retain(|(other, _)| *other.0 != *name);
        self.attributes.extend(value.map(|value| (GenericAtomIdent(name.into()), value)));
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| *other.0 == *name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }

    /// The name of an HTML element, and nothing for any other.
    pub fn tag(&self) -> &str {
        if self.namespace == ns!(html) { &self.name } else { "" }
    }

    pub fn is_svg(&self) -> bool {
        self.namespace == ns!(svg)
    }

    pub fn is_mathml(&self) -> bool {
        self.namespace == ns!(mathml)
    }

    /// The type of an `input`, in lower case, and nothing for any other element.
    pub fn input_type(&self) -> &'static str {
        #[rustfmt::skip]
        const TYPES: [&str; 21] = [
            "button", "checkbox", "color", "date", "datetime-local", "email", "file", "hidden", "image", "month",
            "number", "password", "radio", "range", "reset", "search", "submit", "tel", "time", "url", "week",
        ];
        if self.tag() != "input" {
            return "";
        }
        let written = self.attribute("type").unwrap_or_default();
        TYPES.into_iter().find(|it| it.eq_ignore_ascii_case(written)).unwrap_or("text")
    }
}

impl Dom {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::default()],
            quirks: QuirksMode::NoQuirks,
            top_layer: Vec::new(),
            marked: Vec::new(),
            unparsed: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// An id that was never described stands for a detached node.
    pub fn node(&self, id: NodeId) -> &Node {
        const UNKNOWN: &Node = &Node { parent: None, index: 0, children: Vec::new(), data: Data::Other };
        self.nodes.get(id as usize).unwrap_or(UNKNOWN)
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        if id as usize >= self.nodes.len() {
            self.nodes.resize_with(id as usize + 1, Node::default);
        }
        &mut self.nodes[id as usize]
    }

    pub fn element(&self, id: NodeId) -> Option<&Element> {
        if let Data::Element(element) = &self.node(id).data { Some(element) } else { None }
    }

    pub fn element_mut(&mut self, id: NodeId) -> Option<&mut Element> {
        if let Data::Element(element) = &mut self.node_mut(id).data { Some(element) } else { None }
    }

    pub fn tag(&self, id: NodeId) -> &str {
        self.element(id).map_or("", Element::tag)
    }

    pub fn root(&self) -> Option<NodeId> {
        self.elements_in(DOCUMENT).next().map(|(id, _)| id)
    }

    pub fn body(&self) -> Option<NodeId> {
        self.child_named(self.root()?, "body")
    }

    pub fn child_named(&self, parent: NodeId, tag: &str) -> Option<NodeId> {
        self.elements_in(parent).find(|(_, child)| child.tag() == tag).map(|(id, _)| id)
    }

    pub fn elements_in(&self, parent: NodeId) -> impl Iterator<Item = (NodeId, &Element)> {
        self.node(parent).children.iter().filter_map(|&id| Some((id, self.element(id)?)))
    }

    /// The node itself comes first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.node(id).parent)
    }

    /// In document order, from the node itself.
    pub fn descendants(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || pending.pop().inspect(|&id| pending.extend(self.node(id).children.iter().rev())))
    }

    pub fn contains(&self, ancestor: NodeId, id: NodeId) -> bool {
        self.ancestors(id).any(|it| it == ancestor)
    }

    pub fn text_in(&self, id: NodeId) -> String {
        let text = |id| if let Data::Text(text) = &self.node(id).data { text.as_str() } else { "" };
        self.descendants(id).map(text).collect()
    }

    pub fn set_element(&mut self, id: NodeId, element: Element) {
        self.node_mut(id).data = Data::Element(Box::new(element));
        self.unparsed.push(id);
    }

    pub fn set_attribute(&mut self, id: NodeId, name: &str, value: Option<String>) {
        if let Some(element) = self.element_mut(id) {
            element.set_attribute(name, value);
            self.unparsed.push(id);
        }
    }

    /// Changes arrive in any order, so a child may for a moment be its new parent's ancestor. That link is cut.
    pub fn set_children(&mut self, parent: NodeId, mut children: Vec<NodeId>) {
        children.retain(|&child| child != DOCUMENT && child != parent);
        for old in std::mem::take(&mut self.node_mut(parent).children) {
            self.node_mut(old).parent = None;
        }
        self.unparsed.push(parent);
        let above: Vec<_> = self.ancestors(parent).collect();
        let mut robbed = Vec::new();
        for (index, &child) in children.iter().enumerate() {
            let node = self.node_mut(child);
            node.index = index;
            robbed.extend(node.parent.replace(parent));
        }
        for pair in above.windows(2) {
            if self.node(pair[1]).parent == Some(parent) {
                self.node_mut(pair[0]).parent = None;
                robbed.push(pair[1]);
                break;
            }
        }
        self.node_mut(parent).children = children;
        robbed.sort_unstable();
        robbed.dedup();
        for old in robbed {
            let mut kept = std::mem::take(&mut self.node_mut(old).children);
            kept.retain(|&child| self.node(child).parent == Some(old));
            kept.iter().enumerate().for_each(|(index, &child)| self.node_mut(child).index = index);
            self.node_mut(old).children = kept;
        }
    }

    /// The elements whose `style` and hints must be parsed again.
    pub fn take_unparsed(&mut self) -> Vec<NodeId> {
        let mut ids = std::mem::take(&mut self.unparsed);
        ids.sort_unstable();
        ids.dedup();
        // The cells of a table take hints from it.
        let cells = ids.iter().filter(|&&id| matches!(self.tag(id), "table" | "thead" | "tbody" | "tfoot" | "tr"));
        let mut cells: Vec<_> = cells.copied().collect();
        while let Some(id) = cells.pop() {
            for (child, element) in self.elements_in(id) {
                match element.tag() {
                    "td" | "th" => ids.push(child),
                    "thead" | "tbody" | "tfoot" | "tr" => cells.push(child),
                    _ => {}
                }
            }
        }
        ids
    }

    pub fn set_state(&mut self, id: NodeId, state: ElementState, on: bool) {
        if matches!(state, ElementState::Modal | ElementState::PopoverOpen) {
            match on {
                true if !self.top_layer.contains(&id) => self.top_layer.push(id),
                true => {}
                false => self.top_layer.retain(|&other| other != id),
            }
        }
        if matches!(state, ElementState::Active | ElementState::Hover | ElementState::Focus | ElementState::Invalid) {
            self.marked.retain(|&other| other != (id, state));
            self.marked.extend(on.then_some((id, state)));
        }
        if let Some(element) = self.element_mut(id) {
            element.marks.set(state, on);
        }
    }
}
