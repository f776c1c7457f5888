//! Migrations that a command runs. What it reads cannot be seen, so its template rests on all that it is likely to.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use greenroom_protocol::{Aspect, Failure};
use rustix::process::{Pid, Signal, kill_process_group};

use super::Database;
use super::sources::{Source, Sources, children, quoted};
use crate::address::Address;
use crate::backend::Backend;

const TIME_LIMIT: Duration = Duration::from_secs(300);
const OUTPUT_LINES: usize = 40;
/// What is in the name of a file or a folder that is about the schema.
const SIGNS: [&str; 7] = ["migrat", "schema", "prisma", "drizzle", "knexfile", ".sql", "seed"];
const SEARCH_DEPTH: usize = 4;
const BUILT: [&str; 5] = ["dist", "build", "target", "coverage", "generated"];
const ENDINGS: [&str; 7] = ["", ".ts", ".js", ".mjs", ".cjs", "/index.ts", "/index.js"];

/// The files that the command or its npm scripts name, those that they name in turn, and the migrations: the
/// configured ones, or else whatever is named like one.
pub fn inputs(command: &str, configured: Option<&str>, root: &Path, sources: &mut Sources) -> Vec<Source> {
    let manifest = sources.read(&root.join("package.json"));
    let scripts =
        manifest.as_ref().and_then(|it| serde_json::from_str::<serde_json::Value>(&it.text).ok()).unwrap_or_default();
    let (mut lines, mut words, mut wanted) = (vec![command], BTreeSet::new(), Vec::new());
    while let Some(line) = lines.pop() {
        for word in
            line.split(|it: char| it.is_whitespace() || "=<'\";&|".contains(it)).filter(|word| words.insert(*word))
        {
            lines.extend(
                ["", "pre", "post"].iter().filter_map(|when| scripts["scripts"][format!("{when}{word}")].as_str()),
            );
            wanted.extend(named(root, word, root));
        }
    }
    match configured {
        Some(path) => wanted.push(path.into()),
        None => _ = search(root, 0, sources, &mut wanted),
    }
    let mut found = BTreeMap::new();
    while let Some(path) = wanted.pop() {
        for path in sources.files(&path) {
            let Some(source) = (!found.contains_key(&path)).then(|| sources.read(&path)).flatten() else { continue };
            if path
                .extension()
                .is_some_and(|it| ["ts", "js", "mjs", "cjs", "mts", "sh"].iter().any(|script| it == *script))
            {
                let folders = [path.parent().unwrap_or(root), root];
                wanted.extend(
                    quoted(&source.text).flat_map(|name| folders.map(|folder| named(folder, name, root))).flatten(),
                );
            }
            found.insert(path, source);
        }
    }
    found.into_values().chain(manifest).collect()
}

/// The project's file or folder that a word names. A folder that holds the word's own file is no input as a whole.
fn named(folder: &Path, word: &str, root: &Path) -> Option<PathBuf> {
    let compiled = word.strip_suffix(".js").map(|stem| format!("{stem}.ts"));
    let mut names = ENDINGS.iter().map(|ending| format!("{word}{ending}")).chain(compiled).filter(|_| !word.is_empty());
    let is_own = |path: &PathBuf| {
        path.starts_with(root)
            && !folder.starts_with(path)
            && !path.iter().skip(root.iter().count()).any(|part| part == "node_modules")
    };
    names.find_map(|name| folder.join(name).canonicalize().ok().filter(is_own))
}

/// Returns whether anything was found, in which case a new file beside it may matter too.
fn search(folder: &Path, depth: usize, sources: &mut Sources, found: &mut Vec<PathBuf>) -> bool {
    let count = found.len();
    for path in children(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if SIGNS.iter().any(|sign| name.contains(sign)) && !name.contains(".test.") && !name.contains(".spec.") {
            found.push(path);
        } else if depth < SEARCH_DEPTH && !BUILT.contains(&name.as_str()) {
            search(&path, depth + 1, sources, found);
        }
    }
    found.len() > count && sources.look(Aspect::Listing, folder)
}

pub fn run(
    command: &str,
    address: &Address,
    database: &Database,
    env: &BTreeMap<String, String>,
) -> Result<(), Failure> {
    let failure = |what: String| Failure::new("MigrationError", format!("`{command}` {what}"));
    let (is_done, output) =
        spawn(command, address, database, env).map_err(|error| failure(format!("failed: {error}")))?;
    let lines: Vec<_> = output.trim_end().lines().collect();
    let output = lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n");
    if !is_done {
        return Err(failure(format!("failed\n{output}")));
    }
    let made = Backend::connect(address)
        .and_then(|mut backend| backend.query("select 1 from pg_class where oid >= 16384 limit 1"));
    match made.is_ok_and(|rows| rows.is_empty()) {
        true => Err(failure(format!("left the test database empty\n{output}")).hint(
            "have it migrate the database in DATABASE_URL, or name the variable that it reads in `database.env`",
        )),
        false => Ok(()),
    }
}

/// Returns whether the command succeeded, and what it wrote.
fn spawn(
    command: &str,
    address: &Address,
    database: &Database,
    env: &BTreeMap<String, String>,
) -> io::Result<(bool, String)> {
    let (root, mut log, mut shell) = (&database.host.root, tempfile::tempfile()?, Command::new("/bin/sh"));
    // Every variable that names a Postgres is set, and so dotenv leaves it be: the command must reach no other.
    let files = root.read_dir()?.flatten().filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".env"));
    let texts: Vec<_> = files
        .filter_map(|entry| std::fs::read(entry.path()).ok())
        .map(|bytes| greenroom_disk::text(&bytes).into_owned())
        .collect();
    let written = texts.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once('='));
    let variables = written.chain(env.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let others = variables.filter(|(_, value)| value.contains("postgres://") || value.contains("postgresql://"));
    let names = others.filter_map(|(name, _)| name.split_whitespace().last()).chain(database.names());
    let path = format!("{}/node_modules/.bin:{}", root.display(), env.get("PATH").map_or("", String::as_str));
    let (variables, pin) = (address.variables(names), database.host.runtime.join("pin.cjs"));
    let options =
        format!("--require {:?} {}", pin.to_string_lossy(), env.get("NODE_OPTIONS").map_or("", String::as_str));
    shell.args(["-c", command]).current_dir(root).env_clear().envs(env).envs(&variables);
    shell.env("PATH", path).env("NODE_OPTIONS", options);
    shell.env("GREENROOM_PINNED", variables.into_keys().collect::<Vec<_>>().join(","));
    shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let (mut child, started) = ((database.host.spawn)(shell, Signal::KILL)?, Instant::now());
    let status = loop {
        match child.try_wait()? {
            None if started.elapsed() < TIME_LIMIT => std::thread::sleep(Duration::from_millis(5)),
            status => break status,
        }
    };
    if status.is_none() {
        kill_process_group(Pid::from_child(&child), Signal::KILL)?;
        child.wait()?;
        return Err(io::Error::other(format!("it was still running after {} seconds", TIME_LIMIT.as_secs())));
    }
    let mut bytes = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut bytes))?;
    Ok((status.is_some_and(|status| status.success()), greenroom_disk::text(&bytes).into_owned()))
}
