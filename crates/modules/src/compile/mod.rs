//! Turns one module's source into a function that a worker can call again for each test file.
//!
//! There are two steps. `lower` prints plain JavaScript in one canonical form, which is what gets
//! fingerprinted. `rewrite` then edits that text without moving any line.

pub mod counters;
mod debugging;
mod declarations;
mod edits;
mod header;
mod hoist;
mod linkage;
mod locate;
mod lower;
mod operands;
mod optional;
pub mod outline;
pub mod page;
mod purity;
mod rewrite;
mod sketch;
mod strip;
mod survey;

use std::collections::{BTreeMap, BTreeSet};

use greenroom_protocol::{Failure, Format, How};
use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::diagnostics::Diagnostics;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::{Scoping, SemanticBuilder};
use oxc::span::{SourceType, Span};
use serde::{Deserialize, Serialize};

use self::counters::{Counters, Counting};
pub use self::declarations::{Declaration, declarations, line_of};
use self::linkage::Linkage;
pub use self::locate::{Anchor, Locator};
use self::outline::Outline;
pub use self::strip::strip_tests;
pub use self::survey::{Survey, survey};
use crate::Jsx;
use crate::text::{extension, position, split_query};

/// The name of the failure for a module that has them, which another compiler must see first.
pub const STANDARD_DECORATORS: &str = "DecoratorError";

/// All that compiling depends on.
#[derive(Clone, Debug, Default, Hash)]
pub struct Input {
    pub id: String,
    pub source: String,
    /// Present where the source is not the file's own text: the map back to it, if there is one.
    pub generated: Option<Option<String>>,
    pub external: bool,
    /// Whether Node would load it as an ES module.
    pub node_interop: bool,
    /// For the project's own code, the name of the array in which each function marks that it ran.
    pub probes: Option<String>,
    /// Present where its coverage is measured, which takes probes.
    pub counting: Option<Counting>,
    /// Whether it is a session's copy.
    pub page: bool,
    pub imports_in_place: bool,
    pub has_lowered_decorators: bool,
    pub define: BTreeMap<String, String>,
    pub language: Language,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Language {
    pub jsx: Jsx,
    pub legacy_decorators: bool,
    pub decorator_metadata: bool,
    pub strict_null_checks: bool,
    pub assign_class_fields: bool,
    pub keep_unused_imports: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Compiled {
    pub format: Format,
    /// The first line is greenroom's own; the module's first line is the second.
    pub code: String,
    pub requests: Vec<(String, How)>,
    pub outline: Option<Outline>,
    pub counters: Option<Counters>,
}

impl Compiled {
    /// The code after greenroom's own line.
    pub fn body(&self) -> &str {
        self.code.split_once('\n').map_or("", |(_, body)| body)
    }
}

pub fn compile(input: &Input) -> Result<Compiled, Failure> {
    Ok(compile_fully(input, false)?.compiled)
}

struct Product {
    compiled: Compiled,
    lowered: Option<lower::Lowered>,
    edits: edits::Edits,
    /// The text of each part of the outline.
    spans: Vec<Vec<Span>>,
}

fn compile_fully(input: &Input, with_map: bool) -> Result<Product, Failure> {
    let is_plain = input.generated.is_some() || matches!(extension(input.path()), "js" | "mjs" | "cjs" | "");
    // Most dependencies are ready as they are. One that is not, such as one with JSX, takes the long way.
    if is_plain
        && input.probes.is_none()
        && let Ok(product) = wrap(input, None)
    {
        return Ok(product);
    }
    wrap(input, Some(lower::lower(input, with_map)?))
}

fn wrap(input: &Input, mut lowered: Option<lower::Lowered>) -> Result<Product, Failure> {
    let chart = lowered.as_mut().and_then(|lowered| lowered.chart.take());
    let text = lowered.as_ref().map_or(&input.source, |lowered| &lowered.code);
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, text, SourceType::unambiguous()).with_options(options).parse();
    first_error(&parsed.diagnostics, input, text)?;
    let program = &parsed.program;
    let has_module_syntax = parsed.module_record.has_module_syntax || program.source_type.is_module();
    let scoping = match has_module_syntax || lowered.is_some() {
        true => SemanticBuilder::new().build(program).semantic.into_scoping(),
        false => Scoping::default(),
    };
    let linkage = Linkage::of(program, &scoping);
    let tree = Tree { program, scoping: &scoping, views: header::views(&linkage), linkage, input };
    let is_script = input.probes.is_none()
        || input.id.ends_with(".cjs")
        || ["module", "exports"].iter().any(|it| tree.names_global(it));
    let format = if has_module_syntax || !is_script { Format::Module } else { Format::Script };
    let mut sketch = input.probes.as_ref().map(|_| sketch::sketch(&tree));
    let counted = chart.zip(sketch.as_mut()).map(|(chart, sketch)| counters::count(&tree, chart, sketch));
    let (counters, edits) = counted.transpose()?.unzip();
    let rewritten = rewrite::rewrite(&tree, sketch.as_ref().map(|sketch| &sketch.functions), edits.unwrap_or_default());
    if rewritten.has_decorators {
        let failure = Failure::new(STANDARD_DECORATORS, "this file has standard decorators, which Node cannot run");
        return Err(failure
            .at(input.path(), 1, 1)
            .hint("if they are TypeScript's older kind, set `experimentalDecorators` in tsconfig.json"));
    }
    let code = header::wrap(&tree, format, &rewritten);
    let code = if input.page { page::enclose(&code) } else { code };
    let (outline, spans) = sketch.map(|sketch| (sketch.outline, sketch.spans)).unzip();
    let compiled = Compiled { format, code, requests: rewritten.requests, outline, counters };
    Ok(Product { compiled, lowered, edits: rewritten.edits, spans: spans.unwrap_or_default() })
}

/// Plain JavaScript, parsed.
struct Tree<'t, 'a> {
    program: &'t Program<'a>,
    scoping: &'t Scoping,
    linkage: Linkage,
    views: BTreeSet<(u32, u32)>,
    input: &'t Input,
}

impl Tree<'_, '_> {
    fn text(&self, span: Span) -> &str {
        span.source_text(self.program.source_text)
    }

    fn names_global(&self, name: &str) -> bool {
        self.scoping.root_unresolved_references().keys().any(|global| global.as_str() == name)
    }
}

impl Input {
    fn path(&self) -> &str {
        split_query(&self.id).0
    }
}

fn first_error(diagnostics: &Diagnostics, input: &Input, text: &str) -> Result<(), Failure> {
    let Some(error) = diagnostics.errors().next() else { return Ok(()) };
    let label = error.labels.iter().find(|label| label.primary()).or(error.labels.iter().next());
    let (line, column) = position(text, label.map_or(0, |label| label.offset() as usize));
    let mut failure = Failure::new("SyntaxError", error.message.as_ref()).at(input.path(), line + 1, column + 1);
    failure.hint = match extension(input.path()) {
        "wasm" => Some("read the file with node:fs, and compile it with `WebAssembly`".to_owned()),
        _ if text.contains('\0') => Some("the file holds zero bytes, as UTF-16 does: save it as UTF-8".to_owned()),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => error.help.as_deref().map(str::to_owned),
        other => Some(format!("a .{other} file needs a Vite plugin or a Jest transform in the configuration")),
    };
    Err(failure)
}

/// A TypeScript module with its types taken out, for a browser to run.
pub fn to_javascript(path: &str, source: &str) -> Result<String, Failure> {
    Ok(lower::lower(&Input { id: path.to_owned(), source: source.to_owned(), ..Input::default() }, false)?.code)
}
