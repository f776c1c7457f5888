//! Reads an evaluated configuration, so that no setting in it goes unnoticed.

pub use greenroom_modules::join;
use greenroom_modules::{Glob, Pattern};
use greenroom_protocol::Failure;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// One object of a configuration. Each setting is taken out as it is read.
#[derive(Clone)]
pub struct Options {
    file: String,
    /// The object's own place, such as `test.`.
    prefix: String,
    values: Map<String, Value>,
}

impl Options {
    pub fn new(file: &str, config: Value) -> Self {
        let values = if let Value::Object(values) = config { values } else { Map::new() };
        Self { file: file.to_owned(), prefix: String::new(), values }
    }

    pub fn has(&self, key: &str) -> bool {
        self.values.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.values.get(key) == Some(&Value::Bool(true))
    }

    /// Takes these settings out, to be read later.
    pub fn split_off(&mut self, keys: &[&str]) -> Self {
        let values = keys.iter().filter_map(|key| self.values.shift_remove_entry(*key)).collect();
        Self { file: self.file.clone(), prefix: self.prefix.clone(), values }
    }

    pub fn keys(&self) -> Vec<String> {
        self.values.keys().cloned().collect()
    }

    pub fn value(&mut self, key: &str) -> Value {
        self.values.shift_remove(key).unwrap_or_default()
    }

    pub fn section(&mut self, key: &str) -> Self {
        let value = self.value(key);
        self.nested(key, value)
    }

    pub fn nested(&self, key: &str, value: Value) -> Self {
        Self { prefix: format!("{}{key}.", self.prefix), ..Self::new(&self.file, value) }
    }

    pub fn entries(&mut self, key: &str) -> Map<String, Value> {
        self.section(key).values
    }

    pub fn get<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Failure> {
        serde_json::from_value(self.value(key))
            .map_err(|error| self.error(key, &format!("has the wrong type: {error}")))
    }

    pub fn flag(&mut self, key: &str, default: bool) -> Result<bool, Failure> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// A setting that is one thing or a list of them.
    pub fn list(&mut self, key: &str) -> Vec<Value> {
        match self.value(key) {
            Value::Null => Vec::new(),
            Value::Array(items) => items,
            one => vec![one],
        }
    }

    pub fn strings(&mut self, key: &str) -> Result<Vec<String>, Failure> {
        let items = Value::Array(self.list(key));
        serde_json::from_value(items).map_err(|error| self.error(key, &format!("has the wrong type: {error}")))
    }

    pub fn strings_or(&mut self, key: &str, default: &[&str]) -> Result<Vec<String>, Failure> {
        if self.has(key) { self.strings(key) } else { Ok(default.iter().map(|&it| it.to_owned()).collect()) }
    }

    /// A worker count, which may be a share of the processors such as `"50%"`.
    pub fn workers(&mut self, key: &str) -> Option<usize> {
        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        let count = match self.value(key) {
            Value::String(text) => match text.strip_suffix('%') {
                Some(share) => share.parse::<usize>().ok().map(|share| processors * share / 100),
                None => text.parse().ok(),
            },
            other => other.as_u64().map(|count| count as usize),
        };
        count.map(|count| count.max(1))
    }

    pub fn error(&self, key: &str, problem: &str) -> Failure {
        let failure = Failure::new("ConfigError", format!("`{}{key}` {problem}", self.prefix));
        let text = std::fs::read_to_string(&self.file).unwrap_or_default();
        let place = text.lines().zip(1..).find_map(|(line, number)| Some((number, line.find(key)? as u32 + 1)));
        let (line, column) = place.unwrap_or((1, 1));
        failure.at(&self.file, line, column)
    }

    /// Refuses each of these settings that is on.
    pub fn refuse(&mut self, keys: &[&str], hint: &str) -> Result<(), Failure> {
        for key in keys {
            if !matches!(self.value(key), Value::Null | Value::Bool(false)) {
                return Err(self
                    .error(key, "is a setting that greenroom cannot honour, and it can change verdicts")
                    .hint(hint));
            }
        }
        Ok(())
    }

    /// Refuses whatever has not been read, except the settings in `harmless`, which cannot change a verdict.
    pub fn finish(self, harmless: &str) -> Result<(), Failure> {
        let is_harmless = |key: &str| key.starts_with(['$', '/']) || harmless.split_whitespace().any(|it| it == key);
        match self.values.iter().find(|(key, value)| !value.is_null() && !is_harmless(key)) {
            Some((key, _)) => {
                Err(self.error(key, "is not a setting that greenroom knows").hint("check its spelling, or remove it"))
            }
            None => Ok(()),
        }
    }
}

/// A regular expression of the configuration, if the value is one.
pub fn regex(value: &Value) -> Result<Option<Pattern>, Failure> {
    let flags = value["flags"].as_str().unwrap_or_default().replace(['g', 'y', 'd'], "");
    value["$regex"].as_str().map(|source| Pattern::new(source, &flags)).transpose()
}

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn globs(globs: &[String], folder: &str) -> Result<Vec<Glob>, Failure> {
    globs.iter().map(|glob| Glob::new(glob, folder)).collect()
}
