//! A worker's own copy of the template, which each unit leaves as it found it.

use std::io;
use std::sync::Arc;

use super::traits::Traits;
use crate::proxy::lane::{Lane, Pump};
use crate::proxy::link::Link;
use crate::proxy::mail::Mail;
use crate::schema::Template;
use crate::server::Replica;
use crate::text::marks::Marks;

/// Rows that were rolled back still take room, and slow each scan, until this many statements have written.
const VACUUM_AFTER: usize = 2000;

pub struct Lease {
    // This goes first, which ends a statement that the lane may still be waiting for.
    replica: Replica,
    pub lane: Lane,
    pub template: Arc<Template>,
    pub traits: Arc<Traits>,
    writes: usize,
    /// Whether the backend has been given something that only a new one is without.
    is_marked: bool,
    /// Whether a unit has used it that has not been undone.
    pub is_in_use: bool,
}

impl Lease {
    pub fn new(template: Arc<Template>, mail: &Arc<Mail>) -> io::Result<Self> {
        let (replica, writes) = match template.server.take_spare(template.key) {
            Some(spare) => spare,
            None => (template.replicate()?, 0),
        };
        let lane = Lane::spawn(Some(replica.address.clone()), mail);
        let read = |pump: &mut Pump| {
            let traits = Traits::read(pump.connect()?)?;
            pump.shared = Some(traits.savepoints());
            Ok::<_, io::Error>(Arc::new(traits))
        };
        let traits = lane.ask(read).ok_or(io::ErrorKind::BrokenPipe)??;
        Ok(Self { replica, lane, template, traits, writes, is_marked: false, is_in_use: false })
    }

    pub fn is_fit(&self) -> bool {
        self.lane.ask(|pump| pump.connect().is_ok_and(|link| link.backend.is_alive())) == Some(true)
    }

    pub fn note(&mut self, marks: Marks) {
        self.writes += usize::from(marks.may_write);
        self.is_marked |= marks.invents_setting;
        if marks.defers || marks.sets_sequence {
            self.lane.post(move |pump| {
                if let Some(shared) = &mut pump.shared {
                    shared.defers |= marks.defers;
                    shared.sets_sequence |= marks.sets_sequence;
                }
            });
        }
    }

    /// Undoes all that a unit did, while the worker gets ready for the next.
    pub fn reset(&mut self) {
        self.is_in_use = false;
        let reconnects = std::mem::take(&mut self.is_marked) || self.traits.marks.invents_setting;
        let (vacuums, fresh) = (self.writes > VACUUM_AFTER, self.traits.savepoints());
        self.writes = if vacuums { 0 } else { self.writes };
        self.lane.post(move |pump| {
            pump.connections.clear();
            pump.enter(Vec::new());
            let used = pump.shared.replace(fresh);
            let clean = |link: &mut Link| {
                used.unwrap_or_default()
                    .ask(link, "deallocate all; discard sequences; select pg_advisory_unlock_all()")?;
                link.forget_statements();
                if vacuums {
                    let tables = "select oid::regclass from pg_class where relkind = 'r' and oid >= 16384";
                    let tables = link.ask(&format!("{tables} and pg_relation_size(oid) > 0"))?.concat().join(", ");
                    link.ask(&format!("vacuum {tables}"))?;
                }
                Ok(())
            };
            pump.is_spoiled = pump.connect().and_then(clean).is_err();
            if reconnects {
                pump.disconnect();
            }
        });
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.is_in_use && self.lane.ask(|pump| (pump.disconnect(), !pump.is_spoiled).1) == Some(true) {
            self.replica.shelve(self.template.key, self.writes);
        }
    }
}
