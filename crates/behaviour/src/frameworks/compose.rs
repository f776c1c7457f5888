//! Composes a page: renders each view in place, with the props and contexts that it would get.

use super::entries;
use super::routers::Routing;
use crate::machine::Machine;
use crate::term::*;

/// How many views one page renders in place. The rest stand in it as boxes.
pub const MOST_VIEWS: usize = 400;

#[derive(Default)]
pub struct Composition {
    pub routing: Routing,
    /// The views that were rendered, each with the index of the one that holds it.
    pub views: Vec<(Term, Option<usize>)>,
    /// Those that were not, for the bound or because they hold themselves.
    pub unrendered: Vec<Term>,
    pub is_cut: bool,
    open: Vec<usize>,
    /// The props of the views being composed, whose slots they fill.
    slots: Vec<Term>,
}

impl Machine<'_> {
    pub fn compose(&mut self, tree: &Term) -> Term {
        match (tree.op, &*tree.args) {
            _ if !tree.has(HAS_ELEMENT) => tree.clone(),
            (Op::If, _) => self.each_case(tree.cases(), |machine, leaf| machine.compose(&leaf)),
            (Op::Element, [tag, props]) => self.compose_element(tree, tag, props),
            (Op::Per, [inner]) => {
                let index = tree.text.rsplit('[').next().unwrap_or_default().trim_end_matches(']').replace("item", "i");
                self.run.binders.push(index.into());
                let inner = self.compose(inner);
                self.run.binders.pop();
                tree.with_args(vec![inner])
            }
            (Op::Array | Op::Spread | Op::Call | Op::Form, args) => {
                tree.with_args(args.iter().map(|it| self.compose(it)).collect())
            }
            _ => tree.clone(),
        }
    }

    fn compose_element(&mut self, element: &Term, tag: &Term, props: &Term) -> Term {
        if let Some(tree) = self.route(tag, props) {
            return tree;
        }
        let children = props_of(element).1;
        match tag.op {
            Op::View if !tag.args.is_empty() => return self.compose_view(element, tag, props),
            Op::Fact => {
                self.frameworks.contexts.push((tag.clone(), get(props, "value")));
                let depth = self.frameworks.contexts.len() - 1;
                let tree = self.compose(&children);
                self.frameworks.contexts.remove(depth);
                return tree;
            }
            Op::Closure if self.frameworks.composition.open.len() < MOST_VIEWS => {
                self.frameworks.composition.open.extend(self.frameworks.composition.open.last().copied().or(Some(0)));
                let tree = self.apply(tag, vec![props.clone()], element.place);
                let tree = self.compose(&tree);
                self.frameworks.composition.open.pop();
                return tree;
            }
            Op::String if &*tag.text == "$slot" => return self.fill_slot(props, &children),
            _ => {}
        }
        if !children.has(HAS_ELEMENT) {
            return element.clone();
        }
        let props = object([spread(props.clone()), property("children", self.compose(&children))]);
        element.with_args(vec![tag.clone(), props])
    }

    fn compose_view(&mut self, element: &Term, view: &Term, props: &Term) -> Term {
        let composition = &mut self.frameworks.composition;
        let depth = composition
            .open
            .iter()
            .filter(|open| composition.views.get(**open).is_some_and(|it| it.0 == *view))
            .count();
        // A view may be around itself through its children, as a card in a card is, but not without end.
        let holds_itself =
            depth > 2 || (depth > 0 && !get(props, "children").has(HAS_ELEMENT) && props.has(HAS_CHOICE | HAS_FACT));
        if holds_itself || composition.views.len() >= MOST_VIEWS {
            composition.is_cut |= !holds_itself;
            composition.unrendered.push(view.clone());
            return element.clone();
        }
        composition.views.push((view.clone(), composition.open.last().copied()));
        composition.open.push(composition.views.len() - 1);
        composition.routing.view =
            composition.routing.view.or(composition.routing.is_innermost().then_some(view.place));
        composition.slots.push(props.clone());
        // A view that throws takes nothing else off the page, so it has a guard of its own.
        let outer = self.guard();
        let outer =
            (std::mem::replace(&mut self.run.outer, outer), std::mem::replace(&mut self.call.guard, boolean(true)));
        let tree = self.render(view, props);
        self.call.guard = boolean(true);
        let tree = self.compose(&tree);
        (self.run.outer, self.call.guard) = outer;
        self.frameworks.composition.open.pop();
        self.frameworks.composition.slots.pop();
        tree
    }

    /// What the parent of a Vue component gave for one of its slots, or else the slot's own content.
    fn fill_slot(&mut self, props: &Term, fallback: &Term) -> Term {
        let Some(given) = self.frameworks.composition.slots.pop() else { return self.compose(fallback) };
        let wanted = or_default(&get(props, "name"), &string("default"));
        let all = entries(&given).into_iter().find(|(key, _)| key == "children").map_or_else(undefined, |(_, it)| it);
        let mut pick = |child: &Term| {
            let is_fill = child.op == Op::Element && child.args[0].is(Op::String, "$fill");
            let (name, content) = if is_fill {
                (get(&child.args[1], "name"), props_of(child).1)
            } else {
                (string("default"), child.clone())
            };
            match content.op {
                _ if name != wanted => undefined(),
                Op::Closure => self.apply(&content, vec![props.clone()], content.place),
                _ => content,
            }
        };
        let picked = children(&all).into_iter().map(|(guard, child)| choose(&guard, &pick(&child), &undefined()));
        let content: Vec<_> = picked.filter(|it| !it.is_nullish()).collect();
        let tree = (!content.is_empty()).then(|| self.compose(&array(content)));
        self.frameworks.composition.slots.push(given);
        tree.unwrap_or_else(|| self.compose(fallback))
    }
}
