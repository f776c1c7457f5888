//! Hazards and changes of behaviour as diagnostics, and the recording of the baseline.

use greenroom_protocol::*;

use crate::baseline::{FOLDER, Kept, source_line};
use crate::files::Host;
use crate::hazards::{Found, Hazard, is_waived};
use crate::model::{App, Model};
use crate::reach::Reach;
use crate::term::Place;
use crate::units::Entry;

impl Model {
    /// Writes only what `check.baseline` allows, and nothing while a source file cannot be parsed.
    pub fn check(&mut self, host: &dyn Host, check: &Check) -> Result<Findings, Failure> {
        self.with_sources(host, |model| {
            let kind = if check.baseline.is_some() { DiagnosticKind::Baseline } else { DiagnosticKind::Hazard };
            let mut findings = Findings { diagnostics: model.syntax_errors(kind), ..Findings::default() };
            let is_whole = findings.diagnostics.is_empty();
            let app = model.derive(host, check.baseline.is_some() && is_whole);
            if check.hazards {
                findings.diagnostics.extend(model.hazards(&app));
            }
            if let Some(recording) = &check.baseline {
                let mut report = BaselineReport::default();
                if is_whole {
                    model.settle_baseline(host, &app, recording, &mut report, &mut findings.diagnostics)?;
                }
                findings.diagnostics.extend(report.changed.iter().map(diagnostic));
                findings.baseline = Some(report);
            }
            Ok(findings)
        })
    }

    fn at(&self, kind: DiagnosticKind, place: Place, message: String, hint: &str) -> Diagnostic {
        let file = self.files.get(place.file);
        let (line, column) = file.source.position(place.at);
        Diagnostic { kind, file: file.path.clone(), line, column, message, hint: Some(hint.to_owned()), diff: None }
    }

    pub(crate) fn syntax_errors(&self, kind: DiagnosticKind) -> Vec<Diagnostic> {
        let hint = "mend it or, if the file is no part of the app, list it in .greenroomignore";
        let errors = self
            .files
            .live()
            .filter(|(_, file)| file.is_own || file.path.starts_with("../") || file.path.ends_with(".json"));
        let errors = errors.filter_map(|(number, file)| Some((number, file.source.error.as_ref()?)));
        let error = |(file, (at, message)): (u32, &(u32, String))| {
            self.at(kind, Place { file, at: *at }, format!("this file cannot be analysed: {message}"), hint)
        };
        let mut errors: Vec<_> = errors.map(error).collect();
        errors.sort();
        errors
    }

    pub(crate) fn hazards(&self, app: &App) -> Vec<Diagnostic> {
        let mut reach = None;
        let mut holds = |found: &&Found| match found.hazard {
            Hazard::SubmitsNothing(_, view) => !reach.get_or_insert_with(|| Reach::new(app)).is_in_form(view),
            _ => self.files.get(found.place.file).is_own,
        };
        let mut hazards = Vec::new();
        for Found { place, hazard } in app.units.iter().flat_map(|(_, unit)| &unit.hazards).filter(&mut holds) {
            let (message, hint) = hazard.words();
            let found = self.at(DiagnosticKind::Hazard, *place, message, hint);
            hazards.extend((!is_waived(&self.files.get(place.file).source, found.line)).then_some(found));
        }
        hazards.sort();
        hazards.dedup_by(|a, b| (&a.file, a.line, a.column) == (&b.file, b.line, b.column));
        hazards
    }

    fn kept(&self, entry: &Entry) -> Kept {
        let home = entry.home.map_or("", |home| &self.files.get(home).path);
        Kept { kind: entry.kind, home: home.into(), name: entry.name.clone(), text: entry.text.clone() }
    }

    fn record(&self, app: &App) -> Result<(), Failure> {
        let mut files: Vec<_> = app.entries().map(|entry| self.files.get(entry.place.file)).collect();
        files.sort_by_key(|file| &file.path);
        files.dedup_by_key(|file| &file.path);
        let sources: String = files.iter().map(|file| source_line(&file.path, file.hash)).collect();
        self.shelf.write(app.entries().map(|entry| self.kept(entry)).collect(), &sources)
    }

    fn settle_baseline(
        &mut self,
        host: &dyn Host,
        app: &App,
        recording: &Recording,
        report: &mut BaselineReport,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Failure> {
        for handler in app.entries().filter(|entry| entry.kind == EntryKind::Handler && entry.is_reached) {
            report.handlers += 1;
            report.understood += u32::from(!handler.is_opaque);
        }
        let baseline = match self.shelf.read(host.disk()) {
            Ok(baseline) => baseline,
            // What a later release wrote is never written over.
            Err(failure) if *recording == Recording::All && failure.name != "VersionError" => None,
            Err(Failure { message, hint, frames, .. }) => {
                let file = frames[0].file.find(FOLDER).map_or(FOLDER, |at| &frames[0].file[at..]).to_owned();
                diagnostics.push(Diagnostic {
                    kind: DiagnosticKind::Baseline,
                    file,
                    line: frames[0].line,
                    column: 1,
                    message,
                    hint,
                    diff: None,
                });
                return Ok(());
            }
        };
        let Some(baseline) = baseline else {
            if *recording != Recording::Never {
                self.record(app)?;
                (report.standing, report.unchanged) = (BaselineStanding::Recorded, app.entries().count() as u32);
            }
            return Ok(());
        };
        report.standing = BaselineStanding::Compared;
        self.compare(host, &baseline, app, |comparison, changes| {
            let is_accepted = |change: &BaselineChange| match recording {
                Recording::Only(ids) => ids.contains(&change.id),
                recording => *recording == Recording::All,
            };
            let (accepted, left): (Vec<_>, Vec<_>) = changes.into_iter().partition(|(change, _)| is_accepted(change));
            (report.unchanged, report.accepted) = (comparison.unchanged, accepted.len() as u32);
            report.changed = left.into_iter().map(|(change, _)| change).collect();
            if report.changed.is_empty() && (*recording == Recording::All || !accepted.is_empty()) {
                return self.record(app);
            }
            if accepted.is_empty() {
                return Ok(());
            }
            let is_kept =
                |kept: &&Kept| !accepted.iter().any(|(_, pair)| pair.old.is_some_and(|old| std::ptr::eq(old, *kept)));
            let new = accepted.iter().filter_map(|(_, pair)| pair.new).map(|entry| self.kept(entry));
            self.shelf.write(baseline.entries().filter(is_kept).cloned().chain(new).collect(), &baseline.sources)
        })
    }
}

fn diagnostic(change: &BaselineChange) -> Diagnostic {
    let hint = "if this is meant, accept it with `greenroom check --accept`";
    let (file, diff) = (change.file.clone(), Some(change.diff.clone()));
    Diagnostic {
        kind: DiagnosticKind::Baseline,
        file,
        line: change.line,
        column: 1,
        message: change.sentence(),
        hint: Some(hint.to_owned()),
        diff,
    }
}
