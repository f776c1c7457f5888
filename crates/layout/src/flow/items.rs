//! Flex and grid layout, by Taffy, one container at a time. The items' own layout, their proportions and all positioning
//! stay with this crate.

use style::Atom;
use taffy::{
    AlignItemsKeyword, AlignSelf, AvailableSpace, Dimension, LengthPercentage, LengthPercentageAuto, RunMode, Size,
};

use super::container::Container;
use super::{Height, Heights, Inside, Laid, Space, Widths, is_percentage, resolve};
use crate::boxes::{BoxId, Kind, Level, Role, Tree};

pub type Style = taffy::Style<Atom>;

pub fn is_row(container: &Style) -> bool {
    matches!(container.flex_direction, taffy::FlexDirection::Row | taffy::FlexDirection::RowReverse)
}

impl Tree {
    /// `heights` are those of the content box, as is the height returned.
    pub(super) fn lay_out_items(&mut self, id: BoxId, inside: Inside, heights: Heights) -> Laid {
        let height = heights.definite().or((heights.min == heights.max).then_some(heights.min));
        let mut container = Container::new(self, id, inside, inside.basis());
        container.style.min_size.height = LengthPercentageAuto::length(heights.min);
        if heights.max.is_finite() {
            container.style.max_size.height = LengthPercentageAuto::length(heights.max);
        }
        let height = height.or_else(|| container.column_height().map(|height| heights.clamp(height)));
        let mut output = container.run(
            RunMode::PerformLayout,
            Size { width: Some(inside.width), height },
            AvailableSpace::Definite(inside.width),
        );
        // Content may make a box taller than its proportions do, so its parent needs the height of the content.
        if heights.preferred.is_some()
            && (self[id].sizing.ratio.is_some() || self[id].sizing.min.height.is_sizing_keyword())
        {
            let bottom = |it: &BoxId| self[*it].rect.y + self[*it].rect.height + self[*it].margin.bottom - inside.top;
            output.size.height =
                self.children_where(id, |it| it.level == Level::Block).iter().map(bottom).fold(0.0, f32::max);
        }
        let baseline = output.baselines.first.map(|y| y + inside.top);
        Laid { height: output.size.height, first_baseline: baseline, last_baseline: baseline }
    }

    pub(super) fn grid_widths(&mut self, id: BoxId, height: Option<f32>) -> Widths {
        let known = Size { width: None, height };
        let mut container = Container::new(self, id, Inside { left: 0.0, top: 0.0, width: 0.0, height }, known);
        let mut width = |available| container.run(RunMode::ComputeSize, known, available).size.width;
        Widths { min: width(AvailableSpace::MinContent), max: width(AvailableSpace::MaxContent) }
    }

    pub(super) fn item_style(
        &mut self,
        id: BoxId,
        container: &Style,
        basis: Size<Option<f32>>,
        is_flex: bool,
    ) -> Style {
        if self[id].kind == Kind::Table {
            self.table_grid(id);
        }
        let (it, sizing) = (&self[id], self[id].sizing);
        let mut style = Style {
            position: taffy::Position::Static,
            inset: taffy::Rect::auto(),
            aspect_ratio: None,
            size: sizing.size,
            padding: sizing.padding,
            border: sizing.border.map(LengthPercentage::length),
            item_is_replaced: it.kind == Kind::Replaced && it.role != Role::Control,
            // In a grid, Taffy would let a percentage height shrink its row too.
            item_is_compressible_replaced: it.kind == Kind::Replaced && is_flex,
            ..it.style.for_taffy().clone()
        };
        if !it.can_clip() {
            style.overflow = Default::default();
        }
        let is_normal =
            |own: Option<AlignSelf>, all: AlignSelf| own.unwrap_or(all).keyword == AlignItemsKeyword::Normal;
        if !is_flex && it.ratio(None).is_some() && is_normal(style.align_self, container.align_items) {
            style.align_self = Some(AlignSelf::START);
            // Taffy would size its row by that share of the whole grid. Laying it out takes the share of its area.
            if it.kind == Kind::Replaced && is_percentage(sizing.size.height) {
                style.size.height = Dimension::auto();
            }
        }
        let has_height = sizing.heights(Size::NONE).preferred.is_some();
        if !is_flex && it.ratio(None).is_some() && has_height && is_normal(style.justify_self, container.justify_items)
        {
            style.justify_self = Some(AlignSelf::START);
        }
        let (kind, edges) = (it.kind, sizing.edges(basis.width).horizontal_axis_sum());
        let as_property = |outer: f32| if sizing.is_border_box { outer } else { outer - edges };
        let available = basis.width.unwrap_or_default() - sizing.margins(basis.width).horizontal_axis_sum();
        // Taffy's limits cannot be keywords, and its percentages are not rounded as Chromium's are.
        let mut exact = |length: Dimension| {
            self.width_for(id, length, available, basis)
                .filter(|_| is_flex || length.is_sizing_keyword())
                .map(as_property)
        };
        for (limit, length) in
            [(&mut style.min_size.width, sizing.min.width), (&mut style.max_size.width, sizing.max.width)]
        {
            *limit = exact(length).or(resolve(length, None)).map_or(*limit, LengthPercentageAuto::length);
        }
        style.min_size.height =
            resolve(sizing.min.height, None).map_or(style.min_size.height, LengthPercentageAuto::length);
        if is_flex {
            // A width in keywords counts as none along a row, where Taffy measures it.
            style.size.width = exact(sizing.size.width).map_or(style.size.width, Dimension::length);
            style.margin =
                sizing.margin.map(|side| resolve(side, basis.width).map_or(side, LengthPercentageAuto::length));
            let is_row = is_row(container);
            if is_percentage(style.flex_basis) {
                // A share of what is not known means the content, where Taffy would take the item's size.
                let whole = if is_row { basis.width } else { basis.height };
                style.flex_basis = resolve(style.flex_basis, whole).map_or(Dimension::content(), Dimension::length);
            }
            if is_row
                && self[id].role == Role::Control
                && is_percentage(sizing.size.width)
                && sizing.min.width.is_auto()
            {
                style.min_size.width = LengthPercentageAuto::length(0.0);
            }
        }
        if !is_flex && self[id].is_compressible() && sizing.min.width.is_auto() {
            style.min_size.width = LengthPercentageAuto::length(0.0);
        }
        // Taffy would shrink an item with a limit of 0 into its own padding.
        let (least, clips) = (sizing.edges(basis.width).sum_axes(), style.overflow.x.is_scroll_container());
        for (limit, least) in [(&mut style.min_size.width, least.width), (&mut style.min_size.height, least.height)] {
            if let Some(own) = resolve(*limit, None).or((clips && is_flex && limit.is_auto()).then_some(0.0)) {
                *limit = LengthPercentageAuto::length(own.max(if sizing.is_border_box { least } else { 0.0 }));
            }
        }
        if kind == Kind::Table {
            style.min_size.width =
                LengthPercentageAuto::length(as_property(self.clamp_width(id, 0.0, available, basis)));
        }
        style
    }

    /// Most items end up as tall as they measured, and then need no second layout.
    pub(super) fn lay_out_item(&mut self, id: BoxId, space: Space) -> Laid {
        let is_same = |(before, laid): &(Space, Laid)| {
            let is_unchanged = match space.height {
                Height::Loose(height) => height == laid.height && self[id].sizing.ratio.is_none(),
                Height::Fixed(height) => height == laid.height && !self[id].has_relative_heights,
                _ => false,
            };
            is_unchanged && Space { height: Height::Content, ..space } == *before
        };
        self[id].memo.current.filter(is_same).map_or_else(|| self.lay_out(id, space), |(_, laid)| laid)
    }
}
