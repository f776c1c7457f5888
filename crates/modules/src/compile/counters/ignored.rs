//! What is left out of a report: code under a comment such as `istanbul ignore next`, and tests in the source.

use std::collections::BTreeSet;

use greenroom_protocol::{BranchingKind, Point};
use oxc::ast::AstKind;
use oxc::ast::ast::{Program, Statement};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashMap;

use super::origin::{Lines, Origin};
use super::sites::{Site, Slot, Subject};
use crate::compile::strip::is_test_block;

#[derive(Clone, Copy, PartialEq)]
enum Hint {
    Next,
    If,
    Else,
}

pub struct Ignored<'i> {
    origin: &'i Origin,
    methods: &'i [String],
    /// By where the code that each is about starts.
    hints: FxHashMap<Point, Hint>,
    lines: BTreeSet<u32>,
    /// Sorted, and each made to reach as far as any before it.
    spans: Vec<Span>,
    /// The `if` statements whose `else` is left out, though it is not written.
    elses: BTreeSet<Span>,
}

/// The words after `ignore`, if the comment is for a tool that measures coverage.
fn order(comment: &str) -> Option<(&str, Option<u32>)> {
    let mut words = comment.trim_start_matches(['/', '*', '!', '<', '-']).split_whitespace();
    let (tool, verb, what) = (words.next()?, words.next()?, words.next()?);
    let what = what.split(|character: char| !character.is_alphanumeric()).next()?;
    let count = words.next().and_then(|word| word.trim_end_matches("*/").parse().ok());
    (matches!(tool, "istanbul" | "v8" | "c8" | "node:coverage") && verb == "ignore").then_some((what, count))
}

/// The length of the comment that the text starts with.
fn comment_length(text: &str) -> Option<usize> {
    let (_, end) =
        [("//", "\n"), ("/*", "*/"), ("<!--", "-->")].into_iter().find(|(start, _)| text.starts_with(start))?;
    Some(text.find(end).map_or(text.len(), |at| at + end.len()))
}

/// The comments that give orders, in a file whose language only a plugin knows.
pub fn scan(text: &str) -> Vec<Span> {
    let comment = |(at, _): (usize, &str)| {
        let before = text[..at].trim_end();
        let before = ["istanbul", "v8", "c8", "node:coverage"].iter().find_map(|tool| before.strip_suffix(tool))?;
        let before = before.trim_end().trim_end_matches(['*', '!']);
        let start = ["//", "/", "<!--"].iter().find_map(|opening| before.strip_suffix(opening))?.len();
        Some(Span::sized(start as u32, comment_length(&text[start..])? as u32))
    };
    text.match_indices("ignore").filter_map(comment).collect()
}

/// Where the code after a comment can be said to start: an `else` or a bracket belongs to no node of its own.
fn starts_after(text: &str, comment: Span) -> Vec<u32> {
    let (mut rest, mut starts) = (&text[comment.end as usize..], Vec::new());
    loop {
        rest = rest.trim_start();
        if let Some(length) = comment_length(rest) {
            rest = &rest[length..];
            continue;
        }
        starts.push((text.len() - rest.len()) as u32);
        match rest.strip_prefix('(').or(rest.strip_prefix("else ")) {
            Some(beyond) => rest = beyond,
            None => return starts,
        }
    }
}

impl<'i> Ignored<'i> {
    /// `comments` are those of `text`, the file's own. Absent if they leave all of it out.
    pub fn of(
        program: &Program,
        origin: &'i Origin,
        text: &str,
        comments: &[Span],
        methods: &'i [String],
    ) -> Option<Self> {
        let (hints, lines, spans, elses) = Default::default();
        let mut ignored = Self { origin, methods, hints, lines, spans, elses };
        let lines = Lines::new(text);
        let (mut open, last) = (None, lines.point(text.len() as u32).line);
        for comment in comments {
            let Some(order) = order(comment.source_text(text)) else { continue };
            let line = lines.point(comment.start).line;
            let mut hint = |hint| {
                ignored.hints.extend(starts_after(text, *comment).into_iter().map(|at| (lines.point(at), hint)));
            };
            match order {
                ("file", _) => return None,
                ("next", Some(count)) => ignored.lines.extend(line..=line.saturating_add(count).min(last)),
                ("next", None) => hint(Hint::Next),
                ("if", _) => hint(Hint::If),
                ("else", _) => hint(Hint::Else),
                ("start", _) => _ = open.get_or_insert(line),
                ("stop", _) => ignored.lines.extend(open.take().into_iter().flat_map(|first| first..=line)),
                _ => {}
            }
        }
        ignored.lines.extend(open.into_iter().flat_map(|first| first..=last));
        ignored.visit_program(program);
        ignored.spans.sort_unstable();
        let mut reach = 0;
        for span in &mut ignored.spans {
            reach = span.end.max(reach);
            span.end = reach;
        }
        Some(ignored)
    }

    pub fn has(&self, site: &Site) -> bool {
        let before = &self.spans[..self.spans.partition_point(|span| span.start <= site.owner.start)];
        let is_on_ignored_line =
            |span: Span| self.origin.point(span.start).is_some_and(|it| self.lines.contains(&it.line));
        before.last().is_some_and(|span| span.end >= site.owner.end)
            || (matches!(site.slot, Slot::Else(_)) && self.elses.contains(&site.span))
            || is_on_ignored_line(site.span)
            || matches!(site.subject, Subject::Branch { kind: BranchingKind::If, whole, .. } if is_on_ignored_line(whole))
    }
}

impl<'a> Visit<'a> for Ignored<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        match is_test_block(statement) {
            true => self.spans.push(statement.span()),
            false => walk::walk_statement(self, statement),
        }
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        let span = node.span();
        let hint = || self.hints.get(&self.origin.point(span.start)?).copied();
        let name = match node {
            AstKind::MethodDefinition(method) => method.key.static_name(),
            AstKind::Function(function) if function.is_expression() => function.name().map(|it| it.as_str().into()),
            _ => None,
        };
        match (node, (!self.hints.is_empty()).then(hint).flatten()) {
            (AstKind::Program(_), _) => {}
            _ if name.is_some_and(|name| self.methods.iter().any(|method| *method == name)) => self.spans.push(span),
            (_, Some(Hint::Next)) => self.spans.push(span),
            (AstKind::IfStatement(it), Some(Hint::If)) => self.spans.push(it.consequent.span()),
            (AstKind::IfStatement(it), Some(Hint::Else)) => match &it.alternate {
                Some(written) => self.spans.push(written.span()),
                None => _ = self.elses.insert(span),
            },
            _ => {}
        }
    }
}
