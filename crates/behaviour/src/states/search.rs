//! Searches the states of a group of variables, breadth first.

use rustc_hash::FxHashSet;

use super::{Space, Transition, touches};
use crate::term::*;

pub const MOST_STATES: usize = 128;

/// A literal for each variable of a group, or nothing for some other value.
pub type State = Vec<Option<Term>>;

pub struct Group {
    pub variables: Vec<Term>,
    /// The first is how the page opens.
    pub states: Vec<State>,
    pub is_cut: bool,
}

/// The member at a path, with nothing inside what is absent.
pub fn at_path(value: &Term, path: &[Term]) -> Term {
    path.iter().fold(value.clone(), |value, key| {
        value.map(&mut |it| if it.op == Op::Keyword { undefined() } else { member(it, key) })
    })
}

impl Group {
    pub fn value<'s>(&self, term: &Term, state: &'s State) -> Option<&'s Option<Term>> {
        self.variables.iter().position(|variable| variable == term).map(|index| &state[index])
    }

    /// What a state says of an atom, if anything.
    pub fn decides(&self, test: &Term, state: &State) -> Option<bool> {
        let put = |value: &Term, term: &Term| if term.is_literal() { term.clone() } else { value.clone() };
        match (test.op, self.value(test.subject(), state)?) {
            (Op::Less, None) => None,
            (Op::Less, Some(value)) => Some(less(&put(value, &test.args[0]), &put(value, &test.args[1])).is_true()),
            (Op::Equal, value) => Some(value.as_ref() == Some(&test.args[1])),
            (_, value) => Some(value.as_ref().is_none_or(|value| truthy(value).is_true())),
        }
    }

    /// The values that a diagram can give in a state.
    fn leaves<'t>(&self, term: &'t Term, state: &State, found: &mut Vec<&'t Term>) {
        if term.op != Op::If {
            return found.extend((!found.contains(&term)).then_some(term));
        }
        let decided = self.decides(&term.args[0], state);
        for (branch, value) in [(1, true), (2, false)] {
            (decided != Some(!value)).then(|| self.leaves(&term.args[branch], state, found));
        }
    }

    pub fn allows(&self, condition: &Term, state: &State) -> bool {
        self.can_be(condition, state, true)
    }

    fn can_be(&self, condition: &Term, state: &State, value: bool) -> bool {
        match &*condition.args {
            [test, then, otherwise] => match self.decides(test, state) {
                Some(holds) => self.can_be(if holds { then } else { otherwise }, state, value),
                None => self.can_be(then, state, value) || self.can_be(otherwise, state, value),
            },
            _ => condition.is_true() == value,
        }
    }

    /// What is left of a condition in a state.
    pub fn rest(&self, condition: &Term, state: &State) -> Term {
        let [test, then, otherwise] = &*condition.args else { return condition.clone() };
        match self.decides(test, state) {
            Some(holds) => self.rest(if holds { then } else { otherwise }, state),
            None => choose(&atom(test), &self.rest(then, state), &self.rest(otherwise, state)),
        }
    }
}

fn key(state: &State) -> Vec<Option<u64>> {
    state.iter().map(|value| value.as_ref().map(|it| it.hash)).collect()
}

/// Each state with one variable set to each of some values.
fn vary(states: Vec<State>, index: usize, values: &[Option<Term>]) -> Vec<State> {
    let with = |state: &State, value: &Option<Term>| {
        [&state[..index], std::slice::from_ref(value), &state[index + 1..]].concat()
    };
    states.iter().flat_map(|state| values.iter().map(move |value| with(state, value))).take(2 * MOST_STATES).collect()
}

impl Space {
    pub(super) fn search(&self, indices: &[usize]) -> Group {
        let variables = indices.iter().map(|index| self.variables[*index].term.clone()).collect();
        let mut group = Group { variables, states: Vec::new(), is_cut: false };
        let (mut seen, mut pending) = (FxHashSet::default(), vec![vec![None; indices.len()]]);
        let unknown = Group { variables: Vec::new(), states: Vec::new(), is_cut: false };
        let first: Vec<_> =
            indices.iter().map(|it| self.outcomes(&unknown, *it, &self.variables[*it].initial, &Vec::new())).collect();
        for (position, index) in indices.iter().enumerate() {
            let inherited = self.variables[*index].domain.iter().filter(|it| {
                self.variables[*index].is_inherited
                    && !first[position].contains(it)
                    && (it.is_some() || !self.is_flag(*index))
            });
            pending = vary(pending, position, &first[position].iter().chain(inherited).cloned().collect::<Vec<_>>());
        }
        let transitions: Vec<_> = self.writers(indices).collect();
        let mut next = 0;
        loop {
            for mut state in pending.drain(..) {
                for (position, index) in indices.iter().enumerate() {
                    // A view that is off the page has lost its state, and what is absent has no members.
                    if !group.allows(&self.variables[*index].mounted, &state) {
                        state[position] = first[position][0].clone();
                    }
                    let is_in_nothing = |(other, value): (&Term, &Option<Term>)| {
                        *other != group.variables[position]
                            && is_prefix(other, &group.variables[position])
                            && value.as_ref().is_some_and(|it| it.op == Op::Keyword)
                    };
                    if group.variables.iter().zip(&state).any(is_in_nothing) {
                        state[position] = Some(undefined());
                    }
                }
                if seen.insert(key(&state)) {
                    group.states.push(state);
                }
            }
            group.is_cut = group.states.len() > MOST_STATES;
            let Some(state) = group.states.get(next).filter(|_| !group.is_cut) else { return group };
            transitions.iter().for_each(|transition| self.follow(&group, indices, transition, state, &mut pending));
            next += 1;
        }
    }

    fn is_flag(&self, variable: usize) -> bool {
        self.variables[variable].initial.is_condition && self.variables[variable].domain.len() == 3
    }

    /// What a variable can hold once a value is written to it.
    fn outcomes(&self, group: &Group, variable: usize, value: &Term, state: &State) -> Vec<Option<Term>> {
        let (mut leaves, mut found) = (Vec::new(), Vec::new());
        group.leaves(value, state, &mut leaves);
        for leaf in leaves {
            let domain = self.variables[variable].domain.iter().filter(|it| it.is_some() || !self.is_flag(variable));
            let is_grown = leaf.last_name() == "length"
                && leaf.args[0].op == Op::Array
                && leaf.args[0].args.iter().any(|it| it.op != Op::Spread);
            let values = match group.value(leaf, state) {
                _ if leaf.is_literal() => vec![Some(leaf.clone())],
                _ if leaf.is_object() => vec![None],
                Some(value) if *leaf == self.variables[variable].term || value.is_some() => vec![value.clone()],
                _ => domain.filter(|it| !is_grown || **it != Some(number(0.0))).cloned().collect(),
            };
            found.extend(values.into_iter().filter(|it| !found.contains(it)).collect::<Vec<_>>());
        }
        // A page is first shown as it is before anything is known.
        found.sort_by_key(|value| {
            value.as_ref().map_or((1, 0), |it| (if truthy(it).is_false() { 0 } else { 2 }, it.hash))
        });
        found
    }

    /// The states that a path passes through: one at each `await`, and one at its end.
    fn follow(
        &self,
        group: &Group,
        indices: &[usize],
        transition: &Transition,
        start: &State,
        reached: &mut Vec<State>,
    ) {
        if !group.allows(&transition.guard, start) {
            return;
        }
        let mut states = vec![start.clone()];
        for Step { guard, action } in transition.steps.iter().filter(|step| group.allows(&step.guard, start)) {
            let step = unlooped(action);
            if matches!(step.op, Op::Await | Op::End) {
                reached.extend(states.iter().cloned());
            }
            let (Op::Write, [target, value]) = (step.op, &*step.args) else { continue };
            if !group.variables.iter().any(|variable| touches(target, variable)) {
                continue;
            }
            let is_optional = action.op == Op::Each || (!guard.is_true() && group.can_be(guard, start, false));
            let skipped = if is_optional { states.clone() } else { Vec::new() };
            for (position, variable) in group.variables.iter().enumerate().filter(|(_, it)| touches(target, it)) {
                let inner = match is_prefix(target, variable) {
                    true => at_path(value, &path_of(variable)[path_of(target).len()..]),
                    false => name("unknown"),
                };
                // A member that an update only copies keeps whatever it holds by now.
                if inner != *variable || target == variable {
                    states = vary(states, position, &self.outcomes(group, indices[position], &inner, start));
                }
            }
            // Without this, each write that may be skipped would double the list.
            states.extend(skipped);
            let mut seen = FxHashSet::default();
            states.retain(|state| seen.insert(key(state)));
        }
        reached.extend(states);
    }
}
