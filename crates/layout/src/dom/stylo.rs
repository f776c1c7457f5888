//! The traits through which Stylo's cascade reads the tree.
//!
//! Much of them serves Stylo's own traversal, which keeps its state on the elements. `css::restyle` walks the tree
//! instead, so that part has nothing to do.

use greenroom_protocol::NodeId;
use selectors::matching::{ElementSelectorFlags, QuirksMode, VisitedHandlingMode};
use selectors::sink::Push;
use style::applicable_declarations::ApplicableDeclarationBlock;
use style::context::SharedStyleContext;
use style::data::{ElementDataMut, ElementDataRef};
use style::dom::{DomChildren, LayoutIterator, NodeInfo, OpaqueNode, TDocument, TElement, TNode, TShadowRoot};
use style::properties::PropertyDeclarationBlock;
use style::rule_tree::{CascadeLevel, CascadeOrigin};
use style::selector_parser::{AttrValue, Lang, NonTSPseudoClass, PseudoElement};
use style::servo_arc::{Arc, ArcBorrow};
use style::shared_lock::{Locked, SharedRwLock};
use style::stylesheets::layer_rule::LayerOrder;
use style::values::AtomIdent;
use style::values::computed::Display;
use style::{Atom, LocalName, Namespace};

use super::{DOCUMENT, Data, Handle};
use crate::css::LOCK;

impl Handle<'_> {
    fn maybe_at(self, id: Option<&NodeId>) -> Option<Self> {
        id.map(|&id| self.at(id))
    }
}

#[rustfmt::skip]
impl NodeInfo for Handle<'_> {
    fn is_element(&self) -> bool { self.dom.element(self.id).is_some() }
    fn is_text_node(&self) -> bool { matches!(self.node().data, Data::Text(_)) }
}

#[rustfmt::skip]
impl TDocument for Handle<'_> {
    type ConcreteNode = Self;
    fn as_node(&self) -> Self { *self }
    fn is_html_document(&self) -> bool { true }
    fn quirks_mode(&self) -> QuirksMode { self.dom.quirks }
    fn shared_lock(&self) -> &SharedRwLock { &LOCK }
}

#[rustfmt::skip]
impl TShadowRoot for Handle<'_> {
    type ConcreteNode = Self;
    fn as_node(&self) -> Self { *self }
    fn host(&self) -> Self { unreachable!("no node is a shadow root") }
    fn style_data<'a>(&self) -> Option<&'a style::stylist::CascadeData> where Self: 'a { None }
}

#[rustfmt::skip]
impl TNode for Handle<'_> {
    type ConcreteElement = Self;
    type ConcreteDocument = Self;
    type ConcreteShadowRoot = Self;
    fn parent_node(&self) -> Option<Self> { self.maybe_at(self.node().parent.as_ref()) }
    fn first_child(&self) -> Option<Self> { self.maybe_at(self.node().children.first()) }
    fn last_child(&self) -> Option<Self> { self.maybe_at(self.node().children.last()) }
    fn prev_sibling(&self) -> Option<Self> { self.maybe_at(self.siblings().0.last()) }
    fn next_sibling(&self) -> Option<Self> { self.maybe_at(self.siblings().1.first()) }
    fn owner_doc(&self) -> Self { self.at(DOCUMENT) }
    fn is_in_document(&self) -> bool { self.dom.contains(DOCUMENT, self.id) }
    fn traversal_parent(&self) -> Option<Self> { TNode::parent_element(self) }
    fn opaque(&self) -> OpaqueNode { OpaqueNode(self.id as usize) }
    fn debug_id(self) -> usize { self.id as usize }
    fn as_element(&self) -> Option<Self> { self.is_element().then_some(*self) }
    fn as_document(&self) -> Option<Self> { (self.id == DOCUMENT).then_some(*self) }
    fn as_shadow_root(&self) -> Option<Self> { None }
}

type Block = Locked<PropertyDeclarationBlock>;

#[rustfmt::skip]
impl TElement for Handle<'_> {
    type ConcreteNode = Self;
    type TraversalChildrenIterator = DomChildren<Self>;

    fn as_node(&self) -> Self { *self }
    fn traversal_children(&self) -> LayoutIterator<DomChildren<Self>> { LayoutIterator(self.dom_children()) }
    fn is_html_element(&self) -> bool { !self.element().tag().is_empty() }
    fn is_mathml_element(&self) -> bool { self.element().is_mathml() }
    fn is_svg_element(&self) -> bool { self.element().is_svg() }
    fn is_html_document_body_element(&self) -> bool { self.dom.body() == Some(self.id) }
    fn local_name(&self) -> &web_atoms::LocalName { &self.element().name }
    fn namespace(&self) -> &web_atoms::Namespace { &self.element().namespace }
    fn id(&self) -> Option<&Atom> { self.element().id.as_ref() }
    fn each_class<F: FnMut(&AtomIdent)>(&self, visit: F) { self.element().classes.iter().for_each(visit) }
    fn lang_attr(&self) -> Option<AttrValue> { self.element().attribute("lang").map(Into::into) }
    fn style_attribute(&self) -> Option<ArcBorrow<'_, Block>> { self.element().inline_style.as_ref().map(Arc::borrow_arc) }

    fn each_attr_name<F: FnMut(&LocalName)>(&self, mut visit: F) {
        self.element().attributes.iter().for_each(|(name, _)| visit(name));
    }
    fn get_attr(&self, name: &LocalName, _: &Namespace) -> Option<String> {
        self.element().attribute(name).map(str::to_owned)
    }
    fn match_element_lang(&self, _: Option<Option<AttrValue>>, range: &Lang) -> bool {
        self.dom.is_in(self.id, &NonTSPseudoClass::Lang(range.clone()))
    }
    fn synthesize_presentational_hints_for_legacy_attributes<V>(&self, _: VisitedHandlingMode, hints: &mut V)
    where
        V: Push<ApplicableDeclarationBlock>,
    {
        if let Some(block) = self.element().hints.clone() {
            let level = CascadeLevel::new(CascadeOrigin::PresHints);
            hints.push(ApplicableDeclarationBlock::from_declarations(block, level, LayerOrder::root()));
        }
    }

    fn state(&self) -> stylo_dom::ElementState { stylo_dom::ElementState::empty() }
    fn has_part_attr(&self) -> bool { false }
    fn exports_any_part(&self) -> bool { false }
    fn each_custom_state<F: FnMut(&AtomIdent)>(&self, _: F) {}
    fn shadow_root(&self) -> Option<Self> { None }
    fn containing_shadow(&self) -> Option<Self> { None }
    fn skip_item_display_fixup(&self) -> bool { false }
    fn query_container_size(&self, _: &Display) -> euclid::default::Size2D<Option<app_units::Au>> { Default::default() }
    fn animation_rule(&self, _: &SharedStyleContext) -> Option<Arc<Block>> { None }
    fn transition_rule(&self, _: &SharedStyleContext) -> Option<Arc<Block>> { None }
    fn may_have_animations(&self) -> bool { false }
    fn has_animations(&self, _: &SharedStyleContext) -> bool { false }
    fn has_css_animations(&self, _: &SharedStyleContext, _: Option<PseudoElement>) -> bool { false }
    fn has_css_transitions(&self, _: &SharedStyleContext, _: Option<PseudoElement>) -> bool { false }
    fn has_selector_flags(&self, _: ElementSelectorFlags) -> bool { false }
    fn relative_selector_search_direction(&self) -> ElementSelectorFlags { ElementSelectorFlags::empty() }
    fn has_dirty_descendants(&self) -> bool { false }
    fn has_snapshot(&self) -> bool { false }
    fn handled_snapshot(&self) -> bool { false }
    fn has_data(&self) -> bool { false }
    fn borrow_data(&self) -> Option<ElementDataRef<'_>> { None }
    fn mutate_data(&self) -> Option<ElementDataMut<'_>> { None }
    fn store_children_to_process(&self, _: isize) {}
    fn did_process_child(&self) -> isize { 0 }
    unsafe fn set_handled_snapshot(&self) {}
    unsafe fn set_dirty_descendants(&self) {}
    unsafe fn unset_dirty_descendants(&self) {}
    unsafe fn clear_data(&self) {}
    unsafe fn ensure_data(&self) -> ElementDataMut<'_> { unreachable!("only Stylo's traversal stores data") }
}
