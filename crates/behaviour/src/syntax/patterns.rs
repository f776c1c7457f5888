//! Lowers what can be declared or assigned to.

use oxc::ast::ast::*;
use oxc::span::GetSpan;

use super::expressions::{Lowering, property_of};
use super::{Code, Kind};

pub fn binding(name: &BindingIdentifier) -> Code {
    let symbol = name.symbol_id.get().map_or(u32::MAX, |symbol| symbol.index() as u32);
    Code::leaf(Kind::Local, name.span.start, &name.name).with_symbol(symbol)
}

fn rest(target: Code) -> Code {
    Code::new(Kind::Spread, target.at, [target])
}

impl Lowering<'_> {
    fn with_default(&mut self, target: Code, value: Option<&Expression>) -> Code {
        match value {
            Some(value) => Code::new(Kind::Default, target.at, [target, self.expression(value)]),
            None => target,
        }
    }

    pub fn parameters(&mut self, parameters: &FormalParameters) -> Code {
        let last = parameters.rest.as_ref().map(|it| rest(self.pattern(&it.rest.argument)));
        let parameter = |it: &FormalParameter| {
            let pattern = self.pattern(&it.pattern);
            self.with_default(pattern, it.initializer.as_deref())
        };
        Code::new(Kind::Array, parameters.span.start, parameters.items.iter().map(parameter).chain(last))
    }

    pub fn pattern(&mut self, pattern: &BindingPattern) -> Code {
        let at = pattern.span().start;
        match pattern {
            BindingPattern::BindingIdentifier(name) => binding(name),
            BindingPattern::AssignmentPattern(it) => {
                let target = self.pattern(&it.left);
                self.with_default(target, Some(&it.right))
            }
            BindingPattern::ObjectPattern(it) => {
                let last = it.rest.as_ref().map(|it| rest(self.pattern(&it.argument)));
                let properties = it.properties.iter().map(|it| property_of(self.key(&it.key), self.pattern(&it.value)));
                Code::new(Kind::Object, at, properties.chain(last))
            }
            BindingPattern::ArrayPattern(it) => {
                let last = it.rest.as_ref().map(|it| rest(self.pattern(&it.argument)));
                let items = it.elements.iter().map(|it| it.as_ref().map_or_else(Code::nothing, |it| self.pattern(it)));
                Code::new(Kind::Array, at, items.chain(last))
            }
        }
    }

    pub fn simple_target(&mut self, target: &SimpleAssignmentTarget) -> Code {
        match (target, target.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), _) => self.reference(name),
            (_, Some(member)) => self.member(member),
            _ => self.optional(target.get_expression()),
        }
    }

    pub fn target(&mut self, target: &AssignmentTarget) -> Code {
        let at = target.span().start;
        match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                let last = it.rest.as_ref().map(|it| rest(self.target(&it.target)));
                let items = it.elements.iter().map(|it| it.as_ref().map_or_else(Code::nothing, |it| self.item(it)));
                Code::new(Kind::Array, at, items.chain(last))
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                let last = it.rest.as_ref().map(|it| rest(self.target(&it.target)));
                let property = |property: &AssignmentTargetProperty| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                        let value = self.with_default(self.reference(&it.binding), it.init.as_ref());
                        property_of(Code::leaf(Kind::String, at, &it.binding.name), value)
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                        property_of(self.key(&it.name), self.item(&it.binding))
                    }
                };
                Code::new(Kind::Object, at, it.properties.iter().map(property).chain(last))
            }
            simple => self.simple_target(simple.to_simple_assignment_target()),
        }
    }

    fn item(&mut self, item: &AssignmentTargetMaybeDefault) -> Code {
        match item {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                let target = self.target(&it.binding);
                self.with_default(target, Some(&it.init))
            }
            plain => self.target(plain.to_assignment_target()),
        }
    }
}
