//! The floats of one block formatting context, and the room that they leave.

use style::values::computed::{Clear, Float};

use super::Inside;
use crate::css::Style;

#[derive(Default)]
pub struct Floats {
    /// The margin boxes of those that later content may still be beside.
    beside: Vec<Placed>,
    /// No float may start above the one before it.
    top: Option<f32>,
    /// The lowest edge of those on the left, and of those on the right.
    bottoms: [Option<f32>; 2],
}

struct Placed {
    is_left: bool,
    /// The edge that faces the content.
    edge: f32,
    top: f32,
    bottom: f32,
}

fn floats_left(style: &Style) -> bool {
    match style.clone_float() {
        Float::InlineStart => !style.is_rtl(),
        Float::InlineEnd => style.is_rtl(),
        side => side != Float::Right,
    }
}

/// Whether it clears the left, and the right.
pub fn clears(style: &Style) -> [bool; 2] {
    match style.clone_clear() {
        Clear::None => [false, false],
        Clear::Left => [true, false],
        Clear::Right => [false, true],
        Clear::Both => [true, true],
        Clear::InlineStart => [!style.is_rtl(), style.is_rtl()],
        Clear::InlineEnd => [style.is_rtl(), !style.is_rtl()],
    }
}

impl Floats {
    pub fn is_empty(&self) -> bool {
        self.top.is_none()
    }

    pub fn bottom(&self, sides: [bool; 2]) -> Option<f32> {
        (0..2).filter(|&side| sides[side]).filter_map(|side| self.bottoms[side]).reduce(f32::max)
    }

    /// What is left of a container's width between two heights, and the next height at which there may be more.
    pub fn room(&self, inside: Inside, top: f32, height: f32) -> (Inside, Option<f32>) {
        let (mut left, mut right, mut next) = (inside.left, inside.left + inside.width, None);
        for float in self.beside.iter().filter(|it| it.bottom > top && (it.top < top + height || it.top <= top)) {
            match float.is_left {
                true if float.edge > inside.left => left = left.max(float.edge),
                false if float.edge < inside.left + inside.width => right = right.min(float.edge),
                _ => continue,
            }
            next = Some(float.bottom.min(next.unwrap_or(f32::INFINITY)));
        }
        (if next.is_some() { Inside { left, width: right - left, ..inside } } else { inside }, next)
    }

    /// Returns the corner of its margin box.
    pub fn place(&mut self, style: &Style, inside: Inside, from: f32, width: f32, height: f32) -> (f32, f32) {
        let mut top = [self.top, self.bottom(clears(style))].into_iter().flatten().fold(from, f32::max);
        let room = loop {
            match self.room(inside, top, height) {
                (room, Some(next)) if room.width < width => top = next,
                (room, _) => break room,
            }
        };
        let is_left = floats_left(style);
        let left = if is_left { room.left } else { room.left + room.width - width };
        // A long run of floats would take quadratic time. Only the last of them can hold up the next.
        if self.beside.len() >= 512 {
            self.beside.retain(|it| it.bottom > top);
        }
        self.beside.push(Placed {
            is_left,
            edge: if is_left { left + width } else { left },
            top,
            bottom: top + height,
        });
        let bottom = &mut self.bottoms[usize::from(!is_left)];
        (self.top, *bottom) = (Some(top), Some(bottom.unwrap_or(f32::MIN).max(top + height)));
        (left, top)
    }
}
