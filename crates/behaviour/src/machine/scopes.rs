//! Variables: those of functions, those at the top of a module, and imports.

use rustc_hash::FxHashMap;

use super::{Call, Closure, FactKind, Frame, Machine, Slot};
use crate::files::Target;
use crate::syntax::{Binding, Code, Kind, Source, Symbol};
use crate::term::*;

/// Where a name leads.
pub enum Origin {
    Declared(u32, Symbol, usize),
    Value(Term),
}

/// Whether a value is an array or object that this code has made itself.
pub fn is_made(value: &Term) -> bool {
    match value.op {
        Op::If => value.args[1..].iter().all(is_made),
        Op::Boxed => is_made(&value.args[0]),
        Op::Form => matches!(&*value.text, "with" | "repeated" | "so far" | "after") && is_made(&value.args[0]),
        op => matches!(op, Op::Array | Op::Object),
    }
}

/// An object with methods is taken to be changed only by them, whatever they are called.
fn is_data(value: &Term) -> bool {
    is_made(value) && !(value.op == Op::Object && value.has(UNSETTLED))
}

impl<'s> Machine<'s> {
    pub fn source(&self) -> &'s Source {
        &self.files.get(self.frames[self.call.frame].file).source
    }

    pub fn closure(&mut self, code: &'s Code) -> Term {
        let (place, binders) = (self.place(code), self.run.binders.clone());
        self.keep(Closure { code, place, frame: self.call.frame, this: None, binders })
    }

    fn keep(&mut self, closure: Closure<'s>) -> Term {
        let term = Term::placed(Op::Closure, &self.closures.len().to_string(), [], closure.place);
        self.closures.push(closure);
        term
    }

    pub fn closure_of(&self, term: &Term) -> Option<&Closure<'s>> {
        self.closures.get(term.text.parse::<usize>().ok().filter(|_| term.op == Op::Closure)?)
    }

    /// The function with a `this` of its own. Any other value stays as it is.
    pub fn bound(&mut self, function: &Term, this: &Term) -> Term {
        match self.closure_of(function).filter(|closure| closure.this.is_none()).cloned() {
            Some(closure) => self.keep(Closure { this: Some(this.clone()), ..closure }),
            None => function.clone(),
        }
    }

    pub(super) fn chain(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |frame| self.frames[*frame].parent)
    }

    pub(super) fn frame_of(&self, symbol: Symbol, from: usize) -> Option<usize> {
        self.chain(from).find(|frame| self.frames[*frame].slots.contains_key(&symbol))
    }

    /// What a variable of the functions around a closure holds.
    pub fn captured(&self, closure: &Closure, symbol: Symbol) -> Option<Term> {
        self.frame_of(symbol, closure.frame).map(|frame| self.frames[frame].slots[&symbol].value.clone())
    }

    /// The variables that the function of a view has declared, in order.
    pub fn named_values(&mut self, view: &Term) -> Vec<(String, Term)> {
        let source = &self.files.get(view.place.file).source;
        let Some(declaration) = source.body.iter().find(|code| code.at == view.place.at) else { return Vec::new() };
        let mut body = None;
        declaration.walk(&mut |code| body = body.or((code.kind == Kind::Function).then(|| &code.parts[1])));
        let mut names = Vec::new();
        let declarations = body.iter().flat_map(|body| &body.parts).filter(|code| code.kind == Kind::Declare);
        declarations.for_each(|code| code.parts[0].targets(&mut |name| names.push(name)));
        let mut value = |name: &Code| {
            let slot = self
                .frames
                .iter()
                .filter(|frame| frame.file == view.place.file)
                .find_map(|it| it.slots.get(&name.symbol))?;
            let value = slot.value.clone();
            let is_computed = matches!(self.own_member(&value, "value"), Some(super::Member::Accessor(..)));
            Some(if is_computed { self.get(&value, "value") } else { value })
        };
        names.into_iter().filter_map(|name| Some((name.text.to_string(), value(name)?))).collect()
    }

    pub fn this(&self) -> Term {
        self.chain(self.call.frame).find_map(|frame| self.frames[frame].this.clone()).unwrap_or_else(|| name("this"))
    }

    pub(super) fn new_frame(&mut self, parent: Option<usize>, file: u32, this: Option<Term>) -> usize {
        self.frames.push(Frame { parent, file, this, run: self.run.id, slots: FxHashMap::default() });
        self.frames.len() - 1
    }

    /// Evaluates code in the scope of a closure, such as the fields of a class.
    pub fn in_scope_of(&mut self, closure: &Closure<'s>, this: Option<Term>, code: &'s Code) -> Term {
        let frame = self.new_frame(Some(closure.frame), closure.place.file, this);
        let outer = std::mem::replace(&mut self.call, Call::new(frame));
        let value = self.evaluate(code);
        self.call = outer;
        value
    }

    pub(super) fn define(&mut self, symbol: Symbol, value: Term, is_parameter: bool) {
        let (guard, loops) = (self.call.guard.clone(), self.run.loops.len());
        let slot = Slot { value, guard, loops, is_parameter, is_assigned: false };
        self.frames[self.call.frame].slots.insert(symbol, slot);
    }

    /// The guard that applies to the variables of a frame.
    pub(super) fn guard_in(&self, frame: usize) -> Term {
        if frame == self.call.frame { self.call.guard.clone() } else { self.guard() }
    }

    /// A variable that outlives the run that declared it, and that can change meanwhile.
    pub(super) fn shared(&self, symbol: Symbol, value: &Term) -> Term {
        let rank = self.source().shared.get(&symbol).filter(|rank| **rank > 1);
        form(&rank.map_or("variable".to_owned(), |rank| format!("variable{rank}")), [value.clone()])
    }

    pub fn variable(&mut self, symbol: Symbol) -> Term {
        let Some(frame) = self.frame_of(symbol, self.call.frame) else {
            let value = self.top_level(self.frames[self.call.frame].file, symbol);
            return self.current(&value);
        };
        let (slot, source) = (&self.frames[frame].slots[&symbol], self.source());
        let is_shared = source.shared.contains_key(&symbol);
        if self.frames[frame].run != self.run.id {
            if is_shared || (is_data(&slot.value) && source.changed.contains(&symbol)) {
                return self.current(&self.shared(symbol, &slot.value));
            }
        } else if is_shared && !slot.is_assigned && !self.run.awaited.is_empty() && frame != self.call.frame {
            // Another function may have assigned it during the wait, as a clean-up does to a `cancelled` flag.
            return self.shared(symbol, &slot.value);
        } else if slot.is_assigned && !is_made(&slot.value) {
            return slot.value.narrowed(&self.guard_in(frame));
        }
        slot.value.clone()
    }

    /// Follows imports and exports to a declaration, or to what lies outside the project.
    pub fn origin(&mut self, file: u32, symbol: Symbol, depth: u32) -> Origin {
        self.read.insert(file);
        match self.files.get(file).source.bindings.get(&symbol) {
            Some(Binding::Declared(index)) => Origin::Declared(file, symbol, *index),
            Some(Binding::Imported(request, name)) if depth < 64 => match (self.module(file, *request), &**name) {
                (module, "*") => Origin::Value(module),
                (module, name) if module.op == Op::Module => {
                    let found = self.exported(module.place.file, name, depth + 1);
                    found.unwrap_or_else(|| Origin::Value(form("missing", [string(name)])))
                }
                (package, "default") => Origin::Value(package),
                (package, name) => Origin::Value(get(&package, name)),
            },
            _ => Origin::Value(form("undeclared", [])),
        }
    }

    pub fn exported(&mut self, file: u32, name: &str, depth: u32) -> Option<Origin> {
        self.read.insert(file);
        let file = match self.files.exporter(file, name)? {
            Target::File(file) => file,
            Target::Package(package) | Target::Asset(package, _) => {
                return Some(Origin::Value(get(&Term::leaf(Op::Import, &package), name)));
            }
        };
        Some(self.origin(file, *self.files.get(file).source.exports.get(name)?, depth))
    }

    pub fn module(&mut self, file: u32, request: usize) -> Term {
        match &self.files.get(file).targets[request] {
            Target::File(file) => {
                Term::placed(Op::Module, &self.files.get(*file).path, [], Place { file: *file, at: 0 })
            }
            Target::Package(name) | Target::Asset(name, _) => Term::leaf(Op::Import, name),
        }
    }

    pub fn top_level(&mut self, file: u32, symbol: Symbol) -> Term {
        let origin = self.origin(file, symbol, 0);
        self.value_at(origin)
    }

    pub fn value_at(&mut self, origin: Origin) -> Term {
        let (file, symbol, index) = match origin {
            Origin::Value(value) => return value,
            Origin::Declared(file, symbol, index) => (file, symbol, index),
        };
        if let Some(value) = self.top_level.get(&(file, symbol)) {
            return value.clone();
        }
        self.top_level.insert((file, symbol), form("circular", []));
        let declaration = &self.files.get(file).source.body[index];
        self.as_owner("", |machine| machine.apart(|machine| machine.declare_top_level(file, declaration)));
        self.top_level[&(file, symbol)].clone()
    }

    fn declare_top_level(&mut self, file: u32, declaration: &'s Code) {
        self.call.frame = self.new_frame(None, file, None);
        let (frame, hazards) = (self.call.frame, self.hazards.len());
        self.evaluate(declaration);
        // What runs once, at import, is no render or handler.
        self.hazards.truncate(hazards);
        let mut names = Vec::new();
        declaration.parts[0].targets(&mut |name| names.push(name));
        for name in names {
            let Some(Slot { value, .. }) = self.frames[frame].slots.remove(&name.symbol) else { continue };
            let (source, place) = (self.source(), self.place(name));
            let is_empty = match value.op {
                Op::New => value.args.len() == 1 && value.args[0].op == Op::Name,
                _ => is_made(&value) && value.args.is_empty() && source.exports.values().any(|it| *it == name.symbol),
            };
            let is_data =
                value.is_literal() || is_data(&value) || (value.op == Op::New && value.args[0].op == Op::Name);
            let is_variable =
                source.shared.contains_key(&name.symbol) || (is_data && source.changed.contains(&name.symbol));
            let value = match is_empty || is_variable {
                true => self.new_fact(&name.text, FactKind::Variable, value, place),
                false => self.as_view(name, value),
            };
            self.top_level.insert((file, name.symbol), value);
        }
    }

    /// The values that statements such as `Tabs.Panel = Panel` give to a member of a top-level name.
    pub fn static_member(&mut self, place: Place, key: &str) -> Option<Term> {
        let source = &self.files.get(place.file).source;
        let is_owner = |code: &Code| match source.bindings.get(&code.symbol).filter(|_| code.kind == Kind::Local) {
            Some(Binding::Declared(index)) => source.body[*index].at == place.at,
            _ => false,
        };
        let value =
            source.body.iter().filter_map(|statement| statement.parts.first()).find_map(|code| match &*code.parts {
                [target, value] if code.kind == Kind::Assign && target.kind == Kind::Member => {
                    (is_owner(&target.parts[0]) && *target.parts[1].text == *key).then_some(value)
                }
                _ => None,
            })?;
        Some(self.at_top_of(place.file, value).0)
    }

    /// Evaluates code that stands at the top of a file.
    pub fn at_top_of(&mut self, file: u32, code: &'s Code) -> (Term, Vec<Step>) {
        self.read.insert(file);
        self.apart(|machine| {
            machine.call.frame = machine.new_frame(None, file, None);
            machine.evaluate(code)
        })
    }
}
