//! The natural sizes of images and other embedded content.

use greenroom_protocol::NodeId;
use style::device::Device;
use taffy::Size;
use url::Url;

use super::svg::size_of_file;
use super::{BoxId, Builder, Kind, Level, Natural};
use crate::css::matches_media;
use crate::dom::{Dom, Element, number_in};
use crate::doubt::{Guess, huge, spread};
use crate::resources::Resource;

impl Natural {
    pub(super) fn sized(width: f32, height: f32) -> Self {
        Self { width: Some(width), height: Some(height), ..Self::default() }
    }

    pub(super) fn with_ratio(width: f32, height: f32) -> Self {
        Self { ratio: (width > 0.0 && height > 0.0).then(|| width / height), ..Self::sized(width, height) }
    }

    fn scaled(self, factor: f32) -> Self {
        Self { width: self.width.map(|it| it * factor), height: self.height.map(|it| it * factor), ..self }
    }
}

/// What Chromium shows for an image that did not load.
const ICON: f32 = 16.0;
/// Those that Chromium decodes.
const FORMATS: [&str; 10] = ["apng", "avif", "bmp", "gif", "jpeg", "jpg", "png", "svg+xml", "webp", "x-icon"];

impl Builder<'_> {
    /// Whether the element is embedded content, whose box is then complete.
    pub(super) fn image(&mut self, id: BoxId, element: &Element) -> bool {
        let node = self.tree[id].element;
        let natural = match element.tag() {
            _ if element.is_svg() => self.svg(id, element),
            _ if element.tag() == "img" || element.input_type() == "image" => {
                let Some(natural) = self.chosen_picture(id, element) else {
                    self.broken_image(id, element);
                    return true;
                };
                natural
            }
            "canvas" => {
                let side = |name, default| element.attribute(name).and_then(number_in).unwrap_or(default);
                Natural::with_ratio(side("width", 300.0), side("height", 150.0))
            }
            "video"
                if element.has("src") || element.has("poster") || self.dom.child_named(node, "source").is_some() =>
            {
                self.unknown_picture(node, "src", "the size of a video")
            }
            "audio" | "embed" | "iframe" | "object" | "video" => Natural::default(),
            _ => return false,
        };
        self.replace(id, natural);
        true
    }

    pub(super) fn replace(&mut self, id: BoxId, natural: Natural) {
        let it = &mut self.tree[id];
        (it.kind, it.natural) = (Kind::Replaced, natural);
        if matches!(it.level, Level::Caption | Level::Cell | Level::TablePart) {
            it.level = Level::Inline;
        }
    }

    fn chosen_picture(&mut self, id: BoxId, image: &Element) -> Option<Natural> {
        let node = self.tree[id].element;
        let source = chosen_source(self.dom, node, self.styles.cascade.stylist.device()).unwrap_or(image);
        let mut offers = offers(source.attribute("srcset").unwrap_or_default());
        let slot = offers.iter().any(|it| it.1.ends_with('w')).then(|| self.slot_width(source));
        if slot.is_none() {
            offers.extend(source.attribute("src").filter(|it| !it.trim().is_empty()).map(|src| (src, "1x")));
        }
        let width = slot.map(|known| known.unwrap_or(self.tree.viewport.width));
        let density = |descriptor: &str| number_in(descriptor).unwrap_or(1.0) / width.unwrap_or(1.0);
        // The least dense that is sharp on this screen, or else the densest.
        let rank = |density: f32| if density >= 1.0 { density } else { 1e6 - density };
        let (address, descriptor) =
            offers.into_iter().min_by(|a, b| rank(density(a.1)).total_cmp(&rank(density(b.1))))?;
        let natural = self.picture(node, &self.base.join(address).ok()?, "src")?;
        let guess = (slot == Some(None)).then(|| self.tree.doubts.raise(node, "sizes", "this form of `sizes`").1);
        Some(match guess {
            Some(Guess::Least) => natural.scaled(0.0),
            Some(Guess::Most) => natural.scaled(10.0 * spread(node)),
            _ => natural.scaled(1.0 / density(descriptor).max(f32::EPSILON)),
        })
    }

    /// The width that `sizes` gives, if it is a plain length.
    fn slot_width(&self, source: &Element) -> Option<f32> {
        let device = self.styles.cascade.stylist.device();
        let entries =
            source.attribute("sizes").unwrap_or_default().split(',').map(str::trim).filter(|it| !it.is_empty());
        for (media, length) in entries.map(|entry| entry.rsplit_once(' ').unwrap_or(("", entry))) {
            let units = [("px", 1.0), ("rem", 16.0), ("em", 16.0), ("vw", self.tree.viewport.width / 100.0)];
            let width =
                units.iter().find_map(|(unit, size)| Some(length.strip_suffix(unit)?.parse::<f32>().ok()? * size))?;
            if matches_media(media, device) {
                return Some(width);
            }
        }
        Some(self.tree.viewport.width)
    }

    /// Nothing if it does not load.
    pub(super) fn picture(&mut self, node: NodeId, url: &Url, property: &str) -> Option<Natural> {
        match self.resources.get(url) {
            Resource::Missing => None,
            Resource::Unreachable => {
                Some(self.unknown_picture(node, property, "the size of an image from another host"))
            }
            Resource::Loaded { bytes, .. } => {
                let Ok(size) = imagesize::blob_size(&bytes) else { return size_of_file(&bytes) };
                let (width, height) = (size.width as f32, size.height as f32);
                Some(if is_on_its_side(&bytes) == Some(true) {
                    Natural::with_ratio(height, width)
                } else {
                    Natural::with_ratio(width, height)
                })
            }
        }
    }

    fn unknown_picture(&mut self, node: NodeId, property: &str, what: &str) -> Natural {
        match self.tree.doubts.raise(node, property, what).1 {
            Guess::Plain => Natural::default(),
            Guess::Least => Natural::with_ratio(4.0 * spread(node), 1.0),
            Guess::Most => Natural::with_ratio(huge(node), 2.0 * huge(node + 1)),
        }
    }

    /// It becomes an icon and its text, in a box that is laid out like any other.
    fn broken_image(&mut self, id: BoxId, element: &Element) {
        let (text, it) = (element.attribute("alt"), &mut self.tree[id]);
        let is_sized = !it.sizing.size.width.is_auto() && !it.sizing.size.height.is_auto();
        if text == Some("") || text.is_none() && (is_sized || !element.has("src")) {
            return self.replace(id, Natural::sized(0.0, 0.0));
        }
        if it.kind == Kind::Inline {
            (it.sizing.size, it.sizing.ratio) = (Size::auto(), None);
        }
        (it.kind, it.is_isolated) = (Kind::Flow, true);
        let node = it.element;
        let style = self.styles.anonymous(self.dom, node, &self.tree[id].style);
        let icon = self.add(node, &style, Kind::Replaced, Level::Float);
        self.tree[icon].natural = Natural::sized(ICON, ICON);
        let text = self.text(node, &style, text.unwrap_or_default().into());
        self.adopt(id, vec![icon, text]);
    }
}

/// The first `source` before an image in a `picture` that suits the device.
pub fn chosen_source<'d>(dom: &'d Dom, image: NodeId, device: &Device) -> Option<&'d Element> {
    let picture = dom.node(image).parent.filter(|&parent| dom.tag(image) == "img" && dom.tag(parent) == "picture")?;
    let is_decoded = |kind: &str| kind.is_empty() || FORMATS.iter().any(|it| kind.strip_prefix("image/") == Some(*it));
    let applies = |it: &&Element| {
        it.has("srcset")
            && is_decoded(&it.attribute("type").unwrap_or_default().trim().to_ascii_lowercase())
            && matches_media(it.attribute("media").unwrap_or_default(), device)
    };
    dom.elements_in(picture).take_while(|it| it.0 != image).map(|it| it.1).find(applies)
}

/// The URLs of a `srcset`, with their descriptors.
fn offers(mut srcset: &str) -> Vec<(&str, &str)> {
    let mut all = Vec::new();
    loop {
        srcset = srcset.trim_start_matches(|it: char| it == ',' || it.is_ascii_whitespace());
        let (address, rest) = srcset.split_once(|it: char| it.is_ascii_whitespace()).unwrap_or((srcset, ""));
        if address.is_empty() {
            return all;
        }
        let descriptor;
        (descriptor, srcset) =
            if address.ends_with(',') { ("", rest) } else { rest.split_once(',').unwrap_or((rest, "")) };
        all.push((address.trim_end_matches(','), descriptor.trim()));
    }
}

/// Whether a JPEG's Exif data turns it by a quarter, as a phone's photographs often are.
fn is_on_its_side(bytes: &[u8]) -> Option<bool> {
    const ORIENTATION: usize = 0x112;
    let start = bytes.strip_prefix(b"\xff\xd8")?.windows(6).take(64).position(|it| it == b"Exif\0\0")?;
    let tiff = &bytes[start + 8..];
    let number = |at: usize, length: usize| {
        let (digits, add) = (tiff.get(at..at + length)?.iter(), |sum, &digit| sum << 8 | usize::from(digit));
        Some(if tiff.starts_with(b"II") { digits.rev().fold(0, add) } else { digits.fold(0, add) })
    };
    let directory = number(4, 4)?;
    let entry = (0..number(directory, 2)?)
        .map(|index| directory + 2 + 12 * index)
        .find(|&at| number(at, 2) == Some(ORIENTATION))?;
    Some(number(entry + 8, 2)? >= 5)
}
