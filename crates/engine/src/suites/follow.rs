//! What the engine keeps of one job's suite or mocks while it runs, and its answers to the worker about them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use greenroom_impact::Inputs;
use greenroom_protocol::{Answer, Failure, SuiteMessage};

use super::Script;
use crate::attempt::Attempt;
use crate::process::Process;

/// The format's limit on a case, and a moment in which a worker that is not blocked reports the time-out itself.
const CASE_LIMIT: Duration = Duration::from_millis(60_500);

#[derive(Default)]
pub struct Following {
    /// The types and contracts that the running unit rests on.
    pub inputs: Vec<Arc<Inputs>>,
    /// Whether tsc could not run for it, which says nothing of how it would fare next time.
    pub is_unchecked: bool,
    /// The same two, for the job's last question about functions.
    last: (Vec<Arc<Inputs>>, bool),
    /// Present while a case is running.
    pub deadline: Option<Instant>,
    step: Option<u32>,
}

impl Following {
    pub fn start_unit(&mut self, script: Option<&Script>) {
        let deadline = script.and_then(Script::suite).map(|_| Instant::now() + CASE_LIMIT);
        *self = Self { last: std::mem::take(&mut self.last), deadline, ..Self::default() };
    }

    /// Puts the loss of a worker at the step that it was taking, if it was running a case.
    pub fn blame(&self, failure: &mut Failure) {
        if self.deadline.is_none() {
            return;
        }
        if failure.name == "TimeoutError" {
            failure.message = "this case kept its worker busy past the limit of 60 seconds, and was stopped".into();
            failure.hint = Some("look for a loop that never ends".into());
        }
        let part = self.step.map_or("name".to_owned(), |step| format!("steps/{step}"));
        failure.frames.iter_mut().for_each(|frame| frame.function = Some(part.clone()));
    }

    fn rest_on(&mut self, inputs: &[Arc<Inputs>]) {
        for inputs in inputs {
            if self.inputs.iter().all(|known| known.hash != inputs.hash) {
                self.inputs.push(inputs.clone());
            }
        }
    }
}

impl Attempt<'_> {
    /// Gives nothing for a message that makes no sense.
    pub fn answer_about_suite(&mut self, message: SuiteMessage, worker: &mut Process) -> Option<()> {
        match message {
            SuiteMessage::Step(step) => self.following.step = Some(step),
            SuiteMessage::Vet(claims) if claims.first()?.operation.starts_with('/') => {
                let mut inputs = Vec::new();
                let verdicts = match self.task.entry.script {
                    Some(_) => self.vet_functions(&claims, &self.task.entry.file.path, &mut inputs),
                    None => self.vet_with_earlier(&claims, &mut inputs),
                };
                self.following.last = (inputs, verdicts.is_err());
                worker.reply(&Answer::from(verdicts), &[]);
                return self.answer_about_suite(SuiteMessage::Recall, worker);
            }
            SuiteMessage::Recall => {
                let (inputs, is_unchecked) = self.following.last.clone();
                self.following.rest_on(&inputs);
                self.following.is_unchecked |= is_unchecked;
            }
            SuiteMessage::Vet(claims) => {
                let (verdicts, inputs) = self.vet_routes(&claims);
                self.following.rest_on(&[Arc::new(inputs)]);
                worker.reply(&Answer::from(verdicts), &[]);
            }
            SuiteMessage::Edit { module, text } => {
                let modules = &self.engine.launcher.modules;
                let module =
                    modules.get(module).filter(|_| matches!(self.task.entry.script, Some(Script::Smoke(_))))?;
                worker.reply(&modules.edit(&module, text).err(), &[]);
            }
        }
        Some(())
    }
}
