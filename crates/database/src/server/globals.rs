//! Roles and the other objects that belong to a whole server, which dropping a database does not undo.

use std::io;
use std::sync::Arc;

use postgres_protocol::escape::escape_literal;
use sqlparser::tokenizer::Token;

use super::Server;
use super::native::Native;
use crate::backend::Backend;
use crate::words::{Word, words};

/// With the rows of each that are about no one database.
const CATALOGS: [(&str, &str); 4] = [
    ("pg_authid", "true"),
    ("pg_auth_members", "true"),
    ("pg_db_role_setting", "setdatabase = 0"),
    ("pg_shdescription", "true"),
];

/// What a statement changes that is not inside its database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Global {
    RoleOrDatabase,
    /// The server's settings, a tablespace or a subscription.
    Lasting,
}

impl Global {
    /// Of a statement, or of the body of a function with all that it may `EXECUTE`.
    pub fn of(code: &[Word]) -> Option<Self> {
        let texts: Vec<_> = code.iter().map(|word| word.text.as_str()).collect();
        let at = |index: usize| match (&texts[..index], &code[index].token) {
            ([.., "execute"] | [.., "format", "("], Token::SingleQuotedString(text)) => Self::of(&words(text)),
            ([.., "execute"] | [.., "format", "("], Token::DollarQuotedString(text)) => Self::of(&words(&text.value)),
            ([] | [.., ";" | "begin" | "then" | "else" | "loop"], _) => {
                Self::of_statement(texts[index..].split(|text| *text == ";").next()?)
            }
            _ => None,
        };
        (0..code.len()).filter_map(at).max()
    }

    fn of_statement(texts: &[&str]) -> Option<Self> {
        match texts {
            [_, "user", "mapping", ..] => None,
            ["create" | "alter" | "drop", "system" | "tablespace" | "subscription", ..] => Some(Self::Lasting),
            ["create" | "alter" | "drop", "role" | "user" | "group" | "database", ..]
            | ["comment", "on", "role" | "database", ..]
            | ["reassign" | "drop", "owned", ..] => Some(Self::RoleOrDatabase),
            ["grant" | "revoke", ..] => match texts.iter().skip_while(|text| **text != "on").nth(1) {
                None | Some(&"database") => Some(Self::RoleOrDatabase),
                Some(&"parameter" | &"tablespace") => Some(Self::Lasting),
                Some(_) => None,
            },
            _ => None,
        }
    }
}

/// The right to change a private cluster's roles, which one unit has at a time, for as long as this is kept.
pub struct Turn {
    _holder: Backend,
}

impl Turn {
    /// Waits for it. Any other server has no turns, since nothing like this is ever committed there.
    pub fn take(server: &Server) -> Option<Self> {
        let mut holder = Backend::connect(&private(server)?.address).ok()?;
        holder.query("select pg_advisory_lock(0)").ok().map(|_| Self { _holder: holder })
    }
}

/// A private cluster's roles and databases as they once were. Dropping this puts them back.
pub struct Globals {
    native: Arc<Native>,
    databases: Vec<String>,
    restore: String,
}

impl Globals {
    pub fn save(server: &Server, global: Global) -> io::Result<Self> {
        let native = match (private(server), global) {
            (Some(native), Global::RoleOrDatabase) => native.clone(),
            (None, Global::RoleOrDatabase) => {
                let reason = "with real commits, this would change the roles or databases of the server in \
                    `database.url`; do it in a migration, or remove `url` to let greenroom start a server of its own";
                return Err(io::Error::other(reason));
            }
            (_, Global::Lasting) => {
                return Err(io::Error::other("this would change the whole server, past any undoing"));
            }
        };
        let (mut backend, mut restore) = (Backend::connect(&native.address)?, String::new());
        // No statement could bring back a dropped role with its id, to which the other databases refer.
        for (catalog, condition) in CATALOGS {
            let rows = format!("select coalesce(json_agg(it), '[]') from {catalog} as it where {condition}");
            let rows = escape_literal(&backend.query(&rows)?.concat().concat());
            restore += &format!(
                "with gone as (delete from {catalog} where {condition} returning 1) insert into {catalog}
                select * from json_populate_recordset(null::{catalog}, {rows}) where (select count(*) from gone) >= 0;"
            );
        }
        Ok(Self { databases: databases(&mut backend, &native)?, native, restore })
    }

    fn put_back(&self) -> io::Result<()> {
        let mut backend = Backend::connect(&self.native.address)?;
        for name in databases(&mut backend, &self.native)?.iter().filter(|name| !self.databases.contains(name)) {
            self.native.remove(name);
        }
        backend.query(&self.restore).map(drop)
    }
}

impl Drop for Globals {
    fn drop(&mut self) {
        let _ = self.put_back();
    }
}

fn private(server: &Server) -> Option<&Arc<Native>> {
    match server {
        Server::Native(native) if native.is_private() => Some(native),
        _ => None,
    }
}

/// Those that tests or migrations made themselves.
fn databases(backend: &mut Backend, native: &Native) -> io::Result<Vec<String>> {
    Ok(backend.query(&format!("select datname from pg_database where datname !~ '^{}'", native.prefix))?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_about_the_server_is_found() {
        let of = |sql| Global::of(&words(sql));
        for sql in
            ["CREATE USER a", "grant a to b", "begin if true then execute format('drop role %I', a); end if; end"]
        {
            assert_eq!(of(sql), Some(Global::RoleOrDatabase), "{sql}");
        }
        for sql in ["alter table a drop role", "grant all on a to b", "create user mapping for a", "select 'drop user'"]
        {
            assert_eq!(of(sql), None, "{sql}");
        }
    }
}
