//! What a run shuffles in one project, and by which seed.

use greenroom_protocol::{Settings, Shuffle};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Order {
    pub tests: bool,
    pub files: bool,
    pub seed: i64,
    /// Whether nobody chose the seed.
    pub is_drawn: bool,
    pub is_shown: bool,
}

impl Order {
    /// The flags outrank Vitest's `sequence`, as which Jest's settings are read too.
    pub fn new(flags: Shuffle, settings: &Settings, drawn: i64) -> Self {
        let (shuffle, chosen) = (&settings.sequence["shuffle"], flags.seed.or(settings.sequence["seed"].as_i64()));
        let is_set = |flag: Option<bool>, name: &str| flag.or(shuffle.as_bool()).unwrap_or(shuffle[name] == true);
        let (tests, files) = (is_set(flags.tests, "tests"), is_set(flags.files, "files"));
        let is_shown = tests || files || flags.shows_seed || settings.sequence["showSeed"] == true;
        Self { tests, files, seed: chosen.unwrap_or(drawn), is_drawn: chosen.is_none(), is_shown }
    }

    /// `sequence` as workers get it.
    pub fn apply(self, sequence: &mut Value) {
        if !sequence.is_object() {
            *sequence = json!({});
        }
        (sequence["shuffle"], sequence["seed"]) = (self.tests.into(), self.seed.into());
    }
}
