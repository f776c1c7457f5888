//! The tree of boxes that a styled document generates.

mod build;
mod controls;
mod dates;
mod elements;
mod generated;
mod images;
mod shapes;
mod svg;
mod wrap;

use std::sync::Arc;

use greenroom_protocol::{NodeId, Rect};
use taffy::{Point, Size};

pub use build::Builder;
pub use images::chosen_source;
pub use shapes::Outline;

use crate::css::{Extent, Style};
use crate::doubt::{DoubtId, Doubts, Guess};
use crate::flow::{Edges, Memo, Sizing};
use crate::text::Font;

/// An index into `Tree::boxes`.
pub type BoxId = usize;

pub struct Tree {
    pub boxes: Vec<LayoutBox>,
    pub root: Option<BoxId>,
    pub body: Option<BoxId>,
    /// The box of each element and text node that has one.
    by_node: Vec<Option<BoxId>>,
    /// Without its gutter.
    pub viewport: Size<f32>,
    pub gutter: f32,
    pub is_quirky: bool,
    /// Whether the page starts at the right, which its body decides.
    pub is_rtl: bool,
    pub doubts: Doubts,
}

/// How a box lays out what is inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Flow,
    Flex,
    Grid,
    Table,
    Section,
    Row,
    Column,
    Inline,
    Text,
    Break,
    /// An image or a control, whose `natural` size is all that is known of its inside.
    Replaced,
    /// Part of an SVG picture.
    Shape,
}

/// How it takes part in the layout around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Block,
    Inline,
    Float,
    OutOfFlow,
    Legend,
    Caption,
    Cell,
    /// A table's section, row or column.
    TablePart,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// It is only as wide as its content, which it centres vertically.
    Button,
    /// It is only as wide as its content.
    Control,
    /// It has a marker outside it, and so is at least a line tall.
    ListItem,
}

/// The size of the content of an image or a control.
#[derive(Clone, Copy, Default)]
pub struct Natural {
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub ratio: Option<f32>,
    pub baseline: NaturalBaseline,
}

#[derive(Clone, Copy, Default)]
pub enum NaturalBaseline {
    #[default]
    MarginEdge,
    /// This far above the bottom of the border box.
    FromBottom(f32),
    /// That of its first line, except when it is itself on a line.
    FirstLine,
    /// That of a line of text, centred in the content box.
    Text,
}

pub struct LayoutBox {
    /// The element that made it, or whose text or pseudo-element it holds.
    pub element: NodeId,
    /// Whether it is that element's own box.
    pub is_principal: bool,
    pub kind: Kind,
    pub level: Level,
    pub role: Role,
    /// Whether it starts a formatting context whatever its style, as a `fieldset` does.
    pub is_isolated: bool,
    /// Whether it is an inline box with a block inside it.
    pub holds_block: bool,
    pub style: Arc<Style>,
    pub font: Arc<Font>,
    pub sizing: Sizing,
    pub natural: Natural,
    /// Whether the height of something in it could depend on its own.
    pub has_relative_heights: bool,
    pub text: String,
    /// The columns and rows that a cell spans.
    pub spans: (usize, usize),
    /// Its place in the top layer.
    pub top_layer: Option<usize>,
    /// Whether its `overflow` applies to it, and has not passed to the viewport.
    pub owns_overflow: bool,
    pub parent: Option<BoxId>,
    pub children: Vec<BoxId>,
    pub unknown: Option<Unknown>,
    /// Why the places of the inline boxes on its lines are not known, though the lines are.
    pub unknown_lines: Option<DoubtId>,

    /// Its border box, relative to that of the nearest box above it that `is_frame`.
    pub rect: Rect,
    /// For text and inline boxes, a rectangle for each line.
    pub fragments: Vec<Rect>,
    pub margin: Edges,
    pub padding: Edges,
    /// The size of its containing block, which percentages refer to.
    pub basis: Size<Option<f32>>,
    /// Whether it was laid out on its own, and not as part of its parent's flow.
    pub is_frame: bool,
    /// How far its content is moved to align it.
    pub shift: Point<f32>,
    pub memo: Memo,
}

#[derive(Clone, Copy)]
pub struct Unknown {
    pub extent: Extent,
    pub doubt: DoubtId,
    pub guess: Guess,
}

impl LayoutBox {
    pub fn is_fragmented(&self) -> bool {
        matches!(self.kind, Kind::Inline | Kind::Text | Kind::Break)
    }

    /// Its padding and border together.
    pub fn edges(&self) -> Edges {
        self.padding + self.sizing.border
    }

    pub fn can_clip(&self) -> bool {
        self.owns_overflow && matches!(self.kind, Kind::Flow | Kind::Flex | Kind::Grid | Kind::Replaced | Kind::Table)
    }

    pub fn is_scroll_container(&self) -> bool {
        self.can_clip()
            && !matches!(self.kind, Kind::Table | Kind::Replaced)
            && self.style.get_box().overflow_x.is_scrollable()
    }

    /// The guess for the size of what is inside it.
    pub fn guess_inside(&self) -> Guess {
        self.unknown
            .filter(|it| matches!(it.extent, Extent::Columns | Extent::Contents))
            .map_or(Guess::Plain, |it| it.guess)
    }
}

impl Tree {
    pub fn box_of(&self, node: NodeId) -> Option<BoxId> {
        *self.by_node.get(node as usize)?
    }

    /// The box itself comes first.
    pub fn ancestors(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn children_where(&self, id: BoxId, test: impl Fn(&LayoutBox) -> bool) -> Vec<BoxId> {
        self[id].children.iter().copied().filter(|&child| test(&self[child])).collect()
    }
}

impl std::ops::Index<BoxId> for Tree {
    type Output = LayoutBox;

    fn index(&self, id: BoxId) -> &LayoutBox {
        &self.boxes[id]
    }
}

impl std::ops::IndexMut<BoxId> for Tree {
    fn index_mut(&mut self, id: BoxId) -> &mut LayoutBox {
        &mut self.boxes[id]
    }
}
