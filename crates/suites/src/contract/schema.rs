//! From a schema of OpenAPI 3.0 or 3.1 to a JSON Schema that stands alone, and that refuses unknown fields.

use std::path::PathBuf;

use greenroom_protocol::Failure;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::documents::{Documents, Node};
use crate::explain::{Checker, parts};

/// Keywords whose schemas add to what others say of a value, and those whose schemas each describe all of a part of it.
const ADDING: [&str; 9] = ["contains", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];
const OF_PARTS: [&str; 8] = [
    "properties",
    "propertyNames",
    "unevaluatedProperties",
    "unevaluatedItems",
    "patternProperties",
    "additionalProperties",
    "items",
    "prefixItems",
];
const OF_MANY: [&str; 7] =
    ["allOf", "anyOf", "oneOf", "prefixItems", "properties", "patternProperties", "dependentSchemas"];
/// Marks a schema that describes the whole of a value, and so may say that the value has nothing else.
const WHOLE: &str = "x-whole";

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Request,
    Response,
}

struct Translation<'t> {
    documents: &'t mut Documents,
    side: Side,
    names: FxHashMap<(PathBuf, String), usize>,
    /// The targets of references, in the order of their names.
    targets: Vec<Node>,
}

pub fn checker(documents: &mut Documents, node: &Node, side: Side) -> Result<Checker, Failure> {
    let mut translation = Translation { documents, side, names: FxHashMap::default(), targets: Vec::new() };
    let (mut root, mut definitions) = (json!({ "allOf": [translation.translate(node, true)?] }), Map::new());
    while let Some(target) = translation.targets.get(definitions.len()).cloned() {
        definitions.insert(format!("d{}", definitions.len()), translation.translate(&target, false)?);
    }
    root["$defs"] = definitions.into();
    let open = root.clone();
    close(&mut root, &open);
    Checker::new(root).map_err(|reason| node.failure(format!("the contract has a schema that is not valid: {reason}")))
}

impl Translation<'_> {
    fn translate(&mut self, node: &Node, is_whole: bool) -> Result<Value, Failure> {
        let Value::Object(given) = node.value() else { return Ok(node.value().as_bool().unwrap_or(true).into()) };
        let mut schema = Map::new();
        for (keyword, value) in given {
            let key = keyword.as_str();
            let value = match value {
                Value::String(reference) if key == "$ref" => self.refer(node, reference)?,
                _ if ADDING.contains(&key) || OF_PARTS.contains(&key) => {
                    let (holder, is_whole) = (node.child(key), OF_PARTS.contains(&key));
                    if OF_MANY.contains(&key) {
                        let each = |(name, child)| Ok((name, self.translate(&child, is_whole)?));
                        let all: Map<_, _> = holder.children().into_iter().map(each).collect::<Result<_, Failure>>()?;
                        if value.is_array() { all.into_values().collect() } else { all.into() }
                    } else {
                        self.translate(&holder, is_whole)?
                    }
                }
                Value::Array(names) if key == "required" => self.required(node, names)?,
                // In 3.0 these only say what `minimum` and `maximum` mean.
                Value::Bool(true) if key == "exclusiveMinimum" && given.contains_key("minimum") => {
                    given["minimum"].clone()
                }
                Value::Bool(true) if key == "exclusiveMaximum" && given.contains_key("maximum") => {
                    given["maximum"].clone()
                }
                Value::Bool(_) if key.starts_with("exclusive") || key == "required" => continue,
                _ if key.starts_with('$') || key.starts_with("x-") || key.starts_with("example") => continue,
                _ => value.clone(),
            };
            // Contracts write `oneOf` for any union, whose forms a discriminator or nothing at all tells apart.
            let is_union = key == "oneOf" && !given.contains_key("anyOf");
            schema.insert(if is_union { "anyOf".to_owned() } else { keyword.clone() }, value);
        }
        if is_whole {
            schema.insert(WHOLE.to_owned(), true.into());
        }
        let is_nullable = given.get("nullable") == Some(&Value::Bool(true));
        Ok(if is_nullable { json!({ "anyOf": [schema, { "type": "null" }] }) } else { schema.into() })
    }

    fn refer(&mut self, from: &Node, reference: &str) -> Result<Value, Failure> {
        let target = self.documents.target(from, reference)?;
        let name = *self.names.entry((target.file.clone(), target.pointer.clone())).or_insert(self.targets.len());
        if name == self.targets.len() {
            self.targets.push(target);
        }
        Ok(format!("#/$defs/d{name}").into())
    }

    /// A field that only the other side carries is not required of this one.
    fn required(&mut self, node: &Node, names: &[Value]) -> Result<Value, Failure> {
        let (other_side, mut kept) = (if self.side == Side::Request { "readOnly" } else { "writeOnly" }, Vec::new());
        for name in names {
            let field = node.child("properties").child(name.as_str().unwrap_or_default());
            if field.value()[other_side] != true && self.documents.follow(field)?.value()[other_side] != true {
                kept.push(name.clone());
            }
        }
        Ok(kept.into())
    }
}

/// An object that lists its fields gets no others, unless it says that it may.
fn close(value: &mut Value, root: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| close(item, root)),
        Value::Object(_) => {
            let parts = if value[WHOLE] == true { parts(root, value) } else { Vec::new() };
            let has = |keyword| parts.iter().any(|part| part[keyword].as_object().is_some_and(|it| !it.is_empty()));
            // A discriminator with no union is a parent's, whose children add fields that it does not list.
            let is_parent = has("discriminator") && parts.iter().all(|part| part["anyOf"].is_null());
            let lists_fields = has("properties") && !is_parent;
            let Value::Object(fields) = value else { return };
            fields.values_mut().for_each(|field| close(field, root));
            if lists_fields {
                fields.entry("unevaluatedProperties").or_insert(false.into());
            }
        }
        _ => {}
    }
}
