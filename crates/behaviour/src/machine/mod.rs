//! Evaluates code over symbolic values. Both branches of each test are taken, under guards, and joined again, so the
//! cost follows the size of the code and not the number of its paths. Helpers are evaluated in place.

mod calls;
mod effects;
mod expressions;
mod facts;
mod lambdas;
mod loops;
mod members;
mod modules;
mod opaque;
mod patterns;
mod promises;
mod scopes;
mod settle;
mod statements;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::effects::is_among;
pub use self::facts::{Fact, FactKind};
pub use self::members::{Instance, Member};
pub use self::settle::Role;
use crate::files::Files;
use crate::frameworks::Frameworks;
use crate::hazards::Found;
use crate::names::Names;
use crate::syntax::{Code, Symbol};
use crate::term::{Op, Place, Step, Term, and, boolean, choose, leans_false, not, or, undefined};

/// How many nodes one function may evaluate, with its helpers, before further calls are left opaque.
const FUEL: u32 = 20_000;

pub struct Machine<'s> {
    pub files: &'s Files,
    pub names: Names<'s>,
    /// The files that the result rests on.
    pub read: FxHashSet<u32>,
    /// The top-level names that the code has used.
    pub named: FxHashSet<(u32, Symbol)>,
    pub facts: Vec<Fact>,
    pub hazards: Vec<Found>,
    pub frameworks: Frameworks,
    /// The view or store whose facts are being declared.
    pub owner: Rc<str>,
    /// The variables being declared, outermost first, after which a new fact is named.
    pub declaring: Vec<&'s Code>,
    pub run: Run,
    pub call: Call,
    /// The functions that have been evaluated, by their places.
    pub entered: FxHashSet<Place>,
    fact_numbers: FxHashMap<u64, usize>,
    frames: Vec<Frame>,
    closures: Vec<Closure<'s>>,
    instances: Vec<Instance>,
    top_level: FxHashMap<(u32, Symbol), Term>,
    settling: settle::Settling,
    runs: u32,
}

struct Frame {
    parent: Option<usize>,
    file: u32,
    this: Option<Term>,
    /// The run that made it. To any other, its variables are shared state.
    run: u32,
    slots: FxHashMap<Symbol, Slot>,
}

#[derive(Clone)]
struct Slot {
    value: Term,
    /// Under which it was declared.
    guard: Term,
    /// How many loops were open then.
    loops: usize,
    is_parameter: bool,
    is_assigned: bool,
}

#[derive(Clone)]
pub struct Closure<'s> {
    pub code: &'s Code,
    pub place: Place,
    frame: usize,
    this: Option<Term>,
    binders: Vec<Rc<str>>,
}

/// One render, or one call from outside: an event, a timer or a request.
pub struct Run {
    id: u32,
    pub steps: Vec<Step>,
    /// The guards of all the calls that lead to the current one.
    pub outer: Term,
    /// What has been written, so that a later read sees it.
    written: Vec<(Term, Term)>,
    /// The headers of the open loops.
    loops: Vec<Term>,
    /// The names of parameters and list items that are in use.
    pub binders: Vec<Rc<str>>,
    /// The open calls: each function's place, and its frame.
    stack: Vec<(Place, usize)>,
    /// The short form of each call that has been awaited, with its guard.
    awaited: Vec<(Term, Term)>,
    /// How many components the element being made is given to.
    pub enclosed: u32,
    tries: u32,
    fuel: u32,
    /// Whether time has passed since the render, so that state may have moved on.
    pub is_late: bool,
}

/// One call of a function. Its guards say nothing of its caller's.
pub struct Call {
    frame: usize,
    pub guard: Term,
    returns: Vec<(Term, Term)>,
    throws: Vec<(Term, Term)>,
    jumps: Vec<statements::Jump>,
    /// Where a `?.` of the current chain has cut it short.
    skipped: Term,
}

impl Run {
    fn new(id: u32) -> Self {
        Self {
            id,
            steps: Vec::new(),
            outer: boolean(true),
            written: Vec::new(),
            loops: Vec::new(),
            binders: Vec::new(),
            stack: Vec::new(),
            awaited: Vec::new(),
            enclosed: 0,
            tries: 0,
            fuel: FUEL,
            is_late: false,
        }
    }
}

impl Call {
    fn new(frame: usize) -> Self {
        let (guard, skipped) = (boolean(true), boolean(false));
        Self { frame, guard, returns: Vec::new(), throws: Vec::new(), jumps: Vec::new(), skipped }
    }
}

/// The condition that one of several exits is taken, and its value. A later exit overrides an earlier one.
fn merged(exits: impl IntoIterator<Item = (Term, Term)>) -> (Term, Term) {
    let merge =
        |(any, value): (Term, Term), (guard, new): (Term, Term)| (or(&any, &guard), choose(&guard, &new, &value));
    let (any, value) = exits.into_iter().filter(|(guard, _)| !guard.is_false()).reduce(merge).unzip();
    (any.unwrap_or_else(|| boolean(false)), value.unwrap_or_else(undefined))
}

impl<'s> Machine<'s> {
    pub fn new(files: &'s Files, names: Names<'s>, file: u32) -> Self {
        Self {
            files,
            names,
            read: FxHashSet::from_iter([file]),
            named: FxHashSet::default(),
            facts: Vec::new(),
            hazards: Vec::new(),
            frameworks: Frameworks::default(),
            owner: "".into(),
            declaring: Vec::new(),
            run: Run::new(0),
            call: Call::new(0),
            entered: FxHashSet::default(),
            fact_numbers: FxHashMap::default(),
            frames: vec![Frame { parent: None, file, this: None, run: 0, slots: FxHashMap::default() }],
            closures: Vec::new(),
            instances: Vec::new(),
            top_level: FxHashMap::default(),
            settling: settle::Settling::default(),
            runs: 0,
        }
    }

    pub fn place(&self, code: &Code) -> Place {
        Place { file: self.frames[self.call.frame].file, at: code.at }
    }

    pub fn guard(&self) -> Term {
        and(&self.run.outer, &self.call.guard)
    }

    pub fn emit(&mut self, op: Op, text: &str, args: impl IntoIterator<Item = Term>, place: Place) {
        let (guard, mut action) = (self.guard(), Term::placed(op, text, args, place));
        if !matches!(op, Op::Begin | Op::End | Op::Join) {
            let around = self.run.loops.iter().rev();
            action = around.fold(action, |step, header| Term::new(Op::Each, "", [header.clone(), step]));
        }
        if !guard.is_false() {
            self.run.steps.push(Step { guard, action });
        }
    }

    /// Does one thing for each case, under its condition, and joins what they give.
    pub fn each_case<T>(&mut self, cases: Vec<(Term, T)>, mut work: impl FnMut(&mut Self, T) -> Term) -> Term {
        let entry = self.call.guard.clone();
        let (mut values, mut exits, mut has_left) = (Vec::new(), Vec::new(), false);
        for (condition, case) in cases {
            let guard = and(&entry, &condition);
            if !guard.is_false() {
                self.call.guard = guard.clone();
                values.push((condition, work(self, case)));
                has_left |= self.call.guard != guard;
                exits.push(self.call.guard.clone());
            }
        }
        self.call.guard = if has_left { exits.iter().fold(boolean(false), |any, exit| or(&any, exit)) } else { entry };
        merged(values).1
    }

    pub fn branch(&mut self, condition: &Term, mut work: impl FnMut(&mut Self, bool) -> Term) -> Term {
        match condition.op {
            Op::If => {
                // In the same order however the test is written, so that even a choice too large to normalise is the same.
                let mut cases = vec![(condition.clone(), true), (not(condition), false)];
                cases.sort_by_key(|(condition, _)| leans_false(condition));
                self.each_case(cases, work)
            }
            _ => work(self, condition.is_true()),
        }
    }

    /// Does work in a run of its own, and gives its steps too.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Step>) {
        self.runs += 1;
        let run = std::mem::replace(&mut self.run, Run::new(self.runs));
        let call = Call::new(self.call.frame);
        let call = std::mem::replace(&mut self.call, call);
        let value = work(self);
        let (when, error) = merged(std::mem::take(&mut self.call.throws));
        self.call.guard = when;
        self.emit(Op::Throw, "", [error], Place::default());
        self.call = call;
        (value, std::mem::replace(&mut self.run, run).steps)
    }

    /// Does work on behalf of another view or store, whose facts take no name from what is being declared here.
    pub fn as_owner<T>(&mut self, owner: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.owner, owner.into()), std::mem::take(&mut self.declaring));
        self.run.fuel = self.run.fuel.max(FUEL / 2);
        let value = work(self);
        (self.owner, self.declaring) = outer;
        value
    }

    /// A name for a parameter or an item that hides none that is in use.
    pub fn bind_name(&mut self, spell: impl Fn(usize) -> String) -> Rc<str> {
        let is_free = |name: &String| self.run.binders.iter().all(|used| **used != **name);
        let name: Rc<str> = (0..).map(spell).find(is_free).unwrap_or_default().into();
        self.run.binders.push(name.clone());
        name
    }
}
