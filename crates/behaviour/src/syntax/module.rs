//! Parses a file, and lists what it imports, declares and exports.

use oxc::allocator::Allocator;
use oxc::ast::ast::*;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use rustc_hash::FxHashMap;

use super::expressions::Lowering;
use super::patterns::binding;
use super::statements::declare;
use super::{Binding, Code, Kind, Source, Symbol, WHOLE, vue};

/// Symbols that the source does not name are counted down from here.
const UNNAMED: Symbol = Symbol::MAX - 1;

pub fn parse(path: &str, text: &str) -> Source {
    let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
    let text = text.replace("\r\n", "\n");
    let component = (extension == "vue").then(|| vue::Component::of(&text));
    let text = match &component {
        Some(component) => component.script.clone(),
        None if extension == "json" => format!("export default {text}"),
        None => text,
    };
    let kind = match extension {
        "ts" | "mts" | "cts" => SourceType::ts().with_module(true),
        "tsx" | "vue" => SourceType::tsx().with_module(true),
        _ => SourceType::unambiguous().with_jsx(true),
    };
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, &text, kind).with_options(options).parse();
    let mut source = Source::default();
    if let Some(error) = parsed.diagnostics.errors().next() {
        let offset = error.labels.first().map_or(0, |label| label.offset());
        source.error = Some((offset, error.message.to_string()));
    } else {
        let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
        let mut lowering = Lowering { scoping: &scoping, requests: Vec::new() };
        let name = default_name(stem);
        parsed.program.body.iter().for_each(|statement| source.add(statement, &mut lowering, &name));
        source.requests = lowering.requests;
        if let Some(component) = component {
            component.finish(&mut source, &name);
        }
        source.index();
    }
    source.line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
    Source { text, ..source }
}

/// What a default export is called if it has no name: `UserCard` for both `user-card.vue` and `UserCard/index.tsx`.
pub fn default_name(stem: &str) -> String {
    let name = stem.rsplit('/').find(|name| *name != "index").unwrap_or(stem);
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(|letter: char| !letter.is_alphanumeric()).map(capitalised).collect()
}

impl Source {
    fn export(&mut self, name: &str, binding: Binding) {
        let symbol = UNNAMED - 1 - self.exports.len() as Symbol;
        self.exports.insert(name.into(), symbol);
        self.bindings.insert(symbol, binding);
    }

    pub(super) fn export_default(&mut self, name: Code, value: Code) {
        let name = if name.kind == Kind::Local { name } else { Code { kind: Kind::Local, symbol: UNNAMED, ..name } };
        self.exports.insert("default".into(), name.symbol);
        self.body.push(declare(name, value));
    }

    fn add(&mut self, statement: &Statement, lowering: &mut Lowering, default_name: &str) {
        match statement {
            Statement::ImportDeclaration(it) if it.import_kind.is_value() => {
                let request = lowering.request(&it.source.value);
                for specifier in it.specifiers.iter().flatten() {
                    let name = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name().as_str().into(),
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default".into(),
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => "*".into(),
                    };
                    self.bindings.insert(binding(specifier.local()).symbol, Binding::Imported(request, name));
                }
            }
            Statement::ExportAllDeclaration(it) if it.export_kind.is_value() => {
                let request = lowering.request(&it.source.value);
                match &it.exported {
                    Some(name) => self.export(&name.name(), Binding::Imported(request, "*".into())),
                    None => self.stars.push(request),
                }
            }
            Statement::ExportFromDeclaration(it) if it.export_kind.is_value() => {
                let request = lowering.request(&it.source.value);
                for it in &it.specifiers {
                    self.export(&it.exported.name(), Binding::Imported(request, it.local.name().as_str().into()));
                }
            }
            Statement::ExportNamedDeclaration(it) => {
                for specifier in &it.specifiers {
                    let ModuleExportName::IdentifierReference(local) = &specifier.local else { continue };
                    let local = lowering.reference(local);
                    if local.kind == Kind::Local {
                        self.exports.insert(specifier.exported.name().as_str().into(), local.symbol);
                    }
                }
            }
            Statement::ExportDeclaration(it) => {
                for code in lowering.declaration(&it.declaration) {
                    code.parts[0].targets(&mut |name| _ = self.exports.insert(name.text.clone(), name.symbol));
                    self.body.push(code);
                }
            }
            Statement::ExportDefaultDeclaration(it) => {
                let (id, value) = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => (it.id.as_ref(), lowering.function(it)),
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => (it.id.as_ref(), lowering.class(it)),
                    other => (None, lowering.optional(other.as_expression())),
                };
                match value.kind {
                    Kind::Nothing => {}
                    Kind::Local => _ = self.exports.insert("default".into(), value.symbol),
                    _ => {
                        self.export_default(id.map_or(Code::leaf(Kind::Global, value.at, default_name), binding), value)
                    }
                }
            }
            _ if statement.is_module_declaration() => {}
            _ => match statement.as_declaration() {
                Some(declaration) => self.body.extend(lowering.declaration(declaration)),
                None => self.add_statement(lowering.statement(statement), default_name),
            },
        }
    }

    /// An assignment to `module.exports`, or to a member of it, is an export.
    fn add_statement(&mut self, statement: Code, default_name: &str) {
        let is_whole =
            |code: &Code| matches!(&*code.parts, [object, key] if &*object.text == "module" && &*key.text == "exports");
        let is_exports = |code: &Code| is_whole(code) || (code.kind == Kind::Global && &*code.text == "exports");
        let assignment = statement.parts.first().filter(|it| statement.kind == Kind::Unary && it.kind == Kind::Assign);
        let (export, name, value) = match assignment.map(|it| &*it.parts) {
            Some([target, value]) if is_whole(target) => (WHOLE, default_name, value),
            Some([target, value])
                if let [object, key] = &*target.parts
                    && is_exports(object)
                    && key.kind == Kind::String =>
            {
                (&*key.text, &*key.text, value)
            }
            _ => return self.body.push(statement),
        };
        let mut symbol = value.symbol;
        if value.kind != Kind::Local {
            symbol = UNNAMED / 2 + self.body.len() as Symbol;
            self.body.push(declare(Code::leaf(Kind::Local, statement.at, name).with_symbol(symbol), value.clone()));
        }
        self.exports
            .extend([export].into_iter().chain((export == WHOLE).then_some("default")).map(|it| (it.into(), symbol)));
    }

    fn index(&mut self) {
        let body = std::mem::take(&mut self.body);
        let mut declared = FxHashMap::default();
        let mut assigned = Vec::new();
        for (index, code) in body.iter().enumerate() {
            if code.kind == Kind::Declare {
                code.parts[0].targets(&mut |name| _ = self.bindings.insert(name.symbol, Binding::Declared(index)));
            }
            code.walk(&mut |code| code.changes(&mut |name| _ = self.changed.insert(name.symbol)));
            find_owners(code, u32::MAX, &mut declared, &mut assigned);
        }
        assigned.retain(|(symbol, function)| declared.get(symbol).is_some_and(|owner| owner != function));
        assigned.sort_unstable();
        assigned.dedup_by_key(|(symbol, _)| *symbol);
        let mut counts = FxHashMap::<u32, usize>::default();
        for (symbol, _) in assigned {
            let count = counts.entry(declared[&symbol]).or_default();
            *count += 1;
            self.shared.insert(symbol, *count);
        }
        self.body = body;
    }
}

/// Notes the function, by its offset, in which each variable is declared and those in which it is assigned.
fn find_owners(code: &Code, function: u32, declared: &mut FxHashMap<Symbol, u32>, assigned: &mut Vec<(Symbol, u32)>) {
    let function = if code.kind == Kind::Function { code.at } else { function };
    match code.kind {
        Kind::Function | Kind::Declare => code.parts[0].targets(&mut |name| _ = declared.insert(name.symbol, function)),
        Kind::Assign if code.parts[0].kind != Kind::Member => {
            code.parts[0].targets(&mut |name| assigned.push((name.symbol, function)));
        }
        _ => {}
    }
    code.parts.iter().for_each(|part| find_owners(part, function, declared, assigned));
}
