//! Breaks a paragraph into lines.

use style::computed_values::white_space_collapse::T as WhiteSpace;
use style::values::computed::{Length, NonNegativeLengthOrNumber, OverflowWrap};

use super::context::Flow;
use super::floats::clears;
use super::paragraph::{Paragraph, Part, Piece};
use super::{Inside, Widths};
use crate::boxes::{BoxId, Kind, LayoutBox, Tree};

/// Chromium lets a line be this much too long.
const TOLERANCE: f32 = 1.0 / 64.0;

/// The pieces of one line, and where it goes.
pub struct Line<'a> {
    pub pieces: &'a [Piece],
    /// The room that floats and the indent leave.
    pub room: Inside,
    /// Whether the paragraph, or a forced break, ends it.
    pub is_last: bool,
}

impl LayoutBox {
    /// What the start or the end of an inline box adds to a line.
    fn side(&self, part: Part, basis: Option<f32>) -> f32 {
        let sides = self.sizing.margins(basis) + self.sizing.edges(basis);
        if part == Part::Open { sides.left } else { sides.right }
    }

    fn tab_width(&self, from: f32) -> f32 {
        let stop = match self.style.get_inherited_text().tab_size {
            NonNegativeLengthOrNumber::Number(count) => count.0 * self.font.width_of(" "),
            NonNegativeLengthOrNumber::Length(length) => length.0.px(),
        };
        if stop > 0.0 { stop - from % stop } else { 0.0 }
    }

    fn indent(&self, basis: f32) -> f32 {
        self.style.get_inherited_text().text_indent.length.resolve(Length::new(basis)).px()
    }

    fn breaks_anywhere(&self) -> bool {
        self.style.wraps() && self.style.clone_overflow_wrap() == OverflowWrap::Anywhere
    }

    fn breaks_long_words(&self) -> bool {
        self.breaks_anywhere() || self.style.wraps() && self.style.clone_overflow_wrap() == OverflowWrap::BreakWord
    }
}

/// How long a line is so far.
#[derive(Clone, Copy, Default)]
struct Extent {
    total: f32,
    /// The spaces at its end, which need no room.
    trailing: f32,
}

impl Extent {
    fn add(&mut self, piece: &Piece, width: f32) {
        self.total += width + piece.space;
        match piece.part {
            Part::Word if piece.range.is_empty() => self.trailing += piece.space,
            Part::Word | Part::Atomic | Part::Tab => self.trailing = piece.space,
            _ => {}
        }
    }

    fn needed(self) -> f32 {
        self.total - self.trailing
    }
}

impl Tree {
    /// `floats` is the width of the floats beside it, which it adds to.
    pub(super) fn paragraph_widths(
        &mut self,
        container: BoxId,
        paragraph: &Paragraph,
        is_first: bool,
        height: Option<f32>,
        floats: &mut f32,
    ) -> Widths {
        let start = Extent { total: if is_first { self[container].indent(0.0) } else { 0.0 }, trailing: 0.0 };
        let (mut widths, mut unbroken, mut line) = (Widths::default(), start, start);
        for piece in &paragraph.pieces {
            let it = &self[piece.id];
            if piece.break_before {
                unbroken = Extent::default();
            }
            let own = match piece.part {
                Part::Word if it.breaks_anywhere() => {
                    unbroken = Extent::default();
                    Widths {
                        min: paragraph.advances[piece.range.clone()].iter().copied().fold(0.0, f32::max),
                        max: piece.width,
                    }
                }
                Part::Word => Widths::both(piece.width),
                Part::Tab => Widths::both(it.tab_width(line.total)),
                Part::Open | Part::Close => Widths::both(it.side(piece.part, None)),
                Part::Atomic => self.contribution(piece.id, height),
                Part::Newline => {
                    if it.style.clone_white_space_collapse() == WhiteSpace::Preserve {
                        widths.max = widths.max.max(line.total + *floats);
                    }
                    widths.max = widths.max.max(line.needed() + *floats);
                    (unbroken, line) = Default::default();
                    continue;
                }
                Part::Float => {
                    if clears(&it.style) != [false; 2] {
                        widths.max = widths.max.max(line.needed() + std::mem::take(floats));
                    }
                    let own = self.contribution(piece.id, height);
                    (widths.min, *floats) = (widths.min.max(own.min), *floats + own.max.max(0.0));
                    continue;
                }
                Part::OutOfFlow => continue,
            };
            unbroken.add(piece, own.min);
            line.add(piece, own.max);
            if piece.part != Part::Open {
                widths.min = widths.min.max(unbroken.needed() + piece.hyphen);
            }
        }
        let round_up = |width: f32| (width * 64.0).ceil() / 64.0;
        Widths { min: round_up(widths.min), max: round_up(widths.max.max(line.needed() + *floats)) }
    }

    pub(super) fn lay_out_lines(
        &mut self,
        container: BoxId,
        paragraph: &Paragraph,
        is_first: bool,
        inside: Inside,
        flow: &mut Flow,
    ) {
        if !paragraph.has_content {
            return self.place_without_lines(container, paragraph, inside, flow);
        }
        self.end_margins(flow);
        let mut pieces = self.sized_pieces(paragraph, inside);
        let (mut start, mut open, mut count) = (0, paragraph.open.clone(), 0);
        // Floats before this index have their places.
        let mut floated = 0;
        while start < pieces.len() {
            let indent = if is_first && start == 0 { self[container].indent(inside.width) } else { 0.0 };
            let (end, mut room) = self.break_line(container, &mut pieces, start, &mut floated, indent, inside, flow);
            (room.left, room.width) =
                (room.left + if self[container].style.is_rtl() { 0.0 } else { indent }, room.width - indent);
            if end < pieces.len() {
                pieces[end - 1].width += pieces[end - 1].hyphen;
            }
            let forced = pieces[start..end].iter().rfind(|it| it.part == Part::Newline);
            let line = Line { pieces: &pieces[start..end], room, is_last: forced.is_some() || end == pieces.len() };
            if flow.lines_left == Some(0) {
                flow.clamped_at.get_or_insert(flow.y);
            }
            flow.lines_left = flow.lines_left.map(|left| left.saturating_sub(1));
            self.place_line(container, &line, &mut open, inside, flow);
            for piece in pieces[floated.min(end)..end].iter().filter(|it| it.part == Part::Float) {
                self.place_float(piece.id, inside, flow.y, flow);
            }
            if let Some(piece) = forced.filter(|it| self[it.id].kind == Kind::Break) {
                flow.y = flow.y.max(flow.floats.bottom(clears(&self[piece.id].style)).unwrap_or(f32::MIN));
            }
            (start, floated, count) = (end, floated.max(end), count + 1);
        }
        let (element, style) = (self[container].element, &self[container].style);
        let is_lone = pieces.iter().filter(|it| matches!(it.part, Part::Word | Part::Atomic)).count() == 1;
        let unknown = match () {
            () if (style.is_rtl() || paragraph.is_mixed) && !is_lone => {
                Some(("direction", "the order of right-to-left text in a line"))
            }
            () if style.balances && count > 1 => Some(("text-wrap", "where balanced lines break")),
            () => None,
        };
        if let Some((property, what)) = unknown {
            self[container].unknown_lines = Some(self.doubts.note(element, property, what));
        }
    }

    /// With the widths that depend on the container. A word too long for any line is split where it may be.
    fn sized_pieces(&mut self, paragraph: &Paragraph, inside: Inside) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(paragraph.pieces.len());
        for piece in &paragraph.pieces {
            let width = match piece.part {
                Part::Open | Part::Close => self[piece.id].side(piece.part, Some(inside.width)),
                Part::Atomic => {
                    self.block_space(piece.id, inside, inside.width).width + self[piece.id].margin.horizontal_axis_sum()
                }
                Part::Word if piece.width > inside.width / 2.0 && self[piece.id].breaks_long_words() => {
                    pieces.extend(piece.range.clone().map(|at| Piece {
                        width: paragraph.advances[at],
                        space: if at + 1 == piece.range.end { piece.space } else { 0.0 },
                        break_before: piece.break_before && at == piece.range.start,
                        range: at..at + 1,
                        ..piece.clone()
                    }));
                    continue;
                }
                _ => piece.width,
            };
            pieces.push(Piece { width, ..piece.clone() });
        }
        pieces
    }

    /// Returns where the line ends, and its room. It moves down past floats until its first word fits.
    #[expect(clippy::too_many_arguments)]
    fn break_line(
        &mut self,
        container: BoxId,
        pieces: &mut [Piece],
        start: usize,
        floated: &mut usize,
        indent: f32,
        inside: Inside,
        flow: &mut Flow,
    ) -> (usize, Inside) {
        let height = self[container].font.line_height;
        'line: loop {
            let (mut room, mut lower) = flow.floats.room(inside, flow.y, height);
            let (mut length, mut opportunity, mut has_content) = (Extent { total: indent, trailing: 0.0 }, None, false);
            let mut is_float_deferred = false;
            for at in start..pieces.len() {
                let (id, part) = (pieces[at].id, pieces[at].part);
                let has_room = || {
                    pieces[at - 1].hyphen == 0.0 || length.needed() + pieces[at - 1].hyphen <= room.width + TOLERANCE
                };
                if pieces[at].break_before && has_content && (opportunity.is_none() || has_room()) {
                    opportunity = Some(at);
                }
                match part {
                    Part::Newline => {
                        return (
                            at + 1 + pieces[at + 1..].iter().take_while(|it| it.part == Part::Close).count(),
                            room,
                        );
                    }
                    Part::Tab => pieces[at].width = self[id].tab_width(length.total),
                    Part::Float if at >= *floated && !is_float_deferred => {
                        let width =
                            self.block_space(id, inside, inside.width).width + self[id].margin.horizontal_axis_sum();
                        is_float_deferred = has_content && length.needed() + width > room.width + TOLERANCE;
                        if !is_float_deferred {
                            self.place_float(id, inside, flow.y, flow);
                            *floated = at + 1;
                            (room, lower) = flow.floats.room(inside, flow.y, height);
                        }
                    }
                    _ => {}
                }
                length.add(&pieces[at], pieces[at].width);
                if length.needed() > room.width + TOLERANCE && part != Part::Open && pieces[at].width > 0.0 {
                    match (opportunity, lower) {
                        (Some(end), _) => return (end, room),
                        (None, Some(y)) if self[container].style.wraps() => {
                            flow.y = y;
                            continue 'line;
                        }
                        _ if has_content && part == Part::Word && self[id].breaks_long_words() => return (at, room),
                        _ => {}
                    }
                }
                has_content |= matches!(part, Part::Word | Part::Atomic | Part::Tab);
            }
            return (pieces.len(), room);
        }
    }
}
