//! Decides whether evaluating a top-level initialiser can matter to code that never names its binding.
//! It cannot if it runs no code, cannot throw, and gives the same value wherever it stands.

use oxc::ast::ast::*;
use oxc::semantic::{Scoping, SymbolId};
use rustc_hash::FxHashMap;

use super::linkage::symbol_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pure {
    /// A number or a string, which operators can take without calling anything.
    Plain,
    Other,
}

pub struct Purity<'t> {
    scoping: &'t Scoping,
    /// The bindings declared so far that never change.
    settled: FxHashMap<SymbolId, Pure>,
}

impl<'t> Purity<'t> {
    pub fn new(scoping: &'t Scoping) -> Self {
        Self { scoping, settled: FxHashMap::default() }
    }

    pub fn declare(&mut self, symbol: SymbolId, value: Option<Pure>) {
        if !self.scoping.symbol_is_mutated(symbol) && self.scoping.symbol_redeclarations(symbol).is_empty() {
            self.settled.insert(symbol, value.unwrap_or(Pure::Other));
        }
    }

    pub fn of(&self, expression: &Expression) -> Option<Pure> {
        let plain = |operand| self.of(operand) == Some(Pure::Plain);
        let is_pure = match expression {
            Expression::NumericLiteral(_) | Expression::StringLiteral(_) => return Some(Pure::Plain),
            Expression::ParenthesizedExpression(inner) => return self.of(&inner.expression),
            Expression::TemplateLiteral(template) => {
                return template.expressions.iter().all(plain).then_some(Pure::Plain);
            }
            Expression::BinaryExpression(binary) if binary.operator.is_arithmetic() || binary.operator.is_bitwise() => {
                return (plain(&binary.left) && plain(&binary.right)).then_some(Pure::Plain);
            }
            Expression::UnaryExpression(unary) if unary.operator.is_arithmetic() => {
                return plain(&unary.argument).then_some(Pure::Plain);
            }
            Expression::UnaryExpression(unary) => plain(&unary.argument),
            Expression::Identifier(identifier) => match symbol_of(identifier, self.scoping) {
                Some(symbol) => return self.settled.get(&symbol).copied(),
                None => matches!(identifier.name.as_str(), "undefined" | "NaN" | "Infinity"),
            },
            Expression::ArrayExpression(array) => {
                array.elements.iter().all(|element| element.as_expression().is_some_and(|it| self.of(it).is_some()))
            }
            Expression::ObjectExpression(object) => object.properties.iter().all(|property| match property {
                ObjectPropertyKind::ObjectProperty(property) => {
                    !property.computed && self.of(&property.value).is_some()
                }
                ObjectPropertyKind::SpreadProperty(_) => false,
            }),
            Expression::ClassExpression(class) => self.class(class),
            other => other.is_literal() || other.is_function(),
        };
        is_pure.then_some(Pure::Other)
    }

    pub fn class(&self, class: &Class) -> bool {
        let is_inert = |element: &ClassElement| match element {
            ClassElement::MethodDefinition(method) => !method.computed && method.decorators.is_empty(),
            ClassElement::PropertyDefinition(field) => {
                let value_is_inert =
                    !field.r#static || field.value.as_ref().is_none_or(|value| self.of(value).is_some());
                !field.computed && field.decorators.is_empty() && value_is_inert
            }
            _ => false,
        };
        class.heritage.is_none() && class.decorators.is_empty() && class.body.body.iter().all(is_inert)
    }
}
