//! A Node process that runs the project's configuration, plugins or global set-up.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use greenroom_disk::Fact;
use greenroom_protocol::{Answer, Aspect, Command, Failure, Message, Seen, Task};
use serde::de::DeserializeOwned;

use crate::process::{Launcher, Process, Silence};

pub struct Helper {
    launcher: Arc<Launcher>,
    process: Process,
    /// What it has read from the environment so far.
    pub seen: Seen,
}

/// Nothing that configures or compiles should take this long. Global set-up has no limit.
pub const PATIENCE: Option<Duration> = Some(Duration::from_secs(120));

const KILLED: &str = "KilledError";

/// A helper that something else killed says nothing about the project, so its work gets one more try.
pub fn again_if_killed<T>(work: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
    work().or_else(|failure| if failure.name == KILLED { work() } else { Err(failure) })
}

impl Helper {
    pub fn spawn(launcher: &Arc<Launcher>, env: &BTreeMap<String, String>) -> Result<Self, Failure> {
        Ok(Self { launcher: launcher.clone(), process: launcher.spawn("helper.cjs", env, &[])?, seen: Seen::default() })
    }

    pub fn ask<T: DeserializeOwned>(
        &mut self,
        task: Task,
        limit: Option<Duration>,
        cancelled: &AtomicBool,
    ) -> Result<T, Failure> {
        self.process.command(&Command::Help { task });
        let (problem, is_killed) = match self.process.receive(&mut limit.map(|limit| Instant::now() + limit), cancelled)
        {
            Ok((Message::Helped { answer: Answer::Value(value), seen }, _)) => {
                self.seen = seen;
                return serde_json::from_value(value).map_err(|error| Failure::new("InternalError", error.to_string()));
            }
            Ok((Message::Helped { answer: Answer::Failure(mut failure), .. }, _)) => {
                failure.frames.iter_mut().for_each(|frame| _ = self.process.locate(frame));
                return Err(failure);
            }
            Err(Silence::TimedOut) => ("did not answer in two minutes".to_owned(), false),
            Err(Silence::Died) => self.process.end(),
            _ => (self.process.end().0, false),
        };
        self.process.end();
        let message = format!(
            "the Node process that runs the project's configuration and set-up {problem}\n{}",
            self.process.take_log()
        );
        Err(Failure::new(if is_killed { KILLED } else { "ConfigError" }, message.trim_end()))
    }

    /// Every file that it has read so far. A plugin may keep what it read, so any answer can rest on any of them.
    pub fn facts(&self) -> Vec<Fact> {
        let reads =
            self.process.reads.iter().map(|(it, hash)| Fact { aspect: it.aspect, path: it.path.clone(), hash: *hash });
        let files = self.process.resident.iter().filter(|(module, _)| module.id.starts_with('/'));
        reads
            .chain(files.map(|(module, it)| Fact {
                aspect: Aspect::Content,
                path: module.path().into(),
                hash: it.file_hash,
            }))
            .collect()
    }

    /// Lets go of what it has read so far, which from now on something else stands for.
    pub fn forget_facts(&mut self) {
        self.process.reads.clear();
        self.process.resident.clear();
    }

    /// Whether it is alive, and nothing that it has read has changed.
    pub fn is_current(&self) -> bool {
        self.process.is_alive() && self.facts().iter().all(|fact| self.launcher.modules.disk().holds(fact))
    }

    /// Whether none of the project's modules that it has loaded has changed.
    pub fn has_current_code(&self) -> bool {
        self.is_alive()
            && self.process.served.values().all(|(module, old)| self.launcher.modules.version(module).hash == old.hash)
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_alive()
    }
}
