//! Takes the tests out of a source file for a build, with all that only they use.

use oxc::allocator::Allocator;
use oxc::ast::ast::*;
use oxc::parser::Parser;
use oxc::semantic::{Semantic, SemanticBuilder, SymbolId};
use oxc::span::{GetSpan, Span};

use super::lower::source_type;
use super::purity::Purity;

/// Each character that goes is replaced by a space, so that no source map is needed.
/// Text that does not parse is left for the build's own compiler to describe.
pub fn strip_tests(path: &str, text: &str) -> String {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, source_type(path)).parse();
    if parsed.diagnostics.has_errors() {
        return text.to_owned();
    }
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic;
    let (mut gone, kept): (Vec<_>, Vec<_>) = parsed.program.body.iter().partition(|it| is_test_block(it));
    let mut purity = Purity::new(semantic.scoping());
    let mut kept: Vec<_> = kept.into_iter().map(|statement| (statement, declared(statement, &mut purity))).collect();
    // A helper that goes may have been the only user of an import.
    while let Some(index) = kept.iter().position(|(statement, names)| serves_only(statement, names, &gone, &semantic)) {
        gone.push(kept.remove(index).0);
    }
    let mut spans: Vec<Span> = gone.iter().map(|statement| statement.span()).collect();
    spans.sort();
    let (mut stripped, mut cursor) = (String::with_capacity(text.len()), 0);
    for span in spans {
        // The semicolon keeps the statements on either side apart.
        stripped.extend([&text[cursor..span.start as usize], ";"]);
        for character in span.source_text(text).chars().skip(1) {
            let blank = if matches!(character, '\n' | '\r') { character } else { ' ' };
            stripped.extend(std::iter::repeat_n(blank, character.len_utf16()));
        }
        cursor = span.end as usize;
    }
    stripped + &text[cursor..]
}

pub(super) fn is_test_block(statement: &Statement) -> bool {
    let Statement::IfStatement(block) = statement else { return false };
    let Expression::StaticMemberExpression(member) = block.test.get_inner_expression() else { return false };
    block.alternate.is_none()
        && matches!(member.object, Expression::ImportMeta(_))
        && matches!(member.property.name.as_str(), "test" | "vitest")
}

/// Whether the statement's names are used by what has gone, and by nothing else.
fn serves_only(statement: &Statement, names: &[SymbolId], gone: &[&Statement], semantic: &Semantic) -> bool {
    let is_inside = |span: Span, statement: &Statement| statement.span().contains_inclusive(span);
    let references = names.iter().flat_map(|symbol| semantic.symbol_references(*symbol));
    let mut uses =
        references.map(|it| semantic.reference_span(it)).filter(|span| !is_inside(*span, statement)).peekable();
    uses.peek().is_some() && uses.all(|span| gone.iter().any(|statement| is_inside(span, statement)))
}

/// Gives nothing for a statement that may do something of its own, such as a variable that a call fills.
fn declared(statement: &Statement, purity: &mut Purity) -> Vec<SymbolId> {
    let names: Vec<_> = match statement {
        Statement::ImportDeclaration(import) => {
            import.specifiers.iter().flatten().map(|it| it.local().symbol_id()).collect()
        }
        Statement::FunctionDeclaration(function) => function.id.iter().map(BindingIdentifier::symbol_id).collect(),
        Statement::ClassDeclaration(class) if purity.class(class) => {
            class.id.iter().map(BindingIdentifier::symbol_id).collect()
        }
        Statement::VariableDeclaration(variables) => {
            let inert = |variable: &VariableDeclarator| {
                let id = variable.id.get_binding_identifier()?;
                variable.init.as_ref().is_none_or(|value| purity.of(value).is_some()).then(|| id.symbol_id())
            };
            variables.declarations.iter().map(inert).collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    };
    names.iter().for_each(|name| purity.declare(*name, None));
    names
}
