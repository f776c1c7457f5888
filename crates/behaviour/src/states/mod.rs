//! The states that handlers can bring a tree to. A *variable* is a fact, or a member of one, that some guard tests.
//! Facts that have no bearing on each other are searched apart, so their states add up and do not multiply.

mod describe;
mod search;
mod survey;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::search::{Group, MOST_STATES, State};
pub use self::survey::{Control, FIELDS, LINKS, Survey, label_of};
use crate::machine::Fact;
use crate::term::*;

/// Facts that are only written together are searched together, to show how they go, while there are this few.
const MOST_COMPANIONS: usize = 6;

pub struct Variable {
    pub term: Term,
    /// What it holds at first, and while its view is on the page.
    initial: Term,
    mounted: Term,
    /// Whether it may hold anything when the page opens.
    is_inherited: bool,
    /// The values that tests tell apart. Nothing stands for any other, which is truthy.
    domain: Vec<Option<Term>>,
    /// The transitions that write it, and the variables that decide whether and what they do.
    writers: Vec<usize>,
    deciders: Vec<usize>,
}

/// One path of a handler.
struct Transition {
    /// When it can be started.
    guard: Term,
    steps: Vec<Step>,
    writes: Vec<usize>,
    reads: Vec<usize>,
}

pub struct Space {
    pub variables: Vec<Variable>,
    numbers: FxHashMap<u64, usize>,
    transitions: Vec<Transition>,
    groups: FxHashMap<Vec<usize>, Rc<Group>>,
}

fn atoms<'t>(term: &'t Term, found: &mut Vec<&'t Term>) {
    term.visit(&mut |term| {
        found.extend(term.args.first().filter(|_| term.op == Op::If));
        term.has(HAS_FACT) && term.op != Op::Lambda
    });
}

/// Whether a write to a target can change a variable. One with an unknown key can change any member.
fn touches(target: &Term, variable: &Term) -> bool {
    let is_apart = |(a, b): (&Term, &Term)| a != b && a.is_literal() && !b.is(Op::String, "length");
    target.root() == variable.root()
        && !path_of(target).iter().zip(&path_of(variable)).any(is_apart)
        && (target == variable || !is_prefix(variable, target))
}

impl Space {
    pub fn new(survey: &Survey, facts: &[&Fact], has_other_pages: bool) -> Self {
        let mut space = Self {
            variables: Vec::new(),
            numbers: FxHashMap::default(),
            transitions: Vec::new(),
            groups: FxHashMap::default(),
        };
        let facts: FxHashMap<u64, &Fact> =
            facts.iter().filter(|it| !survey.escaped.contains(&it.term.hash)).map(|it| (it.term.hash, *it)).collect();
        survey.tests.iter().for_each(|test| space.add_variables(test, &facts, has_other_pages));
        let mut writers = FxHashMap::<u64, Vec<usize>>::default();
        for (guard, steps) in &survey.paths {
            let targets = steps.iter().map(|step| unlooped(&step.action)).filter(|step| step.op == Op::Write);
            targets.for_each(|step| writers.entry(step.args[0].root().hash).or_default().push(space.transitions.len()));
            space.transitions.push(Transition {
                guard: guard.clone(),
                steps: steps.clone(),
                writes: Vec::new(),
                reads: Vec::new(),
            });
        }
        // What decides a write to a variable is a variable too.
        let mut next = 0;
        while let Some(variable) = space.variables.get(next).map(|it| it.term.clone()) {
            space.add_variables(&space.variables[next].mounted.clone(), &facts, has_other_pages);
            for index in writers.get(&variable.root().hash).into_iter().flatten() {
                let Transition { guard, steps, writes, .. } = &space.transitions[*index];
                let own = steps.iter().filter(|it| {
                    unlooped(&it.action).op == Op::Write && touches(&unlooped(&it.action).args[0], &variable)
                });
                let tests: Vec<_> =
                    own.flat_map(|step| [step.guard.clone(), step.action.clone(), guard.clone()]).collect();
                if !tests.is_empty() && !writes.contains(&next) {
                    let tests = Term::new(Op::Array, "", tests);
                    space.add_variables(&tests, &facts, has_other_pages);
                    let reads = space.variables_in(&tests);
                    space.variables[next].writers.push(*index);
                    space.transitions[*index].writes.push(next);
                    space.transitions[*index].reads.extend(reads);
                }
            }
            next += 1;
        }
        for index in 0..space.variables.len() {
            let Variable { writers, mounted, .. } = &space.variables[index];
            let reads = writers.iter().flat_map(|it| &space.transitions[*it].reads).copied();
            space.variables[index].deciders = reads.chain(space.variables_in(mounted)).collect();
        }
        space
    }

    fn add_variables(&mut self, term: &Term, facts: &FxHashMap<u64, &Fact>, has_other_pages: bool) {
        let mut tests = Vec::new();
        atoms(term, &mut tests);
        for test in tests {
            let (subject, path) = (test.subject(), path_of(test.subject()));
            let Some(fact) = facts.get(&subject.root().hash).filter(|_| path.iter().all(Term::is_literal)) else {
                continue;
            };
            let index = *self.numbers.entry(subject.hash).or_insert_with(|| {
                let (initial, mounted) = (search::at_path(&fact.initial, &path), fact.mounted.clone());
                let domain = [None].into_iter().chain(initial.is_literal().then(|| Some(initial.clone()))).collect();
                self.variables.push(Variable {
                    term: subject.clone(),
                    initial,
                    mounted,
                    is_inherited: has_other_pages && fact.outlives_page,
                    domain,
                    writers: Vec::new(),
                    deciders: Vec::new(),
                });
                self.variables.len() - 1
            });
            let Variable { domain, initial, .. } = &mut self.variables[index];
            let has_falsy = domain.iter().flatten().any(|value| truthy(value).is_false());
            let told_apart = match test.op {
                Op::Equal => vec![test.args[1].clone()],
                Op::Less => Vec::new(),
                // An unknown value may be falsy, whichever falsy values other tests have named.
                _ if initial.is_condition => vec![boolean(false), boolean(true)],
                _ if has_falsy && initial.is_literal() && truthy(initial).is_false() => Vec::new(),
                _ => vec![if initial.op == Op::Number {
                    number(0.0)
                } else if initial.op == Op::String {
                    string("")
                } else {
                    null()
                }],
            };
            for value in told_apart.into_iter().map(Some) {
                domain.extend((!domain.contains(&value)).then_some(value));
            }
        }
    }

    pub fn variables_in(&self, term: &Term) -> Vec<usize> {
        let mut tests = Vec::new();
        atoms(term, &mut tests);
        tests.into_iter().filter_map(|test| self.numbers.get(&test.subject().hash).copied()).collect()
    }

    /// The states of some variables, together with all that decides them.
    pub fn group(&mut self, mut variables: Vec<usize>) -> Rc<Group> {
        self.close(&mut variables);
        let mut wider: Vec<_> = self.writers(&variables).flat_map(|it| &it.writes).chain(&variables).copied().collect();
        self.close(&mut wider);
        let variables = if wider.len() <= MOST_COMPANIONS { wider } else { variables };
        if let Some(group) = self.groups.get(&variables) {
            return group.clone();
        }
        let group = Rc::new(self.search(&variables));
        self.groups.insert(variables, group.clone());
        group
    }

    fn writers(&self, variables: &[usize]) -> impl Iterator<Item = &Transition> {
        let all: BTreeSet<_> = variables.iter().flat_map(|it| &self.variables[*it].writers).copied().collect();
        all.into_iter().map(|it| &self.transitions[it])
    }

    fn close(&self, variables: &mut Vec<usize>) {
        let mut pending = std::mem::take(variables);
        while let Some(next) = pending.pop() {
            if !variables.contains(&next) {
                variables.push(next);
                pending.extend(&self.variables[next].deciders);
            }
        }
        variables.sort_by_key(|index| (&self.variables[*index].term.root().text, self.variables[*index].term.hash));
    }

    /// Whether no state makes a condition hold.
    pub fn rules_out(&mut self, condition: &Term) -> bool {
        let variables = self.variables_in(condition);
        let group = (!variables.is_empty()).then(|| self.group(variables));
        group.is_some_and(|group| !group.is_cut && !group.states.iter().any(|state| group.allows(condition, state)))
    }
}
