//! Turns values into conditions: truthiness, equality and order, each with one form of atom.

use super::{Op, Term, atom, boolean, not, null, number, or, string, undefined};

fn is_length(term: &Term) -> bool {
    term.op == Op::Member && term.last_name() == "length"
}

pub fn truthy(value: &Term) -> Term {
    if value.is_condition {
        return value.clone();
    }
    value.map(&mut |leaf| match leaf.op {
        Op::Keyword => boolean(leaf.is_true()),
        Op::Number => boolean(leaf.as_number().is_some_and(|it| it != 0.0 && !it.is_nan())),
        Op::String => boolean(!leaf.text.is_empty()),
        Op::Concat if leaf.args.iter().any(|piece| piece.op == Op::String) => boolean(true),
        _ if leaf.is_object() => boolean(true),
        _ if is_length(leaf) => not(&equal(leaf, &number(0.0))),
        _ => atom(leaf),
    })
}

pub fn nullish(value: &Term) -> Term {
    or(&equal(value, &null()), &equal(value, &undefined()))
}

pub fn equal(a: &Term, b: &Term) -> Term {
    let is_known = |term: &Term| term.is_literal() || term.is_object();
    a.map(&mut |a| {
        b.map(&mut |b| match (a, b) {
            _ if is_known(a) && is_known(b) && (a.is_literal() || b.is_literal()) => boolean(a == b),
            (it, empty) | (empty, it) if empty.is_nullish() && matches!(it.op, Op::Concat | Op::Binary) => {
                boolean(false)
            }
            (it, name) | (name, it)
                if it.is(Op::Unary, "typeof") && *name == string("undefined") && it.args[0].op != Op::Name =>
            {
                equal(&it.args[0], &undefined())
            }
            _ if (a.is_literal(), a.hash) > (b.is_literal(), b.hash) => {
                atom(&Term::new(Op::Equal, "", [b.clone(), a.clone()]))
            }
            _ => atom(&Term::new(Op::Equal, "", [a.clone(), b.clone()])),
        })
    })
}

pub(super) fn is_less(a: &Term, b: &Term) -> bool {
    let numeric = |term: &Term| match &*term.text {
        "null" | "false" | "" => 0.0,
        "true" => 1.0,
        text => text.parse().unwrap_or(f64::NAN),
    };
    a.as_str().zip(b.as_str()).map_or_else(|| numeric(a) < numeric(b), |(a, b)| a < b)
}

/// `a >= b` is taken as the opposite of this, which it is for all but `NaN`.
pub fn less(a: &Term, b: &Term) -> Term {
    a.map(&mut |a| {
        b.map(&mut |b| match () {
            _ if a.is_literal() && b.is_literal() => boolean(is_less(a, b)),
            _ if is_length(b) && a.as_number() == Some(0.0) => truthy(b),
            _ if is_length(a) && b.as_number() == Some(1.0) => not(&truthy(a)),
            _ => atom(&Term::new(Op::Less, "", [a.clone(), b.clone()])),
        })
    })
}
