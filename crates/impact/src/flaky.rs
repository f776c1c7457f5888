//! Finds the tests that have both failed and passed on the same inputs.

use greenroom_protocol::Status;
use rustc_hash::FxHashMap;

use crate::Record;

/// How two runs of one unit disagree, or are known to have disagreed with a third.
pub(crate) struct Disagreement {
    /// Places among the later run's tests.
    tests: Vec<usize>,
}

impl Disagreement {
    pub fn between(earlier: &Record, later: &Record) -> Option<Self> {
        let is_clean = |record: &Record| !record.failed() && !record.is_flaky();
        // After a crash nothing is known of what the lost test used, and so of whether its inputs are the same.
        let is_fair =
            |record: &Record| !record.blocked && record.accident.as_deref().is_none_or(|it| it == Record::TIMED_OUT);
        if (is_clean(earlier) && is_clean(later)) || !is_fair(earlier) || !is_fair(later) {
            return None;
        }
        // Tests may share a name, and then go by their order.
        let mut namesakes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        earlier.tests.iter().rev().for_each(|test| namesakes.entry(test.titles()).or_default().push(test));
        let differs = |place: &usize| {
            let test = &later.tests[*place];
            namesakes.get_mut(&test.titles()).and_then(Vec::pop).is_some_and(|old| {
                let statuses = [old.status, test.status];
                old.flaky || (statuses.contains(&Status::Passed) && statuses.contains(&Status::Failed))
            })
        };
        let tests: Vec<_> = (0..later.tests.len()).filter(differs).collect();
        (!tests.is_empty() || earlier.has_wavered || earlier.failed() != later.failed()).then_some(Self { tests })
    }

    pub fn mark(self, later: &mut Record) {
        later.has_wavered = true;
        self.tests.into_iter().for_each(|place| later.tests[place].flaky = true);
    }
}
