//! Turns the events of a run into text for people and programs.
//! Never runs a test or decides a verdict, and reads a file only to show its lines or to give its hash.

mod check;
mod coverage;
mod durations;
mod evidence;
mod excerpt;
mod failure;
mod github;
mod human;
mod json;
mod junit;
mod merge;
mod problems;
mod progress;
mod run;
mod status;
mod summary;
mod tally;
mod text;
mod tree;

use std::io::{self, BufWriter, Write};
use std::str::FromStr;

use greenroom_protocol::Event;

pub use crate::check::CheckReport;
pub use crate::coverage::coverage_reporter;
pub use crate::durations::durations_reporter;
pub use crate::evidence::{Circumstances, evidence_reporter};
pub use crate::excerpt::source_of;
pub use crate::failure::{description, primary_frame, render_failure};
pub use crate::merge::merge;
pub use crate::status::{Entry, Light, entries, render_verdict, write_status};
pub use crate::tally::Tally;

use crate::progress::Progress;
use crate::run::Run;
use crate::text::Ink;

/// Large enough that a report of many megabytes takes few system calls.
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tree,
    Dot,
    Json,
    Junit,
    Github,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no reporter named {0:?}; choose tree, dot, json, junit or github")]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        match name {
            "tree" => Ok(Self::Tree),
            "dot" => Ok(Self::Dot),
            "json" => Ok(Self::Json),
            "junit" => Ok(Self::Junit),
            "github" => Ok(Self::Github),
            _ => Err(UnknownFormat(name.to_owned())),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub colour: bool,
    /// The output is a terminal, so the tree reporter shows live progress and the tests themselves.
    pub interactive: bool,
}

/// One view of one run. It has written and flushed everything once it has seen `RunFinished`.
pub trait Reporter {
    fn observe(&mut self, event: &Event) -> io::Result<()>;
}

pub fn reporter(format: Format, style: Style, out: Box<dyn Write>) -> Box<dyn Reporter> {
    let progress = (format == Format::Tree && style.interactive).then(|| Progress::new(Ink::new(style.colour)));
    Box::new(Printer { format, style, progress, run: Run::default(), out: BufWriter::with_capacity(BUFFER_BYTES, out) })
}

/// Files finish in any order, so every format waits for the end of the run and writes them sorted.
struct Printer {
    format: Format,
    style: Style,
    progress: Option<Progress>,
    run: Run,
    out: BufWriter<Box<dyn Write>>,
}

impl Reporter for Printer {
    fn observe(&mut self, event: &Event) -> io::Result<()> {
        self.run.observe(event);
        if let Some(progress) = &mut self.progress {
            progress.observe(event, &self.run);
        }
        let (run, out, ink) = (&self.run, &mut self.out, Ink::new(self.style.colour));
        match (event, self.format) {
            (Event::FileFinished(file), Format::Dot) => human::write_dots(file, ink, out)?,
            (Event::RunFinished(_), Format::Dot) => human::write_after_dots(run, ink, out)?,
            (Event::RunFinished(_), Format::Tree) if self.style.interactive => human::write_full(run, ink, out)?,
            (Event::RunFinished(_), Format::Tree) => human::write_short(run, ink, out)?,
            (Event::RunFinished(_), Format::Json) => json::write(run, out)?,
            (Event::RunFinished(_), Format::Junit) => junit::write(run, out)?,
            (Event::RunFinished(_), Format::Github) => github::write(run, ink, out)?,
            _ => return Ok(()),
        }
        out.flush()
    }
}
