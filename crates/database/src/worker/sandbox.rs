//! One worker's database, as the engine holds it. It starts nothing before the first connection.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytes::BytesMut;
use greenroom_protocol::{DatabaseAccess, DatabaseCall, DatabaseNews, DatabaseReply, Failure, Rerun};
use parking_lot::Mutex;

use super::door::{self, Door};
use super::hub::Hub;
use super::journal::Usage;
use super::sql;
use super::tape::Tape;
use crate::postgres::address::Address;
use crate::schema::Database;
use crate::server::unique;

/// Where a file's units find their database.
pub struct Assignment {
    pub database: Arc<Database>,
    /// The environment that tests see, which says where programs are.
    pub env: Arc<BTreeMap<String, String>>,
    pub tape: Option<Arc<dyn Tape>>,
    /// Set once nobody waits for the run, which stops a `migrate` command.
    pub cancelled: Arc<AtomicBool>,
}

pub struct Sandbox {
    hub: Arc<Mutex<Hub>>,
    /// Where the socket is, once anything needs one.
    folder: PathBuf,
    door: Option<Door>,
    /// The answer to `sql` so far.
    answer: BytesMut,
}

impl Sandbox {
    pub fn new(database: &Database) -> Self {
        Self {
            hub: Arc::default(),
            folder: database.host.sockets.join(format!("db-{:08x}", unique())),
            door: None,
            answer: BytesMut::new(),
        }
    }

    pub fn assign(&mut self, assignment: Assignment, reruns: Vec<Rerun>) -> DatabaseAccess {
        let env = Address::local(&self.folder).of("test").variables(assignment.database.names());
        let own = assignment.database.mentions(&assignment.env).into_iter().filter(|it| env.contains_key(&it.name));
        let forbidden = own.map(|mention| mention.url).collect();
        self.hub.lock().assignment = Some(assignment);
        DatabaseAccess { env, forbidden, reruns }
    }

    pub fn hear(&mut self, news: DatabaseNews) {
        self.hub.lock().hear(news);
    }

    /// `raw` came with the call, and the bytes that are returned go with the reply.
    pub fn call(&mut self, call: DatabaseCall, raw: &[u8]) -> (DatabaseReply, Vec<BytesMut>) {
        let (mut hub, mut reply) = (self.hub.lock(), DatabaseReply::default());
        let is_eager = !matches!(call, DatabaseCall::Poll);
        match call {
            DatabaseCall::Send { connection, clock, late } => {
                hub.unit.clock = Some(clock);
                hub.receive(connection, raw, late.as_deref());
            }
            DatabaseCall::Close { connection } => hub.close(connection),
            DatabaseCall::Sql { text, values, clock, late } => {
                hub.unit.clock = Some(clock);
                self.answer.clear();
                let settings = sql::settings(hub.unit.wants_commits);
                if hub.unit.clients.contains_key(&sql::CONNECTION) || hub.admit(sql::CONNECTION, settings) {
                    let requests = sql::requests(text, values, &mut hub.scripts);
                    hub.serve(sql::CONNECTION, requests, late.as_deref());
                }
            }
            DatabaseCall::Poll => {}
            DatabaseCall::GiveUp => hub.stop_waiting(),
            DatabaseCall::Commits => hub.ask_for_commits(),
            DatabaseCall::Listen { clock } => {
                hub.unit.clock = Some(clock);
                match self.door.take().map_or_else(|| Door::open(&self.folder, &self.hub), Ok) {
                    Ok(door) => self.door = Some(door),
                    Err(error) => {
                        hub.unit.failures.push(Failure::new("DatabaseError", format!("no socket can be made: {error}")))
                    }
                }
            }
            DatabaseCall::Changes { action } => reply.tables = hub.changes(action),
        }
        reply.traffic = hub.collect(is_eager);
        let (unit, mut raw) = (&mut hub.unit, Vec::new());
        for delivery in unit.outbox.extract_if(.., |delivery| delivery.connection < door::FIRST_CONNECTION) {
            if delivery.connection != sql::CONNECTION {
                reply.deliveries.push((delivery.connection, delivery.bytes.len() as u32, delivery.is_closed));
                raw.push(delivery.bytes);
                continue;
            }
            self.answer.unsplit(delivery.bytes);
            if delivery.is_closed || sql::is_complete(&self.answer) {
                reply.rows = Some(sql::rows(self.answer.split()).unwrap_or_default());
            }
        }
        reply.paused_ms = std::mem::take(&mut unit.paused).as_millis() as u32;
        (reply.needs_commits, reply.refused) = (unit.needs_commits, unit.refused.take());
        reply.failures = std::mem::take(&mut unit.failures);
        (reply, raw)
    }

    /// Closes the unit's connections, and undoes all that it did.
    pub fn end_unit(&mut self) -> Usage {
        self.door = None;
        self.hub.lock().end_unit()
    }
}
