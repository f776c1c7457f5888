//! What only a session's copy of a module has: a window of its own, and the names that its source gives things.
//!
//! Nothing here writes a line number, so a comment or a blank line leaves the code as it was.

mod bindings;
mod built;
mod operations;
mod wiring;

use rustc_hash::FxHashMap;

pub use self::built::mark_for_build;
pub(super) use self::operations::operations;
use super::Tree;
use super::rewrite::Rewritten;

/// The language's own globals are the same in every window, and too busy to be looked up in one.
const LANGUAGE: &str = "undefined,NaN,Infinity,Array,Boolean,Error,JSON,Map,Math,Number,Object,Promise,Proxy,Reflect,\
    RegExp,Set,String,Symbol,TypeError,WeakMap,WeakSet,process";

/// Makes each free name in the module mean the session's window first, as it would in a browser.
pub fn enclose(code: &str) -> String {
    format!("(function(__gr){{with(__gr.page.window){{const{{{LANGUAGE}}}=__gr.page.outer;return{code}(__gr)}}}})")
}

/// Adds to the edits of one of the project's own modules.
pub(super) fn annotate(tree: &Tree, probes: &FxHashMap<u32, u32>, out: &mut Rewritten) {
    if tree.input.page {
        bindings::note(tree, out);
        wiring::mark(tree, probes, &mut out.edits);
    } else if opens_sessions(tree) {
        out.first.insert_str(0, &bindings::offer_views(tree));
    }
}

fn opens_sessions(tree: &Tree) -> bool {
    let (linkage, text) = (&tree.linkage, tree.program.source_text);
    let imports_app = linkage.imports.values().any(|import| {
        linkage.specifiers[import.request as usize] == "greenroom"
            && import.name.as_deref().is_none_or(|name| name == "app")
    });
    imports_app || (text.contains("import.meta.test") && text.contains("await app("))
}

/// The code of a page's inline module, `index.html?script=N`, on the lines where the page has it.
pub fn inline_script(id: &str, html: &str) -> Option<String> {
    let index: usize = id.split_once(".html?script=")?.1.parse().ok()?;
    let lower = html.to_ascii_lowercase();
    let is_commented = |at: usize| lower[..at].rfind("<!--") > lower[..at].rfind("-->");
    let tag = lower.match_indices("<script").map(|(at, _)| at).filter(|at| !is_commented(*at)).nth(index)?;
    let start = tag + lower[tag..].find('>')? + 1;
    let end = start + lower[start..].find("</script")?;
    Some(html[..start].matches('\n').chain([&html[start..end]]).collect())
}
