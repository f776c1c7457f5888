//! Measures scenes in one document of the layout engine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use greenroom_disk::{Disk, Fact};
use greenroom_layout::Document;
use greenroom_protocol::{Aspect, Change, Finding, LayoutAnswer, Metric, NodeId, Question, Rect};

use super::layout::{Frame, Shape, ShapeKind};
use super::styles::Surround;
use super::wires::{Element, Wire};
use crate::states::FIELDS;
use crate::term::quoted;

const HEIGHT: f32 = 800.0;
const MOST_NAMED: usize = 6;
/// A larger scene is not laid out.
const MOST_NODES: usize = 20_000;

/// A document that shows one scene after another.
pub struct Easel<'e> {
    document: Document,
    surround: &'e Surround,
    root: &'e Path,
    disk: &'e Disk,
    width: u32,
    facts: Vec<Fact>,
    /// How many ids earlier scenes have taken.
    taken: NodeId,
}

fn describe(wire: &Wire) -> String {
    let words: String = wire.text().split_whitespace().collect::<Vec<_>>().join(" ").chars().take(30).collect();
    match wire {
        Wire::Element(Element { tag, .. }) if words.is_empty() => tag.clone(),
        Wire::Element(Element { tag, .. }) => format!("{tag} {}", quoted(words.trim_end())),
        _ => quoted(&words),
    }
}

impl<'e> Easel<'e> {
    pub fn new(surround: &'e Surround, root: &'e Path, disk: &'e Disk, width: u32) -> Self {
        let mut document = Document::new();
        document.apply(Change::Viewport(width as f32, HEIGHT));
        document.set_sheets(surround.sheets.clone());
        Self { document, surround, root, disk, width, facts: Vec::new(), taken: 0 }
    }

    fn add<'w>(&mut self, wire: &'w Wire, is_drawing: bool, nodes: &mut Vec<&'w Wire>) -> NodeId {
        nodes.push(wire);
        let id = self.taken + nodes.len() as NodeId;
        let Wire::Element(Element { tag, attributes, scoped, children }) = wire else {
            self.document.apply(Change::Text(id, wire.text()));
            return id;
        };
        let mut attributes = attributes.clone();
        for (_, classes) in attributes.iter_mut().filter(|(name, _)| name == "class") {
            scoped.iter().for_each(|name| classes.extend([" ", &self.surround.scoped(name)]));
        }
        let is_drawing = is_drawing || tag == "svg";
        self.document.apply(match is_drawing {
            true => Change::Foreign(id, "http://www.w3.org/2000/svg".to_owned(), tag.clone(), attributes),
            false => Change::Element(id, tag.clone(), attributes),
        });
        let children = children.iter().map(|child| self.add(child, is_drawing, nodes)).collect();
        self.document.apply(Change::Children(id, children));
        id
    }

    fn ask(&mut self, question: Question) -> Result<Finding, String> {
        loop {
            let answer = catch_unwind(AssertUnwindSafe(|| self.document.ask(&question)));
            match answer.unwrap_or(LayoutAnswer::Broken(String::new())) {
                LayoutAnswer::Found(finding) => return Ok(finding),
                LayoutAnswer::NotModelled(refusal) => return Err(refusal.what),
                LayoutAnswer::Broken(_) => return Err("this page".to_owned()),
                LayoutAnswer::Needs(urls) => urls.into_iter().for_each(|url| self.give(url)),
            }
        }
    }

    fn give(&mut self, url: String) {
        let Some(path) = url.strip_prefix("http://localhost/").and_then(|it| it.split(['?', '#']).next()) else {
            return self.document.apply(Change::Unreachable(url));
        };
        let mut found = None;
        for path in [self.root.join("public"), self.root.to_owned()]
            .map(|folder| folder.join(path.trim_start_matches('/').replace("%20", " ")))
        {
            let (bytes, hash) = self.disk.read(&self.disk.watch(Aspect::Content, &path));
            self.facts.push(Fact { aspect: Aspect::Content, path, hash });
            found = found.or(bytes.ok());
        }
        self.document.give(url, found.as_deref());
    }

    pub fn frame(&mut self, wires: &[Wire], has_shapes: bool) -> Frame {
        let (page, mut nodes) = (self.surround.page(wires), Vec::new());
        let html = self.add(&page, false, &mut nodes);
        self.document.apply(Change::Children(0, vec![html]));
        let mut frame = Frame { width: self.width, ..Frame::default() };
        let measured = match &self.surround.missing {
            Some(name) => Err(format!("{name}, which cannot be built")),
            None if nodes.len() > MOST_NODES => Err(format!("a page of more than {MOST_NODES} nodes")),
            None => self.measure(&nodes, has_shapes, &mut frame),
        };
        self.taken += nodes.len() as NodeId;
        Frame {
            summary: measured.unwrap_or_else(|what| format!("not modelled: {what}")),
            facts: self.facts.clone(),
            ..frame
        }
    }

    fn measure(&mut self, nodes: &[&Wire], has_shapes: bool, frame: &mut Frame) -> Result<String, String> {
        let first = self.taken + 1;
        let Finding::Overflow(past) = self.ask(Question::Overflow)? else { return Err("this page".to_owned()) };
        // The root's own height says little where it is told to fill the window.
        let mut number = |node, metric| {
            if let Finding::Number(it) = self.ask(Question::Metric(node, metric))? {
                Ok::<_, String>(it)
            } else {
                Ok(0.0)
            }
        };
        let scrolled = number(0, Metric::ScrollHeight)?;
        frame.height = if scrolled > HEIGHT { scrolled } else { number(first, Metric::OffsetHeight)? };
        for (id, wire) in (first..).zip(nodes).skip(2).filter(|_| has_shapes) {
            let Ok(Finding::Rects(rects)) = self.ask(Question::Rects(id)) else { continue };
            frame.shapes.extend(shapes(wire, &rects, past.iter().any(|(node, _)| *node == id)));
        }
        let mut named: Vec<_> = past
            .iter()
            .map(|(node, by)| format!("{} by {}", describe(nodes[(node - first) as usize]), by.ceil()))
            .collect();
        named.dedup();
        let more =
            named.len().checked_sub(MOST_NAMED + 1).map(|more| format!(" and {} more", more + 1)).unwrap_or_default();
        named.truncate(MOST_NAMED);
        let past =
            if named.is_empty() { String::new() } else { format!(", past the width: {}{more}", named.join(", ")) };
        Ok(format!("{} high{past}", frame.height.round()))
    }
}

fn shapes(wire: &Wire, rects: &[Rect], runs_past: bool) -> Vec<Shape> {
    let kind = match wire {
        Wire::Text(_) => ShapeKind::Text,
        Wire::Placeholder => ShapeKind::Placeholder,
        Wire::Element(Element { tag, children, .. }) => match &**tag {
            "button" | "a" => ShapeKind::Button,
            "img" | "svg" | "video" | "canvas" => ShapeKind::Picture,
            tag if FIELDS.contains(&tag) => ShapeKind::Field,
            _ if !runs_past && !children.is_empty() && children.iter().all(|it| !matches!(it, Wire::Element(_))) => {
                return Vec::new();
            }
            _ => ShapeKind::Box,
        },
    };
    // The words of a text are shared out among its lines by their widths.
    let text = if kind == ShapeKind::Text { wire.text() } else { String::new() };
    let (mut words, total) = (text.split_whitespace().peekable(), rects.iter().map(|it| it.width).sum::<f32>());
    let length = text.split_whitespace().map(|word| word.len() + 1).sum::<usize>() as f32;
    let (mut reached, mut used) = (0.0, 0.0);
    let shape = |rect: &Rect| {
        reached += rect.width / total * length;
        let mut line = Vec::new();
        while let Some(word) = words.next_if(|word| used + word.len() as f32 / 2.0 <= reached) {
            used += word.len() as f32 + 1.0;
            line.push(word);
        }
        Shape { kind, rect: *rect, text: line.join(" "), runs_past }
    };
    rects.iter().filter(|rect| rect.width > 0.0 && rect.height > 0.0).map(shape).collect()
}
