//! A mock's `args`, which name an operation's parameters and the fields of its body.

use greenroom_protocol::{Failure, Meaning};
use serde_json::{Map, Value, json};

use super::documents::Node;
use super::schema::Side;
use super::{Contract, Judged, Operation, below, content};
use crate::explain::{hinted, mistake, plain, suggest};
use crate::json::join;

impl Contract {
    pub(super) fn request(&mut self, operation: &Operation, args: Value) -> Judged {
        let Value::Object(mut rest) = args else {
            let hint = "write { \"id\": 4, \"title\": \"Hello\" }, with parameters and the body's fields by name";
            return Ok(Err(vec![hinted("", "the `args` of a contract's operation are an object", hint)]));
        };
        let (declared, mut parameters, mut found) = (self.parameters(operation)?, Map::new(), Vec::new());
        for (name, parameter) in &declared {
            if let Some(value) = rest.shift_remove(name) {
                let checker = self.checker(&parameter.child("schema"), Side::Request)?;
                found.extend(below(&join("", name), checker.mistakes(&value)));
                let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
                parameters.insert(name.clone(), items.iter().map(plain).collect::<Vec<_>>().join(",").into());
            } else if parameter.value()["required"] == true {
                found.push(mistake("", format!("the parameter `{name}` is missing")));
            }
        }
        let (holder, mut sent) = (self.documents.follow(operation.node.child("requestBody"))?, json!({}));
        match content(&holder) {
            Some((_, media)) if !rest.is_empty() || holder.value()["required"] == true => {
                let checker = self.checker(&media.child("schema"), Side::Request)?;
                let has_such_field = checker.fields(&checker.schema).iter().any(|(name, _)| *name == "body");
                let is_whole = |body: &&Value| rest.len() == 1 && (!has_such_field || body.get("body").is_some());
                let (pointer, body) = match rest.get("body").filter(is_whole) {
                    Some(body) => ("/body", body.clone()),
                    None => ("", rest.into()),
                };
                found.extend(below(pointer, checker.mistakes(&body)));
                sent["body"] = body;
            }
            _ => found.extend(rest.keys().map(|name| {
                let hint = suggest(name, declared.iter().map(|(name, _)| name.as_str()));
                hinted(join("", name), format!("there is no parameter `{name}`"), hint)
            })),
        }
        sent["parameters"] = parameters.into();
        Ok(if found.is_empty() { Ok(Meaning::Request { sent }) } else { Err(found) })
    }

    /// Those in the path and the query. Headers and cookies hold tokens and ids that no suite could know.
    fn parameters(&mut self, operation: &Operation) -> Result<Vec<(String, Node)>, Failure> {
        let mut all: Vec<(String, Node)> = Vec::new();
        for (_, node) in [&operation.node, &operation.item].into_iter().flat_map(|it| it.child("parameters").children())
        {
            let node = self.documents.follow(node)?;
            let (name, place) = (plain(&node.value()["name"]), &node.value()["in"]);
            if (place == "path" || place == "query") && all.iter().all(|(known, _)| *known != name) {
                all.push((name, node));
            }
        }
        Ok(all)
    }
}

/// `/v1` for `https://{region}.example.com/v1/`.
pub fn base_path(server: &Value) -> String {
    let variables = server["variables"].as_object().into_iter().flatten();
    let url = variables
        .fold(plain(&server["url"]), |url, (name, it)| url.replace(&format!("{{{name}}}"), &plain(&it["default"])));
    let path = url.split_once("//").map_or(url.as_str(), |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
    path.split('/').filter(|name| !matches!(*name, "" | ".")).flat_map(|name| ["/", name]).collect()
}
