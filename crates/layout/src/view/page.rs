//! A laid-out tree, with every box in the page's coordinates: before scrolling and transforms.

use std::sync::OnceLock;

use kurbo::{Affine, Rect, Vec2};
use style::computed_values::position::T as Position;
use stylo_taffy::convert;

use super::transform::{is_transformed, transform_of};
use super::{bounds, narrow, shrink, widen};
use crate::boxes::{BoxId, Kind, LayoutBox, Level, Tree};
use crate::css::Extent;
use crate::dom::Dom;
use crate::doubt::DoubtId;
use crate::flow::{Anchor, resolve};

pub struct Page {
    pub tree: Tree,
    /// Each box before its children.
    pub order: Vec<BoxId>,
    places: Vec<Place>,
    /// All that the viewport can be scrolled to.
    pub(super) extent: Option<Rect>,
    pub(super) paint_order: OnceLock<Vec<BoxId>>,
}

#[derive(Clone, Default)]
pub struct Place {
    /// Its border box, or the bounds of its fragments.
    pub area: Rect,
    /// What its fragments are relative to.
    origin: Vec2,
    /// The box that it scrolls, moves and is clipped with. Nothing for the viewport.
    pub container: Option<BoxId>,
    /// The nearest scroll container among those.
    pub scroller: Option<BoxId>,
    /// Whether it stays still when the viewport scrolls.
    pub is_fixed: bool,
    pub transform: Option<Affine>,
    /// The bounds of what it contains.
    pub(super) extent: Option<Rect>,
    /// Why its layout is not known.
    pub veil: Option<DoubtId>,
    /// Why its place on the screen is not known, though its size and all other boxes may be.
    pub blur: Option<DoubtId>,
}

/// What a box hands to its children.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    frame: Vec2,
    for_absolute: Option<BoxId>,
    for_fixed: Option<BoxId>,
    veil: Option<DoubtId>,
    blur: Option<DoubtId>,
    lines: Option<DoubtId>,
}

impl std::ops::Index<BoxId> for Page {
    type Output = Place;

    fn index(&self, id: BoxId) -> &Place {
        &self.places[id]
    }
}

impl LayoutBox {
    pub fn is_positioned(&self) -> bool {
        !matches!(self.kind, Kind::Text | Kind::Shape) && self.style.clone_position() != Position::Static
    }

    pub fn contains_fixed(&self) -> bool {
        !self.is_fragmented()
            && convert::establishes_fixed_containing_block(&self.style)
            && !self.is_only_a_query_container()
    }

    /// Chromium no longer gives such a box layout containment.
    fn is_only_a_query_container(&self) -> bool {
        let (style, effects) = (self.style.get_box(), self.style.get_effects());
        let has_filter = !effects.filter.0.is_empty() || !effects.backdrop_filter.0.is_empty();
        style.container_type.is_size_container_type()
            && style.contain.is_empty()
            && !is_transformed(&self.style)
            && !has_filter
    }

    pub(super) fn relative_offset(&self) -> Vec2 {
        if !self.is_positioned() || self.style.clone_position() != Position::Relative {
            return Vec2::ZERO;
        }
        let inset = convert::inset_rect(&self.style);
        let along = |start, end, basis, prefers_end: bool| {
            let (start, end) = (resolve(start, basis), resolve(end, basis).map(|it| -it));
            f64::from(if prefers_end { end.or(start) } else { start.or(end) }.unwrap_or_default())
        };
        Vec2::new(
            along(inset.left, inset.right, self.basis.width, self.style.is_rtl()),
            along(inset.top, inset.bottom, self.basis.height, false),
        )
    }
}

impl Page {
    pub fn new(dom: &Dom, mut tree: Tree) -> Self {
        tree.lay_out_root();
        let (count, mut pending) =
            (tree.boxes.len(), Vec::from_iter(tree.root.map(|root| (root, Surroundings::default()))));
        let (order, places) = (Vec::with_capacity(count), vec![Place::default(); count]);
        let mut page = Self { tree, order, places, extent: None, paint_order: OnceLock::new() };
        while let Some((id, around)) = pending.pop() {
            let within = page.place(id, around);
            if page.tree[id].kind == Kind::Replaced && !page.tree[id].children.is_empty() {
                page.tree.place_shapes(dom, id);
            }
            page.order.push(id);
            pending.extend(page.tree[id].children.iter().rev().map(|&child| (child, within)));
        }
        page.measure_extents();
        page
    }

    fn place(&mut self, id: BoxId, mut around: Surroundings) -> Surroundings {
        let it = &self.tree[id];
        let (mut container, mut is_fixed) = (it.parent, false);
        let origin = if it.level == Level::OutOfFlow {
            is_fixed = it.style.clone_position() == Position::Fixed;
            container =
                if is_fixed { around.for_fixed } else { around.for_absolute }.filter(|_| it.top_layer.is_none());
            self.lay_out_positioned(id, container, around.frame);
            Vec2::ZERO
        } else {
            around.frame + it.relative_offset()
        };
        let it = &self.tree[id];
        self.places[id].origin = origin;
        let area = bounds(self.fragments(id)).unwrap_or_default();
        let unknown = |extents: &[Extent]| it.unknown.filter(|it| extents.contains(&it.extent)).map(|it| it.doubt);
        around.veil = around.veil.or(unknown(&[Extent::Whole]));
        around.blur =
            around.blur.or(unknown(&[Extent::Drawing])).or(around.lines.filter(|_| it.level == Level::Inline));
        let scrolls =
            |outer: BoxId| if self.tree[outer].is_scroll_container() { Some(outer) } else { self[outer].scroller };
        self.places[id] = Place {
            area,
            origin,
            container,
            scroller: container.and_then(scrolls),
            is_fixed: container.map_or(is_fixed, |outer| self[outer].is_fixed),
            transform: transform_of(it, area),
            extent: None,
            veil: around.veil,
            blur: around.blur,
        };
        let contains_fixed = it.contains_fixed();
        Surroundings {
            frame: if it.is_frame {
                area.origin().to_vec2() + Vec2::new(it.shift.x.into(), it.shift.y.into())
            } else {
                origin
            },
            for_absolute: if contains_fixed || it.is_positioned() { Some(id) } else { around.for_absolute },
            for_fixed: if contains_fixed { Some(id) } else { around.for_fixed.filter(|_| it.top_layer.is_none()) },
            veil: around.veil.or(unknown(&[Extent::Columns, Extent::Contents])),
            blur: around.blur,
            lines: it.unknown_lines,
        }
    }

    /// Leaves its `rect` in the page's coordinates.
    fn lay_out_positioned(&mut self, id: BoxId, container: Option<BoxId>, frame: Vec2) {
        let [across, down] = self.tree.anchors(id);
        let anchors =
            [Anchor { at: across.at + frame.x as f32, ..across }, Anchor { at: down.at + frame.y as f32, ..down }];
        let is_rtl = container.map_or(self.tree.is_rtl, |it| self.tree[it].style.is_rtl());
        self.tree[id].rect =
            self.tree.lay_out_positioned(id, narrow(self.containing_block(id, container)), anchors, is_rtl);
    }

    /// Of a box that is out of the flow.
    pub(super) fn containing_block(&self, id: BoxId, container: Option<BoxId>) -> Rect {
        let port = self.port(container);
        let Some((outer, it)) = container.map(|outer| (outer, &self.tree[outer])) else { return port };
        if let (Some(first), Some(last)) = (self.fragments(outer).next(), self.fragments(outer).last())
            && it.is_fragmented()
        {
            return shrink(Rect::new(first.x0, first.y0, last.x1.max(first.x0), last.y1), it.sizing.border);
        }
        let Some(tracks) = &it.memo.grid else { return port };
        let (style, corner) = (self.tree[id].style.for_taffy(), shrink(port, it.padding).origin().to_vec2());
        let whole = port - corner;
        let whole =
            taffy::Rect { left: whole.x0, right: whole.x1, top: whole.y0, bottom: whole.y1 }.map(|it| it as f32);
        let area = tracks.resolve_absolute_grid_area(
            style.grid_row.clone(),
            style.grid_column.clone(),
            it.style.for_taffy().direction,
            whole,
        );
        Rect::new(area.left.into(), area.top.into(), area.right.into(), area.bottom.into()) + corner
    }

    pub fn fragments(&self, id: BoxId) -> impl Iterator<Item = Rect> + Clone {
        let (it, origin) = (&self.tree[id], self[id].origin);
        let rects = if it.is_fragmented() { it.fragments.as_slice() } else { std::slice::from_ref(&it.rect) };
        rects.iter().map(move |&rect| widen(rect) + origin)
    }

    /// Nearest first.
    pub fn containers(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(self[id].container, |&id| self[id].container)
    }

    /// The padding box of a box, or else the viewport.
    pub fn port(&self, id: Option<BoxId>) -> Rect {
        let viewport = || Rect::new(0.0, 0.0, self.tree.viewport.width.into(), self.tree.viewport.height.into());
        id.map_or_else(viewport, |id| shrink(self[id].area, self.tree[id].sizing.border))
    }

    pub(super) fn extent_mut(&mut self, id: Option<BoxId>) -> &mut Option<Rect> {
        match id {
            Some(id) => &mut self.places[id].extent,
            None => &mut self.extent,
        }
    }
}
