//! Writes a Vue template as a JavaScript expression, with each element and attribute on the line that it had.

use serde_json::Value;

use super::jsx::decoded;
use super::markup::{Markup, Scanner, Tag};

struct Writer {
    out: String,
    line: usize,
}

impl Scanner<'_> {
    pub fn template(&mut self) -> String {
        let mut writer = Writer { out: String::new(), line: self.line() };
        writer.children(&self.children());
        writer.out
    }
}

fn camel(name: &str, starts_high: bool) -> String {
    let word = |(index, word): (usize, &str)| match word.split_at_checked(1) {
        Some((first, rest)) if index > 0 || starts_high => first.to_uppercase() + rest,
        _ => word.to_owned(),
    };
    name.split('-').enumerate().map(word).collect()
}

fn is_component(tag: &Tag) -> bool {
    tag.name.contains('-') || tag.name.starts_with(char::is_uppercase)
}

/// The name of the slot that an element fills, and the pattern of its props.
fn slot<'t>(tag: &Tag<'t>) -> Option<(&'t str, &'t str)> {
    tag.attributes.iter().find_map(|(name, value, _)| {
        let name = name.strip_prefix('#').or(name.strip_prefix("v-slot"))?.trim_start_matches(':');
        Some((if name.is_empty() { "default" } else { name }, *value))
    })
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.line += text.matches('\n').count();
        self.out += text;
    }

    fn reach(&mut self, line: usize) {
        self.write(&"\n".repeat(line.saturating_sub(self.line)));
    }

    fn children(&mut self, children: &[Markup]) {
        self.write("[");
        let mut is_in_chain = false;
        for (index, child) in children.iter().enumerate() {
            let directive = |name| if let Markup::Element(tag, _) = child { tag.attribute(name) } else { None };
            let is_edge = index == 0 || index + 1 == children.len();
            if matches!(child, Markup::Text(text) if text.trim().is_empty() && (is_edge || is_in_chain || text.contains('\n')))
            {
                continue;
            }
            if is_in_chain && directive("v-else").or(directive("v-else-if")).is_none() {
                self.write("null,");
            }
            let test = directive("v-if").or(directive("v-else-if"));
            is_in_chain = test.is_some();
            if let Some(test) = test {
                self.write(&format!("({}) ? ", decoded(test)));
            }
            match child {
                Markup::Value(value) => self.write(&format!("({})", decoded(value))),
                Markup::Element(tag, inner) => self.repeated(tag, inner),
                Markup::Text(text) => {
                    let space = |has: bool| if has { " " } else { "" };
                    let before = space(index > 0 && text.starts_with(char::is_whitespace));
                    let after = space(index + 1 < children.len() && text.ends_with(char::is_whitespace));
                    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
                    let text = if words.is_empty() { " ".to_owned() } else { format!("{before}{words}{after}") };
                    self.write(&Value::from(decoded(&text)).to_string());
                }
            }
            self.write(if is_in_chain { " : " } else { "," });
        }
        self.write(if is_in_chain { "null]" } else { "]" });
    }

    fn repeated(&mut self, tag: &Tag, inner: &[Markup]) {
        let each = tag.attribute("v-for").and_then(|it| it.split_once(" in ").or(it.split_once(" of ")));
        let Some((names, list)) = each else { return self.element(tag, inner) };
        self.write(&format!("({list}).map(({}) => ", names.trim().trim_start_matches('(').trim_end_matches(')')));
        self.element(tag, inner);
        self.write(")");
    }

    fn element(&mut self, tag: &Tag, inner: &[Markup]) {
        self.reach(tag.line);
        if tag.name == "template" && slot(tag).is_none() {
            return self.children(inner);
        }
        let name = match tag.name {
            "slot" => "$slot".to_owned(),
            "template" => "$fill".to_owned(),
            _ if is_component(tag) => camel(tag.name, true),
            name => name.to_owned(),
        };
        self.write(&format!("<{name}"));
        for (name, value, line) in &tag.attributes {
            self.reach(*line);
            self.attribute(tag, name, &decoded(value));
        }
        let (filled, props) = slot(tag).unwrap_or_default();
        if tag.name == "template" {
            self.write(&format!(" name={{{}}}", key(filled, |name| name.to_owned())));
        }
        self.write(&if props.is_empty() { ">{".to_owned() } else { format!(">{{({props}) => ") });
        self.children(inner);
        self.write(&format!("}}</{name}>"));
    }

    fn attribute(&mut self, tag: &Tag, name: &str, value: &str) {
        let prop = |name: &str| {
            if is_component(tag) && !name.starts_with("aria-") { camel(name, false) } else { name.to_owned() }
        };
        let mut set = |key: String, value: String| self.write(&format!(" {{...{{[{key}]: {value}}}}}"));
        let quoted = |name: &str| Value::from(name).to_string();
        if let Some(event) = name.strip_prefix('@').or(name.strip_prefix("v-on:")) {
            let is_path = value.trim().chars().all(|letter| letter.is_alphanumeric() || "_$.".contains(letter));
            let is_function = value.split_once("=>").is_some_and(|(head, _)| {
                !head.trim().trim_start_matches("async").trim_start().trim_start_matches('(').contains(['(', '='])
            });
            let is_value = !value.trim().is_empty() && (is_path || is_function);
            let listener = if is_value { format!("({value})") } else { format!("($event) => {{{value}}}") };
            set(key(event, |event| format!("on{}", camel(event, true))), listener);
        } else if let Some(name) = name.strip_prefix(':').or(name.strip_prefix("v-bind:")) {
            let value = if value.is_empty() { camel(name, false) } else { format!("({value})") };
            // A bound class or style adds to the plain one.
            let value = match tag.attribute(name).filter(|_| matches!(name, "class" | "style")) {
                Some(plain) => format!("[{}, {value}]", quoted(plain)),
                None => value,
            };
            set(key(name, prop), value);
        } else if let Some(rest) = name.strip_prefix("v-model") {
            let (model, modifiers) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
            let model = model.strip_prefix(':').map_or("modelValue".to_owned(), |it| camel(it, false));
            let (shown, event, read) = match tag.attribute("type") {
                _ if is_component(tag) => (model.as_str(), format!("onUpdate:{model}"), ""),
                Some("checkbox") => ("checked", "onChange".to_owned(), ".target.checked"),
                _ => ("modelValue", "onInput".to_owned(), ".target.value"),
            };
            set(quoted(shown), format!("({value})"));
            set(quoted(&format!("{event}.model{modifiers}")), format!("($event) => {{{value} = $event{read}}}"));
        } else if name == "v-bind" {
            self.write(&format!(" {{...({value})}}"));
        } else if name == "v-show" {
            set(quoted("hidden"), format!("!({value})"));
        } else if name.starts_with("v-") || name.starts_with('#') {
            if !["v-if", "v-else", "v-for", "v-slot", "#"].iter().any(|known| name.starts_with(known)) {
                set(quoted(name), if value.is_empty() { "true".to_owned() } else { format!("({value})") });
            }
        } else if tag.attribute(&format!(":{name}")).is_none() {
            set(quoted(&prop(name)), if value.is_empty() { "true".to_owned() } else { quoted(value) });
        }
    }
}

/// The expression for a directive's argument, which may be dynamic.
fn key(name: &str, spell: impl Fn(&str) -> String) -> String {
    match name.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((dynamic, modifiers)) => format!("{} + ({dynamic}) + {}", Value::from(spell("")), Value::from(modifiers)),
        None => Value::from(spell(name)).to_string(),
    }
}
