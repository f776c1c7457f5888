//! Turns the content of a block container into blocks and paragraphs, and a paragraph into measured pieces.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use greenroom_protocol::NodeId;
use style::computed_values::font_variant_caps::T as Caps;
use style::computed_values::white_space_collapse::T as WhiteSpace;
use style::values::computed::{FontSizeAdjust, Length, TextTransform};

use crate::boxes::{BoxId, Kind, Level, Tree};
use crate::css::Style;
use crate::doubt::{Guess, spread};
use crate::text::{Breaker, Font};

pub struct Content {
    pub runs: Vec<Run>,
    /// Its texts and inline boxes.
    pub fragmented: Vec<BoxId>,
}

pub enum Run {
    Lines(Paragraph),
    /// With the inline boxes that it is inside.
    Block(BoxId, Vec<BoxId>),
}

#[derive(Default)]
pub struct Paragraph {
    pub pieces: Vec<Piece>,
    /// The advance of each character of its words.
    pub advances: Vec<f32>,
    /// The inline boxes that began before it.
    pub open: Vec<BoxId>,
    /// Whether it makes any line.
    pub has_content: bool,
    /// Whether some of its text runs right to left.
    pub is_mixed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Word,
    Tab,
    Newline,
    Open,
    Close,
    Atomic,
    Float,
    OutOfFlow,
}

#[derive(Clone)]
pub struct Piece {
    pub part: Part,
    pub id: BoxId,
    pub width: f32,
    /// The width of the spaces that follow it, which may pass the end of a line.
    pub space: f32,
    pub break_before: bool,
    /// What it gains at the end of a line, if it ends in a soft hyphen.
    pub hyphen: f32,
    /// Its part of `Paragraph::advances`.
    pub range: Range<usize>,
    /// How much taller a font that is not known may make its line, above and below.
    pub headroom: f32,
}

#[derive(Default)]
struct Collector {
    runs: Vec<Run>,
    fragmented: Vec<BoxId>,
    paragraph: Paragraph,
    open: Vec<BoxId>,
    breaker: Breaker,
    /// Whether a space here would show: the line has content, which does not end in a space.
    wants_space: bool,
    /// Whether what came last allows a break after it. Nothing if that is for the next character to say.
    break_next: Option<bool>,
    is_in_word: bool,
}

impl Collector {
    fn push(&mut self, part: Part, id: BoxId, break_before: bool) -> &mut Piece {
        let (pieces, at) = (&mut self.paragraph.pieces, self.paragraph.advances.len());
        pieces.push(Piece {
            part,
            id,
            width: 0.0,
            space: 0.0,
            break_before: false,
            hyphen: 0.0,
            range: at..at,
            headroom: 0.0,
        });
        // An inline box that starts here goes to the next line with its content.
        let last = pieces.len() - 1;
        let first = pieces[..last].iter().rposition(|it| it.part != Part::Open).map_or(0, |at| at + 1);
        pieces[first].break_before |= break_before && first > 0;
        &mut pieces[last]
    }

    fn start_line(&mut self) {
        (self.wants_space, self.break_next, self.is_in_word) = (false, Some(false), false);
        self.breaker.interrupt();
    }

    fn end_paragraph(&mut self) {
        let paragraph =
            std::mem::replace(&mut self.paragraph, Paragraph { open: self.open.clone(), ..Paragraph::default() });
        self.runs.extend((!paragraph.pieces.is_empty()).then_some(Run::Lines(paragraph)));
        self.start_line();
    }

    /// Applies `white-space` and `text-transform`.
    fn prepare(&mut self, text: &str, style: &Style) -> String {
        let (mode, case) = (style.clone_white_space_collapse(), style.clone_text_transform());
        let collapses = matches!(mode, WhiteSpace::Collapse | WhiteSpace::PreserveBreaks);
        let text: Cow<str> = match () {
            () if case.contains(TextTransform::UPPERCASE) => text.to_uppercase().into(),
            () if case.contains(TextTransform::LOWERCASE) => text.to_lowercase().into(),
            () => text.into(),
        };
        let mut prepared = String::with_capacity(text.len());
        for character in text.chars() {
            if character == '\n' && mode != WhiteSpace::Collapse {
                prepared.push('\n');
                self.wants_space = false;
            } else if collapses && character.is_ascii_whitespace() {
                if std::mem::take(&mut self.wants_space) {
                    prepared.push(' ');
                } else if prepared.is_empty() && style.wraps() && self.paragraph.has_content {
                    self.break_next = Some(true);
                }
            } else if !character.is_ascii_control() || character == '\t' {
                match case.contains(TextTransform::CAPITALIZE) && !self.is_in_word {
                    true => prepared.extend(character.to_uppercase()),
                    false => prepared.push(character),
                }
                self.wants_space = true;
            }
            self.is_in_word =
                character.is_alphanumeric() || self.is_in_word && matches!(character, '\'' | '’' | '_' | '.');
        }
        prepared
    }
}

impl Tree {
    pub(super) fn content(&mut self, id: BoxId) -> Arc<Content> {
        if let Some(content) = &self[id].memo.content {
            return content.clone();
        }
        let mut collector = Collector::default();
        collector.start_line();
        self.collect(id, &mut collector);
        collector.end_paragraph();
        let content = Arc::new(Content { runs: collector.runs, fragmented: collector.fragmented });
        self[id].memo.content.insert(content).clone()
    }

    fn collect(&mut self, parent: BoxId, to: &mut Collector) {
        let wraps = self[parent].style.wraps();
        for index in 0..self[parent].children.len() {
            let id = self[parent].children[index];
            to.fragmented.extend(self[id].is_fragmented().then_some(id));
            match (self[id].kind, self[id].level) {
                (Kind::Text, _) => self.collect_text(id, to),
                (Kind::Break, _) => {
                    to.push(Part::Newline, id, false);
                    to.paragraph.has_content = true;
                    to.start_line();
                }
                (Kind::Inline, _) => {
                    let sizing = &self[id].sizing;
                    let sides = [sizing.margins(Some(1.0)), sizing.edges(Some(1.0))];
                    to.paragraph.has_content |= sides.iter().any(|it| it.left != 0.0 || it.right != 0.0);
                    to.push(Part::Open, id, false);
                    to.open.push(id);
                    crate::with_stack(|| self.collect(id, to));
                    to.open.pop();
                    to.push(Part::Close, id, false);
                }
                (_, Level::Inline) => {
                    let is_first = to.break_next == Some(false) && !to.wants_space;
                    to.push(Part::Atomic, id, wraps && !is_first || to.break_next == Some(true));
                    to.breaker.interrupt();
                    (to.paragraph.has_content, to.wants_space, to.break_next) = (true, true, Some(wraps));
                }
                (_, Level::Float) => _ = to.push(Part::Float, id, false),
                (_, Level::OutOfFlow) => _ = to.push(Part::OutOfFlow, id, false),
                (_, Level::Legend) => {}
                _ => {
                    to.end_paragraph();
                    to.open.iter().for_each(|&inline| self[inline].holds_block = true);
                    to.runs.push(Run::Block(id, to.open.clone()));
                }
            }
        }
    }

    /// Appends an advance for each byte. Returns how much taller the line may be for glyphs that no font has.
    pub fn shape(&mut self, element: NodeId, font: &Font, text: &str, advances: &mut Vec<f32>) -> f32 {
        let (width, headroom) = match self.doubts.guess(element) {
            Guess::Plain => (1.0, 0.0),
            Guess::Least => (0.25, 0.0),
            Guess::Most => (1.25 * spread(element), 0.25 * spread(element)),
        };
        let Some(missing) = font.shape(text, width, advances) else { return 0.0 };
        let what = format!(
            "the size of “{missing}” (U+{:04X}), which no font of the app's or of its own has",
            u32::from(missing)
        );
        self.doubts.raise(element, "font-family", &what);
        if font.has_normal_line_height { headroom * font.size } else { 0.0 }
    }

    /// How much wider the text may be for features that are not modelled.
    fn text_scale(&mut self, element: NodeId, style: &Style, has_words: bool) -> f32 {
        let (property, what) = match style.get_font() {
            font if font.font_variant_caps != Caps::Normal => ("font-variant-caps", "small capitals"),
            font if font.font_size_adjust != FontSizeAdjust::None => ("font-size-adjust", "adjusted font sizes"),
            _ if has_words && style.hyphenates => ("hyphens", "automatic hyphenation"),
            _ => return 1.0,
        };
        match self.doubts.raise(element, property, what).1 {
            Guess::Plain => 1.0,
            Guess::Least => 0.8,
            Guess::Most if property == "hyphens" => 1.0,
            Guess::Most => 1.3 * spread(element),
        }
    }

    fn collect_text(&mut self, id: BoxId, to: &mut Collector) {
        let text = to.prepare(&self[id].text, &self[id].style);
        if text.is_empty() {
            return;
        }
        let (element, style, font) = (self[id].element, self[id].style.clone(), self[id].font.clone());
        let mut advances = Vec::with_capacity(text.len());
        let headroom = self.shape(element, &font, &text, &mut advances);
        let (properties, scale) = (style.get_inherited_text(), self.text_scale(element, &style, text.len() > 4));
        let spacing =
            [&properties.letter_spacing.0, &properties.word_spacing].map(|it| it.resolve(Length::new(font.size)).px());
        let (wraps, mode) = (style.wraps(), style.clone_white_space_collapse());
        let hangs = match mode {
            WhiteSpace::Preserve => wraps,
            mode => mode != WhiteSpace::BreakSpaces,
        };
        to.breaker.start(&text, properties.word_break);
        to.paragraph.has_content = true;
        let mut is_new = true;
        for (at, character) in text.char_indices() {
            let is_blank = matches!(character, ' ' | '\t' | '\n');
            let by_characters = to.breaker.allows(at, character);
            let breaks =
                to.break_next.unwrap_or(by_characters && wraps) && (!is_blank || mode == WhiteSpace::BreakSpaces);
            let mut advance = advances[at] * scale;
            if advance != 0.0 {
                advance += spacing[0] + if matches!(character, ' ' | '\u{a0}') { spacing[1] } else { 0.0 };
            }
            to.break_next = is_blank.then_some(wraps);
            to.paragraph.is_mixed |= ('\u{590}'..='\u{8ff}').contains(&character);
            if matches!(character, '\t' | '\n') {
                to.push(if character == '\t' { Part::Tab } else { Part::Newline }, id, false);
                to.break_next = Some(wraps && character == '\t');
                is_new = true;
                continue;
            }
            let follows_space = || to.paragraph.pieces.last().is_some_and(|it| it.space != 0.0);
            if is_new || breaks || !is_blank && follows_space() {
                to.push(Part::Word, id, breaks).headroom = headroom;
                is_new = false;
            }
            let Paragraph { pieces, advances, .. } = &mut to.paragraph;
            let word = pieces.last_mut().expect("one was just pushed");
            word.hyphen = if character == '\u{ad}' { font.width_of("-") } else { 0.0 };
            if is_blank && hangs {
                word.space += advance;
            } else {
                advances.push(advance);
                (word.width, word.range.end) = (word.width + advance, advances.len());
            }
        }
    }
}
