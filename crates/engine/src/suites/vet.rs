//! Judges a worker's claims about mocks, with the project's tsc or its contract, and notes what each verdict rests on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_disk::Fact;
use greenroom_impact::{Input, Inputs, lookup_hash};
use greenroom_protocol::{Aspect, Claim, Failure, Verdict};
use greenroom_suites::{Contract, Probe};
use parking_lot::Mutex;

use crate::attempt::Attempt;
use crate::types::{PROBE, Tsc};

/// The codes of tsc for a name, an export or a module that is not there.
const UNRESOLVED: [u32; 7] = [2304, 2305, 2307, 2503, 2552, 2694, 2724];

pub struct OpenContract {
    path: String,
    contract: Result<Contract, Failure>,
    /// Each file that it has read so far.
    facts: Arc<Mutex<Vec<Fact>>>,
}

fn input(fact: &Fact) -> (Input, u64) {
    (Input::Path(fact.aspect, fact.path.to_string_lossy().into_owned()), fact.hash)
}

impl Attempt<'_> {
    /// tsc runs once for each tsconfig that has one of the functions. The cache keeps one answer for each `purpose`.
    pub(super) fn vet_functions(
        &self,
        claims: &[Claim],
        purpose: &str,
        inputs: &mut Vec<Arc<Inputs>>,
    ) -> Result<Vec<Verdict>, Failure> {
        let launcher = &self.engine.launcher;
        let tsc = Tsc { launcher, env: &self.caller.env, cancelled: self.abandoned };
        let (mut owners, mut groups) = (BTreeMap::new(), BTreeMap::<_, (&Path, Vec<usize>)>::new());
        for (index, claim) in claims.iter().enumerate() {
            let module = Path::new(claim.operation.rsplit_once('#').unwrap_or_default().0);
            let owner = owners.entry(module).or_insert_with(|| tsc.owner(module)).clone();
            groups.entry(owner).or_insert((module, Vec::new())).1.push(index);
        }
        let mut verdicts = vec![Verdict::default(); claims.len()];
        for (near, indices) in groups.into_values() {
            let probe = Probe::new(&indices.iter().map(|index| claims[*index].clone()).collect::<Vec<_>>());
            let probed = tsc.probe(near, &probe.source, purpose)?.ok_or_else(|| {
                Failure::new("MockError", "a function's mock is checked by tsc, and this project has none")
                    .hint("run `npm install --save-dev typescript`")
            })?;
            let declarations = lookup_hash(&launcher.modules.look_up(&probed.declarations));
            let all = probed.facts.iter().map(input).chain([(Input::of_lookup(&probed.declarations), declarations)]);
            inputs.push(Arc::new(Inputs::new(all.collect(), launcher.cache.checkout())));
            let is_own = |file: &str| file != PROBE && !greenroom_modules::is_dependency(file);
            let unresolved = probed.diagnostics.iter().find(|it| UNRESOLVED.contains(&it.code) && is_own(&it.file));
            let unresolved = unresolved.map(|it| {
                format!(
                    "{}:{}: {}",
                    self.engine.present(&self.task.entry.stage).relative(&it.file),
                    it.line,
                    it.message
                )
            });
            let own = probed.diagnostics.iter().filter(|it| it.file == PROBE);
            let Some(found) = probe.verdicts(own.map(|it| (it.line, it.message.as_str())), unresolved.as_deref())
            else {
                let failure = |reason| Failure::new("MockError", format!("tsc could not check the mocks: {reason}"));
                return Err(probed.diagnostics.first().map_or(failure("it gave no reason"), |first| {
                    failure(&first.message).at(&first.file, first.line, first.column)
                }));
            };
            indices.into_iter().zip(found).for_each(|(index, verdict)| verdicts[index] = verdict);
        }
        Ok(verdicts)
    }

    pub(super) fn vet_routes(&self, claims: &[Claim]) -> (Result<Vec<Verdict>, Failure>, Inputs) {
        let Some(path) = &self.task.entry.stage.context.settings.app.contract else {
            let name = claims.first().map_or("", |claim| &claim.operation);
            let failure = Failure::new("MockError", format!("`{name}` is not a function, and there is no contract"))
                .hint("name a function like ./api.ts#createPost, or set `contract` in greenroom.config.ts");
            return (Err(failure), Inputs::default());
        };
        let (disk, mut slot) = (self.engine.launcher.modules.disk().clone(), self.engine.suites.contract.lock());
        slot.take_if(|open| open.path != *path || !open.facts.lock().iter().all(|fact| disk.holds(fact)));
        let open = slot.get_or_insert_with(|| {
            let facts = Arc::<Mutex<Vec<Fact>>>::default();
            let noted = facts.clone();
            let read = move |path: &Path| {
                let (bytes, hash) = disk.read(&disk.watch(Aspect::Content, path));
                let (fact, mut facts) = (Fact { aspect: Aspect::Content, path: path.to_owned(), hash }, noted.lock());
                if !facts.contains(&fact) {
                    facts.push(fact);
                }
                bytes
            };
            OpenContract { path: path.clone(), contract: Contract::open(Path::new(path), Box::new(read)), facts }
        });
        let contract = open.contract.as_mut().map_err(|failure| failure.clone());
        let verdicts = contract.and_then(|contract| claims.iter().map(|claim| contract.judge(claim)).collect());
        (verdicts, Inputs::new(open.facts.lock().iter().map(input).collect(), self.engine.launcher.cache.checkout()))
    }
}
