//! The facts, requests and stores that a handler or a view touches.

use crate::machine::Machine;
use crate::syntax::MUTATORS;
use crate::term::*;

#[derive(Clone, Debug, Default)]
pub struct Wiring {
    /// Facts, each by its home and its name.
    pub reads: Vec<(u32, String)>,
    pub writes: Vec<(u32, String)>,
    /// Methods and URLs, with `*` for what is not known.
    pub requests: Vec<(String, String)>,
    /// The tables and keys of storage that it names.
    pub stores: Vec<String>,
    /// For a route: its router, and the one that it mounts.
    pub router: Option<(Place, Option<Place>)>,
}

/// A URL, with `*` for each part that is not known.
fn pattern(url: &Term) -> String {
    match url.op {
        Op::String => url.text.to_string(),
        Op::Concat => url.args.iter().map(pattern).collect(),
        _ => "*".to_owned(),
    }
}

impl Wiring {
    /// What a term touches, apart from the handlers in it.
    pub fn of(machine: &Machine, term: &Term) -> Self {
        let (mut wiring, mut pending) = (Self::default(), vec![term]);
        let key = |term: &Term| machine.fact(term).map(|fact| (fact.home, term.text.to_string()));
        while let Some(term) = pending.pop() {
            term.visit(&mut |term| {
                match (term.op, &*term.args) {
                    (Op::Fact, _) => wiring.reads.extend(key(term)),
                    (Op::Write, [target, value]) => {
                        wiring.writes.extend(key(target.root()));
                        pending.push(value);
                        return target.root().op != Op::Fact;
                    }
                    (Op::Do | Op::Await, [call]) if call.op == Op::Call => {
                        wiring
                            .writes
                            .extend(key(call.args[0].root()).filter(|_| MUTATORS.contains(&call.callee_name())));
                        call.args.get(1).inspect(|first| wiring.add_effect(&term.text, call, first));
                    }
                    _ => {}
                }
                term.op != Op::Handler && term.has(HAS_FACT | HAS_EFFECT)
            });
        }
        for facts in [&mut wiring.reads, &mut wiring.writes] {
            facts.sort();
            facts.dedup();
        }
        wiring
    }

    fn add_effect(&mut self, effect: &str, call: &Term, first: &Term) {
        match effect {
            "request" => {
                let given = call.args.get(2).map(|options| get(options, "method")).filter(|it| it.op == Op::String);
                let named = Some(call.callee_name()).filter(|it| matches!(*it, "post" | "put" | "patch" | "delete"));
                let request =
                    (named.or(given.as_ref().and_then(Term::as_str)).unwrap_or("GET").to_uppercase(), pattern(first));
                self.requests.extend((!self.requests.contains(&request)).then_some(request));
            }
            "storage" => self.stores.push(format!("{} {}", call.args[0].root().text, pattern(first))),
            "sql" => {
                let text = pattern(if first.op == Op::Form { first.args.first().unwrap_or(first) } else { first })
                    .to_lowercase();
                let words: Vec<_> = text
                    .split(|it: char| it.is_whitespace() || "),;".contains(it))
                    .filter(|it| !it.is_empty())
                    .collect();
                let table = |pair: &[&str]| match pair[0] {
                    "into" => pair[1].split('(').next().map(str::to_owned),
                    // With a bracket it is a query or a function.
                    "from" | "update" | "join" if pair[1] != "set" && !pair[1].contains('(') => {
                        Some(pair[1].to_owned())
                    }
                    _ => None,
                };
                self.stores.extend(words.windows(2).filter_map(table).map(|name| format!("table {name}")));
            }
            _ => {}
        }
    }
}
