//! Judges each statement before it is sent: whether one transaction is exact for it, and whether it can be undone.

use std::time::Instant;

use greenroom_protocol::{Clock, Failure};

use super::hub::{Hub, Route};
use super::journal::cut;
use crate::server::GlobalLock;
use crate::text::global::Global;
use crate::text::marks::Marks;
use crate::text::script::Script;

impl Hub {
    pub fn ask_for_commits(&mut self) {
        match self.unit.route {
            None => self.unit.wants_commits = true,
            Some(Route::Shared) => _ = self.give_up("`{ commits: true }`"),
            Some(_) => {}
        }
    }

    /// The shared transaction cannot be exact for this. Returns what to tell the connection that it concerns.
    pub fn give_up(&mut self, what: &str) -> String {
        let failure = without_backends(what);
        let reason = failure.message.clone();
        match self.lease.as_ref().is_some_and(|lease| lease.template.has_backends()) {
            true => self.unit.needs_commits = true,
            false => self.unit.failures.push(failure),
        }
        if let Some(lease) = &self.lease {
            let reason = reason.clone();
            lease.lane.post(move |pump| pump.refuse_waiting(&reason));
        }
        reason
    }

    /// Takes note of a statement that is about to be sent. Returns why it must not be, if it must not.
    pub fn vet(&mut self, id: u32, script: &Script) -> Option<String> {
        let marks =
            self.lease.as_ref().filter(|_| !matches!(self.unit.route, Some(Route::Replay(_))))?.traits.marks_of(script);
        let is_real_time = matches!(self.unit.clock, Some(Clock::Ahead(_)));
        self.unit.journal.usage.is_volatile |= marks.is_volatile || (marks.reads_time && is_real_time);
        if marks.may_write && self.unit.watches.values().any(Option::is_none) {
            let tables = self.tables();
            self.unit.watches.values_mut().filter(|it| it.is_none()).for_each(|before| before.clone_from(&tables));
        }
        if let Some(refusal) = marks.global.and_then(|global| self.vet_global(global, script)) {
            return Some(refusal);
        }
        matches!(self.unit.route, Some(Route::Shared)).then(|| self.vet_for_sharing(id, marks))?
    }

    fn vet_global(&mut self, global: Global, script: &Script) -> Option<String> {
        let (unit, server, started) = (&mut self.unit, &self.lease.as_ref()?.template.server, Instant::now());
        unit.global_lock = unit.global_lock.take().or_else(|| GlobalLock::take(server));
        let outcome = match &mut unit.route {
            Some(Route::Commits(commits)) => commits.expect(unit.journal.scope().id, global),
            _ => Ok(()),
        };
        unit.paused += started.elapsed();
        let reason = format!("{}: {}", cut(script.source.trim(), 80), outcome.err()?);
        unit.failures.push(Failure::new("DatabaseError", &reason));
        Some(reason)
    }

    fn vet_for_sharing(&mut self, id: u32, marks: Marks) -> Option<String> {
        self.lease.as_mut()?.note(marks);
        let unit = &mut self.unit;
        unit.contention.0 = unit.contention.0.or(marks.contends);
        let is_rival = marks.contends == Some("an advisory lock") && unit.locker.is_some_and(|locker| locker != id);
        unit.locker = unit.locker.or(marks.locks_session.then_some(id));
        let what = marks.needs_commits.or(is_rival.then_some("an advisory lock that two connections want"))?;
        Some(self.give_up(what))
    }
}

pub fn without_backends(what: &str) -> Failure {
    Failure::new("DatabaseError", format!("{what} needs real commits, and PGlite has only one connection"))
        .hint("install Postgres, or name a server in `database.url`, and the test will get real commits by itself")
}
