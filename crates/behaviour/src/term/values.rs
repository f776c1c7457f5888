//! Builds strings, sums, arrays and objects in their normal forms.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Term, boolean, choose, equal, less, not, null, nullish, truthy, undefined};

pub fn string(text: &str) -> Term {
    Term::leaf(Op::String, text)
}

pub fn number(value: f64) -> Term {
    Term::leaf(Op::Number, &(value + 0.0).to_string())
}

pub fn name(text: &str) -> Term {
    Term::leaf(Op::Name, text)
}

pub fn form(text: &str, args: impl IntoIterator<Item = Term>) -> Term {
    Term::new(Op::Form, text, args)
}

pub fn spread(value: Term) -> Term {
    Term::new(Op::Spread, "", [value])
}

pub fn property(key: &str, value: Term) -> Term {
    Term::new(Op::Property, "", [string(key), value])
}

pub fn or_default(value: &Term, default: &Term) -> Term {
    if *default == undefined() { value.clone() } else { choose(&equal(value, &undefined()), default, value) }
}

pub fn concat(pieces: impl IntoIterator<Item = Term>) -> Term {
    let mut joined = Vec::<Term>::new();
    let flat = |piece: Term| if piece.op == Op::Concat { piece.args.to_vec() } else { vec![piece] };
    for piece in pieces.into_iter().flat_map(flat) {
        match joined.last_mut() {
            _ if piece.is(Op::String, "") => {}
            Some(last) if last.op == Op::String && piece.is_literal() => {
                *last = string(&format!("{}{}", last.text, piece.text))
            }
            _ => joined.push(if piece.is_literal() { string(&piece.text) } else { piece }),
        }
    }
    match &joined[..] {
        [] => string(""),
        [only] if is_text(only) => only.clone(),
        _ => Term::new(Op::Concat, "", joined),
    }
}

fn is_text(term: &Term) -> bool {
    matches!(term.op, Op::String | Op::Concat) || (term.op == Op::If && term.args[1..].iter().all(is_text))
}

pub fn unary(operator: &str, value: &Term) -> Term {
    let plain = |value: &Term| Term::new(Op::Unary, operator, [value.clone()]);
    match operator {
        "!" => not(&truthy(value)),
        "void" => undefined(),
        "-" => value.as_number().map_or_else(|| plain(value), |it| number(-it)),
        "typeof" => value.map(&mut |leaf| match leaf.op {
            Op::Number => string("number"),
            Op::String | Op::Concat => string("string"),
            Op::Closure | Op::Lambda | Op::Native => string("function"),
            Op::Array | Op::Object | Op::Element => string("object"),
            Op::Keyword if leaf.is_condition => string("boolean"),
            Op::Keyword => string(if *leaf == null() { "object" } else { "undefined" }),
            _ => plain(leaf),
        }),
        _ => plain(value),
    }
}

pub fn binary(operator: &str, a: &Term, b: &Term) -> Term {
    match operator {
        "===" => return equal(a, b),
        "!==" => return not(&equal(a, b)),
        "!=" => return not(&binary("==", a, b)),
        "==" if b.is_nullish() => return nullish(a),
        "==" if a.is_nullish() => return nullish(b),
        "==" if a.is(Op::Unary, "typeof") || b.is(Op::Unary, "typeof") => return equal(a, b),
        "instanceof" if a.op == Op::If => return a.map(&mut |a| binary(operator, a, b)),
        "instanceof" if a.op == Op::New && a.args[0] == *b => return boolean(true),
        "<" => return less(a, b),
        ">" => return less(b, a),
        "<=" => return not(&less(b, a)),
        ">=" => return not(&less(a, b)),
        "+" if is_text(a) || is_text(b) => return concat([a.clone(), b.clone()]),
        _ => {}
    }
    match (operator, a.as_number(), b.as_number()) {
        ("+", Some(a), Some(b)) => return number(a + b),
        ("-", Some(a), Some(b)) => return number(a - b),
        ("*", Some(a), Some(b)) => return number(a * b),
        ("/", Some(a), Some(b)) if b != 0.0 => return number(a / b),
        ("==", Some(a), Some(b)) => return boolean(a == b),
        _ => {}
    }
    // A sum of two unknowns may be a string, so only one with a number in it is taken to commute.
    let commutes = matches!(operator, "*" | "==" | "&" | "|" | "^") || (operator == "+" && a.op == Op::Number);
    let (a, b) = if commutes && (a.is_literal(), a.hash) > (b.is_literal(), b.hash) { (b, a) } else { (a, b) };
    let term = Term::new(Op::Binary, operator, [a.clone(), b.clone()]);
    if matches!(operator, "==" | "in" | "instanceof") { truthy(&term) } else { term }
}

pub fn array(items: impl IntoIterator<Item = Term>) -> Term {
    let flat = |item: Term| match &*item.args {
        [inner] if item.op == Op::Spread && inner.op == Op::Array => inner.args.to_vec(),
        _ => vec![item],
    };
    Term::new(Op::Array, "", items.into_iter().flat_map(flat))
}

fn key_of(entry: &Term) -> Option<&str> {
    entry.args[0].as_str().filter(|_| entry.op == Op::Property)
}

/// Keys are sorted as far as no spread or computed key comes between them.
pub fn object(entries: impl IntoIterator<Item = Term>) -> Term {
    let mut all = Vec::<Term>::new();
    for entry in entries {
        let inner = &entry.args[0];
        match entry.op {
            Op::Spread if inner.op == Op::Object => all.extend(inner.args.iter().cloned()),
            Op::Spread if inner.is_literal() => {}
            // `...(a && b)` spreads nothing where `a` is falsy, as `...(a ? b : {})` does.
            Op::Spread if inner.op == Op::If => all.push(spread(choose(&truthy(inner), inner, &object([])))),
            Op::Property if inner.op == Op::Number => all.push(property(&inner.text, entry.args[1].clone())),
            _ => all.push(entry),
        }
    }
    let mut seen = FxHashSet::default();
    all.reverse();
    all.retain(|entry| key_of(entry).is_none() || seen.insert(entry.args[0].hash));
    all.reverse();
    all.split_mut(|entry| key_of(entry).is_none()).for_each(|run| run.sort_by(|a, b| key_of(a).cmp(&key_of(b))));
    Term::new(Op::Object, "", all)
}

/// What a rest pattern leaves of an object.
pub fn without(value: &Term, keys: &[Term]) -> Term {
    match value.op {
        _ if keys.is_empty() => object([spread(value.clone())]),
        Op::Object => object(value.args.iter().filter_map(|entry| match entry.op {
            Op::Spread => Some(spread(without(&entry.args[0], keys))),
            _ => (!keys.contains(&entry.args[0])).then(|| entry.clone()),
        })),
        _ => {
            let mut keys = keys.to_vec();
            keys.sort_by(|a, b| a.text.cmp(&b.text));
            form("without", [value.clone()].into_iter().chain(keys))
        }
    }
}

pub fn get(value: &Term, key: &str) -> Term {
    member(value, &string(key))
}

pub fn member(value: &Term, key: &Term) -> Term {
    look_up(value, key, &mut FxHashMap::default())
}

/// `spreads` has what each spread gave, since every branch of a choice may spread the same object.
fn look_up(value: &Term, key: &Term, spreads: &mut FxHashMap<u64, Term>) -> Term {
    let plain = |value: &Term, key: &Term| Term::new(Op::Member, "", [value.clone(), key.clone()]);
    if key.op == Op::If && value.op == Op::Object {
        return key.map(&mut |key| member(value, key));
    }
    value.map(&mut |value| match value.op {
        Op::Object if key.is_literal() => {
            let index = value.args.iter().rposition(|entry| key_of(entry).is_none_or(|it| it == &*key.text));
            let Some(index) = index else {
                let is_inherited = matches!(&*key.text, "hasOwnProperty" | "toString" | "constructor");
                return if is_inherited { plain(value, key) } else { undefined() };
            };
            let entry = &value.args[index];
            if key_of(entry).is_some() {
                return entry.args[1].clone();
            }
            let earlier = look_up(&Term::new(Op::Object, "", value.args[..index].to_vec()), key, spreads);
            if entry.op != Op::Spread {
                return choose(&equal(&entry.args[0], key), &entry.args[1], &earlier);
            }
            let inner = spreads.get(&entry.hash).cloned().unwrap_or_else(|| look_up(&entry.args[0], key, spreads));
            or_default(spreads.entry(entry.hash).or_insert(inner), &earlier)
        }
        Op::Array if value.args.iter().all(|item| item.op != Op::Spread) => match key.as_number() {
            Some(index) => value.args.get(index as usize).filter(|_| index >= 0.0).cloned().unwrap_or_else(undefined),
            None if key.is(Op::String, "length") => number(value.args.len() as f64),
            None => plain(value, key),
        },
        Op::New if value.args[0].is(Op::Name, "Error") && value.args.len() > 1 && key.is(Op::String, "message") => {
            value.args[1].clone()
        }
        Op::String if key.is(Op::String, "length") => number(value.text.encode_utf16().count() as f64),
        Op::Form if &*value.text == "without" && key.is_literal() => match value.args[1..].contains(key) {
            true => undefined(),
            false => member(&value.args[0], key),
        },
        // `React.useState` is the `useState` that could have been imported by name.
        Op::Import if key.op == Op::String && !value.text.contains('#') => {
            Term::leaf(Op::Import, &format!("{}#{}", value.text, key.text))
        }
        Op::Name if matches!(&*value.text, "window" | "globalThis") && key.op == Op::String => name(&key.text),
        _ => plain(value, key),
    })
}

/// Changes each value that a small choice can give. A larger one is changed as a whole, or each change under a test
/// would double it.
pub fn for_each_case(value: &Term, change: &mut dyn FnMut(&Term) -> Term) -> Term {
    if value.leaves > 4 { change(value) } else { value.map(change) }
}

/// A copy of an object in which the member at a path has another value.
pub fn updated(value: &Term, path: &[Term], new: Term) -> Term {
    let Some((key, rest)) = path.split_first() else { return new };
    let inner = updated(&member(value, key), rest, new);
    for_each_case(value, &mut |value| match value.op {
        Op::Array => form("with", [value.clone(), key.clone(), inner.clone()]),
        _ => object([spread(value.clone()), Term::new(Op::Property, "", [key.clone(), inner.clone()])]),
    })
}

/// The keys that lead from a term's root to it.
pub fn path_of(term: &Term) -> Vec<Term> {
    let mut path = if term.op == Op::Member { path_of(&term.args[0]) } else { return Vec::new() };
    path.push(term.args[1].clone());
    path
}

/// Whether one term is the other, or what the other is a member of.
pub fn is_prefix(outer: &Term, inner: &Term) -> bool {
    outer == inner || (inner.op == Op::Member && is_prefix(outer, &inner.args[0]))
}
