//! After any changes, a document answers as one does that is described from the start. `GREENROOM_SEED` picks others.

use greenroom_layout::Document;
use greenroom_protocol::{Change, ElementState, Metric, NodeId, Question};

use crate::support::sheet;

const TAGS: [&str; 14] =
    ["div", "div", "p", "span", "b", "button", "input", "table", "tr", "td", "ul", "li", "details", "fieldset"];
const TEXTS: [&str; 5] = ["", " ", "word", "a few words that wrap", "✓ done"];
const STATES: [ElementState; 4] =
    [ElementState::Hover, ElementState::Focus, ElementState::Checked, ElementState::Invalid];
const ATTRIBUTES: [(&str, &[&str]); 7] = [
    ("class", &["a", "b", "c", "d", "a c", "b d", "e"]),
    ("style", &["display: none", "display: contents", "font-size: 2rem", "--gap: 7px", "float: right", "columns: 2"]),
    ("open", &[""]),
    ("cellpadding", &["0", "9"]),
    ("colspan", &["2"]),
    ("type", &["checkbox", "date"]),
    ("data-label", &["x", "longer"]),
];
const SHEETS: [&str; 7] = [
    ".a { display: flex; gap: var(--gap, 2px) } .b { display: grid; grid-template-columns: 1fr 30% } .c > * { flex: 1 }",
    ":has(> .c) { padding: 3px } .a ~ * { margin: 4px } :nth-child(2n) { border: 1px solid } :empty { min-height: 5px }",
    ".d { position: absolute; top: 10% } .c { position: relative; overflow: auto; max-height: 30vh } .e { rotate: 5deg }",
    ":hover { font-size: 1.2em } :focus-within { width: 50% } :checked + *, :invalid { display: block; height: 2rem }",
    "@media (width < 600px) { html { font-size: 10px } .a { flex-direction: column } } [data-label]::before { content: attr(data-label) }",
    "@property --gap { syntax: '<length>'; inherits: false; initial-value: 11px } li { list-style: decimal inside }",
    "div, .b { container-type: inline-size } @container (width < 300px) { * { padding: 2cqi } p, .a { display: none } }",
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }
}

#[derive(Default)]
struct Node {
    /// Nothing for text.
    tag: Option<&'static str>,
    text: &'static str,
    attributes: Vec<(String, String)>,
    states: Vec<(ElementState, bool)>,
    parent: Option<usize>,
    children: Vec<NodeId>,
}

/// The document as it should be.
struct Model {
    nodes: Vec<Node>,
    sheets: Vec<&'static str>,
    width: f32,
}

impl Model {
    fn new() -> Self {
        let node = |tag, parent, children| Node { tag, parent, children, ..Node::default() };
        let nodes =
            vec![node(None, None, vec![1]), node(Some("html"), Some(0), vec![2]), node(Some("body"), Some(1), vec![])];
        Self { nodes, sheets: Vec::new(), width: 1280.0 }
    }

    fn creation(&self, id: usize) -> Change {
        let node = &self.nodes[id];
        node.tag.map_or(Change::Text(id as NodeId, node.text.into()), |tag| {
            Change::Element(id as NodeId, tag.into(), node.attributes.clone())
        })
    }

    /// A base of its own gives its sheets other URLs, so that it shares no cached style with the document under test.
    fn fresh(&self, base: String) -> Document {
        let mut document = Document::new();
        document.apply(Change::Base { url: base, quirks: false });
        (1..self.nodes.len()).for_each(|id| document.apply(self.creation(id)));
        for (id, node) in (0..).zip(&self.nodes) {
            document.apply(Change::Children(id, node.children.clone()));
            node.states.iter().for_each(|&(state, on)| document.apply(Change::State(id, state, on)));
        }
        document.apply(Change::Viewport(self.width, 800.0));
        document.set_sheets(self.sheets.iter().map(|css| sheet(css)).collect());
        document
    }

    fn mutate(&mut self, document: &mut Document, random: &mut Random) {
        let elements: Vec<_> = (2..self.nodes.len()).filter(|&id| self.nodes[id].tag.is_some()).collect();
        let (target, any) = (random.pick(&elements), 2 + random.below(self.nodes.len() - 2));
        match random.below(14) {
            0..5 => {
                let tag = (random.below(3) > 0).then(|| random.pick(&TAGS));
                self.nodes.push(Node { tag, text: random.pick(&TEXTS), ..Node::default() });
                document.apply(self.creation(self.nodes.len() - 1));
                self.attach(self.nodes.len() - 1, target, document, random);
            }
            5 if any > 2 && !std::iter::successors(Some(target), |&id| self.nodes[id].parent).any(|id| id == any) => {
                self.detach(any);
                self.attach(any, target, document, random);
            }
            6 if any > 2 => {
                if let Some(parent) = self.detach(any) {
                    document.apply(Change::Children(parent as NodeId, self.nodes[parent].children.clone()));
                }
            }
            7 if self.nodes[any].tag.is_none() => {
                self.nodes[any].text = random.pick(&TEXTS);
                document.apply(self.creation(any));
            }
            8 => {
                let (state, on) = (random.pick(&STATES), random.below(3) > 0);
                self.nodes[target].states.push((state, on));
                document.apply(Change::State(target as NodeId, state, on));
            }
            9 => {
                self.sheets.truncate(random.below(12));
                self.sheets.push(random.pick(&SHEETS));
                document.set_sheets(self.sheets.iter().map(|css| sheet(css)).collect());
            }
            10 => {
                self.width = random.pick(&[390.0, 1280.0]);
                document.apply(Change::Viewport(self.width, 800.0));
            }
            _ => {
                let (name, values) = if random.below(2) == 0 { ATTRIBUTES[0] } else { random.pick(&ATTRIBUTES) };
                let value = (random.below(5) > 0).then(|| random.pick(values).to_owned());
                self.nodes[target].attributes.retain(|it| it.0 != name);
                self.nodes[target].attributes.extend(value.clone().map(|value| (name.into(), value)));
                document.apply(Change::Attribute(target as NodeId, name.into(), value));
            }
        }
    }

    fn detach(&mut self, id: usize) -> Option<usize> {
        self.nodes[id]
            .parent
            .take()
            .inspect(|&parent| self.nodes[parent].children.retain(|&child| child as usize != id))
    }

    /// The document is told only of the new parent, and must take the node from the old one itself.
    fn attach(&mut self, id: usize, parent: usize, document: &mut Document, random: &mut Random) {
        self.nodes[id].parent = Some(parent);
        let children = &mut self.nodes[parent].children;
        children.insert(random.below(children.len() + 1), id as NodeId);
        document.apply(Change::Children(parent as NodeId, children.clone()));
    }
}

fn questions(node: NodeId) -> [Question; 6] {
    let properties = ["display", "font-size", "margin", "width"].map(String::from).into();
    let (style, scroll) = (Question::Style(node, None, properties), Question::Metric(node, Metric::ScrollHeight));
    [Question::Visible(node), style, Question::Rects(node), scroll, Question::Reach(node), Question::Overflow]
}

#[test]
fn layout_after_changes_equals_a_fresh_layout() {
    let first = std::env::var("GREENROOM_SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + 40 {
        let (mut random, mut model) = (Random(seed), Model::new());
        let mut document = model.fresh("/".into());
        for round in 0..12 {
            for _ in 0..12 {
                model.mutate(&mut document, &mut random);
                document.ask(&questions(random.below(model.nodes.len()) as NodeId)[random.below(6)]);
            }
            let mut fresh = model.fresh(format!("/{seed}/{round}"));
            for question in (1..model.nodes.len() as NodeId).flat_map(questions) {
                assert_eq!(document.ask(&question), fresh.ask(&question), "seed {seed}, round {round}, {question:?}");
            }
        }
    }
}
