//! A page in one setting as plain HTML, with a placeholder for each value that only running it would give.

use super::scenes::Setting;
use crate::machine::is_among;
use crate::states::LINKS;
use crate::term::*;

const PLACEHOLDER: &str = "Lorem ipsum";
/// How many items stand for a list, and for each list inside one of them.
const ITEMS: [usize; 3] = [3, 2, 1];
const UNITLESS: &str =
    "flex flexGrow flexShrink fontWeight lineHeight opacity order zIndex zoom aspectRatio gridRow gridColumn scale";
/// Components of libraries that show nothing where they stand.
const UNSEEN: &str = "Navigate Redirect Head head next/head Helmet Portal Teleport Toaster ScrollRestoration";

#[derive(Clone, Hash)]
pub enum Wire {
    Text(String),
    Placeholder,
    Element(Element),
}

#[derive(Clone, Default, Hash)]
pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// Each class that a CSS module gives, with that module's name and the file that imports it.
    pub scoped: Vec<(u32, String, String)>,
    pub children: Vec<Wire>,
}

impl Wire {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Placeholder => PLACEHOLDER.to_owned(),
            Self::Element(element) => element.children.iter().map(Self::text).collect(),
        }
    }
}

pub fn wires(tree: &Term, setting: &Setting) -> Vec<Wire> {
    let mut found = Vec::new();
    Drawing { setting, lists: 0 }.add(tree, &mut found);
    found
}

fn kebab(name: &str) -> String {
    name.chars()
        .flat_map(|it| it.is_ascii_uppercase().then_some('-').into_iter().chain([it.to_ascii_lowercase()]))
        .collect()
}

struct Drawing<'d> {
    setting: &'d Setting<'d>,
    lists: usize,
}

impl Drawing<'_> {
    fn add(&mut self, term: &Term, found: &mut Vec<Wire>) {
        if term.op == Op::If {
            let shown = children(term).into_iter().filter(|(guard, _)| self.setting.resolve(guard).is_true());
            return shown.collect::<Vec<_>>().iter().for_each(|(_, child)| self.add(child, found));
        }
        let term = self.setting.resolve(term);
        match (term.op, &*term.args) {
            (Op::Keyword | Op::Handler, _) => {}
            (Op::String | Op::Number, _) => match found.last_mut() {
                Some(Wire::Text(text)) => *text += &term.text,
                _ => found.push(Wire::Text(term.text.to_string())),
            },
            (Op::Array | Op::Spread | Op::Concat, items) => items.iter().for_each(|item| self.add(item, found)),
            (Op::Element, [tag, _]) => self.element(&self.setting.resolve(tag), &term, found),
            (Op::Per, [item]) => {
                let count = ITEMS[self.lists.min(ITEMS.len() - 1)];
                self.lists += 1;
                (0..count).for_each(|_| self.add(item, found));
                self.lists -= 1;
            }
            (Op::Lambda, _) => returned(&term).iter().for_each(|value| self.add(value, found)),
            (Op::Call, [_, inner, ..]) if inner.has(HAS_ELEMENT) => self.add(inner, found),
            _ => found.push(Wire::Placeholder),
        }
    }

    fn element(&mut self, tag: &Term, term: &Term, found: &mut Vec<Wire>) {
        let (props, inner) = props_of(term);
        let mut element = Element::default();
        let mut pending: Vec<_> = props.args.iter().rev().cloned().collect();
        while let Some(entry) = pending.pop() {
            match (entry.args[0].as_str(), entry.args.get(1)) {
                (Some(key), Some(value)) => self.attribute(key, value, term.place, &mut element),
                _ => pending.extend(
                    Some(self.setting.resolve(&entry.args[0]))
                        .filter(|it| it.op == Op::Object)
                        .iter()
                        .flat_map(|it| it.args.to_vec()),
                ),
            }
        }
        element.tag = match tag.as_str().unwrap_or(tag.last_name()) {
            name if is_among(UNSEEN, name) => return,
            // The root layout of a framework draws the document, which is there already.
            "html" | "body" => "div".to_owned(),
            name if tag.op == Op::String && !name.starts_with('$') => name.to_owned(),
            name if LINKS.contains(&name) => "a".to_owned(),
            name @ ("Button" | "Input" | "Select" | "Textarea" | "Form" | "Label") => name.to_lowercase(),
            // Nothing is known of what another library draws, so only what it is given shows.
            _ if element.scoped.is_empty()
                && element.attributes.iter().all(|(key, _)| key != "class" && key != "style") =>
            {
                return self.add(&inner, found);
            }
            _ => "div".to_owned(),
        };
        self.add(&inner, &mut element.children);
        found.push(Wire::Element(element));
    }

    fn attribute(&self, key: &str, value: &Term, place: Place, element: &mut Element) {
        let (mut words, value) = (Vec::new(), self.setting.resolve(value));
        let (key, text) = match key {
            "class" | "className" | "classList" => {
                self.classes(&value, place, &mut words, element);
                ("class", words.concat())
            }
            "style" => (key, self.style(&value)),
            "to" | "href" => ("href", "#".to_owned()),
            // What would have to be loaded is left out, so that every machine has the same.
            "src" | "srcSet" | "key" | "ref" => return,
            _ if value.is_true() && !key.contains('-') => (key, String::new()),
            _ if matches!(value.op, Op::String | Op::Number) || (value.is_condition && key.contains('-')) => {
                (key, value.text.to_string())
            }
            _ => return,
        };
        let key = if key == "viewBox" { key.to_owned() } else { key.to_lowercase() };
        element.attributes.retain(|(known, _)| *known != key);
        element.attributes.push((key, text));
    }

    /// Reads classes as `clsx` and Vue do: every string, and each key whose value is truthy.
    fn classes(&self, value: &Term, place: Place, words: &mut Vec<String>, element: &mut Element) {
        let value = self.setting.resolve(value);
        match (value.op, &*value.args) {
            (Op::String, _) => words.push(value.text.to_string()),
            (Op::Concat, pieces) => pieces.iter().for_each(|piece| self.classes(piece, place, words, element)),
            (Op::Import, _) => element.scoped.extend(
                value.text.split_once('#').map(|(sheet, name)| (place.file, sheet.to_owned(), name.to_owned())),
            ),
            (Op::Member, [object, _]) if matches!(value.last_name(), "join" | "filter") => {
                self.classes(object, place, words, element)
            }
            (Op::Property, [key, holds]) if self.setting.resolve(&truthy(holds)).is_true() => {
                self.classes(key, place, words, element)
            }
            (Op::Call | Op::Array | Op::Object | Op::Spread, parts) => {
                for part in parts {
                    self.classes(part, place, words, element);
                    words.push(" ".to_owned());
                }
            }
            _ => {}
        }
    }

    fn style(&self, value: &Term) -> String {
        let value = self.setting.resolve(value);
        match (value.op, &*value.args) {
            (Op::String, _) => format!("{};", value.text),
            (Op::Array | Op::Object | Op::Spread, parts) => parts.iter().map(|part| self.style(part)).collect(),
            (Op::Property, [key, value]) => {
                let value = self.setting.resolve(value);
                let value = if value.op == Op::Concat {
                    concat(value.args.iter().map(|it| self.setting.resolve(it)))
                } else {
                    value
                };
                let has_unit = value.op == Op::Number && !key.text.starts_with("--") && !is_among(UNITLESS, &key.text);
                let name = if key.text.starts_with("--") { key.text.to_string() } else { kebab(&key.text) };
                match value.op {
                    Op::String | Op::Number => format!("{name}:{}{};", value.text, if has_unit { "px" } else { "" }),
                    _ => String::new(),
                }
            }
            _ => String::new(),
        }
    }
}
