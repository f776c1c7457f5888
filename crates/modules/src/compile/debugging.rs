//! A module's code with a source map, by which a debugger shows and stops in the file as it was written.

use oxc_sourcemap::SourceMapBuilder;

use super::Locator;
use crate::text::{offset, position};

const STRICT: &str = "\"use strict\";";
const STOP: &str = "if(__gr.isFirstStop)debugger;";

impl Locator {
    pub fn mapped_code(&self, source: &str, stops: bool) -> String {
        let (header, body) = self.product.compiled.code.split_once('\n').unwrap_or_default();
        let mut builder = SourceMapBuilder::default();
        let file = builder.set_source_and_content(self.file.rsplit('/').next().unwrap_or_default(), source);
        let pairs = self.pairs(body);
        let mut code = header.to_owned();
        if stops {
            // A directive counts only ahead of every statement.
            code.extend(body.starts_with(STRICT).then_some(STRICT));
            let (line, column) = pairs.first().map_or((0, 0), |(_, place)| *place);
            builder.add_token(0, code.encode_utf16().count() as u32, line, column, Some(file), None);
            code += STOP;
        }
        for (compiled, (line, column)) in pairs {
            builder.add_token(compiled.0 + 1, compiled.1, line, column, Some(file), None);
        }
        format!("{code}\n{body}\n//# sourceMappingURL={}", builder.into_sourcemap().to_data_url())
    }

    /// The place of each token in the body, with its place in the source.
    fn pairs(&self, body: &str) -> Vec<((u32, u32), (u32, u32))> {
        let mut maps = self.maps.iter().map(|map| {
            let pair = |it: oxc_sourcemap::Token| {
                ((it.get_dst_line(), it.get_dst_col()), (it.get_src_line(), it.get_src_col()))
            };
            map.get_tokens().map(pair).collect::<Vec<_>>()
        });
        let (own, of_plugins): (_, Vec<_>) = (maps.next().unwrap_or_default(), maps.collect());
        let (lowered_lines, body_lines) = (line_starts(&self.lowered), line_starts(body));
        let mut follow = self.product.edits.follower();
        let pair = |((line, column), place): ((u32, u32), (u32, u32))| {
            let (start, body_start) = (*lowered_lines.get(line as usize)?, *body_lines.get(line as usize)?);
            let edited = follow(start + offset(&self.lowered[start..], 0, column))?;
            let (lines, column) = position(&body[body_start..], edited.checked_sub(body_start)?);
            let place = of_plugins.iter().try_fold(place, |place, map| {
                map[..map.partition_point(|(generated, _)| *generated <= place)].last().map(|(_, earlier)| *earlier)
            })?;
            Some(((line + lines, column), place))
        };
        own.into_iter().filter_map(pair).collect()
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(newline, _)| newline + 1)).collect()
}
