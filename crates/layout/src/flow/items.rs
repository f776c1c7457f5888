//! Flex and grid layout, by Taffy.
//!
//! Taffy is shown one container at a time, as a bare content box whose items are leaves. Their own layout, their
//! proportions and all positioning stay with this crate.

use greenroom_protocol::Rect;
use style::Atom;
use taffy::{
    AlignItemsKeyword, AlignSelf, AvailableSpace, Baselines, Dimension, LayoutInput, LayoutOutput, LengthPercentage,
    LengthPercentageAuto, Line, NodeId, RequestedAxis, RunMode, Size, SizingMode,
};

use super::{Fit, Height, Heights, Inside, Laid, Space, Widths, is_percentage, resolve};
use crate::boxes::{BoxId, Kind, Level, Role, Tree};

type Style = taffy::Style<Atom>;

struct Container<'a> {
    tree: &'a mut Tree,
    id: BoxId,
    style: Style,
    items: Vec<(BoxId, Style)>,
    inside: Inside,
    /// What the percentages of a flex item refer to. Those of a grid item refer to its area, which Taffy knows.
    basis: Option<Size<Option<f32>>>,
}

/// Items are numbered from 0.
const CONTAINER: NodeId = NodeId::new(u64::MAX);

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

    fn item_style(&mut self, id: BoxId, container: &Style, basis: Size<Option<f32>>, is_flex: bool) -> Style {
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
            item_is_compressible_replaced: it.kind == Kind::Replaced,
            ..it.style.for_taffy().clone()
        };
        if !it.can_clip() {
            style.overflow = Default::default();
        }
        let is_normal =
            |own: Option<AlignSelf>, all: AlignSelf| own.unwrap_or(all).keyword == AlignItemsKeyword::Normal;
        if !is_flex && it.ratio(None).is_some() && is_normal(style.align_self, container.align_items) {
            style.align_self = Some(AlignSelf::START);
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
            if is_row && is_percentage(style.flex_basis) {
                style.flex_basis = resolve(style.flex_basis, basis.width).map_or(style.flex_basis, Dimension::length);
            }
            if is_row && kind == Kind::Replaced && is_percentage(sizing.size.width) && sizing.min.width.is_auto() {
                style.min_size.width = LengthPercentageAuto::length(0.0);
            }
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
}

impl<'a> Container<'a> {
    fn new(tree: &'a mut Tree, id: BoxId, inside: Inside, basis: Size<Option<f32>>) -> Self {
        let style = Style {
            size: Size::auto(),
            min_size: Size::auto(),
            max_size: Size::auto(),
            margin: taffy::Rect::zero(),
            padding: taffy::Rect::zero(),
            border: taffy::Rect::zero(),
            aspect_ratio: None,
            ..tree[id].style.for_taffy().clone()
        };
        let is_flex = tree[id].kind == Kind::Flex;
        let items = tree.children_where(id, |it| it.level == Level::Block).into_iter();
        let items = items.map(|item| (item, tree.item_style(item, &style, basis, is_flex))).collect();
        Self { tree, id, style, items, inside, basis: is_flex.then_some(basis) }
    }

    fn run(&mut self, run_mode: RunMode, known: Size<Option<f32>>, width: AvailableSpace) -> LayoutOutput {
        let input = LayoutInput {
            run_mode,
            sizing_mode: SizingMode::InherentSize,
            axis: if known.width.is_none() { RequestedAxis::Horizontal } else { RequestedAxis::Both },
            known_dimensions: known,
            known_dimensions_are_definite: Size { width: true, height: self.inside.height.is_some() },
            parent_size: known,
            available_space: Size {
                width,
                height: known.height.map_or(AvailableSpace::MaxContent, AvailableSpace::Definite),
            },
            vertical_margins_are_collapsible: Line::FALSE,
        };
        match self.basis {
            Some(_) => taffy::compute_flexbox_layout(self, CONTAINER, input),
            None => taffy::compute_grid_layout(self, CONTAINER, input),
        }
    }

    /// A column of items is as tall as they are before they flex. Taffy would let a basis grow to its item's content.
    fn column_height(&mut self) -> Option<f32> {
        let has_basis = |item: &(BoxId, Style)| resolve(item.1.flex_basis, None).is_some();
        if self.basis.is_none() || is_row(&self.style) || !self.items.iter().any(has_basis) {
            return None;
        }
        let flexible = self.items.clone();
        self.items.iter_mut().for_each(|(_, style)| (style.flex_grow, style.flex_shrink) = (0.0, 0.0));
        let known = Size { width: Some(self.inside.width), height: None };
        let height = self.run(RunMode::ComputeSize, known, AvailableSpace::Definite(self.inside.width)).size.height;
        self.items = flexible;
        Some(height)
    }

    fn style_of(&self, node: NodeId) -> &Style {
        self.items.get(usize::from(node)).map_or(&self.style, |item| &item.1)
    }

    fn item_width(&mut self, id: BoxId, input: &LayoutInput, basis: Size<Option<f32>>) -> f32 {
        let available = match input.available_space.width {
            AvailableSpace::Definite(width) => width,
            AvailableSpace::MinContent => 0.0,
            AvailableSpace::MaxContent => f32::INFINITY,
        };
        // The height that Taffy offers a grid item is its row's, which must not feed back into its width.
        let (tree, height) = (&mut *self.tree, input.known_dimensions.height.filter(|_| self.basis.is_some()));
        let has_only_ratio =
            tree[id].kind == Kind::Replaced && tree[id].natural.width.or(tree[id].natural.height).is_none();
        let available = if has_only_ratio { available.min(basis.width.unwrap_or(available)) } else { available };
        let own = tree[id].sizing.size.width;
        let is_content = input.sizing_mode == SizingMode::ContentSize;
        let preferred = if is_content { None } else { tree.width_for(id, own, available, basis) };
        let width = preferred.unwrap_or_else(|| match height {
            Some(_) => tree.content_widths(id, height, basis.width).fit(available),
            None => tree.automatic_width(id, available, basis, Fit::Content),
        });
        if is_content && input.axis == RequestedAxis::Horizontal {
            width
        } else {
            tree.clamp_width(id, width, available, basis)
        }
    }
}

impl taffy::TraversePartialTree for Container<'_> {
    type ChildIter<'a>
        = std::iter::Map<std::ops::Range<usize>, fn(usize) -> NodeId>
    where
        Self: 'a;

    fn child_ids(&self, parent: NodeId) -> Self::ChildIter<'_> {
        (0..self.child_count(parent)).map(NodeId::from)
    }

    fn child_count(&self, parent: NodeId) -> usize {
        if parent == CONTAINER { self.items.len() } else { 0 }
    }

    fn get_child_id(&self, _: NodeId, index: usize) -> NodeId {
        index.into()
    }
}

impl taffy::LayoutPartialTree for Container<'_> {
    type CoreContainerStyle<'a>
        = &'a Style
    where
        Self: 'a;
    type CustomIdent = Atom;

    fn get_core_container_style(&self, node: NodeId) -> &Style {
        self.style_of(node)
    }

    fn resolve_calc_value(&self, value: *const (), basis: f32) -> f32 {
        stylo_taffy::convert::resolve_calc_value(value, basis)
    }

    fn set_unrounded_layout(&mut self, node: NodeId, layout: &taffy::Layout) {
        let it = &mut self.tree[self.items[usize::from(node)].0];
        let (x, y) = (self.inside.left + layout.location.x, self.inside.top + layout.location.y);
        (it.rect, it.margin) = (Rect { x, y, width: layout.size.width, height: layout.size.height }, layout.margin);
    }

    fn compute_child_layout(&mut self, node: NodeId, input: LayoutInput) -> LayoutOutput {
        let (id, basis) = (self.items[usize::from(node)].0, self.basis.unwrap_or(input.parent_size));
        let width = input.known_dimensions.width.unwrap_or_else(|| self.item_width(id, &input, basis));
        let is_measuring = input.run_mode == RunMode::ComputeSize;
        let height = match input.known_dimensions.height {
            known if is_measuring && (known.is_some() || input.axis == RequestedAxis::Horizontal) => {
                return LayoutOutput::from_outer_size(Size { width, height: known.unwrap_or_default() });
            }
            Some(height) if input.known_dimensions_are_definite.height => Height::Fixed(height),
            Some(height) => Height::Loose(height),
            None if input.sizing_mode == SizingMode::ContentSize => Height::Content,
            None => Height::Own,
        };
        let space = Space { width, height, basis };
        let laid = if is_measuring { self.tree.measure(id, space) } else { self.tree.lay_out_item(id, space) };
        LayoutOutput::from_sizes_and_baselines(
            Size { width, height: laid.height },
            taffy::Rect::ZERO,
            Baselines::from_first(laid.first_baseline),
        )
    }
}

impl Tree {
    /// Most items end up as tall as they measured, and then need no second layout.
    fn lay_out_item(&mut self, id: BoxId, space: Space) -> Laid {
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

impl taffy::LayoutFlexboxContainer for Container<'_> {
    type FlexboxContainerStyle<'a>
        = &'a Style
    where
        Self: 'a;
    type FlexboxItemStyle<'a>
        = &'a Style
    where
        Self: 'a;

    fn get_flexbox_container_style(&self, node: NodeId) -> &Style {
        self.style_of(node)
    }

    fn get_flexbox_child_style(&self, node: NodeId) -> &Style {
        self.style_of(node)
    }
}

impl taffy::LayoutGridContainer for Container<'_> {
    type GridContainerStyle<'a>
        = &'a Style
    where
        Self: 'a;
    type GridItemStyle<'a>
        = &'a Style
    where
        Self: 'a;

    fn get_grid_container_style(&self, node: NodeId) -> &Style {
        self.style_of(node)
    }

    fn get_grid_child_style(&self, node: NodeId) -> &Style {
        self.style_of(node)
    }

    fn set_detailed_grid_info(&mut self, _: NodeId, tracks: taffy::DetailedGridInfo<Atom>) {
        self.tree[self.id].memo.grid = Some(Box::new(tracks));
    }
}
