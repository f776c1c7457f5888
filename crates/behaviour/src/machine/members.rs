//! Reads and assigns variables and members, among them those of the objects that frameworks make.

use super::scopes::is_made;
use super::{FactKind, Machine};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// A ref, a store, or the `this` of a component.
#[derive(Clone)]
pub struct Instance {
    pub members: Vec<(Box<str>, Member)>,
    /// What stands for it where it is handed to other code, and for the members that it lacks.
    pub shown: Term,
}

#[derive(Clone)]
pub enum Member {
    Value(Term),
    Fact(Term),
    /// A getter and a setter.
    Accessor(Term, Term),
}

impl<'s> Machine<'s> {
    pub fn new_instance(&mut self, shown: Term) -> Term {
        self.instances.push(Instance { members: Vec::new(), shown });
        Term::leaf(Op::Instance, &(self.instances.len() - 1).to_string())
    }

    pub fn instance(&self, term: &Term) -> Option<&Instance> {
        self.instances.get(term.text.parse::<usize>().ok().filter(|_| term.op == Op::Instance)?)
    }

    pub fn add_member(&mut self, instance: &Term, key: &str, member: Member) {
        let Ok(index) = instance.text.parse::<usize>() else { return };
        let members = &mut self.instances[index].members;
        members.retain(|(known, _)| **known != *key);
        members.push((key.into(), member));
    }

    pub fn own_member(&self, instance: &Term, key: &str) -> Option<Member> {
        self.instance(instance)?.members.iter().find(|(known, _)| **known == *key).map(|(_, member)| member.clone())
    }

    /// An object with one fact as its one member, as refs and signals are.
    pub fn cell(&mut self, key: &str, kind: FactKind, initial: Term, place: Place) -> Term {
        let fact = self.declare_fact(kind, initial, place);
        let instance = self.new_instance(form("ref", [fact.clone()]));
        self.add_member(&instance, key, Member::Fact(fact));
        instance
    }

    pub fn get(&mut self, object: &Term, key: &str) -> Term {
        self.member(object, &string(key))
    }

    pub fn member(&mut self, object: &Term, key: &Term) -> Term {
        let (text, place) = (key.as_str().unwrap_or_default(), object.place);
        let value = match object.op {
            Op::If => return object.map(&mut |object| self.member(object, key)),
            Op::Instance => match self.own_member(object, text) {
                Some(Member::Value(value)) => return value,
                Some(Member::Fact(fact)) if self.fact(&fact).is_some_and(|it| it.kind == FactKind::State) => {
                    return fact;
                }
                Some(Member::Fact(fact)) => return self.current(&fact),
                Some(Member::Accessor(getter, _)) => return self.invoke(&getter, Some(object), vec![], place),
                None if key.is_literal() => member(self.instance(object).map_or(object, |it| &it.shown), key),
                None => member(&self.contents(object), key),
            },
            Op::Module => match self.exported(place.file, text, 0) {
                Some(origin) => self.value_at(origin),
                None => member(object, key),
            },
            Op::View | Op::Closure => self.static_member(place, text).unwrap_or_else(|| member(object, key)),
            Op::Native => self.framework_member(object, text).unwrap_or_else(|| member(object, key)),
            _ => member(object, key),
        };
        match value.op {
            Op::Native if &*value.text == "getter" => self.invoke(&value.args[0], Some(object), vec![], place),
            // What was put in an object earlier is what it was then.
            _ if object.op == Op::Object && value.args.first() != Some(object) => value,
            Op::Member | Op::Name | Op::Import if object.op != Op::Array => self.current(&value),
            Op::Fact if object.op == Op::Module => self.current(&value),
            _ => value,
        }
    }

    /// A value as a plain object, if it is an instance.
    pub fn contents(&mut self, value: &Term) -> Term {
        let Some(Instance { members, .. }) = self.instance(value).cloned() else { return value.clone() };
        object(members.iter().map(|(key, _)| property(key, self.get(value, key))).collect::<Vec<_>>())
    }

    /// Writes the members of `partial` to those of an instance, as `setState` does.
    pub fn merge(&mut self, instance: &Term, partial: &Term, place: Place) -> Term {
        self.each_case(partial.cases(), |machine, partial| {
            if partial.is_literal() || partial == *instance {
                return undefined();
            }
            let (before, keys) = (machine.contents(instance), machine.contents(&partial));
            let after = object([spread(before.clone()), spread(keys)]);
            let keys = after.args.iter().filter(|entry| entry.op == Op::Property).map(|entry| &entry.args[0]);
            for (key, value) in keys.map(|key| (key, member(&after, key))) {
                if value != member(&before, key) || before.args.iter().all(|entry| entry.args[0] != *key) {
                    machine.set(instance, key, value, place);
                }
            }
            undefined()
        })
    }

    pub fn set(&mut self, object: &Term, key: &Term, value: Term, place: Place) {
        if object.op == Op::If {
            self.each_case(object.cases(), |machine, object| {
                machine.set(&object, key, value.clone(), place);
                undefined()
            });
            return;
        }
        let text = key.as_str().unwrap_or_default();
        match self.own_member(object, text) {
            _ if self.frameworks.constructing.as_ref() == Some(object) => self.add_field(object, text, value, place),
            Some(Member::Fact(fact)) => self.write(&fact, value, place),
            Some(Member::Accessor(_, setter)) if !setter.is_nullish() => {
                _ = self.invoke(&setter, Some(object), vec![value], place)
            }
            _ => {
                let object = self.instance(object).map_or(object, |it| &it.shown);
                let target = if object.op == Op::Name {
                    member(object, key)
                } else {
                    Term::new(Op::Member, "", [object.clone(), key.clone()])
                };
                self.write(&target, value, place);
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'s Code, value: Term) {
        let place = self.place(target);
        match target.kind {
            Kind::Member => {
                let (object, key) = self.object_and_key(target);
                if !is_made(&object)
                    || !self
                        .change_in_place(&target.parts[0], updated(&object, std::slice::from_ref(&key), value.clone()))
                {
                    self.set(&object, &key, value, place);
                }
            }
            Kind::Unwrap => match self.template_target(&target.parts[0]) {
                Some((object, key)) => self.set(&object, &string(key), value, place),
                None => self.assign(&target.parts[0], value),
            },
            Kind::Local => match self.frame_of(target.symbol, self.call.frame) {
                Some(frame) if self.frames[frame].run == self.run.id => self.store(frame, &[target.symbol], value),
                Some(frame) => {
                    let variable = self.shared(target.symbol, &self.frames[frame].slots[&target.symbol].value);
                    self.write(&variable, value, place);
                }
                None => {
                    let variable = self.top_level(place.file, target.symbol);
                    self.write(&variable, value, place);
                }
            },
            _ => {
                let target = self.evaluate(target);
                self.write(&target, value, place);
            }
        }
    }

    fn store(&mut self, frame: usize, symbols: &[u32], value: Term) {
        let (guard, loops) = (self.guard_in(frame), self.run.loops.len());
        let mut stored = None;
        for symbol in symbols {
            let Some(slot) = self.frames[frame].slots.get_mut(symbol) else { continue };
            let new = || {
                let value = if slot.loops < loops { form("repeated", [value.clone()]) } else { value.clone() };
                choose(&guard.narrowed(&slot.guard), &value, &slot.value)
            };
            (slot.value, slot.is_assigned) = (stored.get_or_insert_with(new).clone(), true);
        }
    }

    /// Gives new contents to an array or object that this run has made, under every name that it has. Says whether
    /// that is the whole effect, as it is if one of those names declared it.
    pub(super) fn change_in_place(&mut self, target: &'s Code, contents: Term) -> bool {
        if target.kind == Kind::Member {
            let (object, key) = self.object_and_key(target);
            return is_made(&object) && self.change_in_place(&target.parts[0], updated(&object, &[key], contents));
        }
        let Some(home) = self.frame_of(target.symbol, self.call.frame).filter(|_| target.kind == Kind::Local) else {
            return false;
        };
        let old = self.frames[home].slots[&target.symbol].value.clone();
        let mut frames: Vec<_> =
            self.run.stack.iter().flat_map(|(_, frame)| self.chain(*frame)).chain([home]).collect();
        frames.sort_unstable();
        frames.dedup();
        frames.retain(|frame| self.frames[*frame].run == self.run.id);
        let (mut is_declared, mut new) = (false, None::<Term>);
        for frame in frames {
            let slots = self.frames[frame].slots.iter().filter(|(_, slot)| slot.value.is_same_object(&old));
            is_declared |= slots.clone().any(|(_, slot)| !slot.is_parameter);
            let symbols: Vec<_> = slots.map(|(symbol, _)| *symbol).collect();
            match &new {
                Some(new) => self.frames[frame]
                    .slots
                    .values_mut()
                    .filter(|it| it.value.is_same_object(&old))
                    .for_each(|it| it.value = new.clone()),
                None => {
                    self.store(frame, &symbols, contents.clone());
                    new = symbols.first().map(|symbol| self.frames[frame].slots[symbol].value.clone());
                }
            }
        }
        is_declared
    }
}
