//! `greenroom merge`: one report from those of a run's shards.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use greenroom_protocol::{Ending, Event, Failure};
use greenroom_report::{Format, Tally, durations_reporter};

use crate::output::{conclude, printers};

#[derive(Args)]
pub struct Merge {
    /// What each shard wrote with `--reporter json --outputFile`
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// tree, dot, json, junit or github
    #[arg(long, value_name = "NAME", default_value = "tree")]
    reporter: Format,
    /// Write the report to this file, and the tree to the terminal
    #[arg(long = "outputFile", value_name = "FILE")]
    output_file: Option<PathBuf>,
    /// Write how long each file took to .greenroom/durations.json, by which shards are balanced
    #[arg(long)]
    record_durations: bool,
}

pub fn merge(options: &Merge, root: &Path) -> Result<ExitCode, Failure> {
    let read = |path: &PathBuf| match std::fs::read(path) {
        Ok(bytes) => Ok((path.display().to_string(), greenroom_disk::text(&bytes).into_owned())),
        Err(error) => Err(Failure::new("MergeError", format!("{} cannot be read: {error}", path.display()))),
    };
    let reports = options.reports.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut events = greenroom_report::merge(&reports, root)?;
    // A shard that stopped early has no coverage.
    let is_complete = matches!(events.last(), Some(Event::RunFinished(end)) if end.ending == Ending::Complete);
    if is_complete && !events.iter().any(|event| matches!(event, Event::RunFailed(_))) {
        let whole: Vec<_> = reports.iter().flat_map(|(_, text)| serde_json::from_str(text)).collect();
        let last = events.len() - 1;
        events.splice(last..last, greenroom_coverage::merge_reports(&whole, &root.to_string_lossy())?);
    }
    let mut tally = Tally::default();
    events.iter().for_each(|event| tally.observe(event));
    conclude(printers(options.reporter, options.output_file.as_deref()).and_then(|printers| {
        let mut reporters = options.record_durations.then(durations_reporter).into_iter().chain(printers);
        reporters.try_for_each(|mut reporter| events.iter().try_for_each(|event| reporter.observe(event)))
    }))?;
    Ok(ExitCode::from(u8::from(!tally.is_green())))
}
