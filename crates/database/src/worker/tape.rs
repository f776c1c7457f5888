//! Statements and their answers, for whoever keeps them and gives them again in place of a database.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use greenroom_protocol::Failure;

use crate::postgres::wire::{Frame, Notice, put};
use crate::proxy::connection::REFUSED;
use crate::proxy::request::{Request, Target};
use crate::text::script::{Kind, Script};

#[derive(Clone)]
pub struct Question {
    pub(crate) script: Arc<Script>,
    pub values: Vec<Option<Bytes>>,
    /// The format that it asks for each column in, or all of them.
    pub(crate) formats: Vec<u16>,
    /// Whether it asks only for the types of the statement's parameters and columns.
    pub describes: bool,
}

impl Question {
    pub fn sql(&self) -> &str {
        &self.script.source
    }

    pub fn wants_binary(&self, column: usize) -> bool {
        self.formats.get(if self.formats.len() == 1 { 0 } else { column }) == Some(&1)
    }

    /// Whether a driver asks it for each connection, and so in whichever test happens to open one.
    pub fn is_greeting(&self) -> bool {
        self.script.marks.is_greeting
    }
}

/// `scope` is the name of a test or a suite.
pub trait Tape: Send + Sync {
    fn is_replaying(&self) -> bool;
    fn record(&self, scope: &str, question: &Question, answer: &[Frame]);
    /// Adds to the answer that was last recorded.
    fn amend(&self, frame: &Frame);
    /// The error, if this is where preparing the statement failed. Drivers tell that from an error in running it.
    fn refusal(&self, scope: &str, question: &Question) -> Option<Vec<Frame>>;
    /// Unless it is `taken`, the same answer is given next time.
    fn answer(&self, scope: &str, question: &Question, taken: bool) -> Result<Vec<Frame>, Failure>;
}

/// Plays the server's part for one connection.
pub struct Understudy {
    status: u8,
    is_skipping: bool,
    /// What is left of an answer that has asked for the data of a `COPY`.
    held: Option<Vec<Frame>>,
    pub output: BytesMut,
    /// For the connections that listen.
    pub notifications: Vec<Frame>,
}

impl Understudy {
    pub fn new() -> Self {
        Self { status: b'I', is_skipping: false, held: None, output: BytesMut::new(), notifications: Vec::new() }
    }

    /// The failure is a miss, of which the connection has been told.
    pub fn serve(
        &mut self,
        request: &Request,
        question: Option<&Question>,
        scope: &str,
        tape: &dyn Tape,
    ) -> Option<Failure> {
        let runs = matches!(request, Request::Query(_) | Request::Execute { .. });
        let answer = match (request, question) {
            (Request::Copy(frame), _) if frame.tag != b'd' => Ok(self.held.take()?),
            _ if self.held.is_some() => return None,
            (Request::Sync, _) => Ok(vec![bare(b'Z')]),
            (Request::Query(_), _) if self.is_skipping => Ok(Vec::new()),
            _ if self.is_skipping => return None,
            (Request::Refuse(reason), _) => Ok(vec![refusal(reason)]),
            (Request::Parse { .. }, Some(question)) => Ok(tape.refusal(scope, question).unwrap_or(vec![bare(b'1')])),
            (Request::Bind { .. }, _) => Ok(vec![bare(b'2')]),
            (Request::Close(_), _) => Ok(vec![bare(b'3')]),
            (Request::Describe(Target::Portal(_)), Some(question)) => tape
                .answer(scope, question, false)
                .map(|frames| vec![frames.into_iter().find(|frame| frame.tag == b'T').unwrap_or(bare(b'n'))]),
            (_, Some(question)) => tape.answer(scope, question, true),
            (Request::Describe(_) | Request::Execute { .. }, None) => {
                Ok(vec![refusal("no such statement was prepared")])
            }
            _ => return None,
        };
        let (mut frames, miss) = match answer {
            Ok(frames) => (frames, None),
            Err(miss) => (vec![refusal(miss.message.lines().next().unwrap_or_default())], Some(miss)),
        };
        match request {
            Request::Query(_) => frames.push(bare(b'Z')),
            Request::Execute { .. } => frames.retain(|frame| !matches!(frame.tag, b'T' | b'n')),
            _ => {}
        }
        self.play(frames, question.filter(|_| runs).map(|question| &*question.script));
        miss
    }

    fn play(&mut self, frames: Vec<Frame>, script: Option<&Script>) {
        let mut kinds = script.iter().flat_map(|script| &script.pieces).map(|piece| &piece.kind);
        let mut frames = frames.into_iter();
        while let Some(frame) = frames.next() {
            match frame.tag {
                b'Z' => {
                    self.is_skipping = false;
                    put(&mut self.output, b'Z', &[&[self.status]]);
                    continue;
                }
                b'A' => {
                    self.notifications.push(frame);
                    continue;
                }
                b'G' => self.held = Some(frames.by_ref().collect()),
                b'C' | b'E' => {
                    self.is_skipping |= frame.tag == b'E';
                    self.status = match (kinds.next(), frame.tag) {
                        (Some(Kind::Commit { chain } | Kind::Rollback { chain }), _) => {
                            if *chain {
                                b'T'
                            } else {
                                b'I'
                            }
                        }
                        (_, b'E') if self.status != b'I' => b'E',
                        (Some(Kind::Begin { .. } | Kind::RollbackTo(_)), b'C') => b'T',
                        _ => self.status,
                    };
                }
                _ => {}
            }
            frame.write(&mut self.output);
        }
    }
}

fn bare(tag: u8) -> Frame {
    Frame { tag, body: Bytes::new() }
}

fn refusal(reason: &str) -> Frame {
    Notice::new("ERROR", REFUSED, reason).frame(b'E')
}
