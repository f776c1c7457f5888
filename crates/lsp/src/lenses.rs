//! A status and a way to run, on the line of each test and suite.

use std::path::Path;

use greenroom_live::Board;
use greenroom_modules::{Declaration, declarations};
use greenroom_report::{Entry, Light};
use serde_json::{Value, json};

/// Takes the ids of tests, or none for all.
pub const RUN: &str = "greenroom.run";

pub struct Lens {
    /// Counted from 0.
    pub line: u32,
    status: String,
    ids: Vec<String>,
}

impl Lens {
    pub fn shown(&self) -> [Value; 2] {
        let place = json!({ "line": self.line, "character": 0 });
        let lens = |command| json!({ "range": { "start": place, "end": place }, "command": command });
        [lens(json!({ "title": self.status, "command": "" })), lens(self.command("Run"))]
    }

    /// For editors that have no lenses.
    pub fn action(&self) -> Value {
        let title = format!("Run with greenroom ({})", self.status);
        json!({ "title": title, "command": self.command(&title) })
    }

    fn command(&self, title: &str) -> Value {
        json!({ "title": title, "command": RUN, "arguments": self.ids })
    }
}

pub fn of(board: &Board, root: &Path, path: &str, text: &str) -> Vec<Lens> {
    let rows = board.rows.values().filter(|row| row.result.path == path);
    let (tests, wholes): (Vec<_>, Vec<_>) = rows.flat_map(|row| row.entries(root)).partition(|it| it.result.is_some());
    if tests.is_empty() && wholes.is_empty() {
        return Vec::new();
    }
    let titles: Vec<_> = tests.iter().flat_map(|entry| entry.result).map(|test| test.titles()).collect();
    let those = |is_meant: &dyn Fn(&[&str]) -> bool| -> Vec<&Entry> {
        tests.iter().zip(&titles).filter(|(_, titles)| is_meant(titles)).map(|(entry, _)| entry).collect()
    };
    let lens = |declaration: &Declaration| {
        let inside = those(&|titles| declaration.encloses(titles));
        let entries = if inside.is_empty() { those(&|titles| declaration.declares(titles)) } else { inside };
        lens_for(declaration.line - 1, &entries)
    };
    // A file that has not run, or cannot, has no tests to show but itself.
    lens_for(0, &wholes.iter().collect::<Vec<_>>())
        .into_iter()
        .chain(declarations(path, text).iter().filter_map(lens))
        .collect()
}

fn lens_for(line: u32, entries: &[&Entry]) -> Option<Lens> {
    let worst_first = [
        (Light::Failed, "✗", "failed"),
        (Light::Running, "◐", "running"),
        (Light::Stale, "○", "stale"),
        (Light::Passed, "✓", "passed"),
        (Light::NotRunnable, "⊘", "not runnable"),
        (Light::Skipped, "–", "skipped"),
    ];
    let status = worst_first.into_iter().find_map(|(light, mark, word)| {
        Some(match (entries.iter().filter(|entry| entry.status == light).count(), entries.len()) {
            (0, _) => return None,
            (_, 1) => format!("{mark} {word}"),
            (count, all) if count == all => format!("{mark} {count} {word}"),
            (count, all) => format!("{mark} {count} of {all} {word}"),
        })
    })?;
    Some(Lens { line, status, ids: entries.iter().map(|entry| entry.id.clone()).collect() })
}
