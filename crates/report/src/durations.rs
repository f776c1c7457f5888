//! Records how long each file takes, by which shards are balanced.

use std::fs;
use std::io;

use greenroom_protocol::{Durations, Ending, Event, FileResult};

use crate::Reporter;
use crate::run::Run;

pub fn durations_reporter() -> Box<dyn Reporter> {
    Box::new(Recorder(Run::default()))
}

struct Recorder(Run);

impl Reporter for Recorder {
    fn observe(&mut self, event: &Event) -> io::Result<()> {
        let Self(run) = self;
        run.observe(event);
        // A run that stopped early must not replace what a whole one recorded.
        if run.tally.ending != Some(Ending::Complete) || !run.failures.is_empty() {
            return Ok(());
        }
        let entry = |file: &FileResult| {
            (Durations::name(&run.root, file.project.as_deref(), &file.path), file.cost_ms.ceil() as u32)
        };
        let milliseconds = run.files.iter().map(|file| entry(file)).collect();
        let text = serde_json::to_string_pretty(&Durations { version: Durations::VERSION, milliseconds })? + "\n";
        let path = run.root.join(Durations::PATH);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text))
    }
}
