//! Changes to a text that leave every line where it was.

use oxc::span::Span;

#[derive(Default)]
pub struct Edits(Vec<(Span, String)>);

impl Edits {
    /// Texts inserted at one offset keep the order in which they were given.
    pub fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.replace(Span::empty(offset), text);
    }

    /// Goes before whatever else is inserted at the offset.
    pub fn insert_first(&mut self, offset: u32, text: String) {
        self.0.insert(0, (Span::empty(offset), text));
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    /// Takes out the edits that lie inside the span, and not at its ends.
    pub fn take_inside(&mut self, outer: Span) -> Self {
        Self(self.0.extract_if(.., |(span, _)| outer.start < span.start && span.end < outer.end).collect())
    }

    /// Must be called before the edits are applied.
    pub fn finish(&mut self, source: &str) {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        for (span, text) in &mut self.0 {
            text.extend(span.source_text(source).matches('\n'));
        }
    }

    pub fn apply(&self, source: &str, within: Span, out: &mut String) {
        let mut cursor = within.start as usize;
        for (span, text) in &self.0 {
            out.extend([&source[cursor..span.start as usize], text]);
            cursor = span.end as usize;
        }
        out.push_str(&source[cursor..within.end as usize]);
    }

    /// Where each offset ends up, unless it is replaced. They must be asked for in rising order.
    pub fn follower(&self) -> impl FnMut(usize) -> Option<usize> {
        let (mut edits, mut growth, mut replaced_until) = (self.0.iter().peekable(), 0isize, 0);
        move |offset| {
            while let Some((span, text)) = edits.next_if(|(span, _)| (span.start as usize) < offset) {
                growth += text.len() as isize - span.size() as isize;
                replaced_until = span.end as usize;
            }
            (offset >= replaced_until).then(|| offset.saturating_add_signed(growth))
        }
    }

    /// Where an offset in the edited text came from.
    pub fn original(&self, edited: usize) -> usize {
        let mut growth = 0isize;
        for (span, text) in &self.0 {
            let start = (span.start as usize).saturating_add_signed(growth);
            if edited < start {
                break;
            }
            if edited < start + text.len() {
                return span.start as usize;
            }
            growth += text.len() as isize - span.size() as isize;
        }
        edited.saturating_add_signed(-growth)
    }
}
