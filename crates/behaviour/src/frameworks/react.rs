//! The hooks of React and Preact.

use super::{argument, entries, native};
use crate::machine::{FactKind, Machine};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// Attributes of which only the truth matters.
const FLAGS: [&str; 7] = ["disabled", "hidden", "required", "readOnly", "multiple", "open", "autoFocus"];

pub fn with_flags(props: &Term) -> Term {
    let flag = |entry: &Term| match entry.args[0].as_str().filter(|_| entry.op == Op::Property) {
        Some(key) if FLAGS.contains(&key) && entry.args[1].op != Op::String => property(key, truthy(&entry.args[1])),
        _ => entry.clone(),
    };
    props.with_args(props.args.iter().map(flag).collect())
}

pub fn with_defaults(props: &Term, defaults: Option<&Term>) -> Term {
    let Some(defaults) = defaults else { return props.clone() };
    let filled =
        entries(defaults).into_iter().map(|(key, default)| property(&key, or_default(&get(props, &key), &default)));
    object([spread(props.clone())].into_iter().chain(filled))
}

/// The name of the context that an element gives a value to, if it looks as if it does.
pub fn provided(code: &Code) -> Option<&str> {
    let tag = code.parts.first().filter(|_| code.kind == Kind::Element)?;
    match &*tag.parts {
        [context, key] if &*key.text == "Provider" => Some(&context.text),
        _ => Some(&*tag.text).filter(|name| name.ends_with("Context") || name.ends_with("Ctx")),
    }
}

/// Whether an element could be a provider, whatever it is called.
pub fn is_provider(code: &Code) -> bool {
    code.kind == Kind::Element
        && code.parts[0].kind != Kind::String
        && code.parts[1].parts.iter().any(|it| &*it.parts[0].text == "value")
}

impl<'s> Machine<'s> {
    pub(super) fn react(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let (first, second) = (argument(arguments, 0), argument(arguments, 1));
        Some(match name {
            "useState" => {
                let initial = self.initial(&first, vec![]);
                let fact = self.declare_fact(FactKind::State, initial, place);
                array([fact.clone(), native("set", [fact])])
            }
            "useReducer" => {
                let initial = arguments.get(2).map_or(second.clone(), |init| self.initial(init, vec![second]));
                let fact = self.declare_fact(FactKind::State, initial, place);
                array([fact.clone(), native("dispatch", [fact, first])])
            }
            "useRef" | "createRef" => self.cell("current", FactKind::Ref, first, place),
            "useCallback" | "useMemo" => {
                self.note_stale(&first, &second, place);
                if name == "useMemo" { self.memoised(&first, place) } else { first }
            }
            "useEffect" | "useLayoutEffect" | "useInsertionEffect" => {
                let (timing, triggers) = match second.op {
                    _ if second.is_nullish() => ("after each render", Vec::new()),
                    Op::Array if second.args.is_empty() => ("after the first render", Vec::new()),
                    Op::Array => ("after a change of", second.args.to_vec()),
                    _ => ("after a change of", vec![spread(second)]),
                };
                let own = self.closure_of(&first).map(|it| &*it.code.text).filter(|it| !it.is_empty());
                self.add_effect(own.unwrap_or("effect"), first, timing, triggers, place)
            }
            "useSyncExternalStore" if second.op == Op::Closure => {
                let subscribe = native("bound", [first, self::name("render")]);
                self.add_effect("subscribe", subscribe, "after the first render", Vec::new(), place);
                self.apply(&second, vec![], place)
            }
            "createContext" => self.declare_fact(FactKind::Context, first, place),
            "useContext" | "use" if first.op == Op::Fact => self.context(&first),
            "memo" | "forwardRef" | "useEffectEvent" | "useDeferredValue" if arguments.len() == 1 => first,
            "startTransition" | "flushSync" => self.apply(&first, vec![], place),
            "useTransition" => {
                array([form("transition under way", []), Term::leaf(Op::Import, "react#startTransition")])
            }
            "lazy" => self.lazy(&first),
            "createElement" | "h" => self.element(&first, &second, arguments.iter().skip(2).cloned().collect(), place),
            "render" | "hydrate" | "hydrateRoot" if arguments.len() > 1 => {
                self.frameworks.mounted.push(if name == "hydrateRoot" { second } else { first });
                undefined()
            }
            _ => return None,
        })
    }

    /// What a memo does happens once for its inputs, so it is not held against each render.
    fn memoised(&mut self, function: &Term, place: Place) -> Term {
        let steps = self.run.steps.len();
        let value = self.apply(function, vec![], place);
        for step in &mut self.run.steps[steps..] {
            if !step.action.is(Op::Do, "call")
                && !step.action.is(Op::Write, "batched")
                && matches!(step.action.op, Op::Do | Op::Write)
            {
                step.action = step.action.once();
            }
        }
        value
    }

    /// The component behind `() => import("./Page")`.
    pub(super) fn lazy(&mut self, load: &Term) -> Term {
        let loaded = self.initial(load, vec![]);
        match loaded.args.first().filter(|_| loaded.op == Op::Promise) {
            Some(module) if module.op == Op::View => module.clone(),
            Some(module) => self.get(module, "default"),
            None => form("lazy", [loaded]),
        }
    }

    /// A memo changes nothing, unless it leaves out some state or prop that it reads, and so keeps an old value.
    fn note_stale(&mut self, function: &Term, dependencies: &Term, place: Place) {
        let Some(closure) = self.closure_of(function).cloned().filter(|_| dependencies.op == Op::Array) else { return };
        let is_input =
            |term: &Term| term.op == Op::Fact || (term.op == Op::Member && term.args[0].is(Op::Name, "props"));
        let mut names = Vec::<&Code>::new();
        closure.code.walk(&mut |code| names.extend((code.kind == Kind::Local).then_some(code)));
        let mut stale = Vec::new();
        for value in names.iter().filter_map(|name| self.captured(&closure, name.symbol)) {
            let is_listed = dependencies.args.iter().any(|listed| listed.contains(&value));
            if !value.has(UNSETTLED) && value.any(is_input) && !is_listed && !stale.contains(&value) {
                let mut inputs = Vec::new();
                value.visit(&mut |term| {
                    inputs.extend(is_input(term).then_some(term));
                    true
                });
                stale.extend(inputs.iter().any(|input| !dependencies.contains(input)).then_some(value.clone()));
            }
        }
        stale.into_iter().for_each(|value| self.emit(Op::Do, "memoise without", [value], place));
    }

    /// The value of the nearest provider. With none in sight, it is that of the app's only provider.
    pub(super) fn context(&mut self, context: &Term) -> Term {
        if let Some((_, value)) = self.frameworks.contexts.iter().rev().find(|(known, _)| known == context) {
            return value.clone();
        }
        self.frameworks.contexts.push((context.clone(), context.clone()));
        let index = self.frameworks.contexts.len() - 1;
        let provided = self.provided(context).unwrap_or_else(|| context.clone());
        // Another provider could give other constants, so only what is made of facts and functions is taken.
        let is_live = |value: &Term| value.has(HAS_FACT | UNSETTLED);
        let value = match provided.op {
            Op::Object => {
                let live = entries(&provided).into_iter().filter(|(_, value)| is_live(value));
                object([spread(context.clone())].into_iter().chain(live.map(|(key, value)| property(&key, value))))
            }
            _ if is_live(&provided) => provided,
            _ => context.clone(),
        };
        self.frameworks.contexts[index].1 = value.clone();
        value
    }

    fn provided(&mut self, context: &Term) -> Option<Term> {
        let place = self.fact(context)?.place;
        let own = &self.files.get(place.file).source;
        let declaration = own.body.iter().find(|it| it.kind == Kind::Declare && it.parts[1].at == place.at);
        let file = declaration.and_then(|it| self.files.provider(&it.parts[0].text)).unwrap_or(place.file);
        self.read.insert(file);
        let source = &self.files.get(file).source;
        let mut values = Vec::new();
        for declaration in
            source.body.iter().filter(|code| code.kind == Kind::Declare && code.find(&is_provider).is_some())
        {
            let view = self.top_level(file, declaration.parts[0].symbol);
            if view.op != Op::View || self.frameworks.rendering.contains(&view) {
                continue;
            }
            let before = (self.frameworks.effects.len(), self.frameworks.exposed.len(), self.hazards.len());
            let tree = self.apart(|machine| machine.render(&view, &name(&format!("{}.props", view.text)))).0;
            self.frameworks.effects.truncate(before.0);
            self.frameworks.exposed.truncate(before.1);
            self.hazards.truncate(before.2);
            tree.visit(&mut |term| {
                values
                    .extend((term.op == Op::Element && term.args[0] == *context).then(|| get(&term.args[1], "value")));
                term.has(HAS_ELEMENT)
            });
        }
        values.dedup();
        values.pop().filter(|_| values.is_empty())
    }

    pub(super) fn react_native(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let given = argument(arguments, 0);
        match (&*function.text, &*function.args) {
            ("set", [fact]) => {
                let new = |machine: &mut Self, given: Term| match given.op {
                    Op::Closure => machine.apply(&given, vec![machine.latest(fact)], place),
                    _ => given,
                };
                let value = if given.has(UNSETTLED) { self.each_case(given.cases(), new) } else { given };
                self.write(fact, value, place);
            }
            ("dispatch", [fact, reducer]) => {
                let state = self.latest(fact);
                let next = self.apply(reducer, vec![state.clone(), given], place);
                self.write_if_new(fact, &state, &next, place);
            }
            _ => return None,
        }
        Some(undefined())
    }

    /// A reducer that gives back its state has written nothing.
    pub(super) fn write_if_new(&mut self, fact: &Term, state: &Term, next: &Term, place: Place) {
        let is_new = next.map(&mut |leaf| boolean(leaf != state));
        self.branch(&is_new, |machine, is_new| {
            if is_new {
                machine.write(fact, next.narrowed(&machine.call.guard), place);
            }
            undefined()
        });
    }
}
