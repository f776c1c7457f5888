//! Recognises the statements that Vitest and Jest run before a file's imports, and the exports that spies reach.

use greenroom_protocol::Dialect;
use oxc::ast::ast::*;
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
        (Dialect::Jest, "mock" | "unmock" | "deepUnmock" | "enableAutomock" | "disableAutomock") if !declares => {
            Some(Hoisted { keeps_to_block: true, awaits })
        }
        _ => None,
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
    let is_constant = |statement: &&Statement| {
        matches!(statement, Statement::ExportDeclaration(_))
            && matches!(declaration_of(statement), Some(Declared::Variables(it)) if it.kind.is_const() && it.declarations.len() == 1)
    };
    let statements = tree.program.body.iter().filter(|_| tree.input.imports_in_place).filter(is_constant);
    statements.flat_map(declared).filter(|symbol| !tree.scoping.symbol_is_mutated(*symbol)).collect()
}
