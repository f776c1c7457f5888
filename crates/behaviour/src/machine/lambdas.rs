//! Calls a function with symbolic arguments, to find its paths.

use super::effects::effect_of;
use super::loops::primed;
use super::{FUEL, Machine, Role};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// How deep functions may nest, and how many one machine may settle, before the rest are left opaque.
const DEEPEST: usize = 8;
const MOST: usize = 20_000;
/// The same for the nodes that they evaluate together.
const MOST_NODES: u32 = 25 * FUEL;

impl Machine<'_> {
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
            if role == Role::Route {
                value = machine.each_case(value.cases(), Self::without_response);
            }
            machine.emit(Op::Return, "", [value], function.place);
            machine.settling.evaluated += FUEL.saturating_sub(machine.run.fuel);
            label
        });
        self.declaring = declaring;
        let steps = self.settle_steps(&steps, role == Role::Effect);
        Term::placed(Op::Lambda, &label, [decide(&steps)], function.place)
    }

    /// Where a route is given the response, `return response.json(…)` only answers and leaves.
    fn without_response(&mut self, value: Term) -> Term {
        if value.op != Op::Call || value.args[0].op != Op::Member || !value.origin().is(Op::Name, "$request2") {
            return value;
        }
        effect_of(&value).is_none().then(|| self.emit(Op::Do, "call", [value.clone()], value.place));
        undefined()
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
}
