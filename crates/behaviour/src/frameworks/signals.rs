//! Solid's signals, stores and control flow, and Preact's signals.

use super::{argument, native};
use crate::machine::{FactKind, Machine, Member};
use crate::term::*;

pub const TRACKS: &str = "whenever what it reads changes";

impl Machine<'_> {
    /// An object whose `value` is worked out on each read.
    pub(super) fn computed(&mut self, getter: Term, setter: Term) -> Term {
        let computed = self.new_instance(form("computed", [getter.clone()]));
        self.add_member(&computed, "value", Member::Accessor(getter, setter));
        computed
    }

    pub(super) fn signals(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let first = argument(arguments, 0);
        Some(match name {
            "signal" | "useSignal" => {
                let signal = self.cell("value", FactKind::Signal, first, place);
                if let Some(Member::Fact(fact)) = self.own_member(&signal, "value") {
                    self.add_member(&signal, "peek", Member::Value(native("get", [fact])));
                }
                signal
            }
            "computed" | "useComputed" => self.computed(first, undefined()),
            "effect" | "useSignalEffect" => self.add_effect("effect", first, TRACKS, Vec::new(), place),
            "batch" | "untracked" => self.apply(&first, vec![], place),
            _ => return None,
        })
    }

    pub(super) fn solid(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        self.frameworks.renders_once = true;
        let first = argument(arguments, 0);
        Some(match name {
            "createSignal" => {
                let fact = self.declare_fact(FactKind::Signal, first, place);
                array([native("get", [fact.clone()]), native("set", [fact])])
            }
            "createStore" => {
                let fact = self.declare_fact(FactKind::Store, first, place);
                array([fact.clone(), native("set path", [fact])])
            }
            "createMutable" => self.declare_fact(FactKind::Store, first, place),
            "createMemo" | "produce" | "children" => first,
            "createEffect" | "createRenderEffect" | "createComputed" => {
                self.add_effect("effect", first, TRACKS, Vec::new(), place)
            }
            "onMount" => self.add_effect(name, first, "once mounted", Vec::new(), place),
            "batch" | "untrack" => self.apply(&first, vec![], place),
            "mergeProps" => object(arguments.iter().cloned().map(spread)),
            "createContext" | "useContext" | "lazy" => return self.react(name, arguments, place),
            "render" | "hydrate" => {
                let root = self.apply(&first, vec![], place);
                self.frameworks.mounted.push(root);
                undefined()
            }
            _ => return None,
        })
    }

    pub(super) fn signal_native(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        match (&*function.text, &*function.args, arguments.split_last()) {
            ("get", [fact], _) => Some(self.current(fact)),
            ("set path", [fact], Some((new, path))) => {
                let step = |object: Term, key: &Term| Term::new(Op::Member, "", [object, key.clone()]);
                let target = path.iter().fold(fact.clone(), step);
                let value = if new.op == Op::Closure {
                    self.apply(new, vec![self.current(&target)], place)
                } else {
                    new.clone()
                };
                match value.op {
                    // A store merges an object into what is there.
                    Op::Object if value.args.iter().all(|entry| entry.op == Op::Property) => {
                        value
                            .args
                            .iter()
                            .for_each(|it| self.write(&step(target.clone(), &it.args[0]), it.args[1].clone(), place));
                    }
                    _ if new.op == Op::Closure && value == undefined() => {}
                    _ => self.write(&target, value, place),
                }
                Some(undefined())
            }
            _ => None,
        }
    }

    /// Solid's `Show`, `For` and `Switch` as the guards and lists that they stand for.
    pub(super) fn control_flow(&mut self, tag: &Term, props: &Term, place: Place) -> Option<Term> {
        if tag.package() != "solid-js" {
            return None;
        }
        let (children, fallback) = (get(props, "children"), get(props, "fallback"));
        match tag.last_name() {
            "Show" | "Match" => {
                let when = get(props, "when");
                let given = if get(props, "keyed").is_true() { when.clone() } else { native("get", [when.clone()]) };
                let shown =
                    if children.op == Op::Closure { self.apply(&children, vec![given], place) } else { children };
                Some(choose(&truthy(&when), &array([shown]), &fallback))
            }
            "Switch" => {
                let cases = if children.op == Op::Array { children.args.to_vec() } else { vec![children] };
                Some(cases.iter().rfold(fallback, |rest, case| choose(&truthy(case), case, &rest)))
            }
            "For" => {
                let list = get(props, "each");
                let items = self.iterator(&list, "map", &[children], place)?;
                Some(if fallback.is_nullish() {
                    items
                } else {
                    choose(&truthy(&get(&list, "length")), &items, &fallback)
                })
            }
            _ => None,
        }
    }
}
