//! TypeScript, JSX, decorators and `define` to plain JavaScript, with no comments and one layout.

use std::path::Path;

use greenroom_protocol::Failure;
use oxc::allocator::Allocator;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{HelperLoaderMode, JsxRuntime, TransformOptions, Transformer};
use oxc::transformer_plugins::{ReplaceGlobalDefines, ReplaceGlobalDefinesConfig};
use oxc_sourcemap::SourceMap;

use super::counters::{Chart, chart};
use super::{Input, Language, first_error};
use crate::text::extension;

pub struct Lowered {
    pub code: String,
    pub map: Option<SourceMap<'static>>,
    pub chart: Option<Chart>,
}

pub fn source_type(path: &str) -> SourceType {
    match extension(path) {
        "ts" | "mts" | "cts" => SourceType::ts().with_module(true),
        "tsx" => SourceType::tsx().with_module(true),
        _ => SourceType::unambiguous().with_jsx(true),
    }
}

pub fn lower(input: &Input, with_map: bool) -> Result<Lowered, Failure> {
    let (allocator, source) = (Allocator::default(), input.source.as_str());
    let path = Path::new(input.path());
    // A mistake in a function that never runs must still be found, or a result that it spoils would be reused.
    let thorough = input.probes.is_some();
    let options = ParseOptions {
        allow_return_outside_function: true,
        parse_regular_expression: thorough,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let kind = source_type(if input.generated.is_some() { "" } else { input.path() });
    let parsed = Parser::new(&allocator, source, kind).with_options(options).parse();
    first_error(&parsed.diagnostics, input, source)?;
    let mut program = parsed.program;
    if input.id.contains("/tests/") && source.contains("greenroom") {
        super::optional::give_defaults(&mut program, &allocator);
    }
    let analysed = SemanticBuilder::new().with_check_syntax_error(thorough).with_enum_eval(true).build(&program);
    first_error(&analysed.diagnostics, input, source)?;
    let scoping = analysed.semantic.into_scoping();
    let options = transform_options(&input.language);
    let transformed = Transformer::new(&allocator, path, &options).build_with_scoping(scoping, &mut program);
    first_error(&transformed.diagnostics, input, source)?;
    if !input.define.is_empty() {
        let pairs: Vec<_> = input.define.iter().collect();
        let config = ReplaceGlobalDefinesConfig::new(&pairs).map_err(|diagnostics| {
            let reason = diagnostics.errors().next().map(|error| error.message.to_string()).unwrap_or_default();
            Failure::new("ConfigError", format!("`define` holds something that is not an expression: {reason}"))
        })?;
        let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
        let _ = ReplaceGlobalDefines::new(&allocator, config).build(scoping, &mut program);
    }
    let chart = input.counting.as_ref().map(|counting| chart(&program, input, counting));
    let source_map_path = with_map.then(|| path.to_owned());
    let options = CodegenOptions { comments: CommentOptions::disabled(), source_map_path, ..CodegenOptions::default() };
    let printed = Codegen::new().with_options(options).build(&program);
    Ok(Lowered { code: printed.code, map: printed.map.map(SourceMap::into_owned), chart })
}

fn transform_options(language: &Language) -> TransformOptions {
    let mut options = TransformOptions::default();
    options.helper_loader.mode = HelperLoaderMode::External;
    options.env.es2026.explicit_resource_management = true;
    options.decorator.legacy = language.legacy_decorators;
    options.decorator.emit_decorator_metadata = language.decorator_metadata;
    options.decorator.strict_null_checks = language.strict_null_checks;
    options.typescript.only_remove_type_imports = language.keep_unused_imports;
    options.typescript.remove_class_fields_without_initializer = language.assign_class_fields;
    options.assumptions.set_public_class_fields = language.assign_class_fields;

    // The development form of JSX embeds line numbers, with which a new blank line would change the code.
    let (jsx, wanted) = (&mut options.jsx, &language.jsx);
    (jsx.jsx_plugin, jsx.development, jsx.throw_if_namespace) = (true, false, false);
    (jsx.display_name_plugin, jsx.jsx_self_plugin, jsx.jsx_source_plugin) = (false, false, false);
    if wanted.classic == Some(true) {
        (jsx.runtime, jsx.pragma, jsx.pragma_frag) =
            (JsxRuntime::Classic, wanted.factory.clone(), wanted.fragment.clone());
        if let Some(factory) = &wanted.factory {
            options.typescript.jsx_pragma = factory.clone().into();
        }
        if let Some(fragment) = &wanted.fragment {
            options.typescript.jsx_pragma_frag = fragment.clone().into();
        }
    } else {
        jsx.import_source = wanted.import_source.clone();
    }
    options
}
