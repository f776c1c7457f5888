//! Reads a term as a tree of elements under their guards, and writes it.

use super::order::least_order;
use super::print::Printer;
use super::values::{concat, get, without};
use super::{HAS_ELEMENT, Op, Term, string};
use super::{and, boolean, or, returned, truthy};

/// Past this width an element has each attribute on a line of its own.
const WIDEST: usize = 110;

pub fn is_event(key: &str) -> bool {
    key.strip_prefix("on").is_some_and(|rest| rest.starts_with(|it: char| it.is_uppercase() || it == ':'))
        || matches!(key, "action" | "formAction" | "loader")
}

/// An element's props without its children, and those. Children that only a spread may bring are left to it.
pub fn props_of(element: &Term) -> (Term, Term) {
    let (props, key) = (&element.args[1], string("children"));
    match props.args.iter().any(|entry| entry.op == Op::Property && entry.args[0] == key) {
        // They are in order already, unless a spread or a computed key stands among them.
        true if props.args.iter().all(|entry| entry.args[0].op == Op::String) => {
            let (inner, others): (Vec<_>, Vec<_>) = props.args.iter().cloned().partition(|it| it.args[0] == key);
            (Term::new(Op::Object, "", others), inner[0].args[1].clone())
        }
        true => (super::object(props.args.iter().filter(|it| it.args[0] != key).cloned()), get(props, "children")),
        false => (without(props, &[]), super::undefined()),
    }
}

/// What a value shows, as a flat list of things that each have a guard.
pub fn children(value: &Term) -> Vec<(Term, Term)> {
    let mut found = Vec::new();
    flatten(value, &boolean(true), &mut found);
    // Of two things that never show together, neither comes first. So `a ? x : y` is also `!a ? y : x`.
    let are_rivals = |a: &(Term, Term), b: &(Term, Term)| and(&a.0, &b.0).is_false();
    let mut found = least_order(found, |(guard, _)| (leans_false(guard), guard.hash), are_rivals);
    found.dedup_by(|later, earlier| {
        if later.0 == earlier.0 && later.1.op == Op::String && earlier.1.op == Op::String {
            earlier.1 = concat([earlier.1.clone(), later.1.clone()]);
        } else if later.1 == earlier.1 && are_rivals(later, earlier) {
            earlier.0 = or(&earlier.0, &later.0);
        } else {
            return false;
        }
        true
    });
    found
}

/// Whether a condition holds where all of its atoms are false, as an `else` does.
pub fn leans_false(guard: &Term) -> bool {
    if guard.op == Op::If { leans_false(&guard.args[2]) } else { guard.is_true() }
}

fn flatten(value: &Term, guard: &Term, found: &mut Vec<(Term, Term)>) {
    match value.op {
        _ if guard.is_false() => {}
        Op::Keyword => {}
        Op::String if value.text.is_empty() => {}
        Op::Number => found.push((guard.clone(), string(&value.text))),
        Op::Array | Op::Concat | Op::Spread => value.args.iter().for_each(|item| flatten(item, guard, found)),
        Op::If => {
            for (own, leaf) in value.cases() {
                // What `a && b` gives where `a` is falsy shows nothing, unless it is surely the number 0.
                let is_falsy = !leaf.is_literal() && and(&own, &truthy(&leaf)).is_false();
                if !is_falsy || leaf.last_name() == "length" {
                    flatten(&leaf, &and(guard, &own), found);
                }
            }
        }
        _ => found.push((guard.clone(), value.within(guard))),
    }
}

impl Printer<'_> {
    pub fn tree(&mut self, value: &Term, depth: usize, lines: &mut Vec<String>) {
        for group in children(value).chunk_by(|a, b| a.0 == b.0) {
            let guard = &group[0].0;
            if !guard.is_true() {
                lines.push(format!("{}when {}:", "  ".repeat(depth), self.print(guard)));
            }
            group.iter().for_each(|(_, child)| self.branch(child, depth + usize::from(!guard.is_true()), lines));
        }
    }

    fn branch(&mut self, term: &Term, depth: usize, lines: &mut Vec<String>) {
        let indent = "  ".repeat(depth);
        let (heading, inner) = match (term.op, &*term.args) {
            (Op::Element, [tag, _]) => return self.element(tag, term, depth, lines),
            (Op::String, _) => return lines.push(format!("{indent}{}", self.print(term))),
            _ if !term.has(HAS_ELEMENT) => return lines.push(format!("{indent}{{{}}}", self.print(term))),
            (Op::Call, [callee, each])
                if each.op == Op::Per && term.callee_name() == "map" && callee.op == Op::Member =>
            {
                (format!("for {} of {}:", each.text, self.operand(&callee.args[0]).text), Some(each.args[0].clone()))
            }
            (Op::Lambda, _) => (format!("given {}:", term.text), returned(term)),
            (Op::Call, [callee, first, rest @ ..]) if !callee.has(HAS_ELEMENT) && first.has(HAS_ELEMENT) => {
                let others: String = rest.iter().map(|it| format!(", {}", self.print(it))).collect();
                (format!("{}(…{others}):", self.print(callee)), Some(first.clone()))
            }
            _ => (String::new(), None),
        };
        match inner {
            Some(inner) => {
                lines.push(format!("{indent}{heading}"));
                self.tree(&inner, depth + 1, lines);
            }
            None => lines.push(format!("{indent}{{{}}}", self.print(term))),
        }
    }

    fn element(&mut self, tag: &Term, element: &Term, depth: usize, lines: &mut Vec<String>) {
        let (indent, (props, inner)) = ("  ".repeat(depth), props_of(element));
        let (mut attributes, mut slots) = (Vec::new(), Vec::new());
        for entry in &props.args {
            match (entry.args[0].as_str(), entry.args.get(1)) {
                (Some(key), Some(value)) if value.has(HAS_ELEMENT) && !matches!(value.op, Op::Handler | Op::Object) => {
                    attributes.push(format!("{key}=…"));
                    slots.push((key, value));
                }
                (Some(key), Some(value)) => attributes.push(match value.op {
                    _ if value.is_true() => key.to_owned(),
                    Op::String | Op::Handler => format!("{key}={}", self.print(value)),
                    _ => format!("{key}={{{}}}", self.print(value)),
                }),
                _ => attributes.push(format!("{{{}}}", self.print(entry))),
            }
        }
        let (tag, inline) = (self.tag(tag), attributes.iter().map(|it| format!(" {it}")).collect::<String>());
        if attributes.len() < 2 || inline.len() <= WIDEST {
            lines.push(format!("{indent}<{tag}{inline}>"));
        } else {
            lines.push(format!("{indent}<{tag}"));
            lines.extend(attributes.iter().map(|attribute| format!("{indent}    {attribute}")));
            lines.push(format!("{indent}>"));
        }
        for (key, value) in slots {
            lines.push(format!("{indent}  {key}:"));
            self.tree(value, depth + 2, lines);
        }
        self.tree(&inner, depth + 1, lines);
    }
}
