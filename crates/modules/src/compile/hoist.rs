//! Recognises the statements that Vitest and Jest run before a file's imports, and the exports that spies reach.

use greenroom_protocol::Dialect;
use oxc::ast::ast::*;
use oxc::ast_visit::Visit;
use oxc::semantic::SymbolId;
use rustc_hash::FxHashSet;

use super::Tree;
use super::linkage::{Declared, declaration_of, declared, symbol_of};

pub struct Hoisted {
    /// Whether it is Jest's, which stays in its block where Vitest's goes to the top of the file.
    pub keeps_to_block: bool,
    pub awaits: bool,
}

pub fn hoisted(statement: &Statement, tree: &Tree) -> Option<Hoisted> {
    if is_lifted(statement, tree) {
        return Some(Hoisted { keeps_to_block: true, awaits: false });
    }
    let (expression, declares) = match (statement, declaration_of(statement)) {
        (Statement::ExpressionStatement(statement), _) => (&statement.expression, false),
        (_, Some(Declared::Variables(variables))) => (variables.declarations.first()?.init.as_ref()?, true),
        _ => return None,
    };
    let (expression, awaits) = match expression {
        Expression::AwaitExpression(awaited) => (&awaited.argument, true),
        other => (other, false),
    };
    let Expression::CallExpression(call) = expression else { return None };
    match mocking_call(call, tree)? {
        (Dialect::Vitest, "hoisted") => Some(Hoisted { keeps_to_block: false, awaits }),
        (Dialect::Vitest, "mock" | "unmock") if !declares => Some(Hoisted { keeps_to_block: false, awaits }),
        (Dialect::Jest, _)
            if follows_babel(tree)
                && matches!(&call.arguments[..], [path] if !path.as_expression().is_some_and(Expression::is_literal)) =>
        {
            None
        }
        (Dialect::Jest, "mock" | "unmock" | "deepUnmock" | "enableAutomock" | "disableAutomock") if !declares => {
            Some(Hoisted { keeps_to_block: true, awaits })
        }
        _ => None,
    }
}

/// CommonJS with no transform goes through Jest's own Babel, whose rules differ from those of ts-jest and swc.
fn follows_babel(tree: &Tree) -> bool {
    tree.input.probes.is_some() && tree.linkage.specifiers.is_empty() && !tree.input.imports_in_place
}

/// Babel lifts a top-level constant that a mock's factory names, unless the name says that it is used only later.
fn is_lifted(statement: &Statement, tree: &Tree) -> bool {
    let Statement::VariableDeclaration(variables) = statement else { return false };
    let [VariableDeclarator { id: BindingPattern::BindingIdentifier(name), init: Some(value), .. }] =
        &variables.declarations[..]
    else {
        return false;
    };
    if !follows_babel(tree) || !tree.names_global("jest") || !is_constant(value) {
        return false;
    }
    let mut mocks = tree
        .program
        .body
        .iter()
        .filter(|it| matches!(it, Statement::ExpressionStatement(_)) && hoisted(it, tree).is_some());
    let is_named = |mock: &Statement| {
        let mut mentions = Mentions { symbol: name.symbol_id(), tree, found: false };
        mentions.visit_statement(mock);
        mentions.found
    };
    !name.name.to_lowercase().starts_with("mock")
        && !tree.scoping.symbol_is_mutated(name.symbol_id())
        && mocks.any(is_named)
}

fn is_constant(value: &Expression) -> bool {
    match value {
        Expression::ArrayExpression(array) => {
            array.elements.iter().all(|it| it.as_expression().is_some_and(is_constant))
        }
        Expression::ObjectExpression(object) => {
            object.properties.iter().all(|it| it.as_property().is_some_and(|it| !it.computed && is_constant(&it.value)))
        }
        Expression::TemplateLiteral(template) => template.expressions.is_empty(),
        Expression::UnaryExpression(unary) => is_constant(&unary.argument),
        other => other.is_literal() || other.is_function(),
    }
}

struct Mentions<'m, 't, 'a> {
    symbol: SymbolId,
    tree: &'m Tree<'t, 'a>,
    found: bool,
}

impl<'a> Visit<'a> for Mentions<'_, '_, '_> {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.found |= symbol_of(identifier, self.tree.scoping) == Some(self.symbol);
    }
}

/// The owner and the method of a call such as `vi.mock()`, or of the last in a chain of Jest's.
pub fn mocking_call<'c>(call: &'c CallExpression, tree: &Tree) -> Option<(Dialect, &'c str)> {
    let Expression::StaticMemberExpression(member) = &call.callee else { return None };
    let dialect = match &member.object {
        Expression::CallExpression(inner) => mocking_call(inner, tree).filter(|(owner, _)| *owner == Dialect::Jest)?.0,
        Expression::Identifier(identifier) => {
            let name = match symbol_of(identifier, tree.scoping) {
                Some(symbol) => tree.linkage.imports.get(&symbol)?.name.as_deref()?,
                None => identifier.name.as_str(),
            };
            match name {
                "vi" | "vitest" => Dialect::Vitest,
                "jest" => Dialect::Jest,
                _ => return None,
            }
        }
        _ => return None,
    };
    // A dependency that was parsed without scopes has no mocks to hoist.
    (tree.input.probes.is_some() || !tree.linkage.specifiers.is_empty())
        .then(|| (dialect, member.property.name.as_str()))
}

/// TypeScript's CommonJS reads an `export const` through `exports`, so a spy on one sees the module's own calls too.
pub fn read_as_exports(tree: &Tree) -> FxHashSet<SymbolId> {
    let is_single = |statement: &&Statement| {
        matches!(statement, Statement::ExportDeclaration(_))
            && matches!(declaration_of(statement), Some(Declared::Variables(it)) if it.kind.is_const() && it.declarations.len() == 1)
    };
    let statements = tree.program.body.iter().filter(|_| tree.input.imports_in_place).filter(is_single);
    statements.flat_map(declared).filter(|symbol| !tree.scoping.symbol_is_mutated(*symbol)).collect()
}
