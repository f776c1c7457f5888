//! Connects a run's events to the reporters that the flags ask for.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::Path;

use greenroom_engine::Client;
use greenroom_protocol::{Failure, Request, Response};
use greenroom_report::{Format, Reporter, Style, Tally, reporter};

use crate::arguments::Test;

/// Returns whether the run was green, or nothing if a save turned out to have changed nothing.
pub fn report(client: &mut Client, request: Request, test: &Test) -> Result<Option<bool>, Failure> {
    let (mut tally, mut reporters, mut outcome) = (Tally::default(), None, Ok(()));
    client.request(&request, |response| {
        let Response::Event(event) = response else { return };
        tally.observe(&event);
        match reporters.get_or_insert_with(|| open(test)) {
            Ok(reporters) => {
                for error in reporters.iter_mut().filter_map(|reporter| reporter.observe(&event).err()) {
                    outcome = Err(error);
                }
            }
            Err(error) => outcome = Err(io::Error::other(error.to_string())),
        }
    })?;
    match outcome {
        // Whoever closed the pipe has read all that they want.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new("UsageError", format!("the report cannot be written: {error}")))
        }
        _ => Ok(reporters.map(|_| tally.is_green())),
    }
}

fn open(test: &Test) -> io::Result<Vec<Box<dyn Reporter>>> {
    let terminal = Style { colour: console::colors_enabled(), interactive: io::stdout().is_terminal() };
    let Some(path) = &test.output_file else {
        return Ok(vec![reporter(test.reporter, terminal, Box::new(io::stdout()))]);
    };
    let create = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    let file = create().map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
    let plain = Style { colour: false, interactive: false };
    Ok(vec![reporter(test.reporter, plain, Box::new(file)), reporter(Format::Tree, terminal, Box::new(io::stdout()))])
}

pub fn complain(failure: &Failure, root: &Path) {
    eprintln!("{}", greenroom_report::render_failure(failure, root, console::colors_enabled_stderr()).trim_end());
}
