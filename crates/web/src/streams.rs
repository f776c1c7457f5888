//! The board's updates as server-sent events.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use greenroom_live::{Live, Row, RowKey, Update};
use greenroom_report::{Entry, render_failure};
use rustc_hash::FxHashMap;
use serde::Serialize;
use tiny_http::Request;

use crate::reply::open_stream;

/// Only a write shows that a listener has gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

/// What the dashboard hears. `dashboard/api.ts` has the same type.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum News<'n> {
    Project {
        root: &'n std::path::Path,
    },
    /// A file that is gone has no tests.
    File {
        key: &'n RowKey,
        tests: Vec<Entry<'n>>,
    },
    State {
        is_running: bool,
        problems: Vec<String>,
    },
}

fn write_event(out: &mut impl Write, event: &impl Serialize) -> io::Result<()> {
    write!(out, "data: ")?;
    serde_json::to_writer(&mut *out, event)?;
    write!(out, "\n\n")
}

fn relay<W: Write>(
    mut out: W,
    updates: &Receiver<Update>,
    mut write: impl FnMut(&mut W, Update) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        out.flush()?;
        match updates.recv_timeout(HEARTBEAT) {
            Ok(first) => [first].into_iter().chain(updates.try_iter()).try_for_each(|it| write(&mut out, it))?,
            Err(RecvTimeoutError::Timeout) => write!(out, ":\n\n")?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

/// One event for each change of a test's status.
pub fn changes(request: Request, live: &Live) -> io::Result<()> {
    let (board, updates) = live.subscribe();
    let mut rows: BTreeMap<RowKey, Row> = board.rows;
    relay(open_stream(request)?, &updates, |out, update| {
        let Update::File(key, row) = update else { return Ok(()) };
        let before = rows.remove(&key);
        let before: FxHashMap<_, _> =
            before.iter().flat_map(|row| row.entries(&live.root)).map(|entry| (entry.id, entry.status)).collect();
        let entries = row.iter().flat_map(|row| row.entries(&live.root));
        entries.filter(|it| before.get(&it.id) != Some(&it.status)).try_for_each(|it| write_event(out, &it))?;
        rows.extend(row.map(|row| (key, row)));
        Ok(())
    })
}

/// The whole board, and then each file whenever it changes.
pub fn board(request: Request, live: &Live) -> io::Result<()> {
    let ((board, updates), mut out, root) = (live.subscribe(), open_stream(request)?, &*live.root);
    let write = |out: &mut _, update| match update {
        Update::File(key, row) => {
            write_event(out, &News::File { key: &key, tests: row.iter().flat_map(|row| row.entries(root)).collect() })
        }
        Update::Started => write_event(out, &News::State { is_running: true, problems: Vec::new() }),
        Update::Settled => {
            let problems = live.problems().iter().map(|failure| render_failure(failure, root, false)).collect();
            write_event(out, &News::State { is_running: false, problems })
        }
        Update::Findings => Ok(()),
    };
    write_event(&mut out, &News::Project { root })?;
    let state = if board.is_running() { Update::Started } else { Update::Settled };
    let files = board.rows.into_iter().map(|(key, row)| Update::File(key, Some(row)));
    files.chain([state]).try_for_each(|update| write(&mut out, update))?;
    relay(out, &updates, write)
}
