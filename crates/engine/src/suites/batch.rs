//! Lets the tests of one TypeScript file share a run of tsc, though each makes its own claims as it ends.

use std::collections::BTreeSet;
use std::sync::Arc;

use greenroom_disk::{Shelf, hash_of};
use greenroom_impact::Inputs;
use greenroom_protocol::{Claim, Failure, Part, Verdict};

use crate::attempt::Attempt;

const CLAIMS: Shelf = Shelf { name: "claims", days: 30 };
/// Past this, most are of values that no test gives any more.
const CLAIM_LIMIT: usize = 1000;
/// A function's own claim must come before the others about it.
const PARTS: [Part; 4] = [Part::Operation, Part::Args, Part::Result, Part::Error];

type Key = (String, usize, String);

fn key_of(claim: &Claim) -> Key {
    (claim.operation.clone(), PARTS.iter().position(|part| *part == claim.part).unwrap_or_default(), claim.json.clone())
}

impl Attempt<'_> {
    /// The claims are about one module. tsc gets all that the file has made about it, so its cached answer serves them all.
    pub(super) fn vet_with_earlier(
        &self,
        claims: &[Claim],
        inputs: &mut Vec<Arc<Inputs>>,
    ) -> Result<Vec<Verdict>, Failure> {
        let module = claims[0].operation.rsplit_once('#').unwrap_or_default().0;
        let (cache, purpose) = (&self.engine.launcher.cache, format!("{} {module}", self.task.entry.file.path));
        let slot = hash_of(&purpose);
        let mut all =
            cache.get(CLAIMS, slot, slot).filter(|it: &BTreeSet<Key>| it.len() < CLAIM_LIMIT).unwrap_or_default();
        let known = all.len();
        all.extend(claims.iter().map(key_of));
        if all.len() > known {
            cache.put(CLAIMS, slot, slot, &all);
        }
        let keys = Vec::from_iter(all);
        let claim = |(operation, part, json): &Key| Claim {
            operation: operation.clone(),
            part: PARTS[*part],
            json: json.clone(),
        };
        let verdicts = self.vet_functions(&keys.iter().map(claim).collect::<Vec<_>>(), &purpose, inputs)?;
        Ok(claims.iter().filter_map(|it| Some(verdicts[keys.binary_search(&key_of(it)).ok()?].clone())).collect())
    }
}
