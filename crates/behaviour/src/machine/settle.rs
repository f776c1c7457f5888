//! Settles a term: each function left in it is called with symbolic arguments, and replaced by its paths.

use rustc_hash::FxHashMap;

use super::{Machine, is_among};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// These ignore what their callbacks return.
const CALL_AND_FORGET: &str = "setTimeout setInterval requestAnimationFrame queueMicrotask addEventListener \
    removeEventListener subscribe on off once nextTick $nextTick onCleanup onUnmounted onBeforeUnmount Promise";

/// Why a function is called, which decides what its parameters are named and whether its value matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Event,
    Effect,
    Route,
    Action,
    /// A callback whose value is ignored.
    Listener,
    Callback,
}

#[derive(Default)]
pub struct Settling {
    pub done: FxHashMap<(u64, Option<Role>, bool), Term>,
    pub open: Vec<Term>,
    pub evaluated: u32,
    /// Inside a handler, a function is a part of that handler.
    pub is_in_handler: bool,
}

impl<'s> Machine<'s> {
    pub fn is_function(&self, term: &Term) -> bool {
        self.closure_of(term).is_some_and(|it| it.code.kind == Kind::Function) || self.native_arity(term).is_some()
    }

    pub fn settle(&mut self, term: &Term) -> Term {
        if !term.has(UNSETTLED) {
            return term.clone();
        }
        let key = (term.hash, None, self.settling.is_in_handler);
        if let Some(known) = self.settling.done.get(&key) {
            return known.clone();
        }
        let settled = match (term.op, &*term.args) {
            _ if self.is_function(term) => self.lambda(term, Role::Callback),
            (Op::Closure, _) => self.class_term(term),
            (Op::Module, _) => self.opaque(term, "module"),
            (Op::View, _) => Term::placed(Op::View, &term.text, [], term.place),
            (Op::Promise, [value, ..]) => self.settle(value),
            (Op::Instance, _) => self.settle(&self.instance(term).map_or_else(undefined, |it| it.shown.clone())),
            (Op::Native, args) => form(&term.text, args.iter().map(|arg| self.settle(arg)).collect::<Vec<_>>()),
            (Op::Property, [key, value]) if !self.settling.is_in_handler && key.op == Op::String => {
                term.with_args(vec![key.clone(), self.settle_member(&key.text, value)])
            }
            (Op::Call | Op::New, args) if is_among(CALL_AND_FORGET, term.callee_name()) => {
                let mut settle = |arg: &Term| {
                    if self.is_function(arg) { self.lambda(arg, Role::Listener) } else { self.settle(arg) }
                };
                term.with_args(args.iter().map(&mut settle).collect())
            }
            (_, args) => term.with_args(args.iter().map(|arg| self.settle(arg)).collect()),
        };
        self.settling.done.insert(key, settled.clone());
        settled
    }

    /// Among the dependencies of an effect, a function is not described again.
    pub fn settle_trigger(&mut self, trigger: &Term) -> Term {
        match trigger.op {
            Op::Closure | Op::Native => name("a function"),
            _ => self.settle(trigger),
        }
    }

    /// A function in a prop or an option is a handler if its key is an event's, or if it does something.
    fn settle_member(&mut self, key: &str, value: &Term) -> Term {
        match value.op {
            Op::If => {
                let branches = [&value.args[1], &value.args[2]].map(|branch| self.settle_member(key, branch));
                choose(&truthy(&self.settle(&value.args[0])), &branches[0], &branches[1])
            }
            // As in `onSubmit={handleSubmit(save)}`.
            Op::Call if is_event(key) => {
                value.with_args(value.args.iter().map(|arg| self.settle_member(key, arg)).collect())
            }
            _ if !self.is_function(value) => self.settle(value),
            _ if is_event(key) => self.handler(value, if key.starts_with("on") { Role::Event } else { Role::Action }),
            _ => {
                let lambda = self.lambda(value, Role::Callback);
                let acts = || {
                    paths(&lambda)
                        .iter()
                        .flatten()
                        .any(|step| step.action.op != Op::Return && !step.action.is(Op::Do, "call"))
                };
                let is_handler = lambda.has(HAS_EFFECT) && !lambda.has(HAS_ELEMENT) && acts();
                if is_handler { self.handler(value, Role::Action) } else { lambda }
            }
        }
    }

    pub fn handler(&mut self, function: &Term, role: Role) -> Term {
        let outer = std::mem::replace(&mut self.settling.is_in_handler, true);
        let lambda = self.lambda(function, role);
        self.settling.is_in_handler = outer;
        Term::placed(Op::Handler, &self.function_name(function), [lambda], function.place)
    }

    /// The function's own name or, for `() => remove(id)` and `() => run(signOut)`, that of the one that does its work.
    fn function_name(&mut self, function: &Term) -> String {
        let Some(closure) = self.closure_of(function).filter(|it| it.code.kind == Kind::Function).cloned() else {
            return function
                .args
                .first()
                .filter(|it| it.op == Op::Closure)
                .map(|it| self.function_name(it))
                .unwrap_or_default();
        };
        let mut body = &closure.code.parts[1];
        while let (Kind::Block | Kind::Return | Kind::Unary | Kind::Await, [only]) = (body.kind, &*body.parts) {
            body = only;
        }
        if !closure.code.text.is_empty() || body.kind != Kind::Call {
            return closure.code.text.to_string();
        }
        let is_name = |code: &&Code| {
            !code.any(&mut |it| {
                !matches!(it.kind, Kind::Local | Kind::Unwrap | Kind::Global | Kind::This | Kind::Member | Kind::String)
            })
        };
        for part in body.parts.iter().filter(is_name).rev() {
            let value = self.apart(|machine| machine.in_scope_of(&closure, None, part)).0;
            if let Some(inner) = self.closure_of(&value).filter(|it| !it.code.text.is_empty()) {
                return inner.code.text.to_string();
            }
        }
        String::new()
    }

    /// A class of errors is known by what it is given. Any other is opaque.
    fn class_term(&mut self, class: &Term) -> Term {
        let is_error = self.closure_of(class).is_some_and(|it| it.code.parts[0].text.ends_with("Error"));
        let opaque = self.opaque(class, if is_error { "Error" } else { "class" });
        if is_error {
            return name(&format!("‹{}›", opaque.text));
        }
        // What the class takes from around it may hold the class itself.
        self.settling.done.insert((class.hash, None, self.settling.is_in_handler), form("itself", []));
        self.settle(&opaque)
    }
}
