//! What runs past the width of the viewport.

use greenroom_protocol::NodeId;

use super::{Scene, View};
use crate::boxes::{Kind, LayoutBox};
use crate::css::Extent;
use crate::dom::DOCUMENT;
use crate::doubt::{Guess, huge};

/// Less than this does not make a browser scroll.
const SLACK: f64 = 0.5;

impl LayoutBox {
    /// Whether the guess for it is that its content spills out sideways.
    fn spills(&self) -> bool {
        let has_height = || self.sizing.heights(self.basis).preferred.is_some() || !self.sizing.max.height.is_auto();
        self.unknown.is_some_and(|it| match it.extent {
            _ if it.guess != Guess::Most => false,
            Extent::Drawing => false,
            Extent::Columns => self.style.get_column().is_multicol() && has_height(),
            Extent::Contents => self.kind != Kind::Replaced && !self.is_scroll_container(),
            Extent::Whole => true,
        })
    }
}

impl Scene<'_> {
    /// The outermost such elements, each with how far the furthest part of it goes. What a box clips or scrolls does not
    /// count, nor does a fixed box that is wholly off the screen, such as a closed drawer.
    pub fn overflow(self) -> Vec<(NodeId, f32)> {
        let (page, tree) = (self.page, self.tree());
        let mut scrolls = self.view.scrolls.clone();
        let unscrolled = scrolls.remove(&DOCUMENT).map(|_| View::new(page, scrolls));
        let scene = Scene { view: unscrolled.as_ref().unwrap_or(self.view), ..self };
        let (width, is_rtl) = (f64::from(tree.viewport.width + tree.gutter), tree.is_rtl);
        let mut found: Vec<(NodeId, f32)> = Vec::new();
        // For each box, the entry of `found` that it is inside.
        let mut entries = vec![None; tree.boxes.len()];
        for &id in &page.order {
            let it = &tree[id];
            entries[id] = it.parent.and_then(|parent| entries[parent]);
            let mut rect = scene.bounds(id);
            if it.spills() {
                rect = rect.inflate(huge(it.element).into(), 1.0);
            }
            let rect = rect.intersect(scene.view.clips[id]);
            let past = if is_rtl { -rect.x0 } else { rect.x1 - width };
            let is_put_away = page[id].is_fixed && (!it.style.is_visible() || rect.width() - past < SLACK);
            if past < SLACK || rect.is_zero_area() || is_put_away || it.kind == Kind::Shape {
                continue;
            }
            let entry = *entries[id].get_or_insert_with(|| {
                found.extend((found.last().map(|it| it.0) != Some(it.element)).then_some((it.element, 0.0)));
                found.len() - 1
            });
            found[entry].1 = found[entry].1.max((past * 100.0).round() as f32 / 100.0);
        }
        found
    }
}
