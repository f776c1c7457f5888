//! One live line on the terminal while tests run. It leaves nothing behind.

use std::time::Duration;

use greenroom_protocol::Event;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::run::{Run, relative};
use crate::summary::by_status;
use crate::text::{Ink, one_line};

pub(crate) struct Progress {
    ink: Ink,
    files: u64,
    /// Made when the first file starts, so a run that reuses every result draws nothing and starts no thread.
    bar: Option<ProgressBar>,
    /// Oldest first. The oldest is the one named, since it is the one that holds the run up.
    running: Vec<String>,
}

impl Progress {
    pub fn new(ink: Ink) -> Self {
        Self { ink, files: 0, bar: None, running: Vec::new() }
    }

    pub fn observe(&mut self, event: &Event, run: &Run) {
        match event {
            Event::RunStarted(start) => self.files = start.files.into(),
            Event::FileStarted { path } => {
                self.running.push(path.clone());
                self.bar.get_or_insert_with(|| bar(self.files));
            }
            Event::FileFinished(file) => {
                if let Some(position) = self.running.iter().position(|path| *path == file.path) {
                    self.running.remove(position);
                }
            }
            Event::RunFailed(_)
            | Event::FileQueued(_)
            | Event::TestsFinished(_)
            | Event::Stepped(_)
            | Event::Inspectable(_) => {}
            Event::Covered(_) | Event::RunFinished(_) => self.bar = None,
        }
        let Some(bar) = &self.bar else { return };
        let tests = &run.tally.tests;
        let counts = if tests.total() == 0 { String::new() } else { by_status(tests, self.ink) + "  " };
        let oldest = self.running.first().map_or("", |path| relative(path, &run.root));
        bar.set_position(run.files.len() as u64);
        bar.set_message(format!("{counts}{}", self.ink.paint(one_line(oldest)).dim()));
    }
}

/// A bar that clears itself when it is dropped.
fn bar(files: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} files  {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::with_draw_target(Some(files), ProgressDrawTarget::stdout());
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
