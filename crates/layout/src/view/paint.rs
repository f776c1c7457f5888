//! The order in which boxes are painted, by CSS 2's appendix E.

use style::computed_values::isolation::T as Isolation;
use style::computed_values::mix_blend_mode::T as BlendMode;
use style::computed_values::position::T as Position;
use style::values::computed::basic_shape::ClipPath;
use style::values::computed::{Image, ZIndex};
use style::values::specified::box_::WillChangeBits;

use super::Page;
use crate::boxes::{BoxId, Kind, Level, Tree};

impl Page {
    /// Lowest first.
    pub fn paint_order(&self) -> &[BoxId] {
        self.paint_order.get_or_init(|| {
            let mut raised: Vec<_> =
                self.order.iter().copied().filter(|&id| self.tree[id].top_layer.is_some()).collect();
            raised.sort_by_key(|&id| self.tree[id].top_layer);
            let mut order = Vec::with_capacity(self.order.len());
            self.tree.root.into_iter().chain(raised).for_each(|id| self.tree.paint_context(id, &mut order));
            order
        })
    }
}

impl Tree {
    /// Its `z-index`, if it makes a stacking context.
    fn context_level(&self, id: BoxId) -> Option<i32> {
        let (it, style) = (&self[id], &self[id].style);
        if matches!(it.kind, Kind::Text | Kind::Shape) {
            return None;
        }
        let is_item = it.parent.is_some_and(|parent| matches!(self[parent].kind, Kind::Flex | Kind::Grid));
        if let ZIndex::Integer(level) = style.clone_z_index()
            && (it.is_positioned() || is_item)
        {
            return Some(level);
        }
        let is_context = matches!(style.clone_position(), Position::Fixed | Position::Sticky)
            || it.contains_fixed()
            || style.get_effects().opacity < 1.0
            || style.get_effects().mix_blend_mode != BlendMode::Normal
            || style.get_box().isolation == Isolation::Isolate
            || style
                .get_box()
                .will_change
                .bits
                .intersects(WillChangeBits::OPACITY | WillChangeBits::STACKING_CONTEXT_UNCONDITIONAL)
            || style.get_svg().clip_path != ClipPath::None
            || style.get_svg().mask_image.0.iter().any(|image| *image != Image::None);
        is_context.then_some(0)
    }

    fn paint_context(&self, id: BoxId, order: &mut Vec<BoxId>) {
        let (mut layers, mut pending) = (Vec::new(), Vec::from_iter(self[id].children.iter().rev().copied()));
        while let Some(id) = pending.pop() {
            match self.context_level(id) {
                _ if self[id].top_layer.is_some() => {}
                Some(level) => layers.push((level, id, true)),
                None => {
                    layers.extend(self[id].is_positioned().then_some((0, id, false)));
                    pending.extend(self[id].children.iter().rev());
                }
            }
        }
        layers.sort_by_key(|layer| layer.0);
        let (below, above) = layers.split_at(layers.partition_point(|layer| layer.0 < 0));
        let paint = |layers: &[(i32, BoxId, bool)], order: &mut Vec<BoxId>| {
            for &(_, id, is_context) in layers {
                crate::with_stack(
                    || if is_context { self.paint_context(id, order) } else { self.paint_whole(id, order) },
                );
            }
        };
        order.push(id);
        paint(below, order);
        self.paint_flow(id, order);
        paint(above, order);
    }

    fn paint_whole(&self, id: BoxId, order: &mut Vec<BoxId>) {
        order.push(id);
        self.paint_flow(id, order);
    }

    /// What is inside a box and has no layer of its own: blocks, then floats, then all that is on lines.
    fn paint_flow(&self, id: BoxId, order: &mut Vec<BoxId>) {
        let (mut floats, mut inlines) = (Vec::new(), Vec::new());
        let mut pending = Vec::from_iter(self[id].children.iter().rev().copied());
        while let Some(id) = pending.pop() {
            let it = &self[id];
            let is_item = it.parent.is_some_and(|parent| matches!(self[parent].kind, Kind::Flex | Kind::Grid));
            match it.level {
                _ if it.is_positioned() || self.context_level(id).is_some() => {}
                Level::Float => floats.push(id),
                _ if is_item || it.kind == Kind::Replaced => inlines.push(id),
                Level::Inline if it.kind != Kind::Inline => inlines.push(id),
                level => {
                    if level == Level::Inline && !it.holds_block {
                        inlines.push(id)
                    } else {
                        order.push(id)
                    }
                    pending.extend(it.children.iter().rev());
                }
            }
        }
        for id in floats.into_iter().chain(inlines) {
            if self[id].is_fragmented() { order.push(id) } else { crate::with_stack(|| self.paint_whole(id, order)) }
        }
    }
}
