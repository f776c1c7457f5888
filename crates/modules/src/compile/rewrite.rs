//! Edits a module's text: imports become properties, mocks are hoisted, and functions get probes.

use greenroom_protocol::{Dialect, How};
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::SymbolId;
use oxc::span::{GetSpan, Span};
use oxc::syntax::scope::ScopeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::Edits;
use super::header::{self, imported};
use super::hoist::{hoisted, mocking_call, read_as_exports};
use super::linkage::{Declared, declaration_of, declared, source_of, symbol_of};
use super::{Tree, operands};
use crate::text::quote;

const TIMERS: [&str; 5] = ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate"];

#[derive(Default)]
pub struct Rewritten {
    pub edits: Edits,
    pub requests: Vec<(String, How)>,
    /// Statements to run before the imports.
    pub first: String,
    /// Functions to add after the module's last line.
    pub last: String,
    pub awaits: bool,
    pub has_decorators: bool,
}

/// `probes` gives each function's part of the outline, by the offset of its body. `counters` go before all other edits.
pub fn rewrite(tree: &Tree, probes: Option<&FxHashMap<u32, u32>>, counters: Edits) -> Rewritten {
    let requests: Vec<_> = tree.linkage.specifiers.iter().map(|specifier| (specifier.clone(), How::Import)).collect();
    let mut rewriter = Rewriter {
        tree,
        probes,
        known: requests.iter().cloned().collect(),
        out: Rewritten { requests, edits: counters, ..Rewritten::default() },
        statement_start: u32::MAX,
        depth: 0,
        in_source_tests: false,
        operands: Vec::new(),
        read_as_exports: read_as_exports(tree),
        operations: super::page::operations(tree),
    };
    if let Some(hashbang) = &tree.program.hashbang {
        rewriter.out.edits.replace(hashbang.span, "");
    }
    let assignments = header::Assignments::of(tree);
    for statement in &tree.program.body {
        rewriter.top_level(statement, &assignments);
    }
    if let Some(probes) = probes {
        super::page::annotate(tree, probes, &mut rewriter.out);
    }
    rewriter.out.edits.finish(tree.program.source_text);
    rewriter.out
}

struct Rewriter<'t, 'a> {
    tree: &'t Tree<'t, 'a>,
    probes: Option<&'t FxHashMap<u32, u32>>,
    known: FxHashSet<(String, How)>,
    out: Rewritten,
    /// Where the latest statement of a list starts. An opening bracket there would continue the one before.
    statement_start: u32,
    /// How many functions are open.
    depth: u32,
    in_source_tests: bool,
    /// The operands of the `assert` being visited.
    operands: Vec<Span>,
    read_as_exports: FxHashSet<SymbolId>,
    operations: FxHashSet<SymbolId>,
}

impl<'a> Rewriter<'_, 'a> {
    fn top_level(&mut self, statement: &Statement<'a>, assignments: &header::Assignments) {
        let span = statement.span();
        self.statement_start = span.start;
        if let Some(source) = source_of(statement) {
            let request = self.tree.linkage.request(source);
            let in_place =
                if self.tree.input.imports_in_place { header::import(self.tree, request) } else { String::new() };
            return self.out.edits.replace(span, format!(";{in_place}"));
        }
        let after = assignments.after(&declared(statement));
        if let Some(hoisted) = hoisted(statement, self.tree) {
            let call = self.hoist(statement, hoisted.awaits);
            self.out.awaits |= hoisted.awaits;
            return self.out.first.extend([call, after]);
        }
        match statement {
            Statement::ExportNamedDeclaration(_) => return self.out.edits.replace(span, ";"),
            Statement::ExportDeclaration(export) => {
                self.out.edits.replace(Span::new(span.start, export.declaration.span().start), "");
                self.visit_declaration(&export.declaration);
            }
            Statement::ExportDefaultDeclaration(export) => self.export_default(export, declared(statement).is_empty()),
            _ => self.visit_statement(statement),
        }
        if !after.is_empty() {
            self.out.edits.insert(span.end, format!(";{after}"));
        }
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration<'a>, is_anonymous: bool) {
        let inner = export.declaration.span();
        let (mut opening, mut closing) = ("", "");
        match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) if is_anonymous => {
                self.out.edits.insert(function.params.span.start, format!(" {}", header::ANONYMOUS));
            }
            // A function or class that is a property's value takes the property's name, as ES modules name it.
            _ if is_anonymous => (opening, closing) = (";__gr_e.default={default:", "}.default;"),
            _ => {}
        }
        self.out.edits.replace(Span::new(export.span.start, inner.start), opening);
        self.visit_export_default_declaration_kind(&export.declaration);
        self.out.edits.insert(inner.end, closing);
    }

    /// Makes the statement a function where it stands, which JavaScript hoists. Returns the call of it.
    fn hoist(&mut self, statement: &Statement<'a>, awaits: bool) -> String {
        let span = statement.span();
        let (name, prefix) = (format!("__gr_f{}", span.start), if awaits { "async " } else { "" });
        let mut call = format!("{}{name}();", if awaits { "await " } else { "" });
        if let Some(Declared::Variables(variables)) = declaration_of(statement) {
            let names: Vec<_> = declared(statement).into_iter().map(|it| self.tree.scoping.symbol_name(it)).collect();
            call = format!("var {};{call}", names.join(","));
            let (first, last) = (&variables.declarations[0], &variables.declarations[variables.declarations.len() - 1]);
            self.out.edits.replace(Span::new(span.start, first.span.start), format!(";{prefix}function {name}(){{("));
            self.visit_variable_declaration(variables);
            self.out.edits.insert(last.span.end, ")}");
        } else {
            self.out.edits.insert(span.start, format!(";{prefix}function {name}(){{"));
            self.visit_statement(statement);
            self.out.edits.insert(span.end, "}");
        }
        call
    }

    fn request(&mut self, specifier: &Expression, how: How) {
        if let Expression::StringLiteral(specifier) = specifier
            && self.known.insert((specifier.value.to_string(), how))
        {
            self.out.requests.push((specifier.value.to_string(), how));
        }
    }

    fn import_behind(&self, identifier: &IdentifierReference) -> Option<String> {
        let symbol = symbol_of(identifier, self.tree.scoping)?;
        let is_exported =
            (self.depth > 0 && self.read_as_exports.contains(&symbol)) || self.operations.contains(&symbol);
        let exported = || is_exported.then(|| format!("__gr_e.{}", identifier.name));
        self.tree.linkage.imports.get(&symbol).map(imported).or_else(exported)
    }

    /// An imported function is called without its module as `this`.
    fn callee(&mut self, callee: &Expression<'a>) {
        match callee {
            Expression::Identifier(identifier) if let Some(property) = self.import_behind(identifier) => {
                // Code with probes has been printed with its semicolons, and a counter may have begun the statement.
                let is_first = identifier.span.start == self.statement_start && self.tree.input.probes.is_none();
                let guard = if is_first { ";" } else { "" };
                self.out.edits.replace(identifier.span, format!("{guard}(0,{property})"));
            }
            _ => self.visit_expression(callee),
        }
    }

    fn probe(&self, body: Span) -> Option<String> {
        Some(format!("{}[{}]=1", self.tree.input.probes.as_ref()?, self.probes?.get(&body.start)?))
    }
}

impl<'a> Visit<'a> for Rewriter<'_, 'a> {
    fn visit_statements(&mut self, statements: &oxc::allocator::Vec<'a, Statement<'a>>) {
        let mut calls = String::new();
        for statement in statements {
            self.statement_start = statement.span().start;
            match hoisted(statement, self.tree).filter(|_| matches!(statement, Statement::ExpressionStatement(_))) {
                Some(hoisted) if hoisted.keeps_to_block => calls += &self.hoist(statement, hoisted.awaits),
                Some(hoisted) => {
                    let counters = self.out.edits.take_inside(statement.span());
                    let outer = std::mem::replace(&mut self.out.edits, counters);
                    let call = self.hoist(statement, hoisted.awaits);
                    let mut inner = std::mem::replace(&mut self.out.edits, outer);
                    inner.finish(self.tree.program.source_text);
                    inner.apply(self.tree.program.source_text, statement.span(), &mut self.out.last);
                    self.out.edits.replace(statement.span(), ";");
                    self.out.first += &call;
                    if !self.tree.program.source_text.contains("import.meta.vitest") {
                        self.out.first += "__gr.hoistedFromBlock();";
                    }
                    self.out.awaits |= hoisted.awaits;
                }
                None => self.visit_statement(statement),
            }
        }
        if let Some(first) = statements.first().filter(|_| !calls.is_empty()) {
            self.out.edits.insert_first(first.span().start, calls);
        }
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let span = expression.span();
        let Some(index) = self.operands.iter().position(|operand| *operand == span) else {
            return walk::walk_expression(self, expression);
        };
        self.operands.remove(index);
        self.out.edits.insert(span.start, format!("__gr.operand({},", quote(self.tree.text(span))));
        walk::walk_expression(self, expression);
        self.out.edits.insert(span.end, ")");
    }

    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        if let Some(property) = self.import_behind(identifier) {
            self.out.edits.replace(identifier.span, property);
        } else if identifier.name == "jest" && self.tree.input.id.contains("/node_modules/@testing-library/") {
            // Testing Library moves fake timers only if it finds a `jest` to move them with.
            self.out.edits.replace(identifier.span, "__gr.jest");
        } else if TIMERS.contains(&identifier.name.as_str()) && self.tree.input.id.contains("/node_modules/jsdom/lib/")
        {
            self.out.edits.insert(identifier.span.start, "__gr.timers.");
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        match &property.value {
            Expression::Identifier(name)
                if property.shorthand
                    && let Some(value) = self.import_behind(name) =>
            {
                self.out.edits.insert(name.span.end, format!(":{value}"));
            }
            _ => walk::walk_object_property(self, property),
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.callee(&call.callee);
        let mut arguments = call.arguments.as_slice();
        let first = arguments.first().and_then(Argument::as_expression);
        if let Some(specifier) = first.filter(|_| call.callee.is_specific_id("require")) {
            self.request(specifier, How::Require);
        } else if let Some(Expression::ImportExpression(import)) = first
            && let Some((Dialect::Vitest, "mock" | "unmock" | "doMock" | "doUnmock")) = mocking_call(call, self.tree)
        {
            // `vi.mock(import("./a"))` only names the module, for the sake of its types.
            self.out.edits.replace(Span::sized(import.span.start, "import".len() as u32), "");
            arguments = &arguments[1..];
        } else if let Some(condition) = operands::condition(call, self.tree, self.in_source_tests) {
            let text = quote(self.tree.text(condition.span()));
            self.out.edits.insert(condition.span().start, format!("__gr.condition({text},"));
            operands::operands(condition, &mut self.operands);
            self.visit_expression(condition);
            self.out.edits.insert(condition.span().end, ")");
            arguments = &arguments[1..];
        }
        arguments.iter().for_each(|argument| match argument.as_expression() {
            Some(expression) => self.visit_expression(expression),
            None => self.visit_argument(argument),
        });
    }

    fn visit_tagged_template_expression(&mut self, tagged: &TaggedTemplateExpression<'a>) {
        self.callee(&tagged.tag);
        self.visit_template_literal(&tagged.quasi);
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        self.out.edits.replace(Span::sized(import.span.start, "import".len() as u32), "__gr.import");
        self.request(&import.source, How::Import);
        walk::walk_import_expression(self, import);
    }

    fn visit_import_meta(&mut self, meta: &ImportMeta) {
        self.in_source_tests |= self.tree.program.source_text[meta.span.end as usize..].starts_with(".test");
        self.out.edits.replace(meta.span, "__gr.meta");
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        if let Some(probe) = self.probe(body.span) {
            let start = body.directives.last().map_or(body.span.start + 1, |directive| directive.span.end);
            self.out.edits.insert(start, format!("{probe};"));
        }
        walk::walk_function_body(self, body);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.depth += 1;
        walk::walk_function(self, function, flags);
        self.depth -= 1;
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        if let Some(body) = arrow.body.as_expression()
            && let Some(probe) = self.probe(body.span())
        {
            // The last branch of a conditional takes whatever an arrow's body does, so nothing needs closing.
            self.out.edits.insert(body.span().start, format!("({probe})>1?0:"));
        }
        self.depth += 1;
        walk::walk_arrow_function_expression(self, arrow);
        self.depth -= 1;
    }

    fn visit_decorator(&mut self, _: &Decorator<'a>) {
        self.out.has_decorators = true;
    }

    fn visit_accessor_property(&mut self, _: &AccessorProperty<'a>) {
        self.out.has_decorators = true;
    }

    fn visit_await_expression(&mut self, expression: &AwaitExpression<'a>) {
        self.out.awaits |= self.depth == 0;
        walk::walk_await_expression(self, expression);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        self.out.awaits |= self.depth == 0 && statement.r#await;
        walk::walk_for_of_statement(self, statement);
    }
}
