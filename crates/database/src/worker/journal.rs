//! The scopes that are open, and what their tests have done with the database.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use greenroom_protocol::{Failure, Statement, TestResult};

use super::tape::{Question, Tape};
use super::transcript::Event;
use crate::postgres::wire::Frame;
use crate::proxy::savepoints::ScopeId;
use crate::schema::Grounds;

/// How many of each test's statements are kept, and how many of those a failure shows.
const KEPT: usize = 50;
const SHOWN: usize = 12;
const TEXT_LIMIT: usize = 1000;
const VALUE_LIMIT: usize = 100;
const VALUES_LIMIT: usize = 20;

pub struct Scope {
    pub id: ScopeId,
    pub key: Option<String>,
    pub name: String,
}

/// What one unit did with its database.
#[derive(Default)]
pub struct Usage {
    /// Absent unless it used one.
    pub grounds: Option<Arc<Grounds>>,
    /// Whether Postgres may have read the real time, or drawn a random number.
    pub is_volatile: bool,
    /// What kept the run from being a fair one.
    pub accident: Option<&'static str>,
    /// By each test's key: how many statements it sent, and the last of them.
    statements: HashMap<String, (usize, VecDeque<Statement>)>,
}

impl Usage {
    /// Gives a result its statements and, if it has failed, shows them.
    pub fn complete(&mut self, key: &str, test: &mut TestResult) {
        let Some((count, statements)) = self.statements.remove(key) else { return };
        test.statements = statements.into();
        if test.failures.is_empty() {
            return;
        }
        let mut text = "the statements that led here".to_owned();
        for (statement, number) in
            test.statements.iter().zip(count - test.statements.len() + 1..).skip(count.min(KEPT).saturating_sub(SHOWN))
        {
            let words = statement.text.split_whitespace().collect::<Vec<_>>().join(" ");
            text += &format!("\n  {number}. {}", cut(&words, 200));
            if !statement.values.is_empty() {
                let show =
                    |value: &Option<String>| value.as_ref().map_or("null".to_owned(), |text| format!("{text:?}"));
                text += &format!(" [{}]", statement.values.iter().map(show).collect::<Vec<_>>().join(", "));
            }
            text += &format!(" → {}", statement.outcome);
        }
        test.failures.push(Failure::new("Database", text).role(greenroom_protocol::FailureRole::Account));
    }
}

pub struct Journal {
    /// The first stands for the unit itself.
    scopes: Vec<Arc<Scope>>,
    entered: ScopeId,
    /// The test whose statement was last answered.
    latest: Option<String>,
    pub usage: Usage,
}

impl Default for Journal {
    fn default() -> Self {
        Self {
            scopes: vec![Arc::new(Scope { id: 0, key: None, name: "(import)".to_owned() })],
            entered: 0,
            latest: None,
            usage: Usage::default(),
        }
    }
}

impl Journal {
    pub fn scope(&self) -> &Arc<Scope> {
        &self.scopes[self.scopes.len() - 1]
    }

    pub fn ids(&self) -> Vec<ScopeId> {
        self.scopes.iter().map(|scope| scope.id).collect()
    }

    /// Returns whether any scope ended.
    pub fn leave(&mut self, depth: u32) -> bool {
        let count = self.scopes.len();
        self.scopes.truncate(depth as usize + 1);
        self.scopes.len() < count
    }

    pub fn enter(&mut self, key: Option<String>, name: String, afresh: bool) {
        if let Some(key) = key.as_ref().filter(|_| afresh) {
            self.usage.statements.remove(key);
        }
        self.entered += 1;
        self.scopes.push(Arc::new(Scope { id: self.entered, key, name }));
    }

    pub fn add(&mut self, event: Event<Arc<Scope>>, recorder: Option<&dyn Tape>) {
        match event {
            Event::Answered(scope, question, answer) => {
                recorder.inspect(|tape| tape.record(&scope.name, &question, &answer));
                let last = answer.iter().rfind(|frame| b"CEs".contains(&frame.tag));
                let is_news =
                    last.is_some_and(|last| last.tag == b'E' || !question.sql().contains("pg_catalog.pg_type"));
                self.latest = scope.key.clone().filter(|_| is_news);
                if let (Some(key), Some(last)) = (&self.latest, last) {
                    let (count, statements) = self.usage.statements.entry(key.clone()).or_default();
                    *count += 1;
                    statements.push_back(statement(&question, last));
                    statements.drain(..statements.len().saturating_sub(KEPT));
                }
            }
            Event::Sequel(frame) => {
                recorder.inspect(|tape| tape.amend(&frame));
                let latest = self.latest.as_ref().and_then(|key| self.usage.statements.get_mut(key)?.1.back_mut());
                if let Some(statement) = latest.filter(|_| frame.tag == b'E') {
                    (statement.outcome, statement.failed) = (outcome(&frame), true);
                }
            }
        }
    }
}

fn statement(question: &Question, last: &Frame) -> Statement {
    let show = |bytes: &bytes::Bytes| match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => cut(text, VALUE_LIMIT),
        _ => format!("({} bytes)", bytes.len()),
    };
    let values = question.values.iter().take(VALUES_LIMIT).map(|value| value.as_ref().map(show)).collect();
    Statement { text: cut(question.sql().trim(), TEXT_LIMIT), values, outcome: outcome(last), failed: last.tag == b'E' }
}

fn outcome(last: &Frame) -> String {
    match last.tag {
        b'E' => cut(&format!("error {}: {}", last.notice().get(b'C'), last.notice().get(b'M')), TEXT_LIMIT),
        _ => last.fields().text().unwrap_or("some of its rows".to_owned()),
    }
}

pub fn cut(text: &str, limit: usize) -> String {
    if text.len() <= limit { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(limit)]) }
}
