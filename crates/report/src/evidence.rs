//! `--report`: what a run shows and does not show, with hashes of all that it was made from.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, time};

use greenroom_protocol::{Event, Failure, FileResult, Level, Status, TestResult};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Reporter;
use crate::failure::{description, primary_frame};
use crate::run::{Run, relative};

/// What the run was, beyond what its events say.
pub struct Circumstances {
    pub level: Level,
    pub is_smoke: bool,
    /// The greenroom program, and the folder of its runtime.
    pub runner: PathBuf,
    pub runtime: PathBuf,
}

pub fn evidence_reporter(circumstances: Circumstances, out: Box<dyn Write>) -> Box<dyn Reporter> {
    Box::new(Evidence { circumstances, run: Run::default(), out })
}

struct Evidence {
    circumstances: Circumstances,
    run: Run,
    out: Box<dyn Write>,
}

impl Reporter for Evidence {
    fn observe(&mut self, event: &Event) -> io::Result<()> {
        self.run.observe(event);
        if !matches!(event, Event::RunFinished(_)) {
            return Ok(());
        }
        let text = serde_json::to_string_pretty(&self.report())?;
        writeln!(self.out, "{text}").and_then(|()| self.out.flush())
    }
}

impl Evidence {
    fn report(&self) -> Value {
        let (run, (level, shows, does_not_show)) = (&self.run, meaning(&self.circumstances));
        let (mut cases, mut sources) = (Vec::new(), BTreeSet::new());
        let mut failures: Vec<_> = run.failures.iter().map(|it| self.failure(None, None, it)).collect();
        for file in &run.files {
            failures.extend(file.failures.iter().map(|it| self.failure(Some(file), None, it)));
            for test in &file.tests {
                failures.extend(test.failures.iter().map(|it| self.failure(Some(file), Some(test), it)));
                cases.push(self.case(file, test, &mut sources));
            }
        }
        let names = |is_meant: &dyn Fn(&Value) -> bool| -> Vec<_> {
            cases
                .iter()
                .filter(|case| is_meant(case))
                .map(|it| json!({ "file": it["file"], "name": it["name"] }))
                .collect()
        };
        let skipped = names(&|case| case["status"] != "passed" && case["status"] != "failed");
        let unsupported = names(&|case| case["unsupported"].is_array());
        let sum = |name: &str| {
            let size = |value: &Value| value.as_array().map(|all| all.len() as u64).or(value.as_u64());
            cases.iter().filter_map(|case| size(&case["cleanup"][name])).sum::<u64>()
        };
        let cleanup = json!({ "sessions": sum("sessions"), "disposed": sum("disposed"), "checks": sum("checks"), "left": sum("left") });
        let tests = run.files.iter().map(|file| PathBuf::from(&file.path));
        let (is_smoke, is_json) = (self.circumstances.is_smoke, |file: &FileResult| file.path.ends_with(".json"));
        let runtime = self.circumstances.runtime.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let (suite, sources): (BTreeSet<_>, _) = (tests.filter(|_| !is_smoke).collect(), sources);
        let started = time::UNIX_EPOCH + time::Duration::from_millis(run.started_at_ms);
        let is_newer = |path: &&PathBuf| path.metadata().and_then(|it| it.modified()).is_ok_and(|at| at > started);
        let changed: Vec<_> = sources.union(&suite).filter(is_newer).map(|it| name_in(it, &run.root)).collect();
        json!({
            "format": "greenroom-report/v1",
            "kind": if is_smoke { "smoke" } else if run.files.iter().all(|it| is_json(it)) { "application" } else { "tests" },
            "target": "web",
            "level": level,
            "shows": shows,
            "doesNotShow": does_not_show,
            "ok": run.tally.is_green(),
            "counts": {
                "cases": cases.len(), "passed": run.tally.tests.passed, "failed": run.tally.tests.failed,
                "skipped": skipped.len(), "unsupported": unsupported.len(), "reused": run.tally.reused,
                "assertions": run.tally.assertions, "cleanup": cleanup,
            },
            "skipped": skipped,
            "unsupported": unsupported,
            "failures": failures,
            "cases": cases,
            "executionEvidence": {
                "format": "axiom-development-execution-evidence/v1",
                "level": level,
                "assertions": run.tally.assertions,
                "cleanup": cleanup,
                "algorithm": "sha256",
                "sources": hashes(sources.difference(&suite).cloned(), &run.root),
                "suite": hashes(suite.iter().cloned(), &run.root),
                "runtime": { "hash": hashes(runtime, &self.circumstances.runtime)["hash"] },
                "runner": { "hash": hash_of_file(&self.circumstances.runner), "version": env!("CARGO_PKG_VERSION") },
                "changedDuringRun": changed,
            },
        })
    }

    fn case(&self, file: &FileResult, test: &TestResult, sources: &mut BTreeSet<PathBuf>) -> Value {
        let mut case = json!({
            "file": relative(&file.path, &self.run.root), "name": test.full_name(" › "), "status": test.status,
            "reused": test.reused, "assertions": test.assertions,
        });
        if let Some(note) = test.note.as_ref().filter(|_| test.status != Status::Passed) {
            case["note"] = note.as_str().into();
        }
        let seen = test.evidence.as_deref().and_then(|json| serde_json::from_str(json).ok());
        let mut seen: serde_json::Map<String, Value> = seen.unwrap_or_default();
        let paths = seen.shift_remove("sources").unwrap_or_default();
        sources.extend(paths.as_array().into_iter().flatten().filter_map(Value::as_str).map(PathBuf::from));
        seen.into_iter().for_each(|(name, value)| case[name] = value);
        case
    }

    fn failure(&self, file: Option<&FileResult>, test: Option<&TestResult>, failure: &Failure) -> Value {
        let (frame, root) = (primary_frame(failure), &self.run.root);
        json!({
            "file": file.map(|file| relative(&file.path, root)),
            "case": test.map(|test| test.full_name(" › ")),
            "message": description(failure),
            "at": frame.map(|it| json!({ "file": relative(&it.file, root), "line": it.line, "column": it.column })),
        })
    }
}

/// The level's name, what a pass at it shows, and what it does not.
fn meaning(circumstances: &Circumstances) -> (&'static str, &'static str, Vec<&'static str>) {
    let always = ["other browsers and devices, or assistive technology", "the real behaviour of whatever is mocked"];
    let browser = "what a real browser does with the app: painting, its own events and its accessibility tree";
    let (level, shows, more) = match circumstances.level {
        _ if circumstances.is_smoke => (
            "smoke",
            "that the module loads and renders, takes a compatible edit, and keeps its last good build",
            vec!["any interaction", "that a production build behaves alike", browser],
        ),
        Level::Source => (
            "source",
            "the scripted behaviour and clean-up of the app's source, in a session",
            vec!["that a production build behaves alike", browser],
        ),
        Level::Compiled => {
            ("compiled", "the scripted behaviour and clean-up of a production build, in a session", vec![browser])
        }
        Level::Served => (
            "served",
            "the scripted behaviour of a production build in Chromium, and that the session agrees with it",
            vec!["the deployed server, its network or its data"],
        ),
    };
    (level, shows, more.into_iter().chain(always).collect())
}

fn name_in(path: &Path, folder: &Path) -> String {
    relative(&path.to_string_lossy(), folder).to_owned()
}

fn hex(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn hash_of_file(path: &Path) -> Option<String> {
    path.is_file().then(|| fs::read(path).ok())?.map(|bytes| hex(&bytes))
}

/// Each file's hash, and that of the lines which `sha256sum` would print for them in order.
fn hashes(paths: impl Iterator<Item = PathBuf>, folder: &Path) -> Value {
    let files: BTreeMap<_, _> = paths.filter_map(|path| Some((name_in(&path, folder), hash_of_file(&path)?))).collect();
    let lines: String = files.iter().map(|(name, hash)| format!("{hash}  {name}\n")).collect();
    json!({ "hash": hex(lines.as_bytes()), "files": files })
}
