//! What stops a release, though it would not fail a run.

use greenroom_protocol::{Event, Failure};

/// The note that the runtime gives a test which a `.only` kept from running.
const PASSED_OVER: &str = "another test has .only";

pub fn objection(event: &Event) -> Option<Event> {
    let Event::FileFinished(file) = event else { return None };
    file.tests.iter().find(|test| test.note.as_deref() == Some(PASSED_OVER))?;
    let failure = Failure::new("ReleaseError", "a `.only` keeps this file's other tests from running");
    Some(Event::RunFailed(failure.hint("remove it: a release needs every test to pass").at(&file.path, 1, 1)))
}
