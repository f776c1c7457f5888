//! Has each component, hook and module tell the session what it declares, as `[name, kind, () => value]`.

use std::fmt::Write;

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::syntax::scope::ScopeFlags;

use crate::compile::Tree;
use crate::compile::edits::Edits;
use crate::compile::hoist::hoisted;
use crate::compile::linkage::{Declared, declaration_of, declared};
use crate::compile::rewrite::Rewritten;
use crate::text::quote;

/// The runtime numbers these alike.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    State,
    Derived,
    Plain,
    /// Solid's derived value: a function of no arguments that only reads.
    Formula,
}

const STATE: [&str; 9] = [
    "ref",
    "shallowRef",
    "reactive",
    "shallowReactive",
    "signal",
    "createSignal",
    "createStore",
    "createMutable",
    "createResource",
];
const DERIVED: [&str; 5] = ["useMemo", "useComputed", "useDeferredValue", "computed", "createMemo"];
/// Hooks whose result is someone else's state, or no state at all.
const BORROWED: [&str; 6] = ["useContext", "useRef", "useCallback", "useId", "useTemplateRef", "useOutletContext"];

pub fn is_hook(name: &str) -> bool {
    name.strip_prefix("use").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

fn kind_of(value: &Expression, tree: &Tree) -> Kind {
    match value.without_parentheses() {
        Expression::AwaitExpression(awaited) => kind_of(&awaited.argument, tree),
        Expression::CallExpression(call) => match super::wiring::callee_name(call, tree).unwrap_or_default() {
            name if DERIVED.contains(&name) => Kind::Derived,
            name if STATE.contains(&name) || (is_hook(name) && !BORROWED.contains(&name)) => Kind::State,
            _ => Kind::Plain,
        },
        Expression::ArrowFunctionExpression(arrow)
            if arrow.params.is_empty()
                && !arrow.r#async
                && arrow.body.as_expression().is_some_and(|body| super::wiring::only_reads(body, tree)) =>
        {
            Kind::Formula
        }
        _ => Kind::Plain,
    }
}

fn bindings<'t>(statements: &[Statement], tree: &'t Tree) -> Vec<(&'t str, Kind)> {
    let mut found = Vec::new();
    for statement in statements.iter().filter(|statement| hoisted(statement, tree).is_none()) {
        let Some(Declared::Variables(variables)) = declaration_of(statement) else {
            found.extend(declared(statement).into_iter().map(|it| (tree.scoping.symbol_name(it), Kind::Plain)));
            continue;
        };
        for declarator in &variables.declarations {
            let kind = declarator.init.as_ref().map_or(Kind::Plain, |value| kind_of(value, tree));
            let names = declarator.id.get_binding_identifiers();
            found.extend(names.iter().map(|it| (tree.scoping.symbol_name(it.symbol_id()), kind)));
        }
    }
    // Compilers name their own variables so.
    found.retain(|(name, _)| !name.starts_with("__") && !name.starts_with("_el$"));
    found
}

fn list(bindings: &[(&str, Kind)]) -> String {
    bindings.iter().fold(String::new(), |mut list, (name, kind)| {
        let _ = write!(list, "[{},{},()=>{name}],", quote(name), *kind as u8);
        list
    })
}

/// For a test's own copy of a module: the bindings that it could pass to `app`.
pub fn offer_views(tree: &Tree) -> String {
    let mut views = bindings(&tree.program.body, tree);
    views.retain(|(name, _)| name.starts_with(char::is_uppercase));
    format!("__gr.declare([{}]);", list(&views))
}

pub fn note(tree: &Tree, out: &mut Rewritten) {
    out.first.insert_str(0, &format!("__gr.declare([{}]);", list(&bindings(&tree.program.body, tree))));
    Noter { tree, edits: &mut out.edits, label: None }.visit_program(tree.program);
}

struct Noter<'t, 'a> {
    tree: &'t Tree<'t, 'a>,
    edits: &'t mut Edits,
    /// The name for the next function, which may lie inside calls such as `memo(…)`.
    label: Option<String>,
}

impl<'a> Visit<'a> for Noter<'_, 'a> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.label = None;
        if hoisted(statement, self.tree).is_none() {
            walk::walk_statement(self, statement);
        }
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        self.label = declarator.id.get_identifier_name().map(|name| name.to_string());
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.label = property.key.static_name().map(|name| name.to_string());
        walk::walk_object_property(self, property);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.label = function.name().map(|name| name.to_string()).or(self.label.take());
        walk::walk_function(self, function, flags);
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        let name = self.label.take().unwrap_or_default();
        let found = bindings(&body.statements, self.tree);
        let holds_state = found.iter().any(|(_, kind)| matches!(kind, Kind::State | Kind::Derived));
        if holds_state || name.starts_with(char::is_uppercase) || name == "setup" || is_hook(&name) {
            let start = body.directives.last().map_or(body.span.start + 1, |directive| directive.span.end);
            self.edits.insert_first(start, format!("__gr.page.note({},[{}]);", quote(&name), list(&found)));
        }
        walk::walk_function_body(self, body);
    }
}
