//! The dashboard's files. Its TypeScript is compiled as it is asked for, by the compiler that the tests use.

use crate::reply::Reply;

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../dashboard/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed!(
    "index.html",
    "style.css",
    "api.ts",
    "dom.ts",
    "editor.ts",
    "failure.ts",
    "forest.ts",
    "inspector.ts",
    "main.ts",
    "steps.ts",
    "tree.ts"
);

pub fn find(path: &str) -> Option<Reply> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    Some(match name.rsplit('.').next() {
        Some("ts") => Reply::new("text/javascript; charset=utf-8", greenroom_modules::to_javascript(name, text).ok()?),
        Some("css") => Reply::new("text/css; charset=utf-8", *text),
        _ => Reply::new("text/html; charset=utf-8", *text),
    })
}
