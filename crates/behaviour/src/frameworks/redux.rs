//! Redux Toolkit. Each slice is a fact, and a dispatch runs the reducers that take its action.

use super::{argument, entries, native};
use crate::machine::{FactKind, Machine};
use crate::term::*;

#[derive(Default)]
pub struct Store {
    /// The root of the state, once the store has been looked for.
    state: Option<Term>,
    /// Each with the type that it takes, or else a matcher or nothing.
    reducers: Vec<(Term, Term)>,
}

pub fn member_of(object: &Term, key: &str) -> Option<Term> {
    match (&*object.text, &*object.args, key) {
        ("action", [kind, _], "type") => Some(kind.clone()),
        ("thunk", [kind, _], "pending" | "fulfilled" | "rejected") => {
            Some(native("action", [stage(kind, key), undefined()]))
        }
        _ => None,
    }
}

fn stage(kind: &Term, stage: &str) -> Term {
    concat([kind.clone(), string("/"), string(stage)])
}

fn action(kind: Term, payload: Term) -> Term {
    object([property("type", kind), property("payload", payload)])
}

fn tools() -> [Term; 2] {
    [native("send", []), native("root state", [])]
}

impl Machine<'_> {
    pub(super) fn redux(&mut self, name: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let (first, second) = (argument(arguments, 0), argument(arguments, 1));
        Some(match name {
            "createSlice" => self.create_slice(&first, place),
            "createReducer" => {
                let initial = self.initial(&first, vec![]);
                let fact = self.declare_fact(FactKind::Store, initial, place);
                self.as_owner(&fact.text, |machine| {
                    machine.apply(&second, vec![native("builder", [fact.clone()])], place)
                });
                native("reducer", [fact])
            }
            "createAction" => native("action", [first, second]),
            "createAsyncThunk" => {
                let thunk = native("thunk", [first, second]);
                let start =
                    Term::placed(Op::Native, "bound", [native("run", [thunk.clone()]), self::name("$input")], place);
                self.expose(&self.declared_name("thunk"), start, place.file, false);
                thunk
            }
            "combineReducers" => first,
            "configureStore" | "createStore" | "legacy_createStore" => {
                if self.frameworks.redux.state.as_ref().is_none_or(|state| state.op == Op::Name) {
                    let reducer = if name == "configureStore" { get(&first, "reducer") } else { first };
                    self.frameworks.redux.state = Some(self.state_of("state", &reducer));
                }
                let [dispatch, state] = tools();
                object([spread(self::name("store")), property("dispatch", dispatch), property("getState", state)])
            }
            "useDispatch" => native("send", []),
            "useSelector" => {
                let state = self.root_state();
                self.apply(&first, vec![state], place)
            }
            "createSelector" => native(
                "selector",
                array(arguments.iter().map(|it| if it.op == Op::Array { spread(it.clone()) } else { it.clone() }))
                    .args
                    .to_vec(),
            ),
            _ => return None,
        })
    }

    fn create_slice(&mut self, options: &Term, place: Place) -> Term {
        let (slice, initial) = (get(options, "name"), self.initial(&get(options, "initialState"), vec![]));
        let fact = self.new_fact(slice.as_str().unwrap_or("slice"), FactKind::Store, initial, place);
        let mut actions = Vec::new();
        self.as_owner(&fact.text, |machine| {
            for (key, case) in entries(&get(options, "reducers")) {
                let (reducer, prepare) = if case.op == Op::Object {
                    (get(&case, "reducer"), get(&case, "prepare"))
                } else {
                    (case, undefined())
                };
                machine.add_reducer(&fact, stage(&slice, &key), &key, reducer);
                actions.push(property(&key, native("action", [stage(&slice, &key), prepare])));
            }
            let extra = get(options, "extraReducers");
            (extra.op == Op::Closure).then(|| machine.apply(&extra, vec![native("builder", [fact.clone()])], place));
        });
        let selector = |(key, select): (String, Term)| property(&key, native("slice selector", [fact.clone(), select]));
        let selectors = object(entries(&get(options, "selectors")).into_iter().map(selector).collect::<Vec<_>>());
        let parts = [
            ("name", slice),
            ("actions", object(actions)),
            ("selectors", selectors),
            ("reducer", native("reducer", [fact])),
        ];
        object(parts.map(|(key, value)| property(key, value)))
    }

    fn add_reducer(&mut self, fact: &Term, takes: Term, name: &str, reducer: Term) {
        let reduce = Term::placed(Op::Native, "reduce", [fact.clone(), reducer.clone()], reducer.place);
        self.expose(name, reduce.clone(), self.fact(fact).map_or(reducer.place.file, |it| it.home), false);
        self.frameworks.redux.reducers.push((takes, reduce));
    }

    pub(super) fn add_case(&mut self, builder: &Term, method: &str, arguments: &[Term]) -> Option<Term> {
        let fact = builder.args.first().filter(|_| builder.is(Op::Native, "builder"))?;
        let (reducer, first) = (arguments.last()?.clone(), &arguments[0]);
        let takes = match method {
            "addCase" => member_of(first, "type").unwrap_or_else(|| first.clone()),
            "addMatcher" => form("matcher", [first.clone()]),
            _ => form("matcher", [string("any other")]),
        };
        let name = takes.as_str().unwrap_or(method).to_owned();
        self.add_reducer(fact, takes, &name, reducer);
        Some(builder.clone())
    }

    fn state_of(&mut self, key: &str, reducer: &Term) -> Term {
        match reducer.op {
            Op::Native if &*reducer.text == "reducer" => reducer.args[0].clone(),
            Op::Object => object(
                entries(reducer)
                    .iter()
                    .map(|(key, inner)| property(key, self.state_of(key, inner)))
                    .collect::<Vec<_>>(),
            ),
            Op::Closure => {
                let initial = self.initial(reducer, vec![undefined(), action(string("@@init"), undefined())]);
                let fact = self.as_owner("", |machine| machine.new_fact(key, FactKind::Store, initial, reducer.place));
                self.as_owner(&fact.text, |machine| {
                    machine.add_reducer(&fact, undefined(), "reducer", reducer.clone())
                });
                fact
            }
            _ => get(&name("state"), key),
        }
    }

    fn root_state(&mut self) -> Term {
        if self.frameworks.redux.state.is_none() {
            self.frameworks.redux.state = Some(name("state"));
            if let Some((file, call)) = self.files.redux_store() {
                self.at_top_of(file, call);
            }
        }
        self.frameworks.redux.state.clone().unwrap_or_else(undefined)
    }

    fn send(&mut self, sent: &Term, place: Place) -> Term {
        self.root_state();
        match sent.op {
            Op::If => self.each_case(sent.cases(), |machine, sent| machine.send(&sent, place)),
            Op::Closure | Op::Native => self.apply(sent, tools().to_vec(), place),
            _ => {
                let (kind, steps) = (get(sent, "type"), self.run.steps.len());
                for (takes, reduce) in self.frameworks.redux.reducers.clone().iter().filter(|_| kind.op == Op::String) {
                    let applies = match takes.op {
                        Op::Form => truthy(&form("matches", [takes.args[0].clone(), kind.clone()])),
                        _ => boolean(takes.is_nullish() || *takes == kind),
                    };
                    self.branch(&applies, |machine, applies| {
                        if applies { machine.apply(reduce, vec![sent.clone()], place) } else { undefined() }
                    });
                }
                if self.run.steps.len() == steps {
                    self.emit(Op::Do, "dispatch", [sent.clone()], place);
                }
                undefined()
            }
        }
    }

    /// Runs what `createAsyncThunk` made, with the actions that it sends before and after.
    fn run_thunk(&mut self, kind: &Term, work: &Term, input: Term, place: Place) -> Term {
        let [dispatch, state] = tools();
        let api = [("dispatch", dispatch), ("getState", state), ("rejectWithValue", native("reject", []))];
        let api = object([spread(name("thunk"))].into_iter().chain(api.map(|(key, value)| property(key, value))));
        let meta = property("meta", object([property("arg", input.clone())]));
        let send = |machine: &mut Self, name: &str, payload: Term, error: Term| {
            let sent = object([spread(action(stage(kind, name), payload)), meta.clone(), property("error", error)]);
            machine.send(&sent, place)
        };
        self.emit(Op::Begin, "", [], place);
        send(self, "pending", undefined(), undefined());
        let (value, fails, error) = self.catching(|machine| {
            let value = machine.apply(work, vec![input, api], place);
            machine.wait(&value, place)
        });
        let outcome = choose(&fails, &form("failed", []), &value);
        self.each_case(outcome.cases(), |machine, outcome| match &*outcome.text {
            "failed" if outcome.op == Op::Form => send(machine, "rejected", undefined(), error.clone()),
            "rejected" if outcome.op == Op::Form => send(machine, "rejected", outcome.args[0].clone(), name("$error")),
            _ => send(machine, "fulfilled", outcome, undefined()),
        });
        self.promise(form("outcome", [kind.clone()]), boolean(false), undefined(), place)
    }

    pub(super) fn redux_native(&mut self, function: &Term, arguments: &[Term], place: Place) -> Option<Term> {
        let first = argument(arguments, 0);
        Some(match (&*function.text, &*function.args) {
            ("send", []) => self.send(&first, place),
            ("root state", []) => self.root_state(),
            ("reject", []) => form("rejected", [first]),
            ("action", [kind, prepare]) if prepare.is_nullish() => action(kind.clone(), first),
            ("action", [kind, prepare]) => {
                object([spread(self.apply(prepare, arguments.to_vec(), place)), property("type", kind.clone())])
            }
            ("thunk", _) => native("bound", [native("run", [function.clone()]), first]),
            ("run", [thunk]) => self.run_thunk(&thunk.args[0], &thunk.args[1], first, place),
            ("slice selector", [fact, select]) => {
                self.apply(select, [fact].into_iter().chain(arguments.iter().skip(1)).cloned().collect(), place)
            }
            ("selector", [inputs @ .., combine]) => {
                let values = inputs.iter().map(|input| self.apply(input, arguments.to_vec(), place)).collect();
                self.apply(combine, values, place)
            }
            // The fact stands for the draft, so what the reducer assigns to it is a write.
            ("reduce", [fact, reducer]) => {
                let next = self.apply(reducer, vec![fact.clone(), first], place);
                let next = next
                    .map(&mut |leaf| if leaf.is_nullish() && *leaf != null() { fact.clone() } else { leaf.clone() });
                self.write_if_new(fact, fact, &next, place);
                undefined()
            }
            _ => return None,
        })
    }
}
