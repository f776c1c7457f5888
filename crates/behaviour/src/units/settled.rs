//! All that a machine has gathered, settled: a tree, the steps that made it, and its handlers with their names.

use greenroom_protocol::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Wiring};
use crate::frameworks::Effect;
use crate::machine::{Machine, Role};
use crate::states::label_of;
use crate::syntax::MUTATORS;
use crate::term::*;

pub struct Settled {
    pub tree: Term,
    pub steps: Vec<Step>,
    /// Each with a handler as its function.
    pub effects: Vec<Effect>,
    /// The handlers that nothing here calls: routes, actions and public methods.
    pub others: Vec<Term>,
}

impl Settled {
    pub fn new(machine: &mut Machine, tree: &Term, steps: &[Step], keeps: fn(&Effect) -> bool) -> Self {
        let in_tree = if steps.is_empty() { FxHashSet::default() } else { tree.hashes() };
        // A call that the tree holds needs no step, unless it changes something.
        let shown = |step: &&Step| {
            let call = step.action.args.first().filter(|_| step.action.is(Op::Do, "call"));
            call.is_none_or(|call| MUTATORS.contains(&call.callee_name()) || !in_tree.contains(&call.hash))
        };
        let steps = machine.settle_steps(&steps.iter().filter(shown).cloned().collect::<Vec<_>>(), false);
        let mut settled = Self { tree: machine.settle(tree), steps, effects: Vec::new(), others: Vec::new() };
        // A function that is settled may be a component, with effects of its own.
        while !machine.frameworks.effects.is_empty() {
            for effect in std::mem::take(&mut machine.frameworks.effects).into_iter().filter(keeps) {
                let function = match effect.function.has(UNSETTLED) && effect.function.op != Op::Call {
                    true => machine.handler(&effect.function, Role::Effect),
                    false => machine.handler(&Term::new(Op::Native, "bound", [effect.function.clone()]), Role::Effect),
                };
                let triggers = effect.triggers.iter().map(|it| machine.settle_trigger(it)).collect();
                settled.effects.push(Effect { function, triggers, mounted: machine.settle(&effect.mounted), ..effect });
            }
        }
        for index in 0..machine.facts.len() {
            machine.facts[index].initial = machine.settle(&machine.facts[index].initial.clone());
            machine.facts[index].mounted = machine.settle(&machine.facts[index].mounted.clone());
        }
        settled
    }

    /// One handler, with no tree around it.
    pub fn alone(handler: Term) -> Self {
        Self { tree: undefined(), steps: Vec::new(), effects: Vec::new(), others: vec![handler] }
    }

    pub fn roots(&self) -> impl Iterator<Item = &Term> {
        let effects = self.effects.iter().flat_map(|effect| effect.triggers.iter().chain(&effect.function.args));
        [&self.tree]
            .into_iter()
            .chain(self.steps.iter().flat_map(|it| [&it.guard, &it.action]))
            .chain(effects)
            .chain(&self.others)
    }

    /// Each handler once, in the order of the source, with a name for those that have none.
    pub fn handlers(&self) -> Vec<(Term, String)> {
        let mut found = Vec::<(Term, String)>::new();
        let mut add = |handler: &Term, name: String| match found.iter_mut().find(|(known, _)| known == handler) {
            Some(known) if known.0.text.is_empty() && !handler.text.is_empty() => {
                *known = (handler.clone(), handler.text.to_string())
            }
            Some(_) => {}
            None => {
                found.push((handler.clone(), if handler.text.is_empty() { name } else { handler.text.to_string() }))
            }
        };
        Term::new(Op::Array, "", self.roots().cloned()).visit(&mut |term| {
            if term.op == Op::Handler {
                add(term, "handler".to_owned());
            }
            let props = match term.op {
                Op::Element => &term.args[1],
                _ => term,
            };
            for entry in props
                .args
                .iter()
                .filter(|entry| props.op == Op::Object && entry.op == Op::Property && entry.has(HAS_HANDLER))
            {
                let key = entry.args[0].text.split('.').next().unwrap_or_default();
                let event = key
                    .strip_prefix("on")
                    .filter(|_| is_event(key))
                    .map_or(key.to_owned(), |it| it.trim_start_matches(':').to_lowercase());
                let label = (term.op == Op::Element).then(|| label_of(term)).flatten();
                let name = label.map_or(event.clone(), |label| format!("{event} {}", quoted(&label)));
                entry.args[1].visit(&mut |it| {
                    (it.op == Op::Handler).then(|| add(it, name.clone()));
                    matches!(it.op, Op::If | Op::Call)
                });
            }
            term.has(HAS_HANDLER)
        });
        found.sort_by_key(|(handler, _)| (handler.place.at, handler.hash));
        found
    }

    /// Names the handlers, and gives their entries. `within` is the owner whose facts go by their short names.
    pub fn entries(
        &self,
        machine: &mut Machine,
        owner: &str,
        within: &str,
        home: u32,
    ) -> (Vec<Entry>, FxHashMap<u64, String>) {
        let mut full = |name: &str| {
            machine.names.fresh(
                EntryKind::Handler,
                home,
                &if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") },
            )
        };
        let handlers: Vec<_> =
            self.handlers().into_iter().map(|(handler, name)| (handler, full(&name), None)).collect();
        let effects: Vec<_> = self.effects.iter().map(|it| (it.function.clone(), full(&it.name), Some(it))).collect();
        let short =
            |name: &str| name.strip_prefix(owner).and_then(|it| it.strip_prefix('.')).unwrap_or(name).to_owned();
        let names = handlers.iter().map(|(handler, name, _)| (handler.hash, short(name))).collect();
        let mut printer = Printer::new(within, &names);
        let mut entries = Vec::new();
        for (handler, name, effect) in handlers.into_iter().chain(effects) {
            let lambda = &handler.args[0];
            let lines = printer.entry(|printer| {
                let mut lines = Vec::new();
                if let Some(Effect { timing, triggers, mounted, .. }) = effect {
                    let mut triggers: Vec<_> = triggers.iter().map(|it| printer.print(it)).collect();
                    triggers.sort();
                    let condition =
                        if mounted.is_true() { String::new() } else { format!(", if {}", printer.print(mounted)) };
                    lines.push(format!("runs {timing} {}", triggers.join(", ")).trim_end().to_owned() + &condition);
                }
                lines.extend(if lambda.op == Op::Lambda {
                    printer.paths(lambda)
                } else {
                    vec![printer.print(lambda).to_string()]
                });
                lines
            });
            let place = Some(effect.map_or(handler.place, |it| it.place)).filter(|it| *it != Place::default());
            let place = place.unwrap_or(Place { file: home, at: 0 });
            let entry = Entry::new(EntryKind::Handler, &name, &lines, Some(home), place);
            entries.push(Entry { is_opaque: lambda.has(HAS_OPAQUE), wiring: Wiring::of(machine, lambda), ..entry });
        }
        (entries, names)
    }
}
