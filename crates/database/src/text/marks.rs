//! What a statement's words say of its needs and its effects.

use super::clock::keeps_real_time;
use super::global::Global;
use super::words::{Word, body, words};

#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    /// What it does that one transaction cannot do exactly.
    pub needs_commits: Option<&'static str>,
    /// What it does that is exact only while no transaction waits for another.
    pub contends: Option<&'static str>,
    /// Whether it takes or gives up an advisory lock that outlasts its transaction.
    pub locks_session: bool,
    pub global: Option<Global>,
    pub may_write: bool,
    pub reads_time: bool,
    /// Whether it draws a random number, or reads a time that is not the test's.
    pub is_volatile: bool,
    pub defers: bool,
    pub sets_sequence: bool,
    /// Once a setting of the app's own has been named, a session gives it as empty and no longer as missing.
    pub invents_setting: bool,
    pub copies_in: bool,
    pub listens: bool,
    /// Whether it is what a driver asks of a new connection, whichever test that is made for.
    pub is_greeting: bool,
}

impl Marks {
    /// Of the body of a function, which any statement may come to call.
    pub fn of_code(code: &str) -> Self {
        let mut marks = Self::default();
        marks.add(&words(code));
        marks
    }

    pub fn add_statement(&mut self, statement: &[Word]) {
        statement.iter().filter_map(|word| body(statement, word)).for_each(|(_, code)| self.add(&words(code)));
        self.is_greeting = false;
        self.add(statement);
    }

    fn add(&mut self, words: &[Word]) {
        let texts = &words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..];
        self.is_volatile |= keeps_real_time(words);
        self.global = self.global.max(Global::of(words));
        let has = |phrase: &[&str]| texts.windows(phrase.len()).any(|window| window == phrase);
        let needs_commits = match texts {
            ["listen", ..] => Some("LISTEN"),
            ["prepare", "transaction", ..] | ["commit" | "rollback", "prepared", ..] => Some("a two-phase commit"),
            ["prepare" | "deallocate" | "discard", ..] => Some("a statement that manages its session"),
            ["declare", ..] if has(&["with", "hold"]) => Some("a cursor WITH HOLD"),
            ["create", "temp" | "temporary", ..] | ["create", "global" | "local", ..] => Some("a temporary table"),
            ["set", "session", "characteristics", ..] if has(&["read", "only"]) => Some("a read-only session"),
            _ => None,
        };
        self.needs_commits = self.needs_commits.or(needs_commits);
        let first = texts.first().copied().unwrap_or_default();
        self.listens |= first == "listen";
        self.copies_in |= first == "copy" && has(&["from", "stdin"]);
        self.invents_setting |= first == "set" && texts.contains(&".");
        self.may_write |= !matches!(first, "select" | "with" | "values" | "table" | "show" | "set");
        self.is_greeting |= first == "set" || texts == ["select", "version", "(", ")"];
        for (index, text) in texts.iter().enumerate() {
            match *text {
                "insert" | "update" | "delete" | "merge" | "into" => self.may_write = true,
                "pg_type" => self.is_greeting |= matches!(first, "select" | "with"),
                "deferrable" | "deferred" => self.defers = true,
                "setval" => self.sets_sequence = true,
                "random" | "gen_random_uuid" | "gen_random_bytes" | "gen_salt" | "uuidv4" | "uuidv7" => {
                    self.is_volatile = true
                }
                "uuid_generate_v1" | "uuid_generate_v4" => self.is_volatile = true,
                "locked" if has(&["skip", "locked"]) => self.contends = Some("SKIP LOCKED"),
                "nowait" => self.contends = Some("NOWAIT"),
                "set_config" => {
                    self.invents_setting = true;
                    if !ends_with_true(&texts[index + 1..]) {
                        self.needs_commits = Some("set_config() for a whole session");
                    }
                }
                "txid_current" | "pg_current_xact_id" | "transaction_isolation" => {
                    self.needs_commits = Some("a question about its own transaction");
                }
                "isolation" if first == "show" => self.needs_commits = Some("a question about its own transaction"),
                "default_transaction_read_only" => self.needs_commits = Some("a read-only session"),
                "pg_backend_pid" | "pg_stat_activity" | "pg_locks" | "pg_cancel_backend" | "pg_terminate_backend" => {
                    self.needs_commits = Some("a question about the server's connections");
                }
                name if name.starts_with("pg_advisory_") || name.starts_with("pg_try_advisory_") => {
                    self.contends = Some("an advisory lock");
                    self.locks_session |= !name.contains("xact");
                }
                _ => {}
            }
        }
    }
}

/// Whether the last of a call's arguments is `true`.
fn ends_with_true(arguments: &[&str]) -> bool {
    let mut depth = 0;
    let closes = |text: &&str| {
        depth += i32::from(*text == "(") - i32::from(*text == ")");
        depth == 0
    };
    arguments.iter().position(closes).is_some_and(|end| arguments[..end].last() == Some(&"true"))
}
