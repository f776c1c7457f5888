//! Marks where each element is made, which names its value is bound to, and which names its listeners mention.

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashMap;

use crate::compile::Tree;
use crate::compile::edits::Edits;
use crate::compile::hoist::hoisted;
use crate::compile::linkage::symbol_of;
use crate::text::quote;

/// What JSX and Vue's templates compile to.
const MAKERS: [&str; 9] = [
    "jsx",
    "jsxs",
    "jsxDEV",
    "createElement",
    "h",
    "createVNode",
    "createBlock",
    "createElementVNode",
    "createElementBlock",
];
const VALUES: [&str; 3] = ["value", "checked", "modelValue"];

/// The name that the function has where it comes from, whatever it was imported as.
pub fn callee_name<'n>(call: &'n CallExpression, tree: &'n Tree) -> Option<&'n str> {
    match &call.callee {
        Expression::Identifier(callee) => {
            let import = symbol_of(callee, tree.scoping).and_then(|symbol| tree.linkage.imports.get(&symbol));
            import.and_then(|it| it.name.as_deref()).filter(|name| *name != "default").or(Some(callee.name.as_str()))
        }
        Expression::StaticMemberExpression(member) => Some(member.property.name.as_str()),
        _ => None,
    }
}

/// Whether the expression calls none of Solid's setters, and is not a lone call that could do anything.
pub fn only_reads(expression: &Expression, tree: &Tree) -> bool {
    let is_action = match expression {
        Expression::CallExpression(call) => call.callee.is_identifier_reference(),
        other => matches!(other, Expression::AssignmentExpression(_) | Expression::UpdateExpression(_)),
    };
    let is_solid = tree.linkage.specifiers.iter().any(|specifier| specifier.starts_with("solid-js"));
    is_solid && !is_action && !Mentions::of(expression).names.iter().any(|name| name.starts_with("set"))
}

#[derive(Default)]
struct Mentions {
    names: Vec<String>,
    /// Where the body of each function in the expression starts.
    bodies: Vec<u32>,
}

impl Mentions {
    fn of(expression: &Expression) -> Self {
        let mut mentions = Self::default();
        mentions.visit_expression(expression);
        mentions
    }

    fn quoted(&self) -> String {
        quote(&self.names.join(" "))
    }
}

impl<'a> Visit<'a> for Mentions {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.names.push(identifier.name.to_string());
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        self.names.push(member.property.name.to_string());
        self.visit_expression(&member.object);
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        self.bodies.push(body.span.start);
        walk::walk_function_body(self, body);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.bodies.extend(arrow.body.as_expression().map(|body| body.span().start));
        walk::walk_arrow_function_expression(self, arrow);
    }
}

pub fn mark(tree: &Tree, probes: &FxHashMap<u32, u32>, edits: &mut Edits) {
    Marker { tree, probes, edits, statement_start: u32::MAX }.visit_program(tree.program);
}

struct Marker<'t, 'a> {
    tree: &'t Tree<'t, 'a>,
    probes: &'t FxHashMap<u32, u32>,
    edits: &'t mut Edits,
    statement_start: u32,
}

impl Marker<'_, '_> {
    fn wrap(&mut self, span: Span, opening: String) {
        self.edits.insert(span.start, opening);
        self.edits.insert_first(span.end, ")".to_owned());
    }

    /// A query by name rests on the text of listeners that never ran, so their probes go along with the names.
    fn wire(&mut self, prefix: &str, listener: &Expression) {
        let mentions = Mentions::of(listener);
        let parts: Vec<_> = mentions.bodies.iter().filter_map(|body| self.probes.get(body)).collect();
        self.wrap(listener.span(), format!("{prefix}__gr.page.wire({},__gr.hits,{parts:?},", mentions.quoted()));
    }

    fn is_imported(&self, expression: &Expression) -> bool {
        let root = expression.as_member_expression().map_or(expression, MemberExpression::object);
        let symbol = root.get_identifier_reference().and_then(|it| symbol_of(it, self.tree.scoping));
        symbol.is_some_and(|symbol| self.tree.linkage.imports.contains_key(&symbol))
    }
}

fn bound_value<'c, 'a>(call: &'c CallExpression<'a>) -> Option<&'c Expression<'a>> {
    let Argument::ObjectExpression(props) = call.arguments.get(1)? else { return None };
    let is_value = |property: &&ObjectProperty| property.key.static_name().is_some_and(|key| VALUES.contains(&&*key));
    // A checkbox has both, and is bound through `checked`.
    let values = props.properties.iter().filter_map(ObjectPropertyKind::as_property).filter(is_value);
    values.min_by_key(|property| !property.key.is_specific_static_name("checked")).map(|property| &property.value)
}

impl<'a> Visit<'a> for Marker<'_, 'a> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.statement_start = statement.span().start;
        if hoisted(statement, self.tree).is_none() {
            walk::walk_statement(self, statement);
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let key = property.key.static_name().unwrap_or_default();
        let is_listener = key.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase));
        if is_listener && !property.method && property.kind == PropertyKind::Init {
            match property.shorthand {
                false => self.wire("", &property.value),
                true if !self.is_imported(&property.value) => self.wire(&format!("{key}:"), &property.value),
                true => {}
            }
        }
        walk::walk_object_property(self, property);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let name = callee_name(call, self.tree).unwrap_or_default();
        let makes_element = name.starts_with("_tmpl$") || (MAKERS.contains(&name) && self.is_imported(&call.callee));
        if makes_element && call.span.start != self.statement_start {
            // The function is called only when a message needs the line, which its stack then gives.
            let bound = bound_value(call).map(Mentions::of).unwrap_or_default().quoted();
            self.wrap(call.span, format!("__gr.page.made(()=>new Error,{bound},"));
        } else if name == "addEventListener" {
            // Solid's helper of this name takes the element first.
            let listener = call.arguments.get(if call.callee.is_identifier_reference() { 2 } else { 1 });
            listener.and_then(Argument::as_expression).into_iter().for_each(|listener| self.wire("", listener));
        }
        walk::walk_call_expression(self, call);
    }

    /// Solid compiles listeners and values to assignments on the element.
    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        if let AssignmentTarget::StaticMemberExpression(member) = &assignment.left
            && self.tree.text(member.object.span()).starts_with("_el$")
        {
            let property = member.property.name.as_str();
            if property.starts_with("$$") {
                self.wire("", &assignment.right);
            } else if VALUES.contains(&property) {
                self.wrap(
                    member.object.span(),
                    format!("__gr.page.bind({},", Mentions::of(&assignment.right).quoted()),
                );
            }
        }
        walk::walk_assignment_expression(self, assignment);
    }
}
