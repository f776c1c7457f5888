//! What is particular to each framework: which calls declare facts and effects, and how a component renders.

mod classes;
mod compose;
mod objects;
mod react;
mod redux;
mod route_table;
mod routers;
mod server;
mod signals;
mod views;
mod vue;
mod vue_options;
mod zustand;

pub use self::compose::{Composition, MOST_VIEWS};
pub use self::react::provided;
pub use self::routers::FOR_ROUTE;
pub use self::server::{Route, may_have_routes};
pub use self::signals::TRACKS;
pub use self::vue::LIFECYCLE;
use crate::machine::Machine;
use crate::term::*;

#[derive(Default)]
pub struct Frameworks {
    /// The views being rendered, outermost first.
    pub rendering: Vec<Term>,
    /// The instance whose constructor is running, for which an assignment declares a field.
    pub constructing: Option<Term>,
    pub effects: Vec<Effect>,
    pub exposed: Vec<Exposed>,
    /// Whether a component's function runs once, as in Solid, and not for each render.
    pub renders_once: bool,
    /// What the entry hands to the framework to show.
    pub mounted: Vec<Term>,
    /// The server's routes, while a file is being searched for them.
    pub routes: Option<Vec<Route>>,
    pub composition: Composition,
    /// Each context with its value, outermost first.
    contexts: Vec<(Term, Term)>,
    redux: redux::Store,
    /// The props of the Vue component being set up.
    props: Option<Term>,
}

impl Frameworks {
    pub fn is_vue(&self) -> bool {
        self.props.is_some()
    }
}

/// A function that the framework calls of its own accord.
#[derive(Clone)]
pub struct Effect {
    pub name: String,
    /// Whether a view declared it, and not a module or a store.
    pub is_of_view: bool,
    pub function: Term,
    /// When it runs, in words. Those that start with "after" are React's.
    pub timing: &'static str,
    /// The values whose changes start it.
    pub triggers: Vec<Term>,
    pub mounted: Term,
    pub place: Place,
}

/// A function that other code may call: an action of a store, or a method of a component.
#[derive(Clone)]
pub struct Exposed {
    pub owner: String,
    pub function: Term,
    pub name: String,
    pub home: u32,
    pub is_method: bool,
}

fn native(name: &str, args: impl IntoIterator<Item = Term>) -> Term {
    Term::new(Op::Native, name, args)
}

fn argument(arguments: &[Term], index: usize) -> Term {
    arguments.get(index).cloned().unwrap_or_else(undefined)
}

/// The members of an object that are written out.
fn entries(object: &Term) -> Vec<(String, Term)> {
    let known = object.args.iter().filter(|entry| object.op == Op::Object && entry.op == Op::Property);
    known.filter_map(|entry| Some((entry.args[0].as_str()?.to_owned(), entry.args[1].clone()))).collect()
}

pub fn is_hook(name: &str) -> bool {
    name.strip_prefix("use").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

impl Machine<'_> {
    fn add_effect(
        &mut self,
        name: &str,
        function: Term,
        timing: &'static str,
        triggers: Vec<Term>,
        place: Place,
    ) -> Term {
        let (name, mounted, is_of_view) = (name.to_owned(), self.guard(), self.owning_view().is_some());
        self.frameworks.effects.push(Effect { name, is_of_view, function, timing, triggers, mounted, place });
        undefined()
    }

    fn expose(&mut self, name: &str, function: Term, home: u32, is_method: bool) {
        self.frameworks.exposed.push(Exposed {
            owner: self.owner.to_string(),
            function,
            name: name.to_owned(),
            home,
            is_method,
        });
    }

    /// The value or, if it is a function, what it gives. Whatever else that does happens only once.
    fn initial(&mut self, value: &Term, arguments: Vec<Term>) -> Term {
        match value.op {
            Op::Closure => self.apart(|machine| machine.apply(value, arguments, value.place)).0,
            _ => value.clone(),
        }
    }

    pub fn framework_call(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let name = function.last_name();
        match (function.op, function.package()) {
            (Op::Native, _) => self
                .react_native(function, arguments, place)
                .or_else(|| self.signal_native(function, arguments, place))
                .or_else(|| self.state_native(function, arguments, place))
                .or_else(|| self.zustand_native(function, arguments, place))
                .or_else(|| self.redux_native(function, arguments, place))
                .or_else(|| self.vue_native(function, arguments, place)),
            (Op::Name, _) => self.vue_macro(&function.text, arguments, place),
            (_, "react" | "react-dom" | "preact") => self.react(name, arguments, place),
            (_, "solid-js") => self.solid(name, arguments, place),
            (_, "@preact/signals" | "@preact/signals-react" | "@preact/signals-core") => {
                self.signals(name, arguments, place)
            }
            (_, "vue" | "pinia") => self.vue(name, arguments, place),
            (_, "zustand") => self.zustand(name, arguments, place),
            (_, "@reduxjs/toolkit" | "react-redux" | "redux" | "reselect") => self.redux(name, arguments, place),
            (_, "mobx-react" | "mobx-react-lite") if name == "observer" => arguments.first().cloned(),
            (_, "") => None,
            _ => self.router_call(function, arguments, place),
        }
    }

    pub fn framework_method(&mut self, object: &Term, method: &str, arguments: &[Term], place: Place) -> Option<Term> {
        match (method, object.origin().last_name()) {
            ("render", "createRoot" | "hydrateRoot") => self.frameworks.mounted.extend(arguments.first().cloned()),
            ("mount", "createApp" | "createSSRApp") => self.mount_vue(object),
            ("withTypes", _) if object.op == Op::Import => return Some(object.clone()),
            _ => {
                return self
                    .add_case(object, method, arguments)
                    .or_else(|| self.add_children(object, method, arguments))
                    .or_else(|| self.add_route(object, method, arguments, place));
            }
        }
        Some(undefined())
    }

    pub fn framework_member(&mut self, object: &Term, key: &str) -> Option<Term> {
        zustand::member_of(object, key).or_else(|| redux::member_of(object, key))
    }

    /// How many arguments a function that a framework made takes, if this is one.
    pub fn native_arity(&self, term: &Term) -> Option<usize> {
        match &*term.text {
            _ if term.op != Op::Native => None,
            "get" | "get state" => Some(0),
            "set" | "dispatch" | "merge" | "reduce" | "set path" => Some(1),
            "bound" => Some(
                self.closure_of(&term.args[0])
                    .map_or(0, |it| it.code.parts[0].parts.len())
                    .saturating_sub(term.args.len() - 1),
            ),
            _ => None,
        }
    }
}
