//! Evaluates expressions.

use super::Machine;
use super::patterns::Use;
use crate::syntax::{Code, Kind, WHOLE};
use crate::term::*;

/// Members that `""`, `0` or `false` would have. Before any other, `a?.b` is taken to be `a && a.b`.
const OF_PRIMITIVES: [&str; 12] = [
    "length",
    "toString",
    "toFixed",
    "toLocaleString",
    "trim",
    "toLowerCase",
    "toUpperCase",
    "split",
    "replace",
    "startsWith",
    "endsWith",
    "valueOf",
];

impl<'s> Machine<'s> {
    pub fn evaluate(&mut self, code: &'s Code) -> Term {
        self.run.fuel = self.run.fuel.saturating_sub(1);
        let text = &*code.text;
        match (code.kind, &*code.parts) {
            (Kind::Nothing, _) => undefined(),
            (Kind::Number, _) => Term::leaf(Op::Number, text),
            (Kind::String, _) => string(text),
            (Kind::Keyword, _) => Term::leaf(Op::Keyword, text),
            (Kind::Global, _) if let Some(origin) = self.ambient(text) => self.value_at(origin),
            (Kind::Verbatim | Kind::Global, _) => name(text),
            (Kind::Local, _) => self.variable(code.symbol),
            (Kind::This, _) => self.this(),
            (Kind::Unwrap, [name]) => self.in_template(name),
            (Kind::Template, pieces) if text == "tagged" => self.tagged(pieces),
            (Kind::Template, pieces) => concat(self.evaluate_all(pieces)),
            (Kind::Array, items) => array(self.evaluate_all(items)),
            (Kind::Object, entries) => object(self.evaluate_all(entries)),
            (Kind::Spread, [value]) => {
                let value = self.evaluate(value);
                spread(self.contents(&value))
            }
            (Kind::Property, [key, value]) => {
                let key = self.evaluate(key);
                self.declaring.push(code);
                let value = self.evaluate(value);
                self.declaring.pop();
                match text {
                    "get" => Term::new(Op::Property, "", [key, Term::new(Op::Native, "getter", [value])]),
                    "set" => Term::new(Op::Property, "", [concat([string("set "), key]), value]),
                    _ => Term::new(Op::Property, "", [key, value]),
                }
            }
            (Kind::Function | Kind::Class, _) => self.closure(code),
            (Kind::Member, _) => {
                let (object, key) = self.object_and_key(code);
                self.member(&object, &key)
            }
            (Kind::Optional, [value]) => self.optional(value, true),
            (Kind::Chain, [inner]) => {
                let outer = std::mem::replace(&mut self.call.skipped, boolean(false));
                let (entry, value) = (self.call.guard.clone(), self.evaluate(inner));
                let skipped = std::mem::replace(&mut self.call.skipped, outer);
                self.call.guard = or(&self.call.guard, &and(&entry, &skipped));
                choose(&skipped, &undefined(), &value)
            }
            (Kind::Call, _) => self.call_expression(code),
            (Kind::New, [callee, arguments @ ..]) => {
                let (callee, arguments) = (self.evaluate(callee), self.evaluate_all(arguments));
                self.construct(&callee, arguments, self.place(code))
            }
            (Kind::Unary, [value]) if text == "void" => self.discard(value),
            (Kind::Unary, [target]) if text == "delete" => {
                self.assign(target, form("deleted", []));
                boolean(true)
            }
            (Kind::Unary, [value]) => unary(text, &self.evaluate(value)),
            (Kind::Binary, [a, b]) => binary(text, &self.evaluate(a), &self.evaluate(b)),
            (Kind::Logical, [a, b]) => {
                let (test, a) = (a, self.evaluate(a));
                (text == "&&").then(|| self.note_contradiction(test, &truthy(&a), b));
                self.branch(
                    &goes_on(text, &a),
                    |machine, goes_on| if goes_on { machine.evaluate(b) } else { a.clone() },
                )
            }
            (Kind::If, [test, then, otherwise]) => {
                let (code, test) = (test, truthy(&self.evaluate(test)));
                self.note_contradiction(code, &test, then);
                self.branch(&test, |machine, holds| machine.evaluate(if holds { then } else { otherwise }))
            }
            (Kind::Assign, [target, value]) => self.assignment(text, target, value),
            (Kind::Postfix, [assignment]) => {
                let before = self.evaluate(&assignment.parts[0]);
                self.evaluate(assignment);
                before
            }
            (Kind::Await, [value]) => {
                let value = self.evaluate(value);
                self.wait(&value, self.place(code))
            }
            (Kind::Import, _) => {
                let module = self.module(self.place(code).file, code.symbol as usize);
                if text.is_empty() {
                    return Term::new(Op::Promise, "", [module, boolean(false), undefined()]);
                }
                let exports = &self.files.get(module.place.file).source.exports;
                if module.op == Op::Module && exports.contains_key(WHOLE) { self.get(&module, WHOLE) } else { module }
            }
            (Kind::Element, [tag, props, children @ ..]) => {
                let tag =
                    if tag.kind == Kind::Unwrap { self.tag_in_template(&tag.parts[0]) } else { self.evaluate(tag) };
                let declaring = std::mem::take(&mut self.declaring);
                self.run.enclosed += u32::from(tag.op != Op::String);
                let (props, children) = (self.evaluate(props), self.evaluate_all(children));
                self.run.enclosed -= u32::from(tag.op != Op::String);
                self.declaring = declaring;
                self.element(&tag, &props, children, self.place(code))
            }
            (Kind::Unknown, _) => self.unfollowed(code),
            _ => self.statement(code),
        }
    }

    /// A branch that a view's own tests of its state rule out never reaches the tree, so its controls are noted here.
    fn note_contradiction(&mut self, test: &Code, condition: &Term, branch: &Code) {
        let is_state = |code: &Code| {
            code.kind == Kind::Local
                && self.frames[self.call.frame].slots.get(&code.symbol).is_some_and(|it| it.value.op == Op::Fact)
        };
        // A constant turns a branch off on purpose.
        let is_switch = |code: &Code| &*code.text == "false" || (code.kind == Kind::Local && !is_state(code));
        let is_own = self.run.stack.len() == 1 && self.owning_view().is_some() && !self.call.guard.is_false();
        if is_own
            && test.any(&mut |it| is_state(it))
            && and(&self.call.guard, condition).is_false()
            && !test.any(&mut |it| is_switch(it))
        {
            let file = self.place(test).file;
            self.hazards.extend(crate::hazards::ruled_out(branch, file));
        }
    }

    pub fn evaluate_all(&mut self, codes: &'s [Code]) -> Vec<Term> {
        codes.iter().map(|code| self.evaluate(code)).collect()
    }

    /// A tag gets its values apart from its text, which for SQL is all the difference.
    fn tagged(&mut self, pieces: &'s [Code]) -> Term {
        let text = |piece: &Code| piece.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = pieces.iter().step_by(2).map(text).collect::<Vec<_>>().join(" ? ");
        let values: Vec<_> = pieces.iter().skip(1).step_by(2).map(|value| self.evaluate(value)).collect();
        form("template", [string(text.trim())].into_iter().chain(values))
    }

    fn optional(&mut self, value: &'s Code, is_object: bool) -> Term {
        let value = self.evaluate(value);
        self.skip_unless(&value, is_object)
    }

    pub(super) fn skip_unless(&mut self, value: &Term, is_object: bool) -> Term {
        let is_there = if is_object { truthy(value) } else { not(&nullish(value)) };
        self.call.skipped = or(&self.call.skipped, &not(&is_there));
        self.call.guard = and(&self.call.guard, &is_there);
        value.narrowed(&is_there)
    }

    pub(super) fn object_and_key(&mut self, member: &'s Code) -> (Term, Term) {
        let (object, key) = (&member.parts[0], &member.parts[1]);
        let object = match object.kind {
            Kind::Optional => self.optional(&object.parts[0], !OF_PRIMITIVES.contains(&&*key.text)),
            _ => self.evaluate(object),
        };
        (object, self.evaluate(key))
    }

    fn assignment(&mut self, operator: &str, target: &'s Code, value: &'s Code) -> Term {
        let before = if operator.is_empty() { undefined() } else { self.evaluate(target) };
        self.branch(&goes_on(operator, &before), |machine, goes_on| {
            if !goes_on {
                return before.clone();
            }
            machine.declaring.push(target);
            let value = machine.evaluate(value);
            machine.declaring.pop();
            let value =
                if matches!(operator, "" | "&&" | "||" | "??") { value } else { binary(operator, &before, &value) };
            machine.bind(target, value.clone(), Use::Assign);
            value
        })
    }
}

/// Whether the right side of an operator is evaluated.
fn goes_on(operator: &str, left: &Term) -> Term {
    match operator {
        "&&" => truthy(left),
        "||" => not(&truthy(left)),
        "??" => nullish(left),
        _ => boolean(true),
    }
}
