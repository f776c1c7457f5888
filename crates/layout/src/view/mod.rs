//! Where boxes are on the page and on the screen, and what follows from that.

mod hit;
mod metrics;
mod overflow;
mod page;
mod paint;
mod picture;
mod reach;
mod scroll;
mod shapes;
mod snap;
mod transform;
mod used;

use greenroom_protocol::NodeId;
use kurbo::{Affine, Rect, Vec2};
use rustc_hash::FxHashMap;
use style::computed_values::position::T as Position;

pub use page::Page;
pub use transform::is_transformed;
pub use used::is_used_value;

use crate::boxes::{BoxId, Kind, Tree};
use crate::dom::{DOCUMENT, Dom};

/// How far each element has been asked to scroll.
pub type Scrolls = FxHashMap<NodeId, Vec2>;

const EVERYWHERE: Rect = Rect::new(-1e12, -1e12, 1e12, 1e12);

/// A page as it is seen at certain scroll offsets.
pub struct View {
    scrolls: Scrolls,
    /// For each box, from the page's coordinates to the screen's.
    matrices: Vec<Affine>,
    /// For each box, the part of the screen that the boxes around it leave to it. The viewport does not count.
    clips: Vec<Rect>,
}

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub dom: &'a Dom,
    pub page: &'a Page,
    pub view: &'a View,
}

pub fn widen(rect: greenroom_protocol::Rect) -> Rect {
    Rect::from_origin_size((f64::from(rect.x), f64::from(rect.y)), (f64::from(rect.width), f64::from(rect.height)))
}

pub fn narrow(rect: Rect) -> greenroom_protocol::Rect {
    // Adding zero turns -0 into 0, which a test's `equal` tells apart.
    let [x, y, width, height] = [rect.x0, rect.y0, rect.width(), rect.height()].map(|it| it as f32 + 0.0);
    greenroom_protocol::Rect { x, y, width, height }
}

fn shrink(rect: Rect, by: crate::flow::Edges) -> Rect {
    let (x0, y0) = (rect.x0 + f64::from(by.left), rect.y0 + f64::from(by.top));
    Rect::new(x0, y0, x0.max(rect.x1 - f64::from(by.right)), y0.max(rect.y1 - f64::from(by.bottom)))
}

/// The bounds of those that are not empty, or else the first.
fn bounds(rects: impl Iterator<Item = Rect> + Clone) -> Option<Rect> {
    rects.clone().filter(|it| !it.is_zero_area()).reduce(|a, b| a.union(b)).or_else(|| rects.clone().next())
}

impl View {
    pub fn new(page: &Page, scrolls: Scrolls) -> Self {
        let (count, scrolls) = (page.tree.boxes.len(), page.snapped(scrolls));
        let mut view = Self { scrolls, matrices: vec![Affine::IDENTITY; count], clips: vec![EVERYWHERE; count] };
        let scrolled_page = Affine::translate(-view.offset(page, None));
        for &id in &page.order {
            let (place, it) = (&page[id], &page.tree[id]);
            let (mut matrix, mut clip) = match place.container {
                Some(outer) => {
                    let (matrix, clip) = (view.matrices[outer], view.clips[outer]);
                    let clip =
                        page.content_clip(outer).map_or(clip, |own| clip.intersect(matrix.transform_rect_bbox(own)));
                    (matrix.pre_translate(-view.offset(page, Some(outer))), clip)
                }
                None => (if place.is_fixed { Affine::IDENTITY } else { scrolled_page }, EVERYWHERE),
            };
            if it.kind != Kind::Text && it.style.clone_position() == Position::Sticky {
                matrix = matrix.pre_translate(view.sticky_offset(page, id));
            }
            matrix = place.transform.map_or(matrix, |own| matrix * own);
            if let Some(own) = page.own_clip(id) {
                clip = clip.intersect(matrix.transform_rect_bbox(own));
            }
            (view.matrices[id], view.clips[id]) = (matrix, clip);
        }
        view
    }

    /// How far a box, or else the viewport, is scrolled.
    fn offset(&self, page: &Page, scroller: Option<BoxId>) -> Vec2 {
        let node = match scroller.map(|id| &page.tree[id]) {
            Some(it) if !it.is_principal || self.scrolls.is_empty() || !it.is_scroll_container() => return Vec2::ZERO,
            it => it.map_or(DOCUMENT, |it| it.element),
        };
        let (wanted, range) = (self.scrolls.get(&node).copied().unwrap_or_default(), page.scroll_range(scroller));
        Vec2::new(wanted.x.clamp(range.x0, range.x1), wanted.y.clamp(range.y0, range.y1))
    }
}

impl<'a> Scene<'a> {
    pub fn tree(self) -> &'a Tree {
        &self.page.tree
    }

    /// On the screen, one for each fragment.
    pub fn rects(self, id: BoxId) -> impl Iterator<Item = Rect> + Clone + 'a {
        self.page.fragments(id).map(move |rect| self.view.matrices[id].transform_rect_bbox(rect))
    }

    pub fn bounds(self, id: BoxId) -> Rect {
        bounds(self.rects(id)).unwrap_or_default()
    }

    /// What an `IntersectionObserver` sees of a box from a root, which is else the viewport.
    pub fn intersection(self, id: BoxId, root: Option<BoxId>, [top, right, bottom, left]: [f32; 4]) -> Option<Rect> {
        let (page, on_screen) = (self.page, |id: BoxId, rect| self.view.matrices[id].transform_rect_bbox(rect));
        if root.is_some_and(|root| !page.containers(id).any(|it| it == root)) {
            return None;
        }
        let window = root.map_or(page.port(None), |root| {
            on_screen(root, page.content_clip(root).map_or(page[root].area, |_| page.port(Some(root))))
        });
        let between = page.containers(id).take_while(|&it| Some(it) != root);
        let clips = between.filter_map(|it| Some(on_screen(it, page.content_clip(it)?)));
        let window = shrink(window, crate::flow::Edges { left: -left, right: -right, top: -top, bottom: -bottom });
        clips.chain([window]).try_fold(self.bounds(id), |seen, clip| seen.overlaps(clip).then(|| seen.intersect(clip)))
    }
}
