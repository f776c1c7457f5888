//! Gives boxes their sizes and places.
//!
//! A parent settles each child's width (`widths`), and then asks how tall the child is at that width (`lay_out`).

mod align;
mod baselines;
mod block;
mod container;
mod context;
mod floats;
mod items;
mod lines;
mod paragraph;
mod positioned;
mod sizing;
mod widths;

use std::sync::Arc;

use greenroom_protocol::Rect;
use style::values::computed::{Contain, ContainerType};
use style::values::specified::align::AlignFlags;
use taffy::{Point, Size};

pub use positioned::Anchor;
pub use sizing::{Edges, Heights, Sizing, Widths, is_percentage, resolve, snap};
pub use widths::Fit;

use crate::boxes::{BoxId, Kind, LayoutBox, Level, NaturalBaseline, Role, Tree};
use crate::doubt::{Guess, huge};

/// What a box is laid out in.
#[derive(Clone, Copy, PartialEq)]
pub struct Space {
    pub width: f32,
    pub height: Height,
    /// The size of its containing block.
    pub basis: Size<Option<f32>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Height {
    /// What its properties and its content make it.
    Own,
    /// What its content makes it.
    Content,
    Fixed(f32),
    /// Fixed, but percentages may not refer to it.
    Loose(f32),
}

/// Baselines are measured from the top of the border box.
#[derive(Clone, Copy, Default)]
pub struct Laid {
    pub height: f32,
    pub first_baseline: Option<f32>,
    pub last_baseline: Option<f32>,
}

/// The content box of a container.
#[derive(Clone, Copy)]
pub struct Inside {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    /// If percentages may refer to it.
    pub height: Option<f32>,
}

impl Inside {
    pub fn basis(self) -> Size<Option<f32>> {
        Size { width: Some(self.width), height: self.height }
    }
}

/// What has been worked out for a box. Without it, nested flex containers would take exponential time.
#[derive(Default)]
pub struct Memo {
    heights: Vec<(Space, Laid)>,
    /// The space that its descendants' places are for.
    current: Option<(Space, Laid)>,
    widths: Vec<(Option<f32>, Widths)>,
    content: Option<Arc<paragraph::Content>>,
    pub grid: Option<Box<taffy::DetailedGridInfo<style::Atom>>>,
    pub table: Option<Arc<crate::table::Grid>>,
    pub outline: Option<Box<crate::boxes::Outline>>,
}

impl LayoutBox {
    /// Its preferred ratio of width to height, and the edges that the ratio leaves out.
    fn ratio(&self, basis: Option<f32>) -> Option<(f32, Size<f32>)> {
        let sizing = &self.sizing;
        let ratio = if sizing.prefers_natural_ratio { self.natural.ratio.or(sizing.ratio) } else { sizing.ratio }?;
        let is_of_border_box = sizing.is_border_box && !sizing.prefers_natural_ratio;
        Some((ratio, if is_of_border_box { Size::ZERO } else { sizing.edges(basis).sum_axes() }))
    }

    /// A picture with proportions and no size, as an SVG often is, takes the room that there is.
    fn has_only_ratio(&self) -> bool {
        self.kind == Kind::Replaced
            && self.ratio(None).is_some()
            && self.natural.width.or(self.natural.height).is_none()
    }

    fn height_by_ratio(&self, width: f32, basis: Option<f32>) -> Option<f32> {
        self.ratio(basis).map(|(ratio, edges)| snap((width - edges.width) / ratio) + edges.height)
    }

    fn width_by_ratio(&self, height: f32, basis: Option<f32>) -> Option<f32> {
        self.ratio(basis).map(|(ratio, edges)| snap((height - edges.height) * ratio) + edges.width)
    }

    /// The limits on its height in this space.
    fn heights(&self, space: Space) -> Heights {
        let mut heights = match space.height {
            Height::Own => self.sizing.heights(space.basis),
            Height::Content => Heights { preferred: None, min: self.edges().vertical_axis_sum(), max: f32::INFINITY },
            Height::Fixed(height) => return Heights { preferred: Some(height), min: height, max: height },
            Height::Loose(height) => return Heights { preferred: None, min: height, max: height },
        };
        heights.preferred = heights.preferred.or_else(|| self.height_by_ratio(space.width, space.basis.width));
        heights
    }

    /// What its content's height is taken for, where that is not modelled.
    pub fn guessed_height(&self, plain: f32) -> f32 {
        match self.guess_inside() {
            Guess::Plain => plain,
            Guess::Least => 0.0,
            Guess::Most => plain + huge(self.element),
        }
    }

    /// `natural` is the height that its content would give it.
    fn used_height(&self, space: Space, heights: Heights, natural: f32) -> f32 {
        let style = self.style.get_box();
        let is_contained =
            style.contain.contains(Contain::BLOCK_SIZE) || style.container_type.contains(ContainerType::SIZE);
        let natural = if is_contained { self.edges().vertical_axis_sum() } else { self.guessed_height(natural) };
        let (min, max) = (self.sizing.min.height, self.sizing.max.height);
        let is_by_ratio = || space.height == Height::Content || self.sizing.heights(space.basis).preferred.is_none();
        let holds_content = match min.is_auto() {
            true => {
                self.sizing.ratio.is_some()
                    && self.kind != Kind::Replaced
                    && !self.is_scroll_container()
                    && is_by_ratio()
            }
            false => min.is_sizing_keyword() && !min.is_stretch(),
        };
        let mut height = heights.preferred.unwrap_or(natural);
        if max.is_sizing_keyword() && !max.is_stretch() {
            height = height.min(natural);
        }
        heights.clamp(if holds_content { height.max(natural) } else { height })
    }
}

impl Tree {
    pub fn lay_out_root(&mut self) {
        let Some(root) = self.root.filter(|&root| self[root].level != Level::OutOfFlow) else { return };
        let viewport = Inside { left: 0.0, top: 0.0, width: self.viewport.width, height: Some(self.viewport.height) };
        let space = self.block_space(root, viewport, viewport.width);
        if self.is_quirky {
            self.fill_viewport(root, space);
        }
        let (left, height) = (self.left_in(root, space.width, viewport), self.lay_out(root, space).height);
        self[root].rect = Rect { x: left, y: self[root].margin.top, width: space.width, height };
    }

    /// Without a doctype, the root and the body grow by what their content and margins leave of the viewport.
    fn fill_viewport(&mut self, root: BoxId, space: Space) {
        let height = self.lay_out(root, Space { height: Height::Content, ..space }).height;
        let spare = self.viewport.height - self[root].margin.vertical_axis_sum() - height;
        for (id, height) in [(root, height)].into_iter().chain(self.body.map(|id| (id, self[id].rect.height))) {
            let it = &mut self[id];
            if spare > 0.0 && it.sizing.size.height.is_auto() && it.sizing.min.height.is_auto() {
                let edges = if it.sizing.is_border_box { 0.0 } else { it.edges().vertical_axis_sum() };
                it.sizing.min.height = taffy::Dimension::length(height + spare - edges);
                (it.memo.current, it.memo.heights) = (None, Vec::new());
            }
        }
    }

    /// Like `lay_out`, but it may leave the descendants where they are.
    pub fn measure(&mut self, id: BoxId, space: Space) -> Laid {
        let known = self[id].memo.heights.iter().find(|it| it.0 == space).map(|it| it.1);
        known.unwrap_or_else(|| self.lay_out(id, space))
    }

    /// Places all that is inside a box. Its parent then places the box itself.
    pub fn lay_out(&mut self, id: BoxId, space: Space) -> Laid {
        if let Some((_, laid)) = self[id].memo.current.filter(|it| it.0 == space) {
            return laid;
        }
        let laid = crate::with_stack(|| self.lay_out_afresh(id, space));
        let memo = &mut self[id].memo;
        memo.current = Some((space, laid));
        memo.heights.push((space, laid));
        laid
    }

    fn lay_out_afresh(&mut self, id: BoxId, space: Space) -> Laid {
        let it = &mut self[id];
        (it.is_frame, it.shift, it.basis, it.padding) =
            (true, Point::ZERO, space.basis, it.sizing.paddings(space.basis.width));
        if it.kind == Kind::Table {
            return self.lay_out_table(id, space);
        }
        let (heights, mut edges) = (it.heights(space), it.edges());
        let width = (space.width - edges.horizontal_axis_sum()).max(0.0);
        let legend = self.lay_out_legend(id, edges.left, width);
        edges.top += legend.map_or(0.0, |legend| legend.height);
        let inner = |height: f32| (height - edges.vertical_axis_sum()).max(0.0);
        let inside = Inside { left: edges.left, top: edges.top, width, height: heights.definite().map(inner) };
        let mut laid = match self[id].kind {
            Kind::Flex | Kind::Grid => self.lay_out_items(
                id,
                inside,
                Heights { preferred: inside.height, min: inner(heights.min), max: inner(heights.max) },
            ),
            Kind::Replaced => Laid { height: self[id].natural.height.unwrap_or(150.0), ..Laid::default() },
            _ => self.lay_out_flow(id, inside),
        };
        let it = &mut self[id];
        let content = it.natural.height.unwrap_or(laid.height);
        laid.height = it.used_height(space, heights, content + edges.vertical_axis_sum());
        let spare = inner(laid.height) - content;
        if it.kind == Kind::Replaced {
            laid.first_baseline = match it.natural.baseline {
                NaturalBaseline::MarginEdge | NaturalBaseline::FirstLine => None,
                NaturalBaseline::FromBottom(distance) => Some(laid.height - distance),
                NaturalBaseline::Text => Some(edges.top + spare / 2.0 + it.font.above(content)),
            };
            laid.last_baseline = laid.first_baseline;
        } else if it.kind == Kind::Flow {
            laid.last_baseline.take_if(|_| matches!(it.natural.baseline, NaturalBaseline::FirstLine));
            it.shift.y = match it.style.get_position().align_content.primary().value() {
                AlignFlags::CENTER | AlignFlags::SPACE_AROUND | AlignFlags::SPACE_EVENLY => spare.max(0.0) / 2.0,
                AlignFlags::END | AlignFlags::FLEX_END => spare.max(0.0),
                _ if it.role == Role::Button => spare.max(0.0) / 2.0,
                _ => 0.0,
            };
            [&mut laid.first_baseline, &mut laid.last_baseline].into_iter().flatten().for_each(|y| *y += it.shift.y);
        }
        laid.first_baseline = legend.and_then(|legend| legend.first_baseline).or(laid.first_baseline);
        laid
    }

    /// Sets a fieldset's legend in its top border. The height returned is what that adds to the border.
    fn lay_out_legend(&mut self, fieldset: BoxId, left: f32, width: f32) -> Option<Laid> {
        let legend = *self[fieldset].children.iter().find(|&&child| self[child].level == Level::Legend)?;
        let inside = Inside { left, top: 0.0, width, height: None };
        let space = self.block_space(legend, inside, width);
        let (x, laid, border) =
            (self.left_in(legend, space.width, inside), self.lay_out(legend, space), self[fieldset].sizing.border.top);
        let y = ((border - laid.height) / 2.0).max(0.0);
        self[legend].rect = Rect { x, y, width: space.width, height: laid.height };
        Some(Laid { height: (y + laid.height + self[legend].margin.bottom - border).max(0.0), ..laid })
    }
}
