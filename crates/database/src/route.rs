//! Where a unit's requests go: to the shared transaction, to backends of their own, or to a recording.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use bytes::BytesMut;
use greenroom_protocol::{Clock, Failure};

use crate::backend::Backend;
use crate::commits::Commits;
use crate::connection::{Connection, State};
use crate::hub::{Hub, Route};
use crate::journal::cut;
use crate::lane::{Lane, Pump};
use crate::lease::Lease;
use crate::mail::PATIENCE;
use crate::marks::Marks;
use crate::request::Request;
use crate::script::Script;
use crate::server::{Global, Turn};
use crate::tape::Question;
use crate::wire::{Frame, put, values};

const TABLES: &str = "select * from greenroom.tables()";
const CHANGES: &str = "-- the tables that a failed action left changed";

impl Hub {
    /// Starts the database, unless this unit has done so.
    pub fn start(&mut self) -> Result<(), Failure> {
        if self.unit.route.is_some() {
            return Ok(());
        }
        let started = Instant::now();
        let route = self.choose_route();
        self.unit.paused += started.elapsed();
        match route {
            Ok(route) => self.unit.route = Some(route),
            Err(failure) => {
                self.unit.journal.usage.accident = Some("its database could not be made");
                self.unit.failures.push(failure.clone());
                return Err(failure);
            }
        }
        Ok(())
    }

    fn choose_route(&mut self) -> Result<Route, Failure> {
        let assignment = self.assignment.as_ref().ok_or(Failure::new("DatabaseError", "no test is running"))?;
        if let Some(tape) = assignment.tape.clone().filter(|tape| tape.is_replaying()) {
            return Ok(Route::Replay(tape));
        }
        let (grounds, template) = assignment.database.template(&assignment.env);
        let usage = &mut self.unit.journal.usage;
        usage.accident = grounds.is_partial.then_some("what its `migrate` command read could not be observed");
        usage.grounds = Some(grounds);
        let template = template?;
        if self.unit.wants_commits && !template.has_backends() {
            return Err(without_backends("`{ commits: true }`"));
        }
        self.lease.take_if(|lease| !Arc::ptr_eq(&lease.template, &template) || !lease.is_fit());
        if self.lease.is_none() {
            let failure = |error| Failure::new("DatabaseError", format!("the test database cannot be made: {error}"));
            self.lease = Some(Lease::new(template.clone(), &self.mail).map_err(failure)?);
        }
        self.mail.clear();
        if self.unit.wants_commits {
            return Ok(Route::Commits(Commits::new(template, self.mail.clone())));
        }
        self.lease.iter_mut().for_each(|lease| lease.is_in_use = true);
        Ok(Route::Shared)
    }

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
        self.unit.journal.usage.is_volatile |= marks.draws || (marks.reads_time && is_real_time);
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
        unit.turn = unit.turn.take().or_else(|| Turn::take(server));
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

    pub fn open(&mut self, connection: Connection) {
        match (&mut self.unit.route, &self.lease) {
            (Some(Route::Commits(commits)), _) => commits.open(connection),
            (Some(Route::Shared), Some(lease)) => lease.lane.post(|pump| pump.connections.push(connection)),
            _ => {}
        }
    }

    /// Has the connection's lane serve the requests.
    pub fn forward(&mut self, id: u32, requests: Vec<Request>) -> io::Result<()> {
        let (scopes, clock) = (self.unit.journal.ids(), self.unit.clock.unwrap_or(Clock::Ahead(0.0)));
        let lane: Option<&Lane> = match &mut self.unit.route {
            Some(Route::Commits(commits)) => {
                if requests.iter().any(Request::starts_transaction) {
                    let started = Instant::now();
                    commits.enter(self.unit.journal.scope().id)?;
                    self.unit.paused += started.elapsed();
                }
                commits.lanes.get(&id)
            }
            _ => self.lease.as_ref().map(|lease| &lease.lane),
        };
        lane.ok_or(io::Error::other("the test's database was lost"))?.post(move |pump| {
            pump.clock = clock;
            pump.enter(scopes);
            pump.receive(id, requests);
        });
        Ok(())
    }

    /// A print of each table that has rows. There is none while a connection is in the middle of a request.
    fn tables(&mut self) -> Option<BTreeMap<String, String>> {
        let scopes = self.unit.journal.ids();
        let rows = match self.unit.route.as_mut()? {
            Route::Commits(commits) => {
                commits.enter(self.unit.journal.scope().id).ok()?;
                let mut backend = Backend::connect(commits.address()?).ok()?;
                let rows = backend.query(&format!("{}; {TABLES}", crate::sql::SETTING));
                backend.close();
                rows
            }
            _ if !self.mail.wait(PATIENCE) => return None,
            _ => self.lease.as_ref()?.lane.ask(|pump: &mut Pump| {
                pump.enter(scopes);
                let is_between = pump.connections.iter().all(|connection| connection.state != State::Implicit);
                pump.shared
                    .as_mut()
                    .zip(pump.link.as_mut())
                    .filter(|_| is_between)
                    .map(|(shared, link)| shared.ask(link, TABLES))
            })??,
        };
        Some(rows.ok()?.into_iter().map(|row| (row[0].clone(), row[1].clone())).collect())
    }

    /// The tables that are not as they were before the action.
    pub fn changes(&mut self, action: u32) -> Vec<String> {
        let (before, scope) = (self.unit.watches.remove(&action).flatten(), self.unit.journal.scope().clone());
        let question = Question {
            script: self.scripts.get(CHANGES.to_owned()),
            values: Vec::new(),
            formats: Vec::new(),
            describes: false,
        };
        if let Some(Route::Replay(tape)) = &self.unit.route {
            // An action that left nothing changed may have come before the first connection, when this was recorded.
            let frames = tape.answer(&scope.name, &question, true).unwrap_or_default();
            let names = frames.iter().flat_map(|frame| frame.fields().values().unwrap_or_default()).flatten();
            return names.map(|name| String::from_utf8_lossy(&name).into_owned()).collect();
        }
        let mut changed = Vec::new();
        if let Some((before, after)) = before.and_then(|before| Some((before, self.tables()?))) {
            changed.extend(
                before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).cloned(),
            );
        }
        changed.sort();
        changed.dedup();
        if let Some(tape) = self.recorder().filter(|_| self.unit.route.is_some()) {
            let body = values(changed.iter().map(|name| Some(name.as_bytes()))).freeze();
            tape.record(&scope.name, &question, &[Frame { tag: b'D', body }]);
        }
        changed
    }

    /// What a server says to a new connection.
    pub fn greeting(&self, id: u32) -> BytesMut {
        let mut out = BytesMut::new();
        put(&mut out, b'R', &[&[0; 4]]);
        match (&self.unit.route, &self.lease) {
            (Some(Route::Replay(_)), _) | (_, None) => {
                let on = ["integer_datetimes", "standard_conforming_strings"].map(|name| (name, "on"));
                let others = [
                    ("server_version", "15.0"),
                    ("client_encoding", "UTF8"),
                    ("DateStyle", "ISO, MDY"),
                    ("TimeZone", "UTC"),
                ];
                for (name, value) in on.iter().chain(&others) {
                    put(&mut out, b'S', &[name.as_bytes(), &[0], value.as_bytes(), &[0]]);
                }
            }
            (_, Some(lease)) => out.extend_from_slice(&lease.traits.parameters),
        }
        put(&mut out, b'K', &[&id.to_be_bytes(), &[0; 4]]);
        put(&mut out, b'Z', &[b"I"]);
        out
    }
}

fn without_backends(what: &str) -> Failure {
    Failure::new("DatabaseError", format!("{what} needs real commits, and PGlite has only one connection"))
        .hint("install Postgres, or name a server in `database.url`, and the test will get real commits by itself")
}
