//! The one transaction that all of a unit's connections share. Each scope is a savepoint in it, made when the scope
//! first uses the database, and so is each of the app's own transactions, of which one is open at a time.

use std::io;

use postgres_protocol::escape::escape_literal;

use super::link::Link;

/// Tells a suite, a test or a child from all others.
pub type ScopeId = u64;

struct Layer {
    scope: ScopeId,
    sequences: String,
}

#[derive(Default)]
pub struct Savepoints {
    /// The connection whose transaction is open, and how many layers lie under that.
    holder: Option<(u32, usize)>,
    layers: Vec<Layer>,
    /// Statements that can wait to go with the next request.
    owed: String,
    /// Where the sequences stand, unless they may have moved.
    sequences: Option<String>,
    /// Whether there may be deferred constraints to check.
    pub defers: bool,
    /// Whether a sequence may have been set by hand.
    pub sets_sequence: bool,
    /// Why one transaction has turned out not to be exact.
    pub inexact: Option<String>,
}

impl Savepoints {
    pub fn new(sequences: &str, defers: bool, sets_sequence: bool) -> Self {
        Self { sequences: Some(sequences.to_owned()), defers, sets_sequence, ..Self::default() }
    }

    pub fn holder(&self) -> Option<u32> {
        self.holder.map(|(connection, _)| connection)
    }

    /// Undoes the scopes that have ended. Returns the connection whose transaction went with one of them.
    pub fn leave_all_but(&mut self, scopes: &[ScopeId]) -> Option<u32> {
        let kept = self.layers.iter().take_while(|layer| scopes.contains(&layer.scope)).count();
        let Layer { sequences, .. } = self.layers.drain(kept..).next()?;
        self.owed += &match kept {
            0 => "rollback;".to_owned(),
            _ => format!("rollback to greenroom_scope_{kept}; release greenroom_scope_{kept};"),
        };
        if sequences != "{}" {
            let (marks, every) = (escape_literal(&sequences), self.sets_sequence);
            self.owed += &format!("select greenroom.restore_sequences({marks}, {every});");
        }
        self.sequences = Some(sequences);
        self.holder.take_if(|(_, below)| *below > kept).map(|(connection, _)| connection)
    }

    /// Makes sure that what follows can be undone with `scope`.
    pub fn enter(&mut self, scope: ScopeId, link: &mut Link) -> io::Result<()> {
        if self.layers.last().is_none_or(|layer| layer.scope != scope) {
            let sequences = match self.sequences.take() {
                Some(known) => known,
                None => self.ask(link, "select greenroom.mark_sequences()")?.concat().concat(),
            };
            self.owed += &match self.layers.len() {
                0 => "begin;".to_owned(),
                depth => format!("savepoint greenroom_scope_{depth};"),
            };
            self.layers.push(Layer { scope, sequences });
        }
        self.sequences = None;
        Ok(())
    }

    pub fn ask(&mut self, link: &mut Link, query: &str) -> io::Result<Vec<Vec<String>>> {
        self.pay(link);
        link.ask(query)
    }

    pub fn pay(&mut self, link: &mut Link) {
        if !self.owed.is_empty() {
            link.own(&std::mem::take(&mut self.owed));
        }
    }

    /// `settings` last until the transaction ends, so that the next connection starts with none.
    pub fn begin(&mut self, connection: u32, settings: &str) {
        self.holder = Some((connection, self.layers.len()));
        self.owed.extend(["savepoint greenroom_work;", settings]);
    }

    pub fn end(&mut self, commits: bool) {
        let Some((_, below)) = self.holder.take() else { return };
        // A transaction that an outer scope began takes with it the savepoints of the scopes inside it.
        self.layers.truncate(below);
        self.owed += match commits {
            true => "release greenroom_work; reset session authorization; reset role; reset all;",
            false => "rollback to greenroom_work; release greenroom_work;",
        };
    }
}
