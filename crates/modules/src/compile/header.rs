//! The function around a module, and the line that links it.
//!
//! An ES module becomes a generator. It first builds its namespace, then yields each request, and reads
//! the result with `__gr.view`. The runtime can so evaluate a graph synchronously until some part awaits.

use std::collections::BTreeSet;
use std::fmt::Write;

use greenroom_protocol::Format;
use oxc::semantic::SymbolId;
use oxc::span::Span;
use oxc::syntax::identifier::is_identifier_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tree;
use super::linkage::{Export, Import, declared};
use super::rewrite::Rewritten;
use crate::text::quote;

pub const ANONYMOUS: &str = "__gr_default";

/// CommonJS looks different through a named, a default and a namespace import. The runtime numbers them alike.
fn view(import: &Import) -> (u32, u32) {
    let kind = match import.name.as_deref() {
        Some("default") => 1,
        Some(_) => 0,
        None => 2,
    };
    (import.request, kind)
}

fn variable((request, kind): (u32, u32)) -> String {
    format!("__gr_{}{request}", ["n", "d", "s"][kind as usize])
}

fn member(name: &str) -> String {
    if is_identifier_name(name) { format!(".{name}") } else { format!("[{}]", quote(name)) }
}

/// The expression that reads an import.
pub fn imported(import: &Import) -> String {
    variable(view(import)) + &import.name.as_deref().map(member).unwrap_or_default()
}

/// Every view that the module reads, in the order of their requests.
pub fn views(linkage: &super::Linkage) -> BTreeSet<(u32, u32)> {
    let passed_on = linkage.exports.iter().filter_map(|(_, export)| match export {
        Export::Import(import) => Some(import),
        _ => None,
    });
    linkage.imports.values().chain(passed_on).map(view).collect()
}

fn read(view: &(u32, u32)) -> String {
    format!("{}=__gr.view({},{});", variable(*view), view.0, view.1)
}

/// The statements that evaluate one request and read from it.
pub fn import(tree: &Tree, request: u32) -> String {
    let reads: String = tree.views.range((request, 0)..(request + 1, 0)).map(read).collect();
    let star =
        if tree.linkage.stars.contains(&request) { format!("__gr.exportAll({request});") } else { String::new() };
    format!("yield {request};{reads}{star}")
}

/// An export that never changes is a plain property, set once where its binding is declared.
pub struct Assignments(FxHashMap<SymbolId, String>);

impl Assignments {
    pub fn of(tree: &Tree) -> Self {
        let top_level: FxHashSet<_> = tree.program.body.iter().flat_map(declared).collect();
        let mut assignments = FxHashMap::<_, String>::default();
        for (name, export) in &tree.linkage.exports {
            let Export::Local(symbol) = *export else { continue };
            let is_fixed =
                !tree.scoping.symbol_is_mutated(symbol) && tree.scoping.symbol_redeclarations(symbol).is_empty();
            if is_fixed && top_level.contains(&symbol) {
                let statements = assignments.entry(symbol).or_default();
                if !tree.scoping.symbol_flags(symbol).is_function() {
                    let _ = write!(statements, "__gr_e{}={};", member(name), tree.scoping.symbol_name(symbol));
                }
            }
        }
        Self(assignments)
    }

    pub fn after(&self, symbols: &[SymbolId]) -> String {
        symbols.iter().filter_map(|symbol| self.0.get(symbol)).map(String::as_str).collect()
    }
}

fn namespace(tree: &Tree) -> String {
    let assignments = Assignments::of(tree);
    let mut properties = String::new();
    for (name, export) in &tree.linkage.exports {
        let key = if name == "__proto__" { format!("[{}]", quote(name)) } else { quote(name) };
        let _ = match export {
            Export::Local(symbol) => match (assignments.0.get(symbol), tree.scoping.symbol_name(*symbol)) {
                (Some(statements), function) if statements.is_empty() => write!(properties, "{key}:{function},"),
                (Some(_), _) => write!(properties, "{key}:void 0,"),
                (None, binding) => write!(properties, "get {key}(){{try{{return {binding}}}catch{{}}}},"),
            },
            Export::Import(import) => {
                write!(properties, "get {key}(){{return {}&&{}}},", variable(view(import)), imported(import))
            }
            Export::Anonymous { hoisted: true } => write!(properties, "{key}:__gr.anonymous({ANONYMOUS}),"),
            Export::Anonymous { hoisted: false } => write!(properties, "{key}:void 0,"),
        };
    }
    format!("const __gr_e=__gr.namespace({{{properties}}});")
}

fn link(tree: &Tree, rewritten: &Rewritten) -> String {
    let mut line: String = tree.views.iter().map(|view| format!("var {};", variable(*view))).collect();
    line += &namespace(tree);
    line += "yield;";
    // Hoisted mocks need `vi` or `jest`, so those come before them.
    let is_api = |request: &u32| {
        matches!(tree.linkage.specifiers[*request as usize].as_str(), "vitest" | "greenroom" | "@jest/globals")
    };
    let (api, rest): (Vec<_>, Vec<_>) = (0..tree.linkage.specifiers.len() as u32).partition(is_api);
    line.extend(api.iter().map(|request| import(tree, *request)));
    line += &rewritten.first;
    if !tree.input.imports_in_place {
        // In a cycle, this module's functions can be called before its imports have been evaluated.
        line.extend(tree.views.iter().filter(|(request, _)| !api.contains(request)).map(read));
        line.extend(rest.iter().map(|request| import(tree, *request)));
    }
    line
}

pub fn wrap(tree: &Tree, format: Format, rewritten: &Rewritten) -> String {
    let (input, text) = (tree.input, tree.program.source_text);
    let mut code = String::with_capacity(text.len() + text.len() / 4 + 256);
    code += "(function(__gr){";
    if let Some(probes) = &input.probes {
        let _ = write!(code, "const {probes}=__gr.hits;");
    }
    if input.counting.is_some() {
        let _ = write!(code, "const {}=__gr.counts;", super::counters::ARRAY);
    }
    let mut supplied = vec!["babelHelpers"];
    if format == Format::Module && !input.external {
        supplied.extend(["require", "module", "exports", "__filename", "__dirname"]);
    }
    supplied.retain(|name| tree.names_global(name));
    code.extend(supplied.iter().map(|name| format!("var {name}=__gr.{name};")));
    let _ = match format {
        Format::Module => {
            let prefix = if rewritten.awaits { "async " } else { "" };
            writeln!(code, "return({prefix}function*(){{\"use strict\";{}", link(tree, rewritten))
        }
        _ => writeln!(code, "return(function(exports,require,module,__filename,__dirname){{{}", rewritten.first),
    };
    rewritten.edits.apply(text, Span::new(0, text.len() as u32), &mut code);
    let _ = write!(code, "\n{}}})}})", rewritten.last);
    code
}
