//! Which faces a `font-family` names: the app's own, or the embedded ones that stand for a system's.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use style::device::servo::FontMetricsProvider;
use style::font_face::{FontFaceRule, FontStyleRange, Source};
use style::font_metrics::FontMetrics;
use style::properties::style_structs::Font as FontStyle;
use style::stylist::Stylist;
use style::values::computed::font::{GenericFontFamily, SingleFontFamily};
use style::values::computed::{self, Length};
use style::values::specified::font::QueryFontMetricsFlags;
use url::Url;

use super::Font;
use super::face::{Embedded, Face};
use crate::css::LOCK;
use crate::resources::{Resource, Resources};

/// The `@font-face` rules of one document.
#[derive(Default)]
pub struct Fonts {
    rules: Vec<Arc<Candidate>>,
    /// Families that a stylesheet on another host defines.
    remote: Vec<String>,
}

/// A face that text may be set in. Its file is asked for only when some text needs it.
pub struct Candidate {
    family: String,
    pub weights: RangeInclusive<f32>,
    is_italic: bool,
    ranges: Vec<RangeInclusive<u32>>,
    pub size_adjust: f32,
    /// Ascent, descent and line gap, in ems.
    pub overrides: [Option<f32>; 3],
    sources: Vec<Source>,
    resources: Option<Arc<Resources>>,
    loaded: OnceLock<Loaded>,
}

pub enum Loaded {
    Face(Arc<Face>),
    Failed,
    Unreachable,
}

impl Candidate {
    fn plain(loaded: Loaded) -> Self {
        let (family, ranges, overrides, sources, resources) = Default::default();
        let (weights, loaded) = (1.0..=1000.0, loaded.into());
        Self { family, weights, is_italic: false, ranges, size_adjust: 1.0, overrides, sources, resources, loaded }
    }

    fn of_rule(rule: &FontFaceRule, resources: &Arc<Resources>) -> Option<Self> {
        let it = &rule.descriptors;
        let weights = it.font_weight.as_ref().and_then(|range| range.compute());
        let percentage = |css: String| css.strip_suffix('%').and_then(|it| it.parse::<f32>().ok()).map(|it| it / 100.0);
        let css = style_traits::ToCss::to_css_string;
        Some(Self {
            family: it.font_family.as_ref()?.name.to_lowercase(),
            weights: weights.map_or(400.0..=400.0, |range| range.0.value()..=range.1.value()),
            is_italic: it.font_style.as_ref().is_some_and(|style| match style {
                FontStyleRange::Italic => true,
                FontStyleRange::Oblique(least, _) => least.degrees().is_some_and(|angle| angle > 0.0),
            }),
            ranges: it.unicode_range.iter().flatten().map(|range| range.start..=range.end).collect(),
            size_adjust: it
                .size_adjust
                .as_ref()
                .and_then(|it| percentage(style_traits::ToCss::to_css_string(it)))
                .unwrap_or(1.0),
            overrides: [&it.ascent_override, &it.descent_override, &it.line_gap_override]
                .map(|it| percentage(css(it.as_ref()?))),
            sources: it.src.as_ref()?.0.clone(),
            resources: Some(resources.clone()),
            loaded: OnceLock::new(),
        })
    }

    pub fn covers(&self, character: char) -> bool {
        self.ranges.is_empty() || self.ranges.iter().any(|range| range.contains(&character.into()))
    }

    pub fn load(&self) -> &Loaded {
        self.loaded
            .get_or_init(|| self.sources.iter().find_map(|source| self.try_source(source)).unwrap_or(Loaded::Failed))
    }

    fn try_source(&self, source: &Source) -> Option<Loaded> {
        let (url, resources): (&Url, _) = match source {
            Source::Url(source) => (source.url.url()?, self.resources.as_ref()?),
            Source::Local(name) => {
                // Only fonts with the very metrics of an embedded one count as installed.
                let name = name.name.to_lowercase();
                let family = name.trim_end_matches(" italic").trim_end_matches(" bold");
                let family =
                    system_family(family).filter(|_| ["arial", "times new roman", "courier new"].contains(&family))?;
                return Some(Loaded::Face(Face::embedded(family, name.contains("bold"), name.contains("italic"))));
            }
        };
        match resources.get(url) {
            Resource::Loaded { bytes, hash } => Face::load(&bytes, hash).map(Loaded::Face),
            Resource::Unreachable => Some(Loaded::Unreachable),
            // Until it is known to be missing, the next source must not be asked for.
            Resource::Missing => resources.has_needs().then_some(Loaded::Failed),
        }
    }
}

fn system_family(name: &str) -> Option<Embedded> {
    Some(match name {
        "-apple-system" | "arial" | "arimo" | "blinkmacsystemfont" | "helvetica" | "helvetica neue"
        | "liberation sans" | "segoe ui" | "tahoma" | "trebuchet ms" | "ui-sans-serif" | "verdana" => Embedded::Sans,
        "cambria" | "georgia" | "liberation serif" | "times" | "times new roman" | "tinos" | "ui-serif" => {
            Embedded::Serif
        }
        "consolas" | "courier" | "courier new" | "cousine" | "liberation mono" | "menlo" | "monaco"
        | "sfmono-regular" | "ui-monospace" => Embedded::Mono,
        _ => return None,
    })
}

impl Fonts {
    pub fn new(stylist: &Stylist, remote: Vec<String>, resources: &Arc<Resources>) -> Self {
        let guard = LOCK.read();
        let rules = stylist.iter_extra_data_origins().flat_map(|(data, _)| data.font_faces.iter());
        let rules = rules.filter_map(|(rule, _)| Candidate::of_rule(rule.read_with(&guard), resources));
        Self { rules: rules.map(Arc::new).collect(), remote }
    }

    pub fn has_web_fonts(&self) -> bool {
        !self.rules.is_empty()
    }

    /// In order of preference. The last is always embedded.
    pub fn candidates(&self, style: &FontStyle) -> Vec<Arc<Candidate>> {
        let (weight, is_italic) = (style.font_weight.value(), style.font_style != computed::FontStyle::NORMAL);
        let embedded =
            |family| Arc::new(Candidate::plain(Loaded::Face(Face::embedded(family, weight > 500.0, is_italic))));
        let mut candidates = Vec::new();
        for family in style.font_family.families.iter() {
            let system = match family {
                SingleFontFamily::Generic(GenericFontFamily::Monospace) => Some(Embedded::Mono),
                SingleFontFamily::Generic(GenericFontFamily::SansSerif | GenericFontFamily::SystemUi) => {
                    Some(Embedded::Sans)
                }
                SingleFontFamily::Generic(_) => Some(Embedded::Serif),
                SingleFontFamily::FamilyName(family) => {
                    let (name, before) = (family.name.to_lowercase(), candidates.len());
                    candidates.extend(self.nearest(&name, weight, is_italic).cloned());
                    candidates
                        .extend(self.remote.contains(&name).then(|| Arc::new(Candidate::plain(Loaded::Unreachable))));
                    system_family(&name).filter(|_| candidates.len() == before)
                }
            };
            if let Some(family) = system {
                candidates.push(embedded(family));
                return candidates;
            }
        }
        candidates.push(embedded(Embedded::Serif));
        candidates
    }

    /// The rules of a family that best suit a weight and slant, as CSS matches them. Later rules come first.
    fn nearest<'a>(
        &'a self,
        family: &'a str,
        weight: f32,
        is_italic: bool,
    ) -> impl Iterator<Item = &'a Arc<Candidate>> {
        let distance = move |rule: &Candidate| {
            let offered = weight.clamp(*rule.weights.start(), *rule.weights.end());
            let rank = match weight {
                400.0..=500.0 if offered > 500.0 => 2,
                400.0.. => u8::from(offered < weight),
                _ => u8::from(offered > weight),
            };
            (rule.is_italic != is_italic, rank, (offered - weight).abs() as u32)
        };
        let rules = self.rules.iter().rev().filter(move |rule| rule.family == family);
        let best = rules.clone().map(|rule| distance(rule)).min();
        rules.filter(move |rule| Some(distance(rule)) == best)
    }
}

/// How Stylo measures units such as `ch`, with the fonts of whichever document it is styling.
#[derive(Clone, Default)]
pub struct FontsInUse(Arc<(Mutex<Arc<Fonts>>, AtomicBool)>);

impl FontsInUse {
    pub fn set(&self, fonts: Arc<Fonts>) {
        *self.0.0.lock() = fonts;
    }

    pub fn was_asked(&self) -> bool {
        self.0.1.load(Ordering::Relaxed)
    }
}

impl std::fmt::Debug for FontsInUse {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("FontsInUse")
    }
}

impl FontMetricsProvider for FontsInUse {
    fn query_font_metrics(&self, _: bool, style: &FontStyle, size: Length, _: QueryFontMetricsFlags) -> FontMetrics {
        self.0.1.store(true, Ordering::Relaxed);
        let font = Font::new(&self.0.0.lock(), style, size.px(), false);
        FontMetrics {
            x_height: Some(Length::new(font.x_height)),
            zero_advance_measure: Some(Length::new(font.width_of("0"))),
            cap_height: Some(Length::new(font.cap_height)),
            ascent: Length::new(font.ascent),
            ..FontMetrics::default()
        }
    }

    fn base_size_for_generic(&self, generic: GenericFontFamily) -> Length {
        Length::new(if generic == GenericFontFamily::Monospace { 13.0 } else { 16.0 })
    }
}
