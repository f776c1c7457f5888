//! The files of a contract, in YAML or JSON, and the references between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_protocol::Failure;
use rustc_hash::FxHashMap;
use serde_json::Value;

/// The largest public contracts have a quarter of this.
const SIZE_LIMIT: usize = 64 << 20;
const REFERENCE_LIMIT: usize = 32;

pub type Read = Box<dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Send>;

pub struct Documents {
    read: Read,
    files: FxHashMap<PathBuf, Arc<(Value, String)>>,
}

/// A value in one of the files.
#[derive(Clone)]
pub struct Node {
    pub file: PathBuf,
    pub pointer: String,
    /// What the file holds, and its text.
    root: Arc<(Value, String)>,
}

impl Node {
    pub fn value(&self) -> &Value {
        self.root.0.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    pub fn child(&self, key: impl ToString) -> Self {
        Self { pointer: crate::json::join(&self.pointer, key), ..self.clone() }
    }

    /// The fields of an object, or the entries of an array.
    pub fn children(&self) -> Vec<(String, Self)> {
        let keys: Vec<_> = match self.value() {
            Value::Object(fields) => fields.keys().cloned().collect(),
            Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
            _ => Vec::new(),
        };
        keys.into_iter().map(|key| (key.clone(), self.child(key))).collect()
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        let place = if self.pointer.is_empty() { String::new() } else { format!(", at #{}", self.pointer) };
        // Values do not keep their places, so each key of the pointer is looked for after the one before.
        let keys = self.pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
        let text = &self.root.1;
        let find = |from: usize, key: String| {
            let is_key = |at: &usize| text[at + key.len()..].trim_start_matches(['"', '\'']).starts_with(':');
            text[from..].match_indices(&key).map(|(at, _)| from + at).find(is_key).unwrap_or(from)
        };
        let line = text[..keys.fold(0, find)].matches('\n').count() as u32 + 1;
        Failure::new("ContractError", format!("{message}{place}")).at(self.file.to_string_lossy(), line, 1)
    }
}

impl Documents {
    pub fn new(read: Read) -> Self {
        Self { read, files: FxHashMap::default() }
    }

    pub fn open(&mut self, path: &Path) -> Result<Node, Failure> {
        // One file must have one name, however references spell the way to it.
        let file = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.files.contains_key(&file) {
            let value = self.parse(path)?;
            self.files.insert(file.clone(), Arc::new(value));
        }
        Ok(Node { root: self.files[&file].clone(), file, pointer: String::new() })
    }

    /// What the node's `$ref` names.
    pub fn target(&mut self, from: &Node, reference: &str) -> Result<Node, Failure> {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        if file.contains("://") {
            let failure = from.failure(format!("the contract refers to {file}, and a mock never opens the network"));
            return Err(failure.hint("save that file beside the contract, and refer to it by its path"));
        }
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let start = if file.is_empty() { from.clone() } else { self.open(&from.file.with_file_name(decode(file)))? };
        let target = Node { pointer: decode(pointer), ..start };
        match target.value() {
            Value::Null => Err(from.failure(format!("the contract refers to `{reference}`, which is not there"))),
            _ => Ok(target),
        }
    }

    /// The node itself or, if it is only a reference, what that leads to.
    pub fn follow(&mut self, mut node: Node) -> Result<Node, Failure> {
        for _ in 0..REFERENCE_LIMIT {
            let Some(reference) = node.value()["$ref"].as_str() else { return Ok(node) };
            node = self.target(&node, reference)?;
        }
        Err(node.failure("the contract's references go round in a circle"))
    }

    fn parse(&self, path: &Path) -> Result<(Value, String), Failure> {
        let failure = |message: String, line: u64, column: u64| {
            Failure::new("ContractError", message).at(path.to_string_lossy(), line as u32, column.max(1) as u32)
        };
        let bytes = (self.read)(path).map_err(|error| {
            Failure::new("ContractError", format!("the contract's file {} cannot be read: {error}", path.display()))
        })?;
        if bytes.len() > SIZE_LIMIT {
            return Err(failure("a contract's file may have at most 64 MiB".to_owned(), 1, 1));
        }
        if std::str::from_utf8(&bytes).is_err() {
            return Err(failure("this file is not UTF-8".to_owned(), 1, 1).hint("save it with that encoding"));
        }
        let text = greenroom_disk::text(&bytes).into_owned();
        if path.extension().is_some_and(|extension| extension == "json") {
            return serde_json::from_str(&text)
                .map(|value| (value, text))
                .map_err(|it| failure(format!("this file is not JSON: {it}"), it.line() as u64, it.column() as u64));
        }
        // OpenAPI's YAML is version 1.2, in which `NO` and `on` are words.
        let budget = serde_saphyr::budget! {
            max_events: SIZE_LIMIT, max_nodes: SIZE_LIMIT / 4, max_depth: 128, enforce_alias_anchor_ratio: false,
        };
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false, budget: budget };
        serde_saphyr::from_str_with_options(&text, options).map(|value| (value, text)).map_err(|error| {
            let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
            failure(format!("this file is not YAML: {error}"), line, column)
        })
    }
}
