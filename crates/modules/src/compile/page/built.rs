//! Marks one of the project's modules on its way into a production build, so that the names in its source outlast
//! minifying. It stays an ES module, and every line stays where it was.

use std::fmt::Write;

use oxc::allocator::Allocator;
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::{SourceType, Span};
use rustc_hash::FxHashMap;

use super::{bindings, operations, wiring};
use crate::compile::linkage::{Declared, Linkage, declaration_of, declared};
use crate::compile::rewrite::Rewritten;
use crate::compile::{Input, Tree};
use crate::text::quote;

/// Gives nothing for CommonJS, and for code whose mistakes are for the bundler to report.
pub fn mark_for_build(id: &str, code: &str) -> Option<String> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, code, SourceType::mjs()).parse();
    let program = &parsed.program;
    if parsed.diagnostics.errors().next().is_some() || !parsed.module_record.has_module_syntax {
        return None;
    }
    let scoping = SemanticBuilder::new().build(program).semantic.into_scoping();
    let input = Input { id: id.to_owned(), page: true, probes: Some(String::new()), ..Input::default() };
    let linkage = Linkage::of(program, &scoping);
    let tree = Tree { program, scoping: &scoping, linkage, views: Default::default(), input: &input };
    let mut out = Rewritten::default();
    bindings::note(&tree, &mut out);
    wiring::mark(&tree, &FxHashMap::default(), &mut out.edits);
    // A typed mock takes a function's place by assigning to it, which reaches every caller in the bundle.
    let (operations, mut setters) = (operations(&tree), String::new());
    for statement in &program.body {
        let Some(symbol) = declared(statement).into_iter().find(|symbol| operations.contains(symbol)) else { continue };
        let name = scoping.symbol_name(symbol);
        let _ = write!(setters, "{name}:__gr_v=>{name}=__gr_v,");
        if let Some(Declared::Variables(variables)) = declaration_of(statement) {
            out.edits.replace(Span::sized(variables.span.start, "const".len() as u32), "let  ");
        }
    }
    if let Some(hashbang) = &program.hashbang {
        out.edits.replace(hashbang.span, "");
    }
    out.edits.finish(code);
    let (id, module) = (quote(id), format!("__gr.page.module({})", quote(id)));
    let mut marked = out.first.replacen("__gr", &module, 1);
    out.edits.apply(code, Span::new(0, code.len() as u32), &mut marked);
    Some(format!("{marked}\n;import*as __gr_e from{id};{module}.finish(__gr_e,{{{setters}}});"))
}
