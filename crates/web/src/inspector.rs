//! What the dashboard shows of one test.

use std::path::Path;

use greenroom_live::Live;
use greenroom_modules::{declarations, line_of};
use greenroom_protocol::{Event, Failure, Replay, Status, TestName};
use greenroom_report::{primary_frame, source_of};
use serde_json::{Map, Value, json};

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
    let (accounts, failures): (Vec<_>, Vec<_>) = failures.iter().partition(|failure| failure.is_account());
    let accounts: Vec<_> = accounts.iter().map(|account| &account.message).collect();
    let failures: Vec<_> = failures.iter().map(|it| json!({ "failure": it, "excerpt": excerpt(it) })).collect();
    let place = json!({ "file": file.path, "line": line.unwrap_or(1), "column": 1 });
    Ok(Reply::json(
        &json!({ "place": place, "test": entry.result, "failures": failures, "accounts": accounts, "output": output }),
    ))
}

fn excerpt(failure: &Failure) -> Option<Value> {
    let frame = primary_frame(failure)?;
    let first = (frame.line as usize).saturating_sub(LINES_AROUND + 1);
    let source = source_of(&frame.file)?;
    let lines = source.lines().take(frame.line as usize + LINES_AROUND - 2).skip(first);
    let lines: Vec<String> = lines.map(|line| line.chars().take(WIDTH).collect()).collect();
    Some(json!({ "at": frame, "first": first + 1, "lines": lines }))
}

/// With the address of each file's chapter in the app's book, if that is being served.
pub fn dossier(live: &Live, name: TestName) -> Result<Reply, Refusal> {
    let (mut dossier, cache) = (live.dossier(name)?, live.root.join(".greenroom/cache"));
    // A result also rests on the absence of the paths that it tried, which are nothing to open.
    dossier.grounds.files.retain(|(path, _)| Path::new(path).is_file());
    let notice = std::fs::read(cache.join("book.json")).ok().and_then(|it| serde_json::from_slice::<Value>(&it).ok());
    let book = notice.as_ref().and_then(|it| it["url"].as_str()).filter(|url| url.starts_with("http://127.0.0.1:"));
    let chapter = |(path, _): &(String, _)| {
        let page = greenroom_book::part_file(Path::new(path).strip_prefix(&live.root).ok()?.to_str()?);
        Some((path.clone(), format!("{}/{page}", book.filter(|_| cache.join("book").join(&page).exists())?).into()))
    };
    let chapters: Map<_, _> = dossier.grounds.files.iter().filter_map(chapter).collect();
    Ok(Reply::json(&json!({ "dossier": dossier, "book": book, "chapters": chapters })))
}

/// The steps of the test, with those of its hooks, its parents and its children, and how it ended this time.
pub fn replay(live: &Live, name: TestName, how: Replay) -> Result<Reply, Refusal> {
    let (mut steps, mut status) = (Vec::new(), Status::Stale);
    for event in live.replay(name.clone(), how)? {
        match event {
            Event::Stepped(step) if step.titles.iter().zip(&name.titles).all(|(a, b)| a == b) => steps.push(step),
            Event::FileFinished(file) => {
                let own = file.tests.iter().find(|test| name.names(test)).map(|test| test.status);
                status = if file.failures.is_empty() { own.unwrap_or(status) } else { Status::Failed };
            }
            _ => {}
        }
    }
    let early = steps.len().saturating_sub(PAGES);
    steps[..early].iter_mut().for_each(|step| step.page = None);
    Ok(Reply::json(&json!({ "steps": steps, "status": status })))
}
