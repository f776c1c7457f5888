//! Mistakes that show in the model. Each rule reports only what it is sure of.

mod controls;
mod effects;
mod leaks;
mod renders;

pub use self::controls::{may_submit, ruled_out};
use crate::machine::Machine;
use crate::syntax::Source;
use crate::term::*;
use crate::units::Settled;

const WAIVER: &str = "greenroom-ignore";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    EndlessLoop,
    BusyWait,
    LongLoop,
    HoldsItself,
    /// Each of these has the name of the call, the fact or the control.
    Blocking(String),
    RequestInRender,
    WriteInRender(String),
    FeedsItself(String),
    NeverReleased(String),
    NeverOffered(String),
    DoesNothing(String),
    /// The same, unless the view at this place is shown inside a form.
    SubmitsNothing(String, Place),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Found {
    pub place: Place,
    pub hazard: Hazard,
}

impl Hazard {
    /// What is wrong, and what to try.
    pub fn words(&self) -> (String, &'static str) {
        match self {
            Self::EndlessLoop => ("this loop never ends".into(), "change what it tests, or leave it with `break`"),
            Self::BusyWait => ("this loop blocks while it waits for the clock".into(), "await a timer instead"),
            Self::LongLoop => {
                ("this loop blocks for a hundred million passes or more".into(), "move it to a worker, or split it up")
            }
            Self::HoldsItself => {
                ("this view always holds itself, so its render never ends".into(), "show it only under a test")
            }
            Self::Blocking(call) => (
                format!("`{call}` blocks everything else until it ends"),
                "use its asynchronous form, or do it once at start-up",
            ),
            Self::RequestInRender => {
                ("this request is sent again on each render".into(), "send it from an effect, a handler or a loader")
            }
            Self::WriteInRender(fact) => (
                format!("`{fact}` is written during render"),
                "write it in a handler or an effect; a handler is passed, as in `() => set(…)`, not called",
            ),
            Self::FeedsItself(fact) => (
                format!("this effect feeds itself: it writes a new `{fact}`, and that runs it again"),
                "take it out of the dependencies, or write only when something has changed",
            ),
            Self::NeverReleased(call) => (
                format!("what `{call}` starts is never released"),
                "stop it in a clean-up function, with the same id or listener",
            ),
            Self::NeverOffered(control) => (
                format!("no state offers {control}"),
                "no handler makes its guard hold; write the fact somewhere, or remove the control",
            ),
            Self::DoesNothing(control) | Self::SubmitsNothing(control, _) => {
                (format!("{control} does nothing"), "give it a handler that writes or calls something, or remove it")
            }
        }
    }
}

/// Whether a comment on the line, or alone on the one above it, waives what is found there.
pub fn is_waived(source: &Source, line: u32) -> bool {
    let waives = |text: &str| {
        text.split_once(WAIVER)
            .is_some_and(|(before, _)| ["//", "/*", "<!--"].iter().any(|it| before.trim_end().ends_with(it)))
    };
    let above = source.line(line - 1).trim_start();
    waives(source.line(line)) || (waives(above) && above.starts_with(['/', '{', '<']))
}

fn short_name(fact: &Term) -> String {
    fact.root().last_name().split('#').next().unwrap_or_default().to_owned()
}

pub fn in_view(machine: &mut Machine, settled: &Settled, view: Place) {
    in_handlers(machine, settled);
    let found = [
        renders::impure(machine, settled, view),
        effects::feeding(machine, settled),
        leaks::unreleased(machine, settled),
        controls::useless(machine, settled, view),
    ];
    machine.hazards.extend(found.into_iter().flatten());
}

/// Calls that hold up the event loop.
pub fn in_handlers(machine: &mut Machine, settled: &Settled) {
    let mut check = |term: &Term| {
        let call = term.args.first().filter(|_| term.is(Op::Do, "blocking"));
        machine
            .hazards
            .extend(call.map(|it| Found { place: it.place, hazard: Hazard::Blocking(it.callee_name().to_owned()) }));
        term.has(HAS_EFFECT) && !term.is_once()
    };
    let roots = settled.roots().filter(|root| !root.is(Op::Handler, "on import"));
    roots.for_each(|root| root.visit(&mut check));
}
