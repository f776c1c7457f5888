//! Whether some SQL changes the whole server, and not only its own database.

use sqlparser::tokenizer::Token;

use super::words::{Word, words};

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
            ([] | [.., ";" | "begin" | "then" | "else" | "loop"], _) => Self::of_statement(&texts[index..]),
            _ => None,
        };
        (0..code.len()).filter_map(at).max()
    }

    /// Other statements may follow it.
    fn of_statement(texts: &[&str]) -> Option<Self> {
        match texts {
            [_, "user", "mapping", ..] => None,
            ["create" | "alter" | "drop", "system" | "tablespace" | "subscription", ..] => Some(Self::Lasting),
            ["create" | "alter" | "drop", "role" | "user" | "group" | "database", ..]
            | ["comment", "on", "role" | "database", ..]
            | ["reassign" | "drop", "owned", ..] => Some(Self::RoleOrDatabase),
            ["grant" | "revoke", ..] => {
                match texts.iter().take_while(|text| **text != ";").skip_while(|text| **text != "on").nth(1) {
                    None | Some(&"database") => Some(Self::RoleOrDatabase),
                    Some(&"parameter" | &"tablespace") => Some(Self::Lasting),
                    Some(_) => None,
                }
            }
            _ => None,
        }
    }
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
