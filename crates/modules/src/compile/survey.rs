//! Whether a source file holds tests, which its name does not always tell.

use oxc::allocator::Allocator;
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::parser::Parser;

use super::lower::source_type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub imports_greenroom: bool,
    /// Whether it imports `test` or `law`.
    pub declares_tests: bool,
    pub has_meta_test: bool,
    pub has_meta_vitest: bool,
}

pub fn survey(path: &str, text: &str) -> Survey {
    let mut survey = Survey::default();
    if !["greenroom", "import.meta.test", "import.meta.vitest"].iter().any(|sign| text.contains(sign)) {
        return survey;
    }
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, source_type(path)).parse();
    survey.visit_program(&parsed.program);
    if parsed.diagnostics.has_errors() {
        // A broken file must be found, so that it fails and does not just vanish from the run.
        survey.imports_greenroom |= text.contains("\"greenroom\"") || text.contains("'greenroom'");
        survey.has_meta_test |= text.contains("import.meta.test");
        survey.has_meta_vitest |= text.contains("import.meta.vitest");
    }
    survey
}

impl<'a> Visit<'a> for Survey {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        if import.source.value == "greenroom" && import.import_kind.is_value() {
            self.imports_greenroom = true;
            self.declares_tests |= import.specifiers.iter().flatten().any(|specifier| {
                matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(it) if matches!(it.imported.name().as_str(), "test" | "law"))
            });
        }
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        if matches!(member.object, Expression::ImportMeta(_)) {
            self.has_meta_test |= member.property.name == "test";
            self.has_meta_vitest |= member.property.name == "vitest";
        }
        walk::walk_static_member_expression(self, member);
    }
}
