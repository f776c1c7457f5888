//! The functions of Vue and Pinia, and the names in a template.

use super::signals::TRACKS;
use super::vue_options::layers;
use super::{argument, entries, native};
use crate::machine::{FactKind, Machine, Member, is_among};
use crate::syntax::{COMPONENT, Code, Kind};
use crate::term::*;

pub const HOOKS: [&str; 13] = [
    "beforeCreate",
    "created",
    "beforeMount",
    "mounted",
    "beforeUpdate",
    "updated",
    "beforeUnmount",
    "unmounted",
    "beforeDestroy",
    "destroyed",
    "activated",
    "deactivated",
    "errorCaptured",
];
pub const LIFECYCLE: &str = "at that stage of its life";

const IMPORTED: &str = "ref shallowRef reactive computed watch watchEffect defineStore storeToRefs onMounted \
    onBeforeMount onUnmounted onBeforeUnmount";

pub fn renders(component: &Term) -> bool {
    let shows = |key| !get(&component.args[0], key).is_nullish();
    &*component.text == "component"
        && (!component.args[1].is_nullish() || ["render", "setup", "template"].into_iter().any(shows))
}

impl<'s> Machine<'s> {
    pub(super) fn vue(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let (first, second) = (argument(arguments, 0), argument(arguments, 1));
        let is_hook =
            name.strip_prefix("on").is_some_and(|stage| HOOKS.iter().any(|hook| hook.eq_ignore_ascii_case(stage)));
        // A composable runs once. So does a component, all but its template.
        self.frameworks.renders_once = true;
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
            // A file with no template may export a function, or anything else.
            if layers(&first).is_empty() && argument(arguments, 1).is_nullish() {
                return Some(first);
            }
            return Some(native(
                "component",
                [layers(&first).pop().unwrap_or_else(|| object([])), argument(arguments, 1)],
            ));
        }
        // Nuxt, and a plugin for Vite, import these of their own accord.
        if is_among(IMPORTED, name) {
            return self.vue(name, arguments, place);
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
