//! Timers and subscriptions that a view starts, and that nothing in it stops.

use super::{Found, Hazard};
use crate::term::*;
use crate::units::Settled;

const STOPPERS: [&str; 8] =
    ["unsubscribe", "disconnect", "unobserve", "close", "off", "removeListener", "abort", "dispose"];

/// Whether a listener could outlive the view: it is on the window, the document or a media query.
fn is_lasting(call: &Term) -> bool {
    let target = call.args[0].args.first();
    let is_global = |it: &Term| {
        it.is(Op::Name, "document") || *it == get(&name("document"), "body") || it.callee_name() == "matchMedia"
    };
    let has_end = call
        .args
        .get(3)
        .is_some_and(|it| it.op != Op::Keyword && ["once", "signal"].iter().any(|key| !get(it, key).is_nullish()));
    target.is_none_or(is_global) && !has_end
}

fn removes(stop: &Term, start: &Term) -> bool {
    let (Some([event, listener]), Some([other_event, other])) = (start.args.get(1..3), stop.args.get(1..3)) else {
        return true;
    };
    let is_other_event = event.is_literal() && other_event.is_literal() && event != other_event;
    let is_other_function = listener.op == Op::Lambda && other.op == Op::Lambda && listener.place != other.place;
    !is_other_event && !is_other_function
}

/// Whether a value is a call's, or is made of it. A function that only makes the call does not hold it.
fn holds(value: &Term, is_it: &dyn Fn(&Term) -> bool) -> bool {
    let mut found = false;
    value.visit(&mut |term| {
        found |= is_it(term);
        term.op != Op::Lambda
    });
    found
}

pub fn unreleased(settled: &Settled) -> Vec<Found> {
    let all = Term::new(Op::Array, "", settled.roots().cloned());
    if !all.any(|term| term.op == Op::Do && matches!(&*term.text, "timer" | "subscribe")) {
        return Vec::new();
    }
    let mut steps: Vec<_> = settled.steps.iter().map(|step| step.action.clone()).collect();
    // What was not followed may stop anything.
    for lambda in settled
        .effects
        .iter()
        .map(|effect| &effect.function.args[0])
        .filter(|it| it.op == Op::Lambda && !it.has(HAS_OPAQUE))
    {
        steps.extend(paths(lambda).into_iter().flatten().map(|step| step.action));
    }
    // A handler may mean to listen for good, but an interval that it starts again on each event adds up.
    for (handler, _) in settled.handlers().iter().filter(|(it, _)| it.args[0].op == Op::Lambda && !it.has(HAS_OPAQUE)) {
        let starts = |step: &Term| step.op == Op::Do && step.args[0].callee_name() == "setInterval";
        steps.extend(paths(&handler.args[0]).into_iter().flatten().map(|step| step.action).filter(starts));
    }
    let mut found = Vec::new();
    for call in steps
        .iter()
        .map(unlooped)
        .filter(|step| step.op == Op::Do && matches!(&*step.text, "timer" | "subscribe"))
        .map(|it| &it.args[0])
    {
        let is_call_of = |term: &Term, names: &[&str]| term.op == Op::Call && names.contains(&term.callee_name());
        // Its value is handed on, or called, as that of `subscribe` is to end it.
        let is_it = |term: &Term| term.op == call.op && term.place == call.place;
        let is_in =
            |ops: &[Op]| all.any(|term| ops.contains(&term.op) && term.args.iter().any(|arg| holds(arg, &is_it)));
        let is_released = match call.callee_name() {
            "setInterval" => {
                // One that a variable of the module or of the view holds may be stopped from anywhere.
                let is_stored =
                    || is_in(&[Op::Write]) || all.any(|it| it.op == Op::Form && it.text.starts_with("variable"));
                is_in(&[Op::Call]) || (all.any(|it| is_call_of(it, &["clearInterval", "clearTimeout"])) && is_stored())
            }
            "addEventListener" => {
                !is_lasting(call) || all.any(|it| is_call_of(it, &["removeEventListener"]) && removes(it, call))
            }
            "subscribe" | "WebSocket" | "EventSource" => {
                all.any(|it| is_call_of(it, &STOPPERS))
                    || (call.op == Op::Call && is_in(&[Op::Return, Op::Write, Op::Call]))
            }
            "observe" => call.args[0].root().op != Op::New || all.any(|it| is_call_of(it, &STOPPERS)),
            _ => true,
        };
        found.extend(
            (!is_released)
                .then(|| Found { place: call.place, hazard: Hazard::NeverReleased(call.callee_name().to_owned()) }),
        );
    }
    found
}
