//! Evaluates media queries and `@supports` conditions outside any stylesheet.

use cssparser::Parser;
use style::context::QuirksMode;
use style::device::Device;
use style::media_queries::MediaList;
use style::parser::ParserContext;
use style::stylesheets::supports_rule::parse_condition_or_declaration;
use style::stylesheets::{CssRuleType, CustomMediaEvaluator, Origin, UrlExtraData};
use style_traits::ParsingMode;

use super::rewrite::rewrite_prelude;
use super::sheets::BLANK;

fn context(url: &UrlExtraData) -> ParserContext<'_> {
    let (rule, mode, quirks) = (Some(CssRuleType::Style), ParsingMode::DEFAULT, QuirksMode::NoQuirks);
    ParserContext::new(Origin::Author, url, rule, mode, quirks, Default::default(), None, None, Default::default())
}

pub fn parse_media(queries: &str) -> MediaList {
    MediaList::parse(&mut context(&BLANK), &mut Parser::new(&rewrite_prelude(queries)))
}

pub fn matches_media(queries: &str, device: &Device) -> bool {
    parse_media(queries).evaluate(device, QuirksMode::NoQuirks, &mut CustomMediaEvaluator::none())
}

pub fn matches_at_size(queries: &str, viewport: (f32, f32)) -> bool {
    matches_media(queries, &super::cascade::device(viewport, QuirksMode::NoQuirks, Default::default()))
}

pub fn supports(condition: &str) -> bool {
    let condition = rewrite_prelude(&format!("({condition})"));
    let parsed = Parser::new(&condition).parse_entirely(parse_condition_or_declaration);
    parsed.is_ok_and(|condition| condition.eval(&context(&BLANK)))
}
