//! Where a unit's requests go: to the shared transaction, to backends of their own, or to a recording.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use bytes::BytesMut;
use greenroom_protocol::{Clock, Failure};

use super::commits::Commits;
use super::hub::{Hub, Route};
use super::lease::Lease;
use super::vet::without_backends;
use crate::postgres::wire::put;
use crate::proxy::connection::Connection;
use crate::proxy::lane::Lane;
use crate::proxy::request::Request;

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
        let (grounds, template) = assignment.database.template(&assignment.env, &assignment.cancelled);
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
