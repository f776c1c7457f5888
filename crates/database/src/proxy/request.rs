//! What a client sends, from its bytes.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use postgres_protocol::escape::escape_literal;

use crate::postgres::wire::{Fields, Frame, Malformed, take_sized};
use crate::text::script::Script;

pub const CANCEL: u32 = 80_877_102;
const ENCRYPTION: [u32; 2] = [80_877_103, 80_877_104];
const STARTUP_LIMIT: usize = 10_000;
/// A test's child processes ask for this setting, so that every other Postgres refuses them.
const UNWELCOME: &str = "greenroom_tests_may_not_connect_here";
/// How many bytes of SQL are remembered, so that a statement is read once.
const SCRIPTS_LIMIT: usize = 4 << 20;

/// What comes before a connection is open.
pub enum Opening {
    Encryption,
    Cancel {
        connection: u32,
    },
    /// The statements that give a session the settings that it asked for.
    Startup(Vec<String>),
}

impl Opening {
    pub fn take(buffer: &mut BytesMut) -> Result<Option<Self>, Malformed> {
        let Some(mut fields) = take_sized(buffer, 0, STARTUP_LIMIT)?.map(Fields) else { return Ok(None) };
        Ok(Some(match fields.long()? {
            CANCEL => Self::Cancel { connection: fields.long()? },
            code if ENCRYPTION.contains(&code) => Self::Encryption,
            version if version >> 16 == 3 => Self::Startup(settings(fields)?),
            _ => return Err(Malformed("unsupported frontend protocol")),
        }))
    }
}

fn settings(mut fields: Fields) -> Result<Vec<String>, Malformed> {
    let set = |name: &str, value: &str| {
        format!("select set_config({}, {}, false)", escape_literal(name), escape_literal(value))
    };
    let mut settings = Vec::new();
    while fields.0.len() > 1 {
        let (name, value) = (fields.text()?, fields.text()?);
        match name.as_str() {
            // A driver that cannot read the URL's `host` passes it on, as it would a setting.
            "user" | "database" | "host" | "client_encoding" => {}
            "options" => {
                let options = value.replace("\\ ", "\0");
                for (name, value) in options.split_whitespace().filter_map(|option| option.split_once('=')) {
                    let name = name.strip_prefix("--").or(name.strip_prefix("-c")).unwrap_or(name);
                    settings
                        .extend((name != UNWELCOME).then(|| set(&name.replace('-', "_"), &value.replace('\0', " "))));
                }
            }
            // Every transaction repeats these, and `set` costs less than a query.
            "application_name" => settings.push(format!("set application_name = {}", escape_literal(&value))),
            _ => settings.push(set(&name, &value)),
        }
    }
    Ok(settings)
}

#[derive(Clone)]
pub enum Request {
    Query(Arc<Script>),
    Parse {
        name: String,
        script: Arc<Script>,
        types: Bytes,
    },
    /// `rest` is all that follows the names, as it was sent.
    Bind {
        portal: String,
        statement: String,
        values: Vec<Option<Bytes>>,
        formats: Vec<u16>,
        rest: Bytes,
    },
    Describe(Target),
    Close(Target),
    Execute {
        portal: String,
        limit: u32,
    },
    Flush,
    Sync,
    /// The data of a `COPY`, or its end.
    Copy(Frame),
    Terminate,
    /// No client sends this. It is answered with an error, as if the next request had failed.
    Refuse(String),
}

#[derive(Clone)]
pub enum Target {
    Statement(String),
    Portal(String),
}

impl Request {
    pub fn starts_transaction(&self) -> bool {
        !matches!(self, Self::Flush | Self::Sync | Self::Copy(_) | Self::Terminate | Self::Refuse(_))
    }

    pub fn take(buffer: &mut BytesMut, scripts: &mut Scripts) -> Result<Option<Self>, Malformed> {
        // The type is judged first, since the length that follows a stray byte may never be reached.
        if buffer.first().is_some_and(|tag| !b"QPBDCEHSdcfX".contains(tag)) {
            return Err(Malformed("invalid frontend message type"));
        }
        let Some(frame) = Frame::take(buffer)? else { return Ok(None) };
        let mut fields = frame.fields();
        Ok(Some(match frame.tag {
            b'Q' => Self::Query(scripts.get(fields.text()?)),
            b'P' => Self::Parse { name: fields.text()?, script: scripts.get(fields.text()?), types: fields.0 },
            b'B' => {
                let (portal, statement, rest) = (fields.text()?, fields.text()?, fields.0.clone());
                fields.list(Fields::short)?;
                Self::Bind { portal, statement, values: fields.values()?, formats: fields.list(Fields::short)?, rest }
            }
            b'D' => Self::Describe(target(fields)?),
            b'C' => Self::Close(target(fields)?),
            b'E' => Self::Execute { portal: fields.text()?, limit: fields.long()? },
            b'H' => Self::Flush,
            b'S' => Self::Sync,
            b'X' => Self::Terminate,
            _ => Self::Copy(frame),
        }))
    }
}

fn target(mut fields: Fields) -> Result<Target, Malformed> {
    match fields.bytes(1)?[0] {
        b'S' => Ok(Target::Statement(fields.text()?)),
        b'P' => Ok(Target::Portal(fields.text()?)),
        _ => Err(Malformed("invalid message subtype")),
    }
}

/// The SQL that has been read.
#[derive(Default)]
pub struct Scripts {
    known: HashMap<String, Arc<Script>>,
    size: usize,
}

impl Scripts {
    pub fn get(&mut self, source: String) -> Arc<Script> {
        if self.size > SCRIPTS_LIMIT {
            *self = Self::default();
        }
        let read = |source: &String| {
            self.size += source.len();
            Arc::new(Script::new(source.clone()))
        };
        self.known.entry(source).or_insert_with_key(read).clone()
    }
}
