//! What the sandbox needs to know of some SQL before it runs.

use sqlparser::tokenizer::Token;

use super::clock;
use super::marks::Marks;
use super::words::{Word, span, statements};

/// The text of one query or prepared statement.
pub struct Script {
    /// As the app wrote it.
    pub source: String,
    /// As Postgres gets it.
    pub text: String,
    pub pieces: Vec<Piece>,
    pub marks: Marks,
}

/// One statement.
pub struct Piece {
    pub text: String,
    pub kind: Kind,
    /// Whether it takes a snapshot, after which its transaction's isolation is fixed.
    pub queries: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Plain,
    Begin(Modes, &'static str),
    SetTransaction(Modes),
    Commit {
        chain: bool,
    },
    Rollback {
        chain: bool,
    },
    Savepoint(String),
    RollbackTo(String),
    /// An error outside a transaction block, where it has this name.
    NeedsBlock(&'static str),
    /// The same, but only a warning.
    WantsBlock(&'static str),
    /// Changes the session beyond the end of the transaction, until another that starts with this text does.
    Setting(String),
    Cursor(String),
}

/// What a statement says of its transaction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Modes {
    pub read_only: Option<bool>,
    /// From 0 for `READ COMMITTED`. One transaction at a time satisfies every level.
    pub isolation: Option<u8>,
}

impl Script {
    pub fn new(source: String) -> Self {
        let (statements, mut marks) = (statements(&source), Marks::default());
        let piece = |words: &Vec<Word>| {
            let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
            marks.add_statement(words);
            let text = clock::rewrite(&source, span(words), std::slice::from_ref(words));
            let kind = kind(&source, &texts, words);
            let queries =
                matches!(kind, Kind::Plain | Kind::Cursor(_)) && !matches!(texts[0], "show" | "fetch" | "move");
            Piece { text, kind, queries }
        };
        let pieces: Vec<_> = statements.iter().map(piece).collect();
        let text = clock::rewrite(&source, 0..source.len(), &statements);
        marks.reads_time = text != source;
        marks.is_greeting &= pieces.len() == 1;
        Self { source, text, pieces, marks }
    }

    /// Of a prepared statement, which is only one.
    pub fn kind(&self) -> &Kind {
        self.pieces.first().map_or(&Kind::Plain, |piece| &piece.kind)
    }
}

/// Whatever does not fit the grammar is plain, so that Postgres refuses it in its own words.
fn kind(source: &str, texts: &[&str], words: &[Word]) -> Kind {
    let name = |word: &Word| match &word.token {
        Token::Word(quoted) if word.text.is_empty() => quoted.value.clone(),
        _ => word.text.clone(),
    };
    let rest = match &texts[1..] {
        ["work" | "transaction", rest @ ..] => rest,
        rest => rest,
    };
    let chain = match rest {
        [] | ["and", "no", "chain"] => Some(false),
        ["and", "chain"] => Some(true),
        _ => None,
    };
    let begin = |tag| modes(rest).map(|modes| Kind::Begin(modes, tag));
    let setting = || {
        let subject = words.split(|word| word.token == Token::Eq || matches!(word.text.as_str(), "to" | "as")).next();
        subject.map(|subject| Kind::Setting(source[span(subject)].to_owned()))
    };
    let kind = match texts {
        ["begin", ..] => begin("BEGIN"),
        ["start", "transaction", ..] => begin("START TRANSACTION"),
        ["set", "transaction", _, ..] => modes(rest).map(Kind::SetTransaction),
        ["commit" | "end", ..] => chain.map(|chain| Kind::Commit { chain }),
        ["rollback", ..] if rest.first() == Some(&"to") => words.last().map(name).map(Kind::RollbackTo),
        ["rollback" | "abort", ..] => chain.map(|chain| Kind::Rollback { chain }),
        ["savepoint", _] => Some(Kind::Savepoint(name(&words[1]))),
        ["release", ..] => Some(Kind::NeedsBlock("RELEASE SAVEPOINT")),
        ["lock", ..] => Some(Kind::NeedsBlock("LOCK TABLE")),
        ["declare", _, ..] => Some(Kind::Cursor(name(&words[1]))),
        ["set", "local", ..] => Some(Kind::WantsBlock("SET LOCAL")),
        ["set", "constraints", ..] => Some(Kind::WantsBlock("SET CONSTRAINTS")),
        ["set", "transaction", ..] => None,
        ["set" | "reset" | "listen" | "unlisten", ..] => setting(),
        ["prepare", name, ..] if *name != "transaction" => setting(),
        _ => None,
    };
    kind.unwrap_or(Kind::Plain)
}

fn modes(mut texts: &[&str]) -> Option<Modes> {
    let mut modes = Modes::default();
    loop {
        let isolated = |level| Modes { isolation: Some(level), ..modes };
        (modes, texts) = match texts {
            [] => return Some(modes),
            ["read", access @ ("only" | "write"), rest @ ..] => {
                (Modes { read_only: Some(*access == "only"), ..modes }, rest)
            }
            ["isolation", "level", "read", "committed" | "uncommitted", rest @ ..] => (isolated(0), rest),
            ["isolation", "level", "repeatable", "read", rest @ ..] => (isolated(1), rest),
            ["isolation", "level", "serializable", rest @ ..] => (isolated(2), rest),
            ["not", "deferrable", rest @ ..] | ["deferrable" | ",", rest @ ..] => (modes, rest),
            _ => return None,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(sql: &str) -> Vec<Kind> {
        Script::new(sql.to_owned()).pieces.into_iter().map(|piece| piece.kind).collect()
    }

    #[test]
    fn a_commit_is_found_wherever_postgres_would_find_one() {
        for before in [
            "select ';'",
            "select $a$;$a$",
            r"select E'\';'",
            r"select '\'",
            "select 1 /* /* ; */ ; */",
            "select \"a;\"",
        ] {
            assert_eq!(kinds(&format!("{before}; -- x\n CoMmIt work;;")), [Kind::Plain, Kind::Commit { chain: false }]);
        }
        let function = "create function f() returns int begin atomic select case when true then 1 end; end";
        assert_eq!(kinds(function), [Kind::Plain]);
        assert_eq!(kinds("commit nonsense; select 'open; commit"), [Kind::Plain, Kind::Plain]);
    }
}
