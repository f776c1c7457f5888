//! Finds what a failed `assert` shows: the operands of its condition.

use oxc::ast::ast::*;
use oxc::span::{GetSpan, Span};

use super::Tree;
use super::linkage::symbol_of;

/// The condition of a call of greenroom's `assert`.
pub fn condition<'c, 'a>(
    call: &'c CallExpression<'a>,
    tree: &Tree,
    in_source_tests: bool,
) -> Option<&'c Expression<'a>> {
    let Expression::Identifier(callee) = &call.callee else { return None };
    let is_ours = match tree.linkage.imports.get(&symbol_of(callee, tree.scoping)?) {
        Some(import) => {
            import.name.as_deref() == Some("assert") && tree.linkage.specifiers[import.request as usize] == "greenroom"
        }
        None => in_source_tests && callee.name == "assert",
    };
    call.arguments.first()?.as_expression().filter(|_| is_ours)
}

/// Operands never overlap, and each can be wrapped in a call without changing what the condition does.
pub fn operands(condition: &Expression, found: &mut Vec<Span>) {
    match condition {
        Expression::ParenthesizedExpression(inner) => operands(&inner.expression, found),
        Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::LogicalNot => {
            operands(&unary.argument, found)
        }
        Expression::SequenceExpression(sequence) => {
            sequence.expressions.last().into_iter().for_each(|last| operands(last, found))
        }
        Expression::LogicalExpression(logical) => {
            operands(&logical.left, found);
            operands(&logical.right, found);
        }
        Expression::BinaryExpression(binary) => {
            [&binary.left, &binary.right].into_iter().for_each(|side| value(side, found))
        }
        Expression::CallExpression(call) => {
            // A value is a better witness than the `false` that a predicate made of it.
            if let Expression::StaticMemberExpression(member) = &call.callee {
                value(&member.object, found);
            }
            call.arguments.iter().filter_map(Argument::as_expression).for_each(|argument| value(argument, found));
        }
        other => value(other, found),
    }
}

fn value(expression: &Expression, found: &mut Vec<Span>) {
    let is_constructor = |identifier: &IdentifierReference| {
        identifier.name.starts_with(char::is_uppercase) && identifier.name.contains(char::is_lowercase)
    };
    match expression {
        Expression::Super(_) => {}
        Expression::Identifier(identifier) if identifier.name == "undefined" || is_constructor(identifier) => {}
        _ if expression.is_literal() || expression.is_function() => {}
        _ => found.push(expression.span()),
    }
}
