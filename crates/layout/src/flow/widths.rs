//! How wide a box is: what its content needs, what it asks of its parent, and what it gets.

use style::values::computed::{Contain, ContainerType};
use taffy::{Dimension, FlexWrap, Size};

use super::{Height, Inside, Space, Widths, is_percentage, resolve};
use crate::boxes::{BoxId, Kind, LayoutBox, Level, Role, Tree};
use crate::css::Extent;
use crate::doubt::{Guess, huge};

/// What `width: auto` means.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Fill,
    Content,
}

impl LayoutBox {
    /// Whether it is an image or a control that a percentage lets its parent squeeze to nothing.
    pub(super) fn is_compressible(&self) -> bool {
        let (is_control, sizing) = (self.role == Role::Control, &self.sizing);
        (is_control || self.kind == Kind::Replaced)
            && (is_percentage(sizing.size.width) || is_percentage(sizing.max.width) && !is_control)
    }
}

impl Tree {
    /// The widths of its border box if it had no width properties. `height` is its own, where that is known.
    pub fn content_widths(&mut self, id: BoxId, height: Option<f32>, basis: Option<f32>) -> Widths {
        if self[id].kind == Kind::Table {
            self.table_grid(id);
        }
        let edges = self[id].sizing.edges(basis);
        let by_ratio = height.and_then(|height| self[id].width_by_ratio(height, basis));
        if let Some(width) = by_ratio.filter(|_| self[id].guess_inside() == Guess::Plain) {
            return Widths::both(width);
        }
        let height = height.map(|height| (height - edges.vertical_axis_sum()).max(0.0));
        let known = self[id].memo.widths.iter().find(|it| it.0 == height).map(|it| it.1);
        let widths = known.unwrap_or_else(|| {
            let widths = crate::with_stack(|| self.inner_widths(id, height));
            self[id].memo.widths.push((height, widths));
            widths
        });
        widths.plus(edges.horizontal_axis_sum())
    }

    fn inner_widths(&mut self, id: BoxId, height: Option<f32>) -> Widths {
        let (it, style) = (&self[id], self[id].style.get_box());
        if style.contain.contains(Contain::INLINE_SIZE)
            || style.container_type.intersects(ContainerType::SIZE | ContainerType::INLINE_SIZE)
        {
            return Widths::default();
        }
        let mut widths = match it.kind {
            _ if it.natural.width.is_some() => Widths::both(it.natural.width.unwrap_or_default()),
            Kind::Replaced => {
                Widths::both(it.ratio(None).map_or(300.0, |(ratio, _)| it.natural.height.unwrap_or_default() * ratio))
            }
            Kind::Flex => self.flex_widths(id, height),
            Kind::Grid => self.grid_widths(id, height),
            Kind::Table => self.table_widths(id),
            _ => self.flow_widths(id, height),
        };
        for legend in self.children_where(id, |it| it.level == Level::Legend) {
            widths = widths.at_least(self.contribution(legend, None));
        }
        let it = &self[id];
        match it.guess_inside() {
            Guess::Plain => widths,
            Guess::Least => Widths::default(),
            Guess::Most if it.unknown.is_some_and(|it| it.extent == Extent::Columns) => {
                Widths { min: widths.min * it.column_count(0.0), max: widths.max + huge(it.element) }
            }
            Guess::Most => widths.plus(huge(it.element)),
        }
    }

    /// What its margin box asks of a parent that is sized by its content.
    pub fn contribution(&mut self, id: BoxId, parent_height: Option<f32>) -> Widths {
        let (sizing, basis) = (self[id].sizing, Size { width: None, height: parent_height });
        let [mut min, max] = [0.0, f32::INFINITY].map(|available| self.width_in(id, available, basis, Fit::Content));
        if self[id].is_compressible() {
            let edges = sizing.edges(None).horizontal_axis_sum();
            min = sizing.outer(sizing.min.width, None, edges).unwrap_or(edges);
        }
        Widths { min, max }.plus(sizing.margins(None).horizontal_axis_sum())
    }

    /// What one of its width properties comes to. Nothing for `auto`.
    pub fn width_for(&mut self, id: BoxId, length: Dimension, available: f32, basis: Size<Option<f32>>) -> Option<f32> {
        let sizing = &self[id].sizing;
        if length.is_auto() {
            return None;
        } else if !length.is_sizing_keyword() {
            return sizing.outer(length, basis.width, sizing.edges(basis.width).horizontal_axis_sum());
        } else if length.is_stretch() {
            return basis.width.map(|_| available);
        }
        let height = sizing.heights(basis).definite();
        if self[id].has_only_ratio() && height.is_none() && basis.width.is_some() {
            return Some(available);
        }
        let content = self.content_widths(id, height, basis.width);
        Some(match length {
            _ if length == Dimension::min_content() => content.min,
            _ if length == Dimension::max_content() => content.max,
            _ => content.fit(available),
        })
    }

    /// Its width, where `available` is left for its border box.
    pub fn width_in(&mut self, id: BoxId, available: f32, basis: Size<Option<f32>>, fit: Fit) -> f32 {
        if self[id].kind == Kind::Table {
            self.table_grid(id);
        }
        let preferred = self.width_for(id, self[id].sizing.size.width, available, basis);
        let width = preferred.unwrap_or_else(|| self.automatic_width(id, available, basis, fit));
        self.clamp_width(id, width, available, basis)
    }

    pub fn clamp_width(&mut self, id: BoxId, width: f32, available: f32, basis: Size<Option<f32>>) -> f32 {
        let sizing = self[id].sizing;
        let max = self.width_for(id, sizing.max.width, available, basis).unwrap_or(f32::INFINITY);
        let min = self.width_for(id, sizing.min.width, available, basis).unwrap_or_default();
        let least = match self[id].kind {
            Kind::Table => self.content_widths(id, None, basis.width).min,
            _ => sizing.edges(basis.width).horizontal_axis_sum(),
        };
        width.min(max).max(min).max(least)
    }

    pub(super) fn automatic_width(&mut self, id: BoxId, available: f32, basis: Size<Option<f32>>, fit: Fit) -> f32 {
        let it = &self[id];
        let (heights, has_ratio) = (it.sizing.heights(basis), it.ratio(None).is_some());
        let fills = match it.kind {
            _ if has_ratio && heights.preferred.is_some() => false,
            Kind::Replaced => it.has_only_ratio() && basis.width.is_some(),
            Kind::Table => false,
            _ => fit == Fit::Fill && !matches!(it.role, Role::Button | Role::Control),
        };
        let width =
            if fills { available } else { self.content_widths(id, heights.definite(), basis.width).fit(available) };
        let by_ratio = |height: f32| self[id].width_by_ratio(height, basis.width).filter(|_| height.is_finite());
        width.min(by_ratio(heights.max).unwrap_or(width)).max(by_ratio(heights.min).unwrap_or_default())
    }

    /// The space of a box that is block-level, floated or an inline block. `room` is for its margin box.
    pub fn block_space(&mut self, id: BoxId, inside: Inside, room: f32) -> Space {
        let it = &mut self[id];
        it.margin = it.sizing.margins(Some(inside.width));
        let fit = if matches!(it.level, Level::Block | Level::Caption) && it.justified().is_none() {
            Fit::Fill
        } else {
            Fit::Content
        };
        let available = room - it.margin.horizontal_axis_sum();
        Space { width: self.width_in(id, available, inside.basis(), fit), height: Height::Own, basis: inside.basis() }
    }

    fn flex_widths(&mut self, id: BoxId, height: Option<f32>) -> Widths {
        let style = self[id].style.clone();
        let is_row = super::items::is_row(style.for_taffy());
        let wraps = style.for_taffy().flex_wrap != FlexWrap::NoWrap;
        let items = self.children_where(id, |it| it.level == Level::Block);
        let gaps =
            resolve(style.for_taffy().gap.width, None).unwrap_or_default() * items.len().saturating_sub(1) as f32;
        let (mut sum, mut widest) = (Widths::both(gaps), Widths::default());
        for item in items {
            let mut widths = self.contribution(item, height);
            widest = widest.at_least(widths);
            let (flex, sizing) = (self[item].style.clone(), self[item].sizing);
            let flex = flex.for_taffy();
            // An item that cannot grow or shrink to what it asks for stays at its basis.
            if let Some(base) =
                sizing.outer(flex.flex_basis, None, sizing.edges(None).horizontal_axis_sum()).filter(|_| is_row)
            {
                let margins = sizing.margins(None).horizontal_axis_sum();
                let shrinks_freely = !sizing.min.width.is_auto() || self[item].is_scroll_container();
                let least = if shrinks_freely {
                    0.0
                } else {
                    self.content_widths(item, None, None).min.min(widths.min - margins)
                };
                let fixed = self.clamp_width(item, base.max(least), 0.0, Size::NONE) + margins;
                for width in [&mut widths.min, &mut widths.max] {
                    let factor = if *width - margins > base { flex.flex_grow } else { flex.flex_shrink };
                    *width = if factor == 0.0 { fixed } else { *width };
                }
            }
            sum = Widths { min: sum.min + widths.min, max: sum.max + widths.max };
        }
        match (is_row, wraps) {
            (false, true) if height.is_some() || !self[id].sizing.max.height.is_auto() => {
                let element = self[id].element;
                let (_, guess) = self.doubts.raise(element, "flex-wrap", "the width that a wrapping column needs");
                if guess == Guess::Most { sum } else { widest }
            }
            (false, _) => widest,
            (true, false) => sum,
            (true, true) => Widths { min: widest.min, max: sum.max.max(widest.min) },
        }
    }
}
