//! Writes a condition as a short sum of products.

use super::logic::{implied, null, undefined};
use super::print::{AND, COMPARISON, OR, Printer, Text, UNARY};
use super::{Op, Term};

type Product = Vec<(Term, bool)>;

fn products(condition: &Term, wanted: bool, trail: &mut Product, found: &mut Vec<Product>) {
    if condition.op != Op::If {
        return found.extend((condition.is_true() == wanted).then(|| trail.clone()));
    }
    for (branch, value) in [(1, true), (2, false)] {
        trail.push((condition.args[0].clone(), value));
        products(&condition.args[branch], wanted, trail, found);
        trail.pop();
    }
}

/// What a product says of an atom, if anything.
fn known<'p>(product: impl IntoIterator<Item = &'p (Term, bool)>, test: &Term) -> Option<bool> {
    product.into_iter().find_map(|(own, value)| implied(own, *value, test))
}

/// Whether a condition has a value wherever a product holds, even without one of its atoms.
fn forces(product: &Product, skipped: usize, condition: &Term, value: bool) -> bool {
    let [test, then, otherwise] = &*condition.args else { return condition.is_true() == value };
    match known(product[..skipped].iter().chain(&product[skipped + 1..]), test) {
        Some(holds) => forces(product, skipped, if holds { then } else { otherwise }, value),
        None => forces(product, skipped, then, value) && forces(product, skipped, otherwise, value),
    }
}

/// Products, none with an atom to spare, that together say where a condition has a value.
fn cover(condition: &Term, value: bool) -> Vec<Product> {
    let (mut paths, mut found) = (Vec::new(), Vec::<Product>::new());
    products(condition, value, &mut Vec::new(), &mut paths);
    paths.sort_by_key(Vec::len);
    let covers =
        |wide: &Product, narrow: &Product| wide.iter().all(|(test, value)| known(narrow, test) == Some(*value));
    for mut product in paths {
        if found.iter().any(|wide| covers(wide, &product)) {
            continue;
        }
        for index in 0..product.len() {
            while index < product.len() && forces(&product, index, condition, value) {
                product.remove(index);
            }
        }
        found.retain(|narrow| !covers(&product, narrow));
        found.push(product);
    }
    found
}

fn joined(mut parts: Vec<Text>, is_and: bool) -> Text {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    parts.sort_by_cached_key(|part| (part.text.replace('!', ""), part.text.clone()));
    // A product within a sum has brackets too, for those who do not know which binds tighter.
    let parts: Vec<_> = parts.iter().map(|part| part.at_least(AND + 1)).collect();
    if is_and { Text::new(parts.join(" && "), AND) } else { Text::new(parts.join(" || "), OR) }
}

impl Printer<'_> {
    pub(super) fn sum(&mut self, condition: &Term) -> Text {
        let size = |cover: &[Product]| cover.iter().map(Vec::len).sum::<usize>();
        let direct = cover(condition, true);
        let inverse =
            (direct.len() > 1).then(|| cover(condition, false)).filter(|inverse| size(inverse) <= size(&direct));
        let inverse = inverse.filter(|inverse| inverse.len() == 1 || size(inverse) < size(&direct));
        let is_direct = inverse.is_none();
        let parts = inverse.unwrap_or(direct).iter().map(|product| self.product(product, is_direct)).collect();
        joined(parts, !is_direct)
    }

    /// The product or, if it is not direct, the sum that is its opposite.
    fn product(&mut self, product: &Product, is_direct: bool) -> Text {
        let excludes = |test: &Term, empty: Term| {
            test.op == Op::Equal
                && product.iter().any(|(other, value)| {
                    !value && other.op == Op::Equal && other.args[0] == test.args[0] && other.args[1] == empty
                })
        };
        let mut parts = Vec::new();
        for (test, value) in product {
            let holds = *value == is_direct;
            if excludes(test, null()) && excludes(test, undefined()) && test.args[1].is_nullish() {
                if test.args[1] == null() {
                    parts.push(self.compare(&test.args[0], if holds { "==" } else { "!=" }, &null()));
                }
            } else {
                parts.push(self.literal(test, holds));
            }
        }
        joined(parts, is_direct)
    }

    fn compare(&mut self, a: &Term, operator: &str, b: &Term) -> Text {
        let [a, b] = [a, b].map(|term| self.operand(term).at_least(COMPARISON + 1));
        Text::new(format!("{a} {operator} {b}"), COMPARISON)
    }

    pub(super) fn literal(&mut self, test: &Term, holds: bool) -> Text {
        match (test.op, &*test.args) {
            (Op::Equal, [a, b]) => self.compare(a, if holds { "===" } else { "!==" }, b),
            // Each side keeps its place when the operator is edited.
            (Op::Less, [a, b]) if (a.is_literal(), a.hash) > (b.is_literal(), b.hash) => {
                self.compare(b, if holds { ">" } else { "<=" }, a)
            }
            (Op::Less, [a, b]) => self.compare(a, if holds { "<" } else { ">=" }, b),
            _ if holds => self.operand(test),
            _ => Text::new(format!("!{}", self.operand(test).at_least(UNARY)), UNARY),
        }
    }
}
