//! One font file: its metrics, and the advances that it gives to text.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use harfrust::{Feature, ShapeOptions, ShaperData, ShaperInstance, Tag, UnicodeBuffer, Variation};
use parking_lot::Mutex;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::Metrics;
use skrifa::{FontRef, MetadataProvider};

use crate::recent::Recent;

/// An OpenType tag, with the value of that feature or the bits of the value of that axis.
pub type Setting = ([u8; 4], u32);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub features: Vec<Setting>,
    pub axes: Vec<Setting>,
}

pub struct Face {
    bytes: Cow<'static, [u8]>,
    shaper: ShaperData,
    /// In ems.
    pub metrics: Metrics,
    has_ascii: bool,
    pub is_variable: bool,
    shaped: Mutex<Recent<u128, Arc<[f32]>>>,
}

#[derive(Clone, Copy)]
pub enum Embedded {
    Sans,
    Serif,
    Mono,
}

macro_rules! family {
    ($name:literal) => { family!($name, "Regular", "Bold", "Italic", "BoldItalic") };
    ($name:literal, $($style:literal),*) => {
        [$(LazyLock::new(|| {
            let bytes = include_bytes!(concat!("../../fonts/Liberation", $name, "-", $style, ".ttf"));
            Face::new(Cow::Borrowed(bytes)).expect("an embedded font is sound")
        })),*]
    };
}

impl Face {
    pub fn embedded(family: Embedded, is_bold: bool, is_italic: bool) -> Arc<Self> {
        static FACES: [[LazyLock<Arc<Face>>; 4]; 3] = [family!("Sans"), family!("Serif"), family!("Mono")];
        FACES[family as usize][usize::from(is_bold) + 2 * usize::from(is_italic)].clone()
    }

    /// Nothing if the bytes are not a font.
    pub fn load(bytes: &[u8], hash: u64) -> Option<Arc<Self>> {
        static LOADED: LazyLock<Mutex<Recent<u64, Option<Arc<Face>>>>> =
            LazyLock::new(|| Mutex::new(Recent::new(16 << 20)));
        if let Some(known) = LOADED.lock().get(&hash) {
            return known;
        }
        let plain = match bytes.first_chunk() {
            Some(b"wOF2") => wuff::decompress_woff2(bytes).ok(),
            Some(b"wOFF") => wuff::decompress_woff1(bytes).ok(),
            _ => Some(bytes.to_vec()),
        };
        let face = plain.and_then(|bytes| Self::new(bytes.into()));
        LOADED.lock().insert(hash, face, bytes.len() + 256)
    }

    fn new(bytes: Cow<'static, [u8]>) -> Option<Arc<Self>> {
        let font = FontRef::from_index(&bytes, 0).ok()?;
        let mut metrics = font.metrics(Size::unscaled(), LocationRef::default());
        let scale = |value: &mut f32| {
            *value /= f32::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em.max(1))
        };
        [&mut metrics.ascent, &mut metrics.descent, &mut metrics.leading].into_iter().for_each(scale);
        [&mut metrics.x_height, &mut metrics.cap_height, &mut metrics.average_width]
            .into_iter()
            .flatten()
            .for_each(scale);
        metrics.bounds.iter_mut().flat_map(|it| [&mut it.x_min, &mut it.x_max]).for_each(scale);
        let characters = font.charmap();
        let has_ascii = (' '..='~').all(|it| characters.map(it).is_some());
        let (shaper, is_variable) = (ShaperData::new(&font), !font.axes().is_empty());
        Some(Arc::new(Self {
            bytes,
            shaper,
            metrics,
            has_ascii,
            is_variable,
            shaped: Mutex::new(Recent::new(1 << 20)),
        }))
    }

    fn font(&self) -> FontRef<'_> {
        FontRef::from_index(&self.bytes, 0).expect("it was read before")
    }

    pub fn has(&self, character: char) -> bool {
        character.is_ascii() && self.has_ascii || self.font().charmap().map(character).is_some()
    }

    /// The advance of each cluster, in ems, at the index of its first byte.
    pub fn shape(&self, text: &str, settings: &Settings) -> Arc<[f32]> {
        let seed = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, settings);
        let key = xxhash_rust::xxh3::xxh3_128_with_seed(text.as_bytes(), seed);
        if let Some(known) = self.shaped.lock().get(&key) {
            return known;
        }
        let font = self.font();
        let axes =
            settings.axes.iter().map(|(tag, bits)| Variation { tag: Tag::new(tag), value: f32::from_bits(*bits) });
        let instance = self.is_variable.then(|| ShaperInstance::from_variations(&font, axes));
        let features: Vec<_> =
            settings.features.iter().map(|(tag, value)| Feature::new(Tag::new(tag), *value, ..)).collect();
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.guess_segment_properties();
        let shaper = self.shaper.shaper(&font).instance(instance.as_ref()).build();
        let glyphs = shaper.shape(buffer, ShapeOptions::new().features(&features));
        let mut advances = vec![0.0; text.len()];
        for (glyph, position) in glyphs.glyph_infos().iter().zip(glyphs.glyph_positions()) {
            advances[glyph.cluster as usize] += position.x_advance as f32 / f32::from(self.metrics.units_per_em.max(1));
        }
        self.shaped.lock().insert(key, advances.into(), text.len() + 16)
    }
}
