//! Which steps are independent of each other, and the one order that they are put in.

use super::values::is_prefix;
use super::{Op, Term, unlooped};
use crate::syntax::MUTATORS;

/// The one order, among those that swapping neighbours can reach, that puts the least key first.
pub fn least_order<T, K: Ord>(items: Vec<T>, key: impl Fn(&T) -> K, can_swap: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut ordered = Vec::<(K, T)>::with_capacity(items.len());
    for item in items {
        let (own, free) = (key(&item), ordered.iter().rev().take_while(|(_, other)| can_swap(other, &item)).count());
        let index = (ordered.len() - free..ordered.len()).find(|index| ordered[*index].0 > own);
        ordered.insert(index.unwrap_or(ordered.len()), (own, item));
    }
    ordered.into_iter().map(|(_, item)| item).collect()
}

pub fn order(step: &Term) -> (bool, Box<str>, u64) {
    let inner = unlooped(step);
    match inner.args.first() {
        Some(target) if inner.op == Op::Write => (false, target.root().text.clone(), target.hash),
        Some(call) => (true, call.callee_name().into(), step.hash),
        None => (true, Box::default(), step.hash),
    }
}

/// What a call or a write acts on.
fn receiver(step: &Term) -> &Term {
    let mut term = &step.args[0];
    while matches!(term.op, Op::Call | Op::New | Op::Member) {
        // Each callback that a component is given is a thing of its own.
        if term.op == Op::Member && matches!(&*term.args[0].text, "props") {
            break;
        }
        term = &term.args[0];
    }
    term
}

/// Whether two steps are independent: neither waits or leaves, and they act on different things.
pub fn commute(a: &Term, b: &Term) -> bool {
    let (a, b) = (unlooped(a), unlooped(b));
    let is_plain = |step: &Term| matches!(step.op, Op::Write | Op::Do) && !step.is(Op::Do, "loop");
    if !is_plain(a) || !is_plain(b) {
        return false;
    }
    let (x, y) = (&a.args[0], &b.args[0]);
    if a.op == Op::Write && b.op == Op::Write {
        return !is_prefix(x, y) && !is_prefix(y, x);
    }
    // So it is with a write and a method that changes another part of the same fact.
    let is_beside = |write: &Term, call: &Term| {
        let object = call.args[0].args.first().and_then(|callee| callee.args.first());
        let object = object.filter(|it| write.op == Op::Write && it.root().op == Op::Fact);
        MUTATORS.contains(&call.args[0].callee_name())
            && object.is_some_and(|it| !is_prefix(it, &write.args[0]) && !is_prefix(&write.args[0], it))
    };
    if is_beside(a, b) || is_beside(b, a) {
        return true;
    }
    if receiver(a) != receiver(b) {
        // One store of data can be reached through several names.
        return !(a.op == b.op && a.text == b.text && matches!(&*a.text, "sql" | "navigate"));
    }
    let is_keyed = |call: &Term| {
        const KEYED: [&str; 14] = [
            "setItem",
            "removeItem",
            "getItem",
            "addEventListener",
            "removeEventListener",
            "setAttribute",
            "removeAttribute",
            "setProperty",
            "set",
            "add",
            "remove",
            "on",
            "off",
            "fetch",
        ];
        KEYED.contains(&call.callee_name()) && call.args.get(1).is_some_and(|key| key.op == Op::String)
    };
    let is_apart = |call: &Term| {
        let name = call.callee_name();
        matches!(
            name,
            "preventDefault" | "stopPropagation" | "setTimeout" | "setInterval" | "clearTimeout" | "clearInterval"
        )
    };
    is_apart(x) || is_apart(y) || (is_keyed(x) && is_keyed(y) && x.args[1] != y.args[1])
}
