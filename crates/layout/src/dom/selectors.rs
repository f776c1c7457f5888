//! Lets selectors be matched against the tree.

use greenroom_protocol::NodeId;
use selectors::OpaqueElement;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::{BLOOM_HASH_MASK, BloomFilter};
use selectors::matching::{ElementSelectorFlags, MatchingContext};
use style::bloom::each_relevant_element_hash;
use style::selector_parser::{NonTSPseudoClass, PseudoElement, SelectorImpl};
use style::values::{AtomIdent, AtomString};
use style::{CaseSensitivityExt, LocalName, Namespace};
use web_atoms::ns;

use super::{DOCUMENT, Data, Dom, Element, Node};

/// A node, in the form that Stylo takes.
#[derive(Clone, Copy)]
pub struct Handle<'a> {
    pub dom: &'a Dom,
    pub id: NodeId,
}

impl<'a> Handle<'a> {
    pub(super) fn node(self) -> &'a Node {
        self.dom.node(self.id)
    }

    pub(super) fn element(self) -> &'a Element {
        self.dom.element(self.id).expect("Stylo asks this of elements only")
    }

    pub(super) fn at(self, id: NodeId) -> Self {
        Self { id, ..self }
    }

    /// Those before it, and those after it.
    pub(super) fn siblings(self) -> (&'a [NodeId], &'a [NodeId]) {
        let Some(parent) = self.node().parent else { return (&[], &[]) };
        let (all, index) = (&self.dom.node(parent).children, self.node().index);
        (&all[..index], &all[index + 1..])
    }

    fn first_element(self, mut ids: impl Iterator<Item = &'a NodeId>) -> Option<Self> {
        ids.find(|&&id| self.dom.element(id).is_some()).map(|&id| self.at(id))
    }
}

impl PartialEq for Handle<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Handle<'_> {}

impl std::hash::Hash for Handle<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl std::fmt::Debug for Handle<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "node {}", self.id)
    }
}

impl selectors::Element for Handle<'_> {
    type Impl = SelectorImpl;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.node())
    }
    fn parent_element(&self) -> Option<Self> {
        self.first_element(self.node().parent.iter())
    }
    fn prev_sibling_element(&self) -> Option<Self> {
        self.first_element(self.siblings().0.iter().rev())
    }
    fn next_sibling_element(&self) -> Option<Self> {
        self.first_element(self.siblings().1.iter())
    }
    fn first_element_child(&self) -> Option<Self> {
        self.first_element(self.node().children.iter())
    }
    fn is_root(&self) -> bool {
        self.node().parent == Some(DOCUMENT)
    }
    fn is_empty(&self) -> bool {
        self.node().children.iter().all(|&id| matches!(&self.dom.node(id).data, Data::Text(text) if text.is_empty()))
    }
    fn is_html_element_in_html_document(&self) -> bool {
        self.element().namespace == ns!(html)
    }
    fn has_local_name(&self, name: &web_atoms::LocalName) -> bool {
        self.element().name == *name
    }
    fn has_namespace(&self, namespace: &web_atoms::Namespace) -> bool {
        self.element().namespace == *namespace
    }
    fn is_same_type(&self, other: &Self) -> bool {
        self.has_local_name(&other.element().name) && self.has_namespace(&other.element().namespace)
    }
    fn has_id(&self, id: &AtomIdent, case: CaseSensitivity) -> bool {
        self.element().id.as_ref().is_some_and(|own| case.eq_atom(own, id))
    }
    fn has_class(&self, class: &AtomIdent, case: CaseSensitivity) -> bool {
        self.element().classes.iter().any(|own| case.eq_atom(own, class))
    }
    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Namespace>,
        name: &LocalName,
        test: &AttrSelectorOperation<&AtomString>,
    ) -> bool {
        self.element().attributes.iter().any(|(own, value)| own == name && test.eval_str(value))
    }
    fn match_non_ts_pseudo_class(&self, class: &NonTSPseudoClass, _: &mut MatchingContext<SelectorImpl>) -> bool {
        self.dom.is_in(self.id, class)
    }
    fn is_link(&self) -> bool {
        self.element().is_link()
    }
    fn add_element_unique_hashes(&self, filter: &mut BloomFilter) -> bool {
        each_relevant_element_hash(*self, |hash| filter.insert_hash(hash & BLOOM_HASH_MASK));
        true
    }

    // Flags serve Stylo's own invalidation, which is not used. Shadow trees are not modelled.
    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}
    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }
    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }
    fn is_pseudo_element(&self) -> bool {
        false
    }
    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<SelectorImpl>) -> bool {
        false
    }
    fn is_html_slot_element(&self) -> bool {
        false
    }
    fn has_custom_state(&self, _: &AtomIdent) -> bool {
        false
    }
    fn imported_part(&self, _: &AtomIdent) -> Option<AtomIdent> {
        None
    }
    fn is_part(&self, _: &AtomIdent) -> bool {
        false
    }
}
