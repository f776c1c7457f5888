//! A function test can run if it has no required parameter, which the runtime tells by its `length`.

use oxc::allocator::{Allocator, Box};
use oxc::ast::ast::*;
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::VisitMut;

/// Makes `name?` of a top-level function `name = undefined`, which means the same and is left out of `length`.
pub fn give_defaults<'a>(program: &mut Program<'a>, allocator: &'a Allocator) {
    Defaults(AstBuilder::new(allocator)).visit_program(program);
}

struct Defaults<'a>(AstBuilder<'a>);

impl<'a> VisitMut<'a> for Defaults<'a> {
    fn visit_function(&mut self, function: &mut Function<'a>, _: oxc::syntax::scope::ScopeFlags) {
        // A function with a directive of its own may have only simple parameters.
        if function.body.as_ref().is_some_and(|body| body.directives.is_empty()) {
            self.complete(&mut function.params);
        }
    }

    fn visit_arrow_function_expression(&mut self, arrow: &mut ArrowFunctionExpression<'a>) {
        self.complete(&mut arrow.params);
    }

    fn visit_class(&mut self, _: &mut Class<'a>) {}
}

impl<'a> Defaults<'a> {
    fn complete(&self, parameters: &mut FormalParameters<'a>) {
        for parameter in parameters.items.iter_mut().filter(|parameter| parameter.optional) {
            parameter.optional = false;
            parameter.initializer = Some(Box::new_in(Expression::new_void_0(parameter.span, &self.0), &self.0));
        }
    }
}
