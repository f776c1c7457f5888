//! Zustand's stores, whose `set` merges as a class component's `setState` does.

use super::{argument, entries, native};
use crate::machine::{FactKind, Machine};
use crate::term::*;

pub fn member_of(store: &Term, key: &str) -> Option<Term> {
    let state = store.args.first().filter(|_| &*store.text == "store")?.clone();
    match key {
        "getState" => Some(native("get state", [state])),
        "setState" => Some(native("merge", [state])),
        _ => Some(get(&self::name("store"), key)),
    }
}

impl Machine<'_> {
    pub(super) fn zustand(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let first = argument(arguments, 0);
        Some(match name {
            "create" | "createStore" | "createWithEqualityFn" | "zustand" if arguments.is_empty() => {
                Term::leaf(Op::Import, "zustand#create")
            }
            "create" | "createStore" | "createWithEqualityFn" | "zustand" => {
                let owner = self.declared_name("store");
                self.as_owner(&owner, |machine| machine.create_store(&first, place))
            }
            "useStore" => self.apply(&first, arguments.iter().skip(1).cloned().collect(), place),
            "useShallow" | "immer" | "devtools" | "subscribeWithSelector" => first,
            "persist" | "combine" => native(name, [first, argument(arguments, 1)]),
            _ => return None,
        })
    }

    fn create_store(&mut self, creator: &Term, place: Place) -> Term {
        let state = self.new_instance(name("store"));
        let store = native("store", [state.clone()]);
        let tools = vec![native("merge", [state.clone()]), native("get state", [state.clone()]), store.clone()];
        let values = self.apply(creator, tools, place);
        self.fill(&state, &values, FactKind::Store, place);
        for (key, function) in entries(&values).into_iter().filter(|(_, value)| value.op == Op::Closure) {
            self.expose(&key, function, place.file, false);
        }
        store
    }

    pub(super) fn zustand_native(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let first = argument(arguments, 0);
        Some(match (&*function.text, &*function.args) {
            ("store", [state]) if !first.is_nullish() => self.apply(&first, vec![state.clone()], place),
            ("store" | "get state", [state]) => state.clone(),
            ("persist", [creator, options]) => {
                let values = self.apply(creator, arguments.to_vec(), place);
                object([spread(values), property("persisted", form("options", [options.clone()]))])
            }
            ("combine", [values, creator]) => {
                object([spread(values.clone()), spread(self.apply(creator, arguments.to_vec(), place))])
            }
            _ => return None,
        })
    }
}
