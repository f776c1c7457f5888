//! Where scrolling comes to rest: `scroll-margin`, `scroll-padding` and snap positions.

use kurbo::{Insets, Rect, Vec2};
use rustc_hash::FxHashMap;

use super::{Page, Scrolls};
use crate::boxes::{BoxId, Kind};
use crate::css::Style;
use crate::dom::DOCUMENT;

/// The share of a snapport within which Chromium snaps under `proximity`.
const PROXIMITY: f64 = 1.0 / 3.0;

/// A computed length: `auto`, pixels, a percentage, or a `calc()` that adds the two.
fn pixels(length: &str, whole: f64) -> f64 {
    let sum = length.trim_start_matches("calc(").trim_end_matches(')').replace("- ", "+ -");
    let term = |text: &str| match text.strip_suffix('%') {
        Some(share) => share.parse::<f64>().unwrap_or_default() * whole / 100.0,
        None => text.trim_end_matches("px").parse().unwrap_or_default(),
    };
    sum.split('+').map(str::trim).map(term).sum()
}

fn insets(style: &Style, property: &str, around: Rect) -> Insets {
    let side =
        |name, whole| style.inherited_foreign(&format!("{property}-{name}")).map_or(0.0, |it| pixels(&it, whole));
    let (width, height) = (around.width(), around.height());
    Insets::new(side("left", width), side("top", height), side("right", width), side("bottom", height))
}

fn along(rect: Rect, axis: usize) -> (f64, f64) {
    [(rect.x0, rect.x1), (rect.y0, rect.y1)][axis]
}

impl Page {
    pub(super) fn with_scroll_margin(&self, id: BoxId, rect: Rect) -> Rect {
        rect + insets(&self.tree[id].style, "scroll-margin", rect)
    }

    /// The root's padding is the viewport's.
    pub(super) fn without_scroll_padding(&self, scroller: Option<BoxId>, port: Rect) -> Rect {
        scroller.or(self.tree.root).map_or(port, |id| port - insets(&self.tree[id].style, "scroll-padding", port))
    }

    /// Moves each container that snaps to its nearest snap position, as a browser does after scrolling and after layout.
    pub(super) fn snapped(&self, mut scrolls: Scrolls) -> Scrolls {
        let mut targets = FxHashMap::<_, Vec<_>>::default();
        for &id in self.order.iter().filter(|&&id| self.tree[id].kind != Kind::Text) {
            if let Some(alignment) = self.tree[id].style.foreign("scroll-snap-align") {
                targets.entry(self[id].scroller).or_default().push((id, alignment));
            }
        }
        for (scroller, targets) in targets {
            let kind = scroller.or(self.tree.root).and_then(|id| self.tree[id].style.foreign("scroll-snap-type"));
            let Some(kind) = kind else { continue };
            let offset = scrolls.entry(scroller.map_or(DOCUMENT, |id| self.tree[id].element)).or_default();
            let rest = |axis, from| self.rest(scroller, &targets, &kind, axis, from).unwrap_or(from);
            *offset = Vec2::new(rest(0, offset.x), rest(1, offset.y));
        }
        scrolls
    }

    fn rest(
        &self,
        scroller: Option<BoxId>,
        targets: &[(BoxId, String)],
        kind: &str,
        axis: usize,
        from: f64,
    ) -> Option<f64> {
        [["x", "inline", "both"], ["y", "block", "both"]][axis].iter().find(|name| kind.starts_with(**name))?;
        let port = along(self.without_scroll_padding(scroller, self.port(scroller)), axis);
        let (least, most) = along(self.scroll_range(scroller), axis);
        let from = from.clamp(least, most);
        let position = |(id, alignments): &(BoxId, String)| {
            let own = along(self.with_scroll_margin(*id, self[*id].area), axis);
            let (start, end) = (own.0 - port.0, own.1 - port.1);
            let mut alignments = alignments.split_whitespace();
            let position = match if axis == 0 { alignments.next_back() } else { alignments.next() }? {
                "none" => return None,
                // What is larger than the port may rest wherever it fills it.
                _ if start < end => from.clamp(start, end),
                "start" => start,
                "end" => end,
                _ => (start + end) / 2.0,
            };
            Some(position.round().clamp(least, most))
        };
        let nearest =
            targets.iter().filter_map(position).min_by(|a, b| (a - from).abs().total_cmp(&(b - from).abs()))?;
        (kind.contains("mandatory") || (nearest - from).abs() <= PROXIMITY * (port.1 - port.0)).then_some(nearest)
    }
}
