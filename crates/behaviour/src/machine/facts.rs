//! Facts: whatever keeps its value from one run to the next. Declares, reads and writes them.

use super::Machine;
use crate::syntax::{Code, Kind};
use crate::term::*;
use greenroom_protocol::EntryKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    /// React's state: a write is seen only by the next render.
    State,
    Ref,
    Signal,
    Store,
    Context,
    /// A variable of a module.
    Variable,
    /// What a Vue or class component keeps, which other components can reach into.
    Field,
}

impl FactKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Ref => "ref",
            Self::Signal => "signal",
            Self::Store => "store",
            Self::Context => "context",
            Self::Variable => "variable",
            Self::Field => "field",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub term: Term,
    pub kind: FactKind,
    pub initial: Term,
    pub place: Place,
    /// The view that owns it, if one does.
    pub view: Option<Place>,
    /// The file of its owner.
    pub home: u32,
    /// While its view is on the page.
    pub mounted: Term,
    /// Whether it keeps its value when the user goes to another page.
    pub outlives_page: bool,
}

/// The name that a declaration gives to a value, or to the first part of it.
fn declared_name(code: &Code) -> Option<&str> {
    match code.kind {
        Kind::Local | Kind::String => Some(&code.text),
        Kind::Array => code.parts.iter().find_map(declared_name),
        Kind::Default | Kind::Property => declared_name(&code.parts[0]),
        Kind::Member => declared_name(&code.parts[1]),
        _ => None,
    }
}

impl Machine<'_> {
    /// The name of the variable that is being declared. Inside a hook, those of its callers come before it.
    pub fn declared_name(&self, otherwise: &str) -> String {
        let mut names: Vec<_> = self.declaring.iter().filter_map(|code| declared_name(code)).collect();
        names.dedup();
        if names.is_empty() { otherwise.to_owned() } else { names.join(".") }
    }

    pub fn declare_fact(&mut self, kind: FactKind, initial: Term, place: Place) -> Term {
        self.new_fact(&self.declared_name(kind.word()), kind, initial, place)
    }

    pub fn new_fact(&mut self, name: &str, kind: FactKind, initial: Term, place: Place) -> Term {
        let full = if self.owner.is_empty() { name.to_owned() } else { format!("{}.{name}", self.owner) };
        let view = self.owning_view().map(|view| view.place);
        let mounted = if view.is_some() { self.run.outer.clone() } else { boolean(true) };
        let outlives_page = view.is_none() || !self.frameworks.composition.routing.is_innermost();
        let home = view.unwrap_or(place).file;
        let term = Term::leaf(Op::Fact, &self.names.fresh(EntryKind::Fact, home, &full));
        self.fact_numbers.insert(term.hash, self.facts.len());
        self.facts.push(Fact { term: term.clone(), kind, initial, place, view, home, mounted, outlives_page });
        term
    }

    pub fn fact(&self, term: &Term) -> Option<&Fact> {
        self.fact_numbers.get(&term.hash).map(|number| &self.facts[*number])
    }

    /// What a fact or member holds now: what this run wrote to it, or else what it held when the run began.
    pub fn current(&self, target: &Term) -> Term {
        let written = self.run.written.iter().find(|(known, _)| known == target);
        written.map_or_else(|| target.clone(), |(_, value)| value.narrowed(&self.guard()))
    }

    /// What an updater function is given. Once time has passed, that is not what the render saw.
    pub fn latest(&self, fact: &Term) -> Term {
        let value = self.current(fact);
        match self.run.is_late && self.fact(fact).is_some_and(|it| it.kind == FactKind::State) {
            true => value.map(&mut |leaf| if leaf == fact { form("latest", [fact.clone()]) } else { leaf.clone() }),
            false => value,
        }
    }

    pub fn write(&mut self, target: &Term, value: Term, place: Place) {
        let is_batched = self.fact(target).is_some_and(|fact| fact.kind == FactKind::State);
        self.emit(Op::Write, if is_batched { "batched" } else { "" }, [target.clone(), value.clone()], place);
        let (guard, value) = (self.guard(), if self.run.loops.is_empty() { value } else { form("repeated", [value]) });
        let written = &mut self.run.written;
        match written.iter_mut().find(|(known, _)| known == target) {
            Some((_, old)) => *old = choose(&guard, &value, old),
            None => written.push((target.clone(), choose(&guard, &value, target))),
        }
    }
}
