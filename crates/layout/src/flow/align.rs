//! Places the pieces of a line: along it by `text-align`, and across it by `vertical-align`.

use greenroom_protocol::Rect;
use style::computed_values::white_space_collapse::T as WhiteSpace;
use style::values::computed::{TextAlign, TextAlignLast};
use style::values::specified::box_::DisplayOutside;

use super::baselines::{Baseline, Groups, strut};
use super::context::Flow;
use super::lines::Line;
use super::paragraph::{Paragraph, Part};
use super::{Inside, snap};
use crate::boxes::{BoxId, Kind, LayoutBox, Role, Tree};

/// A rectangle whose top is still relative to a baseline.
struct Pending {
    id: BoxId,
    rect: Rect,
    baseline: Baseline,
}

impl LayoutBox {
    /// The share of a line's spare width that goes before it. Nothing if the line is justified.
    fn line_alignment(&self, is_last: bool) -> Option<f32> {
        let start = f32::from(self.style.is_rtl());
        match (
            self.style.clone_text_align(),
            if is_last { self.style.clone_text_align_last() } else { TextAlignLast::Auto },
        ) {
            (_, TextAlignLast::Justify) => None,
            (TextAlign::Justify, TextAlignLast::Auto) if !is_last => None,
            (_, TextAlignLast::Left) | (TextAlign::Left | TextAlign::MozLeft, TextAlignLast::Auto) => Some(0.0),
            (_, TextAlignLast::Right) | (TextAlign::Right | TextAlign::MozRight, TextAlignLast::Auto) => Some(1.0),
            (_, TextAlignLast::Center) | (TextAlign::Center | TextAlign::MozCenter, TextAlignLast::Auto) => Some(0.5),
            (_, TextAlignLast::End) | (TextAlign::End, TextAlignLast::Auto) => Some(1.0 - start),
            _ => Some(start),
        }
    }

    /// Whether it would have been on a line, had it been in the flow.
    fn was_inline(&self) -> bool {
        self.style.get_box().original_display.outside() == DisplayOutside::Inline
    }
}

impl Tree {
    /// For a paragraph with nothing in it but floats, positioned boxes and empty inline ones.
    pub(super) fn place_without_lines(
        &mut self,
        container: BoxId,
        paragraph: &Paragraph,
        inside: Inside,
        flow: &mut Flow,
    ) {
        for piece in &paragraph.pieces {
            let is_inline = piece.part == Part::Open || self[piece.id].was_inline();
            let start = f32::from(self[container].style.is_rtl());
            let share = self[container].line_alignment(true).filter(|_| is_inline).unwrap_or(start);
            let room = if is_inline { flow.floats.room(inside, flow.next_y(), 0.0).0 } else { inside };
            let point = Rect { x: room.left + room.width * share, ..Rect::default() };
            match piece.part {
                Part::Float => self.add_float(piece.id, inside, flow),
                Part::Open => self[piece.id].fragments.push(point),
                Part::OutOfFlow => self[piece.id].rect = point,
                _ => {}
            }
            if matches!(piece.part, Part::Open | Part::OutOfFlow) {
                self.place_marker(piece.id, flow);
            }
        }
    }

    /// `open` holds the inline boxes that go on from one line to the next.
    pub(super) fn place_line(
        &mut self,
        container: BoxId,
        line: &Line,
        open: &mut Vec<BoxId>,
        inside: Inside,
        flow: &mut Flow,
    ) {
        let is_content = |part| matches!(part, Part::Word | Part::Atomic | Part::Tab);
        let last =
            line.pieces.iter().rposition(|it| is_content(it.part) && (it.part != Part::Word || !it.range.is_empty()));
        let keeps_spaces = line.is_last && self[container].style.clone_white_space_collapse() == WhiteSpace::Preserve;
        let space_at = |at: usize| if Some(at) < last || keeps_spaces { line.pieces[at].space } else { 0.0 };
        let used: f32 = line.pieces.iter().enumerate().map(|(at, piece)| piece.width + space_at(at)).sum();
        let (spare, is_rtl) = (line.room.width - used, self[container].style.is_rtl());
        let gaps = (0..line.pieces.len()).filter(|&at| space_at(at) > 0.0).count();
        let (mut x, stretch) = match self[container].line_alignment(line.is_last) {
            Some(share) if spare > 0.0 => (line.room.left + snap(spare * share), 0.0),
            None if spare > 0.0 && gaps > 0 => (line.room.left, spare / gaps as f32),
            _ => (line.room.left + spare * f32::from(is_rtl), 0.0),
        };

        let (mut groups, mut pending) = (Groups(vec![Groups::EMPTY]), Vec::<Pending>::new());
        // Without a doctype, only text holds a line open.
        let has_struts = !self.is_quirky;
        if has_struts {
            groups.include(Baseline::default(), strut(&self[container].font));
        }
        // Each open box, with its baseline and where it starts.
        let mut stack: Vec<(BoxId, Baseline, f32)> = vec![(container, Baseline::default(), x)];
        let (continued, mut has_content) = (std::mem::take(open), false);
        let starts = continued.iter().map(|&id| (Part::Open, id, None));
        for (part, id, at) in starts.chain(line.pieces.iter().enumerate().map(|(at, it)| (it.part, it.id, Some(at)))) {
            let (parent, baseline, _) = stack[stack.len() - 1];
            let advance = at.map_or(0.0, |at| {
                line.pieces[at].width + space_at(at) + if space_at(at) > 0.0 { stretch } else { 0.0 }
            });
            match part {
                Part::Open => {
                    let (it, extent) = (&self[id], strut(&self[id].font));
                    let baseline = groups.align(it, extent, baseline, &self[parent].font);
                    if has_struts {
                        groups.include(baseline, extent);
                    }
                    stack.push((id, baseline, x + at.map_or(0.0, |_| it.margin.left)));
                }
                Part::Close => {
                    let (_, baseline, from) = stack.pop().expect("it was opened");
                    pending.push(Pending {
                        id,
                        rect: self.inline_rect(id, from, x + advance - self[id].margin.right),
                        baseline,
                    });
                }
                Part::Word | Part::Tab | Part::Newline => {
                    let (font, headroom) = (&self[id].font, at.map_or(0.0, |at| line.pieces[at].headroom));
                    let shows = if part == Part::Newline { !has_content } else { at <= last };
                    if has_struts || shows {
                        let (above, below) =
                            strut(if self[id].kind == Kind::Break { &self[parent].font } else { font });
                        groups.include(baseline, (above + headroom, below + headroom));
                    }
                    let is_flat = !has_struts
                        && !shows
                        && !line.pieces.iter().any(|it| it.part == Part::Word && !it.range.is_empty());
                    let (ascent, descent) = if is_flat { (0.0, 0.0) } else { (font.ascent, font.descent) };
                    match pending.last_mut().filter(|it| it.id == id) {
                        Some(run) => run.rect.width += advance,
                        None => pending.push(Pending {
                            id,
                            rect: Rect { x, y: -ascent, width: advance, height: ascent + descent },
                            baseline,
                        }),
                    }
                }
                Part::Atomic => {
                    let space = self.block_space(id, inside, inside.width);
                    let (laid, it) = (self.lay_out(id, space), &self[id]);
                    let own = match it.kind {
                        Kind::Flow if it.role == Role::Button => {
                            laid.last_baseline.or(Some(laid.height - it.edges().bottom))
                        }
                        Kind::Flow if it.is_scroll_container() => None,
                        Kind::Flow | Kind::Replaced => laid.last_baseline,
                        _ => laid.first_baseline,
                    };
                    let own = own.unwrap_or(laid.height + it.margin.bottom);
                    let extent = (it.margin.top + own, laid.height - own + it.margin.bottom);
                    let baseline = groups.align(it, extent, baseline, &self[parent].font);
                    groups.include(baseline, extent);
                    pending.push(Pending {
                        id,
                        rect: Rect { x: x + it.margin.left, y: -own, width: space.width, height: laid.height },
                        baseline,
                    });
                }
                Part::OutOfFlow if self[id].was_inline() => self[id].rect = Rect { x, y: flow.y, ..Rect::default() },
                Part::OutOfFlow => {
                    self[id].rect =
                        Rect { x: inside.left + inside.width * f32::from(is_rtl), y: flow.y, ..Rect::default() };
                    pending.extend(has_content.then_some(Pending { id, rect: self[id].rect, baseline }));
                }
                Part::Float => {}
            }
            has_content |= is_content(part);
            x += advance;
        }
        for &(id, baseline, from) in &stack[1..] {
            pending.push(Pending { id, rect: self.inline_rect(id, from, x), baseline });
            open.push(id);
        }

        let is_empty = !line.pieces.iter().any(|it| is_content(it.part) || it.part == Part::Newline || it.width != 0.0);
        let (height, baselines) = if is_empty { (0.0, vec![0.0; groups.0.len()]) } else { groups.settle() };
        flow.make_room_for_marker((!is_empty).then_some(baselines[0]));
        for Pending { id, mut rect, baseline } in pending {
            if is_empty {
                (rect.y, rect.height) = (0.0, 0.0);
            }
            rect.y += flow.y + baselines[baseline.group] + baseline.offset;
            match &mut self[id] {
                it if it.is_fragmented() => it.fragments.push(rect),
                it if it.style.is_out_of_flow() => it.rect.y = flow.y + height,
                it => it.rect = rect,
            }
        }
        if !is_empty && flow.clamped_at.is_none() {
            flow.add_baselines(Some(flow.y + baselines[0]), Some(flow.y + baselines[0]));
        }
        flow.y += height;
    }

    fn inline_rect(&self, id: BoxId, from: f32, to: f32) -> Rect {
        let (font, edges) = (&self[id].font, self[id].edges());
        Rect {
            x: from,
            y: -font.ascent - edges.top,
            width: (to - from).max(0.0),
            height: font.ascent + font.descent + edges.vertical_axis_sum(),
        }
    }
}
