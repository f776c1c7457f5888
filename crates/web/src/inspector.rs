//! What the dashboard shows of one test.

use greenroom_live::Live;
use greenroom_modules::{declarations, line_of};
use greenroom_protocol::{Event, Failure, Replay, Status, TestName};
use greenroom_report::{primary_frame, source_of};
use serde_json::{Value, json};

use crate::reply::{Refusal, Reply};

/// Each page carries its stylesheets, so a long test keeps only its last.
const PAGES: usize = 100;
const LINES_AROUND: usize = 5;
/// In characters. A minified bundle has lines of megabytes.
const WIDTH: usize = 400;

pub fn result(live: &Live, id: &str) -> Result<Reply, Refusal> {
    let board = live.board();
    let (row, entry) = board.find(&live.root, &[id.to_owned()])?.remove(0);
    let file = &row.result;
    let declared = declarations(&file.path, &source_of(&file.path).unwrap_or_default());
    let line = entry.result.and_then(|test| line_of(&declared, &test.titles()));
    let (failures, output) = entry.result.map_or((&file.failures, &file.output), |test| (&test.failures, &test.output));
    let failures: Vec<_> = failures.iter().map(|it| json!({ "failure": it, "excerpt": excerpt(it) })).collect();
    let place = json!({ "file": file.path, "line": line.unwrap_or(1), "column": 1 });
    Ok(Reply::json(&json!({ "place": place, "test": entry.result, "failures": failures, "output": output })))
}

fn excerpt(failure: &Failure) -> Option<Value> {
    let frame = primary_frame(failure)?;
    let first = (frame.line as usize).saturating_sub(LINES_AROUND + 1);
    let source = source_of(&frame.file)?;
    let lines = source.lines().take(frame.line as usize + LINES_AROUND - 2).skip(first);
    let lines: Vec<String> = lines.map(|line| line.chars().take(WIDTH).collect()).collect();
    Some(json!({ "at": frame, "first": first + 1, "lines": lines }))
}

/// The steps of the test, with those of its hooks, its parents and its children, and how it ended this time.
pub fn replay(live: &Live, name: TestName, how: Replay) -> Result<Reply, Refusal> {
    let (mut steps, mut status) = (Vec::new(), Status::Stale);
    for event in live.replay(name.clone(), how)? {
        match event {
            Event::Stepped(step) if step.titles.iter().zip(&name.titles).all(|(a, b)| a == b) => steps.push(step),
            Event::FileFinished(file) => {
                status = file.tests.iter().find(|test| name.names(test)).map_or(status, |test| test.status);
            }
            _ => {}
        }
    }
    let early = steps.len().saturating_sub(PAGES);
    steps[..early].iter_mut().for_each(|step| step.page = None);
    Ok(Reply::json(&json!({ "steps": steps, "status": status })))
}
