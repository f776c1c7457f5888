//! Vue's components, with options or `setup`, and Pinia's stores.

use super::signals::TRACKS;
use super::{argument, entries, native};
use crate::machine::{FactKind, Machine, Member};
use crate::syntax::{COMPONENT, Code, Kind};
use crate::term::*;

const HOOKS: [&str; 11] = [
    "beforeCreate",
    "created",
    "beforeMount",
    "mounted",
    "beforeUpdate",
    "updated",
    "beforeUnmount",
    "unmounted",
    "activated",
    "deactivated",
    "errorCaptured",
];
const LIFECYCLE: &str = "at that stage of its life";

pub fn renders(component: &Term) -> bool {
    let shows = |key| !get(&component.args[0], key).is_nullish();
    &*component.text == "component"
        && (!component.args[1].is_nullish() || ["render", "setup", "template"].into_iter().any(shows))
}

/// The options of a component and of all that it mixes in, its own last.
fn layers(component: &Term) -> Vec<Term> {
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

impl<'s> Machine<'s> {
    pub(super) fn vue(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let (first, second) = (argument(arguments, 0), argument(arguments, 1));
        let is_hook =
            name.strip_prefix("on").is_some_and(|stage| HOOKS.iter().any(|hook| hook.eq_ignore_ascii_case(stage)));
        Some(match name {
            "ref" | "shallowRef" | "useTemplateRef" => self.cell("value", FactKind::Signal, first, place),
            "reactive" | "shallowReactive" => self.declare_fact(FactKind::Store, first, place),
            "computed" if first.op == Op::Object => self.computed(get(&first, "get"), get(&first, "set")),
            "computed" => self.computed(first, undefined()),
            "watchEffect" | "watchPostEffect" => self.add_effect("effect", first, TRACKS, Vec::new(), place),
            "watch" => {
                let sources = if first.op == Op::Array { first.args.to_vec() } else { vec![first] };
                let read =
                    |it: &Term| if it.op == Op::Closure { self.apply(it, vec![], place) } else { self.unwrapped(it) };
                let triggers = sources.iter().map(read).chain(arguments.get(2).cloned()).collect();
                self.add_effect("watch", second, "on a change of", triggers, place)
            }
            _ if is_hook => self.add_effect(name, first, LIFECYCLE, Vec::new(), place),
            "unref" | "toValue" => self.unwrapped(&first),
            "readonly" | "markRaw" | "toRaw" => first,
            "defineComponent" if first.op == Op::Object => native("component", [first, undefined()]),
            "defineAsyncComponent" => self.lazy(&first),
            "defineStore" => {
                let owner = first.as_str().unwrap_or("store").to_owned();
                native("get", [self.as_owner(&owner, |machine| machine.define_store(&second, place))])
            }
            "storeToRefs" => {
                let members = self.instance(&first)?.members.clone();
                let as_ref = |(key, member): (Box<str>, Member)| {
                    let cell = self.new_instance(form("ref", [get(&first, &key)]));
                    let member = if let Member::Accessor(getter, setter) = member {
                        Member::Accessor(self.bound(&getter, &first), setter)
                    } else {
                        member
                    };
                    self.add_member(&cell, "value", member);
                    property(&key, cell)
                };
                object(members.into_iter().map(as_ref).collect::<Vec<_>>())
            }
            "h" if second.op == Op::Object || second.is_nullish() => {
                self.element(&first, &second, arguments.iter().skip(2).cloned().collect(), place)
            }
            "h" if arguments.len() == 2 => self.element(&first, &object([]), vec![second], place),
            _ => return None,
        })
    }

    /// The functions that `<script setup>` has without importing them.
    pub(super) fn vue_macro(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let first = argument(arguments, 0);
        if name == COMPONENT {
            return Some(native(
                "component",
                [layers(&first).pop().unwrap_or_else(|| object([])), argument(arguments, 1)],
            ));
        }
        let props = self.frameworks.props.clone()?;
        Some(match name {
            "defineProps" => object([spread(props.clone())].into_iter().chain(self.declared_props(&first, &props))),
            "withDefaults" => super::react::with_defaults(&first, arguments.get(1)),
            "defineEmits" => native("emit", [props]),
            "defineModel" => {
                let initial = get(&props, first.as_str().unwrap_or("modelValue"));
                self.cell(
                    "value",
                    FactKind::Field,
                    form("model", [initial].into_iter().chain(arguments.to_vec())),
                    place,
                )
            }
            _ => return None,
        })
    }

    pub(super) fn vue_native(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let (props, (event, values)) =
            (function.args.first().filter(|_| &*function.text == "emit")?, arguments.split_first()?);
        let key = format!("on{}", event.text.replace('-', ""));
        match entries(props)
            .into_iter()
            .find(|(name, _)| name.split('.').next().is_some_and(|it| it.eq_ignore_ascii_case(&key)))
        {
            Some((_, listener)) => _ = self.apply(&listener, values.to_vec(), place),
            None => _ = self.outside(name("emit"), arguments.to_vec(), place),
        }
        Some(undefined())
    }

    fn declared_props(&mut self, declared: &Term, props: &Term) -> Vec<Term> {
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

    fn define_store(&mut self, options: &Term, place: Place) -> Term {
        let store = self.new_instance(name("store"));
        if options.op == Op::Closure {
            let values = self.apply(options, vec![], place);
            self.adopt_members(&store, &values);
            let actions = entries(&values).into_iter().filter(|(_, value)| value.op == Op::Closure);
            actions.for_each(|(key, action)| self.expose(&key, action, place.file, false));
        } else {
            let state = self.initial(&get(options, "state"), vec![]);
            self.fill(&store, &state, FactKind::Store, place);
            self.add_functions(&store, &get(options, "actions"), &get(options, "getters"), place.file, false);
        }
        self.add_member(&store, "$patch", Member::Value(native("merge", [store.clone()])));
        store
    }

    pub(super) fn render_vue(&mut self, component: &Term, props: &Term) -> Term {
        let (layers, this, emit) =
            (layers(component), self.new_instance(name("this")), native("emit", [props.clone()]));
        let place = self.frameworks.rendering.last().map(|view| view.place).unwrap_or_default();
        self.frameworks.renders_once = true;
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
                "provide" if value.op == Op::Closure => self.expose(&key, value, place.file, true),
                _ => {}
            }
        }
        // `<script setup>` gives the template, which gives the tree.
        for _ in 0..2 {
            if render.op == Op::Closure {
                render = self.invoke(&render, Some(&this), vec![], place);
            }
        }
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

    fn unwrapped(&mut self, value: &Term) -> Term {
        if self.own_member(value, "value").is_some() { self.get(value, "value") } else { value.clone() }
    }

    /// The object and key that a name in a template stands for, unless it is a plain variable or a global.
    pub fn template_target(&mut self, name: &'s Code) -> Option<(Term, &'s str)> {
        if name.kind == Kind::Local {
            let value = self.evaluate(name);
            return self.own_member(&value, "value").map(|_| (value, "value"));
        }
        let this = self.this();
        if self.own_member(&this, &name.text).is_some() || name.text.starts_with('$') {
            return Some((this, &name.text));
        }
        let is_global = name.text.starts_with(char::is_uppercase)
            || name.text.starts_with("parse")
            || matches!(&*name.text, "isNaN" | "console");
        (!is_global).then(|| (self.get(&this, "$props"), &*name.text))
    }

    pub fn in_template(&mut self, name: &'s Code) -> Term {
        match self.template_target(name) {
            Some((object, key)) => self.get(&object, key),
            None => self.evaluate(name),
        }
    }

    pub fn tag_in_template(&mut self, name: &'s Code) -> Term {
        if name.text.starts_with('$') { string(&name.text) } else { self.in_template(name) }
    }

    /// Takes the root and the router from `createApp(App).use(router)`.
    pub(super) fn mount_vue(&mut self, mut app: &Term) {
        while let Some(inner) = app.args.first().and_then(|callee| callee.args.first()).filter(|it| it.op == Op::Call) {
            app = inner;
        }
        let root = self.element(&argument(&app.args, 1), &argument(&app.args, 2), Vec::new(), app.place);
        self.frameworks.mounted.push(root);
    }
}
