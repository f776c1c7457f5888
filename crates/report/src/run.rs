//! What the events of a run have said so far.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_protocol::{Coverage, Event, Failure, FileResult, Split};

use crate::Tally;
use crate::text::one_line;

#[derive(Default)]
pub(crate) struct Run {
    pub root: PathBuf,
    pub started_at_ms: u64,
    pub duration_ms: f64,
    pub seed: Option<i64>,
    pub split: Option<Split>,
    /// Sorted once the run has finished.
    pub files: Vec<Arc<FileResult>>,
    /// Failures that belong to no file.
    pub failures: Vec<Failure>,
    pub coverage: Option<Arc<Coverage>>,
    pub tally: Tally,
}

impl Run {
    pub fn observe(&mut self, event: &Event) {
        self.tally.observe(event);
        match event {
            Event::RunStarted(start) => {
                self.root = PathBuf::from(&start.root);
                self.started_at_ms = start.started_at_ms;
                (self.seed, self.split) = (start.seed, start.split.clone());
            }
            Event::FileQueued(_)
            | Event::FileStarted { .. }
            | Event::TestsFinished(_)
            | Event::Stepped(_)
            | Event::Inspectable(_) => {}
            Event::FileFinished(file) => self.files.push(Arc::clone(file)),
            Event::RunFailed(failure) => self.failures.push(failure.clone()),
            Event::Covered(coverage) => self.coverage = Some(coverage.clone()),
            Event::RunFinished(end) => {
                self.duration_ms = end.duration_ms;
                sort(&mut self.files);
            }
        }
    }
}

pub(crate) fn sort(files: &mut [Arc<FileResult>]) {
    files.sort_by(|a, b| (&a.path, &a.project).cmp(&(&b.path, &b.project)));
}

/// The path from `root`, or the whole path of a file outside it.
pub(crate) fn relative<'a>(path: &'a str, root: &Path) -> &'a str {
    Path::new(path).strip_prefix(root).ok().and_then(Path::to_str).unwrap_or(path)
}

/// A file as people name it: `src/cart.test.ts`, or `[client] src/cart.test.ts` among several projects.
pub(crate) fn label(file: &FileResult, root: &Path) -> String {
    let path = one_line(relative(&file.path, root));
    match &file.project {
        Some(project) => format!("[{}] {path}", one_line(project)),
        None => path.into_owned(),
    }
}
