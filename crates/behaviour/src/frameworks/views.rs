//! Components and elements, as all frameworks have them.

use greenroom_protocol::EntryKind;

use super::{classes, is_hook, react, vue};
use crate::machine::Machine;
use crate::syntax::{Code, Kind};
use crate::term::*;

impl Machine<'_> {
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
            (_, Some(closure)) => (is_jsx && name.text.contains(char::is_lowercase)) || shows(closure.code),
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
        let tree = self.as_owner(&view.text, |machine| machine.run_component(view, props));
        self.frameworks.rendering.pop();
        tree
    }

    fn run_component(&mut self, view: &Term, props: &Term) -> Term {
        let (defaults, component) = (self.static_member(view.place, "defaultProps"), &view.args[0]);
        let renamed = self.names.props(view.place.file, &view.text);
        let props = match renamed.is_empty() {
            true => props.clone(),
            false => {
                let old = renamed.iter().map(|(new, old)| property(new, get(props, old)));
                object([spread(props.clone())].into_iter().chain(old))
            }
        };
        let props = react::with_defaults(&props, defaults.as_ref());
        match self.closure_of(component).map(|closure| closure.code.kind) {
            Some(Kind::Class) => self.render_class(component, &props),
            Some(_) => {
                let tree = self.apply(component, vec![props, name("ref")], view.place);
                // A component that is async runs once, on a server.
                self.frameworks.renders_once |= tree.op == Op::Promise;
                if tree.op == Op::Promise { self.wait(&tree, view.place) } else { tree }
            }
            None if component.is(Op::Native, "hook") => {
                let count = self.closure_of(&component.args[0]).map_or(0, |it| it.code.parts[0].parts.len());
                self.apply(&component.args[0], (1..=count).map(|it| name(&format!("$input{it}"))).collect(), view.place)
            }
            None if component.op == Op::Native => self.render_vue(component, &props),
            // What the entry mounts is a tree already.
            None if component.op == Op::Array => component.clone(),
            None => {
                let inner = component.args.iter().position(|it| it.op == Op::Closure).unwrap_or_default();
                let mut wrapper = component.args.to_vec();
                wrapper[inner] = self.apply(&component.args[inner], vec![props, name("ref")], view.place);
                component.with_args(wrapper)
            }
        }
    }

    /// A view's tree as if its code stood in the view that holds it, unless it would behave otherwise there.
    fn inlined(&mut self, view: &Term, props: &Term) -> Option<Term> {
        let owned = |machine: &Self| {
            let facts = machine.facts.iter().filter(|fact| fact.view == machine.owning_view().map(|it| it.place));
            facts.count() + machine.frameworks.effects.len()
        };
        let (before, contexts, key) = (owned(self), self.frameworks.contexts.len(), get(props, "key"));
        let lives_as_long = self.guard().is_true() && self.run.binders.is_empty() && self.run.enclosed == 0;
        let provides = self.source().find(react::is_provider).is_some();
        let tree = self.run_component(view, &without(props, &[string("key")]));
        // Its state and its contexts depend on where it stands. A page follows the verdict on the views in it.
        let differs = (owned(self) > before && !(lives_as_long && key.is_nullish()))
            || (provides && self.frameworks.contexts.len() > contexts);
        if differs && !self.frameworks.composition.routing.is_on {
            return None;
        }
        Some(tree.map(&mut |root| match (root.op, &*root.args) {
            (Op::Element, [tag, own]) if !key.is_nullish() => {
                root.with_args(vec![tag.clone(), object([spread(own.clone()), property("key", key.clone())])])
            }
            _ => root.clone(),
        }))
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
            Op::View
                if self.names.is_inlined(tag.place.file, &tag.text)
                    && let Some(tree) = self.inlined(tag, &props) =>
            {
                tree
            }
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
}
