//! The font of one style: its vertical metrics, rounded as Chromium rounds them, and the widths of text set in it.

use std::sync::Arc;

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use style::computed_values::font_kerning::T as Kerning;
use style::computed_values::font_optical_sizing::T as OpticalSizing;
use style::properties::style_structs::Font as FontStyle;
use style::values::computed::{FontVariantLigatures, FontVariantNumeric, LineHeight};

use super::Fonts;
use super::face::{Face, Settings};
use super::families::{Candidate, Loaded};
use crate::flow::snap;

pub struct Font {
    candidates: Vec<Arc<Candidate>>,
    settings: Settings,
    pub size: f32,
    pub ascent: f32,
    pub descent: f32,
    pub x_height: f32,
    pub cap_height: f32,
    pub normal_line_height: f32,
    pub line_height: f32,
    /// The mean and the greatest width of a character, which size text fields.
    pub character_widths: (f32, f32),
    /// Whether another font stands in for one that could not be had.
    pub is_substitute: bool,
    pub has_normal_line_height: bool,
    width_scale: f32,
}

impl Font {
    /// Letters that are spaced apart form no ligatures.
    pub fn new(fonts: &Fonts, style: &FontStyle, size: f32, is_spaced: bool) -> Self {
        let candidates = fonts.candidates(style);
        let mut is_substitute = false;
        let usable = candidates.iter().filter(|it| it.covers(' ')).find_map(|candidate| match candidate.load() {
            Loaded::Face(face) => Some((candidate, face)),
            other => {
                is_substitute |= matches!(other, Loaded::Unreachable);
                None
            }
        });
        let (primary, face) = usable.expect("the last candidate is embedded");
        let (metrics, em) = (&face.metrics, size * primary.size_adjust);
        let natural = [metrics.ascent, -metrics.descent, metrics.leading];
        let [ascent, descent, gap] = [0, 1, 2].map(|at| (primary.overrides[at].unwrap_or(natural[at]) * em).round());
        let normal_line_height = ascent + descent + gap;
        let mut settings = Settings { features: features(style, is_spaced), axes: Vec::new() };
        if candidates.len() > 1 {
            let weight = style.font_weight.value().clamp(*primary.weights.start(), *primary.weights.end());
            settings.axes.push((*b"wght", weight.to_bits()));
            settings
                .axes
                .extend((style.font_optical_sizing == OpticalSizing::Auto).then_some((*b"opsz", size.to_bits())));
            settings
                .axes
                .extend(style.font_variation_settings.0.iter().map(|it| (it.tag.0.to_be_bytes(), it.value.to_bits())));
        }
        let mean = metrics.average_width.unwrap_or(0.5) * em;
        Self {
            settings,
            size,
            ascent,
            descent,
            x_height: metrics.x_height.unwrap_or(0.5) * em,
            cap_height: metrics.cap_height.unwrap_or(0.7) * em,
            normal_line_height,
            line_height: match style.line_height {
                LineHeight::Normal => normal_line_height,
                LineHeight::Number(factor) => snap(factor.0 * size),
                LineHeight::Length(length) => (length.0.px() * 64.0).round() / 64.0,
            },
            character_widths: (
                mean.max(mean.round()),
                metrics.bounds.map_or(mean, |it| ((it.x_max - it.x_min) * em).round()),
            ),
            is_substitute,
            has_normal_line_height: style.line_height == LineHeight::Normal,
            width_scale: 1.0,
            candidates,
        }
    }

    /// A font of the same size whose letters are this much wider and taller.
    pub fn scaled(mut self, factor: f32) -> Self {
        let (mean, greatest) = &mut self.character_widths;
        for length in
            [&mut self.width_scale, &mut self.ascent, &mut self.descent, &mut self.normal_line_height, mean, greatest]
        {
            *length *= factor;
        }
        if self.has_normal_line_height {
            self.line_height = self.normal_line_height;
        }
        self
    }

    /// How far a line of this height reaches above the baseline.
    pub fn above(&self, line_height: f32) -> f32 {
        self.ascent + ((line_height - self.ascent - self.descent) / 2.0).floor()
    }

    pub fn width_of(&self, text: &str) -> f32 {
        let mut advances = Vec::new();
        self.shape(text, 1.0, &mut advances);
        advances.iter().sum()
    }

    /// Appends an advance for each byte. A character that no face has is `unknown` ems wide; returns the first such.
    pub fn shape(&self, text: &str, unknown: f32, advances: &mut Vec<f32>) -> Option<char> {
        let (mut missing, mut rest) = (None, text);
        while let Some(first) = rest.chars().next() {
            let chosen = self.choose(first);
            let index = chosen.map(|(index, _)| index);
            let differs = |it: char| self.choose(it).map(|(index, _)| index) != index && !is_invisible(it);
            let is_plain = self.candidates.len() == 1 && rest.is_ascii();
            let end =
                if is_plain { None } else { rest[first.len_utf8()..].find(differs).map(|at| at + first.len_utf8()) };
            let run;
            (run, rest) = rest.split_at(end.unwrap_or(rest.len()));
            if let Some((index, face)) = chosen {
                let em = self.size * self.candidates[index].size_adjust * self.width_scale;
                advances.extend(face.shape(run, &self.settings).iter().map(|advance| advance * em));
                continue;
            }
            for character in run.chars() {
                missing = missing.or(Some(character).filter(|&it| !is_invisible(it)));
                advances.push(if is_invisible(character) { 0.0 } else { unknown * self.size });
                advances.extend((1..character.len_utf8()).map(|_| 0.0));
            }
        }
        missing
    }

    fn choose(&self, character: char) -> Option<(usize, &Arc<Face>)> {
        self.candidates.iter().enumerate().filter(|(_, it)| it.covers(character)).find_map(|(index, it)| {
            match it.load() {
                // The shaper makes a non-breaking hyphen and the narrow spaces from other glyphs.
                Loaded::Face(face) if face.has(character) || character == '\u{2011}' || character.is_whitespace() => {
                    Some((index, face))
                }
                _ => None,
            }
        })
    }
}

fn is_invisible(character: char) -> bool {
    !character.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}

fn features(style: &FontStyle, is_spaced: bool) -> Vec<([u8; 4], u32)> {
    let none = FontVariantLigatures::NONE | FontVariantLigatures::NO_COMMON_LIGATURES;
    let is_unjoined = is_spaced || style.font_variant_ligatures.intersects(none);
    let numerals = |kind| style.font_variant_numeric.contains(kind);
    let implied = [
        (is_unjoined, b"liga", 0),
        (is_unjoined, b"clig", 0),
        (is_spaced || style.font_variant_ligatures.contains(FontVariantLigatures::NONE), b"calt", 0),
        (style.font_kerning == Kerning::None, b"kern", 0),
        (numerals(FontVariantNumeric::TABULAR_NUMS), b"tnum", 1),
        (numerals(FontVariantNumeric::PROPORTIONAL_NUMS), b"pnum", 1),
        (numerals(FontVariantNumeric::OLDSTYLE_NUMS), b"onum", 1),
        (numerals(FontVariantNumeric::LINING_NUMS), b"lnum", 1),
        (numerals(FontVariantNumeric::DIAGONAL_FRACTIONS), b"frac", 1),
    ];
    let implied = implied.into_iter().filter(|it| it.0).map(|(_, tag, value)| (*tag, value));
    implied.chain(style.font_feature_settings.0.iter().map(|it| (it.tag.0.to_be_bytes(), it.value as u32))).collect()
}
