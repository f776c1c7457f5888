//! The routes of Hono, Express, Fastify and routers like them.

use crate::machine::Machine;
use crate::syntax::{Code, Kind};
use crate::term::*;

const VERBS: [&str; 8] = ["get", "post", "put", "patch", "delete", "all", "options", "head"];
/// These apply to many routes.
const WIRING: [&str; 8] = ["use", "route", "basePath", "register", "onError", "notFound", "addHook", "setErrorHandler"];
const PACKAGES: [&str; 8] = ["hono", "express", "fastify", "@koa/router", "koa-router", "koa", "elysia", "polka"];

pub struct Route {
    /// The method and the path, or the name of the call that wires it.
    pub name: String,
    /// Its handler, if it has one, and what else it was given, such as middleware.
    pub function: Option<Term>,
    pub others: Vec<Term>,
    /// How many middlewares its router had been given before it.
    pub after: usize,
    /// Where its router was made, and where the one that it mounts was.
    pub router: Place,
    pub mounts: Option<Place>,
    pub place: Place,
}

pub fn may_have_routes(code: &Code) -> bool {
    code.any(&mut |call| {
        let is_path = || {
            call.parts.len() > 2 && (call.parts[1].kind != Kind::String || call.parts[1].text.starts_with(['/', '*']))
        };
        let is_route = |name| WIRING.contains(&name) || (VERBS.contains(&name) && is_path());
        call.callee_name().is_some_and(is_route) && call.parts[0].kind == Kind::Member
    })
}

impl Machine<'_> {
    pub(super) fn add_route(&mut self, router: &Term, method: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let made = if router.is(Op::Form, "router") { &router.args[0] } else { router };
        let is_server = PACKAGES.contains(&made.origin().package());
        // Elsewhere a call such as `client.get("/rows", done)` is no route.
        if !is_server && self.frameworks.routes.is_none() {
            return None;
        }
        let is_path = |path: &&str| path.starts_with(['/', '*']);
        let given = arguments.first().and_then(Term::as_str).filter(is_path);
        // Express's `route("/a")` gives the path to the calls that follow it.
        let chained = router.args.get(2).filter(|_| router.is(Op::Form, "router"));
        if is_server && method == "route" && given.is_some() && arguments.len() == 1 {
            return Some(form("router", [made.clone(), undefined(), arguments[0].clone()]));
        }
        // As in Hono's `createMiddleware(async (c, next) => …)`.
        let unwrap = |it: &Term| {
            if it.callee_name() == "createMiddleware" { it.args[it.args.len() - 1].clone() } else { it.clone() }
        };
        let mut others: Vec<_> = arguments.iter().skip(usize::from(given.is_some())).map(unwrap).collect();
        // Fastify takes the handler among the options, and may take the method and the path there too.
        let options = others.pop_if(|last| last.op == Op::Object && get(last, "handler").op == Op::Closure);
        let [verb, url] = ["method", "url"].map(|key| options.as_ref().map_or_else(undefined, |it| get(it, key)));
        let (method, path) = match verb.as_str().zip(url.as_str()) {
            Some((verb, url)) => (&*verb.to_lowercase(), Some(url)),
            None => (method, given.or(chained.and_then(Term::as_str))),
        };
        if let Some(options) = &options {
            let rest = without(options, &[string("handler")]);
            others.extend([rest, get(options, "handler")]);
        }
        let function = others.pop_if(|last| last.op == Op::Closure);
        let name = match path {
            Some(path) if VERBS.contains(&method) && (is_server || function.is_some()) => {
                format!("{} {path}", method.to_uppercase())
            }
            _ if is_server && WIRING.contains(&method) => {
                format!("{method} {}", path.unwrap_or_default()).trim_end().to_owned()
            }
            _ => return None,
        };
        let mounts = others.last().map(|it| if it.is(Op::Form, "router") { it.args[0].place } else { it.place });
        // Another router has routes of its own, and is known here by the first of them.
        for other in others.iter_mut().filter(|it| it.is(Op::Form, "router")) {
            *other = other.args[1].clone();
        }
        if let Some(routes) = &mut self.frameworks.routes {
            let before = routes.iter().filter(|it| it.router == made.place && it.name.starts_with("use"));
            let after = before.count();
            routes.push(Route { name: name.clone(), function, others, after, router: made.place, mounts, place });
        }
        let first = router.args.get(1).filter(|_| router.is(Op::Form, "router")).cloned();
        let first = first.unwrap_or_else(|| form("routes from", [string(&name)]));
        Some(form("router", [made.clone(), first].into_iter().chain(chained.cloned())))
    }
}
