//! Conditions and choices, as reduced ordered decision diagrams. Their form does not depend on how the source nests,
//! orders or inverts its tests. Atoms about one subject stand together, so that `x === 1` can rule out `x === 2`.

use rustc_hash::FxHashMap;

use super::comparisons::{is_less, truthy};
use super::{HAS_CHOICE, Op, Term};

/// A diagram with more paths than this is treated as a whole, which bounds the cost of every operation.
const MOST_LEAVES: u32 = 64;

thread_local! {
    static KEYWORDS: [Term; 4] = ["false", "true", "null", "undefined"].map(|word| Term::leaf(Op::Keyword, word));
}

pub fn boolean(value: bool) -> Term {
    KEYWORDS.with(|all| all[usize::from(value)].clone())
}

pub fn null() -> Term {
    KEYWORDS.with(|all| all[2].clone())
}

pub fn undefined() -> Term {
    KEYWORDS.with(|all| all[3].clone())
}

impl Term {
    pub fn is_true(&self) -> bool {
        self.is(Op::Keyword, "true")
    }

    pub fn is_false(&self) -> bool {
        self.is(Op::Keyword, "false")
    }

    /// What an atom is about.
    pub fn subject(&self) -> &Term {
        match (self.op, &*self.args) {
            (Op::Equal | Op::Less, [subject, other]) | (Op::Less, [other, subject]) if other.is_literal() => subject,
            _ => self,
        }
    }

    fn rank(&self) -> (u64, bool, u64) {
        (self.subject().hash, self.op != Op::Equal, self.hash)
    }

    fn top(&self) -> Option<&Term> {
        self.args.first().filter(|_| self.op == Op::If)
    }

    /// False only if no atom of one diagram is about the same thing as one of the other.
    fn shares_subject(&self, other: &Term) -> bool {
        self.subjects & other.subjects != 0
    }

    /// Whether it is surely an object or a function.
    pub fn is_object(&self) -> bool {
        use Op::*;
        matches!(
            self.op,
            Array | Object | New | Element | Promise | View | Lambda | Handler | Closure | Instance | Native | Module
        )
    }

    /// Each value that a diagram can give, with the condition under which it does.
    pub fn cases(&self) -> Vec<(Term, Term)> {
        fn leaves(term: &Term, found: &mut Vec<Term>) {
            match term.op {
                Op::If => term.args[1..].iter().for_each(|branch| leaves(branch, found)),
                _ if found.contains(term) => {}
                _ => found.push(term.clone()),
            }
        }
        let mut found = Vec::new();
        leaves(self, &mut found);
        fn picks(term: &Term, value: &Term) -> Term {
            match term.top() {
                Some(test) => node(test, picks(&term.args[1], value), picks(&term.args[2], value)),
                None => boolean(term == value),
            }
        }
        found.into_iter().map(|value| (picks(self, &value), value)).collect()
    }

    /// Applies a function to each value that a diagram can give.
    pub fn map(&self, function: &mut dyn FnMut(&Term) -> Term) -> Term {
        match self.top() {
            Some(test) => split_on(test, self.args[1].map(function), self.args[2].map(function)),
            None => function(self),
        }
    }

    /// The diagram where `test`, which ranks no later than its top, has a value.
    fn given(&self, test: &Term, value: bool) -> &Term {
        let Some(top) = self.top() else { return self };
        match implied(test, value, top) {
            Some(holds) => self.args[if holds { 1 } else { 2 }].given(test, value),
            None => self,
        }
    }

    /// Simplifies each diagram in a term, from the outside in. Atoms stay as they are, and so keep their ranks.
    fn simplified(&self, simplify: &dyn Fn(&Term) -> Term, done: &mut FxHashMap<u64, Term>) -> Term {
        if !self.has(HAS_CHOICE) {
            return self.clone();
        }
        if let Some(known) = done.get(&self.hash) {
            return known.clone();
        }
        let new = match self.op {
            Op::If if self.is_condition => simplify(self),
            Op::If => simplify(self).map(&mut |leaf| leaf.simplified(simplify, done)),
            _ => self.with_args(self.args.iter().map(|arg| arg.simplified(simplify, done)).collect()),
        };
        done.insert(self.hash, new.clone());
        new
    }

    /// The term, at any depth, where an atom has a value.
    pub fn assuming(&self, test: &Term, value: bool) -> Term {
        fn go(term: &Term, test: &Term, value: bool) -> Term {
            let Some(top) = term.top().filter(|top| top.subject().hash <= test.subject().hash) else {
                return term.clone();
            };
            match implied(test, value, top) {
                Some(holds) => go(&term.args[if holds { 1 } else { 2 }], test, value),
                None => match [1, 2].map(|branch| go(&term.args[branch], test, value)) {
                    branches if branches == term.args[1..] => term.clone(),
                    [then, otherwise] => node(top, then, otherwise),
                },
            }
        }
        match self.is_condition {
            true => go(self, test, value),
            false => self.simplified(&|term| go(term, test, value), &mut FxHashMap::default()),
        }
    }

    /// The term, at any depth, where a condition holds.
    pub fn within(&self, condition: &Term) -> Term {
        match condition.op {
            Op::If => self.simplified(&|term| term.narrowed(condition), &mut FxHashMap::default()),
            _ => self.clone(),
        }
    }

    /// The diagram without the branches that a condition rules out.
    pub fn narrowed(&self, condition: &Term) -> Term {
        let (Some(own), Some(other)) = (self.top(), condition.top()) else { return self.clone() };
        if !self.shares_subject(condition) {
            return self.clone();
        }
        let test = if own.rank() <= other.rank() { own } else { other };
        let [yes, no] = [true, false].map(|value| condition.given(test, value));
        match () {
            _ if yes.is_false() => self.given(test, false).narrowed(no),
            _ if no.is_false() => self.given(test, true).narrowed(yes),
            _ if test != own => match or(yes, no) {
                either if either.leaves < condition.leaves => self.narrowed(&either),
                _ => self.clone(),
            },
            _ => node(test, self.given(test, true).narrowed(yes), self.given(test, false).narrowed(no)),
        }
    }
}

/// What the value of one atom says of another.
pub(super) fn implied(test: &Term, value: bool, other: &Term) -> Option<bool> {
    if test == other {
        return Some(value);
    }
    if !value || test.op != Op::Equal || !test.args[1].is_literal() || test.subject() != other.subject() {
        return None;
    }
    let known = &test.args[1];
    let put = |term: &Term| if term.is_literal() { term.clone() } else { known.clone() };
    Some(match other.op {
        Op::Equal => false,
        Op::Less => is_less(&put(&other.args[0]), &put(&other.args[1])),
        _ => truthy(known).is_true(),
    })
}

fn node(test: &Term, then: Term, otherwise: Term) -> Term {
    if then == otherwise || *otherwise.given(test, true) == then {
        return otherwise;
    }
    Term::new(Op::If, "", [test.clone(), then, otherwise])
}

/// The same as choosing by an atom, but at once where that ranks first.
pub fn split_on(test: &Term, then: Term, otherwise: Term) -> Term {
    let is_later = |branch: &Term| branch.top().is_none_or(|top| top.rank() > test.rank());
    match is_later(&then) && is_later(&otherwise) && then.leaves + otherwise.leaves <= MOST_LEAVES {
        true => node(test, then.given(test, true).clone(), otherwise),
        false => choose(&atom(test), &then, &otherwise),
    }
}

pub fn atom(test: &Term) -> Term {
    Term::new(Op::If, "", [test.clone(), boolean(true), boolean(false)])
}

fn boxed(term: &Term) -> Term {
    let boxed = Term::new(Op::Boxed, "", [term.clone()]);
    if term.is_condition { atom(&boxed) } else { boxed }
}

pub fn choose(condition: &Term, then: &Term, otherwise: &Term) -> Term {
    fn go(condition: &Term, then: &Term, otherwise: &Term, budget: &mut u32) -> Option<Term> {
        let Some(first) = condition.top() else {
            return Some(if condition.is_true() { then } else { otherwise }.clone());
        };
        if then == otherwise {
            return Some(then.clone());
        }
        if then.is_true() && otherwise.is_false() {
            return Some(condition.clone());
        }
        *budget = budget.checked_sub(1)?;
        let tops = [then, otherwise].into_iter().filter_map(Term::top);
        let test = tops.fold(first, |least, top| if top.rank() < least.rank() { top } else { least });
        let mut branch =
            |value| go(condition.given(test, value), then.given(test, value), otherwise.given(test, value), budget);
        Some(node(test, branch(true)?, branch(false)?))
    }
    // Where the result would be too large, the largest part is taken as a whole, and then the next.
    let mut parts = [condition, then, otherwise].map(std::borrow::Cow::Borrowed);
    loop {
        if let Some(chosen) =
            go(&parts[0], &parts[1], &parts[2], &mut (4 * MOST_LEAVES)).filter(|it| it.leaves <= MOST_LEAVES)
        {
            return chosen;
        }
        let Some(largest) = parts.iter_mut().max_by_key(|part| part.leaves) else { unreachable!("there are three") };
        *largest = std::borrow::Cow::Owned(boxed(largest));
    }
}

pub fn and(a: &Term, b: &Term) -> Term {
    choose(a, b, &boolean(false))
}

pub fn or(a: &Term, b: &Term) -> Term {
    choose(a, &boolean(true), b)
}

pub fn not(a: &Term) -> Term {
    choose(a, &boolean(false), &boolean(true))
}
