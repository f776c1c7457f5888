//! What ran of each source file, in Istanbul's format, and what is to be done with it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Lines count from 1, and columns from 0 in UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Extent {
    pub start: Point,
    pub end: Point,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoveredFunction {
    pub name: String,
    /// Its name or, if it has none, its first character.
    pub decl: Extent,
    /// Its body.
    pub loc: Extent,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Branching {
    pub loc: Extent,
    #[serde(rename = "type")]
    pub kind: BranchingKind,
    /// One for each branch. The first of an `if`, and an `else` that is not written, have the whole statement's.
    pub locations: Vec<Extent>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BranchingKind {
    If,
    CondExpr,
    BinaryExpr,
    Switch,
    DefaultArg,
}

/// `s`, `f` and `b` hold the counts for the entries of the three maps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileCoverage {
    pub path: String,
    pub statement_map: BTreeMap<u32, Extent>,
    pub fn_map: BTreeMap<u32, CoveredFunction>,
    pub branch_map: BTreeMap<u32, Branching>,
    pub s: BTreeMap<u32, u64>,
    pub f: BTreeMap<u32, u64>,
    pub b: BTreeMap<u32, Vec<u64>>,
}

/// By absolute path.
pub type CoverageMap = BTreeMap<String, FileCoverage>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coverage {
    /// Absent where the settings ask for no report of a run that failed.
    pub map: Option<CoverageMap>,
    pub settings: CoverageSettings,
    /// What a reader of the figures must know, such as that a file was left out.
    pub notes: Vec<String>,
    /// Whether the counts of some tests are still to come, so that thresholds cannot be checked.
    pub is_partial: bool,
}

impl Coverage {
    pub fn withheld(settings: CoverageSettings) -> Self {
        let note = "not reported, since a test failed; set `coverage.reportOnFailure` to have it all the same";
        Self { map: None, settings, notes: vec![note.to_owned()], is_partial: true }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CoverageSettings {
    /// The project's folder, from which reports name files.
    pub root: String,
    /// The folder for reports.
    pub folder: String,
    pub reporters: Vec<CoverageReporter>,
    pub thresholds: Vec<Threshold>,
    /// Whether what earlier runs wrote there is removed.
    pub clean: bool,
    pub report_on_failure: bool,
    /// For each measure, the percentages at which it stops being low and starts being high.
    pub watermarks: BTreeMap<Measure, (f64, f64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CoverageReporter {
    pub format: CoverageFormat,
    /// The file to write or, for HTML, the folder, from the folder for reports.
    pub target: Option<String>,
    /// The folder from which lcov and Cobertura name files.
    pub project_root: Option<String>,
    pub skip_full: bool,
    pub skip_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CoverageFormat {
    Text,
    TextSummary,
    #[serde(alias = "html-spa")]
    Html,
    /// `Lcovonly`, and HTML in `lcov-report`.
    Lcov,
    Lcovonly,
    Json,
    JsonSummary,
    Clover,
    Cobertura,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Statements,
    Branches,
    Functions,
    Lines,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Statements, Self::Branches, Self::Functions, Self::Lines];

    pub fn name(self) -> &'static str {
        ["statements", "branches", "functions", "lines"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Threshold {
    pub files: ThresholdFiles,
    pub per_file: bool,
    /// The least percentage or, if negative, the most that may be uncovered.
    pub limits: BTreeMap<Measure, f64>,
}

/// Paths and globs start from the project's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ThresholdFiles {
    All,
    Glob(String),
    /// Jest's: the files under a path together, or else each file that matches a glob. There must be some.
    PathOrGlob(String),
    /// Jest's `global`: the files that no other threshold names.
    Rest,
}

/// What a command says about coverage, which outranks the configuration.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CoverageFlags {
    pub enabled: Option<bool>,
    /// Whether the client wants `Event::Covered`. Without it, counts are only kept.
    pub is_reported: bool,
    pub reporters: Vec<String>,
    pub folder: Option<String>,
}
