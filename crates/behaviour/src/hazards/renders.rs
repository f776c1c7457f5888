//! What a render must not do, since it may run at any time and any number of times.

use super::{Found, Hazard, short_name};
use crate::machine::{FactKind, Machine, is_among};
use crate::term::*;
use crate::units::Settled;

pub fn impure(machine: &Machine, settled: &Settled, view: Place) -> Vec<Found> {
    let mut found =
        Vec::from_iter(itself(&settled.tree, view).map(|place| Found { place, hazard: Hazard::HoldsItself }));
    if machine.frameworks.renders_once {
        return found;
    }
    let writes = || settled.steps.iter().map(|step| unlooped(&step.action)).filter(|step| step.op == Op::Write);
    // For each async function that is open, whether it has waited. What it does then is after the render.
    let mut waited = Vec::new();
    for Step { guard, action } in &settled.steps {
        let step = unlooped(action);
        match step.op {
            Op::Begin => waited.push(false),
            Op::End => _ = waited.pop(),
            Op::Await | Op::Join => _ = waited.last_mut().map(|it| *it = true),
            _ if action.is_once() || waited.contains(&true) => {}
            _ => {
                // State may be adjusted during render, under a test of state that the write then changes.
                let is_limited = || writes().any(|write| guard.contains(write.args[0].root()));
                let hazard = judge(machine, step, view).filter(|_| !is_limited());
                found.extend(hazard.map(|hazard| Found { place: step.place, hazard }));
            }
        }
    }
    found
}

fn judge(machine: &Machine, step: &Term, view: Place) -> Option<Hazard> {
    let first = step.args.first()?;
    let is_watched = |term: &Term| match machine.fact(term.root()).map(|fact| fact.kind) {
        Some(FactKind::State | FactKind::Signal | FactKind::Store) => true,
        Some(FactKind::Field) => machine.frameworks.is_vue(),
        _ => false,
    };
    // A helper in another file may keep a cache or hand out ids, which no view shows.
    let is_counted = || {
        machine.fact(first).is_some_and(|it| it.kind == FactKind::Variable && it.home == view.file)
            && step.place.file == view.file
            && step.args[1].op == Op::Binary
            && step.args[1].contains(first)
    };
    match (step.op, first.args.first()) {
        (Op::Write, _) => (is_watched(first) || is_counted()).then(|| Hazard::WriteInRender(short_name(first))),
        (Op::Do, _) if &*step.text == "request" => Some(Hazard::RequestInRender),
        (Op::Do, Some(callee)) if callee.op == Op::Name && is_among("alert confirm prompt", &callee.text) => {
            Some(Hazard::Blocking(callee.text.to_string()))
        }
        (Op::Do, Some(callee)) if is_among("push pop shift unshift splice sort reverse", first.callee_name()) => {
            is_watched(callee).then(|| Hazard::WriteInRender(short_name(callee)))
        }
        _ => None,
    }
}

/// Where a tree holds a view under no guard, with only plain elements around it.
fn itself(tree: &Term, view: Place) -> Option<Place> {
    let always = children(tree).into_iter().filter(|(guard, child)| guard.is_true() && child.op == Op::Element);
    always.into_iter().find_map(|(_, element)| match &element.args[0] {
        tag if tag.op == Op::View && tag.place == view => Some(element.place),
        tag if tag.as_str().is_some_and(|it| !it.starts_with('$')) => itself(&props_of(&element).1, view),
        _ => None,
    })
}
