//! The routers of React, Preact, Solid and Vue: which pages there are, and which views each one nests.

use super::argument;
use super::route_table::{Page, collect, option};
use crate::machine::{Machine, is_among};
use crate::term::*;

const PACKAGES: &str = "react-router react-router-dom @remix-run/react @tanstack/react-router @tanstack/solid-router \
    vue-router @solidjs/router wouter wouter-preact preact-iso preact-router";
pub const FOR_ROUTE: &str = "when the router calls it";

#[derive(Default)]
pub struct Routing {
    /// The page to show. With none, a router only lists its pages.
    pub path: Option<String>,
    pub paths: Vec<String>,
    /// Whether the whole of a composition is about one page. Only then are the router's hooks followed.
    pub is_on: bool,
    /// The first view that the innermost route shows.
    pub view: Option<Place>,
    /// Those of the page's routes, if the router goes by files.
    pub files: Vec<u32>,
    /// Vue's and TanStack's routes, which no element is given.
    table: Option<Term>,
    /// The routes that have been entered, and those that outlets have yet to show.
    entered: Vec<Term>,
    inner: Option<Vec<Term>>,
    context: Option<Term>,
}

impl Routing {
    /// Whether the view being rendered belongs to this page alone.
    pub fn is_innermost(&self) -> bool {
        self.inner.as_ref().is_some_and(Vec::is_empty)
    }
}

fn outlet() -> Term {
    Term::new(Op::Element, "", [Term::leaf(Op::Import, "react-router#Outlet"), object([])])
}

impl Machine<'_> {
    pub(super) fn router_call(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let routing = &mut self.frameworks.composition.routing;
        if !is_among(PACKAGES, function.package()) || !routing.is_on {
            return None;
        }
        let first = argument(arguments, 0);
        match function.last_name() {
            "createRoutesFromElements" => Some(first),
            "useRoutes" => Some(Term::placed(
                Op::Element,
                "",
                [get(&Term::leaf(Op::Import, "react-router"), "Routes"), object([property("children", first)])],
                place,
            )),
            "createRouter" => {
                routing.table = option(&first, "routes").or(option(&first, "routeTree"));
                None
            }
            // A route of TanStack's is its options, and has methods besides.
            "createRoute" | "createRootRoute" => Some(object([spread(name("route")), spread(first)])),
            "createFileRoute" | "createLazyFileRoute" | "createRootRouteWithContext" => {
                Some(Term::leaf(Op::Import, "@tanstack/react-router#createRoute"))
            }
            "useOutletContext" => routing.context.clone(),
            "useLoaderData" => {
                let loader = option(routing.entered.last()?, "loader")?;
                (loader.op == Op::Closure).then(|| name(&format!("loaded{}", "'".repeat(routing.entered.len() - 1))))
            }
            "lazy" => Some(self.lazy(&first)),
            _ => None,
        }
    }

    /// TanStack's `route.addChildren(routes)`.
    pub(super) fn add_children(&mut self, route: &Term, method: &str, arguments: &[Term]) -> Option<Term> {
        let is_route = method == "addChildren" && route.op == Op::Object;
        is_route.then(|| object([spread(route.clone()), property("children", argument(arguments, 0))]))
    }

    /// Sets the routes of the page to those that some files export, and gives the root of the page.
    pub fn route_by_files(&mut self, files: &[u32], mounted: Term) -> Term {
        let mut route = |file: &u32| {
            let mut export = |name| self.exported(*file, name, 0).map(|origin| self.value_at(origin));
            let component = |it| object([property("component", it)]);
            export("Route").or_else(|| export("default").map(component)).unwrap_or_else(|| object([]))
        };
        let chain = files.iter().map(&mut route).collect();
        let routing = &mut self.frameworks.composition.routing;
        (routing.inner, routing.files) = (Some(chain), files.to_vec());
        if mounted.args.is_empty() { outlet() } else { mounted }
    }

    /// What an element shows, if it is a router or an outlet.
    pub(super) fn route(&mut self, tag: &Term, props: &Term) -> Option<Term> {
        let routing = &mut self.frameworks.composition.routing;
        let is_routers =
            is_among(PACKAGES, tag.package()) || tag.is(Op::Name, "RouterView") || tag.is(Op::Name, "NuxtPage");
        let routes = match tag.last_name() {
            _ if !is_routers => return None,
            "Outlet" | "RouterView" | "NuxtPage" | "RouterProvider" | "HydratedRouter" | "RemixBrowser"
                if routing.inner.is_some()
                    && (routing.entered.is_empty() || !tag.last_name().ends_with("Provider")) =>
            {
                let outer = std::mem::replace(&mut routing.context, option(props, "context"));
                let chain = routing.inner.clone().unwrap_or_default();
                let tree = self.enter(&chain);
                self.frameworks.composition.routing.context = outer;
                return Some(tree);
            }
            "RouterView" => routing.table.clone()?,
            "RouterProvider" => routing.table.clone().unwrap_or_else(|| argument(&get(props, "router").args, 1)),
            "Routes" | "Switch" | "Router" | "HashRouter" => option(props, "children")?,
            // Wouter's routes need no switch around them.
            "Route" if tag.package().starts_with("wouter") => Term::new(Op::Element, "", [tag.clone(), props.clone()]),
            _ => return None,
        };
        let base =
            routing.path.as_deref().filter(|_| routing.inner.is_some()).map_or("/", |it| it.trim_end_matches("/*"));
        let root = option(props, "root").map(|root| object([property("component", root)]));
        let mut pages = Vec::new();
        collect(
            &routes,
            &Page {
                path: if base.is_empty() { "/" } else { base }.to_owned(),
                guard: boolean(true),
                chain: Vec::from_iter(root),
            },
            &mut pages,
        );
        let first = pages.first()?.path.clone();
        let wanted = match &routing.path {
            None => {
                routing.paths.extend(pages.into_iter().map(|page| page.path));
                return Some(undefined());
            }
            Some(path) if pages.iter().any(|page| page.path == *path) || routing.inner.is_none() => path.clone(),
            // A router inside a route shows its first page.
            Some(_) => first,
        };
        let (mut open, mut cases) = (boolean(true), Vec::new());
        for page in pages.into_iter().filter(|page| page.path == wanted) {
            cases.push((and(&open, &page.guard), page.chain));
            open = and(&open, &not(&page.guard));
        }
        cases.push((open, Vec::new()));
        Some(self.each_case(cases, |machine, chain| machine.enter(&chain)))
    }

    fn enter(&mut self, chain: &[Term]) -> Term {
        let Some((route, inner)) = chain.split_first() else { return undefined() };
        let mut route = route.clone();
        if let Some(load) = option(&route, "lazy") {
            let loaded = argument(&self.initial(&load, vec![]).args, 0);
            route = object([spread(route), property("Component", self.get(&loaded, "Component"))]);
        }
        for key in ["loader", "action", "beforeEnter", "beforeLoad"] {
            if let Some(function) = option(&route, key).filter(|it| it.op == Op::Closure) {
                let own = self
                    .closure_of(&function)
                    .map(|it| it.code.text.to_string())
                    .filter(|it| !it.is_empty() && it != key);
                let name = own.unwrap_or_else(|| {
                    format!("{key} {}", option(&route, "path").map_or("/".into(), |it| it.text.clone()))
                });
                self.add_effect(&name, function.clone(), FOR_ROUTE, Vec::new(), function.place);
            }
        }
        let outlet = outlet();
        let tree = match option(&route, "Component").or(option(&route, "component")) {
            Some(component) => {
                let is_loader = self
                    .closure_of(&component)
                    .is_some_and(|it| it.code.any(&mut |it| it.kind == crate::syntax::Kind::Import));
                let component = if is_loader { self.lazy(&component) } else { component };
                // Next's `_app` is given the page as its `Component`.
                let props = object([spread(name("route")), property("Component", outlet.args[0].clone())]);
                self.element(&component, &props, vec![outlet], component.place)
            }
            None => {
                option(&route, "element").or(option(&route, "children").filter(|_| inner.is_empty())).unwrap_or(outlet)
            }
        };
        let routing = &mut self.frameworks.composition.routing;
        let outer = routing.inner.replace(inner.to_vec());
        routing.entered.push(route);
        let tree = self.compose(&tree);
        let routing = &mut self.frameworks.composition.routing;
        routing.entered.pop();
        routing.inner = outer;
        tree
    }
}
