//! Controls that no state offers, and those that do nothing.

use rustc_hash::FxHashMap;

use super::{Found, Hazard};
use crate::machine::{FactKind, Machine, is_among};
use crate::states::{Control, FIELDS, Space, Survey};
use crate::syntax::{Code, Kind};
use crate::term::*;
use crate::units::Settled;

/// Attributes that do nothing but describe a button. With any other, something else may find it and listen.
const INERT: [&str; 9] = ["children", "class", "className", "style", "type", "title", "key", "aria-label", "disabled"];

/// Props by which a component that is a button does something with no handler, or is not offered.
const ACTIVE: &str = "href to as component asChild type form ref id disabled isDisabled";

/// Whether a button inside this element could be handled by it: it is a form, a component, or has a handler.
pub fn may_submit(element: &Term) -> bool {
    element.args[0].as_str().is_none_or(|tag| matches!(tag, "form" | "a" | "label" | "$fill")) || listens(element)
}

fn listens(element: &Term) -> bool {
    let may_listen =
        |entry: &Term| entry.op == Op::Spread || entry.args[0].as_str().is_none_or(|key| is_event(key) || key == "ref");
    element.args[1].args.iter().any(may_listen)
}

fn is_idle(handler: &Term) -> bool {
    let is_idle = |step: &Step| step.action.op == Op::Write && step.action.args[0] == step.action.args[1];
    handler.op == Op::Handler
        && handler.args[0].op == Op::Lambda
        && paths(&handler.args[0]).iter().flatten().all(is_idle)
}

fn idleness(control: &Control, label: String, view: Place) -> Option<Hazard> {
    let (tag, props) = (&control.element.args[0], &control.element.args[1]);
    let (click, kind) = (get(props, "onClick"), get(props, "type"));
    let is_inert = |entry: &Term| {
        entry.op == Op::Property && entry.args[0].as_str().is_some_and(|key| INERT.contains(&key) || key == "onClick")
    };
    // A component may have work of its own, so it is judged only by an empty handler, and only on the face of it.
    if tag.op != Op::String {
        let is_for_others = |element: &Term| element.args[0].last_name().ends_with("Trigger") || listens(element);
        let says_more = |entry: &Term| entry.args[0].as_str().is_none_or(|key| is_among(ACTIVE, key));
        let is_alone = !control.ancestors.iter().any(is_for_others) && !props.args.iter().any(says_more);
        let events = props.args.iter().filter(|it| it.args[0].as_str().is_some_and(is_event)).count();
        return (is_idle(&click) && is_alone && events == 1).then_some(Hazard::DoesNothing(label));
    }
    if !props.args.iter().all(is_inert) || control.offered.is_false() || !(click.is_nullish() || is_idle(&click)) {
        return None;
    }
    // A button with no handler may be there for what is around it, and so may the root of a view.
    let is_in_form = control.ancestors.iter().any(may_submit);
    match (click.is_nullish(), kind.is(Op::String, "button")) {
        (false, true) => Some(Hazard::DoesNothing(label)),
        (true, true)
            if control.ancestors.iter().all(|it| it.args[0].is(Op::String, "form") || !may_submit(it))
                && is_in_form =>
        {
            Some(Hazard::DoesNothing(label))
        }
        _ if is_in_form || (!kind.is_nullish() && !kind.is(Op::String, "button")) => None,
        _ => Some(Hazard::SubmitsNothing(label, view)),
    }
}

/// The controls in code that can never run.
pub fn ruled_out(code: &Code, file: u32) -> Vec<Found> {
    let mut found = Vec::new();
    code.walk(&mut |code| {
        if let (Kind::Element, [tag, _, inside @ ..]) = (code.kind, &*code.parts)
            && tag.kind == Kind::String
            && FIELDS.contains(&&*tag.text)
        {
            let label =
                inside.iter().find(|it| it.kind == Kind::String).map(|it| format!(" {}", quoted(it.text.trim())));
            found.push(Found {
                place: Place { file, at: code.at },
                hazard: Hazard::NeverOffered(format!("{}{}", tag.text, label.unwrap_or_default())),
            });
        }
    });
    found
}

pub fn useless(machine: &Machine, settled: &Settled, view: Place) -> Vec<Found> {
    let survey = Survey::of(settled);
    if survey.controls.is_empty() {
        return Vec::new();
    }
    // Only a view's own state has all of its writers in sight.
    let own = machine
        .facts
        .iter()
        .filter(|it| it.view == Some(view) && matches!(it.kind, FactKind::State | FactKind::Signal));
    let mut space = Space::new(&survey, &own.collect::<Vec<_>>(), false);
    let names = FxHashMap::default();
    let mut printer = Printer::new("", &names);
    // One element of the source can be in the tree several times, as a helper's is.
    let mut verdicts = FxHashMap::<Place, Option<Hazard>>::default();
    for control in &survey.controls {
        let is_never = !control.offered.is_false() && space.rules_out(&control.offered);
        // The root of a Vue component takes the listeners that the component is given.
        let is_root = machine.frameworks.is_vue() && control.ancestors.is_empty();
        let is_plain = matches!(control.tag(), "button" | "Button") && !is_root;
        let hazard = match (is_never || is_plain).then(|| control.describe(&mut printer)) {
            Some(label) if is_never => Some(Hazard::NeverOffered(label)),
            label => label.and_then(|label| idleness(control, label, view)),
        };
        verdicts
            .entry(control.element.place)
            .and_modify(|known| _ = known.take_if(|_| hazard.is_none()))
            .or_insert(hazard);
    }
    verdicts.into_iter().filter_map(|(place, hazard)| Some(Found { place, hazard: hazard? })).collect()
}
