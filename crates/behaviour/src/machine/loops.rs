//! Loops, and the methods of arrays that take callbacks. A body is evaluated once, for any item and any pass.

use super::Machine;
use super::patterns::Use;
use super::scopes::is_made;
use crate::hazards::{Found, Hazard};
use crate::syntax::{Code, Kind, Symbol};
use crate::term::*;

const ITERATORS: [&str; 10] =
    ["map", "flatMap", "forEach", "filter", "find", "findLast", "findIndex", "findLastIndex", "some", "every"];
/// A list that is written out, such as a menu, is mapped item by item up to this length.
const MOST_UNROLLED: usize = 24;

/// A variable that one pass of a loop hands to the next.
struct Carried {
    frame: usize,
    symbol: Symbol,
    before: Term,
    stand_in: Term,
    loops: usize,
}

/// What the items of a list are called: `rows[i]` for those of `rows`, filtered or not.
fn item_name(list: &Term) -> String {
    match (list.op, &*list.args) {
        (Op::Call, [callee, ..]) if callee.op == Op::Member && !callee.args[0].is(Op::Name, "Object") => {
            item_name(&callee.args[0])
        }
        (Op::Member | Op::Name | Op::Fact, _) if !list.last_name().contains('[') => list.last_name().to_owned(),
        _ => String::new(),
    }
}

/// Whether a test counts from a small number up to a very large one.
fn is_far(test: &Term) -> bool {
    let is_counter = |it: &Term| it.is(Op::Form, "so far") && it.args[0].as_number().is_some_and(|first| first < 2.0);
    test.op == Op::Less && test.args.iter().any(is_counter) && test.args.iter().any(|it| it.as_number() >= Some(1e8))
}

pub fn primed(name: &str, count: usize) -> String {
    format!("{name}{}", "'".repeat(count))
}

impl<'s> Machine<'s> {
    /// Names an item and its index. No name is taken from a fact, which could be renamed.
    fn bind_item(&mut self, list: &Term) -> [Term; 2] {
        let base = Some(item_name(list)).filter(|name| !name.is_empty() && !list.has(HAS_FACT));
        let index = self.bind_name(|count| primed("$i", count));
        let item = base.map_or_else(|| index.replacen('i', "item", 1), |base| format!("{base}[{index}]"));
        [name(&item), name(&index)]
    }

    /// Gives a stand-in to each outer variable that the code changes, since any pass may be the one evaluated.
    fn carry(&mut self, code: &Code, from: usize) -> Vec<Carried> {
        let mut symbols = Vec::new();
        code.walk(&mut |code| {
            code.changes(&mut |name| {
                symbols.push((name.symbol, code.kind == Kind::Assign && code.parts[0].kind != Kind::Member))
            })
        });
        let mut carried = Vec::<Carried>::new();
        for (symbol, is_assigned) in symbols {
            let Some(frame) = self.frame_of(symbol, from).filter(|frame| self.frames[*frame].run == self.run.id) else {
                continue;
            };
            let (guard, depth) = (self.guard_in(frame), self.run.loops.len());
            let Some(slot) = self.frames[frame].slots.get_mut(&symbol) else { continue };
            if (is_assigned || is_made(&slot.value)) && !carried.iter().any(|it| it.symbol == symbol) {
                let (before, first) = (slot.value.clone(), slot.value.narrowed(&guard));
                let twins = carried.iter().filter(|it| it.stand_in.args[0] == first).count();
                slot.value = form("so far", [first].into_iter().chain((twins > 0).then(|| number(twins as f64 + 1.0))));
                let loops = std::mem::replace(&mut slot.loops, depth + 1);
                carried.push(Carried { frame, symbol, before, stand_in: slot.value.clone(), loops });
            }
        }
        carried
    }

    /// Evaluates one pass. `pass` gives the condition under which it stops the loop early.
    fn iterate(&mut self, header: Term, carried: Vec<Carried>, place: Place, pass: impl FnOnce(&mut Self) -> Term) {
        let (entry, steps) = (self.call.guard.clone(), self.run.steps.len());
        self.run.loops.push(header.clone());
        let stops = pass(self);
        let after = std::mem::replace(&mut self.call.guard, stops.clone());
        if self.run.steps.len() > steps || after != entry {
            self.emit(Op::Do, "loop", [form("break", [])], place);
        }
        self.run.loops.pop();
        self.call.guard = entry.clone();
        // A `return` or `throw` inside reads as "for some item", and this step says of which list.
        if after != entry || (carried.is_empty() && self.run.steps.len() == steps && header.is(Op::Form, "while")) {
            self.emit(Op::Do, "loop", [header.clone()], place);
        }
        let next = |it: &Carried| self.frames[it.frame].slots[&it.symbol].value.narrowed(&self.guard_in(it.frame));
        let passes: Vec<_> = carried.iter().map(|it| form("next", [it.stand_in.clone(), next(it)])).collect();
        let stops = (!stops.is_false()).then(|| form("until", [stops.narrowed(&entry)]));
        for (variable, own) in carried.iter().zip(&passes) {
            let mut needed = vec![header.clone(), own.clone()];
            needed.extend(stops.clone());
            while let Some(more) =
                passes.iter().find(|it| !needed.contains(it) && needed.iter().any(|known| known.contains(&it.args[0])))
            {
                needed.push(more.clone());
            }
            let value = form("after", [variable.stand_in.args[0].clone()].into_iter().chain(needed));
            let value = choose(&self.guard_in(variable.frame), &value, &variable.before);
            if let Some(slot) = self.frames[variable.frame].slots.get_mut(&variable.symbol) {
                (slot.value, slot.loops, slot.is_assigned) = (value, variable.loops, true);
            }
        }
        self.call.guard = after;
    }

    /// Evaluates a body and what follows each pass of it, and gives the condition of a `break`.
    fn body(&mut self, body: &'s Code, update: Option<&'s Code>) -> Term {
        let mark = self.call.jumps.len();
        self.evaluate(body);
        self.land(mark, |jump| jump.kind == Kind::Continue && jump.label.is_empty());
        update.map(|update| self.evaluate(update));
        // A jump to a label ends this loop too, and lands further out.
        let escapes = self.call.jumps[mark..].iter().filter(|jump| !jump.label.is_empty());
        let escapes = escapes.fold(boolean(false), |any, jump| or(&any, &jump.guard));
        or(&self.land(mark, |jump| jump.label.is_empty()), &escapes)
    }

    pub(super) fn repeat(&mut self, code: &'s Code) {
        let [test, update, body] = &*code.parts else { return };
        let (carried, place, entry) = (self.carry(code, self.call.frame), self.place(code), self.call.guard.clone());
        let steps = self.run.steps.len();
        let test = truthy(&self.evaluate(test));
        let stand_ins: Vec<_> = carried.iter().map(|it| it.stand_in.clone()).collect();
        let header =
            form("while", [test.clone()].into_iter().chain((&*code.text == "do").then(|| name("once at least"))));
        let mut hazard = None;
        self.iterate(header, carried, place, |machine| {
            let stops = machine.body(body, Some(update));
            let steps = || machine.run.steps[steps..].iter().map(|step| unlooped(&step.action));
            let exits = or(&stops, &and(&entry, &not(&machine.call.guard)));
            let is_clock =
                |term: &Term| term.callee_name() == "now" || (term.callee_name() == "Date" && term.args.len() == 1);
            let may_change = |it: &Term| it.op == Op::Call || (it.op == Op::Member && steps().next().is_some());
            let is_stuck = !test.any(|it| may_change(it) || stand_ins.contains(it))
                && !steps()
                    .any(|step| step.op == Op::Write && &*step.text != "batched" && test.contains(&step.args[0]));
            hazard = match () {
                _ if test.is_false() || steps().any(|step| step.op == Op::Await) => None,
                _ if test.any(is_clock) && steps().next().is_none() => Some(Hazard::BusyWait),
                _ if !exits.is_false() => None,
                _ if is_stuck => Some(Hazard::EndlessLoop),
                _ => test.any(is_far).then_some(Hazard::LongLoop),
            };
            stops
        });
        self.hazards.extend(hazard.filter(|_| !self.guard().is_false()).map(|hazard| Found { hazard, place }));
    }

    pub(super) fn for_each(&mut self, code: &'s Code) {
        let [pattern, list, body] = &*code.parts else { return };
        let (mut list, place) = (self.evaluate(list), self.place(code));
        if &*code.text == "keys" {
            list = Term::new(Op::Call, "", [get(&name("Object"), "keys"), list]);
        }
        let [item, _] = self.bind_item(&list);
        let carried = self.carry(body, self.call.frame);
        self.iterate(form("for each", [item.clone(), list]), carried, place, |machine| {
            let item = if &*code.text == "await" { machine.wait(&item, place) } else { item };
            machine.bind(pattern, item, Use::Declare);
            machine.body(body, None)
        });
        self.run.binders.pop();
    }

    pub fn iterator(&mut self, list: &Term, method: &str, arguments: &[Term], place: Place) -> Option<Term> {
        let [callback] = arguments else { return None };
        if !ITERATORS.contains(&method)
            || !matches!(callback.op, Op::Closure | Op::Native | Op::View)
            || list.op == Op::Import
        {
            return None;
        }
        let is_written_out = list.op == Op::Array && list.args.iter().all(|item| item.op != Op::Spread);
        if method == "map" && is_written_out && (1..=MOST_UNROLLED).contains(&list.args.len()) {
            let each = |(index, item): (usize, &Term)| {
                self.apply(callback, vec![item.clone(), number(index as f64), list.clone()], place)
            };
            return Some(array(list.args.iter().enumerate().map(each).collect::<Vec<_>>()));
        }
        let is_test = !matches!(method, "map" | "flatMap" | "forEach");
        let [item, index] = match is_test {
            true => {
                let item = self.bind_name(|count| primed("$it", count));
                [name(&item), form("index", [name(&item)])]
            }
            false => self.bind_item(list),
        };
        let carried = self.closure_of(callback).map(|it| (it.code, it.frame));
        let carried = carried.map(|(code, frame)| self.carry(code, frame)).unwrap_or_default();
        let mut value = undefined();
        self.iterate(form("for each", [item.clone(), list.clone()]), carried, place, |machine| {
            value = machine.apply(callback, vec![item.clone(), index, list.clone()], place);
            boolean(false)
        });
        self.run.binders.pop();
        let each = Term::new(Op::Per, &item.text, [if is_test { truthy(&value) } else { value }]);
        let call = Term::placed(Op::Call, "", [Term::new(Op::Member, "", [list.clone(), string(method)]), each], place);
        Some(if method == "forEach" { undefined() } else { call })
    }
}
