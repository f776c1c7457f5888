//! JavaScript's regular expressions, as configurations hold them.

use greenroom_protocol::Failure;

#[derive(Clone, Debug)]
pub struct Pattern(regress::Regex);

impl Pattern {
    pub fn new(source: &str, flags: &str) -> Result<Self, Failure> {
        regress::Regex::with_flags(source, flags)
            .map(Self)
            .map_err(|error| Failure::new("ConfigError", format!("/{source}/ is not a regular expression: {error}")))
    }

    /// Matches wherever the text occurs.
    pub fn containing(text: &str) -> Self {
        Self::new(&regress::escape(text), "").expect("escaped text is a regular expression")
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.find(text).is_some()
    }

    /// The template with `$1` and its kin filled in from the first match, and the range of that match.
    pub fn expand(&self, text: &str, template: &str) -> Option<(String, std::ops::Range<usize>)> {
        let found = self.0.find(text)?;
        let mut pieces = template.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            match digits.parse::<usize>() {
                Ok(group) if group <= found.captures.len() => expanded += found.group(group).map_or("", |it| &text[it]),
                _ => expanded.extend(["$", digits]),
            }
            expanded += rest;
        }
        Some((expanded, found.range()))
    }
}
