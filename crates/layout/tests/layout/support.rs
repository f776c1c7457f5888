//! Documents written as XML, for tests.

use std::collections::HashMap;

use greenroom_layout::{Document, Stylesheet};
use greenroom_protocol::{Change, Finding, LayoutAnswer, NodeId, Question, Reach};
use quick_xml::events::Event;

pub fn sheet(css: &str) -> Stylesheet {
    Stylesheet { text: css.into(), url: String::new(), media: String::new() }
}

pub struct Page {
    pub document: Document,
    ids: HashMap<String, NodeId>,
}

impl Page {
    /// The body has no margin, and lines are 20 pixels tall.
    pub fn new(css: &str, body: &str) -> Self {
        let (mut document, mut ids) = (Document::new(), HashMap::new());
        document.set_sheets(vec![sheet(css), sheet("@layer test { body { margin: 0; font: 16px/20px Arial } }")]);
        let xml = format!("<html><body>{body}</body></html>");
        let mut reader = quick_xml::Reader::from_str(&xml);
        reader.config_mut().expand_empty_elements = true;
        let mut open = vec![(0, Vec::new())];
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
        for id in 1.. {
            match reader.read_event().unwrap() {
                Event::Start(tag) => {
                    let attributes: Vec<_> =
                        tag.attributes().flatten().map(|it| (text(it.key.0), text(&it.value))).collect();
                    ids.extend(attributes.iter().filter(|it| it.0 == "id").map(|it| (it.1.clone(), id)));
                    document.apply(Change::Element(id, text(tag.name().0), attributes));
                    open.last_mut().unwrap().1.push(id);
                    open.push((id, Vec::new()));
                }
                Event::Text(content) => {
                    document.apply(Change::Text(id, text(&content)));
                    open.last_mut().unwrap().1.push(id);
                }
                event => {
                    let (parent, children) = open.pop().unwrap();
                    document.apply(Change::Children(parent, children));
                    if event == Event::Eof {
                        break;
                    }
                }
            }
        }
        Self { document, ids }
    }

    pub fn id(&self, name: &str) -> NodeId {
        self.ids[name]
    }

    /// A refusal is given as `id: property`.
    pub fn ask(&mut self, question: Question) -> Result<Finding, String> {
        match self.document.ask(&question) {
            LayoutAnswer::Found(finding) => Ok(finding),
            LayoutAnswer::NotModelled(it) => {
                let name = self.ids.iter().find(|(_, node)| **node == it.node).map_or("", |(name, _)| name);
                Err(format!("{name}: {}", it.property))
            }
            other => panic!("{other:?}"),
        }
    }

    pub fn rect(&mut self, name: &str) -> Result<[f32; 4], String> {
        match self.ask(Question::Box(self.id(name)))? {
            Finding::Rect(Some(it)) => Ok([it.x, it.y, it.width, it.height]),
            other => panic!("{other:?}"),
        }
    }

    pub fn style(&mut self, name: &str, property: &str) -> Result<String, String> {
        match self.ask(Question::Style(self.id(name), None, vec![property.into()]))? {
            Finding::Texts(mut texts) => Ok(texts.remove(0)),
            other => panic!("{other:?}"),
        }
    }

    pub fn reach(&mut self, name: &str) -> Result<Reach, String> {
        match self.ask(Question::Reach(self.id(name)))? {
            Finding::Reach(reach) => Ok(reach),
            other => panic!("{other:?}"),
        }
    }

    pub fn overflow(&mut self) -> Result<Vec<(NodeId, f32)>, String> {
        match self.ask(Question::Overflow)? {
            Finding::Overflow(found) => Ok(found),
            other => panic!("{other:?}"),
        }
    }
}
