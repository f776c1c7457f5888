//! Timers and subscriptions that a view starts, and that nothing in it stops.

use super::{Found, Hazard};
use crate::machine::{FactKind, Machine, is_among};
use crate::term::*;
use crate::units::Settled;

const STOPPERS: &str = "unsubscribe disconnect unobserve close abort dispose destroy off $off removeListener \
    removeAllListeners";
/// A shorter timeout is over before anyone could have left.
const SHORTEST_WAIT: f64 = 1000.0;

/// All that one view does.
struct Judge<'j> {
    machine: &'j Machine<'j>,
    all: Term,
}

pub fn unreleased(machine: &Machine, settled: &Settled) -> Vec<Found> {
    let all = Term::new(Op::Array, "", settled.roots().cloned());
    let starts = |step: &Term| step.op == Op::Do && matches!(&*step.text, "timer" | "subscribe");
    // A function that was not followed may stop anything.
    let is_hidden = |term: &Term| term.op == Op::Opaque && term.text.starts_with("function");
    if !all.any(starts) || all.any(is_hidden) {
        return Vec::new();
    }
    let steps_of = |handler: &Term| {
        let lambda = Some(&handler.args[0]).filter(|it| it.op == Op::Lambda);
        lambda.map(paths).into_iter().flatten().flatten().map(|step| step.action)
    };
    // A handler may mean to listen for good, but an interval that it starts again on each event adds up.
    let is_interval = |step: &Term| step.op == Op::Do && step.args[0].callee_name() == "setInterval";
    let mut steps: Vec<_> = settled.steps.iter().map(|step| step.action.clone()).collect();
    steps.extend(settled.effects.iter().flat_map(|effect| steps_of(&effect.function)));
    steps.extend(settled.handlers().iter().flat_map(|(handler, _)| steps_of(handler)).filter(is_interval));

    let judge = Judge { machine, all };
    let calls = steps.iter().map(unlooped).filter(|step| starts(step)).map(|step| &step.args[0]);
    let found = |call: &Term| Found { place: call.place, hazard: Hazard::NeverReleased(call.callee_name().to_owned()) };
    calls.filter(|call| !judge.is_released(call)).map(found).collect()
}

/// What a method is called on. `window` goes without saying, so it gives nothing.
fn receiver(call: &Term) -> Option<&Term> {
    call.args[0].args.first()
}

fn is_global(target: Option<&Term>) -> bool {
    target.is_none_or(|it| it.root().is(Op::Name, "document") && !it.last_name().starts_with("active"))
}

/// Whether a listener is for the capturing phase, if that is known.
fn captures(call: &Term) -> Option<bool> {
    let given = call.args.get(3).cloned().unwrap_or_else(undefined);
    let flag = truthy(&if given.op == Op::Object { get(&given, "capture") } else { given });
    flag.is_literal().then(|| flag.is_true())
}

impl Judge<'_> {
    fn is_released(&self, call: &Term) -> bool {
        match call.callee_name() {
            "setInterval" => self.is_cleared(call),
            "setTimeout" | "requestAnimationFrame" => !self.outlasts(call) || self.is_cleared(call),
            "addEventListener" => {
                let ends = |options: &Term| {
                    options.op != Op::Keyword && ["once", "signal"].iter().any(|key| !get(options, key).is_nullish())
                };
                let is_lasting =
                    is_global(receiver(call)) || receiver(call).is_some_and(|it| it.callee_name() == "matchMedia");
                !is_lasting
                    || call.args.get(1).is_some_and(|it| is_among("load DOMContentLoaded unload", &it.text))
                    || call.args.get(3).is_some_and(ends)
                    || self.calls("removeEventListener", |stop| self.removes(stop, call))
            }
            "on" | "$on" | "addListener" => {
                !self.is_shared(receiver(call).unwrap_or(&call.args[0]))
                    || self.is_in(call, &[Op::Return, Op::Write, Op::Call])
                    || self.calls(STOPPERS, |stop| self.removes(stop, call))
            }
            "subscribe" | "WebSocket" | "EventSource" => {
                self.calls(STOPPERS, |_| true)
                    || (call.op == Op::Call && self.is_in(call, &[Op::Return, Op::Write, Op::Call]))
            }
            "observe" => {
                let observer = call.args[0].root();
                !(observer.op == Op::New && observer.args[0].op == Op::Name) || self.calls(STOPPERS, |_| true)
            }
            _ => true,
        }
    }

    fn calls(&self, names: &str, test: impl Fn(&Term) -> bool) -> bool {
        self.all.any(|it| it.op == Op::Call && is_among(names, it.callee_name()) && test(it))
    }

    /// Whether a call's value is handed on in one of these ways. A function that only makes the call does not hold it.
    fn is_in(&self, call: &Term, ops: &[Op]) -> bool {
        let holds = |value: &Term| {
            let mut found = false;
            value.visit(&mut |term| {
                found |= term.op == call.op && term.place == call.place;
                term.op != Op::Lambda
            });
            found
        };
        self.all.any(|term| ops.contains(&term.op) && term.args.iter().any(holds))
    }

    fn is_cleared(&self, timer: &Term) -> bool {
        // One that a variable or a field holds may be stopped from anywhere.
        let is_field = || {
            self.machine.facts.iter().any(|fact| fact.initial.any(|it| it.op == Op::Call && it.place == timer.place))
        };
        let is_stored = || self.is_in(timer, &[Op::Write]) || self.all.any(is_variable) || is_field();
        self.is_in(timer, &[Op::Call])
            || (self.calls("clearInterval clearTimeout cancelAnimationFrame", |_| true) && is_stored())
    }

    /// Whether a timer goes on for long, or starts itself again, with nothing to tell it that its view has gone.
    fn outlasts(&self, timer: &Term) -> bool {
        let Some(callback) = timer.args.get(1).filter(|it| it.op == Op::Lambda) else { return false };
        let is_flag = |term: &Term| {
            let kind = self.machine.fact(term).map(|fact| fact.kind);
            is_variable(term) || matches!(kind, Some(FactKind::Ref | FactKind::Field | FactKind::Variable))
        };
        let is_again = |step: &Step| {
            let call = step.action.args.first().filter(|_| step.action.is(Op::Do, "timer"));
            step.guard.is_true() && call.and_then(|it| it.args.get(1)).is_some_and(|it| it.is(Op::Form, "itself"))
        };
        let steps = paths(callback).concat();
        let is_long = timer.args.get(2).and_then(Term::as_number).is_some_and(|delay| delay >= SHORTEST_WAIT);
        (is_long || steps.iter().any(is_again)) && !steps.iter().any(|step| step.guard.any(is_flag))
    }

    /// Whether an emitter was there before the view, and so will be there after it.
    fn is_shared(&self, emitter: &Term) -> bool {
        let root = emitter.root();
        root.op == Op::Import
            || self.machine.is_top_level(root)
            || self.machine.fact(root).is_some_and(|it| it.kind == FactKind::Context)
    }

    /// False only where a call that takes a listener away surely means another.
    fn removes(&self, stop: &Term, start: &Term) -> bool {
        let differ = |index: usize, test: fn(&Term, &Term) -> bool| {
            start.args.get(index).zip(stop.args.get(index)).is_some_and(|(a, b)| test(a, b))
        };
        // Each `bind` makes a new function.
        let is_bound = |call: &Term| {
            let code = self.machine.files.get(call.place.file).source.call_at(call.place.at, call.callee_name());
            code.and_then(|it| it.parts.get(2)).is_some_and(|it| it.callee_name() == Some("bind"))
        };
        let is_elsewhere = stop.callee_name() == "removeEventListener"
            && ((is_global(receiver(start)) && is_global(receiver(stop)) && receiver(start) != receiver(stop))
                || captures(start).zip(captures(stop)).is_some_and(|(a, b)| a != b));
        !(differ(1, |a, b| a.is_literal() && b.is_literal() && a != b)
            || differ(2, |a, b| a.op == Op::Lambda && b.op == Op::Lambda && a.place != b.place)
            || (stop.args.len() > 2 && (is_bound(start) || is_bound(stop)))
            || is_elsewhere)
    }
}

fn is_variable(term: &Term) -> bool {
    term.op == Op::Form && term.text.starts_with("variable")
}
