//! Block layout: boxes one under another, with collapsing margins, clearance and floats.

use greenroom_protocol::Rect;
use style::values::computed::{Contain, ContainerType, TextAlign};
use style::values::specified::align::AlignFlags;
use style::values::specified::box_::DisplayInside;

use super::context::Flow;
use super::floats::clears;
use super::paragraph::Run;
use super::{Inside, Laid, Space, Widths, resolve};
use crate::boxes::{BoxId, Kind, LayoutBox, Role, Tree};
use crate::doubt::Guess;

impl LayoutBox {
    fn starts_context(&self) -> bool {
        let style = self.style.get_box();
        self.kind != Kind::Flow
            || style.display.inside() != DisplayInside::Flow
            || matches!(self.role, Role::Button | Role::Control)
            || self.is_scroll_container()
            || self.unknown.is_some()
            || self.is_isolated
            || style.contain.intersects(Contain::LAYOUT | Contain::PAINT)
            || style.container_type != ContainerType::NORMAL
            || self.style.get_position().align_content.primary() != AlignFlags::NORMAL
    }

    /// The share of spare width that `justify-self` puts before it.
    pub(super) fn justified(&self) -> Option<f32> {
        super::positioned::share_before(self.style.get_position().justify_self.0, self.style.is_rtl())
    }

    pub(super) fn column_count(&self, width: f32) -> f32 {
        let columns = self.style.get_column();
        let by_width = columns.column_width.non_auto().map(|each| (width / each.0.px().max(1.0)).floor());
        let count = match columns.column_count {
            style::values::computed::ColumnCount::Integer(count) => Some(count.0 as f32),
            _ => None,
        };
        count.or(by_width).unwrap_or(1.0).max(1.0)
    }
}

impl Tree {
    /// Returns the height of the content.
    pub(super) fn lay_out_flow(&mut self, id: BoxId, mut inside: Inside) -> Laid {
        let it = &self[id];
        if it.guess_inside() == Guess::Most && it.style.get_column().is_multicol() {
            // Whatever could stick out of the last column does so if everything is put there.
            let (count, gap) =
                (it.column_count(inside.width), resolve(it.style.for_taffy().gap.width, Some(inside.width)));
            let width = ((inside.width - (count - 1.0) * gap.unwrap_or_default().max(it.font.size)) / count).max(0.0);
            inside = Inside { left: inside.left + inside.width - width, width, ..inside };
        }
        let mut flow = Flow { y: inside.top, lines_left: it.style.line_clamp(), ..Flow::default() };
        self.contents(id, inside, &mut flow);
        self.end_margins(&mut flow);
        let bottom = flow.clamped_at.unwrap_or(flow.y).max(flow.floats.bottom([true; 2]).unwrap_or(f32::MIN));
        Laid { height: (bottom - inside.top).max(0.0), ..flow.laid }
    }

    fn contents(&mut self, id: BoxId, inside: Inside, flow: &mut Flow) {
        let content = self.content(id);
        for &inline in &content.fragmented {
            let it = &mut self[inline];
            it.fragments.clear();
            it.basis = inside.basis();
            if it.kind == Kind::Inline {
                (it.margin, it.padding) =
                    (it.sizing.margins(Some(inside.width)), it.sizing.paddings(Some(inside.width)));
            }
        }
        if self[id].role == Role::ListItem {
            flow.marker_height = Some(self[id].font.above(self[id].font.line_height));
        }
        for (index, run) in content.runs.iter().enumerate() {
            match run {
                Run::Lines(paragraph) => self.lay_out_lines(id, paragraph, index == 0, inside, flow),
                Run::Block(child, within) => {
                    crate::with_stack(|| self.block(*child, inside, flow));
                    let rect = Rect { x: inside.left, width: inside.width, ..self[*child].rect };
                    within.iter().for_each(|&inline| self[inline].fragments.push(rect));
                }
            }
        }
        if self[id].role == Role::ListItem && flow.marker_height.take().is_some() {
            // The marker found no line to sit on, and makes its own.
            self.end_margins(flow);
            let it = &self[id];
            flow.y =
                flow.y.max(if it.is_frame { inside.top } else { it.rect.y + it.edges().top } + it.font.line_height);
        }
    }

    /// The left of a block-level box, which `auto` margins and alignment move.
    pub fn left_in(&mut self, id: BoxId, width: f32, room: Inside) -> f32 {
        let parent = self[self[id].parent.unwrap_or(id)].style.clone();
        let it = &mut self[id];
        let spare = room.width - width - it.margin.horizontal_axis_sum();
        let (left, right) = (it.sizing.margin.left.is_auto(), it.sizing.margin.right.is_auto());
        let start = f32::from(parent.is_rtl());
        let share = match (left, right, parent.clone_text_align()) {
            _ if spare < 0.0 => start,
            (true, true, _) => 0.5,
            (true, false, _) | (false, false, TextAlign::MozRight) => 1.0,
            (false, true, _) | (false, false, TextAlign::MozLeft) => 0.0,
            (_, _, TextAlign::MozCenter) => 0.5,
            _ => it.justified().unwrap_or(start),
        };
        let x = room.left + it.margin.left + super::snap(spare * share);
        if left || right {
            it.margin.left += spare.max(0.0) * share;
            it.margin.right += spare.max(0.0) * (1.0 - share);
        }
        x
    }

    fn block(&mut self, id: BoxId, inside: Inside, flow: &mut Flow) {
        let space = self.block_space(id, inside, inside.width);
        let sides = clears(&self[id].style);
        if sides != [false; 2] && !flow.waiting_floats.is_empty() {
            self.end_margins(flow);
        }
        let before = flow.margins;
        flow.add_margin(self[id].margin.top);
        if let Some(bottom) = flow.floats.bottom(sides).filter(|&bottom| bottom > flow.next_y()) {
            flow.margins = before;
            self.end_margins(flow);
            flow.y = bottom;
        }
        match self[id].starts_context() {
            true => self.independent_block(id, space, inside, flow),
            false => self.nested_block(id, space, inside, flow),
        }
        flow.add_margin(self[id].margin.bottom);
    }

    /// It goes beside the floats, or below them if it does not fit there.
    fn independent_block(&mut self, id: BoxId, mut space: Space, inside: Inside, flow: &mut Flow) {
        self.end_margins(flow);
        let (mut room, margin) = (inside, self[id].margin);
        let mut height = 0.0;
        while !flow.floats.is_empty() {
            let (free, next) = flow.floats.room(inside, flow.y, height);
            // Its margins may lie under a float.
            let left = if free.left > inside.left { inside.left.max(free.left - margin.left) } else { inside.left };
            let (free_right, right) = (free.left + free.width, inside.left + inside.width);
            let right = if free_right < right { right.min(free_right + margin.right) } else { right };
            room = Inside { left, width: right - left, ..inside };
            space = self.block_space(id, inside, room.width);
            let needed = self.measure(id, space).height;
            match next {
                Some(next) if space.width + margin.horizontal_axis_sum() > room.width + 0.01 => {
                    (flow.y, height) = (next, 0.0)
                }
                _ if needed > height => height = needed,
                _ => break,
            }
        }
        let (x, laid) = (self.left_in(id, space.width, room), self.lay_out(id, space));
        flow.make_room_for_marker(laid.first_baseline);
        let it = &mut self[id];
        it.rect = Rect { x, y: flow.y, width: space.width, height: laid.height };
        let last = match it.kind {
            Kind::Table => None,
            Kind::Flow if it.is_scroll_container() => Some(laid.height + margin.bottom),
            _ => laid.last_baseline,
        };
        flow.add_baselines(laid.first_baseline.map(|y| y + flow.y), last.map(|y| y + flow.y));
        flow.y += laid.height;
    }

    fn nested_block(&mut self, id: BoxId, space: Space, outer: Inside, flow: &mut Flow) {
        let (x, is_quirky) = (self.left_in(id, space.width, outer), self.is_quirky);
        let it = &mut self[id];
        (it.basis, it.padding) = (space.basis, it.sizing.paddings(space.basis.width));
        it.rect = Rect { x, y: 0.0, width: space.width, height: 0.0 };
        let (edges, heights, place) = (it.edges(), it.heights(space), flow.waiting.len());
        flow.waiting.push(id);
        if edges.top > 0.0 {
            self.end_margins(flow);
            flow.y += edges.top;
        }
        let height = heights.definite().map(|it| it - edges.vertical_axis_sum()).or(outer.height.filter(|_| is_quirky));
        self.contents(
            id,
            Inside { left: x + edges.left, top: 0.0, width: space.width - edges.horizontal_axis_sum(), height },
            flow,
        );
        if flow.waiting.get(place) == Some(&id) {
            if self[id].used_height(space, heights, edges.bottom) == 0.0 {
                // Margins collapse through it. It stays with its parent if that is waiting too.
                if place == 0 {
                    self.release(flow, flow.next_y());
                }
                return;
            }
            self.end_margins(flow);
        }
        if edges.bottom > 0.0 || heights.preferred.is_some() {
            self.end_margins(flow);
        }
        let it = &mut self[id];
        let natural = (flow.y + edges.bottom - it.rect.y).max(edges.vertical_axis_sum());
        it.rect.height = it.used_height(space, heights, natural);
        if it.rect.height != natural {
            flow.margins = (0.0, 0.0);
        }
        flow.y = it.rect.y + it.rect.height;
    }

    pub(super) fn flow_widths(&mut self, id: BoxId, height: Option<f32>) -> Widths {
        // Floats that are side by side add to whatever comes beside them.
        let (mut widths, mut floats) = (Widths::default(), 0.0);
        for (index, run) in self.content(id).runs.iter().enumerate() {
            let own = match run {
                Run::Lines(paragraph) => self.paragraph_widths(id, paragraph, index == 0, height, &mut floats),
                Run::Block(child, _) => {
                    let (own, it) = (self.contribution(*child, height), &self[*child]);
                    let is_beside = it.starts_context() && clears(&it.style) == [false; 2];
                    Widths { max: own.max + std::mem::take(&mut floats) * f32::from(is_beside), ..own }
                }
            };
            widths = widths.at_least(own);
        }
        Widths { max: widths.max.max(widths.min), ..widths }
    }
}
