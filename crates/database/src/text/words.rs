//! SQL as words, split into statements where psql would split it.

use std::ops::Range;

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::tokenizer::{Location, Token, Tokenizer};

pub struct Word {
    /// A bare word in lower case, or a sign. Empty for a quoted name, a string or anything else that is only data.
    pub text: String,
    pub token: Token,
    /// In bytes.
    pub span: Range<usize>,
}

/// Each statement that is not empty. What cannot be read as words joins the last, for Postgres to refuse.
pub fn statements(sql: &str) -> Vec<Vec<Word>> {
    let (mut all, mut current, mut brackets, mut blocks) = (Vec::new(), Vec::<Word>::new(), 0u32, 0u32);
    for word in words(sql) {
        let is_after = |text: &str| current.last().is_some_and(|last| last.text == text);
        match word.text.as_str() {
            ";" if brackets + blocks == 0 => {
                all.push(std::mem::take(&mut current));
                continue;
            }
            "(" => brackets += 1,
            ")" => brackets = brackets.saturating_sub(1),
            "atomic" if is_after("begin") && current[0].text == "create" => blocks += 1,
            "case" if blocks > 0 => blocks += 1,
            "end" => blocks = blocks.saturating_sub(1),
            _ => {}
        }
        current.push(word);
    }
    all.push(current);
    all.retain(|statement| !statement.is_empty());
    all
}

pub fn span(words: &[Word]) -> Range<usize> {
    words.first().map_or(0, |word| word.span.start)..words.last().map_or(0, |word| word.span.end)
}

pub fn words(sql: &str) -> Vec<Word> {
    let mut tokens = Vec::new();
    let outcome =
        Tokenizer::new(&PostgreSqlDialect {}, sql).with_unescape(false).tokenize_with_location_into_buf(&mut tokens);
    let (mut characters, mut here, mut offset) = (sql.chars(), Location::new(1, 1), 0);
    let mut words = Vec::new();
    for token in tokens {
        let start = offset;
        while here < token.span.end
            && let Some(character) = characters.next()
        {
            offset += character.len_utf8();
            here = if character == '\n' {
                Location::new(here.line + 1, 1)
            } else {
                Location::new(here.line, here.column + 1)
            };
        }
        let text = match &token.token {
            Token::Whitespace(_) => continue,
            Token::Word(word) if word.quote_style.is_none() => word.value.to_ascii_lowercase(),
            Token::SemiColon | Token::LParen | Token::RParen | Token::Period | Token::Comma => {
                sql[start..offset].to_owned()
            }
            _ => String::new(),
        };
        words.push(Word { text, token: token.token, span: start..offset });
    }
    if outcome.is_err() {
        words.push(Word { text: String::new(), token: Token::EOF, span: offset..sql.len() });
    }
    words
}

/// The body of a function or a `DO` block, with where it starts.
pub fn body<'w>(statement: &[Word], word: &'w Word) -> Option<(usize, &'w str)> {
    let Token::DollarQuotedString(quoted) = &word.token else { return None };
    let has = |texts: &[&str]| statement.iter().any(|word| texts.contains(&word.text.as_str()));
    let is_code = statement[0].text == "do" || (statement[0].text == "create" && has(&["sql", "plpgsql"]));
    is_code.then(|| (word.span.start + 2 + quoted.tag.as_ref().map_or(0, String::len), quoted.value.as_str()))
}
