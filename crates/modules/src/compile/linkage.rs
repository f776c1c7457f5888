//! What a module imports and exports.

use oxc::ast::ast::*;
use oxc::semantic::{Scoping, SymbolId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Linkage {
    /// The specifier of each static import, once, in order. An index into this list is a request.
    pub specifiers: Vec<String>,
    pub imports: FxHashMap<SymbolId, Import>,
    pub exports: Vec<(String, Export)>,
    /// The requests of `export * from`.
    pub stars: Vec<u32>,
}

#[derive(Clone)]
pub struct Import {
    pub request: u32,
    /// Absent for the whole namespace.
    pub name: Option<String>,
}

pub enum Export {
    Local(SymbolId),
    Import(Import),
    /// `export default` with no name of its own.
    Anonymous {
        hoisted: bool,
    },
}

impl Linkage {
    pub fn of(program: &Program, scoping: &Scoping) -> Self {
        let mut linkage = Self::default();
        for statement in &program.body {
            linkage.note_imports(statement);
        }
        for statement in &program.body {
            linkage.note_exports(statement, scoping);
        }
        linkage
    }

    pub fn request(&self, source: &StringLiteral) -> u32 {
        self.specifiers.iter().position(|known| known == source.value.as_str()).unwrap_or_default() as u32
    }

    fn note_imports(&mut self, statement: &Statement) {
        let Some(source) = source_of(statement) else { return };
        if !self.specifiers.iter().any(|known| known == source.value.as_str()) {
            self.specifiers.push(source.value.to_string());
        }
        let Statement::ImportDeclaration(import) = statement else { return };
        let request = self.request(source);
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().to_string()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".to_owned()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            self.imports.insert(specifier.local().symbol_id(), Import { request, name });
        }
    }

    fn note_exports(&mut self, statement: &Statement, scoping: &Scoping) {
        match statement {
            Statement::ExportDeclaration(_) => {
                for symbol in declared(statement) {
                    self.exports.push((scoping.symbol_name(symbol).to_owned(), Export::Local(symbol)));
                }
            }
            Statement::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let ModuleExportName::IdentifierReference(local) = &specifier.local else { continue };
                    let Some(symbol) = symbol_of(local, scoping) else { continue };
                    let export = self.imports.get(&symbol).cloned().map_or(Export::Local(symbol), Export::Import);
                    self.exports.push((specifier.exported.name().to_string(), export));
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let request = self.request(&export.source);
                for specifier in &export.specifiers {
                    let import = Import { request, name: Some(specifier.local.name().to_string()) };
                    self.exports.push((specifier.exported.name().to_string(), Export::Import(import)));
                }
            }
            Statement::ExportAllDeclaration(export) => {
                let request = self.request(&export.source);
                match &export.exported {
                    Some(name) => {
                        self.exports.push((name.name().to_string(), Export::Import(Import { request, name: None })))
                    }
                    None => self.stars.push(request),
                }
            }
            Statement::ExportDefaultDeclaration(export) => {
                let hoisted = matches!(export.declaration, ExportDefaultDeclarationKind::FunctionDeclaration(_));
                let export = declared(statement).pop().map_or(Export::Anonymous { hoisted }, Export::Local);
                self.exports.push(("default".to_owned(), export));
            }
            _ => {}
        }
    }
}

pub fn source_of<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s StringLiteral<'a>> {
    match statement {
        Statement::ImportDeclaration(import) => Some(&import.source),
        Statement::ExportFromDeclaration(export) => Some(&export.source),
        Statement::ExportAllDeclaration(export) => Some(&export.source),
        _ => None,
    }
}

pub fn symbol_of(identifier: &IdentifierReference, scoping: &Scoping) -> Option<SymbolId> {
    scoping.get_reference(identifier.reference_id.get()?).symbol_id()
}

/// A declaration, whether or not it is exported.
pub enum Declared<'s, 'a> {
    Variables(&'s VariableDeclaration<'a>),
    Function(&'s Function<'a>),
    Class(&'s Class<'a>),
}

pub fn declaration_of<'s, 'a>(statement: &'s Statement<'a>) -> Option<Declared<'s, 'a>> {
    let declaration = match statement {
        Statement::ExportDeclaration(export) => &export.declaration,
        Statement::ExportDefaultDeclaration(export) => {
            return match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => Some(Declared::Function(function)),
                ExportDefaultDeclarationKind::ClassDeclaration(class) => Some(Declared::Class(class)),
                _ => None,
            };
        }
        _ => statement.as_declaration()?,
    };
    match declaration {
        Declaration::VariableDeclaration(variables) => Some(Declared::Variables(variables)),
        Declaration::FunctionDeclaration(function) => Some(Declared::Function(function)),
        Declaration::ClassDeclaration(class) => Some(Declared::Class(class)),
        _ => None,
    }
}

/// The bindings that a statement itself declares.
pub fn declared(statement: &Statement) -> Vec<SymbolId> {
    let identifiers = match declaration_of(statement) {
        Some(Declared::Variables(variables)) => {
            variables.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers()).collect()
        }
        Some(Declared::Function(function)) => function.id.iter().collect(),
        Some(Declared::Class(class)) => class.id.iter().collect(),
        None => Vec::new(),
    };
    identifiers.into_iter().filter_map(|identifier| identifier.symbol_id.get()).collect()
}
