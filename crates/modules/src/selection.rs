//! Which parts of a page's stylesheets could have applied to it, so that an edit to the others reruns nothing.
//!
//! A rule is left out only if each of its selectors needs a class that no element of the page ever had. A custom
//! property is left out only if nothing that is kept names it. All else always counts.

use cssparser::{ParseError, Parser, Token};
use greenroom_disk::{Hash, hash_of};
use rustc_hash::FxHashSet;

/// Rules that only put a condition on those inside them.
const GROUPS: [&str; 5] = ["media", "supports", "container", "starting-style", "layer"];
const DEPTH_LIMIT: usize = 32;

#[derive(Clone, Default)]
pub struct Piece {
    /// Stands for its text and for all that it lies in.
    hash: Hash,
    /// For each of its selectors, the classes that it needs. Empty for a piece that needs none.
    needs: Vec<Vec<Hash>>,
    defines: Option<Hash>,
    uses: Vec<Hash>,
}

impl Piece {
    fn with(&self, text: &str) -> Self {
        let uses = self.uses.iter().copied().chain(variables(text)).collect();
        Self { hash: hash_of((self.hash, text.trim())), uses, ..self.clone() }
    }
}

/// Classes match in any case in a document without a doctype.
fn name_hash(name: &str) -> Hash {
    hash_of(name.to_ascii_lowercase())
}

/// The runtime cuts names short in the same way, at the first character that is not plain.
fn variables(text: &str) -> impl Iterator<Item = Hash> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-' && it != '_');
    words.filter_map(|word| Some(name_hash(&word[word.find("--")?..])))
}

pub fn pieces(sheet: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    read_rules(&mut Parser::new(sheet), &Piece::default(), 0, &mut pieces);
    pieces
}

fn inside<'i>(parser: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>)) {
    let _ = parser.parse_nested_block(|block| {
        read(block);
        Ok::<_, ParseError<()>>(())
    });
}

fn read_rules(parser: &mut Parser, outer: &Piece, depth: usize, pieces: &mut Vec<Piece>) {
    while !parser.is_exhausted() {
        parser.skip_whitespace();
        let (start, mut at_rule, mut needs, mut follows_dot) = (parser.position(), None, vec![Vec::new()], false);
        let has_block = loop {
            let is_first = parser.position() == start;
            let Ok(token) = parser.next_including_whitespace() else { break false };
            match token {
                Token::AtKeyword(name) if is_first => at_rule = Some(name.to_ascii_lowercase()),
                Token::Semicolon if at_rule.is_some() => break false,
                Token::CurlyBracketBlock => break true,
                Token::Comma => needs.push(Vec::new()),
                Token::Ident(class) if follows_dot => {
                    needs.last_mut().into_iter().for_each(|it| it.push(name_hash(class)))
                }
                _ => {}
            }
            follows_dot = *token == Token::Delim('.');
        };
        let prelude = parser.slice_from(start);
        let head = outer.with(prelude);
        match at_rule.as_deref() {
            _ if !has_block => pieces.push(head),
            None => inside(parser, |block| read_declarations(block, &Piece { needs, ..head }, pieces)),
            Some(name) if GROUPS.contains(&name) && depth < DEPTH_LIMIT => {
                // Even an empty layer takes its place in the order of layers.
                pieces.extend((name == "layer").then(|| head.clone()));
                inside(parser, |block| read_rules(block, &head, depth + 1, pieces));
            }
            Some(name) => {
                inside(parser, |_| {});
                let defines = variables(prelude).next().filter(|_| name == "property");
                pieces.push(Piece { defines, ..outer.with(parser.slice_from(start)) });
            }
        }
    }
}

/// Each declaration is a piece, and so is each nested rule as a whole.
fn read_declarations(parser: &mut Parser, rule: &Piece, pieces: &mut Vec<Piece>) {
    while !parser.is_exhausted() {
        parser.skip_whitespace();
        let start = parser.position();
        let mut has_block = false;
        while let Ok(token) = parser.next() {
            has_block = *token == Token::CurlyBracketBlock;
            if has_block || *token == Token::Semicolon {
                break;
            }
        }
        if has_block {
            inside(parser, |_| {});
        }
        let text = parser.slice_from(start);
        let mut piece = rule.with(text.trim_end().trim_end_matches(';'));
        piece.defines = variables(text).next().filter(|_| text.starts_with("--") && !has_block);
        // Inside a function such as `:not()`, the outer rule's selector need not match anything.
        if has_block
            && text.contains('&')
            && [":not(", ":is(", ":where(", ":has(", ":nth-"].iter().any(|it| may_escape(text, it))
        {
            piece.needs.clear();
        }
        pieces.push(piece);
    }
}

/// Whether `&` may stand in such a function as something to be absent, or as one choice among several.
fn may_escape(text: &str, function: &str) -> bool {
    let prelude = |rest: &str| rest.split('{').next().unwrap_or_default().to_owned();
    let mut uses = text.split(function).skip(1).map(prelude);
    uses.any(|rest| rest.contains('&') && (function == ":not(" || function == ":nth-" || rest.contains(',')))
}

/// Stands for the pieces that could apply to a page with these classes and custom properties, in their order.
pub fn digest(sheets: &[&[Piece]], names: &str) -> Hash {
    let mut known: FxHashSet<_> = names.split(' ').map(name_hash).collect();
    let matches = |piece: &&Piece| {
        piece.needs.is_empty() || piece.needs.iter().any(|classes| classes.iter().all(|class| known.contains(class)))
    };
    let matching: Vec<Vec<_>> = sheets.iter().map(|pieces| pieces.iter().filter(matches).collect()).collect();
    let is_named = |piece: &Piece, known: &FxHashSet<Hash>| piece.defines.is_none_or(|name| known.contains(&name));
    let mut waiting: Vec<_> = matching.iter().flatten().collect();
    loop {
        let named: Vec<_> = waiting.extract_if(.., |piece| is_named(piece, &known)).collect();
        if named.is_empty() {
            break;
        }
        known.extend(named.iter().flat_map(|piece| &piece.uses));
    }
    let kept =
        |pieces: &Vec<&Piece>| pieces.iter().filter(|it| is_named(it, &known)).map(|it| it.hash).collect::<Vec<_>>();
    hash_of(matching.iter().map(kept).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_that_could_apply_changes_the_digest() {
        let counts = |before: &str, after: &str| {
            digest(&[&pieces(before)], "card sm:p-4 --asked") != digest(&[&pieces(after)], "card sm:p-4 --asked")
        };
        let applying = [
            ".card { top: 1px }",
            ".other, .card > p { top: 1px }",
            r"@media (width > 2px) { .sm\:p-4 { top: 1px } }",
            ":not(.other) { top: 1px }",
            "[class*='.other'] { top: 1px }",
            ":root { --a: 1px; --b: var(--a) } p { top: var(--b) }",
            ":root { --asked: 1px }",
            ".other { :not(&) { top: 1px } }",
            ".other { :is(&, p) { top: 1px } }",
            "@font-face { font-family: a1px }",
            "@layer a1px { .other { top: 0 } }",
            "@container style(--a: 0) { p { top: 0 } } :root { --a: 1px }",
            ".card { top: 1px",
        ];
        let idle = [
            ".other { top: 1px }",
            ".card.other, .third .card { top: 1px }",
            "@media (width > 1px) { .other { top: 0 } }",
            ".other { :where(& > :not(:last-child)) { top: 1px } }",
            ":root { --a: 1px } .other { top: var(--a) }",
            "@property --a { initial-value: 1px }",
            "/* 1px */ .card { top: 0 }",
        ];
        for (sheets, expected) in [(&applying[..], true), (&idle[..], false)] {
            for sheet in sheets {
                assert_eq!(counts(sheet, &sheet.replace("1px", "2px")), expected, "{sheet}");
            }
        }
        assert!(counts(".card { top: 0 } p { top: 1px }", "p { top: 1px } .card { top: 0 }"));
    }
}
