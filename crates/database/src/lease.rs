//! A worker's own copy of the template, which each unit leaves as it found it.

use std::io;
use std::sync::Arc;

use bytes::BytesMut;

use crate::lane::{Lane, Pump};
use crate::link::Link;
use crate::mail::Mail;
use crate::marks::Marks;
use crate::savepoints::Savepoints;
use crate::schema::Template;
use crate::script::Script;
use crate::server::Replica;

/// Rows that were rolled back still take room, and slow each scan, until this many statements have written.
const VACUUM_AFTER: usize = 2000;

pub struct Lease {
    // This goes first, which ends a statement that the lane may still be waiting for.
    _replica: Replica,
    pub lane: Lane,
    pub template: Arc<Template>,
    pub traits: Arc<Traits>,
    writes: usize,
    /// Whether the backend has been given something that only a new one is without.
    is_marked: bool,
}

/// What the migrations made that any statement may set off.
pub struct Traits {
    pub marks: Marks,
    /// The functions that are not always exact in one transaction.
    functions: Vec<(String, Marks)>,
    sequences: String,
    /// What the server says of itself, as frames.
    pub parameters: BytesMut,
}

impl Traits {
    fn read(link: &mut Link) -> io::Result<Self> {
        let (mut marks, mut functions) = (Marks::default(), Vec::new());
        for row in link.ask(include_str!("definitions.sql"))? {
            marks.reads_time |= row[0].contains("greenroom.");
            marks.draws |= Marks::of_code(&row[0]).draws;
        }
        let own = "select proname, prosrc, provolatile = 'v' and prorettype <> 'trigger'::regtype from pg_proc
            join pg_language on pg_language.oid = prolang and lanname in ('sql', 'plpgsql')
            where pg_proc.oid >= 16384 and pronamespace <> 'greenroom'::regnamespace";
        for row in link.ask(own)? {
            let code = Marks::of_code(&row[1]);
            marks.may_write |= row[2] == "t";
            marks.draws |= code.draws;
            marks.defers |= code.defers;
            marks.sets_sequence |= code.sets_sequence;
            marks.invents_setting |= code.invents_setting;
            let is_notable = code.needs_commits.or(code.contends).is_some() || code.global.is_some();
            functions.extend(is_notable.then(|| (row[0].to_lowercase(), code)));
        }
        marks.defers |= !link.ask("select 1 from pg_constraint where condeferrable limit 1")?.is_empty();
        let sequences = link.ask("select greenroom.mark_sequences()")?.concat().concat();
        Ok(Self { marks, functions, sequences, parameters: link.backend.parameters.clone() })
    }

    /// A statement's marks, with those of what it may call.
    pub fn marks_of(&self, script: &Script) -> Marks {
        let mut marks = script.marks;
        if !marks.is_greeting {
            marks.may_write |= self.marks.may_write;
            marks.reads_time |= self.marks.reads_time;
            marks.draws |= self.marks.draws;
        }
        let text = if self.functions.is_empty() { String::new() } else { script.source.to_lowercase() };
        for (_, code) in self.functions.iter().filter(|(name, _)| text.contains(name)) {
            marks.needs_commits = marks.needs_commits.or(code.needs_commits);
            marks.contends = marks.contends.or(code.contends);
            marks.locks_session |= code.locks_session;
            marks.global = marks.global.max(code.global);
        }
        marks
    }

    fn savepoints(&self) -> Savepoints {
        Savepoints::new(&self.sequences, self.marks.defers, self.marks.sets_sequence)
    }
}

impl Lease {
    pub fn new(template: Arc<Template>, mail: &Arc<Mail>) -> io::Result<Self> {
        let replica = template.replicate()?;
        let lane = Lane::spawn(Some(replica.address.clone()), mail);
        let read = |pump: &mut Pump| {
            let traits = Traits::read(pump.connect()?)?;
            pump.shared = Some(traits.savepoints());
            Ok::<_, io::Error>(Arc::new(traits))
        };
        let traits = lane.ask(read).ok_or(io::ErrorKind::BrokenPipe)??;
        Ok(Self { _replica: replica, lane, template, traits, writes: 0, is_marked: false })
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
