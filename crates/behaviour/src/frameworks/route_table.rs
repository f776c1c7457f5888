//! Reads a router's table, of objects or of elements, as a list of pages.

use super::entries;
use crate::term::*;

pub struct Page {
    pub path: String,
    pub guard: Term,
    /// The options of its routes, outermost first.
    pub chain: Vec<Term>,
}

pub fn option(route: &Term, key: &str) -> Option<Term> {
    entries(route).into_iter().find(|(name, _)| name == key).map(|(_, value)| value)
}

pub fn collect(routes: &Term, outer: &Page, pages: &mut Vec<Page>) {
    for (guard, item) in children(routes) {
        let route = match item.op {
            // To Preact's routers any element with a path is a route.
            Op::Element if item.args[0].op == Op::View => {
                object([property("path", get(&item.args[1], "path")), property("element", item)])
            }
            Op::Element => item.args[1].clone(),
            _ => item,
        };
        let own = option(&route, "path").and_then(|path| path.as_str().map(str::to_owned));
        let path = match own.as_deref() {
            Some(own) if own.starts_with('/') && (outer.path == "/" || own.starts_with(&outer.path)) => own.to_owned(),
            Some(own) => format!("{}/{}", outer.path.trim_end_matches('/'), own.trim_start_matches('/')),
            None => outer.path.clone(),
        };
        let path = if path.len() > 1 { path.trim_end_matches('/').to_owned() } else { path };
        let page = Page {
            path,
            guard: and(&outer.guard, &guard),
            chain: outer.chain.iter().chain([&route]).cloned().collect(),
        };
        let (count, nested) = (pages.len(), option(&route, "children").unwrap_or_else(undefined));
        if children(&nested)
            .iter()
            .all(|(_, it)| it.op == Op::Object || it.args.first().is_some_and(|tag| tag.last_name() == "Route"))
        {
            collect(&nested, &page, pages);
        }
        let has_index = pages[count..].iter().any(|inner| inner.path == page.path);
        if (own.is_some() || option(&route, "index").is_some()) && !has_index {
            pages.push(page);
        }
    }
}
