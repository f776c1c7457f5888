//! `vertical-align`: the baselines of one line, and the height that they give it.

use style::values::computed::{AlignmentBaseline, BaselineShift, Length};
use style::values::generics::box_::BaselineShiftKeyword as Shift;

use super::snap;
use crate::boxes::LayoutBox;
use crate::text::Font;

/// Boxes that are aligned to each other. The first group is on the line's own baseline, and each box that goes to the
/// line's top or bottom starts another.
#[derive(Clone, Copy)]
pub struct Group {
    above: f32,
    below: f32,
    is_at_bottom: bool,
}

/// A baseline, as a distance down from that of a group.
#[derive(Clone, Copy, Default)]
pub struct Baseline {
    pub group: usize,
    pub offset: f32,
}

pub struct Groups(pub Vec<Group>);

impl Groups {
    pub const EMPTY: Group = Group { above: f32::MIN, below: f32::MIN, is_at_bottom: false };

    pub fn include(&mut self, baseline: Baseline, (above, below): (f32, f32)) {
        let group = &mut self.0[baseline.group];
        (group.above, group.below) =
            (group.above.max(above - baseline.offset), group.below.max(below + baseline.offset));
    }

    /// The baseline of a box that reaches this far above and below it.
    pub fn align(&mut self, it: &LayoutBox, (above, below): (f32, f32), parent: Baseline, font: &Font) -> Baseline {
        let style = it.style.get_box();
        let aligned = match style.alignment_baseline {
            AlignmentBaseline::Middle => (above - below) / 2.0 - font.x_height / 2.0,
            AlignmentBaseline::TextTop => above - font.ascent,
            AlignmentBaseline::TextBottom => font.descent - below,
            _ => 0.0,
        };
        let shifted = match &style.baseline_shift {
            BaselineShift::Length(length) => -length.resolve(Length::new(it.font.line_height)).px(),
            BaselineShift::Keyword(Shift::Sub) => font.size / 5.0 + 1.0,
            BaselineShift::Keyword(Shift::Super) => -(font.size / 3.0 + 1.0),
            BaselineShift::Keyword(edge) => {
                self.0.push(Group { is_at_bottom: *edge == Shift::Bottom, ..Self::EMPTY });
                return Baseline { group: self.0.len() - 1, offset: 0.0 };
            }
        };
        Baseline { offset: parent.offset + snap(aligned + shifted), ..parent }
    }

    /// The line's height, and each group's baseline in it.
    pub fn settle(mut self) -> (f32, Vec<f32>) {
        self.0.iter_mut().filter(|it| it.above == f32::MIN).for_each(|it| (it.above, it.below) = (0.0, 0.0));
        let Group { mut above, mut below, .. } = self.0[0];
        for group in &self.0[1..] {
            let lack = (group.above + group.below - above - below).max(0.0);
            *(if group.is_at_bottom { &mut above } else { &mut below }) += lack;
        }
        self.0[0].above = above;
        let height = above + below;
        (height, self.0.iter().map(|it| if it.is_at_bottom { height - it.below } else { it.above }).collect())
    }
}

/// How far a line of this font reaches above and below its baseline.
pub fn strut(font: &Font) -> (f32, f32) {
    let above = font.above(font.line_height);
    (above, font.line_height - above)
}
