//! What `greenroom check` asks for, and what it finds.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DiagnosticKind {
    Type,
    Test,
    Hazard,
    Baseline,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    /// A path from the project's root.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in UTF-16 code units.
    pub column: u32,
    pub message: String,
    /// What to try.
    pub hint: Option<String>,
    /// Lines start with `- ` (before, or expected), `+ `, `@@` or two spaces.
    pub diff: Option<String>,
}

/// The parts of a check that run none of the project's code. Tests are an ordinary run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Check {
    pub types: bool,
    pub hazards: bool,
    pub baseline: Option<Recording>,
}

impl Check {
    /// Hazards and changes of behaviour, with nothing written.
    pub fn inspection() -> Self {
        Self { types: false, hazards: true, baseline: Some(Recording::Never) }
    }
}

/// What a check may write to the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recording {
    Never,
    /// All of it, if there is none yet.
    First,
    All,
    /// The changes that have these ids.
    Only(Vec<u64>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Those of kind `Baseline` that have a diff stand in the order of `baseline.changed`.
    pub diagnostics: Vec<Diagnostic>,
    pub baseline: Option<BaselineReport>,
    /// Why types were not checked, though they were asked for.
    pub untyped: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BaselineReport {
    pub standing: BaselineStanding,
    pub unchanged: u32,
    /// How many changes this check has written to the baseline.
    pub accepted: u32,
    /// Those in files that were not edited come first.
    pub changed: Vec<BaselineChange>,
    pub handlers: u32,
    /// How many of the handlers have no opaque term.
    pub understood: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BaselineStanding {
    /// Nothing was compared: there is no baseline, or it or a source file cannot be read.
    #[default]
    Missing,
    /// This check made the first one.
    Recorded,
    Compared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Handler,
    View,
    Fact,
    States,
    Layout,
}

impl EntryKind {
    pub const ALL: [Self; 5] = [Self::Handler, Self::View, Self::Fact, Self::States, Self::Layout];

    pub fn word(self) -> &'static str {
        match self {
            Self::Handler => "handler",
            Self::View => "view",
            Self::Fact => "fact",
            Self::States => "states",
            Self::Layout => "layout",
        }
    }
}

/// One entry of the baseline that the source no longer gives, or a new one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BaselineChange {
    /// Stands for the entry and both of its texts, so that what is accepted is what was shown.
    pub id: u64,
    pub kind: EntryKind,
    pub name: String,
    /// The view or store that it belongs to, if any.
    pub owner: String,
    pub file: String,
    pub line: u32,
    /// Whether `file` itself has changed since the baseline was accepted.
    pub edited: bool,
    pub verb: Verb,
    /// The views that it reaches, the nearest first.
    pub views: Vec<String>,
    pub pages: Vec<String>,
    pub diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Changed,
    Added,
    Removed,
}

impl BaselineChange {
    /// Such as "handler pay of Till changed, in a file that you did not edit; it reaches page /".
    pub fn sentence(&self) -> String {
        const MOST_NAMED: usize = 4;
        let some = |noun: &str, names: &[String]| {
            let more =
                names.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
            let listed = names[..names.len().min(MOST_NAMED)].join(", ") + &more.unwrap_or_default();
            (!names.is_empty()).then(|| format!("{noun}{} {listed}", if names.len() > 1 { "s" } else { "" }))
        };
        let verb = match self.verb {
            Verb::Changed => "changed",
            Verb::Added => "added",
            Verb::Removed => "removed",
        };
        if matches!(self.kind, EntryKind::States | EntryKind::Layout) {
            return format!("{} of page {} {verb}", self.kind.word(), self.name);
        }
        let owner = if self.owner.is_empty() { String::new() } else { format!(" of {}", self.owner) };
        let others: Vec<_> =
            self.views.iter().filter(|view| **view != self.owner && **view != self.name).cloned().collect();
        let reach: Vec<_> = [some("view", &others), some("page", &self.pages)].into_iter().flatten().collect();
        let reach = if reach.is_empty() { String::new() } else { format!("; it reaches {}", reach.join(" and ")) };
        let place = if self.edited { "" } else { ", in a file that you did not edit" };
        format!("{} {}{owner} {verb}{place}{reach}", self.kind.word(), self.name)
    }
}
