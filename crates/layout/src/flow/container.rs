//! One flex or grid container as Taffy sees it: a bare content box whose items are leaves.

use greenroom_protocol::Rect;
use style::Atom;
use taffy::{
    AvailableSpace, Baselines, Dimension, FlexWrap, LayoutInput, LayoutOutput, Line, NodeId, RequestedAxis, RunMode,
    Size, SizingMode,
};

use super::items::{Style, is_row};
use super::{Edges, Fit, Height, Inside, Space, resolve};
use crate::boxes::{BoxId, Kind, Level, Tree};

pub struct Container<'a> {
    tree: &'a mut Tree,
    id: BoxId,
    pub style: Style,
    items: Vec<(BoxId, Style)>,
    inside: Inside,
    /// What the percentages of a flex item refer to. Those of a grid item refer to its area, which Taffy knows.
    basis: Option<Size<Option<f32>>>,
}

/// Items are numbered from 0.
const CONTAINER: NodeId = NodeId::new(u64::MAX);

impl<'a> Container<'a> {
    pub fn new(tree: &'a mut Tree, id: BoxId, inside: Inside, basis: Size<Option<f32>>) -> Self {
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

    pub fn run(&mut self, run_mode: RunMode, known: Size<Option<f32>>, width: AvailableSpace) -> LayoutOutput {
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
    pub fn column_height(&mut self) -> Option<f32> {
        let has_basis = |(_, style): &(BoxId, Style)| {
            resolve(style.flex_basis, None).is_some()
                || style.flex_basis == Dimension::content() && !style.size.height.is_auto()
        };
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
        // The height that Taffy offers is a row's in a grid, and that of all the lines where items wrap. Neither may feed
        // back into an item's width, and nor may one that is not definite.
        let is_one_line = self.basis.is_some()
            && self.inside.height.is_some()
            && (self.style.flex_wrap == FlexWrap::NoWrap || !is_row(&self.style));
        let (tree, height) = (&mut *self.tree, input.known_dimensions.height.filter(|_| is_one_line));
        let available =
            if tree[id].has_only_ratio() { available.min(basis.width.unwrap_or(available)) } else { available };
        if self.basis.is_none() && available == 0.0 && basis.width.is_none() && tree[id].is_compressible() {
            return tree.clamp_width(id, 0.0, available, basis);
        }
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
        let is_rtl = self.tree[self.id].style.is_rtl();
        let it = &mut self.tree[self.items[usize::from(node)].0];
        // Taffy lets an `auto` margin go below zero, where an item that is too large should overflow at its end.
        let lack = |is_auto: bool, margin: f32| if is_auto { margin.min(0.0) } else { 0.0 };
        let (own, given) = (it.sizing.margin, layout.margin);
        let (left, right) = (lack(own.left.is_auto(), given.left), lack(own.right.is_auto(), given.right));
        let (top, bottom) = (lack(own.top.is_auto(), given.top), lack(own.bottom.is_auto(), given.bottom));
        let x = self.inside.left + layout.location.x + if is_rtl { right } else { -left };
        let y = self.inside.top + layout.location.y - top;
        it.rect = Rect { x, y, width: layout.size.width, height: layout.size.height };
        it.margin = given + Edges { left, right, top, bottom }.map(|side| -side);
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
