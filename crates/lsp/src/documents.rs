//! The editor's names for files, and the text of those that it has open.

use std::path::{Path, PathBuf};

use greenroom_report::source_of;
use lsp_server::Notification;
use rustc_hash::FxHashMap;
use serde_json::Value;
use url::Url;

pub struct Documents {
    /// The editor's folder with its links followed, which is how the engine names files.
    pub folder: PathBuf,
    /// The same folder as the editor names it.
    named: PathBuf,
    /// The URI and the text of each open file, by its real path.
    open: FxHashMap<PathBuf, (String, String)>,
}

fn path_of(uri: &Value) -> Option<PathBuf> {
    Url::parse(uri.as_str()?).ok()?.to_file_path().ok()
}

fn real(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

impl Documents {
    pub fn new(opening: &Value) -> Self {
        let named = path_of(&opening["workspaceFolders"][0]["uri"]).or_else(|| path_of(&opening["rootUri"]));
        let named = named.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        Self { folder: real(named.clone()), named, open: FxHashMap::default() }
    }

    pub fn observe(&mut self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        let (Some(uri), Some(path)) = (document["uri"].as_str(), path_of(&document["uri"]).map(real)) else { return };
        let changed = params["contentChanges"].as_array().and_then(|changes| changes.last());
        match (method.as_str(), changed.unwrap_or(document)["text"].as_str()) {
            ("textDocument/didClose", _) => _ = self.open.remove(&path),
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                self.open.insert(path, (uri.to_owned(), text.to_owned()));
            }
            _ => {}
        }
    }

    pub fn read(&self, uri: &Value) -> Option<(String, String)> {
        let path = real(path_of(uri)?);
        let text = self.open.get(&path).map(|(_, text)| text.clone()).or_else(|| source_of(path.to_str()?))?;
        Some((path.to_str()?.to_owned(), text))
    }

    pub fn uri_of(&self, path: &Path) -> String {
        let named = path.strip_prefix(&self.folder).map_or_else(|_| path.to_owned(), |rest| self.named.join(rest));
        let made = || Url::from_file_path(named).map(String::from).unwrap_or_default();
        self.open.get(path).map_or_else(made, |(uri, _)| uri.clone())
    }
}
