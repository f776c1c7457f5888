//! Stylesheets as sessions get them. Importing one only names it. Its text is a module of its own, which is built
//! when a style is first read.

use std::path::Path;
use std::sync::Arc;

use greenroom_disk::{Fact, Hash, hash_of};
use greenroom_protocol::{Aspect, BuiltSheet, Failure};

use crate::text::{extension, quote, split_query};
use crate::{Graph, Module, Modules, Plugins, selection};

/// Starts the query of the module that holds a stylesheet's text.
const TEXT: &str = "?greenroom-sheet";
const EXPORT: &str = "export default ";
/// Starts the module that a page imports for a stylesheet.
pub(crate) const STYLE: &str = "__gr.page.style";
const DIGEST_LIMIT: usize = 100_000;
const POSTCSS_FORMATS: &str = "js cjs mjs ts cts mts json yaml yml";

impl Modules {
    pub(crate) fn sheet(&self, graph: &Arc<Graph>, id: &str) -> Arc<Module> {
        let (path, query) = split_query(id);
        self.module(graph, &format!("{path}{TEXT}{}", query.replacen('?', "&", 1)))
    }

    /// A stylesheet as a page of this graph would get it.
    pub fn sheet_text(&self, graph: &Arc<Graph>, id: &str) -> Result<String, Failure> {
        self.version(&self.sheet(graph, id)).sheet_text()
    }

    pub(crate) fn rules_digest(&self, graph: &Arc<Graph>, sheets: &[String], names: &str) -> Hash {
        let versions: Vec<_> = sheets.iter().map(|id| self.version(&self.sheet(graph, id))).collect();
        let key = hash_of((versions.iter().map(|version| version.hash).collect::<Vec<_>>(), names));
        if let Some(known) = self.digests.lock().get(&key) {
            return *known;
        }
        // With a sheet that cannot be built, any change may be the one that matters.
        let pieces: Option<Vec<_>> = versions.iter().map(|version| version.pieces()).collect();
        let digest = pieces.map_or(key, |pieces| selection::digest(&pieces, names));
        let mut digests = self.digests.lock();
        if digests.len() > DIGEST_LIMIT {
            digests.clear();
        }
        *digests.entry(key).or_insert(digest)
    }

    /// The code of a stylesheet's module in a page. `source` is absent for one that a plugin makes.
    pub(crate) fn sheet_code(
        &self,
        module: &Module,
        source: Option<&str>,
        facts: &mut Vec<Fact>,
    ) -> Result<String, Failure> {
        let (path, query) = split_query(&module.id);
        let is_text = query.starts_with(TEXT);
        let kept = query.split(['?', '&']).filter(|part| !["", "inline", &TEXT[1..]].contains(part));
        let id = kept.enumerate().fold(path.to_owned(), |id, (at, part)| id + if at == 0 { "?" } else { "&" } + part);
        if is_text || query.split(['?', '&']).any(|part| part == "inline") {
            return Ok(format!("{EXPORT}{}", quote(&self.build_sheet(module, &id, source, facts)?.text)));
        }
        let exports = match is_css_module(&id) {
            true => self.build_sheet(module, &id, source, facts)?.exports,
            false => String::new(),
        };
        Ok(format!("{STYLE}({});\n{}", quote(&id), if exports.is_empty() { "export default \"\";" } else { &exports }))
    }

    fn build_sheet(
        &self,
        module: &Module,
        id: &str,
        source: Option<&str>,
        facts: &mut Vec<Fact>,
    ) -> Result<BuiltSheet, Failure> {
        let (path, root) = (module.path(), Path::new(&module.graph.rules.root));
        let is_plain = extension(path) == "css" && !is_css_module(id);
        let plain =
            source.filter(|_| is_plain).map(|text| BuiltSheet { text: text.to_owned(), exports: String::new() });
        let is_processed = self.has_css_tools(root, facts);
        // Vite finds what these name as it finds modules, in packages and through aliases.
        let names_files = |text: &str| text.contains("@import") || text.contains("url(");
        if let Some(sheet) = plain.clone().filter(|sheet| !is_processed && !names_files(&sheet.text)) {
            return Ok(sheet);
        }
        let ask = |plugins: &dyn Plugins| plugins.style(root, id, source);
        let answer = self.ask_plugins(&module.graph, ("sheet", id), hash_of((source, &*facts)), ask)?;
        facts.extend(answer.facts);
        answer.value.or(plain.filter(|_| !is_processed)).ok_or_else(|| {
            let failure = Failure::new("ImportError", "a session needs Vite to build this stylesheet");
            failure.hint("run `npm install --save-dev vite`").at(path, 1, 1)
        })
    }

    /// Whether Vite or PostCSS is configured.
    fn has_css_tools(&self, root: &Path, facts: &mut Vec<Fact>) -> bool {
        let stems = ["vite.config.", "vitest.config.", "postcss.config.", ".postcssrc."];
        let names =
            stems.iter().flat_map(|stem| POSTCSS_FORMATS.split(' ').map(move |format| format!("{stem}{format}")));
        let names: Vec<_> = names.chain([".postcssrc".to_owned()]).collect();
        let mut is_found = false;
        for folder in root.ancestors().filter(|folder| *folder == root || folder.join("package.json").is_file()) {
            for name in names.iter().filter(|name| folder == root || name.contains("postcss")) {
                let fact = self.disk().fact(Aspect::Kind, &folder.join(name));
                is_found |= fact.hash != greenroom_disk::ABSENT;
                facts.push(fact);
            }
            let manifest = folder.join("package.json");
            facts.push(self.disk().fact(Aspect::Content, &manifest));
            let json =
                std::fs::read(manifest).ok().and_then(|it| serde_json::from_slice::<serde_json::Value>(&it).ok());
            is_found |= json.is_some_and(|json| json["postcss"].is_object());
        }
        is_found
    }
}

fn is_css_module(id: &str) -> bool {
    id.rsplit_once('.').is_some_and(|(rest, _)| rest.ends_with(".module"))
}

/// The stylesheet in the source of the module that holds its text.
pub(crate) fn text_of(source: &str) -> String {
    source.strip_prefix(EXPORT).and_then(|literal| serde_json::from_str(literal).ok()).unwrap_or_default()
}
