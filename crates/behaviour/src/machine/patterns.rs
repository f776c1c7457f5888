//! Takes a value apart by a pattern.

use super::Machine;
use crate::syntax::{Code, Kind};
use crate::term::*;

/// What a pattern does with each of its names.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Declare,
    Parameter,
    Assign,
}

fn items_from(list: &Term, index: usize) -> Term {
    match list.op == Op::Array && list.args.iter().take(index).all(|item| item.op != Op::Spread) {
        true => array(list.args.iter().skip(index).cloned()),
        false => Term::new(Op::Call, "", [get(list, "slice"), number(index as f64)]),
    }
}

impl<'s> Machine<'s> {
    pub(super) fn bind(&mut self, pattern: &'s Code, value: Term, how: Use) {
        match (pattern.kind, &*pattern.parts) {
            (Kind::Nothing, _) => {}
            (Kind::Local, _) if how != Use::Assign => self.define(pattern.symbol, value, how == Use::Parameter),
            (Kind::Default, [target, default]) => {
                let is_missing = equal(&value, &undefined());
                let given =
                    |machine: &mut Self, is_missing| if is_missing { machine.evaluate(default) } else { value.clone() };
                let value = self.branch(&is_missing, given);
                self.bind(target, value, how);
            }
            (Kind::Array, items) => {
                for (index, item) in items.iter().enumerate() {
                    match item.kind {
                        Kind::Spread => self.bind(&item.parts[0], items_from(&value, index), how),
                        _ => {
                            let inner = self.item(&value, index);
                            self.bind(item, inner, how);
                        }
                    }
                }
            }
            (Kind::Object, entries) => {
                let mut taken = Vec::new();
                for entry in entries {
                    if entry.kind == Kind::Spread {
                        let rest = without(&self.contents(&value), &taken);
                        self.bind(&entry.parts[0], rest, how);
                    } else {
                        let key = self.evaluate(&entry.parts[0]);
                        let inner = self.member(&value, &key);
                        self.bind(&entry.parts[1], inner, how);
                        taken.push(key);
                    }
                }
            }
            _ => self.assign(pattern, value),
        }
    }

    fn item(&mut self, list: &Term, index: usize) -> Term {
        match list.args.iter().position(|item| item.op == Op::Spread).filter(|_| list.op == Op::Array) {
            Some(spread) if index < spread => list.args[index].clone(),
            _ => self.member(list, &number(index as f64)),
        }
    }
}
