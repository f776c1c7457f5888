//! Answers questions, and refuses those whose answers rest on something that is not modelled.

use greenroom_protocol::{Finding, Metric, NodeId, NotModelled, Question, Reach, Rect};
use kurbo::Point;
use style::selector_parser::PseudoElement;

use crate::Document;
use crate::boxes::BoxId;
use crate::css::{self, Style};
use crate::dom::DOCUMENT;
use crate::doubt::{DoubtId, Guess, Scenario};
use crate::view::{Scene, is_used_value, narrow};

type Answer<T = Finding> = Result<T, NotModelled>;

/// Finer than a browser lays out, and coarser than the error of the arithmetic.
const PRECISION: f32 = 0.01;

fn is_same(a: &Finding, b: &Finding) -> bool {
    let near = |a: &Rect, b: &Rect| {
        [a.x - b.x, a.y - b.y, a.width - b.width, a.height - b.height].iter().all(|it| it.abs() < PRECISION)
    };
    match (a, b) {
        (Finding::Rect(Some(a)), Finding::Rect(Some(b))) => near(a, b),
        (Finding::Rects(a), Finding::Rects(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| near(a, b)),
        (Finding::Number(a), Finding::Number(b)) => (a - b).abs() < PRECISION,
        _ => a == b,
    }
}

fn refuse(scene: Scene, doubt: Option<DoubtId>) -> Answer<()> {
    doubt.map_or(Ok(()), |doubt| Err(scene.tree().doubts.all[doubt].clone()))
}

/// The box of a node, if its layout is known.
fn laid_out(scene: Scene, node: NodeId) -> Answer<Option<BoxId>> {
    let id = scene.tree().box_of(node);
    refuse(scene, id.and_then(|id| scene.page[id].veil)).map(|()| id)
}

/// The box of a node, if its place on the screen is known as well.
fn placed(scene: Scene, node: NodeId) -> Answer<Option<BoxId>> {
    let id = laid_out(scene, node)?;
    refuse(scene, id.and_then(|id| scene.page[id].blur)).map(|()| id)
}

fn known(node: NodeId, style: &Style, properties: &[&str]) -> Answer<()> {
    let found = style.uncertain.iter().find(|it| it.property == "all" || properties.contains(&it.property.as_str()));
    found.map_or(Ok(()), |it| Err(NotModelled { node, property: it.property.clone(), what: it.what.into() }))
}

impl Document {
    pub(crate) fn answer(&mut self, question: &Question) -> Answer {
        let device = self.styles().1.cascade.stylist.device();
        match question {
            Question::Properties => return Ok(Finding::Texts(css::property_names())),
            Question::Media(queries) => return Ok(Finding::Flag(css::matches_media(queries, device))),
            Question::Supports(condition) => return Ok(Finding::Flag(css::supports(condition))),
            Question::Picture(marked) => return Ok(Finding::Texts(vec![self.scene(Scenario::PLAIN).picture(marked)])),
            _ => self.unknown_sheet.clone().map_or(Ok(()), Err)?,
        }
        match *question {
            Question::Style(node, ref pseudo, ref names) => names
                .iter()
                .map(|name| self.property(node, pseudo.as_deref(), name))
                .collect::<Answer<_>>()
                .map(Finding::Texts),
            Question::Visible(node) => self.is_visible(node, &["visibility"]).map(Finding::Flag),
            Question::Reach(node) => self.reach(node).map(Finding::Reach),
            _ => self.measure(|scene| geometry(scene, question)),
        }
    }

    /// What `find` gives, if it gives the same whatever is guessed for the things that are not modelled.
    fn measure(&mut self, find: impl Fn(Scene) -> Answer) -> Answer {
        let scene = self.scene(Scenario::PLAIN);
        let (plain, doubts) = (find(scene)?, &scene.tree().doubts);
        let mut suspects: Vec<_> = doubts.far_reaching.iter().map(|&doubt| (doubts.all[doubt].node, doubt)).collect();
        suspects.sort_unstable();
        suspects.dedup_by_key(|suspect| suspect.0);
        let mut matters = |suspects: &[(NodeId, DoubtId)]| {
            let (Some(first), Some(last)) = (suspects.first(), suspects.last()) else { return false };
            let scenarios = [Guess::Most, Guess::Least].map(|guess| Scenario { guess, first: first.0, last: last.0 });
            scenarios.into_iter().any(|scenario| !find(self.scene(scenario)).is_ok_and(|other| is_same(&plain, &other)))
        };
        if !matters(&suspects) {
            return Ok(plain);
        }
        let mut suspects = suspects.as_slice();
        while suspects.len() > 1 {
            let (earlier, later) = suspects.split_at(suspects.len() / 2);
            suspects = if matters(earlier) { earlier } else { later };
        }
        Err(self.scene(Scenario::PLAIN).tree().doubts.all[suspects[0].1].clone())
    }

    /// `inherited` names the properties of the element's own that must be known, besides every `display` above it.
    fn is_visible(&mut self, node: NodeId, inherited: &[&str]) -> Answer<bool> {
        let (dom, styles) = self.styles();
        let Some(own) = styles.of(dom, node) else { return Ok(false) };
        let mut doubt = known(node, &own, inherited);
        for (id, parent) in dom.ancestors(node).zip(dom.ancestors(node).skip(1)) {
            let Some(style) = styles.of(dom, id) else { break };
            let is_folded = dom.element(parent).is_some_and(|it| it.tag() == "details" && !it.has("open"))
                && dom.child_named(parent, "summary") != Some(id);
            let (display, is_hidden) = (known(id, &style, &["display"]), style.clone_display().is_none());
            if is_folded || is_hidden && display.is_ok() {
                return Ok(false);
            }
            doubt = doubt.and(display);
        }
        doubt.map(|()| own.is_visible())
    }

    /// A click needs no exact box, so it is refused only if what is not modelled could hide its target or appear over it.
    fn reach(&mut self, node: NodeId) -> Answer<Reach> {
        self.is_visible(node, &["visibility", "pointer-events"])?;
        let scene = self.scene(Scenario::PLAIN);
        let (plain, doubts) = (scene.reach(node), &scene.tree().doubts);
        if plain != Reach::Clear {
            return self
                .measure(|scene| {
                    let reach = scene.reach(node);
                    if let Reach::Covered { by } | Reach::Clipped { by } = reach {
                        laid_out(scene, node).and(laid_out(scene, by))?;
                    }
                    Ok(Finding::Reach(reach))
                })
                .map(|_| plain);
        }
        let hidden = doubts
            .far_reaching
            .iter()
            .map(|&doubt| &doubts.all[doubt])
            .filter(|it| scene.tree().box_of(it.node).is_none());
        let hidden: Vec<_> = hidden.cloned().collect();
        if !hidden.is_empty()
            && let scene = self.scene(Scenario { guess: Guess::Most, first: DOCUMENT, last: NodeId::MAX })
            && let Reach::Covered { by } = scene.reach(node)
        {
            return hidden.into_iter().find(|it| scene.dom.contains(it.node, by)).map_or(Ok(plain), Err);
        }
        Ok(plain)
    }

    fn property(&mut self, node: NodeId, pseudo: Option<&str>, name: &str) -> Answer<String> {
        let (dom, styles) = self.styles();
        let style = match pseudo.map(|it| it.trim_start_matches(':')).filter(|it| !it.is_empty()) {
            None => styles.of(dom, node),
            Some(pseudo) => pseudo_element(pseudo).and_then(|pseudo| styles.of_pseudo(dom, node, pseudo)),
        };
        let Some(style) = style else { return Ok(String::new()) };
        let longhands = css::longhands_of(name, &style);
        known(node, &style, &longhands)?;
        if !longhands.iter().any(|longhand| is_used_value(longhand, &style)) {
            return Ok(style.text_of(name));
        }
        let Finding::Texts(mut values) = self.measure(|scene| {
            let (tree, own) = (scene.tree(), laid_out(scene, node)?);
            let is_wanted = |&id: &BoxId| tree[id].style.pseudo() == style.pseudo() && tree[id].element == node;
            let id = own.and_then(|own| [own].into_iter().chain(tree[own].children.iter().copied()).find(is_wanted));
            let value =
                |name: &&str| id.and_then(|id| scene.used_value(id, name)).unwrap_or_else(|| style.text_of(name));
            Ok(Finding::Texts(longhands.iter().map(value).collect()))
        })?
        else {
            unreachable!("that is what it finds")
        };
        // A shorthand for sides leaves out each that repeats the one opposite.
        while let count @ 2..=4 = values.len()
            && values[count - 1] == values[count.saturating_sub(3)]
        {
            values.pop();
        }
        Ok(if name.starts_with("grid") && longhands.len() > 1 { style.text_of(name) } else { values.join(" ") })
    }
}

fn pseudo_element(name: &str) -> Option<PseudoElement> {
    Some(match name {
        "after" => PseudoElement::After,
        "backdrop" => PseudoElement::Backdrop,
        "before" => PseudoElement::Before,
        "file-selector-button" => PseudoElement::FileSelectorButton,
        "marker" => PseudoElement::Marker,
        "placeholder" => PseudoElement::Placeholder,
        "selection" => PseudoElement::Selection,
        _ => return None,
    })
}

fn geometry(scene: Scene, question: &Question) -> Answer {
    let bounds = |node| placed(scene, node).map(|id| id.map(|id| narrow(scene.bounds(id))));
    Ok(match *question {
        Question::Box(node) => Finding::Rect(bounds(node)?),
        Question::Boxes(ref nodes) => Finding::Rects(
            nodes.iter().map(|&node| bounds(node).map(Option::unwrap_or_default)).collect::<Answer<_>>()?,
        ),
        Question::Rects(node) => {
            Finding::Rects(placed(scene, node)?.into_iter().flat_map(|id| scene.rects(id)).map(narrow).collect())
        }
        Question::Metric(node, metric) => {
            let id = if matches!(metric, Metric::OffsetLeft | Metric::OffsetTop) {
                placed(scene, node)
            } else {
                laid_out(scene, node)
            }?;
            let inside = id
                .filter(|_| matches!(metric, Metric::ScrollWidth | Metric::ScrollHeight))
                .and_then(|id| scene.tree()[id].unknown);
            refuse(scene, inside.map(|it| it.doubt))?;
            scene.metric(node, metric)
        }
        Question::ElementsAt(x, y) => {
            let point = Point::new(x.into(), y.into());
            if let Some(node) = scene.doubtful_shape_at(point) {
                let what = "whether a point is on this part of an SVG picture".into();
                return Err(NotModelled { node, property: "pointer-events".into(), what });
            }
            let nodes = scene.elements_at(point);
            for &node in &nodes {
                let boxes = placed(scene, node)?.into_iter().flat_map(|id| scene.tree().ancestors(id));
                if let Some(id) = boxes.into_iter().find(|&id| scene.page.has_unknown_clip_path(id)) {
                    let (node, what) = (scene.tree()[id].element, "clip paths other than basic shapes".into());
                    return Err(NotModelled { node, property: "clip-path".into(), what });
                }
            }
            Finding::Nodes(nodes)
        }
        Question::Overflow => {
            let found = scene.overflow();
            found.iter().try_for_each(|it| laid_out(scene, it.0).map(drop))?;
            Finding::Overflow(found)
        }
        Question::Intersection(node, root, margins) => {
            let (id, outer) = (placed(scene, node)?, placed(scene, root)?);
            let id = id.filter(|_| root == DOCUMENT || outer.is_some());
            Finding::Rect(id.and_then(|id| scene.intersection(id, outer, margins)).map(narrow))
        }
        Question::ScrollIntoView(node, down, across) => Finding::Scrolls(
            laid_out(scene, node)?.map(|id| scene.scroll_into_view(id, [down, across])).unwrap_or_default(),
        ),
        _ => unreachable!("`answer` takes the questions that need no layout"),
    })
}
