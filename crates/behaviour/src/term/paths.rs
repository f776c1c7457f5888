//! Turns the guarded steps of a function into its paths, each with its steps in one order.

use super::logic::{and, or, split_on, undefined};
use super::order::{commute, least_order, order};
use super::{HAS_CHOICE, Op, Term};

/// How many paths may come of splitting on the choices within values too, and then on guards alone.
const MOST_FINE_PATHS: usize = 12;
const MOST_PATHS: usize = 32;

#[derive(Clone, Debug)]
pub struct Step {
    pub guard: Term,
    pub action: Term,
}

/// A diagram whose leaves are lists of steps. Past the limits it is one list, in which each step has its guard.
pub fn decide(steps: &[Step]) -> Term {
    let fine = split(steps, true, &mut (2 * MOST_FINE_PATHS));
    fine.or_else(|| split(steps, false, &mut (2 * MOST_PATHS))).unwrap_or_else(|| guarded(steps))
}

/// The steps that a settled function can take, each with its condition, path by path.
pub fn paths(lambda: &Term) -> Vec<Vec<Step>> {
    let step = |guard: &Term, step: &Term| match (step.op, &*step.args) {
        (Op::Guarded, [own, action]) => Step { guard: and(guard, own), action: action.clone() },
        _ => Step { guard: guard.clone(), action: step.clone() },
    };
    lambda.args[0].cases().iter().map(|(guard, steps)| steps.args.iter().map(|it| step(guard, it)).collect()).collect()
}

fn split(steps: &[Step], is_fine: bool, budget: &mut usize) -> Option<Term> {
    *budget = budget.checked_sub(1)?;
    let in_guards = steps.iter().find_map(|step| step.guard.args.first().cloned());
    let in_values = || steps.iter().filter(|_| is_fine).find_map(|step| first_test(&step.action));
    let Some(test) = in_guards.or_else(in_values) else {
        let taken = steps.iter().filter(|step| !step.guard.is_false());
        return Some(Term::new(Op::Steps, "", tidy(taken.map(|step| step.action.clone()).collect())));
    };
    let mut branch = |value| {
        let step = |step: &Step| {
            let guard = step.guard.assuming(&test, value);
            (!guard.is_false()).then(|| Step { guard, action: step.action.assuming(&test, value) })
        };
        split(&steps.iter().filter_map(step).collect::<Vec<_>>(), is_fine, budget)
    };
    Some(split_on(&test, branch(true)?, branch(false)?)).filter(has_only_steps)
}

fn has_only_steps(paths: &Term) -> bool {
    if paths.op == Op::If { paths.args[1..].iter().all(has_only_steps) } else { paths.op == Op::Steps }
}

/// An atom on which some value in a step depends. A condition that is used as a value is left whole, and so is what a
/// callback chooses for each item.
fn first_test(term: &Term) -> Option<Term> {
    match term.op {
        _ if !term.has(HAS_CHOICE) || term.is_condition => None,
        Op::Per | Op::Element => None,
        Op::If => Some(term.args[0].clone()),
        _ => term.args.iter().find_map(first_test),
    }
}

/// One list of steps, each with its guard.
pub fn guarded(steps: &[Step]) -> Term {
    let steps = awaited_in_place(steps);
    let kept = steps.iter().filter(|step| !is_idle(&step.action));
    let guard = |step: &Step| Term::new(Op::Guarded, "", [step.guard.clone(), step.action.within(&step.guard)]);
    let can_swap = |a: &Term, b: &Term| commute(&a.args[1], &b.args[1]) || and(&a.args[0], &b.args[0]).is_false();
    let mut steps = Vec::<Term>::new();
    // The same step under guards that exclude each other is one, if nothing that it depends on comes between.
    for step in kept.map(guard) {
        let is_twin = |it: &Term| it.args[1] == step.args[1] && and(&it.args[0], &step.args[0]).is_false();
        match steps.iter_mut().rev().find(|it| is_twin(it) || !can_swap(it, &step)).filter(|it| is_twin(it)) {
            Some(twin) => *twin = twin.with_args(vec![or(&twin.args[0], &step.args[0]), step.args[1].clone()]),
            None => steps.push(step),
        }
    }
    steps = least_order(steps, |step| (!step.args[0].is_true(), step.args[0].hash, order(&step.args[1])), can_swap);
    Term::new(Op::Steps, "", steps)
}

/// A call that is awaited at once is one step, and an async function that is reads as if written in place.
fn awaited_in_place(steps: &[Step]) -> Vec<Step> {
    let (mut kept, mut open, mut ended) = (Vec::<Step>::new(), Vec::new(), None);
    for step in steps {
        let last = kept.last().filter(|last| last.guard == step.guard).map(|last| last.action.clone());
        match (step.action.op, last, ended.take()) {
            (Op::Join, Some(_), Some(begin)) => {
                kept.pop();
                kept.remove(begin);
                continue;
            }
            (Op::Await, Some(call), _) if call.op == Op::Do && call.args == step.action.args => {
                kept.pop();
                kept.push(Step { action: awaited(&call), ..step.clone() });
                continue;
            }
            (Op::Begin, ..) => open.push(kept.len()),
            (Op::End, ..) => ended = open.pop(),
            _ => {}
        }
        kept.push(step.clone());
    }
    kept
}

fn awaited(call: &Term) -> Term {
    Term::placed(Op::Await, &call.text, call.args.to_vec(), call.place)
}

fn is_idle(step: &Term) -> bool {
    step.op == Op::Return && step.args[0] == undefined()
}

fn tidy(mut steps: Vec<Term>) -> Vec<Term> {
    steps.retain(|step| !is_idle(step));
    drop_markers(&mut steps);
    // A call that is awaited at once is one step.
    let is_awaited = |pair: &[Term]| pair[0].op == Op::Do && pair[1].op == Op::Await && pair[0].args == pair[1].args;
    while let Some(index) = steps.windows(2).position(is_awaited) {
        let call = steps.remove(index);
        steps[index] = awaited(&call);
    }
    let mut steps = least_order(steps, order, commute);
    steps.dedup_by(|later, earlier| {
        let is_overwritten = later.op == Op::Write && earlier.op == Op::Write && later.args[0] == earlier.args[0];
        // An unbatched write can be seen by whatever was called in between, such as a flag that marks work under way.
        let merges = is_overwritten && (&*later.text == "batched" || later == earlier);
        if merges {
            std::mem::swap(later, earlier);
        }
        merges
    });
    // A plain call whose value another step shows needs no line of its own, unless its order matters.
    let is_shown = |step: &Term| {
        let others = || steps.iter().filter(|other| *other != step);
        let rivals = |other: &Term| other.op == Op::Do && !commute(step, other) && !other.contains(&step.args[0]);
        step.is(Op::Do, "call") && others().any(|other| other.contains(&step.args[0])) && !others().any(rivals)
    };
    steps.iter().filter(|step| !is_shown(step)).cloned().collect()
}

/// An async function reads as if it were written in place, unless its caller goes on while it waits.
fn drop_markers(steps: &mut Vec<Term>) {
    let mut open = Vec::new();
    let mut index = 0;
    while let Some(step) = steps.get(index).cloned() {
        match step.op {
            Op::Begin => open.push(index),
            Op::Join if !steps[..index].iter().any(|it| it.op == Op::End) => _ = steps.splice(index..=index, [idle()]),
            Op::End => {
                let begin = open.pop().unwrap_or(index);
                let after = || steps[index + 1..].iter().filter(|it| !is_idle(it));
                let is_joined = after().next().is_some_and(|next| next.op == Op::Join);
                let is_last = after().all(|it| matches!(it.op, Op::End | Op::Return));
                let waits = steps[begin..index].iter().any(|it| unlooped(it).op == Op::Await);
                if is_joined || is_last || !waits {
                    steps[begin] = idle();
                    steps[index] = match is_joined || step.args[0] == undefined() {
                        true => idle(),
                        false => Term::new(Op::Throw, "", step.args.to_vec()),
                    };
                    if let Some(join) = steps[index + 1..].iter_mut().find(|it| is_joined && it.op == Op::Join) {
                        *join = idle();
                    }
                }
            }
            _ => {}
        }
        index += 1;
    }
    steps.retain(|step| !is_idle(step));
}

fn idle() -> Term {
    Term::new(Op::Return, "", [undefined()])
}

impl Term {
    /// The same step, marked as one that is not taken again on each render.
    pub fn once(&self) -> Term {
        if self.is_once() { self.clone() } else { Term::new(Op::Each, "", [super::form("once", []), self.clone()]) }
    }

    pub fn is_once(&self) -> bool {
        self.op == Op::Each && self.args[0].is(Op::Form, "once")
    }
}

pub fn unlooped(step: &Term) -> &Term {
    if step.op == Op::Each { unlooped(&step.args[1]) } else { step }
}
