//! All that the ledger knows of one test, for whoever inspects it.

use greenroom_impact::Record;
use greenroom_protocol::{Caller, Dossier, Failure, PastRun, Run, Status, TestName};

use crate::engine::Engine;
use crate::explain::story;

impl Engine {
    pub fn dossier(&mut self, caller: &Caller, name: &TestName) -> Result<Dossier, Failure> {
        self.refresh(caller, true)?;
        let entries = self.entries(caller, &Run { only: vec![name.clone()], ..Run::default() }, true)?;
        let Some(entry) = entries.first() else { return Ok(Dossier::default()) };
        let mut ledger = self.ledger.lock();
        let history = ledger.history(entry.key).iter().filter_map(|record| past_run(record, name)).collect();
        let standing =
            entry.standings.iter().find(|it| it.record.iter().any(|it| it.tests.iter().any(|it| name.names(it))));
        let Some(standing) = standing.or(entry.standings.first()) else { return Ok(Dossier::default()) };
        let record = standing.record.as_deref();
        let page = &entry.stage.site.page.id;
        Ok(Dossier {
            story: story(standing),
            grounds: record.map(|record| ledger.grounds(record)).unwrap_or_default(),
            history,
            has_sessions: record.is_some_and(|record| ledger.use_of(record, page).is_some()),
        })
    }
}

fn past_run(record: &Record, name: &TestName) -> Option<PastRun> {
    let (status, duration_ms) = match record.tests.iter().find(|test| name.names(test)) {
        _ if record.blocked => return None,
        Some(test) => (test.status, test.duration_ms),
        None if name.titles.is_empty() && !record.failures.is_empty() => (Status::Failed, record.duration_ms),
        None => return None,
    };
    Some(PastRun { at: record.made_at, status, duration_ms, because: record.ran_because.clone() })
}
