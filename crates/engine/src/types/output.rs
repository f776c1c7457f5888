//! Reads what `tsc --pretty false --listFiles --traceResolution` prints.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Diagnostic;

#[derive(Default)]
pub struct Output {
    pub diagnostics: Vec<Diagnostic>,
    /// The files that it read.
    pub read: BTreeSet<PathBuf>,
    /// The paths that it tried, and did not find.
    pub missed: BTreeSet<PathBuf>,
}

impl Output {
    /// `tsc` must have run in `/`. A diagnostic with no place of its own is given to `config`.
    pub fn parse(text: &str, config: &Path) -> Self {
        let mut output = Self::default();
        for line in text.lines() {
            let quoted = |before: &str, after: &str| Some(line.strip_prefix(before)?.rsplit_once(after)?.0.into());
            if let Some(path) = quoted("File '", "' does not exist").or_else(|| quoted("Directory '", "' does not")) {
                output.missed.insert(path);
            } else if let Some(path) = quoted("File '", "' exist").or_else(|| quoted("Found 'package.json' at '", "'"))
            {
                output.read.insert(path);
            } else if let Some(last) = output.diagnostics.last_mut().filter(|_| line.starts_with("  ")) {
                last.message.extend(["\n", line]);
            } else if let Some(diagnostic) = diagnostic(line, config) {
                output.diagnostics.push(diagnostic);
            } else if line.starts_with('/') {
                output.read.insert(line.into());
            }
        }
        output
    }
}

/// From `path(line,column): error TS1234: message`, or the same without the place.
fn diagnostic(line: &str, config: &Path) -> Option<Diagnostic> {
    let (place, rest) = line.split_once("error TS")?;
    let (code, message) = rest.split_once(": ")?;
    let (file, line, column) = match place.strip_suffix("): ") {
        Some(place) => {
            let (file, position) = place.rsplit_once('(')?;
            let (line, column) = position.split_once(',')?;
            (Path::new("/").join(file), line.parse().ok()?, column.parse().ok()?)
        }
        None => (config.to_owned(), 1, 1),
    };
    let file = file.to_string_lossy().into_owned();
    Some(Diagnostic { file, line, column, code: code.parse().ok()?, message: message.to_owned() })
}
