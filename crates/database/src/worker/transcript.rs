//! Pairs what a connection sends with what it is answered, statement by statement.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use bytes::Bytes;

use super::tape::Question;
use crate::postgres::wire::Frame;
use crate::proxy::request::{Request, Target};
use crate::text::script::Script;

/// A connection's prepared statements and portals.
#[derive(Default)]
pub struct Names {
    statements: HashMap<String, Arc<Script>>,
    portals: HashMap<String, Question>,
}

impl Names {
    /// Takes note of a request, and returns the statement that it is about.
    pub fn follow(&mut self, request: &Request) -> Option<Question> {
        let about = |script: &Arc<Script>, values: &[Option<Bytes>], describes| Question {
            script: script.clone(),
            values: values.to_vec(),
            formats: Vec::new(),
            describes,
        };
        match request {
            Request::Query(script) => Some(about(script, &[], false)),
            Request::Parse { name, script, .. } => {
                self.statements.insert(name.clone(), script.clone());
                Some(about(script, &[], true))
            }
            Request::Bind { portal, statement, values, formats, .. } => {
                let question =
                    Question { formats: formats.clone(), ..about(self.statements.get(statement)?, values, false) };
                self.portals.insert(portal.clone(), question.clone());
                Some(question)
            }
            Request::Describe(Target::Statement(name)) => Some(about(self.statements.get(name)?, &[], true)),
            Request::Describe(Target::Portal(portal)) | Request::Execute { portal, .. } => {
                self.portals.get(portal).cloned()
            }
            Request::Close(Target::Statement(name)) => self.statements.remove(name).and(None),
            Request::Close(Target::Portal(name)) => self.portals.remove(name).and(None),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Query,
    Execute,
    DescribeStatement,
    DescribePortal,
    Other,
    Sync,
}

pub enum Event<Scope> {
    Answered(Scope, Question, Vec<Frame>),
    /// A notification, or an error in committing what was last answered.
    Sequel(Frame),
}

pub struct Transcript<Scope> {
    pending: VecDeque<(Step, Scope, Option<Question>)>,
    answer: Vec<Frame>,
    is_skipping: bool,
    /// Whether the server is waiting for the data of a `COPY`, and so ignores a `Sync`.
    is_copying: bool,
}

impl<Scope> Transcript<Scope> {
    pub fn new() -> Self {
        Self { pending: VecDeque::new(), answer: Vec::new(), is_skipping: false, is_copying: false }
    }

    pub fn sent(&mut self, request: &Request, scope: Scope, question: Option<Question>) {
        let step = match request {
            Request::Query(_) => Step::Query,
            Request::Execute { .. } => Step::Execute,
            Request::Describe(Target::Statement(_)) => Step::DescribeStatement,
            Request::Describe(Target::Portal(_)) => Step::DescribePortal,
            Request::Parse { .. } | Request::Bind { .. } | Request::Close(_) => Step::Other,
            Request::Sync if !self.is_copying => Step::Sync,
            Request::Copy(frame) => return self.is_copying &= frame.tag == b'd',
            _ => return,
        };
        self.is_skipping &= step != Step::Sync;
        if !self.is_skipping {
            self.pending.push_back((step, scope, question));
        }
    }

    /// Rows are kept only if `keeps_rows` is set.
    pub fn received(&mut self, frame: Frame, keeps_rows: bool) -> Option<Event<Scope>> {
        let (step, tag) = (self.pending.front().map_or(Step::Sync, |(step, ..)| *step), frame.tag);
        match (tag, step) {
            (b'A', _) | (b'E', Step::Sync) => return Some(Event::Sequel(frame)),
            (b'S' | b'1' | b'2' | b'3' | b'Z', _) | (_, Step::Sync) => {}
            (b'D' | b'd', _) if !keeps_rows => {}
            (b'G', _) => {
                self.is_copying = true;
                self.pending.truncate(1);
                self.answer.push(frame);
            }
            _ => self.answer.push(frame),
        }
        match (tag, step) {
            (b'Z', Step::Query) | (b'C' | b'I' | b's', Step::Execute) | (b'T' | b'n', Step::DescribeStatement) => {}
            (b'Z' | b'1' | b'2' | b'3', _) | (b'T' | b'n', Step::DescribePortal) => {
                return self.pending.pop_front().and(None);
            }
            (b'E', _) if step != Step::Query => return self.fail(),
            _ => return None,
        }
        let (_, scope, question) = self.pending.pop_front()?;
        let answer = std::mem::take(&mut self.answer);
        Some(Event::Answered(scope, question?, answer))
    }

    /// The error answers the step that failed, and the rest are skipped.
    fn fail(&mut self) -> Option<Event<Scope>> {
        let sync = self.pending.iter().position(|(step, ..)| *step == Step::Sync);
        self.is_skipping = sync.is_none();
        let answer = std::mem::take(&mut self.answer);
        let (_, scope, question) = self.pending.drain(..sync.unwrap_or(self.pending.len())).next()?;
        Some(Event::Answered(scope, question?, answer))
    }
}
