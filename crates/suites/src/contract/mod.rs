//! Judges claims about the operations of an OpenAPI contract.

mod documents;
mod replies;
mod requests;
mod schema;

use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{Claim, Failure, Meaning, Mistake, Part, Verdict};
use rustc_hash::FxHashMap;

use self::documents::{Documents, Node, Read};
use self::schema::Side;
use crate::explain::{Checker, hinted, plain, suggest};
use crate::json::claimed;

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

pub struct Contract {
    documents: Documents,
    operations: Vec<Operation>,
    /// By the place of their schemas.
    checkers: FxHashMap<(std::path::PathBuf, String), Arc<Checker>>,
}

#[derive(Clone)]
struct Operation {
    id: Option<String>,
    method: String,
    /// Its path's template, alone and below the path of each server.
    paths: Vec<String>,
    node: Node,
    /// What it shares with the other operations at its path.
    item: Node,
}

/// The inner error is the claim's fault, and the outer the contract's.
type Judged = Result<Result<Meaning, Vec<Mistake>>, Failure>;

impl Contract {
    /// `read` is called once for each file, and may be called again later for one that a claim leads to.
    pub fn open(path: &Path, read: Read) -> Result<Self, Failure> {
        let mut documents = Documents::new(read);
        let root = documents.open(path)?;
        if !plain(&root.value()["openapi"]).starts_with('3') {
            return Err(root
                .failure("this is not a contract of OpenAPI 3")
                .hint("it must start with `openapi: 3.1.0`, or 3.0"));
        }
        let mut operations = Vec::new();
        for (template, item) in root.child("paths").children() {
            let item = documents.follow(item)?;
            for (method, node) in item.children().into_iter().filter(|(key, _)| METHODS.contains(&key.as_str())) {
                let node = documents.follow(node)?;
                let servers = [&node, &item, &root].into_iter().find_map(|it| it.value()["servers"].as_array());
                let bases = servers.into_iter().flatten().map(requests::base_path).chain([String::new()]);
                operations.push(Operation {
                    id: node.value()["operationId"].as_str().map(str::to_owned),
                    method: method.to_uppercase(),
                    paths: bases.map(|base| base + &template).collect(),
                    node,
                    item: item.clone(),
                });
            }
        }
        Ok(Self { documents, operations, checkers: FxHashMap::default() })
    }

    pub fn judge(&mut self, claim: &Claim) -> Result<Verdict, Failure> {
        let found = self.operations.iter().find(|operation| operation.id.as_ref() == Some(&claim.operation)).cloned();
        let judged = match (found, claimed(&claim.json)) {
            (None, _) => {
                let hint = suggest(&claim.operation, self.operations.iter().filter_map(|it| it.id.as_deref()));
                Err(vec![hinted("", "the contract has no such operation", hint)])
            }
            (_, Err(found)) => Err(vec![found]),
            (Some(operation), Ok(value)) => match claim.part {
                Part::Operation => Ok(self.route(&operation)?),
                Part::Args => self.request(&operation, value)?,
                Part::Result => self.success(&operation, value)?,
                Part::Error => self.refusal(&operation, &value)?,
            },
        };
        Ok(match judged {
            Ok(meaning) => Verdict { meaning: Some(meaning), mistakes: Vec::new() },
            Err(mistakes) => Verdict { meaning: None, mistakes },
        })
    }

    fn route(&mut self, operation: &Operation) -> Result<Meaning, Failure> {
        // `/posts/latest` is not a post whose id is "latest".
        let variables = |operation: &Operation| operation.paths[0].matches('{').count();
        let is_rival = |other: &&Operation| other.method == operation.method && variables(other) < variables(operation);
        let rivals = self.operations.iter().filter(is_rival).flat_map(|other| other.paths.clone()).collect();
        let stream = self.stream_type(operation)?;
        Ok(Meaning::Route { method: operation.method.clone(), paths: operation.paths.clone(), rivals, stream })
    }

    fn checker(&mut self, node: &Node, side: Side) -> Result<Arc<Checker>, Failure> {
        let key = (node.file.clone(), node.pointer.clone());
        if !self.checkers.contains_key(&key) {
            self.checkers.insert(key.clone(), Arc::new(schema::checker(&mut self.documents, node, side)?));
        }
        Ok(self.checkers[&key].clone())
    }
}

/// The media type of a request or a response, JSON if it offers that, and what describes it.
fn content(holder: &Node) -> Option<(String, Node)> {
    let offered = holder.child("content").children();
    offered.iter().find(|(media_type, _)| media_type.contains("json")).or(offered.first()).cloned()
}

fn below(pointer: &str, mistakes: Vec<Mistake>) -> Vec<Mistake> {
    mistakes.into_iter().map(|it| Mistake { pointer: format!("{pointer}{}", it.pointer), ..it }).collect()
}
