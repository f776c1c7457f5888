//! Container queries and their units, which this build of Stylo does not parse.
//!
//! `rewrite` lets their rules match everywhere, and gives each block a guard that holds its conditions. A block is then
//! kept, dropped or made uncertain by the verdicts on those, which the document takes from layout.

use std::sync::{Arc, LazyLock};

use greenroom_protocol::NodeId;
use rustc_hash::FxHashMap;
use style::Atom;
use style::properties::{PropertyDeclaration, PropertyDeclarationBlock, PropertyDeclarationId};
use style::values::computed::ContainerType;
use style_traits::ToCss;

use super::Style;
use super::declarations::mark_unknown;
use super::foreign::{GUARD, PREFIX, USES_UNITS};

/// Stands between the preludes of nested `@container` rules in a guard.
pub const NESTING: &str = "|";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ContainerQuery {
    pub container: NodeId,
    /// The condition as a media query, for a viewport as large as the container's content box.
    pub media: String,
}

pub const UNITS: [&str; 6] = ["cqw", "cqi", "cqh", "cqb", "cqmin", "cqmax"];

/// Each is nothing where it rests on what is not modelled.
#[derive(Clone, Default, PartialEq)]
pub struct Verdicts {
    pub queries: FxHashMap<ContainerQuery, Option<bool>>,
    /// For units: how long a container's content box is along an axis, where 0 is across.
    pub lengths: FxHashMap<(NodeId, usize), Option<f32>>,
}

/// The elements that could be an element's container, nearest first and ending with the root.
pub type Ancestors<'a> = &'a [(NodeId, Arc<Style>)];

static GUARD_NAME: LazyLock<Atom> = LazyLock::new(|| format!("{}{GUARD}", &PREFIX[2..]).into());
static UNITS_NAME: LazyLock<Atom> = LazyLock::new(|| format!("{}{USES_UNITS}", &PREFIX[2..]).into());

pub fn guard_of(block: &PropertyDeclarationBlock) -> Option<String> {
    match block.get(PropertyDeclarationId::Custom(&GUARD_NAME))?.0 {
        PropertyDeclaration::Custom(custom) => Some(custom.value.to_css_string()),
        _ => None,
    }
}

pub fn uses_units(block: &PropertyDeclarationBlock) -> bool {
    block.contains(PropertyDeclarationId::Custom(&UNITS_NAME))
}

/// Declarations of the custom properties that stand for the units. Where there is no container, they are the viewport's.
pub fn units(ancestors: Ancestors, verdicts: &mut Verdicts) -> Option<String> {
    let mut unit = |axis, kinds, otherwise: &str| match ancestors
        .iter()
        .find(|it| it.1.get_box().container_type.intersects(kinds))
    {
        Some((container, _)) => {
            verdicts.lengths.entry((*container, axis)).or_insert(Some(0.0)).map(|it| format!("{}px", it / 100.0))
        }
        None => Some(otherwise.to_owned()),
    };
    let (across, down) =
        (unit(0, ContainerType::SIZE | ContainerType::INLINE_SIZE, "1vw"), unit(1, ContainerType::SIZE, "1vh"));
    let (across, down) = (across?, down?);
    let values = [&across, &across, &down, &down, &format!("min({across},{down})"), &format!("max({across},{down})")];
    Some(UNITS.iter().zip(values).map(|(name, value)| format!("{PREFIX}{name}:{value};")).collect())
}

/// Declarations that say of each of the block's properties that its value is not known.
pub fn uncertain(block: &PropertyDeclarationBlock) -> String {
    let mut css = String::new();
    for name in block.declarations().iter().map(|it| it.id().name()) {
        let name = name.strip_prefix(PREFIX).unwrap_or(&name);
        if name != GUARD && name != USES_UNITS {
            mark_unknown(name, "query", &mut css);
            css.push(';');
        }
    }
    css
}

/// Whether all of a guard's conditions hold. A query that has no verdict yet is added to them, as false.
pub fn holds(guard: &str, ancestors: Ancestors, verdicts: &mut Verdicts) -> Option<bool> {
    let any = |list: &str| fold(list.split(',').map(|query| verdict(query.trim(), ancestors, verdicts)), true);
    fold(guard.split(NESTING).map(any), false)
}

/// `decisive` if any is, and otherwise unknown if any is.
fn fold(verdicts: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let all: Vec<_> = verdicts.collect();
    if all.contains(&Some(decisive)) { Some(decisive) } else { (!all.contains(&None)).then_some(!decisive) }
}

fn verdict(query: &str, ancestors: Ancestors, verdicts: &mut Verdicts) -> Option<bool> {
    let first = query.split([' ', '(']).next().unwrap_or_default();
    let name = if first.eq_ignore_ascii_case("not") { "" } else { first };
    let condition = query[name.len()..].to_lowercase().replace("inline-size", "width").replace("block-size", "height");
    if ["style(", "scroll-state(", "var("].iter().any(|function| query.contains(function)) {
        return None;
    }
    let needs_height = ["height", "aspect-ratio", "orientation"].iter().any(|it| condition.contains(it));
    let kinds = if needs_height { ContainerType::SIZE } else { ContainerType::SIZE | ContainerType::INLINE_SIZE };
    let is_named = |style: &Style| name.is_empty() || style.get_box().container_name.0.iter().any(|it| &*it.0 == name);
    if condition.is_empty() {
        return Some(ancestors.iter().any(|(_, style)| is_named(style)));
    }
    let found = ancestors.iter().find(|(_, style)| style.get_box().container_type.intersects(kinds) && is_named(style));
    let Some((container, style)) = found else { return Some(false) };
    let media = in_pixels(&condition, style.font_size(), ancestors.last()?.1.font_size())?;
    *verdicts.queries.entry(ContainerQuery { container: *container, media }).or_insert(Some(false))
}

/// A media query would take `em` and `rem` for 16 pixels. Nothing if there is any other relative unit.
fn in_pixels(condition: &str, em: f32, rem: f32) -> Option<String> {
    let is_boundary = |it: char| !it.is_ascii_alphanumeric() && it != '.';
    let convert = |piece: &str| {
        let (word, rest) = piece.split_at(piece.find(is_boundary).unwrap_or(piece.len()));
        let (number, unit) = word.split_at(word.find(|it: char| it.is_ascii_alphabetic()).unwrap_or(word.len()));
        match (number.parse::<f32>(), unit) {
            (Err(_), _) | (_, "" | "px") => Some(piece.to_owned()),
            (Ok(number), "em") => Some(format!("{}px{rest}", number * em)),
            (Ok(number), "rem") => Some(format!("{}px{rest}", number * rem)),
            _ => None,
        }
    };
    condition.split_inclusive(is_boundary).map(convert).collect()
}
