//! Draws a module's outline from its syntax tree.

use greenroom_disk::{Hash, hash_of};
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::SymbolId;
use oxc::span::{GetSpan, Span};
use oxc::syntax::scope::ScopeFlags;
use rustc_hash::FxHashMap;

use super::Tree;
use super::hoist::hoisted;
use super::linkage::{Declared, Export, Import, declaration_of, source_of, symbol_of};
use super::outline::{Need, Outline, Part};
use super::purity::{Pure, Purity};

pub(super) struct Sketch {
    pub outline: Outline,
    /// Each function's part, by the offset of its body.
    pub functions: FxHashMap<u32, u32>,
    /// Each part's text.
    pub spans: Vec<Vec<Span>>,
}

pub(super) fn sketch(tree: &Tree) -> Sketch {
    let mut sketcher = Sketcher {
        tree,
        parts: Vec::new(),
        spans: Vec::new(),
        children: Vec::new(),
        bindings: FxHashMap::default(),
        functions: FxHashMap::default(),
        current: Outline::IMPORT,
        cursor: 0,
        effects: 0,
        label: None,
        depth: 0,
        in_plain_function: false,
    };
    sketcher.add(hash_of("import"), "what it does on import".to_owned());
    sketcher.add(hash_of("exports"), "its list of exports".to_owned());
    sketcher.statements();
    let mut exports = sketcher.exports();
    exports.sort_unstable();
    let Sketcher { mut parts, spans, functions, .. } = sketcher;
    for (part, spans) in parts.iter_mut().zip(&spans) {
        part.hash = spans.iter().fold(part.hash, |hash, span| hash_of((hash, tree.text(*span))));
        part.needs.sort_unstable();
        part.needs.dedup();
    }
    Sketch { outline: Outline { parts, stars: tree.linkage.stars.clone(), exports }, functions, spans }
}

fn export_key(name: &str) -> Hash {
    hash_of(("export", name))
}

struct Sketcher<'t, 'a> {
    tree: &'t Tree<'t, 'a>,
    parts: Vec<Part>,
    spans: Vec<Vec<Span>>,
    /// How many functions each part has made so far.
    children: Vec<u32>,
    bindings: FxHashMap<Option<SymbolId>, u32>,
    functions: FxHashMap<u32, u32>,
    current: u32,
    /// Where the current part's next piece of text starts.
    cursor: u32,
    /// How many statements with effects have passed.
    effects: u32,
    /// The name for the next function, from the variable or property that it is the value of.
    label: Option<String>,
    /// How many functions, classes and objects are open, and whether `this` is that of a function outside them all.
    depth: u32,
    in_plain_function: bool,
}

impl<'a> Sketcher<'_, 'a> {
    fn add(&mut self, key: Hash, name: String) -> u32 {
        self.parts.push(Part { key, hash: 0, name, needs: Vec::new() });
        self.spans.push(Vec::new());
        self.children.push(0);
        self.parts.len() as u32 - 1
    }

    fn mix(&mut self, part: u32, value: impl std::hash::Hash) {
        let hash = &mut self.parts[part as usize].hash;
        *hash = hash_of((*hash, value));
    }

    /// `None` is the binding of an anonymous default export.
    fn binding(&mut self, symbol: Option<SymbolId>) -> u32 {
        if let Some(part) = self.bindings.get(&symbol) {
            return *part;
        }
        let name = symbol.map_or("default", |symbol| self.tree.scoping.symbol_name(symbol));
        let part = self.add(hash_of(("binding", name)), format!("`{name}`"));
        self.bindings.insert(symbol, part);
        part
    }

    /// Gives the span to the part, less whatever `visit` gives to others.
    fn within(&mut self, part: u32, span: Span, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.current, part);
        self.cursor = span.start;
        visit(self);
        self.spans[part as usize].push(Span::new(self.cursor, span.end));
        (self.current, self.cursor) = (outer, span.end);
    }

    fn nested(&mut self, part: u32, span: Span, visit: impl FnOnce(&mut Self)) {
        self.spans[self.current as usize].push(Span::new(self.cursor, span.start));
        self.within(part, span, visit);
    }

    fn statements(&mut self) {
        let program = self.tree.program;
        let mut purity = Purity::new(self.tree.scoping);
        self.mix(Outline::IMPORT, program.directives.iter().map(|it| it.directive.as_str()).collect::<Vec<_>>());
        for statement in &program.body {
            if let Some(source) = source_of(statement) {
                self.mix(Outline::IMPORT, (source.value.as_str(), self.effects));
                continue;
            }
            match (declaration_of(statement), statement) {
                (Some(Declared::Function(function)), _) => {
                    let symbol = function.id.as_ref().map(BindingIdentifier::symbol_id);
                    let part = self.binding(symbol);
                    self.within(part, function.span, |this| this.visit_function(function, ScopeFlags::Function));
                    symbol.into_iter().for_each(|symbol| purity.declare(symbol, None));
                }
                (Some(Declared::Class(class)), _) => {
                    let symbol = class.id.as_ref().map(BindingIdentifier::symbol_id);
                    self.declaration(purity.class(class).then_some(symbol), class.span, |this| this.visit_class(class));
                    symbol.into_iter().for_each(|symbol| purity.declare(symbol, None));
                }
                (Some(Declared::Variables(variables)), _) => {
                    for declarator in &variables.declarations {
                        let value = declarator.init.as_ref().map_or(Some(Pure::Other), |init| purity.of(init));
                        let symbol = match &declarator.id {
                            BindingPattern::BindingIdentifier(identifier) => Some(identifier.symbol_id()),
                            _ => None,
                        };
                        let is_single = |symbol: &SymbolId| self.tree.scoping.symbol_redeclarations(*symbol).is_empty();
                        let owner = value.and(symbol).filter(is_single).map(Some);
                        let part =
                            self.declaration(owner, declarator.span, |this| this.visit_variable_declarator(declarator));
                        self.mix(part, variables.kind.as_str());
                        symbol.into_iter().for_each(|symbol| purity.declare(symbol, value));
                    }
                }
                (None, Statement::ExportNamedDeclaration(_)) => {}
                (None, Statement::ExportDefaultDeclaration(export)) => {
                    let value = export.declaration.to_expression();
                    self.declaration(purity.of(value).map(|_| None), value.span(), |this| this.visit_expression(value));
                }
                (None, _) => _ = self.declaration(None, statement.span(), |this| this.visit_statement(statement)),
            }
        }
        if self.tree.names_global("eval") {
            // Code in a string can name any binding.
            self.mix(Outline::IMPORT, program.source_text);
        }
    }

    /// Code with no effect belongs to the binding that it declares; the rest is part of importing the module.
    fn declaration(&mut self, owner: Option<Option<SymbolId>>, span: Span, visit: impl FnOnce(&mut Self)) -> u32 {
        self.effects += u32::from(owner.is_none());
        let part = owner.map_or(Outline::IMPORT, |symbol| self.binding(symbol));
        // Which effects come before a declaration decides whether they find it ready.
        self.mix(part, self.effects);
        self.within(part, span, visit);
        part
    }

    fn exports(&mut self) -> Vec<(Hash, u32)> {
        let linkage = &self.tree.linkage;
        let mut exports = Vec::new();
        for (name, export) in &linkage.exports {
            self.current = self.add(export_key(name), format!("the export `{name}`"));
            match export {
                Export::Local(symbol) => self.need_binding(Some(*symbol)),
                Export::Anonymous { .. } => self.need_binding(None),
                Export::Import(import) => self.need_import(import, None),
            }
            exports.push((export_key(name), self.current));
            self.mix(Outline::EXPORTS, name);
            self.parts[Outline::EXPORTS as usize].needs.push(Need::Part(self.current));
        }
        self.mix(Outline::IMPORT, &linkage.stars);
        self.parts[Outline::EXPORTS as usize]
            .needs
            .extend(linkage.stars.iter().map(|&request| Need::Namespace { request }));
        exports
    }

    /// What a name refers to is part of the hash, so a new binding that shadows a global changes it.
    fn need_binding(&mut self, symbol: Option<SymbolId>) {
        let part = self.binding(symbol);
        self.mix(self.current, self.parts[part as usize].key);
        self.parts[self.current as usize].needs.push(Need::Part(part));
    }

    fn need_import(&mut self, import: &Import, member: Option<&str>) {
        let request = import.request;
        let need = match import.name.as_deref().or(member) {
            Some(name) => Need::Export { request, key: export_key(name) },
            None => Need::Namespace { request },
        };
        self.mix(self.current, (&self.tree.linkage.specifiers[request as usize], &import.name));
        self.parts[self.current as usize].needs.push(need);
    }

    fn body(&mut self, label: Option<String>, span: Span, visit: impl FnOnce(&mut Self)) {
        let parent = self.current as usize;
        self.children[parent] += 1;
        let name = match label {
            Some(label) => format!("`{label}`"),
            None if self.current == Outline::IMPORT => "a function".to_owned(),
            None => self.parts[parent].name.clone(),
        };
        let part = self.add(hash_of((self.parts[parent].key, self.children[parent])), name);
        // A function's place among its siblings names it only while its parent is unchanged.
        self.parts[part as usize].needs.push(Need::Part(self.current));
        self.functions.insert(span.start, part);
        self.nested(part, span, visit);
    }

    fn label(&mut self, name: Option<&str>, value: Option<&Expression>) {
        self.label = name.filter(|_| value.is_none_or(Expression::is_function)).map(str::to_owned);
    }
}

impl<'a> Visit<'a> for Sketcher<'_, 'a> {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        let scoping = self.tree.scoping;
        let Some(symbol) = symbol_of(identifier, scoping) else { return };
        if let Some(import) = self.tree.linkage.imports.get(&symbol) {
            self.need_import(import, None);
        } else if scoping.symbol_scope_id(symbol) == scoping.root_scope_id() {
            self.need_binding(Some(symbol));
        }
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        if let Expression::Identifier(object) = &member.object
            && let Some(import) = symbol_of(object, self.tree.scoping).and_then(|it| self.tree.linkage.imports.get(&it))
        {
            return self.need_import(import, Some(member.property.name.as_str()));
        }
        walk::walk_static_member_expression(self, member);
    }

    fn visit_this_expression(&mut self, _: &ThisExpression) {
        // Called as `namespace.name()`, a plain function can reach each of the module's exports through `this`.
        if self.in_plain_function {
            self.parts[self.current as usize].needs.push(Need::Part(Outline::EXPORTS));
        }
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if self.current != Outline::IMPORT && hoisted(statement, self.tree).is_some_and(|it| !it.keeps_to_block) {
            return self.nested(Outline::IMPORT, statement.span(), |this| walk::walk_statement(this, statement));
        }
        walk::walk_statement(self, statement);
    }

    fn visit_function(&mut self, function: &Function<'a>, _: ScopeFlags) {
        let label = self.label.take().or(function.name().map(|name| name.to_string()));
        self.visit_formal_parameters(&function.params);
        let outer = std::mem::replace(&mut self.in_plain_function, self.depth == 0);
        self.depth += 1;
        if let Some(body) = &function.body {
            self.body(label, body.span, |this| this.visit_function_body(body));
        }
        (self.in_plain_function, self.depth) = (outer, self.depth - 1);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        let label = self.label.take();
        self.visit_formal_parameters(&arrow.params);
        self.body(label, arrow.body.span(), |this| this.visit_arrow_function_body(&arrow.body));
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        self.visit_binding_pattern(&declarator.id);
        if let Some(init) = &declarator.init {
            self.label(declarator.id.get_identifier_name().as_ref().map(|name| name.as_str()), Some(init));
            self.visit_expression(init);
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.visit_property_key(&property.key);
        self.label(property.key.static_name().as_deref(), Some(&property.value));
        self.depth += 1;
        self.visit_expression(&property.value);
        self.depth -= 1;
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        self.visit_property_key(&method.key);
        self.label(method.key.static_name().as_deref(), None);
        self.depth += 1;
        self.visit_function(&method.value, ScopeFlags::Function);
        self.depth -= 1;
    }
}
