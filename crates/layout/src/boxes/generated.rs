//! Content that CSS makes: `::before` and `::after`, counters, quotes and list markers.

use std::sync::Arc;

use greenroom_protocol::NodeId;
use style::Atom;
use style::computed_values::list_style_position::T as ListStylePosition;
use style::counter_style::CounterStyle;
use style::selector_parser::PseudoElement;
use style::values::computed::{Content, ContentItem, Image, Quotes};
use taffy::LengthPercentageAuto;

use super::{BoxId, Builder, Kind, Level, Natural, Role};
use crate::css::{Extent, Style};
use crate::dom::Dom;

#[derive(Default)]
pub struct Counters {
    /// Those in scope, outermost first.
    all: Vec<(Atom, i32)>,
    /// Where those that the current element's siblings made begin.
    scope: usize,
    quote_depth: usize,
}

impl Counters {
    pub fn open_scope(&mut self) -> usize {
        std::mem::replace(&mut self.scope, self.all.len())
    }

    pub fn close_scope(&mut self, outer: usize) {
        self.all.truncate(std::mem::replace(&mut self.scope, outer));
    }

    /// Applies what an element or a pseudo-element does to counters.
    pub fn enter(&mut self, dom: &Dom, node: Option<NodeId>, style: &Style) {
        let element = node.and_then(|node| dom.element(node));
        let number = |name| element.and_then(|it| it.attribute(name)?.trim().parse::<i32>().ok());
        if element.is_some_and(|it| matches!(it.tag(), "ol" | "ul" | "menu")) {
            self.reset(&"list-item".into(), number("start").map_or(0, |start| start.saturating_sub(1)));
        }
        style.get_counters().counter_reset.iter().for_each(|pair| self.reset(&pair.name.0, pair.value));
        for pair in style.get_counters().counter_increment.iter() {
            let value = self.value(&pair.name.0);
            *value = value.saturating_add(pair.value);
        }
        if style.clone_display().is_list_item() {
            let value = self.value(&"list-item".into());
            *value = number("value").unwrap_or(value.saturating_add(1));
        }
        if let Some(set) = style.foreign("counter-set") {
            let (name, value) = set.split_once(' ').unwrap_or((&set, "0"));
            *self.value(&name.into()) = value.parse().unwrap_or_default();
        }
    }

    fn reset(&mut self, name: &Atom, value: i32) {
        match self.all[self.scope..].iter_mut().find(|it| it.0 == *name) {
            Some(sibling) => sibling.1 = value,
            None => self.all.push((name.clone(), value)),
        }
    }

    fn value(&mut self, name: &Atom) -> &mut i32 {
        let index = self.all.iter().rposition(|it| it.0 == *name).unwrap_or_else(|| {
            self.all.push((name.clone(), 0));
            self.all.len() - 1
        });
        &mut self.all[index].1
    }

    fn quote(&mut self, quotes: &Quotes, is_opening: bool) -> String {
        let depth = if is_opening { self.quote_depth } else { self.quote_depth.saturating_sub(1) };
        self.quote_depth = depth + usize::from(is_opening);
        let Quotes::QuoteList(list) = quotes else {
            return [["”", "“"], ["’", "‘"]][depth.min(1)][usize::from(is_opening)].into();
        };
        let pair = list.0.get(depth).or(list.0.last());
        pair.map(|pair| if is_opening { pair.opening.to_string() } else { pair.closing.to_string() })
            .unwrap_or_default()
    }
}

/// Nothing for a style that is not modelled.
fn spell(value: i32, style: &CounterStyle) -> Option<String> {
    let name = match style {
        CounterStyle::None => return Some(String::new()),
        CounterStyle::String(text) => return Some(text.to_string()),
        CounterStyle::Symbols { .. } => return None,
        CounterStyle::Name(name) => &*name.0,
    };
    let (mut rest, mut text) = (value, String::new());
    match name.trim_start_matches("lower-").trim_start_matches("upper-") {
        "decimal-leading-zero" => text = format!("{value:02}"),
        "alpha" | "latin" if value > 0 => {
            while rest > 0 {
                text.insert(0, char::from(b'a' + ((rest - 1) % 26) as u8));
                rest = (rest - 1) / 26;
            }
        }
        "roman" if (1..4000).contains(&value) => {
            let numerals = ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"];
            for (numeral, worth) in numerals.into_iter().zip([1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]) {
                text.push_str(&numeral.repeat((rest / worth) as usize));
                rest %= worth;
            }
        }
        "decimal" | "alpha" | "latin" | "roman" => text = value.to_string(),
        _ => return None,
    }
    Some(if name.starts_with("upper-") { text.to_uppercase() } else { text })
}

impl Builder<'_> {
    pub(super) fn generated(&mut self, element: NodeId, style: &Arc<Style>) -> Option<BoxId> {
        let Content::Items(content) = &style.get_counters().content else {
            // A rule that may apply could give it content.
            return style.uncertain.iter().any(|it| it.property == "content").then(|| self.styled(element, style))?;
        };
        let id = self.styled(element, style)?;
        self.counters.enter(self.dom, None, style);
        let mut children = Vec::new();
        for item in &content.items[..content.alt_start] {
            let quotes = &style.get_list().quotes;
            let text = match item {
                ContentItem::String(text) => Some(text.to_string()),
                ContentItem::Counter(name, spelling) => spell(*self.counters.value(&name.0), spelling),
                ContentItem::Counters(name, separator, spelling) => {
                    let values = self.counters.all.iter().filter(|it| it.0 == name.0);
                    values.map(|it| spell(it.1, spelling)).collect::<Option<Vec<_>>>().map(|all| all.join(separator))
                }
                ContentItem::OpenQuote | ContentItem::CloseQuote => {
                    Some(self.counters.quote(quotes, *item == ContentItem::OpenQuote))
                }
                ContentItem::Image(Image::Url(url)) => {
                    let style = self.styles.anonymous(self.dom, element, style);
                    let image = self.add(element, &style, Kind::Replaced, Level::Inline);
                    let empty = Natural { width: Some(0.0), height: Some(0.0), ..Natural::default() };
                    self.tree[image].natural =
                        url.url().and_then(|url| self.picture(element, url, "content")).unwrap_or(empty);
                    children.push(image);
                    continue;
                }
                _ => continue,
            };
            children.push(self.counter_text(element, style, text));
        }
        self.adopt(id, children);
        Some(id)
    }

    fn counter_text(&mut self, element: NodeId, style: &Arc<Style>, text: Option<String>) -> BoxId {
        if let Some(text) = text {
            return self.text(element, style, text);
        }
        let style = self.styles.anonymous(self.dom, element, style);
        let id = self.add(element, &style, Kind::Flow, Level::Inline);
        self.tree[id].unknown = Some(self.doubt(element, Extent::Contents, "list-style-type", "this style of counter"));
        id
    }

    /// The property by which a marker could move its item's content, as a plain one outside the item does not.
    fn odd_marker(&mut self, item: BoxId) -> Option<&'static str> {
        let (element, style, font) =
            (self.tree[item].element, self.tree[item].style.clone(), self.tree[item].font.clone());
        let is_inside = style.get_list().list_style_position != ListStylePosition::Outside;
        if let Image::Url(url) = &style.get_list().list_style_image
            && let Some(image) = url.url().and_then(|url| self.picture(element, url, "list-style-image"))
            && (is_inside || image.height.is_none_or(|height| height > font.above(font.line_height)))
        {
            return Some("list-style-image");
        }
        let has_marker = style.get_list().list_style_type.0 != CounterStyle::None;
        let own = has_marker.then(|| self.styles.of_pseudo(self.dom, element, PseudoElement::Marker))??;
        let growth = own.font_size() - style.font_size();
        (growth > 0.0 || growth < 0.0 && is_inside).then_some("font-size")
    }

    pub(super) fn marker(&mut self, item: BoxId, children: &mut Vec<BoxId>) {
        let (element, style) = (self.tree[item].element, self.tree[item].style.clone());
        let spelling = &style.get_list().list_style_type.0;
        if !style.clone_display().is_list_item() {
            return;
        }
        if let Some(property) = self.odd_marker(item) {
            self.tree[item].unknown = Some(self.doubt(element, Extent::Columns, property, "a marker of this kind"));
        }
        if *spelling == CounterStyle::None {
            return;
        }
        if style.get_list().list_style_position == ListStylePosition::Outside {
            self.tree[item].role = Role::ListItem;
            return;
        }
        let own = self.styles.of_pseudo(self.dom, element, PseudoElement::Marker);
        if let Some(own) = own.filter(|it| !matches!(it.get_counters().content, Content::Normal)) {
            return children.extend(self.generated(element, &own));
        }
        let font = self.tree[item].font.clone();
        // Chromium draws these symbols itself, at sizes that it takes from the font.
        let width = match spelling {
            CounterStyle::Name(name) if name.0.starts_with("disclosure-") => font.size * (0.66 + 0.4),
            CounterStyle::Name(name) if matches!(&*name.0, "disc" | "circle" | "square") => {
                (((font.ascent * 2.0 / 3.0).floor() + 1.0) / 2.0).floor() + 1.0 + font.size
            }
            _ => {
                let suffix = if matches!(spelling, CounterStyle::Name(_)) { ". " } else { "" };
                let text = spell(*self.counters.value(&"list-item".into()), spelling).map(|text| text + suffix);
                return children.push(self.counter_text(element, &style, text));
            }
        };
        let style = self.styles.anonymous(self.dom, element, &style);
        let symbol = self.add(element, &style, Kind::Inline, Level::Inline);
        self.tree[symbol].sizing.margin.left = LengthPercentageAuto::length(width);
        children.push(symbol);
    }
}
