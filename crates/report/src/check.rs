//! The result of `greenroom check`: one list of diagnostics, as text or JSON, and a line for each part.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use greenroom_protocol::*;
use serde_json::json;

use crate::Style;
use crate::excerpt::excerpt;
use crate::failure::primary_frame;
use crate::problems::problems;
use crate::run::{Run, relative};
use crate::summary::{by_status, row};
use crate::text::{Ink, one_line, plural};

/// Output that no person is watching stays short, and JSON has the rest.
const MOST_DIFF_LINES: usize = 30;
const MOST_DIAGNOSTICS: usize = 100;

pub struct CheckReport {
    root: PathBuf,
    asked: Check,
    findings: Findings,
    tests: Option<Run>,
}

fn bare(kind: DiagnosticKind, file: &str, message: String, hint: Option<String>) -> Diagnostic {
    Diagnostic { kind, file: file.to_owned(), line: 1, column: 1, message, hint, diff: None }
}

fn is_change(diagnostic: &Diagnostic) -> bool {
    diagnostic.kind == DiagnosticKind::Baseline && diagnostic.diff.is_some()
}

impl CheckReport {
    pub fn new(root: &Path, asked: &Check, mut findings: Findings) -> Self {
        let is_missing = findings.baseline.as_ref().is_some_and(|it| it.standing == BaselineStanding::Missing);
        if is_missing && findings.diagnostics.iter().all(|it| it.kind != DiagnosticKind::Baseline) {
            let hint = "run `greenroom check` on your own machine, and commit .greenroom/baseline".to_owned();
            let message = "there is no baseline, and none is recorded where CI is set".to_owned();
            findings.diagnostics.push(bare(DiagnosticKind::Baseline, ".greenroom/baseline", message, Some(hint)));
        }
        Self { root: root.to_owned(), asked: asked.clone(), findings, tests: None }
    }

    pub fn observe(&mut self, event: &Event) {
        self.tests.get_or_insert_default().observe(event);
    }

    /// Adds the run's failures. An app can be checked without a test, unless tests are what was asked for.
    pub fn finish_tests(&mut self, needs_tests: bool) {
        let run = self.tests.get_or_insert_default();
        run.failures.retain(|failure| needs_tests || !failure.is_lack_of_tests());
        let mut found = Vec::new();
        for problem in problems(run) {
            for (index, failure) in problem.failures.iter().enumerate() {
                if let Some(Diagnostic { message, .. }) = found.last_mut().filter(|_| index > 0 && failure.is_account())
                {
                    message.extend(["\n\n", &Ink::PLAIN.clean(failure.message.trim_end())]);
                    continue;
                }
                let title = if problem.name.is_empty() { String::new() } else { format!("{}: ", problem.name) };
                let message = Ink::PLAIN.clean(&format!("{title}{}", failure.message.trim_end())).into_owned();
                let frame = primary_frame(failure);
                let file = frame.map(|it| &*it.file).or(problem.file.map(|it| &*it.path)).unwrap_or("package.json");
                let (line, column) = frame.map_or((1, 1), |it| (it.line, it.column));
                let diagnostic = bare(DiagnosticKind::Test, relative(file, &self.root), message, failure.hint.clone());
                found.push(Diagnostic { line, column, diff: failure.diff.clone(), ..diagnostic });
            }
        }
        if found.is_empty()
            && !run.tally.is_green()
            && (!run.files.is_empty() || run.tally.ending != Some(Ending::Complete))
        {
            found.push(bare(
                DiagnosticKind::Test,
                "package.json",
                "the tests did not all run and pass".to_owned(),
                None,
            ));
        }
        self.findings.diagnostics.extend(found);
        self.findings.diagnostics.sort_by_key(|diagnostic| diagnostic.kind);
    }

    /// Takes the baseline's part from a later check, such as one that accepted changes.
    pub fn replace_baseline(&mut self, later: Findings) {
        self.findings.diagnostics.retain(|diagnostic| diagnostic.kind != DiagnosticKind::Baseline);
        self.findings.diagnostics.extend(later.diagnostics);
        self.findings.baseline = later.baseline;
    }

    pub fn is_ok(&self) -> bool {
        self.findings.diagnostics.is_empty()
    }

    pub fn untyped(&self) -> Option<&str> {
        self.findings.untyped.as_deref()
    }

    pub fn changes(&self) -> &[BaselineChange] {
        self.findings.baseline.as_ref().map_or(&[], |baseline| &baseline.changed)
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let mut baseline = serde_json::to_value(self.findings.baseline.clone().unwrap_or_default())?;
        for change in baseline["changed"].as_array_mut().into_iter().flatten().filter_map(|it| it.as_object_mut()) {
            change.shift_remove("id");
        }
        if self.findings.baseline.is_none() {
            baseline["standing"] = "skipped".into();
        }
        let report = json!({ "ok": self.is_ok(), "diagnostics": self.findings.diagnostics, "baseline": baseline, "untyped": self.untyped() });
        serde_json::to_writer(&mut *out, &report)?;
        writeln!(out)
    }

    pub fn write_diagnostics(&self, style: Style, has_changes: bool, out: &mut impl Write) -> io::Result<()> {
        let all: Vec<_> = self.findings.diagnostics.iter().filter(|it| has_changes || !is_change(it)).collect();
        let shown = if style.interactive { all.len() } else { all.len().min(MOST_DIAGNOSTICS) };
        all[..shown].iter().try_for_each(|diagnostic| self.write(diagnostic, "", style, out))?;
        match all.len() - shown {
            0 => Ok(()),
            left => writeln!(out, "and {}, which --json lists", plural(left as u64, "more diagnostic")),
        }
    }

    pub fn write_change(&self, index: usize, style: Style, out: &mut impl Write) -> io::Result<()> {
        let change = self.findings.diagnostics.iter().filter(|it| is_change(it)).nth(index);
        change.map_or(Ok(()), |it| self.write(it, &format!("[{}/{}] ", index + 1, self.changes().len()), style, out))
    }

    fn write(&self, diagnostic: &Diagnostic, count: &str, style: Style, out: &mut impl Write) -> io::Result<()> {
        let Diagnostic { kind, file, line, column, message, hint, diff } = diagnostic;
        let (ink, word) = (Ink::new(style.colour), format!("{kind:?}").to_lowercase());
        let word = if is_change(diagnostic) { ink.paint(word).yellow().bold() } else { ink.paint(word).red().bold() };
        let message = Ink::PLAIN.clean(message);
        let mut lines = message.lines();
        writeln!(out, "{count}{}:{line}:{column}: {word}: {}", one_line(file), lines.next().unwrap_or_default())?;
        let most = if style.interactive { usize::MAX } else { MOST_DIFF_LINES };
        lines.take(most).try_for_each(|line| writeln!(out, "  {line}"))?;
        if style.interactive && *kind != DiagnosticKind::Baseline {
            let frame = Frame {
                function: None,
                file: self.root.join(file).to_string_lossy().into_owned(),
                line: *line,
                column: *column,
            };
            excerpt(&frame, ink).map_or(Ok(()), |excerpt| writeln!(out, "{excerpt}"))?;
        }
        let diff = Ink::PLAIN.clean(diff.as_deref().unwrap_or_default());
        for line in diff.lines().take(most) {
            // In a test's difference it is the expected side that has a minus.
            let painted = match (line.as_bytes().first(), is_change(diagnostic)) {
                (Some(b'-'), true) | (Some(b'+'), false) => ink.paint(line).red(),
                (Some(b'+' | b'-'), _) => ink.paint(line).green(),
                _ => ink.paint(line).dim(),
            };
            writeln!(out, "  {painted}")?;
        }
        if let left @ 1.. = diff.lines().count().saturating_sub(most) {
            writeln!(out, "    and {}", plural(left as u64, "more line"))?;
        }
        // The summary says once how changes are accepted.
        if let Some(hint) = hint.as_ref().filter(|_| !is_change(diagnostic)) {
            writeln!(out, "  {}: {}", ink.paint("hint").cyan().bold(), ink.clean(hint))?;
        }
        if style.interactive { writeln!(out) } else { Ok(()) }
    }

    pub fn write_summary(&self, style: Style, out: &mut impl Write) -> io::Result<()> {
        let ink = Ink::new(style.colour);
        let count = |kind, noun, none: &str| match self.findings.diagnostics.iter().filter(|it| it.kind == kind).count()
        {
            0 => ink.paint(none).green().to_string(),
            count => ink.paint(plural(count as u64, noun)).red().to_string(),
        };
        let types = self
            .untyped()
            .map_or_else(|| count(DiagnosticKind::Type, "error", "no errors"), |why| format!("not checked: {why}"));
        row("Types", if self.asked.types { &types } else { "" }, ink, out)?;
        row("Tests", &self.tests.as_ref().map(|run| by_status(&run.tally.tests, ink)).unwrap_or_default(), ink, out)?;
        row(
            "Hazards",
            &if self.asked.hazards { count(DiagnosticKind::Hazard, "hazard", "none") } else { String::new() },
            ink,
            out,
        )?;
        let Some(BaselineReport { standing, unchanged, accepted, changed, handlers, understood }) =
            &self.findings.baseline
        else {
            return Ok(());
        };
        let mut parts = vec![match standing {
            BaselineStanding::Missing => ink.paint("not compared").red().to_string(),
            BaselineStanding::Recorded => format!("{unchanged} recorded in .greenroom/baseline, for you to commit"),
            BaselineStanding::Compared => format!("{unchanged} unchanged"),
        }];
        parts.extend((*accepted > 0).then(|| ink.paint(format!("{accepted} accepted")).green().to_string()));
        let advice = "accept with `greenroom check --accept` if meant";
        parts.extend(
            (!changed.is_empty())
                .then(|| format!("{} ({advice})", ink.paint(format!("{} changed", changed.len())).yellow())),
        );
        row("Baseline", &parts.join(", "), ink, out)?;
        row(
            "Handlers",
            &if *handlers > 0 { format!("{understood} of {handlers} fully understood") } else { String::new() },
            ink,
            out,
        )
    }
}
