//! Closures, and the variables of the functions around them.

use rustc_hash::FxHashMap;

use super::{Call, Closure, Frame, Machine, Slot};
use crate::syntax::{Code, Kind, Source, Symbol};
use crate::term::*;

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
pub fn is_data(value: &Term) -> bool {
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
}
