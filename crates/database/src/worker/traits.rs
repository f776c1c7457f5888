//! What the migrations made that any statement may set off.

use std::io;

use bytes::BytesMut;

use crate::proxy::link::Link;
use crate::proxy::savepoints::Savepoints;
use crate::text::clock;
use crate::text::marks::Marks;
use crate::text::script::Script;

pub struct Traits {
    pub marks: Marks,
    /// The functions that are not always exact in one transaction.
    functions: Vec<(String, Marks)>,
    sequences: String,
    /// What the server says of itself, as frames.
    pub parameters: BytesMut,
}

impl Traits {
    pub fn read(link: &mut Link) -> io::Result<Self> {
        let (mut marks, mut functions) = (Marks::default(), Vec::new());
        for row in link.ask(clock::DEFINITIONS)? {
            marks.reads_time |= row[0].contains("greenroom.");
            marks.is_volatile |= Marks::of_code(&row[0]).is_volatile || clock::rewritten(&row[0]).is_some();
        }
        let own = "select proname, prosrc, provolatile = 'v' and prorettype <> 'trigger'::regtype from pg_proc
            join pg_language on pg_language.oid = prolang and lanname in ('sql', 'plpgsql')
            where pg_proc.oid >= 16384 and pronamespace <> 'greenroom'::regnamespace";
        for row in link.ask(own)? {
            let code = Marks::of_code(&row[1]);
            marks.may_write |= row[2] == "t";
            marks.is_volatile |= code.is_volatile;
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
            marks.is_volatile |= self.marks.is_volatile;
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

    pub fn savepoints(&self) -> Savepoints {
        Savepoints::new(&self.sequences, self.marks.defers, self.marks.sets_sequence)
    }
}
