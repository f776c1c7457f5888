//! What a session tells the layout engine about its document, and what it asks of it.
//!
//! Lengths are CSS pixels. Rectangles and points are relative to the viewport, after scrolling and transforms.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Names a node of one document. The document itself is 0. Ids index a table, so they are given out in order.
pub type NodeId = u32;

/// The changes since the last request, and one question. Answered with a `LayoutAnswer`.
#[derive(Debug, Deserialize, TS)]
pub struct LayoutRequest {
    /// Chosen by the worker. The first request that names a document opens it, empty, at 1280 by 800.
    pub document: u32,
    pub changes: Vec<Change>,
    pub question: Question,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    /// Makes an HTML element, with its local name and attributes.
    Element(NodeId, String, Vec<(String, String)>),
    /// Makes an element of the namespace that comes second.
    Foreign(NodeId, String, String, Vec<(String, String)>),
    /// Makes a text node, or sets the text of one.
    Text(NodeId, String),
    /// Sets or removes an attribute.
    Attribute(NodeId, String, Option<String>),
    /// Sets all of a node's children. Each is taken from where it was; those left out are kept, detached.
    Children(NodeId, Vec<NodeId>),
    State(NodeId, ElementState, bool),
    /// The live value of an `input` or `textarea`.
    Value(NodeId, String),
    /// How far an element, or for 0 the viewport, is scrolled. It is clamped when it is used.
    Scroll(NodeId, f32, f32),
    Viewport(f32, f32),
    /// What the `url` attributes of the document are relative to, and whether it lacks a doctype.
    Base {
        url: String,
        quirks: bool,
    },
    /// Gives a stylesheet's text a number, for all of this worker's documents. A number may be given again.
    Define(u32, String),
    /// Sets all the author's sheets, in cascade order.
    Sheets(Vec<Sheet>),
    /// What a URL holds: this many of the frame's raw bytes, which follow each other in order. Null if it fails to load.
    Resource(String, Option<u32>),
    /// Says that a URL cannot be had here, though a browser might load it. Answers that rest on it are refused.
    Unreachable(String),
}

/// What selectors can see of an element that its attributes do not say. Everything else is derived from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ElementState {
    /// Checkedness, or an option's selectedness. It follows the attribute until it is first set.
    Checked,
    Indeterminate,
    /// Set on the focused element alone, as `Hover` and `Active` are on theirs: ancestors follow.
    Focus,
    FocusVisible,
    Hover,
    Active,
    Target,
    /// A dialog that `showModal` opened. Like an open popover, it joins the top layer when this is set.
    Modal,
    PopoverOpen,
    /// A control that fails its constraints. Forms and fieldsets follow.
    Invalid,
    /// A control that the user has changed, for `:user-valid` and `:user-invalid`.
    Edited,
    /// A custom element that has been upgraded.
    Defined,
    /// It has a shadow root, whose content is not modelled.
    ShadowHost,
}

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
pub struct Sheet {
    /// A number that `Change::Define` gave.
    pub text: u32,
    /// What its `url()`s and `@import`s are relative to.
    pub url: String,
    /// The `media` attribute, or empty.
    pub media: String,
}

/// Each question names the field of `Finding` that answers it.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// `rect`: what `getBoundingClientRect` gives, or null for an element with no box.
    Box(NodeId),
    /// `rects`: what `getClientRects` gives. For a text node, a rectangle for each line.
    Rects(NodeId),
    /// `rects`: the box of each of these that has one, in one round trip. Others get an empty rectangle at the origin.
    Boxes(Vec<NodeId>),
    /// `number`, or `node` for the offset parent. They are asked one by one, because each rests on different things.
    Metric(NodeId, Metric),
    /// `texts`: the resolved values of these properties, as CSS spells them, for the element or its pseudo-element.
    Style(NodeId, Option<String>, Vec<String>),
    /// `texts`: the names of all longhand properties.
    Properties,
    /// `flag`: whether it is in the document with no `display: none` on it or above it, and `visibility: visible`.
    Visible(NodeId),
    /// `nodes`: the elements at a point, topmost first, as `elementsFromPoint` gives them.
    ElementsAt(f32, f32),
    /// `reach`: whether a user could click it, scrolling if need be. It scrolls nothing.
    Reach(NodeId),
    /// `overflow`: the outermost elements that run past the viewport's width, each with by how much.
    Overflow,
    /// `rect`: the part of the first that shows within the second (0 for the viewport) grown by these margins, clockwise
    /// from the top. Null if they do not even touch.
    Intersection(NodeId, NodeId, [f32; 4]),
    /// `scrolls`: the offsets that `scrollIntoView` would set, aligning in the block and then the inline direction.
    ScrollIntoView(NodeId, ScrollAlignment, ScrollAlignment),
    /// `flag`: whether a media query list matches.
    Media(String),
    /// `flag`: `CSS.supports` of a condition.
    Supports(String),
    /// `texts`: one SVG image of the page's boxes, with these elements marked. It is never refused.
    Picture(Vec<NodeId>),
}

/// The properties of the same names, rounded as browsers round them. On node 0, the scroll ones are the viewport's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Metric {
    OffsetParent,
    OffsetLeft,
    OffsetTop,
    OffsetWidth,
    OffsetHeight,
    ClientLeft,
    ClientTop,
    ClientWidth,
    ClientHeight,
    ScrollLeft,
    ScrollTop,
    ScrollWidth,
    ScrollHeight,
    /// With the three that follow, what a `ResizeObserver` reports: not rounded, not transformed, 0 for an inline box.
    ContentWidth,
    ContentHeight,
    BorderWidth,
    BorderHeight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ScrollAlignment {
    Start,
    Center,
    End,
    Nearest,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LayoutAnswer {
    Found(Finding),
    /// The changes were taken, but the answer needs these URLs. Ask again with a `Resource` or `Unreachable` for each.
    Needs(Vec<String>),
    NotModelled(NotModelled),
    /// The engine failed, and has closed the document. The next request must describe it from the start.
    Broken(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Finding {
    Rect(Option<Rect>),
    Rects(Vec<Rect>),
    Number(f32),
    Node(Option<NodeId>),
    Nodes(Vec<NodeId>),
    Texts(Vec<String>),
    Flag(bool),
    Reach(Reach),
    Overflow(Vec<(NodeId, f32)>),
    Scrolls(Vec<(NodeId, f32, f32)>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Reach {
    /// A click lands on it, or on something inside it or its label.
    Clear,
    /// It has no box, or an empty or invisible one. `by` hides it, and may be the element itself.
    Hidden { by: NodeId },
    /// A click lands on `by`.
    Covered { by: NodeId },
    /// No scrolling brings it into view: `by` clips it, or for 0 it is outside the viewport.
    Clipped { by: NodeId },
    /// It takes no pointer events: `by` has `pointer-events: none`, is `inert`, or is a modal dialog elsewhere.
    Inert { by: NodeId },
}

/// The answer rests on something that the engine does not model.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct NotModelled {
    pub node: NodeId,
    /// Such as `column-count`, or `font-family` for a glyph that no font has.
    pub property: String,
    /// Completes "greenroom does not model …".
    pub what: String,
}
