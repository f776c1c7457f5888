//! The one object that a module makes of a plain class, such as a client or a store. Its methods are followed as helpers
//! are, and the fields that can change are facts.

use crate::machine::{FactKind, Machine, Member, is_among};
use crate::syntax::{Code, Kind, MUTATORS};
use crate::term::*;

/// The key that an expression such as `this.rows` names.
fn field(code: &Code) -> Option<&str> {
    let [object, key] = &*code.parts else { return None };
    (code.kind == Kind::Member && object.kind == Kind::This && key.kind == Kind::String).then_some(&key.text)
}

/// Whether a constructor's statement only gives a field its first value, or has MobX watch them all.
fn is_plain(statement: &Code) -> bool {
    statement.parts.first().filter(|_| statement.kind == Kind::Unary).is_some_and(|code| match code.kind {
        Kind::Assign => field(&code.parts[0]).is_some(),
        _ => code.callee_name().is_some_and(|name| is_among("makeObservable makeAutoObservable", name)),
    })
}

impl Machine<'_> {
    pub fn singleton(&mut self, made: &Term) -> Option<Term> {
        let class = self.closure_of(&made.args[0]).filter(|it| it.code.kind == Kind::Class)?.clone();
        let members = || class.code.parts[1..].iter().filter(|it| &*it.text != "static");
        let is_constructor = |member: &Code| &*member.parts[0].text == "constructor";
        let is_followed = |member: &Code| {
            member.parts[0].kind == Kind::String
                && &*member.text != "set"
                && (!is_constructor(member) || member.parts[1].parts[1].parts.iter().all(is_plain))
        };
        if class.code.parts[0].kind != Kind::Nothing || !members().all(is_followed) {
            return None;
        }
        let (this, owner) = (self.new_instance(made.clone()), self.declared_name("object"));
        for member in members() {
            let value = self.in_scope_of(&class, Some(this.clone()), &member.parts[1]);
            let value =
                if &*member.text == "get" { Member::Accessor(value, undefined()) } else { Member::Value(value) };
            self.add_member(&this, &member.parts[0].text, value);
        }
        if let Some(Member::Value(constructor)) = self.own_member(&this, "constructor") {
            let outer = self.frameworks.constructing.replace(this.clone());
            self.apart(|machine| machine.invoke(&constructor, Some(&this), made.args[1..].to_vec(), made.place));
            self.frameworks.constructing = outer;
        }
        for (key, member) in self.instance(&this)?.members.clone() {
            let Member::Value(value) = member else { continue };
            let changes = |code: &Code| match code.kind {
                Kind::Assign => field(&code.parts[0]) == Some(&key),
                _ => {
                    code.callee_name().is_some_and(|it| MUTATORS.contains(&it))
                        && code.parts[0].parts.first().and_then(field) == Some(&key)
                }
            };
            // Other code may write a field too, so only what is set once and is no data stands as itself.
            let is_data =
                matches!(value.op, Op::Keyword | Op::Number | Op::Array | Op::Object) || value.is(Op::String, "");
            let member = match is_data || members().any(|it| !is_constructor(it) && it.find(&changes).is_some()) {
                true => Member::Fact(self.as_owner(&owner, |it| it.new_fact(&key, FactKind::Field, value, made.place))),
                false => Member::Value(self.bound(&value, &this)),
            };
            self.add_member(&this, &key, member);
        }
        Some(this)
    }
}
