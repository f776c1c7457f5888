//! The state of a block formatting context.
//!
//! A box's top is not known until something in or after it ends the margins that collapse with its own. Until then it
//! waits.

use greenroom_protocol::Rect;

use super::floats::Floats;
use super::{Inside, Laid};
use crate::boxes::{BoxId, Tree};

/// One block formatting context, part of the way down.
#[derive(Default)]
pub struct Flow {
    pub y: f32,
    /// The greatest and the most negative of the margins that follow `y`.
    pub margins: (f32, f32),
    pub waiting: Vec<BoxId>,
    pub waiting_floats: Vec<(BoxId, Inside)>,
    pub floats: Floats,
    pub laid: Laid,
    /// How many more lines `line-clamp` allows, and where the last of them ended.
    pub lines_left: Option<usize>,
    pub clamped_at: Option<f32>,
    /// How far the marker of a list item reaches above its baseline, until it finds a line.
    pub marker_height: Option<f32>,
}

impl Flow {
    pub fn add_margin(&mut self, margin: f32) {
        self.margins = (self.margins.0.max(margin), self.margins.1.min(margin));
    }

    /// Where content would start now.
    pub fn next_y(&self) -> f32 {
        self.y + self.margins.0 + self.margins.1
    }

    /// Moves down so that a waiting marker fits above a baseline that is this far below `y`.
    pub fn make_room_for_marker(&mut self, baseline: Option<f32>) {
        self.y +=
            baseline.and_then(|baseline| Some(self.marker_height.take()? - baseline)).unwrap_or_default().max(0.0);
    }

    pub fn add_baselines(&mut self, first: Option<f32>, last: Option<f32>) {
        self.laid.first_baseline = self.laid.first_baseline.or(first);
        self.laid.last_baseline = last.or(self.laid.last_baseline);
    }
}

impl Tree {
    /// Gives all that waits its place.
    pub(super) fn end_margins(&mut self, flow: &mut Flow) {
        (flow.y, flow.margins) = (flow.next_y(), (0.0, 0.0));
        self.release(flow, flow.y);
    }

    pub(super) fn release(&mut self, flow: &mut Flow, y: f32) {
        for id in flow.waiting.drain(..) {
            self[id].rect.y = y;
            self[id].fragments.iter_mut().for_each(|fragment| fragment.y = y);
        }
        for (id, inside) in std::mem::take(&mut flow.waiting_floats) {
            self.place_float(id, inside, y, flow);
        }
    }

    /// Puts something that takes no room where content would start.
    pub(super) fn place_marker(&mut self, id: BoxId, flow: &mut Flow) {
        flow.waiting.push(id);
        if flow.waiting.len() == 1 {
            self.release(flow, flow.next_y());
        }
    }

    pub(super) fn add_float(&mut self, id: BoxId, inside: Inside, flow: &mut Flow) {
        match flow.waiting.is_empty() {
            true => self.place_float(id, inside, flow.next_y(), flow),
            false => flow.waiting_floats.push((id, inside)),
        }
    }

    pub(super) fn place_float(&mut self, id: BoxId, inside: Inside, from: f32, flow: &mut Flow) {
        let space = self.block_space(id, inside, inside.width);
        let height = self.lay_out(id, space).height;
        let it = &mut self[id];
        let outer = it.margin.sum_axes();
        let (x, y) =
            flow.floats.place(&it.style, inside, from, space.width + outer.width, (height + outer.height).max(0.0));
        it.rect = Rect { x: x + it.margin.left, y: y + it.margin.top, width: space.width, height };
    }
}
