//! Each client's bytes on their way in, and its answers on their way out.

use std::sync::Arc;
use std::time::Duration;

use bytes::BytesMut;
use greenroom_protocol::{Failure, Traffic};

use super::hub::{Hub, Route};
use super::journal::Scope;
use super::tape::{Question, Understudy};
use super::transcript::{Names, Transcript};
use crate::postgres::wire::{Frame, Malformed, Notice};
use crate::proxy::connection::{Connection, REFUSED};
use crate::proxy::lane::Pump;
use crate::proxy::mail::Delivery;
use crate::proxy::request::{Opening, Request};

/// How long a worker stands still for an answer. Meanwhile none of its timers run, nor its other connections.
const PATIENCE: Duration = Duration::from_millis(20);

pub struct Client {
    input: BytesMut,
    is_open: bool,
    names: Names,
    transcript: Transcript<Arc<Scope>>,
    understudy: Understudy,
    listens: bool,
}

impl Client {
    fn new() -> Self {
        let (input, names, transcript, understudy) =
            (BytesMut::new(), Names::default(), Transcript::new(), Understudy::new());
        Self { input, is_open: false, names, transcript, understudy, listens: false }
    }
}

impl Hub {
    /// `late` is why statements must be refused.
    pub fn receive(&mut self, id: u32, bytes: &[u8], late: Option<&str>) {
        self.unit.clients.entry(id).or_insert_with(Client::new).input.extend_from_slice(bytes);
        let mut requests = Vec::new();
        let outcome = self.read(id, &mut requests);
        self.serve(id, requests, late);
        if let Err(Malformed(problem)) = outcome {
            self.mail.wait(PATIENCE);
            self.sort_mail();
            self.dismiss(id, "08P01", problem);
        }
    }

    fn read(&mut self, id: u32, requests: &mut Vec<Request>) -> Result<(), Malformed> {
        while let Some(client) = self.unit.clients.get_mut(&id) {
            if client.is_open {
                let Some(request) = Request::take(&mut client.input, &mut self.scripts)? else { break };
                requests.push(request);
                continue;
            }
            match Opening::take(&mut client.input)? {
                None => break,
                Some(Opening::Encryption) => self.tell(id, b"N"[..].into(), false),
                Some(Opening::Cancel { connection }) => {
                    self.lanes().iter().for_each(|lane| lane.cancel(Some(connection)));
                    self.tell(id, BytesMut::new(), true);
                }
                Some(Opening::Startup(settings)) => {
                    if self.admit(id, settings) {
                        self.tell(id, self.greeting(id), false);
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns whether there is a database for the connection.
    pub fn admit(&mut self, id: u32, settings: Vec<String>) -> bool {
        if let Err(failure) = self.start() {
            self.dismiss(id, REFUSED, &failure.message);
            return false;
        }
        self.unit.clients.entry(id).or_insert_with(Client::new).is_open = true;
        self.open(Connection::new(id, settings));
        true
    }

    fn tell(&mut self, connection: u32, bytes: BytesMut, is_closed: bool) {
        if is_closed {
            self.unit.clients.remove(&connection);
        }
        self.unit.outbox.push(Delivery { connection, bytes, is_closed });
    }

    fn dismiss(&mut self, id: u32, code: &str, reason: &str) {
        let mut bytes = BytesMut::new();
        Notice::new("FATAL", code, reason).frame(b'E').write(&mut bytes);
        self.close(id);
        self.tell(id, bytes, true);
    }

    pub fn close(&mut self, id: u32) {
        if self.unit.clients.remove(&id).is_some_and(|client| client.is_open) && !self.lanes().is_empty() {
            // With no database left there is nothing to close.
            let _ = self.forward(id, vec![Request::Terminate]);
        }
    }

    pub fn serve(&mut self, id: u32, requests: Vec<Request>, late: Option<&str>) {
        let (scope, mut vetted) = (self.unit.journal.scope().clone(), Vec::new());
        for request in requests {
            let Some(client) = self.unit.clients.get_mut(&id) else { return };
            let question = client.names.follow(&request);
            client.listens |= question.as_ref().is_some_and(|question| question.script.marks.listens);
            client.transcript.sent(&request, scope.clone(), question.clone());
            let starts = matches!(request, Request::Query(_) | Request::Parse { .. } | Request::Bind { .. });
            let refusal = question.as_ref().filter(|_| starts).and_then(|question| self.refusal(id, question, late));
            vetted.extend(refusal.map(|reason| (Request::Refuse(reason), None)));
            vetted.push((request, question));
        }
        if let Some(Route::Replay(_)) = self.unit.route {
            self.replay(id, &vetted, &scope.name);
        } else if !vetted.is_empty()
            && let Err(error) = self.forward(id, vetted.into_iter().map(|(request, _)| request).collect())
        {
            self.unit.journal.usage.accident = Some("its database failed");
            self.unit.failures.push(Failure::new("DatabaseError", error.to_string()));
            self.dismiss(id, REFUSED, &error.to_string());
        }
    }

    fn refusal(&mut self, id: u32, question: &Question, late: Option<&str>) -> Option<String> {
        match late.filter(|_| !question.is_greeting()) {
            _ if self.unit.needs_commits => Some("the test is about to run again, with real commits".to_owned()),
            Some(reason) => {
                self.unit.refused.get_or_insert_with(|| question.sql().to_owned());
                Some(reason.to_owned())
            }
            None => self.vet(id, &question.script),
        }
    }

    fn replay(&mut self, id: u32, requests: &[(Request, Option<Question>)], scope: &str) {
        let (Some(Route::Replay(tape)), Some(client)) = (&self.unit.route, self.unit.clients.get_mut(&id)) else {
            return;
        };
        for (request, question) in requests {
            self.unit.failures.extend(client.understudy.serve(request, question.as_ref(), scope, &**tape));
        }
        let is_closed = requests.iter().any(|(request, _)| matches!(request, Request::Terminate));
        let (bytes, mut notifications) = (client.understudy.output.split(), BytesMut::new());
        client.understudy.notifications.drain(..).for_each(|frame| frame.write(&mut notifications));
        let deliveries = &mut self.mail.post.lock().deliveries;
        deliveries.push(Delivery { connection: id, bytes, is_closed });
        for (&connection, _) in self.unit.clients.iter().filter(|(_, it)| it.listens && !notifications.is_empty()) {
            deliveries.push(Delivery { connection, bytes: notifications.clone(), is_closed: false });
        }
    }

    /// Waits a moment for answers, and puts them in the outbox. `is_eager` is for a caller that may have more to send.
    pub fn collect(&mut self, is_eager: bool) -> Traffic {
        let patience = match self.unit.route {
            None => return Traffic::None,
            // Waiting for one connection before the next may speak would keep them from racing.
            Some(Route::Commits(_)) => Duration::from_millis(u64::from(!is_eager)),
            Some(_) => PATIENCE,
        };
        self.mail.wait(patience);
        self.sort_mail()
    }

    pub fn sort_mail(&mut self) -> Traffic {
        let (deliveries, inexact, lost, mut traffic) = {
            let mut post = self.mail.post.lock();
            let traffic = if post.pending > 0 { Traffic::Busy } else { post.waiting };
            self.unit.contention.1 |= post.waiting != Traffic::None;
            (std::mem::take(&mut post.deliveries), post.inexact.take(), post.lost.take(), traffic)
        };
        let (recorder, has_news) = (self.recorder(), !deliveries.is_empty());
        for Delivery { connection, bytes, is_closed } in deliveries {
            let Some(client) = self.unit.clients.get_mut(&connection) else { continue };
            let mut frames = bytes.clone();
            while let Ok(Some(frame)) = Frame::take(&mut frames) {
                if let Some(event) = client.transcript.received(frame, recorder.is_some()) {
                    self.unit.journal.add(event, recorder.as_deref());
                }
            }
            self.tell(connection, bytes, is_closed);
        }
        if let Some(reason) = lost {
            self.unit.journal.usage.accident = Some("it lost its database");
            self.unit.failures.push(Failure::new("DatabaseError", format!("the test lost its database: {reason}")));
        }
        let is_contended = self.unit.contention.1;
        let contended =
            self.unit.contention.0.take_if(|_| is_contended).map(|what| format!("{what} beside another transaction"));
        if let Some(what) = inexact.or(contended) {
            self.give_up(&what);
            traffic = Traffic::Busy;
        }
        if let Some(Route::Commits(commits)) = self.unit.route.as_ref().filter(|_| has_news) {
            for (id, _) in self.unit.clients.iter().filter(|(_, client)| client.listens) {
                commits.lanes.get(id).inspect(|lane| lane.post(Pump::fetch_notifications));
                traffic = Traffic::Busy;
            }
        }
        traffic
    }

    /// For a connection that has waited for another's transaction for too long.
    pub fn stop_waiting(&mut self) {
        match self.sort_mail() {
            Traffic::Queued => self.give_up("a transaction that runs beside another"),
            Traffic::Blocked => self.give_up("a statement beside another connection's open transaction"),
            _ => return,
        };
    }
}
