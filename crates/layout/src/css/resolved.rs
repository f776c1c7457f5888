//! Computed values as text, for the properties that need no layout.

use style::properties::{LonghandId, NonCustomPropertyId, PropertyDeclarationId, PropertyId, ShorthandId};
use style::values::resolved;

use super::foreign::PROPERTIES;
use super::{LOCK, Style};

pub fn property_names() -> Vec<String> {
    std::sync::LazyLock::force(&LOCK);
    let own = NonCustomPropertyId::iter().filter(|id| id.to_property_id().enabled_for_all_content());
    let names = own.filter_map(|id| id.as_longhand()).map(|id| id.name()).chain(PROPERTIES.iter().map(|it| it.name));
    let mut names: Vec<_> = names.filter(|name| !name.starts_with("-moz-")).map(str::to_owned).collect();
    names.sort_unstable();
    names
}

/// The physical longhands that a property stands for. A name that Stylo does not know stands for itself.
pub fn longhands_of<'a>(name: &'a str, style: &Style) -> Vec<&'a str> {
    let physical = |id: LonghandId| id.to_physical(style.writing_mode).name();
    match PropertyId::parse_enabled_for_all_content(name).as_ref().map(PropertyId::as_shorthand) {
        Ok(Ok(shorthand)) => shorthand.longhands().map(physical).collect(),
        Ok(Err(PropertyDeclarationId::Longhand(id))) => vec![physical(id)],
        _ => vec![name],
    }
}

/// Chromium keeps the alpha of an `rgba()` in 8 bits, and prints the shortest decimal that gives those.
fn with_coarse_alphas(text: &str) -> String {
    let coarse = |piece: &str| {
        let (before, alpha) = piece.strip_suffix(')')?.rsplit_once(", ").filter(|it| it.0.contains("rgba("))?;
        let byte = (alpha.parse::<f64>().ok()? * 255.0).round();
        let [short, long] = [100.0, 1000.0].map(|scale| (byte / 255.0 * scale).round() / scale);
        Some(format!("{before}, {})", if (short * 255.0).round() == byte { short } else { long }))
    };
    text.split_inclusive(')').map(|piece| coarse(piece).unwrap_or_else(|| piece.into())).collect()
}

impl Style {
    /// Empty for a name that is no property.
    pub fn text_of(&self, name: &str) -> String {
        let text = self.as_stylo_spells(name);
        if name.starts_with("--") { text } else { with_coarse_alphas(&text) }
    }

    fn as_stylo_spells(&self, name: &str) -> String {
        match (name, PropertyId::parse_enabled_for_all_content(name)) {
            ("display", _) if self.is_legacy_box() && self.line_clamp().is_none() => "-webkit-box".into(),
            ("text-align", _) => self.longhand(LonghandId::TextAlign).replace("-moz-", "-webkit-"),
            ("min-width" | "min-height", Ok(id))
                if !self.is_item && id.longhand_id().is_some_and(|id| self.longhand(id) == "auto") =>
            {
                "0px".into()
            }
            ("text-wrap", _) if self.balances => self.text_of("text-wrap-style"),
            ("text-wrap", _) => self.text_of("text-wrap-mode"),
            ("word-spacing" | "letter-spacing", Ok(id))
                if id.longhand_id().is_some_and(|id| self.longhand(id) == "0px") =>
            {
                if name == "word-spacing" { "0px" } else { "normal" }.into()
            }
            ("border" | "border-top" | "border-right" | "border-bottom" | "border-left", _) => {
                self.in_full(name, ["width", "style", "color"])
            }
            ("outline", _) => self.in_full(name, ["color", "style", "width"]),
            ("list-style", _) => self.in_full(name, ["position", "image", "type"]),
            ("flex", _) => self.in_full(name, ["grow", "shrink", "basis"]),
            ("flex-flow", _) => self.in_full("flex", ["direction", "wrap"]),
            ("background", _) if self.get_background().background_image.0.len() == 1 => {
                let before = self.in_full(name, ["color", "image", "repeat", "attachment", "position"]);
                format!("{before} / {}", self.in_full(name, ["size", "origin", "clip"]))
            }
            (_, Ok(id)) => match id.as_shorthand() {
                Ok(shorthand) => self.shorthand(shorthand),
                Err(id) => self.computed_value_to_string(id),
            },
            (_, Err(())) => {
                let known = PROPERTIES.iter().find(|it| it.name == name);
                known.map(|it| self.inherited_foreign(name).unwrap_or_else(|| it.initial.into())).unwrap_or_default()
            }
        }
    }

    fn longhand(&self, id: LonghandId) -> String {
        self.computed_value_to_string(PropertyDeclarationId::Longhand(id))
    }

    /// Chromium spells these shorthands with all their parts, where Stylo leaves out the initial ones.
    fn in_full<const N: usize>(&self, name: &str, parts: [&str; N]) -> String {
        let texts = parts.map(|part| self.text_of(&format!("{name}-{part}")));
        let sides_differ = name == "border"
            && ["right", "bottom", "left"]
                .iter()
                .any(|side| self.text_of(&format!("border-{side}")) != self.text_of("border-top"));
        if sides_differ { String::new() } else { texts.join(" ") }
    }

    fn shorthand(&self, id: ShorthandId) -> String {
        let declaration = |longhand| {
            let for_property = PropertyId::NonCustom(id.into());
            let mut context = resolved::Context { style: self, for_property, current_longhand: Some(longhand) };
            self.computed_or_resolved_declaration(longhand, Some(&mut context))
        };
        let (declarations, mut text): (Vec<_>, _) = (id.longhands().map(declaration).collect(), String::new());
        let written = id.longhands_to_css(&declarations.iter().collect::<Vec<_>>(), &mut text);
        written.map(|()| text).unwrap_or_default()
    }
}
