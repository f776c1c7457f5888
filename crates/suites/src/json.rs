//! JSON with the places of its values, and the limits on a value.

use greenroom_protocol::Mistake;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::explain::mistake;

const NODE_LIMIT: usize = 1_000_000;
const DEPTH_LIMIT: usize = 128;
const STRING_LIMIT: usize = 10_000;

/// Comments and trailing commas are taken, as in a tsconfig. Nothing else is, since it could hide a slip.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str) -> Result<Option<ast::Value<'_>>, ParseError> {
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS)?.value)
}

/// The value of a claim, if it is within the limits.
pub fn claimed(json: &str) -> Result<Value, Mistake> {
    let value = parse(json).map_err(|error| mistake("", error.kind().to_string()))?.map(Value::from);
    let value = value.unwrap_or_default();
    past_limits(&value).map_or(Ok(value), Err)
}

pub fn join(pointer: &str, key: impl ToString) -> String {
    format!("{pointer}/{}", key.to_string().replace('~', "~0").replace('/', "~1"))
}

/// Where what the pointer names starts, or the nearest thing above it that is there. A field starts at its name.
pub fn offset_of(mut node: &ast::Value, pointer: &str) -> usize {
    let mut offset = node.start();
    for key in pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")) {
        let child = match node {
            ast::Value::Object(object) => object.get(&key).map(|field| (field.start(), &field.value)),
            ast::Value::Array(array) => {
                key.parse().ok().and_then(|index: usize| array.elements.get(index)).map(|it| (it.start(), it))
            }
            _ => None,
        };
        let Some(child) = child else { break };
        (offset, node) = child;
    }
    offset
}

/// The first field that its object already has. The later would silently replace the earlier.
pub fn repeated_field<'n>(node: &'n ast::Value) -> Option<(usize, &'n str)> {
    match node {
        ast::Value::Array(array) => array.elements.iter().find_map(repeated_field),
        ast::Value::Object(object) => {
            let mut names = FxHashSet::default();
            object.properties.iter().find_map(|field| match names.insert(field.name.as_str()) {
                true => repeated_field(&field.value),
                false => Some((field.start(), field.name.as_str())),
            })
        }
        _ => None,
    }
}

pub fn past_limits(value: &Value) -> Option<Mistake> {
    fn visit(value: &Value, depth: usize, nodes: &mut usize) -> Option<Mistake> {
        let is_long = |text: &str| text.len() > STRING_LIMIT && text.chars().count() > STRING_LIMIT;
        let long = || Some(mistake("", "a string may have at most 10,000 characters"));
        let below = |key: &dyn std::fmt::Display, found: Mistake| match found.message.starts_with("a string") {
            true => Mistake { pointer: join("", key) + &found.pointer, ..found },
            false => found,
        };
        *nodes += 1 + value.as_object().map_or(0, |fields| fields.len());
        match value {
            _ if *nodes > NODE_LIMIT => Some(mistake("", "a value may have at most 1,000,000 nodes and keys")),
            Value::Array(_) | Value::Object(_) if depth == DEPTH_LIMIT => {
                Some(mistake("", "a value may be at most 128 levels deep"))
            }
            Value::String(text) if is_long(text) => long(),
            Value::Array(items) => {
                items.iter().enumerate().find_map(|(index, item)| Some(below(&index, visit(item, depth + 1, nodes)?)))
            }
            Value::Object(fields) => fields.iter().find_map(|(key, field)| match is_long(key) {
                true => long(),
                false => Some(below(key, visit(field, depth + 1, nodes)?)),
            }),
            _ => None,
        }
    }
    visit(value, 0, &mut 0)
}
