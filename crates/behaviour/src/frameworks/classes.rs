//! React's class components.

use super::react::with_defaults;
use super::{argument, entries, native};
use crate::machine::{FactKind, Machine, Member};
use crate::syntax::{Code, Kind};
use crate::term::*;

const LIFECYCLE: [(&str, &str); 6] = [
    ("componentDidMount", "once mounted"),
    ("componentDidUpdate", "once updated"),
    ("componentWillUnmount", "before it goes"),
    ("componentDidCatch", "on an error"),
    ("shouldComponentUpdate", "before an update"),
    ("getSnapshotBeforeUpdate", "before an update"),
];

pub fn renders(class: &Code) -> bool {
    class.parts[0].kind != Kind::Nothing && class.parts[1..].iter().any(|member| &*member.parts[0].text == "render")
}

impl Machine<'_> {
    /// An object whose functions are its methods, and whose other members are facts.
    pub(super) fn fill(&mut self, instance: &Term, values: &Term, kind: FactKind, place: Place) {
        for (key, value) in entries(values) {
            let member = match value.op {
                Op::Native if &*value.text == "getter" => Member::Accessor(value.args[0].clone(), undefined()),
                Op::Closure | Op::Native | Op::Instance => Member::Value(self.bound(&value, instance)),
                _ => Member::Fact(self.new_fact(&key, kind, value, place)),
            };
            self.add_member(instance, &key, member);
        }
    }

    pub fn add_field(&mut self, this: &Term, key: &str, value: Term, place: Place) {
        // Only a component has props. Any other object makes its facts once its constructor has run.
        if self.own_member(this, "props").is_none() {
            return self.add_member(this, key, Member::Value(value));
        }
        if key != "state" {
            return self.fill(this, &object([property(key, value)]), FactKind::Field, place);
        }
        let state = self.new_instance(get(&name("this"), "state"));
        self.fill(&state, &value, FactKind::State, place);
        self.add_member(this, "setState", Member::Value(native("merge", [state.clone(), this.clone()])));
        self.add_member(this, "state", Member::Value(state));
    }

    pub(super) fn render_class(&mut self, class: &Term, props: &Term) -> Term {
        let Some(closure) = self.closure_of(class).cloned() else { return undefined() };
        let (this, place) = (self.new_instance(name("this")), closure.place);
        let (statics, members): (Vec<_>, Vec<_>) = closure.code.parts[1..].iter().partition(|it| &*it.text == "static");
        let mut props = props.clone();
        for member in statics {
            let (key, value) = (&*member.parts[0].text, self.in_scope_of(&closure, None, &member.parts[1]));
            match key {
                "defaultProps" => props = with_defaults(&props, Some(&value)),
                "contextType" if value.op == Op::Fact => {
                    let context = self.context(&value);
                    self.add_member(&this, "context", Member::Value(context));
                }
                "getDerivedStateFromProps" | "getDerivedStateFromError" => {
                    self.add_effect(key, native("derive", [value, this.clone()]), "before a render", Vec::new(), place);
                }
                _ if value.op == Op::Closure => self.expose(key, value, place.file, true),
                _ => {}
            }
        }
        self.add_member(&this, "props", Member::Value(props.clone()));
        self.add_field(&this, "state", object([]), place);
        let (methods, fields): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|it| it.parts[1].kind == Kind::Function);
        for member in methods.into_iter().chain(fields) {
            self.declaring.push(member);
            let (key, value) =
                (&*member.parts[0].text, self.in_scope_of(&closure, Some(this.clone()), &member.parts[1]));
            self.declaring.pop();
            match &*member.text {
                "get" => self.add_member(&this, key, Member::Accessor(value, undefined())),
                _ => self.add_field(&this, key, value, Place { at: member.at, ..place }),
            }
        }
        if let Some(Member::Value(constructor)) = self.own_member(&this, "constructor") {
            self.frameworks.constructing = Some(this.clone());
            let steps = self.apart(|machine| machine.apply(&constructor, vec![props], place)).1;
            self.frameworks.constructing = None;
            let own = steps
                .into_iter()
                .filter(|step| step.action.args.first().is_some_and(|call| call.callee_name() != "super"));
            let once = |step: Step| Step { action: step.action.once(), ..step };
            self.run.steps.extend(own.map(once));
        }
        for (key, member) in self.instance(&this).map(|it| it.members.clone()).unwrap_or_default() {
            match (member, LIFECYCLE.iter().find(|(name, _)| **name == *key)) {
                (Member::Value(method), Some((_, timing))) => {
                    _ = self.add_effect(&key, method.clone(), timing, Vec::new(), method.place)
                }
                (Member::Value(method), None) if method.op == Op::Closure => {
                    self.expose(&key, method, place.file, true)
                }
                _ => {}
            }
        }
        self.method(&this, &string("render"), vec![], place)
    }

    /// `setState`, which the stores of Zustand and Pinia have too, and `getDerivedStateFromProps`.
    pub(super) fn state_native(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let first = argument(arguments, 0);
        Some(match (&*function.text, &*function.args) {
            ("derive", [derive, this]) => {
                let (props, state) = (self.get(this, "props"), self.get(this, "state"));
                let partial = self.apply(derive, vec![props, state.clone()], place);
                self.merge(&state, &partial, place)
            }
            ("merge", [state, this @ ..]) => {
                let mut partial = first;
                if partial.op == Op::Closure {
                    let previous = if this.is_empty() { state.clone() } else { self.pending_state(state) };
                    let props = this.iter().map(|this| self.get(this, "props")).collect::<Vec<_>>();
                    partial = self.apply(&partial, [vec![previous], props].concat(), place);
                }
                self.merge(state, &partial, place);
                match arguments.get(1) {
                    Some(then) if !this.is_empty() => self.emit(Op::Do, "once rendered, call", [then.clone()], place),
                    Some(replaces) if replaces.is_true() => {
                        self.emit(Op::Do, "drop the rest of", [state.clone()], place)
                    }
                    _ => {}
                }
                undefined()
            }
            _ => return None,
        })
    }

    /// A class component's state with the writes that no render has shown yet.
    fn pending_state(&mut self, state: &Term) -> Term {
        let known = entries(&self.contents(state)).into_iter().map(|(key, fact)| property(&key, self.latest(&fact)));
        object([spread(get(&name("this"), "state"))].into_iter().chain(known))
    }
}
