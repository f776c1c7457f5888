//! CSS transforms, flattened onto the page.

use euclid::default::{Point2D, Rect as EuclidRect, Size2D, Transform3D};
use kurbo::{Affine, Rect, Vec2};
use style::properties::ComputedValues;
use style::values::computed::{Length, Rotate, Scale, Translate};

use crate::boxes::{Kind, LayoutBox};
use crate::doubt::Guess;

pub fn is_transformed(style: &ComputedValues) -> bool {
    let it = style.get_box();
    !it.transform.0.is_empty()
        || it.translate != Translate::None
        || it.rotate != Rotate::None
        || it.scale != Scale::None
}

/// That of the `transform` property alone.
pub fn matrix_of(style: &ComputedValues, area: Rect) -> Transform3D<f32> {
    let size = Size2D::new(Length::new(area.width() as f32), Length::new(area.height() as f32));
    let reference = EuclidRect::new(Point2D::new(Length::new(0.0), Length::new(0.0)), size);
    style.get_box().transform.to_transform_3d_matrix(Some(&reference)).map_or(Transform3D::identity(), |it| it.0)
}

pub fn origin_of(style: &ComputedValues, area: Rect) -> Vec2 {
    let origin = &style.get_box().transform_origin;
    Vec2::new(along(&origin.horizontal, area.width()), along(&origin.vertical, area.height()))
}

pub fn along(length: &style::values::computed::LengthPercentage, basis: f64) -> f64 {
    length.resolve(Length::new(basis as f32)).px().into()
}

/// For a box that never stops moving, the guesses are the keyframes that take it least and furthest to the right.
pub fn transform_of(it: &LayoutBox, area: Rect) -> Option<Affine> {
    if it.is_fragmented() || it.kind == Kind::Shape {
        return None;
    }
    let frames = it.style.frames.iter().map(|frame| affine(frame, area));
    let by_reach = |a: &Affine, b: &Affine| a.transform_rect_bbox(area).x1.total_cmp(&b.transform_rect_bbox(area).x1);
    let guessed = match it.unknown.map(|it| it.guess) {
        Some(Guess::Least) => frames.min_by(by_reach),
        Some(Guess::Most) => frames.max_by(by_reach),
        _ => None,
    };
    guessed.or_else(|| is_transformed(&it.style).then(|| affine(&it.style, area)))
}

fn affine(style: &ComputedValues, area: Rect) -> Affine {
    let (it, mut matrix) = (style.get_box(), matrix_of(style, area));
    if let Scale::Scale(x, y, z) = it.scale {
        matrix = matrix.then_scale(x, y, z);
    }
    let turn = match &it.rotate {
        Rotate::None => None,
        Rotate::Rotate(angle) => Some((euclid::default::Vector3D::new(0.0, 0.0, 1.0), angle)),
        Rotate::Rotate3D(x, y, z, angle) => {
            euclid::default::Vector3D::new(*x, *y, *z).try_normalize().map(|axis| (axis, angle))
        }
    };
    if let Some((axis, angle)) = turn {
        matrix = matrix.then_rotate(axis.x, axis.y, axis.z, euclid::Angle::radians(angle.radians()));
    }
    let moved = match &it.translate {
        Translate::None => Vec2::ZERO,
        Translate::Translate(x, y, _) => Vec2::new(along(x, area.width()), along(y, area.height())),
    };
    let origin = area.origin().to_vec2() + origin_of(style, area);
    let flat = Affine::new([matrix.m11, matrix.m12, matrix.m21, matrix.m22, matrix.m41, matrix.m42].map(f64::from));
    Affine::translate(origin + moved) * flat * Affine::translate(-origin)
}
