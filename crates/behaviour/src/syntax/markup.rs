//! Reads the tags of a Vue component or an HTML page, which keep their case and may close themselves.

const VOID: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

pub struct Tag<'t> {
    pub name: &'t str,
    /// Each with its line, counted from 0.
    pub attributes: Vec<(&'t str, &'t str, usize)>,
    pub line: usize,
    pub is_closed: bool,
}

impl<'t> Tag<'t> {
    pub fn attribute(&self, name: &str) -> Option<&'t str> {
        self.attributes.iter().find(|(known, ..)| *known == name).map(|(_, value, _)| *value)
    }
}

pub enum Markup<'t> {
    Text(&'t str),
    /// What stands between `{{` and `}}`.
    Value(&'t str),
    Element(Tag<'t>, Vec<Markup<'t>>),
}

#[derive(Clone)]
pub struct Scanner<'t> {
    rest: &'t str,
    line: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, line: 0 }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Takes the text up to an offset, or all of it.
    fn take(&mut self, end: Option<usize>) -> &'t str {
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        (self.rest, self.line) = (rest, self.line + taken.matches('\n').count());
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn through(&mut self, end: &str) -> &'t str {
        let taken = self.take(self.rest.find(end));
        self.eat(end);
        taken
    }

    fn skip_space(&mut self) {
        self.take(self.rest.find(|letter: char| !letter.is_whitespace()));
    }

    fn is_at_tag(&self) -> bool {
        self.rest.strip_prefix('<').is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_alphabetic()))
    }

    /// The next opening tag, whatever lies before it.
    pub fn next_block(&mut self) -> Option<Tag<'t>> {
        loop {
            self.take(Some(self.rest.find('<')?));
            if self.is_at_tag() {
                return Some(self.tag());
            }
            let end = if self.rest.starts_with("<!--") { "-->" } else { "<" };
            self.through(end);
        }
    }

    pub fn raw_text(&mut self, name: &str) -> &'t str {
        self.through(&format!("</{name}"))
    }

    fn tag(&mut self) -> Tag<'t> {
        let (line, ends_name) = (self.line, |letter: char| letter.is_whitespace() || "=/>".contains(letter));
        self.eat("<");
        let name = self.take(self.rest.find(ends_name));
        let mut attributes = Vec::new();
        loop {
            self.skip_space();
            let is_closed = self.eat("/>");
            if is_closed || self.eat(">") || self.rest.is_empty() {
                return Tag { name, attributes, line, is_closed: is_closed || VOID.contains(&name) };
            }
            let (line, name) = (self.line, self.take(self.rest.find(ends_name)));
            self.skip_space();
            let mut value = "";
            if self.eat("=") {
                self.skip_space();
                value = match ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
                    Some(quote) => self.through(quote),
                    None => self.take(self.rest.find(|letter: char| letter.is_whitespace() || letter == '>')),
                };
            } else if name.is_empty() {
                self.eat("/");
                continue;
            }
            attributes.push((name, value, line));
        }
    }

    /// Reads up to the closing tag of the element that is open.
    pub fn children(&mut self) -> Vec<Markup<'t>> {
        let mut children = Vec::new();
        while !self.rest.is_empty() {
            if self.eat("<!--") {
                self.through("-->");
            } else if self.eat("</") {
                self.through(">");
                break;
            } else if self.eat("{{") {
                children.push(Markup::Value(self.through("}}")));
            } else if self.is_at_tag() {
                let tag = self.tag();
                let inner = if tag.is_closed { Vec::new() } else { self.children() };
                children.push(Markup::Element(tag, inner));
            } else {
                let ends = |(at, _): &(usize, char)| ["<", "{{"].iter().any(|end| self.rest[*at..].starts_with(end));
                let end = self.rest.char_indices().skip(1).find(ends).map(|(at, _)| at);
                children.push(Markup::Text(self.take(end)));
            }
        }
        children
    }
}
