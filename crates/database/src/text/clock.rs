//! Makes `now()` and its kin follow the test's clock, by naming greenroom's functions in their place. Replacing
//! Postgres's own would need a superuser, and would miss `CURRENT_TIMESTAMP`.

use std::io;
use std::ops::Range;

use greenroom_protocol::Clock;
use sqlparser::tokenizer::Token;

use super::words::{Word, body, statements};
use crate::postgres::backend::{Backend, notice_of};

pub const DEFINITIONS: &str = include_str!("definitions.sql");
const FUNCTIONS: [&str; 4] = ["now", "transaction_timestamp", "statement_timestamp", "clock_timestamp"];
const KEYWORDS: [&str; 5] = ["current_timestamp", "current_date", "current_time", "localtimestamp", "localtime"];
const MOMENTS: [&str; 4] = ["now", "today", "tomorrow", "yesterday"];
/// Bodies may hold bodies, but not without end.
const DEPTH_LIMIT: u32 = 8;

/// The statements that set the clock for one transaction.
pub fn setting(clock: Clock) -> String {
    let real = || greenroom_disk::since_epoch().as_micros() as i64;
    let (microseconds, runs) = match clock {
        Clock::Standing(ms) => ((ms * 1000.0) as i64, false),
        Clock::Ahead(ms) => (real().saturating_add((ms * 1000.0) as i64), true),
    };
    format!("set greenroom.now = '{microseconds}'; set greenroom.runs = {runs};")
}

/// The text of `span`, which holds these statements, with each reading of the time replaced.
pub fn rewrite(sql: &str, span: Range<usize>, statements: &[Vec<Word>]) -> String {
    let mut edits = Vec::new();
    statements.iter().for_each(|statement| find(statement, 0, 0, &mut edits));
    let (mut text, mut done) = (String::new(), span.start);
    for (range, replacement) in edits {
        text.extend([&sql[done..range.start], &replacement]);
        done = range.end;
    }
    text + &sql[done..span.end]
}

fn find(words: &[Word], offset: usize, depth: u32, edits: &mut Vec<(Range<usize>, String)>) {
    for (index, word) in words.iter().enumerate() {
        let text = |distance| index.checked_add_signed(distance).and_then(|it| words.get(it)).map_or("", |it| &it.text);
        if let Some((start, code)) = body(words, word).filter(|_| depth < DEPTH_LIMIT) {
            statements(code).iter().for_each(|inner| find(inner, offset + start, depth + 1, edits));
        }
        let name = match &word.token {
            Token::Word(quoted) if FUNCTIONS.contains(&quoted.value.as_str()) => &quoted.value,
            _ => word.text.as_str(),
        };
        let is_call = text(1) == "(";
        let start = match (text(-1), KEYWORDS.contains(&name)) {
            (_, false) if !(is_call && text(2) == ")" && FUNCTIONS.contains(&name)) => continue,
            (".", false) if text(-2) == "pg_catalog" => words[index - 2].span.start,
            ("." | "as" | "function", _) => continue,
            _ => word.span.start,
        };
        // The function has the keyword's name, which is the name that its column gets.
        let replacement = format!("greenroom.\"{name}\"{}", if is_call { "" } else { "()" });
        edits.push((offset + start..offset + word.span.end, replacement));
    }
}

/// Whether the statement reads the time in a way that cannot be rewritten: `'today'`, say, or `age()` of one argument.
pub fn keeps_real_time(words: &[Word]) -> bool {
    let reads = |(index, word): (usize, &Word)| match (&word.token, word.text.as_str()) {
        (Token::SingleQuotedString(text), _) => MOMENTS.iter().any(|moment| text.trim().eq_ignore_ascii_case(moment)),
        (_, "age" | "timeofday") => words.get(index + 1).is_some_and(|next| next.text == "("),
        _ => false,
    };
    words.iter().enumerate().any(reads)
}

/// The definition with each reading of the time replaced, if it has any.
pub fn rewritten(definition: &str) -> Option<String> {
    Some(rewrite(definition, 0..definition.len(), &statements(definition))).filter(|text| text != definition)
}

/// Rewrites what the migrations made. A materialized view that others depend on cannot be, and keeps the real time.
pub fn install(backend: &mut Backend) -> io::Result<()> {
    for text in backend.query(DEFINITIONS)?.iter().filter_map(|row| rewritten(&row[0])) {
        match backend.query(&format!("set check_function_bodies = off; {text}")) {
            Err(error) if notice_of(&error).is_none_or(|notice| notice.get(b'C') != "2BP01") => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_readings_of_the_time_are_rewritten() {
        let rewritten = |sql: &str| rewrite(sql, 0..sql.len(), &statements(sql));
        assert_eq!(
            rewritten("select 'é', NOW(),\r\n pg_catalog.now(), Current_Date, current_timestamp(3)"),
            "select 'é', greenroom.\"now\"(),\r\n greenroom.\"now\"(), greenroom.\"current_date\"(), greenroom.\"current_timestamp\"(3)"
        );
        assert_eq!(
            rewritten("do $é$ begin perform now(); end $é$"),
            "do $é$ begin perform greenroom.\"now\"(); end $é$"
        );
        let untouched = "select 'now()', $$now()$$, \"current_date\", app.now(), now, 1 as current_time -- now()";
        assert_eq!(rewritten(untouched), untouched);
    }
}
