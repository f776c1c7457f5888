//! Gives each element its style.
//!
//! After any change every rendered element is matched again, so no style can go stale, whatever the selector. That is
//! cheap because cascading, the dear part, is skipped wherever the same rules match under the same parent.

use std::sync::Arc;

use greenroom_protocol::NodeId;
use rustc_hash::FxHashMap;
use selectors::bloom::{BLOOM_HASH_MASK, BloomFilter};
use selectors::matching::{MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, SelectorCaches};
use style::applicable_declarations::ApplicableDeclarationList;
use style::bloom::each_relevant_element_hash;
use style::dom::TElement;
use style::properties::{LonghandId, PropertyDeclarationId};
use style::rule_tree::StyleSource;
use style::selector_parser::PseudoElement;
use style::shared_lock::StylesheetGuards;
use style::stylist::RuleInclusion;

use super::cascade::{Cascade, Parents};
use super::containers::{self, Verdicts};
use super::{LOCK, Style};
use crate::boxes::chosen_source;
use crate::dom::{Dom, Handle, presentational_hints};

/// The styles of one state of a document.
pub struct Styles {
    pub cascade: Cascade,
    /// What the container queries are taken to say.
    pub verdicts: Verdicts,
    elements: FxHashMap<NodeId, Styled>,
    caches: SelectorCaches,
}

#[derive(Clone)]
struct Styled {
    style: Arc<Style>,
    /// The style of the nearest box at or above it.
    of_box: Arc<Style>,
    /// Those of `::before` and `::after`, if they have content.
    generated: [Option<Arc<Style>>; 2],
}

impl Styles {
    /// Styles nothing yet: a question about one element needs only that element's ancestors.
    pub fn new(dom: &mut Dom, mut cascade: Cascade, verdicts: Verdicts) -> Self {
        for id in dom.take_unparsed() {
            let Some(element) = dom.element(id) else { continue };
            let inline_style = cascade.declarations(element.attribute("style").unwrap_or_default());
            let source =
                chosen_source(dom, id, cascade.stylist.device()).filter(|it| it.has("width") || it.has("height"));
            let hints = cascade.declarations(&presentational_hints(dom, id, element, source.unwrap_or(element)));
            let element = dom.element_mut(id).expect("it was an element just now");
            (element.inline_style, element.hints) = (inline_style, hints);
        }
        cascade.stylist.rule_tree().maybe_gc();
        Self { cascade, verdicts, elements: FxHashMap::default(), caches: SelectorCaches::default() }
    }

    /// Nothing for what is not an element of the document.
    pub fn of(&mut self, dom: &Dom, id: NodeId) -> Option<Arc<Style>> {
        if !self.elements.contains_key(&id) {
            let is_unstyled = |&id: &NodeId| dom.element(id).is_some() && !self.elements.contains_key(&id);
            let path: Vec<_> = dom.ancestors(id).take_while(is_unstyled).collect();
            let top = *path.last()?;
            if dom.root() != Some(top) && !self.elements.contains_key(&dom.node(top).parent?) {
                return None;
            }
            path.into_iter().rev().for_each(|id| self.compute(Handle { dom, id }, None));
        }
        self.elements.get(&id).map(|styled| styled.style.clone())
    }

    /// Styles all that is rendered, with a filter of ancestors that rules out most selectors at once.
    pub fn complete(&mut self, dom: &Dom) {
        let mut filter = Box::new(BloomFilter::new());
        let mut pending: Vec<_> = dom.root().map(|root| (root, true)).into_iter().collect();
        while let Some((id, is_entering)) = pending.pop() {
            let element = Handle { dom, id };
            if !is_entering {
                each_relevant_element_hash(element, |hash| filter.remove_hash(hash & BLOOM_HASH_MASK));
                continue;
            }
            if !self.elements.contains_key(&id) {
                self.compute(element, Some(&filter));
            }
            let Some(Styled { style, of_box, .. }) = self.elements.get(&id).cloned() else { continue };
            if style.clone_display().is_none() {
                continue;
            }
            let generated = [PseudoElement::Before, PseudoElement::After].map(|pseudo| {
                let rules = self.matching(element, Some(pseudo), Some(&filter));
                // Resets such as `*::before { box-sizing: … }` match everywhere, and generate nothing.
                let (guard, content) = (LOCK.read(), PropertyDeclarationId::Longhand(LonghandId::Content));
                let has_content = rules.iter().any(|rule| rule.source.read(&guard).contains(content));
                has_content.then(|| self.cascaded(element, Some(pseudo), rules, Some([&style, &of_box])))
            });
            self.elements.insert(id, Styled { style, of_box, generated });
            if dom.elements_in(id).next().is_some() {
                each_relevant_element_hash(element, |hash| filter.insert_hash(hash & BLOOM_HASH_MASK));
                pending.push((id, false));
                pending.extend(dom.elements_in(id).map(|(child, _)| (child, true)));
            }
        }
    }

    /// The styles of `::before` and `::after`, once `complete` has run.
    pub fn generated(&self, id: NodeId) -> [Option<Arc<Style>>; 2] {
        self.elements.get(&id).map(|styled| styled.generated.clone()).unwrap_or_default()
    }

    pub fn of_pseudo(&mut self, dom: &Dom, id: NodeId, pseudo: PseudoElement) -> Option<Arc<Style>> {
        let (parent, element) = (self.of(dom, id)?, Handle { dom, id });
        let rules = self.matching(element, Some(pseudo), None);
        Some(self.cascaded(element, Some(pseudo), rules, Some([&parent; 2])))
    }

    /// The style of a box that no element makes, inside one of `parent`.
    pub fn anonymous(&mut self, dom: &Dom, id: NodeId, parent: &Arc<Style>) -> Arc<Style> {
        let pseudo = Some(PseudoElement::ServoAnonymousBox);
        self.cascaded(Handle { dom, id }, pseudo, ApplicableDeclarationList::new(), Some([parent; 2]))
    }

    fn compute(&mut self, element: Handle, filter: Option<&BloomFilter>) {
        let parent = element.dom.node(element.id).parent.and_then(|id| self.elements.get(&id));
        let parents = parent.map(|parent| [parent.style.clone(), parent.of_box.clone()]);
        let rules = self.matching(element, None, filter);
        let style = self.cascaded(element, None, rules, parents.as_ref().map(<[_; 2]>::each_ref));
        if parents.is_none() {
            let device = self.cascade.stylist.device();
            device.set_root_style(&style.values);
            device.set_root_font_size(style.font_size());
            device.set_root_line_height(device.calc_line_height(style.get_font(), style.writing_mode, None).0.px());
            if device.used_root_font_metrics() {
                device.update_root_font_metrics();
            }
        }
        let of_box =
            parents.filter(|_| style.is_display_contents()).map_or_else(|| style.clone(), |[_, of_box]| of_box);
        self.elements.insert(element.id, Styled { style, of_box, generated: [None, None] });
    }

    fn matching(
        &mut self,
        element: Handle,
        pseudo: Option<PseudoElement>,
        filter: Option<&BloomFilter>,
    ) -> ApplicableDeclarationList {
        let mode = if pseudo.is_some() { MatchingMode::ForStatelessPseudoElement } else { MatchingMode::Normal };
        let (flags, purpose) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
        let mut context = MatchingContext::new(mode, filter, &mut self.caches, element.dom.quirks, flags, purpose);
        let mut rules = ApplicableDeclarationList::new();
        self.cascade.stylist.push_applicable_declarations(
            element,
            pseudo.as_ref(),
            element.style_attribute().filter(|_| pseudo.is_none()),
            None,
            Default::default(),
            RuleInclusion::All,
            &mut rules,
            &mut context,
        );
        if self.cascade.has_container_queries() {
            self.apply_container_queries(element, pseudo.is_some(), &mut rules);
        }
        rules
    }

    /// A pseudo-element's container may be its own element.
    fn apply_container_queries(&mut self, element: Handle, is_pseudo: bool, rules: &mut ApplicableDeclarationList) {
        let (lock, Self { cascade, verdicts, elements, .. }) = (LOCK.read(), self);
        let above = || {
            let above = element.dom.ancestors(element.id).skip(usize::from(!is_pseudo));
            above.filter_map(|id| Some((id, elements.get(&id)?.style.clone()))).collect::<Vec<_>>()
        };
        let mut units = None;
        rules.retain(|rule| {
            let block = rule.source.read(&lock);
            let mut holds =
                containers::guard_of(block).map_or(Some(true), |it| containers::holds(&it, &above(), verdicts));
            if holds == Some(true) && containers::uses_units(block) {
                units = containers::units(&above(), verdicts).and_then(|css| cascade.declarations(&css));
                holds = units.as_ref().map(|_| true);
            }
            if let Some(holds) = holds {
                return holds;
            }
            let uncertain = cascade.declarations(&containers::uncertain(block));
            uncertain.map(|block| rule.source = StyleSource::from_declarations(block)).is_some()
        });
        if let Some((mut rule, units)) = rules.last().cloned().zip(units) {
            rule.source = StyleSource::from_declarations(units);
            rules.push(rule);
        }
    }

    fn cascaded(
        &mut self,
        element: Handle,
        pseudo: Option<PseudoElement>,
        mut rules: ApplicableDeclarationList,
        parents: Parents,
    ) -> Arc<Style> {
        let rules =
            self.cascade.stylist.rule_tree().compute_rule_node(&mut rules, &StylesheetGuards::same(&LOCK.read()));
        self.cascade.style(element, pseudo, rules, parents)
    }
}
