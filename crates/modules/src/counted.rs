//! Which modules are compiled with counters.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use greenroom_disk::Hash;
use greenroom_protocol::Dialect;

use crate::compile::counters::{Additions, Counting};
use crate::rules::is_dependency;
use crate::text::extension;
use crate::{Glob, Module, Modules, Pattern, Transform};

/// The files whose coverage is measured.
#[derive(Clone, Debug, Default)]
pub struct Counted {
    /// Each glob with whether its files count. The last that matches decides, and if none does the file does not count.
    pub globs: Vec<(Glob, bool)>,
    pub ignored_patterns: Vec<Pattern>,
    /// Tests, set-up files and configuration.
    pub ignored_files: BTreeSet<String>,
    pub ignored_methods: Vec<String>,
}

impl Counted {
    pub fn has(&self, path: &str) -> bool {
        let is_declaration = [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.ends_with(ending));
        !is_declaration
            && !is_dependency(path)
            && !self.ignored_files.contains(path)
            && self.globs.iter().rfind(|(glob, _)| glob.is_match(path)).is_some_and(|(_, counts)| *counts)
            && !self.ignored_patterns.iter().any(|pattern| pattern.is_match(path))
    }
}

pub fn is_script(path: &str) -> bool {
    matches!(extension(path), "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")
}

impl Modules {
    /// Takes the files with a hash that stands for them. Must not be called while modules are being loaded.
    pub fn count(&self, counted: Option<(Arc<Counted>, Hash)>) {
        let (counted, hash) = counted.unzip();
        *self.counted.write() = counted;
        self.counted_hash.store(hash.unwrap_or_default(), Ordering::Release);
    }

    /// Changes whenever the module may have gained or lost its counters.
    pub(crate) fn counting_stamp(&self, module: &Module) -> Hash {
        Some(self.counted_hash.load(Ordering::Acquire)).filter(|it| *it != 0 && !is_dependency(&module.id)).unwrap_or(0)
    }

    pub(crate) fn counted(&self, module: &Module) -> Option<Arc<Counted>> {
        self.counted.read().clone().filter(|counted| counted.has(module.path()))
    }

    pub(crate) fn counting(&self, module: &Module, original: Option<&str>) -> Option<Counting> {
        let counted = self.counted(module)?;
        let rules = &module.graph.rules;
        let additions = match rules.jest_transform(&module.id) {
            Some(Transform::Babel) => Additions::None,
            _ if rules.dialect == Some(Dialect::Jest) => Additions::Traced,
            _ => Additions::Started,
        };
        Some(Counting { original: original?.to_owned(), additions, ignored_methods: counted.ignored_methods.clone() })
    }
}
