//! Styles and lays out a page in turn, until its container queries agree with the sizes of their containers.

use greenroom_protocol::NodeId;

use crate::Document;
use crate::css::{Styles, matches_at_size};
use crate::dom::DOCUMENT;
use crate::doubt::{Guess, Scenario};

/// Each round settles one more level of nested containers.
const ROUND_LIMIT: usize = 12;

impl Document {
    pub(crate) fn settle_containers(&mut self) {
        for round in 0..=ROUND_LIMIT {
            let (dom, styles) = self.styles();
            styles.complete(dom);
            let assumed = styles.verdicts.clone();
            let (mut verdicts, is_last) = (assumed.clone(), round == ROUND_LIMIT);
            for (query, verdict) in &mut verdicts.queries {
                let now =
                    self.judge(query.container, |size| size.is_some_and(|it| matches_at_size(&query.media, it.into())));
                *verdict = now.filter(|_| !is_last || now == *verdict);
            }
            for (&(container, axis), length) in &mut verdicts.lengths {
                let now = self.judge(container, |size| size.unwrap_or_default()[axis]);
                *length = now.filter(|_| !is_last || now == *length);
            }
            if verdicts == assumed {
                return;
            }
            let cascade = self.styles.take().expect("they were just used").cascade;
            self.styles = Some(Styles::new(&mut self.dom, cascade, verdicts));
            self.pages.clear();
        }
    }

    /// What follows from the size of a container's content box, if that is the same whatever is guessed.
    fn judge<T: PartialEq + Copy>(&mut self, container: NodeId, conclude: impl Fn(Option<[f32; 2]>) -> T) -> Option<T> {
        let is_sure = self.scene(Scenario::PLAIN).tree().doubts.far_reaching.is_empty();
        let mut verdict = |scenario| {
            let scene = self.scene(scenario);
            let id = scene.tree().box_of(container).filter(|&id| !scene.tree()[id].is_fragmented());
            let size = id.map(|id| {
                let (rect, edges) = (scene.tree()[id].rect, scene.tree()[id].edges().sum_axes());
                [rect.width - edges.width, rect.height - edges.height].map(|it| it.max(0.0))
            });
            id.is_none_or(|id| scene.page[id].veil.is_none()).then(|| conclude(size))
        };
        let plain = verdict(Scenario::PLAIN);
        let others = [Guess::Least, Guess::Most].map(|guess| Scenario { guess, first: DOCUMENT, last: NodeId::MAX });
        plain.filter(|_| is_sure || others.into_iter().all(|scenario| verdict(scenario) == plain))
    }
}
