//! The properties that size a box, and what they come to in a containing block. Sizes are of the border box.

use style::computed_values::box_sizing::T as BoxSizing;
use style::properties::ComputedValues;
use style::values::computed::{self, MaxSize};
use stylo_taffy::convert;
use taffy::{Dimension, LengthPercentage, LengthPercentageAuto, MaybeResolve, Rect, Size};

pub type Edges = Rect<f32>;

/// Rounds towards zero to a 64th of a pixel in 32 bits, as Chromium stores lengths.
/// Three thirds of a row then always fit in it.
pub fn snap(length: f32) -> f32 {
    (length * 64.0) as i32 as f32 / 64.0
}

/// Nothing for a keyword, or for a percentage of what is not known.
pub fn resolve(length: impl Into<Dimension>, basis: Option<f32>) -> Option<f32> {
    length.into().maybe_resolve(basis, convert::resolve_calc_value).map(snap)
}

pub fn is_percentage(length: Dimension) -> bool {
    resolve(length, None).is_none() && resolve(length, Some(0.0)).is_some()
}

/// A `calc()` in it points into the style that it came from, which every box keeps.
#[derive(Clone, Copy)]
pub struct Sizing {
    pub size: Size<Dimension>,
    pub min: Size<Dimension>,
    pub max: Size<Dimension>,
    pub margin: Rect<LengthPercentageAuto>,
    pub padding: Rect<LengthPercentage>,
    pub border: Edges,
    pub is_border_box: bool,
    pub ratio: Option<f32>,
    /// Whether a natural ratio comes before `ratio`.
    pub prefers_natural_ratio: bool,
}

/// The narrowest that content can be, and how wide it is if no line wraps.
#[derive(Clone, Copy, Default)]
pub struct Widths {
    pub min: f32,
    pub max: f32,
}

impl Widths {
    pub fn both(width: f32) -> Self {
        Self { min: width, max: width }
    }

    pub fn plus(self, width: f32) -> Self {
        Self { min: self.min + width, max: self.max + width }
    }

    pub fn at_least(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.max(other.max) }
    }

    pub fn fit(self, available: f32) -> f32 {
        available.min(self.max).max(self.min)
    }
}

#[derive(Clone, Copy)]
pub struct Heights {
    pub preferred: Option<f32>,
    pub min: f32,
    pub max: f32,
}

impl Heights {
    pub fn clamp(self, height: f32) -> f32 {
        height.min(self.max).max(self.min)
    }

    pub fn definite(self) -> Option<f32> {
        self.preferred.map(|height| self.clamp(height))
    }
}

impl Sizing {
    pub fn of(style: &ComputedValues) -> Self {
        let (position, margin, padding, border) =
            (style.get_position(), style.get_margin(), style.get_padding(), style.get_border());
        let max = |size: &MaxSize| match size {
            MaxSize::LengthPercentage(length) => convert::length_percentage(&length.0).into(),
            MaxSize::MinContent => Dimension::min_content(),
            MaxSize::MaxContent => Dimension::max_content(),
            MaxSize::FitContent => Dimension::fit_content(),
            MaxSize::Stretch | MaxSize::WebkitFillAvailable => Dimension::stretch(),
            _ => Dimension::auto(),
        };
        let sizes = |width: &computed::Size, height| Size { width, height }.map(convert::dimension);
        let borders = Rect {
            left: (&border.border_left_width, border.border_left_style),
            right: (&border.border_right_width, border.border_right_style),
            top: (&border.border_top_width, border.border_top_style),
            bottom: (&border.border_bottom_width, border.border_bottom_style),
        };
        Self {
            size: sizes(&position.width, &position.height),
            min: sizes(&position.min_width, &position.min_height),
            max: Size { width: &position.max_width, height: &position.max_height }.map(max),
            margin: Rect {
                left: &margin.margin_left,
                right: &margin.margin_right,
                top: &margin.margin_top,
                bottom: &margin.margin_bottom,
            }
            .map(convert::margin),
            padding: Rect {
                left: &padding.padding_left,
                right: &padding.padding_right,
                top: &padding.padding_top,
                bottom: &padding.padding_bottom,
            }
            .map(|it| convert::length_percentage(&it.0)),
            border: borders.map(|(width, style)| resolve(convert::border(width, style), None).unwrap_or_default()),
            is_border_box: position.box_sizing == BoxSizing::BorderBox,
            ratio: convert::aspect_ratio(position.aspect_ratio),
            prefers_natural_ratio: position.aspect_ratio.auto,
        }
    }

    /// Takes room for scrollbars from the content box. It counts as a border from then on.
    pub fn reserve(&mut self, gutter: Edges) {
        self.border = self.border + gutter;
        for width in [&mut self.size.width, &mut self.min.width, &mut self.max.width] {
            if let Some(length) = resolve(*width, None).filter(|_| !self.is_border_box) {
                *width = Dimension::length((length - gutter.horizontal_axis_sum()).max(0.0));
            }
        }
    }

    /// With `auto` as 0.
    pub fn margins(&self, basis: Option<f32>) -> Edges {
        self.margin.map(|side| resolve(side, basis.or(Some(0.0))).unwrap_or_default())
    }

    pub fn paddings(&self, basis: Option<f32>) -> Edges {
        self.padding.map(|side| resolve(side, basis.or(Some(0.0))).unwrap_or_default())
    }

    pub fn edges(&self, basis: Option<f32>) -> Edges {
        self.paddings(basis) + self.border
    }

    /// The size that one of its properties gives, where padding and border come to `edges`.
    pub fn outer(&self, length: Dimension, basis: Option<f32>, edges: f32) -> Option<f32> {
        resolve(length, basis).map(|size| if self.is_border_box { size.max(edges) } else { size + edges })
    }

    pub fn heights(&self, basis: Size<Option<f32>>) -> Heights {
        let edges = self.edges(basis.width).vertical_axis_sum();
        let height = |length: Dimension| match length.is_stretch() {
            true => basis.height.map(|all| (all - self.margins(basis.width).vertical_axis_sum()).max(edges)),
            false => self.outer(length, basis.height, edges),
        };
        Heights {
            preferred: height(self.size.height),
            min: height(self.min.height).unwrap_or(edges),
            max: height(self.max.height).unwrap_or(f32::INFINITY),
        }
    }
}
