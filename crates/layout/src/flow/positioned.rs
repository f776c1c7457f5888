//! Absolute and fixed boxes, which are laid out once their containing block has its size.

use greenroom_protocol::Rect;
use style::computed_values::flex_direction::T as FlexDirection;
use style::values::specified::align::AlignFlags;
use taffy::{Line, Size};

use super::{Fit, Height, Space, resolve};
use crate::boxes::{BoxId, Kind, Role, Tree};

/// The share of spare room that an alignment puts before a box. Nothing if it does not align.
pub fn share_before(alignment: AlignFlags, is_reversed: bool) -> Option<f32> {
    match alignment.value() {
        AlignFlags::CENTER | AlignFlags::SPACE_AROUND | AlignFlags::SPACE_EVENLY => Some(0.5),
        AlignFlags::START | AlignFlags::FLEX_START | AlignFlags::SELF_START => Some(f32::from(is_reversed)),
        AlignFlags::END | AlignFlags::FLEX_END | AlignFlags::SELF_END => Some(f32::from(!is_reversed)),
        AlignFlags::LEFT => Some(0.0),
        AlignFlags::RIGHT => Some(1.0),
        _ => None,
    }
}

/// A point that a box is hung from when it has no insets, and the share of the box that goes before the point.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub at: f32,
    pub share: f32,
}

/// The room that insets leave along one axis.
struct Span {
    start: f32,
    length: f32,
    /// The share of spare room that goes before the box.
    share: f32,
    has_both_insets: bool,
}

impl Span {
    fn new(from: f32, size: f32, inset: Line<Option<f32>>, anchor: Anchor, share: f32) -> Self {
        let (before, after) = (anchor.at - from, from + size - anchor.at);
        let (start, end, share) = match (inset.start, inset.end) {
            (Some(start), Some(end)) => (start, end, share),
            (Some(start), None) => (start, 0.0, 0.0),
            (None, Some(end)) => (0.0, end, 1.0),
            (None, None) if anchor.share == 0.0 => (before, 0.0, 0.0),
            (None, None) if anchor.share == 1.0 => (0.0, after, 1.0),
            (None, None) => (before - before.min(after), after - before.min(after), 0.5),
        };
        Self {
            start: from + start,
            length: size - start - end,
            share,
            has_both_insets: inset.start.and(inset.end).is_some(),
        }
    }

    /// Where the border box starts. `auto` margins take up what is spare.
    fn place(&self, size: f32, margin: Line<&mut f32>, is_auto: Line<bool>, may_be_negative: bool) -> f32 {
        let spare = self.length - size - *margin.start - *margin.end;
        if !self.has_both_insets || !is_auto.start && !is_auto.end {
            return self.start + *margin.start + spare * self.share;
        }
        let share = match (is_auto.start, is_auto.end) {
            (true, true) if spare < 0.0 && !may_be_negative => self.share,
            (true, true) => 0.5,
            (start, _) => f32::from(start),
        };
        (*margin.start, *margin.end) = (*margin.start + spare * share, *margin.end + spare * (1.0 - share));
        self.start + *margin.start
    }
}

impl Tree {
    /// Where it would be if it were in the flow, relative to its parent's frame.
    pub fn anchors(&self, id: BoxId) -> [Anchor; 2] {
        let (it, parent) = (&self[id], &self[self[id].parent.unwrap_or(id)]);
        let (own, container, is_rtl) = (it.style.get_position(), parent.style.get_position(), parent.style.is_rtl());
        if !matches!(parent.kind, Kind::Flex | Kind::Grid) || it.parent.is_none() {
            return [Anchor { at: it.rect.x, share: f32::from(is_rtl) }, Anchor { at: it.rect.y, share: 0.0 }];
        }
        let or = |own: AlignFlags, all| if own == AlignFlags::AUTO { all } else { own };
        let (main, cross) = (container.justify_content.primary(), or(own.align_self.0, container.align_items.0));
        let [across, down] = match container.flex_direction {
            _ if parent.kind == Kind::Grid => {
                [(or(own.justify_self.0, container.justify_items.computed.0.0), is_rtl), (cross, false)]
            }
            FlexDirection::Row => [(main, is_rtl), (cross, false)],
            FlexDirection::RowReverse => [(main, !is_rtl), (cross, false)],
            FlexDirection::Column => [(cross, is_rtl), (main, false)],
            FlexDirection::ColumnReverse => [(cross, is_rtl), (main, true)],
        };
        let edges = parent.edges();
        let anchor = |(alignment, is_reversed): (_, bool), start: f32, end: f32| {
            let share = share_before(alignment, is_reversed).unwrap_or(f32::from(is_reversed));
            Anchor { at: start + (end - start) * share, share }
        };
        [
            anchor(across, edges.left, parent.rect.width - edges.right),
            anchor(down, edges.top, parent.rect.height - edges.bottom),
        ]
    }

    /// Returns its border box, in the coordinates of `area`, which is the padding box of its containing block.
    pub fn lay_out_positioned(&mut self, id: BoxId, area: Rect, anchors: [Anchor; 2], is_rtl: bool) -> Rect {
        let (style, sizing) = (self[id].style.clone(), self[id].sizing);
        let (inset, own) = (stylo_taffy::convert::inset_rect(&style), style.get_position());
        let basis = Size { width: Some(area.width), height: Some(area.height) };
        let (justified, aligned) = (share_before(own.justify_self.0, is_rtl), share_before(own.align_self.0, false));
        let insets = |start, end, basis| Line { start: resolve(start, basis), end: resolve(end, basis) };
        let across = Span::new(
            area.x,
            area.width,
            insets(inset.left, inset.right, basis.width),
            anchors[0],
            justified.unwrap_or(f32::from(is_rtl)),
        );
        let down = Span::new(
            area.y,
            area.height,
            insets(inset.top, inset.bottom, basis.height),
            anchors[1],
            aligned.unwrap_or(0.0),
        );

        let mut margin = sizing.margins(basis.width);
        let stretches =
            self[id].kind != Kind::Table && (self[id].kind != Kind::Replaced || self[id].role == Role::Control);
        let available = across.length - margin.horizontal_axis_sum();
        let fills = stretches && across.has_both_insets && justified.is_none() && sizing.size.width.is_auto();
        let has_ratio = self[id].ratio(None).is_some();
        let is_tall = stretches
            && down.has_both_insets
            && aligned.is_none()
            && sizing.size.height.is_auto()
            && !(fills && has_ratio);
        let height = is_tall.then(|| sizing.heights(basis).clamp(down.length - margin.vertical_axis_sum()));
        let width = match height.and_then(|height| self[id].width_by_ratio(height, basis.width)) {
            Some(width) if sizing.size.width.is_auto() => self.clamp_width(id, width, available, basis),
            _ if fills => self.clamp_width(id, available, available, basis),
            _ => self.width_in(id, available, basis, Fit::Content),
        };
        let height = self.lay_out(id, Space { width, height: height.map_or(Height::Own, Height::Fixed), basis }).height;

        let is_auto = sizing.margin.map(|side| side.is_auto());
        let x = across.place(
            width,
            Line { start: &mut margin.left, end: &mut margin.right },
            is_auto.horizontal_components(),
            false,
        );
        let y = down.place(
            height,
            Line { start: &mut margin.top, end: &mut margin.bottom },
            is_auto.vertical_components(),
            true,
        );
        self[id].margin = margin;
        Rect { x, y, width, height }
    }
}
