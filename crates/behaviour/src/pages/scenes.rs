//! Chooses what to lay out: each state of a page that looks different, and each branch that no state decides.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::wires::{Wire, wires};
use crate::machine::Fact;
use crate::states::{Group, State, Survey};
use crate::term::*;

pub const MOST_SCENES: usize = 24;
/// How many may be tried to find them, since many come out alike.
const MOST_TRIES: usize = 96;

pub struct Scene {
    /// How it differs from the page as it opens.
    pub label: String,
    pub wires: Vec<Wire>,
    pub hash: u64,
}

/// For each variable, a state of a group that has it.
type States<'s> = FxHashMap<u64, (&'s Group, &'s State)>;

/// The page as it opens, but for some states and some atoms outside them that hold. All other atoms are taken not to.
#[derive(Clone)]
pub struct Setting<'s> {
    first: &'s States<'s>,
    initial: &'s FxHashMap<u64, Term>,
    changed: States<'s>,
    holding: Vec<Term>,
    label: Vec<String>,
}

fn states<'s>(group: &'s Group, state: &'s State) -> impl Iterator<Item = (u64, (&'s Group, &'s State))> {
    group.variables.iter().map(move |variable| (variable.hash, (group, state)))
}

impl<'s> Setting<'s> {
    fn state_of(&self, variable: &Term) -> Option<(&'s Group, &'s State)> {
        self.changed.get(&variable.hash).or(self.first.get(&variable.hash)).copied()
    }

    fn decided(&self, test: &Term) -> Option<bool> {
        self.state_of(test.subject()).and_then(|(group, state)| group.decides(test, state))
    }

    fn has_room_for(&self, group: &Group, state: &State) -> bool {
        let agrees = |(variable, value): (&Term, &Option<Term>)| {
            self.changed.get(&variable.hash).is_none_or(|(other, taken)| other.value(variable, taken) == Some(value))
        };
        group.variables.iter().zip(state).all(agrees)
    }

    /// The value that a term has, as far as that is known.
    pub fn resolve(&self, term: &Term) -> Term {
        match (term.op, &*term.args) {
            (Op::If, [test, then, otherwise]) => {
                self.resolve(if self.decided(test).unwrap_or_else(|| self.holding.contains(test)) {
                    then
                } else {
                    otherwise
                })
            }
            (Op::Boxed, [inner]) => self.resolve(inner),
            (Op::Fact | Op::Member, _) if term.root().op == Op::Fact => {
                let first = || {
                    let initial = self.initial.get(&term.root().hash)?;
                    Some(path_of(term).iter().fold(initial.clone(), |value, key| member(&value, key)))
                        .filter(Term::is_literal)
                };
                let known = self.state_of(term).and_then(|(group, state)| group.value(term, state));
                known.map_or_else(first, Option::clone).unwrap_or_else(|| term.clone())
            }
            _ => term.clone(),
        }
    }

    /// Makes a condition hold with as few more atoms as it can, and says whether it could.
    fn satisfy(&mut self, condition: &Term) -> bool {
        let [test, then, otherwise] = &*condition.args else { return condition.is_true() };
        match self.decided(test) {
            Some(holds) => self.satisfy(if holds { then } else { otherwise }),
            None if self.satisfy(otherwise) => true,
            None => {
                self.satisfy(then) && {
                    self.holding.push(test.clone());
                    true
                }
            }
        }
    }
}

/// Up to `most` scenes, and whether there would be more.
pub fn scenes(
    tree: &Term,
    survey: &Survey,
    groups: &[Rc<Group>],
    facts: &[Fact],
    most: usize,
    printer: &mut Printer,
) -> (Vec<Scene>, bool) {
    let initial = facts.iter().map(|fact| (fact.term.hash, fact.initial.clone())).collect();
    let first = groups.iter().flat_map(|group| states(group, &group.states[0])).collect();
    let opening = Setting {
        first: &first,
        initial: &initial,
        changed: States::default(),
        holding: Vec::new(),
        label: Vec::new(),
    };
    let others = groups.iter().flat_map(|group| group.states[1..].iter().map(move |state| (&**group, state)));
    let mut others: Vec<_> =
        others.map(|(group, state)| (group.describe(state, group.states.first(), printer), group, state)).collect();
    // The order must not depend on that of the handlers in the source.
    others.sort_by(|(a, ..), (b, ..)| (a.len(), a).cmp(&(b.len(), b)));
    // Where there are too many to take one by one, the states of groups that are apart share a scene.
    let (are_shared, mut settings) = (others.len() > MOST_SCENES, vec![opening.clone()]);
    for (label, group, state) in others {
        let free = settings.iter().skip(1).position(|it| are_shared && it.has_room_for(group, state));
        let index = free.map_or(settings.len(), |index| index + 1);
        settings.extend(free.is_none().then(|| opening.clone()));
        settings[index].changed.extend(states(group, state));
        settings[index].label.extend(label);
    }
    let mut is_cut = settings.len() > MOST_TRIES;
    settings.truncate(MOST_TRIES);
    let reached = settings.len();
    for guard in &survey.guards {
        if settings.iter().any(|it| it.resolve(guard).is_true()) {
            continue;
        }
        // Likewise a branch joins the last one, if that is apart from it.
        let is_apart = |it: &Setting| it.holding.iter().all(|test| !guard.contains(test.subject()));
        let joins = settings.len() > reached + MOST_SCENES / 2
            && settings.last_mut().is_some_and(|it| is_apart(it) && it.satisfy(guard));
        if !joins && settings.len() < 2 * MOST_TRIES {
            let found = settings[..reached].iter().cloned().find_map(|mut it| it.satisfy(guard).then_some(it));
            settings.extend(found);
        }
    }
    let (mut scenes, mut seen) = (Vec::new(), FxHashSet::default());
    for setting in settings {
        let wires = wires(tree, &setting);
        let hash = greenroom_disk::hash_of(&wires);
        if seen.insert(hash) && scenes.len() == most {
            is_cut = true;
            break;
        }
        scenes.extend((seen.len() > scenes.len()).then(|| Scene { label: label(setting, printer), wires, hash }));
    }
    (scenes, is_cut)
}

fn label(Setting { mut label, holding, .. }: Setting, printer: &mut Printer) -> String {
    const MOST_NAMED: usize = 4;
    label.extend(holding.iter().map(|test| printer.print(&atom(test)).to_string()));
    label.sort();
    label.dedup();
    match label.len() {
        0 => "at first".to_owned(),
        1..=MOST_NAMED => format!("when {}", label.join(" · ")),
        _ => format!("when {} · …", label[..MOST_NAMED].join(" · ")),
    }
}
