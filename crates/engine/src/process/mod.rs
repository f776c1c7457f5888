//! One Node process, and the questions that any such process may ask while it works.

mod code;

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use greenroom_database::Sandbox;
use greenroom_disk::{Cache, Hash, Watched};
use greenroom_impact::{Input, lookup_hash};
use greenroom_modules::{Graph, Module, Modules, Version};
use greenroom_protocol::{Answer, Command, Failure, Found, Handle, Lookup, Message};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::browser::Browser;
use crate::channel::{Channel, send};
use crate::install::Node;
use greenroom_os as os;

/// V8 would collect garbage far too often. The runtime's `boot/flags.ts` knows these by name.
const NODE_FLAGS: [&str; 3] = ["--min-semi-space-size=16", "--max-semi-space-size=32", "--initial-old-space-size=192"];
/// The environment variable that tells code, and what it starts, that it runs under greenroom.
pub const MARK: &str = "GREENROOM";
const LOG_LIMIT: u64 = 64 << 10;

/// What it takes to start Node processes and answer them.
pub struct Launcher {
    pub root: PathBuf,
    pub runtime: PathBuf,
    pub node: Node,
    pub node_identity: Hash,
    pub cache: Cache,
    pub modules: Arc<Modules>,
    /// The graph of what plain Node would load.
    pub tools: Arc<Graph>,
    /// Modules whose V8 code some process has been asked to save.
    pub saving: Mutex<FxHashSet<(Handle, Hash)>>,
}

pub struct Process {
    launcher: Arc<Launcher>,
    child: Child,
    /// Set once the child has been waited for, after which its id may be another process's.
    ending: Option<(String, bool)>,
    channel: Channel,
    log: File,
    pub arguments: Vec<String>,
    /// The version of each module that the process has been given.
    pub served: FxHashMap<Handle, (Arc<Module>, Arc<Version>)>,
    /// Those of them that it keeps evaluated, in order.
    pub resident: Vec<(Arc<Module>, Arc<Version>)>,
    pub lookups: Vec<(Input, Hash)>,
    /// The paths that it has announced it would read, as they were then.
    pub reads: Vec<(Arc<Watched>, Hash)>,
    /// Modules that it had to compile, because no V8 code was cached.
    uncached: Vec<Handle>,
    /// Modules that it will most likely ask for, the next one last.
    expected: Vec<Handle>,
    /// The epoch in which `served` was last right.
    epoch: u64,
    /// Stands for the context of its last job.
    pub context: Option<Hash>,
    /// The pages that its sessions have asked about.
    documents: greenroom_layout::Documents,
    /// Present from its first job that has a database.
    pub sandbox: Option<Sandbox>,
    pub browser: Browser,
    /// Its test file, if a debugger may attach. It then has no time limit, and gets code with source maps.
    pub inspected: Option<Handle>,
}

pub enum Silence {
    Died,
    TimedOut,
    Cancelled,
}

impl Launcher {
    pub fn spawn(
        self: &Arc<Self>,
        main: &str,
        env: &BTreeMap<String, String>,
        arguments: &[String],
    ) -> Result<Process, Failure> {
        let failure =
            |error| Failure::new("InstallError", format!("{} cannot be started: {error}", self.node.program.display()));
        let ((ours, theirs), log) = (UnixStream::pair().map_err(failure)?, os::log_file().map_err(failure)?);
        let mut command = std::process::Command::new(&self.node.program);
        let main = self.modules.module(&self.tools, &self.runtime.join(main).to_string_lossy());
        command.args(NODE_FLAGS).args(arguments).arg(self.runtime.join("boot.cjs")).arg(main.handle.to_string());
        command.env_clear().envs(env).env(MARK, "true").current_dir(&self.root);
        command
            .stdin(Stdio::null())
            .stdout(log.try_clone().map_err(failure)?)
            .stderr(log.try_clone().map_err(failure)?);
        let process = Process {
            launcher: self.clone(),
            child: os::spawn_tied(command, theirs).map_err(failure)?,
            ending: None,
            channel: Channel::new(ours),
            log,
            arguments: arguments.to_vec(),
            served: FxHashMap::default(),
            resident: Vec::new(),
            lookups: Vec::new(),
            reads: Vec::new(),
            uncached: Vec::new(),
            expected: Vec::new(),
            epoch: self.modules.disk().epoch(),
            context: None,
            documents: Default::default(),
            sandbox: None,
            browser: Browser::new(env),
            inspected: None,
        };
        Ok(process)
    }
}

impl Process {
    /// A process that has died is noticed by the next `receive`.
    pub fn command(&mut self, command: &Command) {
        self.reply(command, &[]);
    }

    pub fn reply(&mut self, value: &impl Serialize, raw: &[&[u8]]) {
        let _ = send(self.channel.stream(), &serde_json::to_vec(value).expect("messages are plain data"), raw);
    }

    /// The next message that is not a question. The time that answers take is added to the deadline.
    pub fn receive(
        &mut self,
        deadline: &mut Option<Instant>,
        cancelled: &AtomicBool,
    ) -> Result<(Message, Vec<u8>), Silence> {
        loop {
            if cancelled.load(Ordering::Relaxed) {
                return Err(Silence::Cancelled);
            }
            if self.inspected.is_none() && deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Silence::TimedOut);
            }
            if !self.channel.is_readable(Duration::from_millis(20)) {
                continue;
            }
            let (json, raw) = self.channel.receive().map_err(|_| Silence::Died)?;
            let started = Instant::now();
            match serde_json::from_slice(&json).map_err(|_| Silence::Died)? {
                Message::Load { module } => self.load(module).ok_or(Silence::Died)?,
                Message::Recheck { module } => {
                    let modules = &self.launcher.modules;
                    let version = modules.version_afresh(&*modules.get(module).ok_or(Silence::Died)?);
                    self.reply(&self.served.get(&module).is_some_and(|(_, old)| old.hash != version.hash), &[]);
                }
                Message::Find { lookup } => self.find(&lookup).ok_or(Silence::Died)?,
                Message::Locate { module, line, column } => {
                    let frame = self
                        .served
                        .get(&module)
                        .and_then(|(_, version)| version.locate(self.line_in(version, line), column));
                    self.reply(&frame.map(|(frame, _)| frame), &[]);
                }
                Message::Browse { order } => {
                    let answer = Answer::from(self.browser.ask(&self.launcher, order, cancelled));
                    self.reply(&answer, &[]);
                }
                Message::Mark { id, source } => self.reply(&greenroom_modules::mark_for_build(&id, &source), &[]),
                Message::Reading { aspect, path } => {
                    let disk = self.launcher.modules.disk();
                    let watched = disk.watch(aspect, Path::new(&path));
                    self.reads.push((watched.clone(), disk.hash_afresh(&watched)));
                    self.reply(&(), &[]);
                }
                Message::Layout(request) => {
                    let answer = self.documents.answer(*request, &raw);
                    self.reply(&answer, &[]);
                }
                Message::CloseLayout { document } => self.documents.close(document),
                Message::DatabaseNews { news } => self.sandbox.as_mut().ok_or(Silence::Died)?.hear(news),
                Message::Database { call } => {
                    let (reply, raw) = self.sandbox.as_mut().ok_or(Silence::Died)?.call(call, &raw);
                    self.reply(&reply, &raw.iter().map(AsRef::as_ref).collect::<Vec<_>>());
                    // A statement's time is the test's own.
                    *deadline = deadline.map(|deadline| deadline + Duration::from_millis(reply.paused_ms.into()));
                    continue;
                }
                message => return Ok((message, raw)),
            }
            *deadline = deadline.map(|deadline| deadline + started.elapsed());
        }
    }

    fn find(&mut self, lookup: &Lookup<Handle>) -> Option<()> {
        let lookup = lookup.with(self.launcher.modules.get(*lookup.from())?);
        let found = self.launcher.modules.look_up(&lookup);
        self.lookups.push((Input::of_lookup(&lookup), lookup_hash(&found)));
        let handles = found.map(|found| found.into_iter().map(|(key, module)| (key, module.handle)).collect());
        self.reply(&Found { lookup: self.lookups.len() as u32 - 1, answer: handles.into() }, &[]);
        Some(())
    }

    /// What the process and its children wrote straight to their descriptors since the last call.
    pub fn take_log(&mut self) -> String {
        let length = self.log.metadata().map_or(0, |metadata| metadata.len());
        let mut bytes = vec![0; length.min(LOG_LIMIT) as usize];
        if length > 0 {
            let _ = self.log.read_exact_at(&mut bytes, length.saturating_sub(LOG_LIMIT));
            let _ = self.log.set_len(0);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn kill(&self) {
        if self.ending.is_none() {
            os::kill_group(&self.child);
        }
    }

    /// Ends the process. Returns how it ended, and whether something outside it seems to have done that.
    pub fn end(&mut self) -> (String, bool) {
        self.kill();
        let wait = || self.child.wait().map_or_else(|error| (error.to_string(), false), os::describe_exit);
        self.ending.get_or_insert_with(wait).clone()
    }

    /// An idle process says nothing, so anything to read is the end of its channel.
    pub fn is_alive(&self) -> bool {
        self.served.is_empty() || !self.channel.is_readable(Duration::ZERO)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
