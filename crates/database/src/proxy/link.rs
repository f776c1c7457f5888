//! A backend with requests under way, some a client's and some greenroom's own, and whose each answer is.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};

use crate::postgres::backend::{Backend, Row};
use crate::postgres::wire::{Notice, put, put_text};
use crate::text::script::Script;

/// A client's prepared statement. A backend learns it when it is first needed there.
#[derive(Clone)]
pub struct Prepared {
    pub id: u64,
    pub is_named: bool,
    pub script: Arc<Script>,
    pub types: Bytes,
}

impl Prepared {
    /// Its name in the backend, where all connections' statements may meet.
    pub fn name(&self) -> String {
        if self.is_named { format!("greenroom_{}", self.id) } else { String::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// A query of greenroom's, which must not fail.
    Own,
    /// A query of the client's or, if it is not shown, one whose errors count as the client's.
    Query {
        is_shown: bool,
    },
    /// One message of the extended protocol. For `Parse`, the statement's id.
    Step {
        is_shown: bool,
        parses: Option<u64>,
    },
    Sync,
}

#[derive(Default)]
pub struct Outcome {
    pub error: Option<Notice>,
    /// The statements that the error kept from being prepared.
    pub unparsed: Vec<u64>,
    /// Where in the client's output the last command's tag starts.
    pub last_tag: Option<usize>,
}

pub struct Link {
    pub backend: Backend,
    expected: VecDeque<Expected>,
    named: HashSet<u64>,
    unnamed: Option<u64>,
    /// Whether the extended protocol has been used since the last `Sync`.
    pub is_unsynced: bool,
    /// The backend's transaction status, as of the last answer.
    pub status: u8,
}

impl Link {
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            expected: VecDeque::new(),
            named: HashSet::new(),
            unnamed: None,
            is_unsynced: false,
            status: b'I',
        }
    }

    fn push_query(&mut self, text: &str, expected: Expected) {
        put_text(&mut self.backend.output, b'Q', text);
        self.expected.push_back(expected);
        (self.unnamed, self.is_unsynced) = (None, false);
    }

    /// Goes with the next request, and costs no round trip.
    pub fn own(&mut self, text: &str) {
        self.push_query(text, Expected::Own);
    }

    pub fn ask(&mut self, text: &str) -> io::Result<Vec<Row>> {
        self.drain(&mut BytesMut::new())?;
        (self.unnamed, self.is_unsynced) = (None, false);
        self.backend.query(text)
    }

    pub fn query(&mut self, text: &str, is_shown: bool) {
        self.push_query(text, Expected::Query { is_shown });
    }

    pub fn step(&mut self, tag: u8, parts: &[&[u8]], is_shown: bool) {
        put(&mut self.backend.output, tag, parts);
        self.expected.push_back(Expected::Step { is_shown, parses: None });
        self.is_unsynced = true;
    }

    pub fn parse(&mut self, statement: &Prepared, is_shown: bool) {
        let (name, text) = (statement.name(), &statement.script.text);
        put(&mut self.backend.output, b'P', &[name.as_bytes(), &[0], text.as_bytes(), &[0], &statement.types]);
        let is_new = match statement.is_named {
            true => self.named.insert(statement.id),
            false => self.unnamed.replace(statement.id) != Some(statement.id),
        };
        self.expected.push_back(Expected::Step { is_shown, parses: is_new.then_some(statement.id) });
        self.is_unsynced = true;
    }

    /// The statement's name, once the backend is sure to know it.
    pub fn learn(&mut self, statement: &Prepared) -> String {
        if !self.named.contains(&statement.id) && self.unnamed != Some(statement.id) {
            self.parse(statement, false);
        }
        statement.name()
    }

    pub fn forget_statements(&mut self) {
        self.named.clear();
    }

    pub fn sync(&mut self) {
        put(&mut self.backend.output, b'S', &[]);
        self.expected.push_back(Expected::Sync);
        self.is_unsynced = false;
    }

    /// Waits for all answers, and gives the client its own, except for `ReadyForQuery`.
    pub fn drain(&mut self, client: &mut BytesMut) -> io::Result<Outcome> {
        if matches!(self.expected.back(), Some(Expected::Step { .. })) {
            put(&mut self.backend.output, b'H', &[]);
        }
        let (mut outcome, mut own_error) = (Outcome::default(), None);
        while let Some(&expected) = self.expected.front() {
            let frame = self.backend.receive()?;
            let is_shown = match (frame.tag, expected) {
                (b'Z', _) => {
                    self.status = frame.fields().bytes(1)?[0];
                    self.expected.pop_front();
                    false
                }
                (b'E', Expected::Own) => {
                    own_error = own_error.or(Some(frame.notice()));
                    false
                }
                (b'E', _) => {
                    outcome.error = Some(frame.notice());
                    self.skip_to_sync(&mut outcome);
                    true
                }
                // A connection has asked for the data already, and sent it along.
                (b'G', _) => {
                    put_text(&mut self.backend.output, b'f', "greenroom takes one COPY FROM STDIN in a query");
                    false
                }
                (b'A', _) => true,
                (_, Expected::Own) => false,
                (b'N', _) | (_, Expected::Sync) => true,
                (tag, Expected::Step { is_shown, .. }) => {
                    if b"123TnCIs".contains(&tag) {
                        self.expected.pop_front();
                    }
                    is_shown
                }
                (_, Expected::Query { is_shown }) => is_shown,
            };
            if is_shown && own_error.is_none() {
                outcome.last_tag = if frame.tag == b'C' { Some(client.len()) } else { outcome.last_tag };
                frame.write(client);
            }
        }
        own_error.map_or(Ok(outcome), |error| Err(io::Error::other(error)))
    }

    /// After an error in the extended protocol, Postgres ignores all that comes before a `Sync`.
    fn skip_to_sync(&mut self, outcome: &mut Outcome) {
        if !matches!(self.expected.front(), Some(Expected::Step { .. })) {
            return;
        }
        while let Some(skipped) = self.expected.pop_front_if(|expected| *expected != Expected::Sync) {
            if let Expected::Step { is_shown, parses: Some(id) } = skipped {
                self.named.remove(&id);
                self.unnamed = None;
                outcome.unparsed.extend(is_shown.then_some(id));
            }
        }
        if self.expected.is_empty() {
            self.sync();
        }
    }
}
