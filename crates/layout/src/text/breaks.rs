//! Where a line may break between two characters that are not spaces.
//!
//! Chromium follows Unicode's rules except between two ASCII characters, where it breaks less: not after `/`, for one.

use icu_segmenter::LineSegmenter;
use icu_segmenter::options::{LineBreakOptions, LineBreakWordOption};
use style::values::computed::WordBreak;

/// Reads the texts of one paragraph in order.
#[derive(Default)]
pub struct Breaker {
    /// The two characters before, nearest first.
    behind: [Option<char>; 2],
    /// Unicode's opportunities in the current text, unless it is all ASCII.
    opportunities: Vec<usize>,
    breaks_words: bool,
}

impl Breaker {
    pub fn start(&mut self, text: &str, word_break: WordBreak) {
        self.breaks_words = word_break == WordBreak::BreakAll;
        self.opportunities.clear();
        if text.is_ascii() && !self.breaks_words && self.behind[0].is_none_or(|it| it.is_ascii()) {
            return;
        }
        let mut options = LineBreakOptions::default();
        options.word_option = Some(match word_break {
            WordBreak::BreakAll => LineBreakWordOption::BreakAll,
            WordBreak::KeepAll => LineBreakWordOption::KeepAll,
            _ => LineBreakWordOption::Normal,
        });
        let joined: String = self.behind[0].into_iter().chain(text.chars()).collect();
        let found = LineSegmenter::new_for_non_complex_scripts(options).segment_str(&joined);
        self.opportunities.extend(found.filter_map(|at| at.checked_sub(joined.len() - text.len())));
    }

    /// Whether a line may break before this character, which is at that index of the current text.
    pub fn allows(&mut self, at: usize, character: char) -> bool {
        let [previous, earlier] = self.behind;
        self.behind = [Some(character), previous];
        let Some(previous) = previous else { return false };
        let by_unicode = || self.opportunities.binary_search(&at).is_ok();
        if !previous.is_ascii() || !character.is_ascii() {
            return by_unicode();
        }
        let in_ascii = match previous {
            '-' if character.is_ascii_digit() => earlier.is_some_and(|it| it.is_ascii_alphanumeric()),
            '-' => !"!$),./:;?]}".contains(character),
            '?' => !"!\"'),./:;?]}".contains(character),
            _ => matches!(character, '(' | '<' | '[' | '{') && "!\"#%&)*+,.:;=>\\]|}~".contains(previous),
        };
        in_ascii || self.breaks_words && by_unicode()
    }

    /// What comes next follows something other than text.
    pub fn interrupt(&mut self) {
        self.behind = [None; 2];
    }
}
