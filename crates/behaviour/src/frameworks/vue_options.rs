//! Makes the `this` of a Vue component or a Pinia store from its options.

use super::vue::{HOOKS, LIFECYCLE};
use super::{entries, native};
use crate::machine::{FactKind, Machine, Member};
use crate::term::*;

/// The options of a component and of all that it mixes in, its own last.
pub(super) fn layers(component: &Term) -> Vec<Term> {
    match component.op {
        Op::View | Op::Native => component.args.first().map(layers).unwrap_or_default(),
        Op::Object => {
            let mixins = get(component, "mixins");
            let inherited = [get(component, "extends")].into_iter().chain(mixins.args.iter().cloned());
            inherited.flat_map(|it| layers(&it)).chain([component.clone()]).collect()
        }
        _ => Vec::new(),
    }
}

impl Machine<'_> {
    pub(super) fn declared_props(&mut self, declared: &Term, props: &Term) -> Vec<Term> {
        let mut with_default = |(key, options): (String, Term)| {
            let default = if options.op == Op::Object { get(&options, "default") } else { undefined() };
            let is_factory = options.op == Op::Object && !get(&options, "type").is(Op::Name, "Function");
            let default = if is_factory { self.initial(&default, vec![]) } else { default };
            property(&key, or_default(&get(props, &key), &default))
        };
        let listed = declared.args.iter().filter_map(|key| Some((key.as_str()?.to_owned(), undefined())));
        entries(declared).into_iter().chain(listed).map(&mut with_default).collect()
    }

    /// Gives an instance what a `setup` function returns, with its refs unwrapped.
    fn adopt_members(&mut self, this: &Term, values: &Term) {
        for (key, value) in entries(values) {
            self.add_member(this, &key, self.own_member(&value, "value").unwrap_or(Member::Value(value)));
        }
    }

    fn add_functions(&mut self, this: &Term, methods: &Term, computed: &Term, home: u32, is_method: bool) {
        for (key, method) in entries(methods) {
            let method = self.bound(&method, this);
            self.add_member(this, &key, Member::Value(method.clone()));
            self.expose(&key, method, home, is_method);
        }
        for (key, it) in entries(computed) {
            let (getter, setter) =
                if it.op == Op::Object { (get(&it, "get"), get(&it, "set")) } else { (it, undefined()) };
            let (getter, setter) = (self.bound(&getter, this), self.bound(&setter, this));
            for function in [&getter, &setter].into_iter().filter(|it| is_method && it.op == Op::Closure) {
                self.expose(&key, function.clone(), home, true);
            }
            self.add_member(this, &key, Member::Accessor(native("bound", [getter, this.clone()]), setter));
        }
    }

    pub(super) fn define_store(&mut self, options: &Term, place: Place) -> Term {
        let store = self.new_instance(name("store"));
        if options.op == Op::Closure {
            let values = self.apply(options, vec![], place);
            self.adopt_members(&store, &values);
            let actions = entries(&values).into_iter().filter(|(_, value)| value.op == Op::Closure);
            actions.for_each(|(key, action)| self.expose(&key, action, place.file, false));
        } else {
            let state = self.initial(&get(options, "state"), vec![]);
            self.fill(&store, &state, FactKind::Store, place);
            self.add_member(
                &store,
                "$reset",
                Member::Value(native("bound", [native("merge", [store.clone()]), state])),
            );
            self.add_functions(&store, &get(options, "actions"), &get(options, "getters"), place.file, false);
        }
        self.add_member(&store, "$patch", Member::Value(native("merge", [store.clone()])));
        store
    }

    pub(super) fn render_vue(&mut self, component: &Term, props: &Term) -> Term {
        let (layers, this, emit) =
            (layers(component), self.new_instance(name("this")), native("emit", [props.clone()]));
        let place = self.frameworks.rendering.last().map(|view| view.place).unwrap_or_default();
        let first_step = self.run.steps.len();
        self.frameworks.props = Some(props.clone());
        self.add_member(&this, "$emit", Member::Value(emit.clone()));
        self.add_member(&this, "$props", Member::Value(props.clone()));
        let mut render = component.args[1].clone();
        for options in &layers {
            let props = object(self.declared_props(&get(options, "props"), props));
            self.adopt_members(&this, &props);
            self.adopt_members(&this, &get(options, "components"));
            self.add_functions(&this, &get(options, "methods"), &get(options, "computed"), place.file, true);
        }
        for options in &layers {
            let (setup, data) = (get(options, "setup"), get(options, "data"));
            if setup.op == Op::Closure {
                let context = object([spread(name("context")), property("emit", emit.clone())]);
                let values = self.apply(&setup, vec![props.clone(), context], place);
                self.adopt_members(&this, &values);
                render = if values.op == Op::Closure { values } else { render };
            }
            if data.op == Op::Closure {
                let values = self.invoke(&data, Some(&this), vec![this.clone()], place);
                self.fill(&this, &values, FactKind::Field, data.place);
            }
        }
        for (key, value) in layers.iter().flat_map(entries) {
            let value = self.bound(&value, &this);
            match &*key {
                "watch" => {
                    entries(&value).into_iter().for_each(|(path, watcher)| self.add_watcher(&this, &path, &watcher))
                }
                "render" if component.args[1].is_nullish() => render = value,
                "template" if component.args[1].is_nullish() => render = value,
                hook if HOOKS.contains(&hook) => {
                    _ = self.add_effect(hook, value.clone(), LIFECYCLE, Vec::new(), value.place)
                }
                "data" | "setup" => {}
                // Nothing calls a hook whose name is misspelt, as `beforeUnmounted` is.
                _ if HOOKS.iter().any(|hook| key.starts_with(hook)) => {}
                // Such as `provide`, or a router's `beforeRouteLeave`.
                _ if value.op == Op::Closure => self.expose(&key, value, place.file, true),
                _ => {}
            }
        }
        // `<script setup>` gives the template, which gives the tree.
        for _ in 0..2 {
            if render.op == Op::Closure {
                let earlier = self.run.steps[first_step..].iter_mut();
                earlier.filter(|it| it.action.has(HAS_EFFECT)).for_each(|it| it.action = it.action.once());
                render = self.invoke(&render, Some(&this), vec![], place);
            }
        }
        self.frameworks.renders_once = false;
        render
    }

    fn add_watcher(&mut self, this: &Term, path: &str, watcher: &Term) {
        let mut triggers = vec![path.split('.').fold(this.clone(), |object, key| self.get(&object, key))];
        let mut function = watcher.clone();
        if watcher.op == Op::Object {
            function = get(watcher, "handler");
            triggers.push(without(watcher, &[string("handler")]));
        }
        let function = function.as_str().map_or(function.clone(), |method| self.get(this, method));
        let function = self.bound(&function, this);
        self.add_effect(&format!("watch {path}"), function.clone(), "on a change of", triggers, function.place);
    }
}
