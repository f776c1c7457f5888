//! From a position in compiled code back to the source. Made only when a failure needs it.

use greenroom_disk::Hash;
use greenroom_protocol::Frame;
use oxc_sourcemap::SourceMap;
use serde::{Deserialize, Serialize};

use super::{Input, Product, compile_fully};
use crate::BUILDS;
use crate::text::{offset, position, split_query};

/// A place in a part of the outline. It stays put while comments, blank lines and other parts change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    part: Hash,
    offset: u32,
}

pub struct Locator {
    pub(super) product: Product,
    pub(super) file: String,
    /// Applied in turn to a position in the lowered code.
    pub(super) maps: Vec<SourceMap<'static>>,
    pub(super) lowered: String,
}

impl Locator {
    pub fn new(input: &Input) -> Option<Self> {
        let mut product = compile_fully(input, true).ok()?;
        let (lowered, own) =
            product.lowered.take().map_or_else(|| (input.source.clone(), None), |it| (it.code, it.map));
        let plugin = input.generated.iter().flatten().filter_map(|json| SourceMap::from_json_string(json).ok());
        let maps = own.into_iter().chain(plugin.map(SourceMap::into_owned)).collect();
        Some(Self { product, file: input.path().to_owned(), maps, lowered })
    }

    /// Takes a position as V8 reports it.
    pub fn locate(&self, line: u32, column: u32) -> (Frame, Option<Anchor>) {
        let body = self.product.compiled.body();
        let lowered =
            self.product.edits.original(offset(body, line.saturating_sub(1), column.saturating_sub(1))) as u32;
        (self.frame(lowered), self.anchor(lowered))
    }

    pub fn follow(&self, anchor: Anchor) -> Option<Frame> {
        let parts = &self.product.compiled.outline.as_ref()?.parts;
        let mut rest = anchor.offset;
        for span in &self.product.spans[parts.iter().position(|part| part.key == anchor.part)?] {
            match rest.checked_sub(span.size()) {
                Some(beyond) => rest = beyond,
                None => return Some(self.frame(span.start + rest)),
            }
        }
        None
    }

    fn anchor(&self, lowered: u32) -> Option<Anchor> {
        let parts = &self.product.compiled.outline.as_ref()?.parts;
        parts.iter().zip(&self.product.spans).find_map(|(part, spans)| {
            let index = spans.iter().position(|span| (span.start..span.end).contains(&lowered))?;
            let before: u32 = spans[..index].iter().map(|span| span.size()).sum();
            Some(Anchor { part: part.key, offset: before + lowered - spans[index].start })
        })
    }

    fn frame(&self, lowered: u32) -> Frame {
        let (mut place, mut file) = (position(&self.lowered, lowered as usize), self.file.as_str());
        for map in &self.maps {
            let before = map.get_tokens().take_while(|token| (token.get_dst_line(), token.get_dst_col()) <= place);
            let Some(token) = before.last() else { continue };
            place = (token.get_src_line(), token.get_src_col());
            // Only a bundle is made of other files.
            let source = token.get_source_id().and_then(|id| map.get_source(id)).filter(|_| self.file.contains(BUILDS));
            file = source.map_or(file, |source| split_query(source).0);
        }
        Frame { function: None, file: file.to_owned(), line: place.0 + 1, column: place.1 + 1 }
    }
}
