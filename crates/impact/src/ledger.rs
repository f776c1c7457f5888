//! Each test file's recent results, and which of them hold today.

use std::sync::Arc;

use greenroom_disk::{Cache, Hash, Shelf};
use greenroom_protocol::{Grounds, UnitId};
use rustc_hash::FxHashMap;

use crate::basis::Bases;
use crate::flaky::Disagreement;
use crate::moves::Moves;
use crate::{Basis, Present, Record, Staleness, Trace};

const WEEK: u64 = 7 * 24 * 3600;
const HOUR: u64 = 3600;
/// Enough for a few branches and an edit that is undone, while the history stays a fixed multiple of the suite.
const RECORDS_PER_UNIT: usize = 8;
const FLAKY: &str = "it is flaky, having both failed and passed on the same inputs";
const RESULTS: Shelf = Shelf { name: "results", days: 8 };

pub struct Ledger {
    cache: Cache,
    bases: Bases,
    moves: Moves,
    /// Newest first, by a hash of the file's project and path.
    files: FxHashMap<Hash, Vec<Arc<Record>>>,
}

/// Where one unit stands.
#[derive(Clone)]
pub struct Standing {
    pub unit: UnitId,
    /// The result that holds or, if none does, the latest.
    pub record: Option<Arc<Record>>,
    pub staleness: Option<Staleness>,
}

impl Standing {
    pub fn is_changed(&self) -> bool {
        matches!(self.staleness, Some(Staleness::Changed(_)))
    }
}

impl Ledger {
    pub fn new(cache: Cache) -> Self {
        Self { bases: Bases::new(&cache), moves: Moves::default(), cache, files: FxHashMap::default() }
    }

    pub fn history(&mut self, file: Hash) -> &[Arc<Record>] {
        self.files.entry(file).or_insert_with(|| self.cache.get(RESULTS, file, file).unwrap_or_default())
    }

    /// Each unit of the file. If every one has changed, the file may by now have others.
    /// A suite's are `declared`, each with a hash of its case, since it need not run to show them.
    pub fn standings(
        &mut self,
        file: Hash,
        context: Hash,
        declared: Option<&[(UnitId, Hash)]>,
        present: &Present,
    ) -> Vec<Standing> {
        let declarations: FxHashMap<_, _> = declared.into_iter().flatten().copied().collect();
        let mut by_unit: FxHashMap<UnitId, Standing> = FxHashMap::default();
        let mut units = declared.map(|all| all.iter().map(|(unit, _)| *unit).collect());
        let history = self.history(file).to_vec();
        for record in &history {
            let earlier = by_unit.get(&record.unit);
            if earlier.is_some_and(|standing| !standing.is_changed()) {
                continue;
            }
            let is_flaky = record.is_flaky();
            let is_alike = record.context == context && (record.retry == present.retry || is_flaky);
            let change = (!is_alike).then(|| "the configuration, Node or a flag changed".to_owned());
            let is_edited = record.declaration != declarations.get(&record.unit).copied();
            let change = change.or_else(|| is_edited.then(|| "its case was edited".to_owned()));
            let change = change.or_else(|| self.change(record, present));
            // A flaky result runs again anyway, and must keep its mark until then.
            let change = change.or_else(|| expiry(record, present).filter(|_| !is_flaky));
            if change.is_some() && earlier.is_some() {
                continue;
            }
            let record = if change.is_none() { record.clone().relocated(present) } else { record.clone() };
            if change.is_none() {
                units.get_or_insert_with(|| record.units.clone());
            }
            let accident = is_flaky.then(|| FLAKY.to_owned()).or(record.accident.clone());
            let staleness = change.map(Staleness::Changed).or(accident.map(Staleness::Accident));
            let staleness = staleness.or(record.effects.first().cloned().map(Staleness::Unobservable));
            by_unit.insert(record.unit, Standing { unit: record.unit, record: Some(record), staleness });
        }
        let units = units.or_else(|| Some(history.first()?.units.clone())).unwrap_or(vec![0]);
        let unknown = |unit| Standing {
            unit,
            record: None,
            staleness: Some(Staleness::Changed("it has no earlier result".into())),
        };
        units.into_iter().map(|unit| by_unit.remove(&unit).unwrap_or_else(|| unknown(unit))).collect()
    }

    fn change(&mut self, record: &Record, present: &Present) -> Option<String> {
        self.bases.change(&record.basis, present).or_else(|| self.moves.change(record, &mut self.bases, present))
    }

    /// Marks where a new record disagrees with an earlier one whose inputs are all as they were.
    pub fn mark_flaky(&mut self, file: Hash, record: &mut Record, present: &Present) {
        let identity = |it: &Record| (it.unit, it.context, it.declaration);
        let alike = self.history(file).iter().filter(|old| identity(old) == identity(record));
        for old in alike.cloned().collect::<Vec<_>>() {
            if let Some(disagreement) = Disagreement::between(&old, record)
                && self.change(&old, present).is_none()
            {
                disagreement.mark(record);
            }
        }
    }

    pub fn basis(&mut self, trace: Trace, present: &Present) -> Basis {
        self.bases.basis(trace, present)
    }

    /// Adds the records of one run of a file.
    pub fn add(&mut self, file: Hash, records: &[Arc<Record>], now: u64) {
        let fresh: FxHashMap<_, _> = records.iter().map(|record| (record.unit, record)).collect();
        let mut counts: FxHashMap<UnitId, usize> = FxHashMap::default();
        let is_kept = |old: &&Arc<Record>| {
            let is_repeated = fresh.get(&old.unit).is_some_and(|new| {
                (new.context, new.declaration, new.retry) == (old.context, old.declaration, old.retry)
                    && new.basis == old.basis
            });
            let count = counts.entry(old.unit).or_insert(usize::from(fresh.contains_key(&old.unit)));
            *count += usize::from(!is_repeated);
            !is_repeated && *count <= RECORDS_PER_UNIT && now.saturating_sub(old.made_at) <= WEEK
        };
        let history: Vec<_> = records.iter().chain(self.history(file).iter().filter(is_kept)).cloned().collect();
        self.cache.put(RESULTS, file, file, &history);
        self.files.insert(file, history);
    }

    /// What a result uses of the file at `path`, if anything.
    pub fn use_of(&mut self, record: &Record, path: &str) -> Option<Vec<String>> {
        self.bases.use_of(&record.basis, path)
    }

    pub fn grounds(&mut self, record: &Record) -> Grounds {
        self.bases.grounds(&record.basis)
    }

    /// Bounds what is kept in memory.
    pub fn tidy(&mut self, epoch: u64) {
        self.bases.trim(epoch.saturating_sub(16));
    }
}

fn expiry(record: &Record, present: &Present) -> Option<String> {
    let reason = match present.now.abs_diff(record.made_at) {
        _ if record.blocked => return Some(format!("it {}, so it runs only when asked for", record.effects.last()?)),
        age if age > WEEK => "its result is more than a week old",
        _ if record.volatile && present.ci => "it reads the date or draws random numbers, so CI always runs it",
        age if record.volatile && age > HOUR => {
            "it reads the date or draws random numbers, so its result lasts an hour"
        }
        _ => return None,
    };
    Some(reason.to_owned())
}
