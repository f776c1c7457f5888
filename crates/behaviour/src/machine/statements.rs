//! Evaluates statements. One that leaves narrows the guard of all that follows it.

use super::patterns::Use;
use super::{Machine, merged};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// A `break` or `continue` that has not reached its target yet.
pub struct Jump {
    pub kind: Kind,
    pub label: Box<str>,
    pub guard: Term,
}

impl<'s> Machine<'s> {
    pub(super) fn statement(&mut self, code: &'s Code) -> Term {
        match (code.kind, &*code.parts) {
            (Kind::Block, statements) => {
                let mut last = undefined();
                for statement in statements {
                    if !self.call.guard.is_false() {
                        last = self.evaluate(statement);
                    }
                }
                return last;
            }
            (Kind::Declare, [pattern, value]) => {
                self.declaring.push(pattern);
                let value = self.evaluate(value);
                self.declaring.pop();
                self.bind(pattern, value, Use::Declare);
            }
            (Kind::Return, [value]) => {
                let value = self.evaluate(value);
                let guard = self.leave();
                self.call.returns.push((guard, value));
            }
            (Kind::Throw, [error]) => {
                let error = self.evaluate(error);
                self.throw_if(&boolean(true), error);
            }
            (Kind::Break | Kind::Continue, _) => {
                let guard = self.leave();
                self.call.jumps.push(Jump { kind: code.kind, label: code.text.clone(), guard });
            }
            (Kind::Labelled, [body]) => {
                self.evaluate(body);
                self.land(0, |jump| jump.label == code.text);
            }
            (Kind::Switch, [subject, cases @ ..]) => self.switch(subject, cases),
            (Kind::Try, [body, parameter, handler, finaliser]) => self.attempt(body, parameter, handler, finaliser),
            (Kind::Loop, _) => self.repeat(code),
            (Kind::ForEach, _) => self.for_each(code),
            _ => return self.opaque_code(code),
        }
        undefined()
    }

    fn leave(&mut self) -> Term {
        std::mem::replace(&mut self.call.guard, boolean(false))
    }

    pub(super) fn throw_if(&mut self, condition: &Term, error: Term) {
        if !condition.is_false() {
            self.call.throws.push((and(&self.call.guard, condition), error));
            self.call.guard = and(&self.call.guard, &not(condition));
        }
    }

    /// Takes the jumps since a mark that end here, and gives the condition that one was made.
    pub(super) fn land(&mut self, mark: usize, ends_here: impl Fn(&Jump) -> bool) -> Term {
        let landed = self.call.jumps.extract_if(mark.., |jump| ends_here(jump));
        let landed = landed.fold(boolean(false), |any, jump| or(&any, &jump.guard));
        self.call.guard = or(&self.call.guard, &landed);
        landed
    }

    fn switch(&mut self, subject: &'s Code, cases: &'s [Code]) {
        let (subject, mark) = (self.evaluate(subject), self.call.jumps.len());
        let mut unmatched = self.call.guard.clone();
        let mut entries = Vec::new();
        for case in cases {
            entries.push((case.parts[0].kind != Kind::Nothing).then(|| {
                let matches = equal(&subject, &self.evaluate(&case.parts[0]));
                let entry = and(&unmatched, &matches);
                unmatched = and(&unmatched, &not(&matches));
                entry
            }));
        }
        self.leave();
        for (case, entry) in cases.iter().zip(entries) {
            let entry = entry.unwrap_or_else(|| std::mem::replace(&mut unmatched, boolean(false)));
            self.call.guard = or(&self.call.guard, &entry);
            self.evaluate(&case.parts[1]);
        }
        self.call.guard = or(&self.call.guard, &unmatched);
        self.land(mark, |jump| jump.kind == Kind::Break && jump.label.is_empty());
    }

    fn attempt(&mut self, body: &'s Code, parameter: &'s Code, handler: &'s Code, finaliser: &'s Code) {
        let entry = self.call.guard.clone();
        let (steps, returns, throws) = (self.run.steps.len(), self.call.returns.len(), self.call.throws.len());
        self.run.tries += 1;
        self.evaluate(body);
        self.run.tries -= 1;
        // Anything can throw. Where nothing has a path of its own for that, the block as a whole gets one.
        if !self.call.throws[throws..].iter().any(|(_, error)| error.contains(&name("$error"))) {
            let calls = self.run.steps[steps..].iter().map(|step| unlooped(&step.action)).filter(|it| it.op == Op::Do);
            let mut callees: Vec<_> = calls.filter_map(|step| step.args[0].args.first().cloned()).collect();
            callees.sort_by_key(|callee| callee.hash);
            callees.dedup();
            let thrown = merged(self.call.throws[throws..].to_vec()).0;
            let fails = truthy(&form("fails", callees));
            let holds = not(&fails);
            let writes = self.run.steps[steps..].iter_mut().filter(|step| step.action.op == Op::Write);
            let guards =
                writes.map(|step| &mut step.guard).chain(self.call.returns[returns..].iter_mut().map(|it| &mut it.0));
            guards.chain([&mut self.call.guard]).for_each(|guard| *guard = and(guard, &holds));
            self.call.throws.push((and(&and(&entry, &fails), &not(&thrown)), name("$error")));
        }
        if handler.kind != Kind::Nothing {
            let (caught, error) = merged(self.call.throws.split_off(throws));
            let passed = std::mem::replace(&mut self.call.guard, caught);
            self.bind(parameter, error, Use::Declare);
            self.evaluate(handler);
            self.call.guard = or(&passed, &self.call.guard);
        }
        if finaliser.kind != Kind::Nothing {
            let passed = std::mem::replace(&mut self.call.guard, entry);
            let pending = self.call.throws.len();
            self.evaluate(finaliser);
            let finished = &self.call.guard;
            self.call.throws[throws..pending].iter_mut().for_each(|(guard, _)| *guard = and(guard, finished));
            self.call.guard = and(&passed, finished);
        }
    }
}
