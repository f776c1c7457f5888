//! What a framework reads from the names of files: pages, the addresses of routes, and names that need no import.

use std::collections::BTreeMap;
use std::path::Path;

use crate::files::Files;
use crate::syntax::{Code, Kind, default_name};

/// A page, and the files of its layouts and then of itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FileRoute {
    pub path: String,
    pub files: Vec<u32>,
}

#[derive(Default, Hash)]
pub struct Conventions {
    pub routes: Vec<FileRoute>,
    /// Each name that is imported unasked, with its file and its export.
    pub ambient: BTreeMap<String, (u32, String)>,
}

/// The app's files by their paths, with no extension and no `src/`.
type Stems<'f> = BTreeMap<&'f str, u32>;

/// The id that a file gives to TanStack Router.
pub fn tanstack_id(code: &Code) -> Option<&str> {
    match code.callee_name()? {
        "createFileRoute" | "createLazyFileRoute" => code.parts.get(1).map(|id| &*id.text),
        "createRootRoute" | "createRootRouteWithContext" => Some(""),
        _ => None,
    }
}

impl Conventions {
    pub fn of(root: &Path, files: &Files) -> Self {
        let manifest = std::fs::read(root.join("package.json")).unwrap_or_default();
        let manifest: serde_json::Value = serde_json::from_str(&greenroom_disk::text(&manifest)).unwrap_or_default();
        let uses = |name: &str| {
            ["dependencies", "devDependencies"].iter().any(|list| !manifest[list][name].is_null())
                || ["ts", "js", "mjs"].iter().any(|extension| root.join(format!("{name}.config.{extension}")).exists())
        };
        let own = || files.live().filter(|(_, file)| file.is_own);
        let stems = |folder: &'static str| -> Stems {
            let stem = |path: &'_ str| path.rsplit_once('.').map_or(0, |(stem, _)| stem.len());
            let stems = own().map(|(number, file)| (&file.path[..stem(&file.path)], number));
            stems.map(|(stem, number)| (stem.strip_prefix(folder).unwrap_or(stem), number)).collect()
        };
        let ids: Vec<_> = own().filter_map(|(number, file)| Some((file.route_id.clone()?, number))).collect();
        let mut conventions = Self::default();
        if ids.iter().any(|(id, _)| !id.is_empty()) {
            conventions.routes = nested_by_id(ids);
        } else if uses("next") && !root.join("index.html").exists() {
            conventions.routes = next(&stems("src/"));
        } else if uses("nuxt") {
            conventions = nuxt(&stems("app/"), files);
        } else if own().any(|(_, file)| matches!(&*file.path, "app/root.tsx" | "app/root.jsx")) {
            conventions.routes = react_router(&stems("app/"), files);
        }
        // Of a layout and its index, the page is the index.
        conventions.routes.sort_by(|a, b| a.path.cmp(&b.path).then(b.files.len().cmp(&a.files.len())));
        conventions.routes.dedup_by(|a, b| a.path == b.path);
        conventions
    }
}

/// Where a file of Next's, such as `app/api/posts/route.ts`, answers.
pub fn address(path: &str) -> Option<String> {
    let (folder, name) = path.trim_start_matches("src/").strip_prefix("app/")?.rsplit_once('/')?;
    name.starts_with("route.").then(|| url(folder))
}

/// A path without its groups, its layouts that have no path, and its `index`.
fn url(id: &str) -> String {
    let segments = id.split('/').filter(|it| !it.is_empty() && *it != "index" && !it.starts_with(['(', '_']));
    format!("/{}", segments.map(|it| it.trim_end_matches('_')).collect::<Vec<_>>().join("/"))
}

/// The folders around a path, outermost first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn under<'s>(stems: &'s Stems, folder: &'s str) -> impl Iterator<Item = (&'s str, u32)> {
    stems.iter().filter(move |(stem, _)| stem.starts_with(folder)).map(|(stem, file)| (*stem, *file))
}

fn route(stems: &Stems, id: &str, layouts: impl IntoIterator<Item = impl AsRef<str>>, page: u32) -> FileRoute {
    let layouts = layouts.into_iter().filter_map(|stem| stems.get(stem.as_ref()).copied());
    FileRoute { path: url(id), files: layouts.chain([page]).collect() }
}

fn next(stems: &Stems) -> Vec<FileRoute> {
    let in_app = under(stems, "app/").filter(|(stem, _)| !stem.contains("/@") && !stem.contains("/_"));
    let in_app = in_app.filter_map(|(stem, file)| {
        let layouts = folders(stem).flat_map(|it| [format!("{it}/layout"), format!("{it}/template")]);
        Some(route(stems, &stem.strip_suffix("/page")?["app".len()..], layouts, file))
    });
    let in_pages = under(stems, "pages/").filter(|(stem, _)| !stem.starts_with("pages/api/") && !stem.contains("/_"));
    in_app.chain(in_pages.map(|(stem, file)| route(stems, &stem["pages".len()..], ["pages/_app"], file))).collect()
}

fn nuxt(stems: &Stems, files: &Files) -> Conventions {
    let page = |(stem, file): (&str, u32)| {
        route(stems, &stem["pages".len()..], ["app", "layouts/default"].into_iter().chain(folders(stem)), file)
    };
    let mut routes: Vec<_> = under(stems, "pages/").map(page).collect();
    routes.extend(stems.get("app").filter(|_| routes.is_empty()).map(|file| route(stems, "", [""; 0], *file)));
    let mut ambient = BTreeMap::new();
    for (stem, file) in under(stems, "components/") {
        let mut words: Vec<_> = stem.split('/').skip(1).filter(|it| *it != "index").map(default_name).collect();
        // `base/BaseButton.vue` is `BaseButton`, as `base/Button.vue` is.
        let own = words.pop().unwrap_or_default();
        let name = if own.starts_with(&words.concat()) { own } else { words.concat() + &own };
        ambient.insert(name, (file, "default".to_owned()));
    }
    for (stem, file) in ["composables/", "utils/", "stores/"].into_iter().flat_map(|folder| under(stems, folder)) {
        for export in files.get(file).source.exports.keys() {
            let name = if &**export == "default" { stem.rsplit('/').next().unwrap_or(stem) } else { export };
            ambient.insert(name.to_owned(), (file, export.to_string()));
        }
    }
    Conventions { routes, ambient }
}

/// Routes of which each lies inside those whose ids start its own, as `/posts/$id` does inside `/posts` and the root.
fn nested_by_id(ids: Vec<(String, u32)>) -> Vec<FileRoute> {
    let mut files = BTreeMap::<&str, Vec<u32>>::new();
    ids.iter().for_each(|(id, file)| files.entry(id).or_default().push(*file));
    let is_page = |id: &&&str| !id.is_empty() && !id.rsplit('/').next().is_some_and(|it| it.starts_with('_'));
    let route = |id: &&str| {
        let chain = folders(id).chain([*id]).filter_map(|it| files.get(it));
        FileRoute { path: url(id), files: chain.flatten().copied().collect() }
    };
    files.keys().filter(is_page).map(route).collect()
}

/// What `app/routes.ts` lists, or else the files in `app/routes`, whose dots stand for slashes.
fn react_router(stems: &Stems, files: &Files) -> Vec<FileRoute> {
    let (mut routes, root) =
        (Vec::new(), FileRoute { path: String::new(), files: Vec::from_iter(stems.get("root").copied()) });
    let table = stems.get("routes").into_iter().flat_map(|file| &files.get(*file).source.body);
    table.for_each(|code| listed(code, &root, stems, &mut routes));
    if !routes.is_empty() {
        return routes;
    }
    let id = |(stem, file): (&str, u32)| {
        let name = Some(stem["routes/".len()..].trim_end_matches("/route")).filter(|it| !it.contains('/'))?;
        Some((format!("/{}", name.trim_end_matches("_index").replace('.', "/")), file))
    };
    nested_by_id(
        under(stems, "routes/").filter_map(id).chain(root.files.iter().map(|it| (String::new(), *it))).collect(),
    )
}

fn listed(code: &Code, outer: &FileRoute, stems: &Stems, routes: &mut Vec<FileRoute>) {
    let text = |index: usize| code.parts.get(index).filter(|it| it.kind == Kind::String).map(|it| &*it.text);
    let (path, file) = match code.callee_name() {
        Some("route") => (text(1), text(2)),
        Some("index" | "layout") => (None, text(1)),
        Some("prefix") => (text(1), None),
        _ => return code.parts.iter().for_each(|part| listed(part, outer, stems, routes)),
    };
    let file = file.and_then(|it| stems.get(it.trim_start_matches("./").rsplit_once('.')?.0));
    let path = url(&format!("{}/{}", outer.path, path.unwrap_or_default()));
    let own = FileRoute { path, files: outer.files.iter().chain(file).copied().collect() };
    code.parts.iter().for_each(|part| listed(part, &own, stems, routes));
    routes.extend((file.is_some() && code.callee_name() != Some("layout")).then_some(own));
}
