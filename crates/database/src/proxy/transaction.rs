//! A connection's own transactions. On a shared backend each is a savepoint, and Postgres never sees the statements
//! that begin and end them.

use std::io;

use super::connection::{State, Turn};
use super::link::Link;
use crate::postgres::wire::{Notice, put, put_text};
use crate::text::clock;
use crate::text::script::{Kind, Modes, Piece, Script};

const ABORTED: &str = "current transaction is aborted, commands ignored until end of transaction block";

impl Turn<'_> {
    /// Starts the implicit transaction that any request runs in.
    pub fn open(&mut self) -> io::Result<()> {
        let (connection, link) = (&mut *self.connection, &mut *self.link);
        let was = connection.state;
        connection.state = if was == State::Idle { State::Implicit } else { was };
        match (self.shared.as_deref_mut(), was) {
            (Some(shared), State::Idle) => {
                shared.enter(self.scope, link)?;
                // A setting may end in a comment.
                let settings = connection.settings.iter().flat_map(|(_, text)| [text, "\n;"]);
                shared.begin(connection.id, &(clock::setting(self.clock) + &settings.collect::<String>()));
                shared.pay(link);
            }
            // The transaction may be an outer scope's, as when `beforeAll` begins it.
            (Some(shared), State::Explicit) if !link.is_unsynced => {
                shared.pay(link);
                if link.status == b'E' {
                    link.drain(&mut connection.output)?;
                }
                if link.status != b'E' {
                    shared.enter(self.scope, link)?;
                    shared.pay(link);
                }
            }
            (None, State::Idle) => link.own(&clock::setting(self.clock)),
            _ => {}
        }
        Ok(())
    }

    pub fn query(&mut self, script: &Script) -> io::Result<()> {
        let is_whole = self.shared.is_none() || script.pieces.iter().all(|piece| piece.kind == Kind::Plain);
        let last_tag = if is_whole {
            self.link.query(&script.text, true);
            self.send_copy_data();
            let outcome = self.drain()?;
            script.pieces.iter().for_each(|piece| self.note(piece));
            outcome.last_tag
        } else {
            let mut last_tag = None;
            for piece in &script.pieces {
                self.open()?;
                if !self.stand_in(piece, script.pieces.len() > 1)? {
                    self.link.query(&piece.text, true);
                    if script.marks.copies_in && piece.text.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("copy")) {
                        self.send_copy_data();
                    }
                    last_tag = self.drain()?.last_tag;
                    self.note(piece);
                }
                if self.connection.is_skipping {
                    break;
                }
            }
            self.send_copy_data();
            last_tag
        };
        let defers = self.shared.as_ref().is_some_and(|shared| shared.defers) && self.link.status == b'T';
        // Postgres commits a query before it reports the last statement as done.
        if let Some(start) =
            last_tag.filter(|_| defers && self.connection.state == State::Implicit && !self.connection.is_skipping)
        {
            let done = self.connection.output.split_off(start);
            if self.check_constraints()? {
                self.connection.output.unsplit(done);
            }
            self.end(!self.connection.is_skipping);
        }
        Ok(())
    }

    pub fn execute(&mut self, script: Option<&Script>, send: impl FnOnce(&mut Link)) -> io::Result<()> {
        let special = script.and_then(|script| script.pieces.first()).filter(|piece| piece.kind != Kind::Plain);
        let Some(piece) = special else {
            self.connection.transaction.has_queried |=
                script.is_some_and(|it| it.pieces.iter().any(|piece| piece.queries));
            send(self.link);
            self.send_copy_data();
            return Ok(());
        };
        if self.drain()?.error.is_none() && !self.stand_in(piece, false)? {
            send(self.link);
            // Only a `Sync` tells whether a rollback to a savepoint has mended the transaction.
            if matches!(piece.kind, Kind::RollbackTo(_)) {
                self.link.sync();
            }
            self.drain()?;
            self.note(piece);
        }
        Ok(())
    }

    /// Answers in Postgres's place, if the statement is about a transaction that Postgres does not know of.
    fn stand_in(&mut self, piece: &Piece, has_company: bool) -> io::Result<bool> {
        if self.shared.is_none() {
            return Ok(false);
        }
        let is_explicit = self.connection.state == State::Explicit;
        let has_failed = is_explicit && self.link.status == b'E';
        let needs_block = |name: &str| Err(("25P01", format!("{name} can only be used in transaction blocks")));
        let outcome = match &piece.kind {
            Kind::Begin { .. } | Kind::SetTransaction(_) if has_failed => Err(("25P02", ABORTED.to_owned())),
            Kind::Begin(modes, tag) => {
                self.warn_if(is_explicit, "25001", "there is already a transaction in progress");
                self.begin(*modes)?;
                Ok(*tag)
            }
            Kind::SetTransaction(modes) => {
                self.warn_if(
                    !is_explicit && !has_company,
                    "25P01",
                    "SET TRANSACTION can only be used in transaction blocks",
                );
                self.set_modes(*modes)?;
                Ok("SET")
            }
            Kind::Commit { chain: true } if !is_explicit => needs_block("COMMIT AND CHAIN"),
            Kind::Rollback { chain: true } if !is_explicit => needs_block("ROLLBACK AND CHAIN"),
            Kind::Commit { chain } | Kind::Rollback { chain } => {
                self.warn_if(!is_explicit, "25P01", "there is no transaction in progress");
                // A failure outside any savepoint has already undone the modes that a chain would keep.
                let is_lost = has_failed && self.connection.transaction.savepoints.is_empty();
                let commits = matches!(piece.kind, Kind::Commit { .. }) && !has_failed;
                let (modes, holds) = (self.connection.transaction.modes, !commits || self.check_constraints()?);
                self.end(commits && holds);
                if !holds {
                    return Ok(true);
                }
                if *chain {
                    self.open()?;
                    self.begin(if is_lost { Modes::default() } else { modes })?;
                }
                Ok(if commits { "COMMIT" } else { "ROLLBACK" })
            }
            _ if is_explicit => return Ok(false),
            Kind::Savepoint(_) => needs_block("SAVEPOINT"),
            Kind::RollbackTo(_) => needs_block("ROLLBACK TO SAVEPOINT"),
            Kind::NeedsBlock(name) if !has_company || name.contains("SAVEPOINT") => needs_block(name),
            Kind::Cursor(_) if !has_company => needs_block("DECLARE CURSOR"),
            Kind::WantsBlock(name) => {
                self.warn_if(!has_company, "25P01", &format!("{name} can only be used in transaction blocks"));
                return Ok(false);
            }
            _ => return Ok(false),
        };
        match outcome {
            Ok(_) if self.connection.is_skipping => {}
            Ok(tag) => put_text(&mut self.connection.output, b'C', tag),
            Err((code, message)) => self.fail(code, &message),
        }
        Ok(true)
    }

    fn begin(&mut self, modes: Modes) -> io::Result<()> {
        self.set_modes(modes)?;
        if !self.connection.is_skipping {
            self.connection.state = State::Explicit;
        }
        Ok(())
    }

    fn set_modes(&mut self, Modes { read_only, isolation }: Modes) -> io::Result<()> {
        let transaction = &mut self.connection.transaction;
        let is_fixed = transaction.has_queried || !transaction.savepoints.is_empty();
        if is_fixed && isolation.is_some_and(|level| level != transaction.modes.isolation.unwrap_or(0)) {
            match self.connection.state {
                // Only Postgres can fail a transaction, and it refuses this one for the same reason.
                State::Explicit => self.link.query("set transaction isolation level serializable", false),
                _ => self.fail("25001", "SET TRANSACTION ISOLATION LEVEL must be called before any query"),
            }
        } else {
            if read_only.is_some_and(|it| it != (transaction.modes.read_only == Some(true))) {
                self.link.query(
                    if read_only == Some(true) { "set transaction read only" } else { "set transaction read write" },
                    false,
                );
            }
            transaction.modes = Modes {
                read_only: read_only.or(transaction.modes.read_only),
                isolation: isolation.or(transaction.modes.isolation),
            };
        }
        // The status may still be that of a failure whose rollback is on its way.
        self.drain().map(drop)
    }

    fn warn_if(&mut self, condition: bool, code: &str, message: &str) {
        if condition {
            Notice::new("WARNING", code, message).frame(b'N').write(&mut self.connection.output);
        }
    }

    /// Remembers what a statement that Postgres has run means for the end of the transaction.
    fn note(&mut self, piece: &Piece) {
        let transaction = &mut self.connection.transaction;
        transaction.has_queried |= piece.queries;
        match &piece.kind {
            _ if self.connection.is_skipping => {}
            Kind::Setting(subject) => transaction.settings.push((subject.clone(), piece.text.clone())),
            Kind::Cursor(name) => transaction.cursors.push(name.clone()),
            Kind::Savepoint(name) => transaction.savepoints.push((name.clone(), transaction.settings.len())),
            Kind::RollbackTo(name) => {
                let savepoint = transaction.savepoints.iter().rfind(|(it, _)| it == name);
                transaction.settings.truncate(savepoint.map_or(usize::MAX, |(_, count)| *count));
            }
            Kind::Rollback { .. } => transaction.settings.clear(),
            _ => {}
        }
    }

    /// Returns whether the deferred constraints hold.
    fn check_constraints(&mut self) -> io::Result<bool> {
        if self.shared.as_ref().is_some_and(|shared| shared.defers) {
            self.link.query("select greenroom.check_constraints()", false);
        }
        Ok(self.drain()?.error.is_none())
    }

    fn end(&mut self, commits: bool) {
        if let Some(shared) = &mut self.shared {
            for cursor in self.connection.transaction.cursors.iter().filter(|_| commits) {
                self.link.step(b'C', &[b"P", cursor.as_bytes(), &[0]], false);
            }
            shared.end(commits);
        }
        self.connection.end_transaction(commits);
    }

    /// Ends a query, or the requests before a `Sync`.
    pub fn ready(&mut self) -> io::Result<()> {
        if self.connection.state != State::Idle {
            if self.link.is_unsynced {
                self.link.sync();
            }
            self.drain()?;
        }
        match (self.shared.is_some(), self.connection.state, self.link.status) {
            (true, State::Implicit | State::Explicit, b'I') => {
                return Err(io::Error::other("a statement ended the transaction that the test runs in"));
            }
            (true, State::Implicit, _) => {
                let commits = !self.connection.is_skipping && self.check_constraints()?;
                self.end(commits);
            }
            (true, ..) | (false, State::Idle, _) => {}
            (false, _, b'I') => self.end(!self.connection.is_skipping),
            (false, ..) => self.connection.state = State::Explicit,
        }
        self.connection.is_skipping = false;
        let status = if self.connection.state == State::Idle { b'I' } else { self.link.status };
        put(&mut self.connection.output, b'Z', &[&[status]]);
        Ok(())
    }

    /// Notices an error that only the shared transaction causes.
    pub fn judge(&mut self, error: &Notice) {
        let is_implicit = self.connection.state == State::Implicit;
        let is_ours = matches!((error.get(b'C'), is_implicit), ("25001" | "2D000", true) | ("55P04", _));
        if let Some(shared) = self.shared.as_mut().filter(|_| is_ours) {
            shared.inexact = Some(format!("a statement that needs a transaction of its own ({})", error.get(b'M')));
        }
    }
}
