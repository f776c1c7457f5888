//! A module as it is at one moment: its code, where its imports lead, and the way back to its source.

use std::sync::{Arc, OnceLock};

use greenroom_disk::{Fact, Hash};
use greenroom_protocol::{Failure, Frame, Handle, Loaded};

use crate::compile::{Compiled, Input, Locator};
use crate::selection::{self, Piece};
use crate::{Anchor, Counters, Module, Outline};

pub struct Version {
    /// Stands for the compiled code and where its imports lead.
    pub hash: Hash,
    /// Stands for the file's bytes.
    pub file_hash: Hash,
    /// Stands for where its imports lead, and whether it is an ES module.
    pub links_hash: Hash,
    /// The module behind each request.
    pub links: Vec<Option<Handle>>,
    pub(crate) build: Result<Arc<Build>, Failure>,
    pub(crate) layout: u64,
    pub(crate) counting_stamp: Hash,
    pub(crate) facts: Vec<Fact>,
}

pub(crate) struct Build {
    pub(crate) key: Hash,
    pub(crate) input: Input,
    pub(crate) compiled: Compiled,
    pub(crate) code_hash: Hash,
    pub(crate) locator: OnceLock<Option<Locator>>,
    pub(crate) pieces: OnceLock<Vec<Piece>>,
}

impl Version {
    pub fn outline(&self) -> Option<&Outline> {
        self.build.as_ref().ok()?.compiled.outline.as_ref()
    }

    pub fn counters(&self) -> Option<&Counters> {
        self.build.as_ref().ok()?.compiled.counters.as_ref()
    }

    /// Where caches keep what is made from it.
    pub fn slot(&self, module: &Module) -> Hash {
        module.slot(self.counters().is_some())
    }

    pub fn code(&self) -> (&str, Hash) {
        self.build.as_ref().map_or(("", 0), |build| (&build.compiled.code, build.code_hash))
    }

    /// The code without greenroom's own line.
    pub fn body(&self) -> &str {
        self.build.as_ref().map_or("", |build| build.compiled.body())
    }

    /// The project's own code as a debugger needs it: with a source map and, if `stops`, a first place to stop at.
    pub fn code_for_debugger(&self, module: &Module, stops: bool) -> Option<String> {
        self.outline()?;
        let source = std::fs::read(module.path()).unwrap_or_default();
        Some(self.locator()?.mapped_code(&greenroom_disk::text(&source), stops))
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.build.as_ref().err()
    }

    pub fn describe(&self, module: &Module) -> Result<Loaded, Failure> {
        let Build { input, compiled, .. } = &**self.build.as_ref().map_err(Failure::clone)?;
        let requests = compiled.requests.iter().zip(&self.links);
        Ok(Loaded {
            id: module.id.clone(),
            format: compiled.format,
            requests: requests.map(|((specifier, how), link)| (specifier.clone(), *how, *link)).collect(),
            filename: module.id.replace('\0', "") + if input.page { "#page" } else { "" },
            external: input.external,
            node_interop: input.node_interop,
            probes: input.probes.clone().zip(compiled.outline.as_ref().map(|outline| outline.parts.len() as u32)),
            counters: compiled.counters.as_ref().map(|counters| counters.total() as u32),
            is_mapped: false,
            code_length: compiled.code.len() as u32,
        })
    }

    /// The place in the source of a position that V8 reported.
    pub fn locate(&self, line: u32, column: u32) -> Option<(Frame, Option<Anchor>)> {
        Some(self.locator()?.locate(line, column))
    }

    pub fn follow(&self, anchor: Anchor) -> Option<Frame> {
        self.locator()?.follow(anchor)
    }

    /// Where the source first names the module that a request is for.
    pub fn place_of(&self, module: &Module, specifier: &str) -> Option<Frame> {
        let Build { input, compiled, .. } = &**self.build.as_ref().ok()?;
        let original = input.generated.as_ref().and_then(|_| std::fs::read_to_string(module.path()).ok());
        let source =
            original.as_deref().unwrap_or(if input.source.is_empty() { compiled.body() } else { &input.source });
        let offset = ['"', '\''].iter().filter_map(|quote| source.find(&format!("{quote}{specifier}{quote}"))).min()?;
        let (line, column) = crate::text::position(source, offset);
        Some(Frame { function: None, file: module.path().to_owned(), line: line + 1, column: column + 1 })
    }

    /// For a module that holds the text of a stylesheet.
    pub(crate) fn sheet_text(&self) -> Result<String, Failure> {
        Ok(crate::sheets::text_of(&self.build.as_ref().map_err(Failure::clone)?.input.source))
    }

    pub(crate) fn pieces(&self) -> Option<&[Piece]> {
        Some(self.build.as_ref().ok()?.pieces.get_or_init(|| selection::pieces(&self.sheet_text().unwrap_or_default())))
    }

    fn locator(&self) -> Option<&Locator> {
        let build = self.build.as_ref().ok().filter(|build| !build.input.source.is_empty())?;
        build.locator.get_or_init(|| Locator::new(&build.input)).as_ref()
    }
}
