//! The engine's copy of a document's tree.

mod element;
mod hints;
mod selectors;
mod state;
mod stylo;

use std::cell::OnceCell;

use greenroom_protocol::{ElementState, NodeId};
use rustc_hash::FxHashMap;
use style::Atom;
use style::context::QuirksMode;

pub use element::Element;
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
    pictures: Vec<NodeId>,
    /// The first element with each id, until any node changes.
    ids: OnceCell<FxHashMap<Atom, NodeId>>,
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

impl Dom {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::default()],
            quirks: QuirksMode::NoQuirks,
            top_layer: Vec::new(),
            marked: Vec::new(),
            unparsed: Vec::new(),
            pictures: Vec::new(),
            ids: OnceCell::new(),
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
        self.ids.take();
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

    pub fn with_id(&self, id: &str) -> Option<NodeId> {
        let index = self.ids.get_or_init(|| {
            let named = self.descendants(DOCUMENT).filter_map(|node| Some((self.element(node)?.id.clone()?, node)));
            named.collect::<Vec<_>>().into_iter().rev().collect()
        });
        index.get(&id.into()).copied()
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
        self.pictures.extend((element.tag() == "picture").then_some(id));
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
        // An image takes its size from whichever source suits the viewport.
        ids.extend(self.pictures.iter().filter_map(|&picture| self.child_named(picture, "img")));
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
