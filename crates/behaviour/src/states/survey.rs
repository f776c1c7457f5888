//! Finds a tree's controls, the guards in it, and the paths of the handlers that can run while it is shown.

use rustc_hash::FxHashSet;

use crate::term::*;
use crate::units::Settled;

pub const FIELDS: [&str; 5] = ["button", "input", "select", "textarea", "summary"];
pub const LINKS: [&str; 6] = ["Link", "NavLink", "RouterLink", "NuxtLink", "A", "next/link"];
const LONGEST_LABEL: usize = 40;

pub struct Control {
    pub element: Term,
    /// When it is on the page and can be used.
    pub offered: Term,
    /// The elements around it, outermost first.
    pub ancestors: Vec<Term>,
}

#[derive(Default)]
pub struct Survey {
    pub controls: Vec<Control>,
    /// The guard of each part of the tree, and all else in it that chooses.
    pub guards: Vec<Term>,
    pub tests: Vec<Term>,
    /// Each path that writes, with the condition under which it can start.
    pub paths: Vec<(Term, Vec<Step>)>,
    /// Facts that other code has been handed, and may write.
    pub escaped: FxHashSet<u64>,
    seen: FxHashSet<(u64, u64)>,
    ancestors: Vec<Term>,
}

fn words(tree: &Term, found: &mut Vec<(u64, String)>, choice: u64) {
    for (guard, child) in children(tree) {
        let choice = if guard.is_true() { choice } else { guard.hash };
        match child.op {
            Op::String => found.push((choice, child.text.to_string())),
            Op::Element if !matches!(&*child.args[0].text, "select" | "textarea") => {
                words(&props_of(&child).1, found, choice)
            }
            _ => {}
        }
    }
}

/// What a person would call an element: its text, or else what it is labelled or named.
pub fn label_of(element: &Term) -> Option<String> {
    let attribute = |key| {
        element.args[1].args.iter().find(|it| it.args[0].is(Op::String, key))?.args.get(1)?.as_str().map(str::to_owned)
    };
    let is_container = matches!(&*element.args[0].text, "form" | "select");
    let mut found = Vec::new();
    (!is_container).then(|| words(&props_of(element).1, &mut found, 0));
    let choices = found
        .chunk_by(|a, b| a.0 == b.0)
        .map(|run| run.iter().flat_map(|(_, it)| it.split_whitespace()).collect::<Vec<_>>().join(" "));
    let mut choices: Vec<_> = choices.filter(|it| !it.is_empty()).collect();
    if found.iter().all(|(choice, _)| *choice != 0) {
        choices.sort();
    }
    let text = choices.join(" / ");
    let label = attribute("aria-label").or((!text.is_empty()).then_some(text));
    let label = label.or_else(|| ["label", "name", "placeholder", "title", "id"].into_iter().find_map(attribute));
    let bound =
        |entry: &&Term| matches!(&*entry.args[0].text, "value" | "checked" | "modelValue") && entry.op == Op::Property;
    let bound =
        element.args[1].args.iter().find(bound).map(|it| it.args[1].last_name().to_owned()).filter(|it| !it.is_empty());
    let label = label.or(bound).or_else(|| attribute("type"))?;
    Some(if label.chars().count() > LONGEST_LABEL {
        label.chars().take(LONGEST_LABEL).chain(['…']).collect()
    } else {
        label
    })
}

fn is_control(element: &Term) -> bool {
    let tag = &element.args[0];
    let has = |test: fn(&str) -> bool| {
        element.args[1].args.iter().any(|it| it.op == Op::Property && it.args[0].as_str().is_some_and(test))
    };
    let is_link = LINKS.contains(&tag.last_name()) || (tag.is(Op::String, "a") && has(|key| key == "href"));
    is_link || tag.as_str().is_some_and(|tag| FIELDS.contains(&tag)) || has(is_event)
}

impl Survey {
    pub fn of(settled: &Settled) -> Self {
        let mut survey = Self::default();
        survey.tree(&settled.tree, &boolean(true));
        survey.add_path(&boolean(true), settled.steps.clone());
        let effects = settled.effects.iter().map(|effect| (&effect.function, effect.mounted.clone()));
        let others = settled.steps.iter().map(|step| &step.action).chain(&settled.others).map(|it| (it, boolean(true)));
        effects.chain(others).for_each(|(term, guard)| survey.value(term, &guard));
        survey
    }

    fn add_path(&mut self, guard: &Term, mut steps: Vec<Step>) {
        if steps.iter().any(|step| unlooped(&step.action).op == Op::Write) {
            // The guard that all of a path's steps share says when it is taken.
            let shared = steps.iter().all(|step| step.guard == steps[0].guard).then(|| steps[0].guard.clone());
            steps.iter_mut().filter(|_| shared.is_some()).for_each(|step| step.guard = boolean(true));
            self.paths.push((and(guard, &shared.unwrap_or_else(|| boolean(true))), steps));
        }
    }

    fn tree(&mut self, tree: &Term, outer: &Term) {
        for (own, child) in children(tree) {
            let guard = and(outer, &own);
            if !own.is_true() {
                self.guards.push(guard.clone());
                self.tests.push(own.clone());
                self.value(&own, outer);
            }
            match child.op {
                Op::Element => self.element(&child, guard),
                _ => self.value(&child, &guard),
            }
        }
    }

    fn element(&mut self, element: &Term, shown: Term) {
        let (props, inner) = props_of(element);
        let flag = |key| {
            props
                .args
                .iter()
                .find(|it| it.args[0].is(Op::String, key))
                .map_or_else(|| boolean(false), |it| truthy(&it.args[it.args.len() - 1]))
        };
        let is_host = element.args[0].op == Op::String;
        let shown = if is_host { and(&shown, &not(&flag("hidden"))) } else { shown };
        let offered = if is_host { and(&shown, &not(&flag("disabled"))) } else { shown.clone() };
        self.tests.extend(props.has(HAS_CHOICE).then(|| props.clone()));
        if is_control(element) {
            let ancestors = self.ancestors.clone();
            self.controls.push(Control { element: element.clone(), offered: offered.clone(), ancestors });
        }
        self.ancestors.push(element.clone());
        self.value(&element.args[0], &shown);
        self.value(&props, &offered);
        self.tree(&inner, &shown);
        self.ancestors.pop();
    }

    /// Looks through any other term for elements and functions.
    fn value(&mut self, term: &Term, guard: &Term) {
        if !term.has(HAS_ELEMENT | HAS_FACT) || !self.seen.insert((term.hash ^ u64::from(term.place.at), guard.hash)) {
            return;
        }
        match (term.op, &*term.args) {
            (Op::Element, _) => self.element(term, guard.clone()),
            (Op::Per, [inner]) => self.tree(inner, guard),
            (Op::Form, [fact]) if &*term.text == "ref" => _ = self.escaped.insert(fact.hash),
            (Op::Opaque, _) => term.visit(&mut |it| {
                self.escaped.extend((it.op == Op::Fact).then_some(it.hash));
                true
            }),
            (Op::Lambda, _) => {
                for path in paths(term) {
                    for Step { guard: own, action } in &path {
                        match (action.op, &*action.args) {
                            (Op::Return, [value]) if value.has(HAS_ELEMENT) => self.tree(value, &and(guard, own)),
                            // What a handler sets going, such as a timer, may run in any state.
                            _ => self.value(action, &boolean(true)),
                        }
                        self.value(own, &boolean(true));
                    }
                    self.add_path(guard, path);
                }
            }
            // A method that is called on a fact, as `push` is, may change anything in it.
            (Op::Do | Op::Await, [call])
                if call.op == Op::Call && call.args[0].op == Op::Member && call.args[0].root().op == Op::Fact =>
            {
                let inside = Term::new(Op::Member, "", [call.args[0].args[0].clone(), name("any")]);
                self.add_path(
                    guard,
                    vec![Step { guard: boolean(true), action: Term::new(Op::Write, "", [inside, name("unknown")]) }],
                );
                self.value(call, guard);
            }
            (_, args) => args.iter().for_each(|arg| self.value(arg, guard)),
        }
    }
}
