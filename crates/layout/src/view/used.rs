//! The properties for which `getComputedStyle` gives what layout made of them.

use style::computed_values::position::T as Position;
use style::values::specified::box_::DisplayInside;
use style_traits::ToCss;
use taffy::Dimension;

use super::transform::{matrix_of, origin_of};
use super::{Scene, shrink};
use crate::boxes::{BoxId, Kind, Level};
use crate::css::Style;
use crate::flow::{Edges, resolve};

fn side<T>(name: &str, sides: taffy::Rect<T>) -> Option<T> {
    match name.rsplit('-').next()? {
        "left" => Some(sides.left),
        "right" => Some(sides.right),
        "top" => Some(sides.top),
        "bottom" => Some(sides.bottom),
        _ => None,
    }
}

/// Whether this longhand's value needs layout.
pub fn is_used_value(name: &str, style: &Style) -> bool {
    let is_relative = |length: Dimension| resolve(length, None).is_none();
    match name {
        "width" | "height" | "transform-origin" | "perspective-origin" => true,
        "top" | "right" | "bottom" | "left" => !matches!(style.clone_position(), Position::Static | Position::Sticky),
        "transform" => !style.get_box().transform.0.is_empty(),
        "grid-template-columns" | "grid-template-rows" => style.clone_display().inside() == DisplayInside::Grid,
        _ if name.starts_with("margin-") => side(name, style.sizing.margin).is_some_and(|it| is_relative(it.into())),
        _ if name.starts_with("padding-") => side(name, style.sizing.padding).is_some_and(|it| is_relative(it.into())),
        _ => false,
    }
}

fn number(value: impl Into<f64>) -> String {
    (value.into() as f32 + 0.0).to_css_string()
}

impl Scene<'_> {
    /// Nothing where the computed value stands.
    pub fn used_value(self, id: BoxId, name: &str) -> Option<String> {
        let (page, it) = (self.page, &self.tree()[id]);
        let area = if it.is_fragmented() { kurbo::Rect::ZERO } else { page[id].area };
        let sized = if it.sizing.is_border_box { area } else { shrink(area, it.edges()) };
        let pixels = match name {
            _ if !is_used_value(name, &it.style) || it.kind == Kind::Shape => return None,
            "width" | "height" if it.is_fragmented() => return None,
            "width" => sized.width(),
            "height" => sized.height(),
            "transform-origin" => {
                return Some(format!(
                    "{}px {}px",
                    number(origin_of(&it.style, area).x),
                    number(origin_of(&it.style, area).y)
                ));
            }
            "perspective-origin" => {
                let origin = &it.style.get_box().perspective_origin;
                let [x, y] = [(&origin.horizontal, area.width()), (&origin.vertical, area.height())]
                    .map(|(at, size)| super::transform::along(at, size));
                return Some(format!("{}px {}px", number(x), number(y)));
            }
            "transform" => {
                let matrix = matrix_of(&it.style, area);
                let tidy = |value: f32| number(if value.abs() < 1e-6 { 0.0 } else { value });
                return Some(match matrix.is_2d() {
                    true => format!("matrix({})", matrix.to_2d().to_array().map(tidy).join(", ")),
                    false => format!("matrix3d({})", matrix.to_array().map(tidy).join(", ")),
                });
            }
            "grid-template-columns" => return Some(it.memo.grid.as_ref()?.grid_template_columns(1.0)),
            "grid-template-rows" => return Some(it.memo.grid.as_ref()?.grid_template_rows(1.0)),
            _ if name.starts_with("margin-") => side(name, it.margin)?.into(),
            _ if name.starts_with("padding-") => side(name, it.padding)?.into(),
            _ if it.level == Level::OutOfFlow => {
                let (outer, own) =
                    (page.containing_block(id, page[id].container), shrink(area, it.margin.map(|side| -side)));
                side(
                    name,
                    taffy::Rect {
                        left: own.x0 - outer.x0,
                        right: outer.x1 - own.x1,
                        top: own.y0 - outer.y0,
                        bottom: outer.y1 - own.y1,
                    },
                )?
            }
            _ => {
                let (x, y) = (it.relative_offset().x as f32, it.relative_offset().y as f32);
                side(name, Edges { left: x, right: -x, top: y, bottom: -y })?.into()
            }
        };
        Some(format!("{}px", number(pixels)))
    }
}
