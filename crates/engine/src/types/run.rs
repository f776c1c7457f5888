//! One run of `tsc`, or its cached answer.

use std::io::{Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use greenroom_disk::{ABSENT, Fact, Shelf, hash_of};
use greenroom_impact::lookup_hash;
use greenroom_modules::Module;
use greenroom_protocol::{Aspect, Failure, Lookup};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::Config;
use super::output::Output;
use super::{Diagnostic, PROBE, Tsc};
use greenroom_os as os;

const TYPES: Shelf = Shelf { name: "types", days: 30 };
/// Several times what the largest projects take.
const PATIENCE: Duration = Duration::from_secs(600);
/// How often it is started again because a file was saved while it ran.
const TRIES: usize = 4;

pub struct Program<'p> {
    pub package: &'p Path,
    pub config: Option<&'p Config>,
    /// The content of a tsconfig that extends `config`, to be checked in its place.
    pub overrides: Option<Value>,
    pub probe: Option<&'p str>,
    /// Finds the files that are in it without being imported.
    pub sources: Lookup<Arc<Module>>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub diagnostics: Vec<Diagnostic>,
    pub facts: Vec<Fact>,
}

impl Tsc<'_> {
    pub(super) fn answer(&self, program: &Program, purpose: &str) -> Result<Answer, Failure> {
        let (modules, cache) = (&self.launcher.modules, &self.launcher.cache);
        let slot = hash_of((program.config.map(|config| &config.path), purpose));
        let sources = lookup_hash(&modules.look_up(&program.sources));
        let configs = program.config.map(|config| &config.facts);
        let overrides = program.overrides.as_ref().map(Value::to_string);
        let key = hash_of((program.package, configs, overrides, program.probe, sources));
        let holds = |answer: &Answer| answer.facts.iter().all(|fact| modules.disk().holds(fact));
        if let Some(answer) = cache.get(TYPES, slot, key).filter(holds) {
            return Ok(answer);
        }
        for _ in 0..TRIES {
            let started = SystemTime::now();
            let output = self.run(program).map_err(|error| {
                Failure::new("TypeScriptError", format!("tsc {error}")).hint("see whether `npx tsc` itself works")
            })?;
            if let Some(facts) = self.facts(program, &output, started) {
                let answer = Answer { diagnostics: output.diagnostics, facts };
                cache.put(TYPES, slot, key, &answer);
                return Ok(answer);
            }
        }
        Err(Failure::new("TypeScriptError", "the files that tsc reads kept changing while it ran"))
    }

    /// Absent if a file has changed since `started`, so that there is no telling what was read of it.
    fn facts(&self, program: &Program, output: &Output, started: SystemTime) -> Option<Vec<Fact>> {
        let disk = self.launcher.modules.disk();
        let fact = |aspect, path: &Path| Fact {
            aspect,
            path: path.to_owned(),
            hash: disk.hash_afresh(&disk.watch(aspect, path)),
        };
        // The package's version stands for the large files that come with it.
        let is_bundled = |path: &&PathBuf| {
            let path = path.to_string_lossy();
            path.contains("/lib/lib.") && (path.contains("/typescript/") || path.contains("/@typescript/typescript-"))
        };
        let manifest = program.package.join("package.json");
        let read = output.read.iter().filter(|path| !is_bundled(path)).chain([&manifest]);
        let mut facts: Vec<_> = read.map(|path| fact(Aspect::Content, path)).collect();
        facts.extend(output.missed.iter().map(|path| fact(Aspect::Kind, path)));
        let during = started.duration_since(UNIX_EPOCH).ok()?..SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
        let is_unsettled = |fact: &Fact| match fact.path.metadata() {
            Ok(it) => it.is_file() && during.contains(&Duration::new(it.ctime() as u64, it.ctime_nsec() as u32)),
            Err(_) => fact.aspect == Aspect::Content && fact.hash == ABSENT,
        };
        if facts.iter().any(is_unsettled) {
            return None;
        }
        if let Some(config) = program.config {
            let roots = config.folder().ancestors().map(|folder| folder.join("node_modules/@types"));
            facts.extend(roots.chain(config.type_roots()).map(|root| fact(Aspect::Listing, &root)));
            facts.extend(config.facts.iter().cloned());
        }
        Some(facts)
    }

    fn run(&self, program: &Program) -> io::Result<Output> {
        // Below the root, the packages that `types` names are found as they are from the project's own tsconfig.
        let cache = self.launcher.root.join(".greenroom/cache");
        let scratch = fs::create_dir_all(&cache).and_then(|()| tempfile::tempdir_in(&cache));
        let scratch = scratch.or_else(|_| tempfile::tempdir())?;
        let (folder, own) = (scratch.path(), program.config.map(|config| config.path.as_path()));
        let copy = folder.join("tsconfig.json");
        let mut command = Command::new(&self.launcher.node.program);
        command.arg(program.package.join("bin/tsc"));
        command.args(["--noEmit", "--pretty", "false", "--listFiles", "--traceResolution", "--project"]);
        if let Some(mut overrides) = program.overrides.clone() {
            if let Some(own) = own {
                overrides["extends"] = own.to_string_lossy().into();
                let packages = own.ancestors().map(|it| it.join("node_modules")).find(|it| it.is_dir());
                packages.map(|it| std::os::unix::fs::symlink(it, folder.join("node_modules"))).transpose()?;
            }
            fs::write(&copy, overrides.to_string())?;
            fs::write(folder.join(PROBE), program.probe.unwrap_or_default())?;
            command.arg(&copy);
        } else {
            command.args(own);
            if program.config.is_some_and(|it| it.has_option("incremental") || it.has_option("composite")) {
                command.arg("--tsBuildInfoFile").arg(cache.join(format!("{:x}.tsbuildinfo", hash_of(own))));
            }
        }
        let (is_success, text) = self.wait_for(command)?;
        let mut output = Output::parse(&text, own.unwrap_or(&copy));
        if output.diagnostics.is_empty() && !is_success {
            let tail = &text[text.floor_char_boundary(text.len().saturating_sub(2000))..];
            return Err(io::Error::other(format!("failed, and named no mistake\n{}", tail.trim_end())));
        }
        output.read.retain(|path| !path.starts_with(folder));
        output.missed.retain(|path| !path.starts_with(folder));
        for diagnostic in output.diagnostics.iter_mut().filter(|it| Path::new(&it.file).starts_with(folder)) {
            match own.filter(|_| !diagnostic.file.ends_with(PROBE)) {
                Some(own) => (diagnostic.file, diagnostic.line, diagnostic.column) = (own.display().to_string(), 1, 1),
                None => diagnostic.file = PROBE.to_owned(),
            }
        }
        Ok(output)
    }

    /// Returns whether it succeeded, and all that it printed.
    fn wait_for(&self, mut command: Command) -> io::Result<(bool, String)> {
        let (mut log, (_ours, theirs)) = (os::log_file()?, UnixStream::pair()?);
        // From `/` the paths that it prints hold no `..`, and with no locale its words are English.
        let env = self.env.iter().filter(|(name, _)| !name.starts_with("LANG") && !name.starts_with("LC_"));
        command.env_clear().envs(env).current_dir("/");
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let (mut child, started) = (os::spawn_tied(command, theirs)?, std::time::Instant::now());
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if self.cancelled.load(Ordering::Relaxed) || started.elapsed() > PATIENCE {
                os::kill_group(&child);
                child.wait()?;
                return Err(io::Error::other(format!("was stopped after {} s", started.elapsed().as_secs())));
            }
            std::thread::sleep(Duration::from_millis(3));
        };
        let mut bytes = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut bytes)?;
        // Its own statuses are 0, 1 and 2. After a crash, what it had printed so far is not all that there is.
        match status.code() {
            Some(0..=2) => Ok((status.success(), String::from_utf8_lossy(&bytes).into_owned())),
            _ => Err(io::Error::other(os::describe_exit(status).0)),
        }
    }
}
