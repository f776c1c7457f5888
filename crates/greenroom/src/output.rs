//! Connects a run's events to the reporters that the flags ask for.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::Path;

use greenroom_engine::{Client, Install};
use greenroom_protocol::{Event, Failure, Request, Response, Run, Subject};
use greenroom_report::{
    Circumstances, Format, Reporter, Style, Tally, coverage_reporter, durations_reporter, evidence_reporter, reporter,
};

use crate::arguments::Test;

/// Returns whether the run was green, or nothing if a save turned out to have changed nothing.
pub fn report(client: &mut Client, request: Request, test: &Test) -> Result<Option<bool>, Failure> {
    let (mut tally, mut reporters, mut outcome) = (Tally::default(), None, Ok(()));
    let is_release = test.run().for_release;
    let mut observe = |event: Event| {
        tally.observe(&event);
        if let Event::Inspectable(url) = &event {
            // Editors look for Node's own words.
            eprintln!("Debugger listening on {url}");
        }
        match reporters.get_or_insert_with(|| open(test)) {
            Ok(reporters) => {
                for error in reporters.iter_mut().filter_map(|reporter| reporter.observe(&event).err()) {
                    outcome = Err(error);
                }
            }
            Err(error) => outcome = Err(io::Error::other(error.to_string())),
        }
    };
    client.request(&request, |response| {
        let Response::Event(event) = response else { return };
        let objection = is_release.then(|| crate::release::objection(&event)).flatten();
        [event].into_iter().chain(objection).for_each(&mut observe);
    })?;
    conclude(outcome).map(|()| reporters.map(|_| tally.is_green()))
}

pub fn conclude(outcome: io::Result<()>) -> Result<(), Failure> {
    match outcome {
        // Whoever closed the pipe has read all that they want.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(unwritable(&error)),
        _ => Ok(()),
    }
}

pub fn unwritable(error: &io::Error) -> Failure {
    Failure::new("UsageError", format!("the report cannot be written: {error}"))
}

fn open(test: &Test) -> io::Result<Vec<Box<dyn Reporter>>> {
    let mut reporters: Vec<_> = test.report.iter().map(|path| evidence(path, &test.run())).collect::<Result<_, _>>()?;
    reporters.extend(test.record_durations.then(durations_reporter));
    reporters.extend(printers(test.reporter, test.output_file.as_deref())?);
    Ok(reporters)
}

/// What `--reporter` and `--outputFile` ask for.
pub fn printers(format: Format, file: Option<&Path>) -> io::Result<Vec<Box<dyn Reporter>>> {
    let terminal = Style { colour: console::colors_enabled(), interactive: io::stdout().is_terminal() };
    let mut reporters = Vec::new();
    if let Some(path) = file {
        reporters.push(reporter(format, Style::default(), Box::new(create(path)?)));
    }
    let shown = if file.is_some() { Format::Tree } else { format };
    reporters.extend([coverage_reporter(shown), reporter(shown, terminal, Box::new(io::stdout()))]);
    Ok(reporters)
}

pub fn evidence(path: &Path, run: &Run) -> io::Result<Box<dyn Reporter>> {
    // `greenroom test --report cart.test.ts` is a slip, and must not cost the file.
    let name = path.to_string_lossy();
    if path.exists()
        && [".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".vue", ".test.json"].iter().any(|it| name.ends_with(it))
    {
        return Err(io::Error::other(format!("{name} is a source file, and --report takes the file to write")));
    }
    let install = Install::find().map_err(|failure| io::Error::other(failure.message))?;
    let is_smoke = matches!(run.subject, Some(Subject::Smoke { .. }));
    let circumstances = Circumstances { level: run.level, is_smoke, runner: install.program, runtime: install.runtime };
    Ok(evidence_reporter(circumstances, Box::new(create(path)?)))
}

fn create(path: &Path) -> io::Result<File> {
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    file.map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
}

pub fn complain(failure: &Failure, root: &Path) {
    eprintln!("{}", greenroom_report::render_failure(failure, root, console::colors_enabled_stderr()).trim_end());
}
