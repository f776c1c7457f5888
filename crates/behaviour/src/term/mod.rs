//! Symbolic values. Each is built in its normal form, so two that mean the same have the same hash.

mod comparisons;
mod definitions;
mod logic;
mod order;
mod paths;
mod print;
mod steps;
mod sums;
mod tree;
mod values;
mod walk;

use std::ops::Deref;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::comparisons::{equal, less, nullish, truthy};
pub use self::logic::*;
pub use self::paths::{Step, decide, guarded, paths, unlooped};
pub use self::print::{Printer, quoted};
pub use self::steps::returned;
pub use self::tree::{children, is_event, leans_false, props_of};
pub use self::values::*;

/// What a term is, with its arguments in brackets. The numbers enter fingerprints that users commit, so a new one
/// goes at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Number,
    String,
    Keyword,
    /// An input: a parameter, a global or the item of a list.
    Name,
    /// `package#export`.
    Import,
    /// `Owner.name`.
    Fact,
    /// [component], until it is settled.
    View,
    /// [object, key]
    Member,
    /// [callee, argument…]
    Call,
    New,
    Unary,
    Binary,
    /// [piece…]: a string.
    Concat,
    Array,
    /// [property or spread…]
    Object,
    /// [key, value]
    Property,
    Spread,
    /// [atom, then, else]: a node of an ordered decision diagram. A condition is one whose leaves are booleans.
    If,
    /// [subject, other], as an atom.
    Equal,
    Less,
    /// [value]: a diagram too large to take apart.
    Boxed,
    /// [value, whether it fails, error]
    Promise,
    /// [tag, props]
    Element,
    /// [value]: what a callback gives for each item of a list.
    Per,
    /// [argument…]: something that the model names itself, such as `fails(…)`.
    Form,
    /// [captured value…], with the fingerprint of code that was not followed.
    Opaque,
    /// [diagram whose leaves are steps]
    Lambda,
    /// [lambda]. Its text is only a suggested name, and no part of its hash.
    Handler,
    /// [step…]
    Steps,
    /// [condition, step]: in a function with too many paths to list.
    Guarded,
    /// [target, value]
    Write,
    /// [call], with the kind of effect as its text.
    Do,
    Await,
    Throw,
    Return,
    /// An async function starts, ends, or is waited for.
    Begin,
    End,
    Join,
    /// [loop, step]
    Each,
    // These four stand for things that a machine holds, and none is left once a term is settled.
    Closure,
    Instance,
    Native,
    Module,
}

const LARGEST: u32 = 600;

pub const HAS_CHOICE: u8 = 1;
pub const UNSETTLED: u8 = 2;
pub const HAS_FACT: u8 = 4;
pub const HAS_OPAQUE: u8 = 8;
pub const HAS_ELEMENT: u8 = 16;
pub const HAS_EFFECT: u8 = 32;
pub const HAS_HANDLER: u8 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: u32,
    pub at: u32,
}

#[derive(Debug)]
pub struct Node {
    pub op: Op,
    pub text: Box<str>,
    pub args: Box<[Term]>,
    pub hash: u64,
    /// What it has anywhere within.
    pub flags: u8,
    /// How many paths lead through it, if it is a diagram.
    pub leaves: u32,
    /// A bit for the subject of each of its atoms, if it is a diagram.
    subjects: u64,
    /// A bit for each call and fact within, by which most searches for one end at once.
    landmarks: u64,
    /// How many nodes it would have if none were shared, without those in its functions and with them.
    size: u32,
    weight: u32,
    /// Whether it is a diagram with only `true` and `false` as leaves.
    pub is_condition: bool,
    /// No part of the hash.
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Term(Rc<Node>);

impl Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Term {
    pub fn new(op: Op, text: &str, args: impl IntoIterator<Item = Term>) -> Self {
        Self::placed(op, text, args, Place::default())
    }

    pub fn leaf(op: Op, text: &str) -> Self {
        Self::new(op, text, [])
    }

    pub fn placed(op: Op, text: &str, args: impl IntoIterator<Item = Term>, place: Place) -> Self {
        let args: Box<[Term]> = args.into_iter().collect();
        let mut hash = xxh3_64_with_seed(if op == Op::Handler { b"" } else { text.as_bytes() }, op as u64);
        let mut flags = match op {
            Op::If => HAS_CHOICE,
            Op::Closure | Op::Instance | Op::Native | Op::Module | Op::Promise => UNSETTLED,
            Op::View if !args.is_empty() => UNSETTLED,
            Op::Fact => HAS_FACT,
            Op::Handler => HAS_HANDLER,
            Op::Opaque => HAS_OPAQUE,
            Op::Element => HAS_ELEMENT,
            Op::Write | Op::Do | Op::Await | Op::Throw => HAS_EFFECT,
            _ => 0,
        };
        for arg in &args {
            hash = xxh3_64_with_seed(&arg.hash.to_le_bytes(), hash);
            flags |= arg.flags;
        }
        // A function chooses when it is called, which is no choice of the code that holds it. A very large value is
        // taken as it is too.
        let size =
            args.iter().fold(1, |size: u32, arg| size.saturating_add(if arg.op == Op::Lambda { 1 } else { arg.size }));
        let weight = args.iter().fold(1, |weight: u32, arg| weight.saturating_add(arg.weight));
        let is_whole = size > LARGEST && flags & HAS_ELEMENT == 0 && op != Op::If;
        if matches!(op, Op::Lambda | Op::Boxed) || is_whole {
            flags &= !HAS_CHOICE;
        }
        let (leaves, is_condition) = match op {
            Op::If => (args[1].leaves.saturating_add(args[2].leaves), args[1].is_condition && args[2].is_condition),
            _ => (1, op == Op::Keyword && matches!(text, "true" | "false")),
        };
        let own = u64::from(matches!(op, Op::Call | Op::New | Op::Fact)) << (hash % 64);
        let landmarks = args.iter().fold(own, |all, arg| all | arg.landmarks);
        let subjects =
            if op == Op::If { 1 << (args[0].subject().hash % 64) | args[1].subjects | args[2].subjects } else { 0 };
        Self(Rc::new(Node {
            op,
            text: text.into(),
            args,
            hash,
            flags,
            leaves,
            subjects,
            landmarks,
            size,
            weight,
            is_condition,
            place,
        }))
    }

    /// Whether both come of one evaluation, and so stand for the very same object.
    pub fn is_same_object(&self, other: &Term) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn is(&self, op: Op, text: &str) -> bool {
        self.op == op && &*self.text == text
    }

    pub fn as_str(&self) -> Option<&str> {
        (self.op == Op::String).then_some(&self.text)
    }

    pub fn as_number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|_| self.op == Op::Number)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.op, Op::Number | Op::String | Op::Keyword)
    }

    pub fn is_nullish(&self) -> bool {
        self.op == Op::Keyword && !self.is_condition
    }

    /// What a chain of members starts from.
    pub fn root(&self) -> &Term {
        if self.op == Op::Member { self.args[0].root() } else { self }
    }

    /// The name that a call is made by: `b` for `b()`, for `a.b()` and for an imported `b`.
    pub fn callee_name(&self) -> &str {
        self.args.first().filter(|_| matches!(self.op, Op::Call | Op::New)).map_or("", Term::last_name)
    }

    pub fn last_name(&self) -> &str {
        match self.op {
            Op::Member => self.args[1].as_str().unwrap_or_default(),
            Op::Import => match self.text.rsplit_once('#') {
                Some((_, name)) => name,
                None => &self.text,
            },
            Op::Name | Op::Fact => self.text.rsplit('.').next().unwrap_or_default(),
            _ => "",
        }
    }
}
