//! Where the app starts: `index.html`, and the module that hands the first view to the framework.

use std::path::Path;

use greenroom_disk::{Disk, Hash};
use greenroom_protocol::Aspect;

use crate::files::{File, Files};
use crate::machine::Machine;
use crate::syntax::{Scanner, Symbol};
use crate::term::*;

#[derive(Default)]
pub struct Document {
    pub text: String,
    pub hash: Hash,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Start {
    pub file: u32,
    /// The root view, in an app where nothing mounts one.
    view: Option<Symbol>,
}

impl Document {
    pub fn read(root: &Path, disk: &Disk) -> Self {
        let (bytes, hash) = disk.read(&disk.watch(Aspect::Content, &root.join("index.html")));
        Self { text: greenroom_disk::text(&bytes.unwrap_or_default()).into_owned(), hash }
    }

    fn scripts(&self) -> Vec<&str> {
        let mut scanner = Scanner::new(&self.text);
        std::iter::from_fn(|| scanner.next_block())
            .filter(|tag| tag.name == "script")
            .filter_map(|tag| tag.attribute("src"))
            .collect()
    }
}

impl Start {
    /// A script of the document that mounts a view, or else the topmost file that does, or else the outermost
    /// layout of a router that goes by files, or else a view named `App`.
    pub fn find(root: &Path, document: &Document, files: &Files) -> Option<Self> {
        let scripts = document
            .scripts()
            .into_iter()
            .filter_map(|src| files.number(&root.join(src.trim_start_matches(['.', '/']))));
        let own = || files.live().filter(|(_, file)| file.is_own);
        let depth = |file: &u32| (files.get(*file).path.matches('/').count(), &files.get(*file).path);
        // A framework that goes by files mounts the app itself, unless it is only a router.
        let is_entry = |file: &File| {
            files.conventions.routes.is_empty() || file.source.requests.iter().any(|it| it.contains("router"))
        };
        let mounting =
            || own().filter(|(_, file)| file.mounts && is_entry(file)).map(|(number, _)| number).min_by_key(depth);
        if let Some(file) = scripts.into_iter().find(|file| files.get(*file).mounts).or_else(mounting) {
            return Some(Self { file, view: None });
        }
        if let Some(first) = files.conventions.routes.first() {
            return Some(Self { file: first.files[0], view: None });
        }
        let named = own().filter(|(_, file)| file.path.rsplit('/').next().is_some_and(|name| name.starts_with("App.")));
        let file = named.map(|(number, _)| number).min_by_key(depth)?;
        let exports = &files.get(file).source.exports;
        Some(Self { file, view: Some(*exports.get("App").or(exports.get("default"))?) })
    }

    pub fn root(self, machine: &mut Machine) -> Term {
        if let Some(symbol) = self.view {
            let view = machine.top_level(self.file, symbol);
            return machine.element(&view, &object([]), Vec::new(), view.place);
        }
        machine.mounted_by(self.file)
    }
}
