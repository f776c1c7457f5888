//! Effects that start themselves again.

use super::{Found, Hazard, short_name};
use crate::frameworks::{Effect, LIFECYCLE, TRACKS};
use crate::machine::{FactKind, Machine};
use crate::syntax::{Code, Kind};
use crate::term::*;
use crate::units::Settled;

/// Whether a value is never the one that its target held.
fn is_always_new(value: &Term, target: &Term) -> bool {
    let is_old = |term: &Term| term == target || (term.is(Op::Form, "latest") && term.args[0] == *target);
    match (value.op, &*value.args) {
        (Op::If, [test, then, otherwise]) => {
            (is_old(test) && then.is_false() && otherwise.is_true())
                || (is_always_new(then, target) && is_always_new(otherwise, target))
        }
        (Op::Binary, [old, step]) => is_old(old) && matches!(&*value.text, "+" | "-") && step.as_number() != Some(0.0),
        (Op::Concat, pieces) => pieces.len() > 1 && pieces.iter().any(is_old),
        (Op::Call, _) => {
            let name = value.callee_name();
            matches!(name, "map" | "filter" | "json" | "toSorted" | "split" | "random")
                || (matches!(name, "concat" | "slice" | "sort") && value.args[0].any(|it| it.op == Op::Array))
        }
        _ => matches!(value.op, Op::Array | Op::Object | Op::New),
    }
}

/// Whether one of an effect's dependencies is an object or a function that each render makes afresh.
fn has_fresh_trigger(machine: &Machine, effect: &Effect) -> bool {
    let source = &machine.files.get(effect.place.file).source;
    let is_made = |code: &Code| {
        matches!(code.kind, Kind::Object | Kind::Array | Kind::Function | Kind::New)
            || matches!(code.callee_name(), Some("map" | "filter"))
    };
    let is_fresh = |listed: &Code| match listed.kind {
        Kind::Local if !source.bindings.contains_key(&listed.symbol) => {
            let names = |pattern: &Code| pattern.kind == Kind::Local && pattern.symbol == listed.symbol;
            source.find(|it| it.kind == Kind::Declare && names(&it.parts[0])).is_some_and(|it| is_made(&it.parts[1]))
        }
        _ => is_made(listed),
    };
    let listed = source.call_at(effect.place.at, "Effect").and_then(|call| call.parts.get(2));
    listed.is_some_and(|list| list.parts.iter().any(is_fresh))
}

fn restarts(machine: &Machine, effect: &Effect, target: &Term, value: &Term, kind: FactKind, before: &[Step]) -> bool {
    match effect.timing {
        "after each render" | "once updated" => kind == FactKind::State,
        LIFECYCLE => matches!(&*effect.name, "updated" | "onUpdated") && value.contains(target),
        "after a change of" => {
            let grows = value.op == Op::Array
                && value.args.len() > 1
                && value.contains(target)
                && value.args.iter().any(|it| it.op != Op::Spread);
            let is_listed =
                effect.triggers.contains(target) || (grows && effect.triggers.contains(&get(target, "length")));
            (kind != FactKind::Ref && is_listed) || (kind == FactKind::State && has_fresh_trigger(machine, effect))
        }
        "on a change of" => effect.triggers.contains(target),
        // Vue does not start an effect for its own writes, but Solid and Preact do for what they read before any wait.
        TRACKS => kind == FactKind::Signal && before.iter().all(|step| step.action.op != Op::Await),
        _ => false,
    }
}

pub fn feeding(machine: &Machine, settled: &Settled) -> Vec<Found> {
    let mut found = Vec::new();
    for effect in settled.effects.iter().filter(|effect| effect.function.args[0].op == Op::Lambda) {
        for path in paths(&effect.function.args[0]) {
            let writes = || path.iter().enumerate().filter(|(_, step)| step.action.op == Op::Write);
            for (index, Step { guard, action }) in writes() {
                let [target, value] = &*action.args else { continue };
                let Some(fact) = machine.fact(target) else { continue };
                // A test of anything that the path writes, or of what the last run saw, may end it.
                let is_limited = writes().any(|(_, it)| guard.contains(it.action.args[0].root()))
                    || guard.any(|it| {
                        it.op == Op::Name && it.text.starts_with("$input")
                            || machine.fact(it).is_some_and(|it| it.kind == FactKind::Ref)
                    });
                let is_read = effect.timing != TRACKS || value.contains(target);
                if !is_limited
                    && is_read
                    && is_always_new(value, target)
                    && restarts(machine, effect, target, value, fact.kind, &path[..index])
                {
                    found.push(Found { place: effect.place, hazard: Hazard::FeedsItself(short_name(target)) });
                }
            }
        }
    }
    found
}
