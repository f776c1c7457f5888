//! What is particular to each framework: which calls declare facts and effects, and how a component renders.

mod classes;
mod compose;
mod react;
mod redux;
mod routers;
mod server;
mod signals;
mod vue;
mod vue_options;
mod zustand;

pub use self::compose::{Composition, MOST_VIEWS};
pub use self::routers::FOR_ROUTE;
pub use self::server::{Route, may_have_routes};
pub use self::signals::TRACKS;
use crate::machine::Machine;
use crate::syntax::{Code, Kind};
use crate::term::*;
use greenroom_protocol::EntryKind;

#[derive(Default)]
pub struct Frameworks {
    /// The views being rendered, outermost first.
    pub rendering: Vec<Term>,
    /// The instance whose constructor is running, for which an assignment declares a field.
    pub constructing: Option<Term>,
    pub effects: Vec<Effect>,
    pub exposed: Vec<Exposed>,
    /// Whether a component's function runs once, as in Solid and Vue, and not for each render.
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

impl<'s> Machine<'s> {
    /// Marks a top-level value as a view, if it is a component.
    pub fn as_view(&mut self, name: &Code, value: Term) -> Term {
        let shows = |code: &Code| {
            code.any(&mut |it| {
                it.kind == Kind::Element
                    || it.callee_name().is_some_and(|it| is_hook(it) || matches!(it, "h" | "createElement"))
            })
        };
        let place = self.place(name);
        let is_jsx = self.files.get(place.file).path.ends_with('x');
        let is_component = match (value.op, self.closure_of(&value)) {
            (_, Some(closure)) if closure.code.kind == Kind::Class => classes::renders(closure.code),
            (_, Some(closure)) => shows(closure.code) || (is_jsx && name.text.contains(char::is_lowercase)),
            (Op::Native, _) => vue::renders(&value),
            // Some library has wrapped it.
            (Op::Call, _) => value
                .args
                .iter()
                .any(|it| self.closure_of(it).is_some_and(|it| it.code.any(&mut |it| it.kind == Kind::Element))),
            _ => false,
        };
        if !is_component || !name.text.starts_with(char::is_uppercase) {
            return value;
        }
        Term::placed(Op::View, &self.names.alias(EntryKind::View, place.file, &name.text), [value], place)
    }

    /// The view on whose behalf code is being evaluated.
    pub fn owning_view(&self) -> Option<&Term> {
        self.frameworks.rendering.last().filter(|view| *view.text == *self.owner)
    }

    /// What a view shows for some props.
    pub fn render(&mut self, view: &Term, props: &Term) -> Term {
        self.frameworks.rendering.push(view.clone());
        let tree = self.as_owner(&view.text, |machine| {
            let defaults = machine.static_member(view.place, "defaultProps");
            let renamed = machine
                .names
                .props(view.place.file, &view.text)
                .iter()
                .map(|(new, old)| property(new, get(props, old)));
            let renamed: Vec<_> = renamed.collect();
            let props = if renamed.is_empty() {
                props.clone()
            } else {
                object([spread(props.clone())].into_iter().chain(renamed))
            };
            let props = react::with_defaults(&props, defaults.as_ref());
            let component = &view.args[0];
            match machine.closure_of(component).map(|closure| closure.code.kind) {
                Some(Kind::Class) => machine.render_class(component, &props),
                Some(_) => {
                    let tree = machine.apply(component, vec![props, name("ref")], view.place);
                    if tree.op == Op::Promise { machine.wait(&tree, view.place) } else { tree }
                }
                None if component.is(Op::Native, "hook") => {
                    let inputs =
                        (1..=machine.closure_of(&component.args[0]).map_or(0, |it| it.code.parts[0].parts.len()))
                            .map(|it| name(&format!("$input{it}")));
                    machine.apply(&component.args[0], inputs.collect(), view.place)
                }
                None if component.op == Op::Native => machine.render_vue(component, &props),
                None => {
                    let inner = component.args.iter().position(|it| it.op == Op::Closure).unwrap_or_default();
                    let tree = machine.apply(&component.args[inner], vec![props, name("ref")], view.place);
                    let mut wrapper = component.args.to_vec();
                    wrapper[inner] = tree;
                    component.with_args(wrapper)
                }
            }
        });
        self.frameworks.rendering.pop();
        tree
    }

    pub fn element(&mut self, tag: &Term, props: &Term, children: Vec<Term>, place: Place) -> Term {
        if tag.op == Op::If && !tag.has(UNSETTLED) {
            return self.plain_element(tag, props, children, place);
        }
        tag.map(&mut |tag| self.plain_element(tag, props, children.clone(), place))
    }

    fn plain_element(&mut self, tag: &Term, props: &Term, mut children: Vec<Term>, place: Place) -> Term {
        let children = match children.len() {
            0 => None,
            1 => children.pop(),
            _ => Some(array(children)),
        };
        let props = object([spread(props.clone())].into_iter().chain(children.map(|it| property("children", it))));
        if let Some(value) = self.control_flow(tag, &props, place) {
            return value;
        }
        let is_provider = tag.op == Op::Member && tag.last_name() == "Provider" && tag.args[0].op == Op::Fact;
        match tag.op {
            Op::Import if tag.last_name() == "Fragment" && props.args.len() <= 1 => get(&props, "children"),
            Op::View => {
                let renamed = self.names.props(tag.place.file, &tag.text);
                let old = |entry: &Term| match renamed
                    .iter()
                    .find(|(new, _)| entry.op == Op::Property && entry.args[0].is(Op::String, new))
                {
                    Some((_, old)) => property(old, entry.args[1].clone()),
                    None => entry.clone(),
                };
                Term::placed(
                    Op::Element,
                    "",
                    [tag.clone(), props.with_args(props.args.iter().map(old).collect())],
                    place,
                )
            }
            Op::String => Term::placed(Op::Element, "", [tag.clone(), react::with_flags(&props)], place),
            _ => Term::placed(Op::Element, "", [if is_provider { &tag.args[0] } else { tag }.clone(), props], place),
        }
    }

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
