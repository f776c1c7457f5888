//! One client's session: its requests in order, on a backend that is its own or that it shares.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::BytesMut;
use greenroom_protocol::{Clock, Traffic};

use super::link::{Link, Outcome, Prepared};
use super::request::{Request, Target};
use super::savepoints::{Savepoints, ScopeId};
use crate::postgres::wire::{Notice, put};
use crate::text::script::{Kind, Modes, Script};

static STATEMENTS: AtomicU64 = AtomicU64::new(0);
/// The code of the errors that are greenroom's own.
pub const REFUSED: &str = "GR001";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Idle,
    /// In the transaction that Postgres gives a query, or the requests before a `Sync`.
    Implicit,
    Explicit,
}

#[derive(Default)]
pub struct Connection {
    pub id: u32,
    pub inbox: VecDeque<Request>,
    pub output: BytesMut,
    pub state: State,
    /// Set from an error in the extended protocol until the next `Sync`.
    pub is_skipping: bool,
    pub is_closed: bool,
    /// Whether the data for the first request in the inbox has been asked for.
    awaits_copy: bool,
    /// How much of the inbox is known not to hold the end of that data.
    searched: usize,
    statements: HashMap<String, Prepared>,
    portals: HashMap<String, Arc<Script>>,
    /// The statements that made the session what it is, each with its subject.
    pub settings: Vec<(String, String)>,
    pub transaction: Transaction,
}

/// What a transaction has done that its end must settle.
#[derive(Default)]
pub struct Transaction {
    pub settings: Vec<(String, String)>,
    /// Each savepoint, with how many settings came before it.
    pub savepoints: Vec<(String, usize)>,
    pub cursors: Vec<String>,
    pub modes: Modes,
    pub has_queried: bool,
}

/// A connection while it has the backend.
pub struct Turn<'t> {
    pub connection: &'t mut Connection,
    pub link: &'t mut Link,
    /// Absent when commits are real.
    pub shared: Option<&'t mut Savepoints>,
    pub clock: Clock,
    pub scope: ScopeId,
}

impl Connection {
    pub fn new(id: u32, settings: Vec<String>) -> Self {
        Self { id, settings: settings.into_iter().map(|text| (text.clone(), text)).collect(), ..Self::default() }
    }

    /// Forgets a transaction that has ended.
    pub fn end_transaction(&mut self, commits: bool) {
        self.state = State::Idle;
        self.portals.clear();
        for setting in std::mem::take(&mut self.transaction).settings.into_iter().filter(|_| commits) {
            self.settings.retain(|(subject, _)| *subject != setting.0);
            self.settings.push(setting);
        }
    }

    pub fn listens(&self) -> bool {
        self.settings.iter().any(|(subject, _)| subject.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("listen")))
    }

    fn script_of(&self, request: &Request) -> Option<Arc<Script>> {
        match request {
            Request::Query(script) | Request::Parse { script, .. } => Some(script.clone()),
            Request::Bind { statement, .. } | Request::Describe(Target::Statement(statement)) => {
                self.statements.get(statement).map(|known| known.script.clone())
            }
            Request::Execute { portal, .. } => self.portals.get(portal).cloned(),
            _ => None,
        }
    }

    /// How it would be waiting, if another connection had a transaction open.
    pub fn wait(&self) -> Traffic {
        let Some(request) = self.inbox.front().filter(|_| !self.is_skipping) else { return Traffic::None };
        match self.script_of(request) {
            _ if !request.starts_transaction() => Traffic::None,
            Some(script) if !script.marks.is_greeting && !matches!(script.kind(), Kind::Begin { .. }) => {
                Traffic::Blocked
            }
            _ => Traffic::Queued,
        }
    }
}

impl Turn<'_> {
    /// Serves requests until there are none, or the next must wait. Returns whether it served any.
    pub fn run(&mut self) -> io::Result<bool> {
        let before = self.connection.inbox.len();
        while !self.connection.is_closed && (self.has_backend() || self.connection.wait() == Traffic::None) {
            let Some(request) = self.next()? else { break };
            if !self.connection.is_skipping || matches!(request, Request::Sync | Request::Terminate) {
                self.serve(request)?;
            }
        }
        Ok(self.connection.inbox.len() < before)
    }

    pub fn has_backend(&self) -> bool {
        self.shared.as_ref().and_then(|shared| shared.holder()).is_none_or(|holder| holder == self.connection.id)
    }

    /// A `COPY` waits for all its data, since PGlite cannot take the two apart.
    fn next(&mut self) -> io::Result<Option<Request>> {
        let Some(request) = self.connection.inbox.front() else { return Ok(None) };
        let runs = matches!(request, Request::Query(_) | Request::Execute { .. });
        if runs && self.connection.script_of(request).is_some_and(|script| script.marks.copies_in) {
            self.drain()?;
            let Connection { inbox, output, awaits_copy, searched, is_skipping, .. } = self.connection;
            if !*is_skipping && !std::mem::replace(awaits_copy, true) {
                put(output, b'G', &[&[0; 3]]);
            }
            if !*is_skipping && !inbox.range(*searched..).any(ends_copy) {
                *searched = inbox.len();
                return Ok(None);
            }
            *searched = 0;
        }
        Ok(self.connection.inbox.pop_front())
    }

    pub fn send_copy_data(&mut self) {
        while self.connection.awaits_copy
            && let Some(request) = self.connection.inbox.pop_front()
        {
            self.connection.awaits_copy = !ends_copy(&request);
            match request {
                Request::Copy(frame) => frame.write(&mut self.link.backend.output),
                Request::Terminate => self.connection.inbox.push_front(request),
                _ => {}
            }
        }
    }

    fn serve(&mut self, request: Request) -> io::Result<()> {
        if request.starts_transaction() {
            self.open()?;
        }
        let (connection, link) = (&mut *self.connection, &mut *self.link);
        let mut name_of =
            |name: &str| connection.statements.get(name).map_or("greenroom_0".to_owned(), |it| link.learn(it));
        match request {
            Request::Query(script) => {
                self.query(&script)?;
                return self.ready();
            }
            Request::Parse { name, script, types } => {
                let id = STATEMENTS.fetch_add(1, Ordering::Relaxed) + 1;
                let mut statement = Prepared { id, is_named: !name.is_empty(), script, types };
                // Whether a name is still taken is for the backend to say, since `DEALLOCATE` may have freed it.
                if let Some(old) = connection.statements.get(&name).filter(|old| old.is_named) {
                    link.learn(old);
                    statement.id = old.id;
                    link.parse(&statement, true);
                    if self.drain()?.error.is_some() {
                        return Ok(());
                    }
                } else {
                    link.parse(&statement, true);
                }
                self.connection.statements.insert(name, statement);
            }
            Request::Bind { portal, statement, rest, .. } => {
                let name = name_of(&statement);
                link.step(b'B', &[portal.as_bytes(), &[0], name.as_bytes(), &[0], &rest], true);
                connection.transaction.cursors.extend((!portal.is_empty()).then(|| portal.clone()));
                connection.portals.extend(connection.statements.get(&statement).map(|it| (portal, it.script.clone())));
            }
            Request::Describe(Target::Statement(name)) => {
                let name = name_of(&name);
                link.step(b'D', &[b"S", name.as_bytes(), &[0]], true);
            }
            Request::Describe(Target::Portal(name)) => link.step(b'D', &[b"P", name.as_bytes(), &[0]], true),
            Request::Close(Target::Statement(name)) => {
                let name = connection.statements.remove(&name).filter(|it| it.is_named).map(|it| it.name());
                link.step(b'C', &[b"S", name.as_deref().unwrap_or("greenroom_0").as_bytes(), &[0]], true);
            }
            Request::Close(Target::Portal(name)) => {
                connection.portals.remove(&name);
                link.step(b'C', &[b"P", name.as_bytes(), &[0]], true);
            }
            Request::Execute { portal, limit } => {
                let script = connection.portals.get(&portal).cloned();
                let send = |link: &mut Link| link.step(b'E', &[portal.as_bytes(), &[0], &limit.to_be_bytes()], true);
                self.execute(script.as_deref(), send)?;
            }
            Request::Flush => _ = self.drain()?,
            Request::Sync => return self.ready(),
            Request::Copy(_) => {}
            Request::Terminate => connection.is_closed = true,
            Request::Refuse(reason) => {
                // A query has no `Sync` to end the skipping.
                if let Some(query @ Request::Query(_)) = connection.inbox.front_mut() {
                    *query = Request::Sync;
                }
                self.drain()?;
                self.fail(REFUSED, &reason);
            }
        }
        Ok(())
    }

    pub fn drain(&mut self) -> io::Result<Outcome> {
        if !self.has_backend() {
            return Ok(Outcome::default());
        }
        let outcome = self.link.drain(&mut self.connection.output)?;
        if let Some(error) = &outcome.error {
            self.connection.is_skipping = true;
            self.connection.statements.retain(|_, statement| !outcome.unparsed.contains(&statement.id));
            self.judge(error);
        }
        Ok(outcome)
    }

    pub fn fail(&mut self, code: &str, message: &str) {
        if !std::mem::replace(&mut self.connection.is_skipping, true) {
            Notice::new("ERROR", code, message).frame(b'E').write(&mut self.connection.output);
        }
    }
}

fn ends_copy(request: &Request) -> bool {
    matches!(request, Request::Terminate) || matches!(request, Request::Copy(frame) if frame.tag != b'd')
}
