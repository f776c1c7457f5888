//! What a file holds besides views: stores and their actions, the server's routes, and listeners set up at import.

use rustc_hash::FxHashMap;

use super::{Inputs, Settled, Unit};
use crate::conventions::address;
use crate::frameworks::{Route, may_have_routes};
use crate::hazards;
use crate::machine::{Machine, Role, is_among};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// The functions that a file-based router, such as Next's, calls.
const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// Whether a declaration at the top of a file sets up something that acts later.
fn listens(code: &Code) -> bool {
    const NAMES: &str = "addEventListener subscribe setInterval createServer serve effect watch watchEffect beforeEach";
    let has_function =
        |call: &Code| call.parts[1..].iter().any(|it| matches!(it.kind, Kind::Function | Kind::Local | Kind::Object));
    let is_listener = code.callee_name().is_some_and(|name| is_among(NAMES, name) && has_function(code));
    is_listener || (!matches!(code.kind, Kind::Function | Kind::Class) && code.parts.iter().any(listens))
}

/// Whether a statement is only for tests or for the development server.
fn is_aside(code: &Code) -> bool {
    let is_flag = |it: &Code| it.kind == Kind::Member && is_among("test vitest hot", &it.parts[1].text);
    code.kind == Kind::If && code.parts[0].any(&mut |it| is_flag(it) && &*it.parts[0].text == "import.meta")
}

/// Whether a step at import does more than fail, mount a view, or describe one as `Tabs.displayName = …` does.
fn matters(step: &Step) -> bool {
    match step.action.op {
        Op::Throw => false,
        Op::Write => !matches!(step.action.args[0].root().op, Op::View | Op::Closure),
        _ => step.action.args.first().is_none_or(|call| !is_among("createRoot createApp", call.callee_name())),
    }
}

fn named(name: &str, handler: &Term) -> Term {
    Term::placed(Op::Handler, name, handler.args.to_vec(), handler.place)
}

impl Unit {
    pub(super) fn add_module(&mut self, inputs: Inputs, file: u32) {
        let (mut machine, source) = (inputs.machine(file), &inputs.files.get(file).source);
        machine.frameworks.routes = Some(Vec::new());
        let (mut loading, mut others) = (Vec::new(), Vec::new());
        let count_routes = |machine: &Machine| machine.frameworks.routes.as_ref().map_or(0, Vec::len);
        for code in source.body.iter().filter(|code| !is_aside(code)) {
            let (is_declaration, routes) = (code.kind == Kind::Declare, count_routes(&machine));
            if !is_declaration || listens(code) {
                let steps = machine.at_top_of(file, code).1;
                loading.extend(steps.into_iter().filter(|it| matters(it) && count_routes(&machine) == routes));
            } else if !matches!(code.parts[1].kind, Kind::Function | Kind::Class) {
                code.parts[0].targets(&mut |name| _ = machine.declaration(file, name.symbol));
            } else if may_have_routes(code) && !self.views.iter().any(|view| view.place.at == code.at) {
                let function = machine.declaration(file, code.parts[0].symbol);
                let arguments = (1..=code.parts[1].parts[0].parts.len()).map(|index| name(&format!("$given{index}")));
                machine.apart(|machine| machine.apply(&function, arguments.collect(), function.place));
            }
            if is_declaration && (listens(code) || count_routes(&machine) > routes) {
                code.parts[0].targets(&mut |name| _ = machine.named.insert((file, name.symbol)));
            }
        }
        // What makes the tree that the file mounts is a part of that view.
        let mounted = array(std::mem::take(&mut machine.frameworks.mounted));
        loading.retain(|step| !step.action.is(Op::Do, "call") || !mounted.contains(&step.action.args[0]));
        machine.hazards.clear();
        let mut routes = machine.frameworks.routes.take().unwrap_or_default();
        routes.retain(|route| route.place.file == file);
        for verb in VERBS.into_iter().chain((inputs.files.server == Some(file)).then_some("default")) {
            let Some(value) = source.exports.get(verb).map(|symbol| machine.top_level(file, *symbol)) else { continue };
            let function = if value.op == Op::Object { get(&value, "fetch") } else { value };
            let function = if function.op == Op::View { function.args[0].clone() } else { function };
            let (place, name) = (function.place, if verb == "default" { "fetch" } else { verb });
            let name = address(&inputs.files.get(file).path).map_or(name.to_owned(), |path| format!("{name} {path}"));
            let (function, others) = match function.op {
                Op::Closure => (Some(function), Vec::new()),
                // A wrapper of some library is around it.
                Op::Call if verb != "default" => (None, vec![function]),
                _ => continue,
            };
            routes.push(Route { name, function, others, after: 0, router: place, mounts: None, place });
        }
        let actions =
            std::mem::take(&mut machine.frameworks.exposed).into_iter().filter(|it| it.home == file && !it.is_method);
        let actions: Vec<_> = actions.collect();
        machine.frameworks.effects.retain(|effect| effect.place.file == file);
        let mut settled = Settled::new(&mut machine, &undefined(), &loading, |it| !it.is_of_view);
        if !settled.steps.is_empty() {
            let lambda = Term::new(Op::Lambda, "", [decide(&std::mem::take(&mut settled.steps))]);
            others.push(Term::placed(Op::Handler, "on import", [lambda], loading[0].action.place));
        }
        // Two that do the same are still two routes or two actions, so each is described on its own.
        let mut describe = |machine: &mut Machine, settled: &Settled| {
            hazards::in_handlers(machine, settled);
            let entries = settled.entries(machine, "", "", file).0;
            let first = self.entries.len();
            self.entries.extend(entries);
            first..self.entries.len()
        };
        describe(&mut machine, &settled);
        for action in actions {
            let name = if action.owner.is_empty() { action.name } else { format!("{}.{}", action.owner, action.name) };
            others.push(named(&name, &machine.handler(&action.function, Role::Action)));
        }
        others.into_iter().for_each(|handler| _ = describe(&mut machine, &Settled::alone(handler)));
        let mut routers = Vec::new();
        for route in routes {
            let handler = route_handler(&mut machine, &route);
            routers.extend(
                describe(&mut machine, &Settled::alone(handler)).map(|index| (index, (route.router, route.mounts))),
            );
        }
        routers.into_iter().for_each(|(index, router)| self.entries[index].wiring.router = Some(router));

        let names = FxHashMap::default();
        let mut printer = Printer::new("", &names);
        let facts = machine.facts.iter().filter(|fact| fact.home == file && fact.view.is_none());
        self.entries.extend(facts.map(|fact| fact.entry(&mut printer)));
        self.absorb(machine);
    }
}

/// A route as one function: what comes before its handler, and then the handler.
fn route_handler(machine: &mut Machine, route: &Route) -> Term {
    let mut before = Vec::new();
    before.extend(
        (route.after > 0)
            .then(|| Term::new(Op::Do, "after", [name(&format!("{} of its router's middlewares", route.after))])),
    );
    for other in &route.others {
        let other = if other.op == Op::Closure {
            machine.handler(other, Role::Route).args[0].clone()
        } else {
            machine.settle(other)
        };
        before.push(Term::new(Op::Do, "through", [other]));
    }
    let own = route.function.as_ref().map(|function| machine.handler(function, Role::Route).args[0].clone());
    let lambda = match own.filter(|it| it.op == Op::Lambda) {
        Some(lambda) if before.is_empty() => lambda,
        own => Term::new(
            Op::Lambda,
            "$request",
            [Term::new(Op::Steps, "", before.into_iter().chain(own.map(|it| Term::new(Op::Do, "then", [it]))))],
        ),
    };
    Term::placed(Op::Handler, &route.name, [lambda], route.place)
}
