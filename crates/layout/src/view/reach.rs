//! Whether a user could click an element.

use greenroom_protocol::{NodeId, Reach, ScrollAlignment};
use kurbo::Rect;
use style::values::computed::PointerEvents;

use super::{Scene, View};
use crate::boxes::{BoxId, Kind};
use crate::dom::{DOCUMENT, Dom};

fn is_labelable(dom: &Dom, node: NodeId) -> bool {
    matches!(dom.tag(node), "button" | "input" | "meter" | "output" | "progress" | "select" | "textarea")
}

fn labels(dom: &Dom, control: NodeId) -> Vec<NodeId> {
    let id = dom.element(control).and_then(|it| it.attribute("id"));
    let labels = |&node: &NodeId| match dom.element(node).filter(|it| it.tag() == "label").map(|it| it.attribute("for"))
    {
        Some(None) => dom.descendants(node).find(|&it| is_labelable(dom, it)) == Some(control),
        Some(target) => target == id,
        None => false,
    };
    if is_labelable(dom, control) { dom.descendants(DOCUMENT).filter(labels).collect() } else { Vec::new() }
}

impl Scene<'_> {
    /// A control that cannot be clicked itself, as a styled checkbox often cannot, is reached through its label.
    pub fn reach(self, node: NodeId) -> Reach {
        let own = self.reach_directly(self.stand_in(node));
        let is_clear = |label| self.reach_directly(label) == Reach::Clear;
        if own != Reach::Clear && labels(self.dom, node).into_iter().any(is_clear) { Reach::Clear } else { own }
    }

    /// An option is clicked through its `select`, and a shape through its picture.
    fn stand_in(self, node: NodeId) -> NodeId {
        let is_shape = |id: NodeId| self.tree().box_of(id).is_some_and(|id| self.tree()[id].kind == Kind::Shape);
        match self.dom.tag(node) {
            "option" | "optgroup" => self.dom.ancestors(node).find(|&id| self.dom.tag(id) == "select"),
            _ => self.dom.ancestors(node).find(|&id| !is_shape(id)),
        }
        .unwrap_or(node)
    }

    /// Its own box, or those of its children if it has none that could be clicked.
    fn targets(self, node: NodeId) -> Vec<BoxId> {
        let is_target = |&id: &BoxId| self.tree()[id].style.is_visible() && !self.page[id].area.is_zero_area();
        match self.tree().box_of(node) {
            Some(id) if is_target(&id) => vec![id],
            Some(id) if !self.tree()[id].style.is_visible() => Vec::new(),
            _ => self.dom.descendants(node).filter_map(|it| self.tree().box_of(it)).filter(is_target).take(4).collect(),
        }
    }

    fn reach_directly(self, node: NodeId) -> Reach {
        let (tree, targets) = (self.tree(), self.targets(node));
        // The outermost of the element and those around it that all pass a test.
        let outermost = |test: &dyn Fn(NodeId) -> bool| {
            self.dom.ancestors(node).take_while(|&id| id != DOCUMENT && test(id)).last()
        };
        let Some(&first) = targets.first() else {
            let is_hidden = |id| tree.box_of(id).is_none_or(|id| !tree[id].style.is_visible());
            return Reach::Hidden { by: outermost(&is_hidden).unwrap_or(node) };
        };
        if let Some(by) = self.made_inert_by(node) {
            return Reach::Inert { by };
        }
        let mut failure = None;
        for id in targets {
            for alignment in
                [ScrollAlignment::Nearest, ScrollAlignment::Center, ScrollAlignment::Start, ScrollAlignment::End]
            {
                let scrolls = self.scrolled_to(id, [alignment; 2], true);
                let scrolled = (scrolls != self.view.scrolls).then(|| View::new(self.page, scrolls));
                match (Scene { view: scrolled.as_ref().unwrap_or(self.view), ..self }).click(node, id) {
                    Reach::Clear => return Reach::Clear,
                    other => _ = failure.get_or_insert(other),
                }
            }
        }
        let ignores_pointer =
            |id| tree.box_of(id).is_some_and(|id| tree[id].style.clone_pointer_events() == PointerEvents::None);
        match outermost(&ignores_pointer) {
            Some(by) => Reach::Inert { by },
            None => failure.unwrap_or(Reach::Hidden { by: tree[first].element }),
        }
    }

    /// Clicks the middle of what shows of each fragment of a box.
    fn click(self, node: NodeId, id: BoxId) -> Reach {
        let window = self.view.clips[id].intersect(self.page.port(None));
        let shown = self.rects(id).map(|rect| rect.intersect(window)).filter(|rect| !rect.is_zero_area());
        let mut cover = None;
        for rect in shown {
            let Some(hit) = self.elements_at(rect.center()).into_iter().next() else { continue };
            if self.dom.contains(node, hit) {
                return Reach::Clear;
            }
            cover.get_or_insert(self.stand_in(hit));
        }
        let hides = |outer: BoxId, clip: Option<Rect>| {
            clip.is_some_and(|clip| {
                self.view.matrices[outer].transform_rect_bbox(clip).intersect(self.bounds(id)).is_zero_area()
            })
        };
        let is_culprit =
            |&it: &BoxId| hides(it, self.page.own_clip(it)) || it != id && hides(it, self.page.content_clip(it));
        match (cover, [id].into_iter().chain(self.page.containers(id)).find(is_culprit)) {
            (Some(by), _) => Reach::Covered { by },
            (None, _) if self.bounds(id).is_zero_area() => Reach::Hidden { by: node },
            (None, culprit) => Reach::Clipped { by: culprit.map_or(DOCUMENT, |it| self.tree()[it].element) },
        }
    }
}
