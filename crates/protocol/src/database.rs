//! What a worker says to its database. Its drivers' bytes travel on the channel too, so their order is the order
//! in which the code wrote them, in every run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Failure;

/// The `database` section of `greenroom.config.ts`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DatabaseSettings {
    /// Whether there is such a section, which gives every test file a database.
    pub is_configured: bool,
    /// An absolute path.
    pub migrations: Option<String>,
    pub migrate: Option<String>,
    pub url: Option<String>,
    /// More variables that hold the test database's URL.
    pub env: Vec<String>,
}

/// A job's way to its database.
#[derive(Clone, Debug, Serialize, TS)]
pub struct DatabaseAccess {
    /// The variables that lead to it, which no code can change.
    pub env: BTreeMap<String, String>,
    /// The URLs that they held before, in the shell or a `.env` file.
    pub forbidden: Vec<String>,
    /// What the next unit was found to need, each time that it was given up.
    pub reruns: Vec<Rerun>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Rerun {
    /// Real, concurrent transactions.
    Commits,
    /// One test at a time, although they are marked as concurrent.
    InTurn,
    /// A stack for each promise, to find the line behind a query that came late.
    Traced,
}

/// The moment that `now()` gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Clock {
    /// The test's clock, in milliseconds since the Unix epoch.
    Standing(f64),
    /// The real clock, and this many milliseconds.
    Ahead(f64),
}

/// News that gets no answer.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DatabaseNews {
    /// A suite, a test or one input of a law starts inside the first `depth` scopes, and ends any others.
    Enter {
        depth: u32,
        /// The key of the test whose result lists the statements.
        key: Option<String>,
        /// Names the scope in fixtures.
        name: String,
        /// Whether the statements that the test sent so far are forgotten, as before each try.
        afresh: bool,
    },
    /// Only the first `depth` scopes go on.
    Leave {
        depth: u32,
    },
    /// An action starts, of which `DatabaseCall::Changes` may be asked.
    Watch {
        action: u32,
    },
    Unwatch {
        action: u32,
    },
}

/// Answered with a `DatabaseReply`.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DatabaseCall {
    /// The raw bytes are what a driver wrote. They are refused with `late`, if their test has ended.
    Send {
        connection: u32,
        clock: Clock,
        late: Option<String>,
    },
    Close {
        connection: u32,
    },
    Sql {
        text: String,
        values: Vec<Option<String>>,
        clock: Clock,
        late: Option<String>,
    },
    /// Waits a moment for answers.
    Poll,
    /// A connection has waited for another's transaction for as long as can go unnoticed.
    GiveUp,
    /// The unit asks for real commits.
    Commits,
    /// Something that cannot use the channel may connect, such as a child process.
    Listen {
        clock: Clock,
    },
    /// The tables that an action left changed.
    Changes {
        action: u32,
    },
}

#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseReply {
    /// Each connection with the number of the raw bytes that are for it, and whether it has been closed.
    pub deliveries: Vec<(u32, u32, bool)>,
    pub traffic: Traffic,
    /// Whether the unit must be given up, and run again with real commits.
    pub needs_commits: bool,
    /// These fail the running test, whatever its code makes of the error that it was sent.
    pub failures: Vec<Failure>,
    /// The statement that was refused for being late.
    pub refused: Option<String>,
    /// How long the database took to start, which is none of the test's time.
    pub paused_ms: u32,
    pub rows: Option<Rows>,
    pub tables: Vec<String>,
}

/// What the connections are waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Traffic {
    #[default]
    None,
    /// A transaction waits for another to end, as it might in production.
    Queued,
    /// A statement waits for another connection's transaction, as it would not in production.
    Blocked,
    /// Postgres is at work.
    Busy,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Rows {
    /// Each column's name and the id of its type.
    pub columns: Vec<(String, u32)>,
    pub rows: Vec<Vec<Option<String>>>,
    /// The fields of an error, under the names that node-postgres gives them.
    pub error: Option<BTreeMap<String, String>>,
}

/// One statement that a test sent. Long text is cut short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub text: String,
    pub values: Vec<Option<String>>,
    /// Such as `SELECT 3`, or the error's code and message.
    pub outcome: String,
    pub failed: bool,
}

/// One request that a test or its sessions made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HttpCall {
    pub method: String,
    /// With no query and no user, which may hold credentials.
    pub url: String,
    /// Absent if it was never answered.
    pub status: Option<u16>,
}
