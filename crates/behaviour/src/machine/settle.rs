//! Settles a term: each function left in it is called with symbolic arguments, and replaced by its paths.

use rustc_hash::FxHashMap;

use super::loops::primed;
use super::{FUEL, Machine, is_among};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// How deep functions may nest, and how many one machine may settle, before the rest are left opaque.
const DEEPEST: usize = 8;
const MOST: usize = 20_000;
/// The same for the nodes that they evaluate together.
const MOST_NODES: u32 = 25 * FUEL;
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
    done: FxHashMap<(u64, Option<Role>, bool), Term>,
    open: Vec<Term>,
    evaluated: u32,
    /// Inside a handler, a function is a part of that handler.
    is_in_handler: bool,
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

    pub fn lambda(&mut self, function: &Term, role: Role) -> Term {
        let key = (function.hash, Some(role), self.settling.is_in_handler);
        if let Some(known) = self.settling.done.get(&key) {
            return known.clone();
        }
        let open = &self.settling.open;
        if open.iter().any(|it| self.is_alike(it, function)) {
            return form("itself", []);
        }
        let is_recursive =
            function.op == Op::Closure && open.iter().any(|it| it.op == Op::Closure && it.place == function.place);
        let is_cut =
            is_recursive || open.len() > DEEPEST || self.settling.evaluated > MOST_NODES || self.closures.len() > MOST;
        self.settling.open.push(function.clone());
        let lambda = match is_cut {
            true if self.settling.open.len() > 2 * DEEPEST => Term::leaf(Op::Opaque, "nested"),
            true => {
                let opaque = self.opaque(function, "function");
                self.settle(&opaque)
            }
            false => self.paths_of(function, role),
        };
        self.settling.open.pop();
        self.settling.done.insert(key, lambda.clone());
        lambda
    }

    /// Whether two functions are the same code over the same values, as each round of a poll is.
    fn is_alike(&self, a: &Term, b: &Term) -> bool {
        let Some((one, other)) = self.closure_of(a).zip(self.closure_of(b)).filter(|_| a != b && a.place == b.place)
        else {
            return a == b;
        };
        let differs = |code: &Code| {
            code.kind == Kind::Local && self.captured(one, code.symbol) != self.captured(other, code.symbol)
        };
        one.this == other.this && !one.code.any(&mut |code| differs(code))
    }

    fn paths_of(&mut self, function: &Term, role: Role) -> Term {
        let closure = self.closure_of(function).cloned();
        let parameters = closure.as_ref().map(|it| &it.code.parts[0].parts);
        let count = parameters.map_or_else(|| self.native_arity(function).unwrap_or(1), |all| all.len());
        let has_rest = parameters.and_then(|all| all.last()).is_some_and(|last| last.kind == Kind::Spread);
        let has_block = closure.as_ref().is_some_and(|it| it.code.parts[1].kind == Kind::Block);
        let declaring = std::mem::take(&mut self.declaring);
        let (label, steps) = self.apart(|machine| {
            machine.run.binders = closure.map(|it| it.binders).unwrap_or_default();
            machine.run.is_late = matches!(role, Role::Listener | Role::Callback);
            let label = match role {
                Role::Event => "$event",
                Role::Route => "$request",
                Role::Action | Role::Effect => "$input",
                Role::Listener | Role::Callback => "$x",
            };
            let label = machine.bind_name(|count| primed(label, count));
            let argument = |index: usize| {
                let argument = if index == 0 { name(&label) } else { name(&format!("{label}{}", index + 1)) };
                if has_rest && index + 1 == count { spread(form("all from", [argument])) } else { argument }
            };
            let mut value = machine.apply(function, (0..count).map(argument).collect(), function.place);
            if value.cases().iter().any(|(_, leaf)| leaf.op == Op::Promise) {
                let resolve = |machine: &mut Self, it: Term| {
                    if it.op == Op::Promise { machine.wait(&it, function.place) } else { it }
                };
                value = machine.each_case(value.cases(), resolve);
            }
            // `() => save()` and `() => { save() }` are one handler, but `return false` may be meant.
            if matches!(role, Role::Event | Role::Listener) && !machine.run.steps.is_empty() {
                value = value.map(&mut |leaf| if has_block && leaf.is_condition { leaf.clone() } else { undefined() });
            }
            machine.emit(Op::Return, "", [value], function.place);
            machine.settling.evaluated += FUEL.saturating_sub(machine.run.fuel);
            label
        });
        self.declaring = declaring;
        let steps = self.settle_steps(&steps, role == Role::Effect);
        Term::placed(Op::Lambda, &label, [decide(&steps)], function.place)
    }

    pub fn settle_steps(&mut self, steps: &[Step], returns_cleanup: bool) -> Vec<Step> {
        let step = |step: &Step| {
            let action = match (step.action.op, &*step.action.args) {
                (Op::Return, [value]) if returns_cleanup => {
                    let value = value
                        .map(&mut |it| if self.is_function(it) { self.lambda(it, Role::Listener) } else { it.clone() });
                    step.action.with_args(vec![value])
                }
                _ => step.action.clone(),
            };
            Step { guard: self.settle(&step.guard), action: self.settle(&action) }
        };
        steps.iter().map(step).collect()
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
