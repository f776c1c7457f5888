//! Failures and findings as the diagnostics of each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenroom_live::Board;
use greenroom_modules::declarations;
use greenroom_protocol::{DiagnosticKind, FileResult, TestResult};
use greenroom_report::{description, primary_frame, source_of};
use serde_json::{Value, json};

/// A broken set-up fails every test at one line, and editors slow down long before they have shown them all.
const LIMIT_FOR_A_FILE: usize = 200;
/// The protocol takes a character past the end of a line for its end.
const END_OF_LINE: u32 = 65_535;
const ERROR: u8 = 1;
const WARNING: u8 = 2;

type ByFile = BTreeMap<PathBuf, Vec<Value>>;

/// What the editor is showing.
#[derive(Default)]
pub struct Published(ByFile);

impl Published {
    /// The files whose diagnostics differ from those shown, which these then replace.
    pub fn changes(&mut self, wanted: ByFile) -> ByFile {
        let mut shown = std::mem::replace(&mut self.0, wanted);
        let mut changes = self.0.clone();
        changes.retain(|path, diagnostics| shown.remove(path).as_ref() != Some(diagnostics));
        changes.extend(shown.into_keys().map(|path| (path, Vec::new())));
        changes
    }
}

pub fn gather(board: &Board, root: &Path) -> ByFile {
    let mut all = ByFile::new();
    let mut add = |path: PathBuf, (line, column): (u32, u32), severity: u8, code: String, message: String| {
        let (line, character) = (line.saturating_sub(1), column.saturating_sub(1));
        let range = json!({ "start": { "line": line, "character": character }, "end": { "line": line, "character": END_OF_LINE } });
        let diagnostics = all.entry(path).or_default();
        let is_repeated = diagnostics.iter().any(|it| it["range"] == range && it["message"] == message);
        if diagnostics.len() < LIMIT_FOR_A_FILE && !is_repeated {
            diagnostics.push(json!({ "range": range, "severity": severity, "source": "greenroom", "code": code, "message": message }));
        }
    };
    for (file, test, failure) in board.failures() {
        let code = test.map_or_else(|| "test".to_owned(), |test| test.full_name(" › "));
        let mut add = |path: &str, place| add(root.join(path), place, ERROR, code.clone(), description(failure));
        let cause = primary_frame(failure);
        cause.into_iter().for_each(|frame| add(&frame.file, (frame.line, frame.column)));
        // A failure that lies in the app's code is also shown where the test met it.
        match file {
            Some(file) if cause.is_none_or(|frame| frame.file != file.path) => {
                let met = failure.frames.iter().find(|frame| frame.file == file.path);
                add(&file.path, met.map_or_else(|| (line_of(file, test), 1), |frame| (frame.line, frame.column)));
            }
            None if cause.is_none() && !failure.is_lack_of_tests() => add("package.json", (1, 1)),
            _ => {}
        }
    }
    for found in &board.findings.diagnostics {
        let (severity, code) =
            if found.kind == DiagnosticKind::Hazard { (ERROR, "hazard") } else { (WARNING, "baseline") };
        let hint = found.hint.as_ref().map(|hint| format!("hint: {hint}"));
        let parts: Vec<_> = [Some(&found.message), found.diff.as_ref(), hint.as_ref()]
            .into_iter()
            .flatten()
            .map(|it| it.trim_end())
            .collect();
        add(root.join(&found.file), (found.line, found.column), severity, code.to_owned(), parts.join("\n"));
    }
    all
}

fn line_of(file: &FileResult, test: Option<&TestResult>) -> u32 {
    let declared = || declarations(&file.path, &source_of(&file.path).unwrap_or_default());
    test.and_then(|test| greenroom_modules::line_of(&declared(), &test.titles())).unwrap_or(1)
}
