//! `greenroom smoke`: one run with three checks, each of which gets a line.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use greenroom_engine::Client;
use greenroom_protocol::{Caller, Event, Failure, FileResult, Request, Response, Reuse, Run, Status, Subject};
use greenroom_report::{Tally, render_failure};

use crate::arguments::Common;
use crate::output;

#[derive(Args)]
pub struct Smoke {
    /// The module. Its view is its default export, or the one that `MODULE#Name` names
    module: String,
    /// Write what the checks show, and do not show, to this file as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

pub fn smoke(mut client: Client, caller: Caller, smoke: &Smoke, root: &Path) -> Result<ExitCode, Failure> {
    let subject = Some(Subject::Smoke { module: smoke.module.clone() });
    let run = Run { subject, reuse: Reuse::None, evidence: smoke.report.is_some(), ..Run::default() };
    let (mut tally, mut events) = (Tally::default(), Vec::new());
    client.request(&Request::Run(caller, run.clone()), |response| {
        if let Response::Event(event) = response {
            events.push(event);
        }
    })?;
    for event in &events {
        tally.observe(event);
        match event {
            Event::FileFinished(file) => print(file, root),
            Event::RunFailed(failure) => output::complain(failure, root),
            _ => {}
        }
    }
    println!("\nThis made no interaction assertions: it shows nothing of what clicks and typing do.");
    if let Some(path) = &smoke.report {
        let write =
            || output::evidence(path, &run).and_then(|mut it| events.iter().try_for_each(|one| it.observe(one)));
        write().map_err(|error| output::unwritable(&error))?;
    }
    Ok(ExitCode::from(u8::from(!tally.is_green())))
}

fn print(file: &FileResult, root: &Path) {
    // The first test only holds the checks.
    for check in file.tests.iter().skip(1) {
        let mark = match check.status {
            Status::Passed => console::style("✓").green(),
            Status::Failed => console::style("✗").red(),
            _ => console::style("-").dim(),
        };
        println!("{mark} {}{}", check.title, check.note.as_ref().map(|it| format!(" ({it})")).unwrap_or_default());
    }
    for failure in file.tests.iter().flat_map(|test| &test.failures).chain(&file.failures) {
        print!("\n{}", render_failure(failure, root, console::colors_enabled()));
    }
}
