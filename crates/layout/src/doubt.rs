//! What is not modelled on a page, and the guesses that show whether an answer depends on it.
//!
//! The page is laid out with each such thing as small as it could be, and again with each as large. An answer that is
//! the same both times does not rest on any of them.

use greenroom_protocol::{NodeId, NotModelled};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Guess {
    /// As if it were the nearest thing that is modelled.
    Plain,
    Least,
    Most,
}

/// The guess for the nodes from `first` to `last`. All others are taken as plain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scenario {
    pub guess: Guess,
    pub first: NodeId,
    pub last: NodeId,
}

impl Scenario {
    pub const PLAIN: Self = Self { guess: Guess::Plain, first: 0, last: 0 };
}

/// An index into `Doubts::all`.
pub type DoubtId = usize;

pub struct Doubts {
    scenario: Scenario,
    /// Those that could move another box.
    pub far_reaching: Vec<DoubtId>,
    pub all: Vec<NotModelled>,
}

impl Doubts {
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, far_reaching: Vec::new(), all: Vec::new() }
    }

    /// Notes something that leaves only the places of certain boxes unknown.
    pub fn note(&mut self, node: NodeId, property: &str, what: &str) -> DoubtId {
        self.all.push(NotModelled { node, property: property.into(), what: what.into() });
        self.all.len() - 1
    }

    /// Notes something that could move other boxes, and says what to take it for.
    pub fn raise(&mut self, node: NodeId, property: &str, what: &str) -> (DoubtId, Guess) {
        let id = self.note(node, property, what);
        self.far_reaching.push(id);
        (id, self.guess(node))
    }

    pub fn guess(&self, node: NodeId) -> Guess {
        if (self.scenario.first..=self.scenario.last).contains(&node) { self.scenario.guess } else { Guess::Plain }
    }
}

/// Between 1 and 1.25. It differs from node to node, so that two guesses do not cancel out around a box between them.
pub fn spread(node: NodeId) -> f32 {
    1.0 + (node.wrapping_mul(2_654_435_761) >> 24) as f32 / 1024.0
}

/// Larger than a viewport.
pub fn huge(node: NodeId) -> f32 {
    (8000.0 * spread(node)).round()
}
