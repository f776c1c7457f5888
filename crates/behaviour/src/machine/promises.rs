//! `await`, and `then` as another way to write it.

use super::effects::effect_of;
use super::{Machine, merged};
use crate::syntax::Code;
use crate::term::*;

impl<'s> Machine<'s> {
    /// Ends the async function that the last open `Begin` started.
    pub fn promise(&mut self, value: Term, fails: Term, error: Term, place: Place) -> Term {
        self.emit(Op::End, "", [choose(&fails, &error, &undefined())], place);
        Term::new(Op::Promise, "", [value, fails, error])
    }

    /// Does work as if in a `try`, and gives its value, the condition that it throws, and the error.
    pub fn catching(&mut self, work: impl FnOnce(&mut Self) -> Term) -> (Term, Term, Term) {
        let (entry, mark) = (self.call.guard.clone(), self.call.throws.len());
        self.run.tries += 1;
        let value = work(self);
        self.run.tries -= 1;
        self.call.guard = entry;
        let (fails, error) = merged(self.call.throws.split_off(mark));
        (value, fails, error)
    }

    /// An async function that returns a promise waits for it.
    pub(super) fn adopt(&mut self, value: &Term, place: Place) -> Term {
        let is_promise = |value: &Term| {
            let is_slow = || {
                matches!(effect_of(value), Some("request" | "sql"))
                    || (value.callee_name() == "json" && value.args.len() == 1)
            };
            value.op == Op::Promise || (value.op == Op::Call && is_slow() && value.place != Place::default())
        };
        let cases = value.cases();
        if !cases.iter().any(|(_, value)| is_promise(value)) {
            return value.clone();
        }
        self.each_case(cases, |machine, value| if is_promise(&value) { machine.wait(&value, place) } else { value })
    }

    pub fn wait(&mut self, value: &Term, place: Place) -> Term {
        match (value.op, &*value.args) {
            (Op::If, _) => self.each_case(value.cases(), |machine, value| machine.wait(&value, place)),
            (Op::Promise, [value, fails, error]) => {
                self.emit(Op::Join, "", [], place);
                self.throw_if(fails, error.clone());
                value.clone()
            }
            (Op::Call, [callee, list]) if *callee == get(&name("Promise"), "all") && list.op == Op::Array => {
                self.emit(Op::Join, "", [], place);
                let each = |item: &Term| match (item.op, &*item.args) {
                    (Op::Promise, [value, fails, error]) => {
                        self.throw_if(fails, error.clone());
                        value.clone()
                    }
                    _ => self.wait(item, place),
                };
                array(list.args.iter().map(each).collect::<Vec<_>>())
            }
            _ if value.is_literal() => value.clone(),
            _ => {
                self.emit(Op::Await, "", [value.clone()], place);
                self.run.is_late = true;
                let answer = self.answer(value);
                if self.run.tries > 0 {
                    self.throw_if(&truthy(&form("fails", [answer.clone()])), name("$error"));
                }
                answer
            }
        }
    }

    /// Stands for what a call resolved to. Its step has the call in full, so this has only enough to tell it from
    /// others, and an edit to the call changes one line.
    fn answer(&mut self, value: &Term) -> Term {
        let guard = self.guard();
        let mut short = value.clone();
        if let (Op::Call, [callee, arguments @ ..]) = (value.op, &*value.args) {
            let is_short = |first: &&Term| matches!(first.op, Op::String | Op::Concat) && first.text.len() < 40;
            let kept = arguments.first().filter(is_short).cloned();
            let rest = (arguments.len() > usize::from(kept.is_some())).then(|| name("…"));
            short = Term::new(Op::Call, "", [callee.clone()].into_iter().chain(kept).chain(rest));
        }
        let earlier =
            self.run.awaited.iter().filter(|(other, when)| *other == short && !and(when, &guard).is_false()).count();
        self.run.awaited.push((short.clone(), guard));
        if earlier == 0 { short } else { form("answer", [number(earlier as f64 + 1.0), short]) }
    }

    /// `p.then(f)` is `(async () => f(await p))()`, and likewise for `catch` and `finally`.
    pub(super) fn continuation(&mut self, callee: &'s Code, arguments: &'s [Code], place: Place) -> Term {
        let (method, entry) = (&*callee.parts[1].text, self.call.guard.clone());
        let catches = u32::from(method != "then" || arguments.len() > 1);
        self.emit(Op::Begin, "", [], place);
        let mark = self.call.throws.len();
        self.run.tries += catches;
        let promise = self.object_and_key(callee).0;
        let mut value = self.wait(&promise, place);
        self.run.tries -= catches;

        let passed = std::mem::replace(&mut self.call.guard, entry.clone());
        let callbacks = self.evaluate_all(arguments);
        let resume =
            |machine: &mut Self, callback: Option<&Term>, value: Term| match callback.filter(|it| !it.is_nullish()) {
                Some(callback) => {
                    let value = machine.apply(callback, vec![value], place);
                    machine.adopt(&value, place)
                }
                None => value,
            };
        if method == "finally" {
            self.call.guard = and(&entry, &not(&self.call.skipped));
            resume(self, callbacks.first(), undefined());
        } else {
            let (on_value, on_error) =
                if method == "then" { (callbacks.first(), callbacks.get(1)) } else { (None, callbacks.first()) };
            let (failed, error) =
                merged(if on_error.is_some() { self.call.throws.split_off(mark) } else { Vec::new() });
            self.call.guard = passed;
            value = resume(self, on_value, value);
            if !failed.is_false() {
                self.call.guard = failed.clone();
                value = choose(&failed.narrowed(&entry), &resume(self, on_error, error), &value);
            }
        }
        let (fails, error) = merged(self.call.throws.split_off(mark));
        self.call.guard = entry.clone();
        let promise = self.promise(value, fails.narrowed(&entry), error, place);
        self.call.guard = and(&entry, &not(&self.call.skipped));
        promise
    }
}
