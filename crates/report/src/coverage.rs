//! The reports of coverage that are no part of the run's own report.

use std::io::{self, Write};

use greenroom_protocol::Event;

use crate::{Format, Reporter};

struct CoverageReports {
    /// What standard output carries.
    shown: Format,
}

pub fn coverage_reporter(shown: Format) -> Box<dyn Reporter> {
    Box::new(CoverageReports { shown })
}

impl Reporter for CoverageReports {
    fn observe(&mut self, event: &Event) -> io::Result<()> {
        let Event::Covered(coverage) = event else { return Ok(()) };
        greenroom_coverage::write_reports(coverage)?;
        if matches!(self.shown, Format::Json | Format::Junit) {
            write!(io::stderr(), "{}", greenroom_coverage::for_terminal(coverage, console::colors_enabled_stderr()))?;
        }
        Ok(())
    }
}
