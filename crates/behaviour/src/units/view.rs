//! One view on its own, with any props: its tree, its handlers, its facts and its hazards.

use greenroom_protocol::EntryKind;

use super::{Entry, Inputs, Settled, Unit, View, Wiring};
use crate::frameworks::is_hook;
use crate::hazards;
use crate::machine::{Machine, Role};
use crate::syntax::{Code, Kind};
use crate::term::*;

/// Starts a line that says which file a sub-view is from. Only a change of view, not a move, counts as a change.
pub const USES: &str = "uses ";

impl Unit {
    /// Says whether the name is that of a view.
    pub(super) fn add_view(&mut self, inputs: Inputs, file: u32, declared: &Code) -> bool {
        let is_hook = is_hook(&declared.text);
        if !is_hook && !declared.text.starts_with(char::is_uppercase) {
            return false;
        }
        let mut machine = inputs.machine(file);
        let (value, place) = (machine.declaration(file, declared.symbol), Place { file, at: declared.at });
        if value.op == Op::View && value.place == place {
            if !machine.names.is_inlined(file, &value.text) {
                self.describe(&mut machine, &value, inputs.is_for_book);
            }
        } else if machine
            .closure_of(&value)
            .is_some_and(|it| is_hook && it.code.kind == Kind::Function && it.place.file == file)
        {
            // A hook is part of the views that use it, but its hazards are its own.
            let view = Term::placed(Op::View, &declared.text, [Term::new(Op::Native, "hook", [value.clone()])], place);
            let (tree, steps) = machine.apart(|machine| machine.render(&view, &name("$input")));
            let settled = Settled::new(&mut machine, &tree, &steps, |it| it.is_of_view);
            hazards::in_view(&mut machine, &settled, place);
        }
        self.absorb(machine);
        value.op == Op::View && value.place == place
    }

    /// What a file mounts is a view of its own, since providers and routes stand there.
    pub(super) fn add_entry(&mut self, inputs: Inputs, file: u32) {
        let mut machine = inputs.machine(file);
        let root = machine.mounted_by(file);
        if let Some(place) = root.args.first().map(|first| Place { file, ..first.place }) {
            // The stores that it names have units of their own.
            machine.frameworks.exposed.clear();
            self.describe(&mut machine, &Term::placed(Op::View, "entry", [root], place), false);
            self.views.pop();
        }
        self.absorb(machine);
    }

    fn describe(&mut self, machine: &mut Machine, view: &Term, is_for_book: bool) {
        let (owner, place) = (&*view.text, view.place);
        let (tree, steps) = machine.apart(|machine| machine.render(view, &name("props")));
        // A component inside a function of this one has its facts declared only now.
        machine.frameworks.rendering.push(view.clone());
        let mut settled = machine.as_owner(owner, |machine| Settled::new(machine, &tree, &steps, |it| it.is_of_view));
        for method in std::mem::take(&mut machine.frameworks.exposed).into_iter().filter(|it| it.is_method) {
            if !machine.entered.contains(&method.function.place) && method.function.op == Op::Closure {
                let handler = machine.handler(&method.function, Role::Action);
                settled.others.push(Term::placed(Op::Handler, &method.name, handler.args.to_vec(), handler.place));
            }
        }
        hazards::in_view(machine, &settled, place);

        let (handlers, names) = settled.entries(machine, owner, owner, place.file);
        let mut printer = Printer::new(owner, &names);
        let steps = unshown(&settled);
        let mut lines = printer.entry(|printer| {
            let mut lines: Vec<_> =
                guarded(&steps).args.iter().map(|step| format!("on render, {}", printer.print(step))).collect();
            lines.dedup();
            printer.tree(&settled.tree, 0, &mut lines);
            lines
        });
        let holds = held_views(&Term::new(Op::Array, "", settled.roots().cloned()));
        let mut uses: Vec<_> = holds
            .iter()
            .map(|(view, _)| format!("{USES}{} in {}", view.text, machine.files.get(view.place.file).path))
            .collect();
        uses.sort();
        uses.dedup();
        lines.extend(uses);

        let rendered =
            Term::new(Op::Array, "", steps.iter().map(|step| step.action.clone()).chain([settled.tree.clone()]));
        let entry = Entry {
            wiring: Wiring::of(machine, &rendered),
            ..Entry::new(EntryKind::View, owner, &lines, Some(place.file), place)
        };
        let own = machine.facts.iter().filter(|fact| fact.view == Some(place));
        let facts: Vec<_> = own.map(|fact| fact.entry(&mut printer)).collect();
        self.entries
            .extend([entry].into_iter().chain(handlers).chain(facts).map(|entry| Entry { view: Some(place), ..entry }));

        let named = if is_for_book { machine.named_values(view) } else { Vec::new() };
        let is_derived = |value: &Term| {
            value.has(HAS_FACT | HAS_CHOICE) && !value.has(UNSETTLED | HAS_ELEMENT) && value.op != Op::Fact
        };
        let derivations =
            named.into_iter().filter(|(_, it)| is_derived(it)).map(|(name, it)| (name, printer.print(&it).to_string()));
        let holds = holds.into_iter().map(|(view, is_in_form)| (view.place, is_in_form)).collect();
        self.views.push(View { name: owner.to_owned(), place, holds, derivations: derivations.collect() });
    }
}

/// The steps of a render, but for plain calls that the tree, an effect or another step shows.
fn unshown(settled: &Settled) -> Vec<Step> {
    if settled.steps.is_empty() {
        return Vec::new();
    }
    let call =
        |step: &Step| Some(unlooped(&step.action)).filter(|it| it.is(Op::Do, "call")).map(|it| it.args[0].clone());
    let inside = |step: &Step| match call(step) {
        Some(call) => {
            call.args.iter().chain(step.action.args.first().filter(|_| step.action.op == Op::Each)).cloned().collect()
        }
        None => vec![step.action.clone()],
    };
    let effects = settled.effects.iter().map(|effect| effect.function.clone());
    let others = effects.chain([settled.tree.clone()]).chain(settled.steps.iter().flat_map(inside));
    let shown = Term::new(Op::Array, "", others).hashes();
    settled.steps.iter().filter(|step| call(step).is_none_or(|it| !shown.contains(&it.hash))).cloned().collect()
}

fn held_views(root: &Term) -> Vec<(Term, bool)> {
    let (mut found, mut forms) = (Vec::new(), Vec::new());
    root.visit(&mut |term| {
        found.extend((term.op == Op::View).then(|| (term.clone(), false)));
        forms.extend((term.op == Op::Element && hazards::may_submit(term)).then(|| &term.args[1]));
        true
    });
    Term::new(Op::Array, "", forms.into_iter().cloned()).visit(&mut |term| {
        found.extend((term.op == Op::View).then(|| (term.clone(), true)));
        true
    });
    found
}

impl crate::machine::Fact {
    pub fn entry(&self, printer: &mut Printer) -> Entry {
        let lines =
            printer.entry(|printer| vec![format!("{}, at first {}", self.kind.word(), printer.print(&self.initial))]);
        Entry::new(EntryKind::Fact, &self.term.text, &lines, Some(self.home), self.place)
    }
}
