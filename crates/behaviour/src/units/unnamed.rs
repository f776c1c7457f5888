//! Declarations that nothing in the project names. A framework may call one by its name, or another project may.

use greenroom_protocol::EntryKind;

use super::{Inputs, Settled, Unit, Wiring};
use crate::hazards;
use crate::machine::{Role, is_among};
use crate::syntax::Symbol;
use crate::term::*;

/// The first line of an entry that may be no part of the app. A change to it shows, but its coming and going do not,
/// since a helper does both whenever its last use goes or its first one comes.
pub const UNREACHED: &str = "nothing in the project uses this";

const CALLED_BY_NAME: &str = "loader action clientLoader clientAction middleware proxy getServerSideProps \
    getStaticProps getStaticPaths generateMetadata generateStaticParams";

impl Unit {
    pub fn of_unnamed(inputs: Inputs, file: u32, symbol: Symbol) -> Self {
        let (mut unit, mut machine, own) = (Self::default(), inputs.machine(file), inputs.files.get(file));
        let Some(declared) = own.source.declared().into_iter().find(|it| it.symbol == symbol) else { return unit };
        let (owner, place) = (&*declared.text, Place { file, at: declared.at });
        let value = machine.top_level(file, symbol);
        let is_function = machine.is_function(&value) && value.op == Op::Closure;
        let is_exported = own.source.exports.values().any(|it| *it == symbol);
        // Stores and routers are described where they are made. What is only declared does nothing.
        let is_described =
            matches!(value.op, Op::Fact | Op::Native | Op::View) || value.origin().is(Op::Form, "router");
        if is_described || !(is_exported || matches!(value.op, Op::Call | Op::New)) {
            unit.absorb(machine);
            return unit;
        }
        let is_served = own.source.exports.get("default") == Some(&symbol)
            && own.path.split(['/', '.']).any(|word| is_among("api middleware", word))
            && matches!(value.op, Op::Closure | Op::Call);
        let is_called = is_served || is_among(CALLED_BY_NAME, owner);

        // It owns the state and the effects that it declares, as a view would.
        machine.frameworks.exposed.clear();
        machine.frameworks.rendering.push(Term::placed(Op::View, owner, [], place));
        let (handler, rest) = machine.as_owner(owner, |machine| {
            let function = if is_function { value } else { Term::new(Op::Native, "get", [value]) };
            let handler = machine.handler(&function, Role::Action).args.to_vec();
            (
                Term::placed(Op::Handler, owner, handler, place),
                Settled::new(machine, &undefined(), &[], |it| it.is_of_view),
            )
        });
        let main = Settled::alone(handler);
        machine.hazards.clear();
        is_called.then(|| hazards::in_handlers(&mut machine, &main));
        unit.entries = main.entries(&mut machine, "", owner, file).0;
        unit.entries.extend(rest.entries(&mut machine, owner, owner, file).0);
        let names = Default::default();
        let mut printer = Printer::new(owner, &names);
        unit.entries.extend(machine.facts.iter().filter(|it| it.view == Some(place)).map(|it| it.entry(&mut printer)));
        for entry in unit.entries.iter_mut().filter(|_| !is_called) {
            (entry.wiring, entry.is_reached) = (Wiring::default(), false);
            if entry.kind == EntryKind::Handler && entry.place == place {
                entry.text.insert_str(0, &format!("  {UNREACHED}\n"));
            }
        }
        unit.absorb(machine);
        unit
    }
}
