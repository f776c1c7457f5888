//! Writes terms much as JavaScript would. The baseline is compared as text, so terms that differ must read
//! differently. A long one goes by a name such as `@parse`, which is defined below the entry; where there is no room
//! for that, it is cut short and ends in its hash.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{HAS_ELEMENT, Op, Term, not, nullish, returned, truthy, undefined};

const LONGEST: usize = 160;
const LONGEST_CONDITION: usize = 400;
const KEPT: usize = 120;
/// Nobody would read a value of more nodes than this, and writing it out takes longer than finding it did.
const HEAVIEST: u32 = 10_000;

// How tightly a text binds.
const LOOSE: u8 = 0;
pub const OR: u8 = 1;
pub const AND: u8 = 2;
pub const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;
pub const UNARY: u8 = 6;
pub const TIGHT: u8 = 7;

#[derive(Clone)]
pub struct Text {
    pub text: Rc<str>,
    binding: u8,
}

impl Text {
    pub fn new(text: String, binding: u8) -> Self {
        Self { text: text.into(), binding }
    }

    pub fn at_least(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.to_string() }
    }
}

pub struct Printer<'p> {
    /// Its own facts go by their short names.
    owner: &'p str,
    /// The names of handlers, by their hashes.
    handlers: &'p FxHashMap<u64, String>,
    /// Whether a library's hook goes by its name alone. What it is given has an entry of its own.
    pub is_brief: bool,
    pub(super) done: FxHashMap<u64, Text>,
    /// The terms that go by names, while an entry is being written.
    pub(super) definitions: Option<Vec<(Term, String)>>,
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// What tells one call of a hook from another, as a query's key does.
fn first_string(term: &Term) -> Option<&str> {
    match term.op {
        Op::Array | Op::Object | Op::Concat => term.args.iter().find_map(first_string),
        Op::Property => first_string(&term.args[1]),
        _ => term.as_str(),
    }
}

pub fn is_identifier(text: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || "_$#".contains(letter);
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_letter)
}

impl<'p> Printer<'p> {
    pub fn new(owner: &'p str, handlers: &'p FxHashMap<u64, String>) -> Self {
        Self { owner, handlers, is_brief: false, done: FxHashMap::default(), definitions: None }
    }

    pub fn print(&mut self, term: &Term) -> Rc<str> {
        self.text(term).text
    }

    pub(super) fn text(&mut self, term: &Term) -> Text {
        if let Some(known) = self.done.get(&term.hash) {
            return known.clone();
        }
        if let Some((_, name)) = self.definitions.iter().flatten().find(|(known, _)| known == term) {
            return Text::new(name.clone(), TIGHT);
        }
        let is_value =
            matches!(term.op, Op::Call | Op::Form | Op::Boxed | Op::Object | Op::Array | Op::Concat | Op::Lambda);
        if is_value && term.weight > HEAVIEST && !term.has(HAS_ELEMENT) {
            let name = if term.op == Op::Form { &term.text } else { term.callee_name() };
            return Text::new(format!("‹{name}… #{:08x}›", term.hash >> 32), TIGHT);
        }
        let mut text = self.spell(term);
        let is_part = matches!(
            term.op,
            Op::Property
                | Op::Spread
                | Op::Guarded
                | Op::Each
                | Op::Do
                | Op::Await
                | Op::Write
                | Op::Return
                | Op::String
        );
        if text.text.len() > if term.is_condition || is_part { LONGEST_CONDITION } else { LONGEST } {
            if let Some(name) = (!is_part).then(|| self.define(term)).flatten() {
                return name;
            }
            let kept = &text.text[..text.text.floor_char_boundary(KEPT)];
            text = Text::new(format!("‹{} … #{:08x}›", kept.trim_start_matches('‹'), term.hash >> 32), TIGHT);
        }
        self.done.insert(term.hash, text.clone());
        text
    }

    fn list(&mut self, terms: &[Term], separator: &str) -> String {
        terms.iter().map(|term| self.print(term)).collect::<Vec<_>>().join(separator)
    }

    fn tight(&mut self, term: &Term) -> String {
        self.text(term).at_least(TIGHT)
    }

    pub(super) fn spell(&mut self, term: &Term) -> Text {
        let (text, tight) = (&*term.text, |text| Text::new(text, TIGHT));
        let loose = |text| Text::new(text, LOOSE);
        match (term.op, &*term.args) {
            (Op::String, _) => tight(quoted(text)),
            (Op::Import, _) => {
                let unscoped = text.strip_prefix('@').and_then(|it| it.split_once('/')).map_or(text, |(_, name)| name);
                tight(unscoped.replace('#', "."))
            }
            (Op::Fact, _) => {
                tight(text.strip_prefix(self.owner).and_then(|it| it.strip_prefix('.')).unwrap_or(text).to_owned())
            }
            (Op::Member, [object, key]) => tight(match key.as_str().filter(|key| is_identifier(key)) {
                Some(key) => format!("{}.{key}", self.operand(object).at_least(TIGHT)),
                None => format!("{}[{}]", self.operand(object).at_least(TIGHT), self.print(key)),
            }),
            (Op::Call, [_, arguments @ ..]) if self.is_brief && crate::frameworks::is_hook(term.callee_name()) => {
                let key = arguments.iter().find_map(first_string).map(quoted);
                tight(format!("{}({})", term.callee_name(), key.unwrap_or_default()))
            }
            (Op::Call | Op::New, [callee, arguments @ ..]) => {
                let keyword = if term.op == Op::New { "new " } else { "" };
                tight(format!("{keyword}{}({})", self.tight(callee), self.list(arguments, ", ")))
            }
            (Op::Unary, [value]) => {
                let space = if text.len() > 1 { " " } else { "" };
                Text::new(format!("{text}{space}{}", self.tight(value)), UNARY)
            }
            (Op::Binary, [a, b]) => {
                let binding = match text {
                    "+" | "-" => SUM,
                    "*" | "/" | "%" => PRODUCT,
                    _ => COMPARISON,
                };
                let (a, b) = (self.text(a).at_least(binding.max(SUM)), self.text(b).at_least(binding + 1));
                Text::new(format!("{a} {text} {b}"), binding)
            }
            (Op::Concat, pieces) => {
                let mut piece = |piece: &Term| match piece.as_str().map(quoted) {
                    Some(text) => text[1..text.len() - 1].replace("\\\"", "\"").replace("${", "\\${"),
                    None => format!("${{{}}}", self.print(piece)),
                };
                tight(format!("`{}`", pieces.iter().map(&mut piece).collect::<String>()))
            }
            (Op::Array, items) => tight(format!("[{}]", self.list(items, ", "))),
            (Op::Object, []) => tight("{}".to_owned()),
            (Op::Object, entries) => tight(format!("{{ {} }}", self.list(entries, ", "))),
            (Op::Property, [key, value]) => loose(match key.as_str() {
                Some(key) if is_identifier(key) => format!("{key}: {}", self.print(value)),
                Some(_) => format!("{}: {}", self.print(key), self.print(value)),
                None => format!("[{}]: {}", self.print(key), self.print(value)),
            }),
            (Op::Spread, [value]) => loose(format!("...{}", self.tight(value))),
            (Op::If, _) if term.is_condition => self.sum(term),
            (Op::If, _) => self.choice(term),
            (Op::Equal | Op::Less, _) => self.literal(term, true),
            (Op::Boxed, [inner]) => tight(format!("({})", self.print(inner))),
            (Op::Element, [tag, props]) => tight(format!("<{} {}>", self.tag(tag), self.print(props))),
            (Op::Per, [value]) => loose(format!("{text} => {}", self.print(value))),
            (Op::Form, []) => tight(text.to_owned()),
            (Op::Form, args) => tight(format!("{text}({})", self.list(args, ", "))),
            (Op::Opaque, []) => tight(format!("‹{text}›")),
            (Op::Opaque, args) => tight(format!("‹{text}›({})", self.list(args, ", "))),
            (Op::Handler, [lambda]) => match self.handlers.get(&term.hash) {
                Some(name) => tight(format!("→{name}")),
                None => self.text(lambda),
            },
            (Op::Lambda, [body]) => loose(match returned(term) {
                Some(value) => format!("{text} => {}", self.print(&value)),
                None => format!("{text} => {}", self.print(body)),
            }),
            (Op::Steps, []) => tight("{}".to_owned()),
            (Op::Steps, steps) => tight(format!("{{ {} }}", self.list(steps, "; "))),
            (Op::Guarded, [guard, step]) if guard.is_true() => self.text(step),
            (Op::Guarded, [guard, step]) => loose(format!("if {}: {}", self.print(guard), self.print(step))),
            (Op::Write, [target, value]) => loose(format!("{} := {}", self.print(target), self.print(value))),
            (Op::Do, [call]) => loose(format!("{text} {}", self.spell(call).text)),
            (Op::Await, [call]) if !matches!(text, "" | "call") => {
                loose(format!("await {text} {}", self.spell(call).text))
            }
            (Op::Await, [value]) => loose(format!("await {}", self.spell(value).text)),
            (Op::Throw, [error]) => loose(format!("throw {}", self.print(error))),
            (Op::Return, [value]) => loose(format!("return {}", self.print(value))),
            (Op::Begin, _) => loose("start, without waiting:".to_owned()),
            (Op::End, [error]) if *error == undefined() => loose("meanwhile:".to_owned()),
            (Op::End, [error]) => loose(format!("reject with {}; meanwhile:", self.print(error))),
            (Op::Join, _) => loose("await what was started".to_owned()),
            (Op::Each, [header, step]) if header.is(Op::Form, "for each") => loose(format!(
                "for {} of {}: {}",
                self.print(&header.args[0]),
                self.operand(&header.args[1]).text,
                self.print(step)
            )),
            (Op::Each, [header, step]) => loose(format!("{}: {}", self.print(header), self.print(step))),
            _ => tight(text.to_owned()),
        }
    }

    pub(super) fn tag(&mut self, tag: &Term) -> String {
        tag.as_str().map_or_else(|| self.tight(tag), str::to_owned)
    }

    fn choice(&mut self, term: &Term) -> Text {
        let mut cases = term.cases();
        if let [a, b] = &cases[..] {
            for ((guard, first), (_, second)) in [(a, b), (b, a)] {
                let operator = match () {
                    _ if *guard == truthy(first) => "||",
                    _ if *guard == not(&truthy(first)) => "&&",
                    _ if *guard == not(&nullish(first)) => "??",
                    _ => continue,
                };
                let [first, second] = [first, second].map(|it| self.text(it).at_least(COMPARISON));
                return Text::new(format!("{first} {operator} {second}"), OR);
            }
        }
        // The shortest tests come first, and each later one says only what those before it leave open.
        cases.sort_by_cached_key(|(guard, _)| {
            let test = self.print(guard);
            (test.matches("!=").count(), test.len(), test)
        });
        let (mut text, mut open) = (String::new(), super::boolean(true));
        for (index, (guard, value)) in cases.iter().enumerate() {
            let value = self.text(value).at_least(OR);
            if index + 1 == cases.len() {
                text += &value;
            } else {
                text += &format!("{} ? {value} : ", self.print(&guard.narrowed(&open)));
                open = super::and(&open, &not(guard));
            }
        }
        Text::new(text, LOOSE)
    }
}
