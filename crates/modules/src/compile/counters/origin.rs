//! From spans of the text that was compiled to lines and columns of the file, through a source map if there is one.

use std::collections::BTreeSet;

use greenroom_protocol::{Extent, Point};
use oxc::span::Span;
use oxc_sourcemap::SourceMap;

use super::{Additions, Counting};

/// Finds any offset's line and column at once, however long the line.
pub struct Lines {
    starts: Vec<u32>,
    /// After each character that is not ASCII, how many more bytes than UTF-16 units there have been.
    excess: Vec<(u32, u32)>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let (mut lines, mut excess) = (Self { starts: vec![0], excess: vec![(0, 0)] }, 0);
        for (offset, character) in text.char_indices() {
            let end = (offset + character.len_utf8()) as u32;
            if character == '\n' {
                lines.starts.push(end);
            } else if !character.is_ascii() {
                excess += (character.len_utf8() - character.len_utf16()) as u32;
                lines.excess.push((end, excess));
            }
        }
        lines
    }

    pub fn point(&self, offset: u32) -> Point {
        let units = |offset: u32| offset - self.excess[self.excess.partition_point(|(at, _)| *at <= offset) - 1].1;
        let line = self.starts.partition_point(|start| *start <= offset);
        Point { line: line as u32, column: units(offset) - units(self.starts[line - 1]) }
    }
}

pub struct Origin {
    lines: Lines,
    map: Option<Map>,
}

struct Map {
    /// Each generated point with its original, in order.
    pairs: Vec<(Point, Option<Point>)>,
    /// The original points that something came from, and the end of each line.
    stops: BTreeSet<Point>,
    needs_traced_ends: bool,
}

impl Origin {
    pub fn new(compiled: &str, map: Option<&str>, counting: &Counting) -> Self {
        let map = map.and_then(|json| SourceMap::from_json_string(json).ok()).map(|map| {
            let pair = |token: oxc_sourcemap::Token| {
                let from = Point { line: token.get_src_line() + 1, column: token.get_src_col() };
                (
                    Point { line: token.get_dst_line() + 1, column: token.get_dst_col() },
                    token.get_source_id().map(|_| from),
                )
            };
            let mut pairs: Vec<_> = map.get_tokens().map(pair).collect();
            pairs.sort_by_key(|(generated, _)| *generated);
            let end = |(text, line): (&str, u32)| Point { line, column: text.encode_utf16().count() as u32 };
            let line_ends = counting.original.lines().zip(1..).map(end);
            let stops = pairs.iter().filter_map(|(_, from)| *from).chain(line_ends).collect();
            Map { pairs, stops, needs_traced_ends: counting.additions == Additions::Traced }
        });
        Self { lines: Lines::new(compiled), map }
    }

    pub fn point(&self, offset: u32) -> Option<Point> {
        let point = self.lines.point(offset);
        self.map.as_ref().map_or(Some(point), |map| map.original(point))
    }

    /// Absent for code that a compiler made up.
    pub fn extent(&self, span: Span) -> Option<Extent> {
        let start = self.point(span.start).filter(|_| !span.is_empty())?;
        let Some(map) = &self.map else { return Some(Extent { start, end: self.lines.point(span.end) }) };
        if map.needs_traced_ends {
            self.point(span.end - 1)?;
        }
        // A map says only where tokens start, so the last one is taken to end where the next begins.
        let before = &map.pairs[..map.pairs.partition_point(|(generated, _)| *generated < self.lines.point(span.end))];
        let last = before.iter().rev().find_map(|(_, from)| *from).unwrap_or(start).max(start);
        let next = map.stops.range(Point { column: last.column + 1, ..last }..).next();
        Some(Extent { start, end: next.copied().filter(|next| next.line == last.line).unwrap_or(last) })
    }
}

impl Map {
    /// By the nearest mapping on the line: at or before the point, or else after it.
    fn original(&self, point: Point) -> Option<Point> {
        let after = self.pairs.partition_point(|(generated, _)| *generated <= point);
        let nearest = [after.checked_sub(1), Some(after)].into_iter().filter_map(|index| self.pairs.get(index?));
        nearest.filter(|(generated, _)| generated.line == point.line).find_map(|(_, from)| *from)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn points_are_the_positions_of_javascript() {
        let text = "é = '😀';\r\n\n\tlast 😀 line";
        for (offset, _) in text.char_indices() {
            let point = super::Lines::new(text).point(offset as u32);
            assert_eq!((point.line - 1, point.column), crate::text::position(text, offset));
        }
    }
}
