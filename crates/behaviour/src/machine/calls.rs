//! Calls. A function of the project is evaluated in place; any other call is a term, and perhaps an effect.

use super::effects::effect_of;
use super::patterns::Use;
use super::scopes::is_made;
use super::{Call, Closure, Machine, merged};
use crate::syntax::{ARROW, ASYNC, Code, GENERATOR, Kind, MUTATORS};
use crate::term::*;

const DEEPEST: usize = 24;

impl<'s> Machine<'s> {
    pub(super) fn call_expression(&mut self, code: &'s Code) -> Term {
        let (mut callee, arguments, place) = (&code.parts[0], &code.parts[1..], self.place(code));
        let is_optional = callee.kind == Kind::Optional;
        if is_optional {
            callee = &callee.parts[0];
        }
        if callee.kind != Kind::Member {
            let mut function = self.evaluate(callee);
            if is_optional {
                function = self.skip_unless(&function, true);
            }
            let arguments = self.evaluate_all(arguments);
            return self.apply(&function, arguments, place);
        }
        let method = &*callee.parts[1].text;
        if matches!(method, "then" | "catch" | "finally") && !is_optional && !arguments.is_empty() {
            return self.continuation(callee, arguments, place);
        }
        let (object, key) = self.object_and_key(callee);
        if is_optional {
            let function = self.member(&object, &key);
            self.skip_unless(&function, true);
        }
        let arguments = self.evaluate_all(arguments);
        if MUTATORS.contains(&method) && is_made(&object) && object.op != Op::Object {
            return self.mutate(&callee.parts[0], &object, method, arguments, place);
        }
        self.method(&object, &key, arguments, place)
    }

    /// Calls a method that changes an array that this code has made.
    fn mutate(&mut self, target: &'s Code, list: &Term, method: &str, arguments: Vec<Term>, place: Place) -> Term {
        let call = || [get(list, method)].into_iter().chain(arguments.clone());
        let result = Term::placed(Op::Call, "", call(), place);
        let changed = for_each_case(list, &mut |list| match method {
            "push" => array([spread(list.clone())].into_iter().chain(arguments.clone())),
            "unshift" => array(arguments.iter().cloned().chain([spread(list.clone())])),
            _ => form("with", [list.clone(), form(method, arguments.clone())]),
        });
        if !self.change_in_place(target, changed) && matches!(target.kind, Kind::Local | Kind::Member) {
            self.emit(Op::Do, "call", [result.clone()], place);
        }
        result
    }

    pub fn method(&mut self, object: &Term, key: &Term, arguments: Vec<Term>, place: Place) -> Term {
        let method = key.as_str().unwrap_or_default();
        if let Some(value) = self.iterator(object, method, &arguments, place) {
            return value;
        }
        if object.op == Op::If && object.has(UNSETTLED) {
            return self
                .each_case(object.cases(), |machine, object| machine.method(&object, key, arguments.clone(), place));
        }
        if let Some(value) = self.framework_method(object, method, &arguments, place) {
            return value;
        }
        match (object.op, method, &arguments[..]) {
            (Op::Closure, "bind", [this]) => return self.bound(object, this),
            (Op::Closure | Op::Native, "bind", [this, first @ ..]) => {
                let function = self.bound(object, this);
                return Term::placed(Op::Native, "bound", [function].into_iter().chain(first.to_vec()), object.place);
            }
            (Op::Closure, "call", [this, rest @ ..]) => return self.invoke(object, Some(this), rest.to_vec(), place),
            (Op::Closure, "apply", [this, rest]) => {
                return self.invoke(object, Some(this), vec![spread(rest.clone())], place);
            }
            (Op::Name, "freeze", [value]) => return value.clone(),
            (Op::Name, "resolve", [] | [_]) if &*object.text == "Promise" => {
                return Term::new(
                    Op::Promise,
                    "",
                    [arguments.first().cloned().unwrap_or_else(undefined), boolean(false), undefined()],
                );
            }
            (Op::Array, "includes", [item]) if object.args.iter().all(Term::is_literal) => {
                return object.args.iter().fold(boolean(false), |any, known| or(&any, &equal(item, known)));
            }
            _ => {}
        }
        let function = self.member(object, key);
        match function.op {
            Op::Closure => self.invoke(&function, Some(object), arguments, place),
            // Of the values that it may be called on, a method is one call and not a choice among several.
            Op::If if object.op == Op::If && !function.has(UNSETTLED) => {
                self.outside(Term::new(Op::Member, "", [object.clone(), key.clone()]), arguments, place)
            }
            _ => self.apply(&function, arguments, place),
        }
    }

    pub fn apply(&mut self, function: &Term, arguments: Vec<Term>, place: Place) -> Term {
        match function.op {
            Op::If => {
                self.each_case(function.cases(), |machine, function| machine.apply(&function, arguments.clone(), place))
            }
            Op::Closure => self.invoke(function, None, arguments, place),
            Op::View if !function.args.is_empty() => self.apply(&function.args[0], arguments, place),
            Op::Native if &*function.text == "bound" => {
                self.apply(&function.args[0], function.args[1..].iter().cloned().chain(arguments).collect(), place)
            }
            Op::Name if &*function.text == "Boolean" && arguments.len() == 1 => truthy(&arguments[0]),
            Op::Name if &*function.text == "String" && arguments.len() == 1 => concat(arguments),
            _ => match self.framework_call(function, &arguments, place) {
                Some(value) => value,
                None => self.outside(function.clone(), arguments, place),
            },
        }
    }

    /// A call of something that is not the project's, or not known here.
    pub fn outside(&mut self, function: Term, arguments: Vec<Term>, place: Place) -> Term {
        let call = Term::placed(Op::Call, "", [function].into_iter().chain(array(arguments).args.to_vec()), place);
        self.perform(call)
    }

    fn perform(&mut self, call: Term) -> Term {
        let effect = effect_of(&call);
        if let Some(effect) = effect {
            self.emit(Op::Do, effect, [call.clone()], call.place);
        }
        let parses = matches!(call.callee_name(), "parse" | "URL") && !call.origin().is(Op::Name, "Date");
        if self.run.tries > 0 && (parses || effect == Some("storage")) {
            self.throw_if(&truthy(&form("fails", [call.clone()])), name("$error"));
        }
        call
    }

    pub(super) fn construct(&mut self, class: &Term, arguments: Vec<Term>, place: Place) -> Term {
        let made = Term::placed(Op::New, "", [class.clone()].into_iter().chain(arguments), place);
        let is_declared_at_top = self.run.stack.is_empty() && !self.declaring.is_empty();
        is_declared_at_top.then(|| self.singleton(&made)).flatten().unwrap_or_else(|| self.perform(made))
    }

    /// A call whose value nobody takes was made for its effect, whatever its name suggests.
    pub(super) fn discard(&mut self, code: &'s Code) -> Term {
        let (value, guard) = (self.evaluate(code), self.call.guard.clone());
        let is_lost = |call: &Term| {
            let is_modelled = || {
                call.args.get(1).is_some_and(|it| it.op == Op::Per) || call.args[0].args.first().is_some_and(is_made)
            };
            matches!(call.op, Op::Call | Op::New)
                && call.place == self.place(code)
                && effect_of(call).is_none()
                && !is_modelled()
        };
        let lost: Vec<_> = value.cases().into_iter().filter(|(_, call)| is_lost(call)).collect();
        for (condition, call) in lost {
            self.call.guard = and(&guard, &condition);
            self.emit(Op::Do, "call", [call.clone()], call.place);
        }
        self.call.guard = guard;
        undefined()
    }

    pub fn invoke(&mut self, function: &Term, this: Option<&Term>, arguments: Vec<Term>, place: Place) -> Term {
        let Some(closure) = self.closure_of(function).cloned() else { return self.apply(function, arguments, place) };
        let Closure { code, .. } = closure;
        let is_recursive = self.run.stack.iter().filter(|(open, _)| *open == closure.place).count()
            > usize::from(arguments.iter().any(|it| it.op == Op::Closure));
        if is_recursive {
            // Settling describes the function once more, by its paths, so a refactor of it changes nothing.
            let function = this.map_or_else(|| function.clone(), |this| self.bound(function, this));
            return self.outside(Term::new(Op::Opaque, "recursive", [function]), arguments, place);
        }
        if self.run.fuel == 0
            || self.run.stack.len() > DEEPEST
            || code.kind != Kind::Function
            || code.symbol & GENERATOR != 0
        {
            let opaque = self.opaque(function, "function");
            return self.outside(opaque, arguments, place);
        }
        let this = (code.symbol & ARROW == 0).then(|| closure.this.clone().or(this.cloned())).flatten();
        let frame = self.new_frame(Some(closure.frame), closure.place.file, this);
        let (is_async, binders) = (code.symbol & ASYNC != 0, self.run.binders.len());
        if is_async {
            self.emit(Op::Begin, "", [], place);
        }
        self.run.binders.extend(closure.binders);
        self.run.stack.push((closure.place, frame));
        self.entered.insert(closure.place);
        let outer = self.guard();
        let outer = std::mem::replace(&mut self.run.outer, outer);
        let caller = std::mem::replace(&mut self.call, Call::new(frame));

        self.bind(&code.parts[0], array(arguments), Use::Parameter);
        self.evaluate(&code.parts[1]);
        let mut returns = std::mem::take(&mut self.call.returns);
        returns.push((self.call.guard.clone(), undefined()));
        let (returned, mut value) = merged(returns);
        if is_async {
            self.call.guard = returned;
            value = self.adopt(&value, place);
        }
        let (throws, error) = merged(std::mem::replace(&mut self.call, caller).throws);

        self.run.outer = outer;
        self.run.stack.pop();
        self.run.binders.truncate(binders);
        if is_async {
            return self.promise(value, throws, error, place);
        }
        self.throw_if(&throws, error);
        value
    }
}
