//! Searches and rewrites terms, at a cost that follows their nodes and not how often each is shared.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::*;

impl Term {
    /// The same term over other arguments, in normal form again.
    pub fn with_args(&self, args: Vec<Term>) -> Term {
        if args == *self.args {
            return self.clone();
        }
        match (self.op, &args[..]) {
            (Op::If, [atom, then, otherwise]) if *atom == self.args[0] => {
                split_on(atom, then.clone(), otherwise.clone())
            }
            (Op::If, [atom, then, otherwise]) => choose(&truthy(atom), then, otherwise),
            (Op::Boxed, [inner]) if inner.op != Op::If => inner.clone(),
            (Op::Equal, [a, b]) => equal(a, b),
            (Op::Less, [a, b]) => less(a, b),
            (Op::Member, [object, key]) => member(object, key),
            (Op::Binary, [a, b]) => binary(&self.text, a, b),
            (Op::Concat, _) => concat(args),
            (Op::Array, _) => array(args),
            (Op::Object, _) => object(args),
            _ => Term::placed(self.op, &self.text, args, self.place),
        }
    }

    /// Replaces terms from the outside in, wherever one has the flag. `replace` gives nothing to look further in.
    pub fn rewrite(&self, flag: u8, replace: &mut dyn FnMut(&Term) -> Option<Term>) -> Term {
        fn go(
            term: &Term,
            flag: u8,
            replace: &mut dyn FnMut(&Term) -> Option<Term>,
            done: &mut FxHashMap<u64, Term>,
        ) -> Term {
            if !term.has(flag) {
                return term.clone();
            }
            if let Some(known) = done.get(&term.hash) {
                return known.clone();
            }
            let new = replace(term)
                .unwrap_or_else(|| term.with_args(term.args.iter().map(|arg| go(arg, flag, replace, done)).collect()));
            done.insert(term.hash, new.clone());
            new
        }
        go(self, flag, replace, &mut FxHashMap::default())
    }

    /// Visits each term within, however many others share it. `visit` says whether to look inside.
    pub fn visit<'t>(&'t self, visit: &mut dyn FnMut(&'t Term) -> bool) {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![self]);
        while let Some(term) = pending.pop() {
            // A small term costs less to visit again than to remember.
            let is_small = term.size <= 6 && !term.has(HAS_EFFECT) && term.op != Op::Lambda && term.args.len() < 3;
            if (is_small || seen.insert(Rc::as_ptr(&term.0))) && visit(term) {
                pending.extend(term.args.iter().rev());
            }
        }
    }

    pub fn any(&self, test: impl Fn(&Term) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |term| {
            found = found || test(term);
            !found
        });
        found
    }

    /// The hash of each term within, for when many are to be looked for.
    pub fn hashes(&self) -> FxHashSet<u64> {
        let mut found = FxHashSet::default();
        self.visit(&mut |term| found.insert(term.hash));
        found
    }

    pub fn contains(&self, other: &Term) -> bool {
        let (mut found, may_hold) = (false, |term: &Term| term.landmarks & other.landmarks == other.landmarks);
        if may_hold(self) {
            self.visit(&mut |term| {
                found |= term == other;
                !found && may_hold(term)
            });
        }
        found
    }
}
