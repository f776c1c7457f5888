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

/// One state of each group, and the atoms outside them that hold. All others are taken not to.
#[derive(Clone)]
pub struct Setting<'s> {
    states: Vec<(&'s Group, &'s State)>,
    holding: Vec<Term>,
    initial: &'s FxHashMap<u64, Term>,
}

impl Setting<'_> {
    fn decided(&self, test: &Term) -> Option<bool> {
        self.states.iter().find_map(|(group, state)| group.decides(test, state))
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
                let known = self.states.iter().find_map(|(group, state)| group.value(term, state));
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

/// The scenes, and whether there would be more.
pub fn scenes(
    tree: &Term,
    survey: &Survey,
    groups: &[Rc<Group>],
    facts: &[Fact],
    printer: &mut Printer,
) -> (Vec<Scene>, bool) {
    let initial = facts.iter().map(|fact| (fact.term.hash, fact.initial.clone())).collect();
    let first = Setting {
        states: groups.iter().map(|it| (&**it, &it.states[0])).collect(),
        holding: Vec::new(),
        initial: &initial,
    };
    let mut candidates = vec![(Vec::new(), first.clone())];
    for group in groups {
        for state in group.states.iter().skip(1).take(MOST_TRIES) {
            let mut setting = first.clone();
            setting.states.insert(0, (group, state));
            candidates.push((group.describe(state, group.states.first(), printer), setting));
        }
    }
    // The order must not depend on that of the handlers in the source.
    candidates.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
    let mut is_cut = candidates.len() > MOST_TRIES;
    candidates.truncate(MOST_TRIES);
    let states = candidates.len();
    for guard in &survey.guards {
        if candidates.len() >= 2 * MOST_TRIES || candidates.iter().any(|(_, it)| it.resolve(guard).is_true()) {
            continue;
        }
        let found =
            candidates[..states].iter().cloned().find_map(|(label, mut it)| it.satisfy(guard).then_some((label, it)));
        candidates.extend(found.map(|(mut label, setting)| {
            label.extend(setting.holding.iter().map(|test| printer.print(&atom(test)).to_string()));
            label.sort();
            (label, setting)
        }));
    }
    let (mut scenes, mut seen) = (Vec::new(), FxHashSet::default());
    for (label, setting) in candidates {
        if scenes.len() == MOST_SCENES {
            is_cut = true;
            break;
        }
        let (label, wires) = (
            if label.is_empty() { "at first".to_owned() } else { format!("when {}", label.join(" · ")) },
            wires(tree, &setting),
        );
        let hash = greenroom_disk::hash_of(&wires);
        scenes.extend(seen.insert(hash).then_some(Scene { label, wires, hash }));
    }
    (scenes, is_cut)
}
