//! Draws a page's boxes as an SVG image, for a person to see why an assertion failed.

use std::fmt::Write;

use greenroom_protocol::NodeId;
use kurbo::Rect;
use quick_xml::escape::escape;

use super::Scene;
use crate::boxes::{BoxId, Kind};

const STYLES: &str = "rect{fill:#4a90d90a;stroke:#4a90d9;stroke-width:.5}text{font-family:Arial,sans-serif;fill:#333}\
    .paper{fill:#fff;stroke:none}.viewport{fill:none;stroke:#000;stroke-width:1;stroke-dasharray:6 4}\
    .marked{fill:#e5353533;stroke:#e53535;stroke-width:2}";

fn rectangle(rect: Rect, class: &str, title: &str) -> String {
    let (x, y, width, height, title) = (rect.x0, rect.y0, rect.width(), rect.height(), escape(title));
    format!(
        "<rect class='{class}' x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}'><title>{title}</title></rect>\n"
    )
}

impl Scene<'_> {
    fn name(self, id: BoxId) -> String {
        let Some(element) = self.dom.element(self.tree()[id].element) else { return String::new() };
        let classes =
            element.attribute("class").unwrap_or_default().split_ascii_whitespace().map(|class| format!(".{class}"));
        let name: String = [element.name.to_string()]
            .into_iter()
            .chain(element.attribute("id").map(|id| format!("#{id}")))
            .chain(classes)
            .collect();
        format!("{name} {:.0}×{:.0}", self.bounds(id).width(), self.bounds(id).height())
    }

    pub fn picture(self, marked: &[NodeId]) -> String {
        let (viewport, mut drawn) = (self.page.port(None), String::new());
        let mut all = viewport;
        for &id in self.page.paint_order().iter().filter(|&&id| self.tree()[id].style.is_visible()) {
            let it = &self.tree()[id];
            let total: f64 = self.rects(id).map(|rect| rect.width()).sum();
            let words: Vec<_> = it
                .text
                .split(char::is_whitespace)
                .filter(|word| !word.is_empty() && !word.contains(char::is_control))
                .collect();
            let mut before = 0.0;
            for whole in self.rects(id) {
                // Each line shows its share of the words, which is near enough for a sketch.
                let index = |width: f64| ((width / total * words.len() as f64).round() as usize).min(words.len());
                let line = &words[index(before)..index(before + whole.width())];
                before += whole.width();
                let rect = whole.intersect(self.view.clips[id]);
                if rect.is_zero_area() {
                    continue;
                }
                all = all.union(rect);
                if it.kind != Kind::Text {
                    drawn.push_str(&rectangle(rect, "box", &self.name(id)));
                } else if !line.is_empty() {
                    let (x, y, size, width) =
                        (whole.x0, whole.y0 + f64::from(it.font.ascent), it.font.size, whole.width());
                    let text = line.join(" ");
                    let _ = writeln!(
                        drawn,
                        "<text x='{x:.1}' y='{y:.1}' font-size='{size}' textLength='{width:.1}'>{}</text>",
                        escape(&text)
                    );
                }
            }
        }
        drawn.push_str(&rectangle(viewport, "viewport", "the viewport"));
        for id in marked.iter().filter_map(|&node| self.tree().box_of(node)) {
            all = all.union(self.bounds(id));
            drawn.push_str(&rectangle(self.bounds(id), "marked", &self.name(id)));
        }
        // What is parked far to the left, as hidden links are, would shrink the rest to nothing.
        let all = Rect { x0: all.x0.max(-viewport.width()), ..all }.inflate(8.0, 8.0).round();
        let (x, y, width, height, paper) = (all.x0, all.y0, all.width(), all.height(), rectangle(all, "paper", ""));
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='{x} {y} {width} {height}' width='{width}' height='{height}'>\n<style>{STYLES}</style>\n{paper}{drawn}</svg>\n"
        )
    }
}
