//! Waits for the next save, or for whatever else its owner wants to hear of.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use greenroom_engine::Client;
use greenroom_project::Watcher;
use greenroom_protocol::{Failure, Request, Response};

pub enum Prompt<T> {
    /// Files changed. If the write is not known to be over, a half-written file is likely.
    Change {
        is_over: bool,
    },
    Other(T),
}

pub struct Saves<T> {
    watcher: Watcher,
    sender: Sender<Prompt<T>>,
    prompts: Receiver<Prompt<T>>,
}

impl<T: Send + 'static> Saves<T> {
    /// A save cancels the client's run if it has overtaken it.
    pub fn new(client: &Client) -> Result<Self, Failure> {
        let ((sender, prompts), canceller) = (channel(), client.canceller());
        let saves = sender.clone();
        let watcher = Watcher::new(move |paths, is_over| {
            canceller.interrupt(paths);
            let _ = saves.send(Prompt::Change { is_over });
        })?;
        Ok(Self { watcher, sender, prompts })
    }

    pub fn sender(&self) -> Sender<Prompt<T>> {
        self.sender.clone()
    }

    /// Watches the folders that the engine has come to depend on. Gives nothing for a save.
    pub fn wait(&mut self, client: &mut Client) -> Result<Option<T>, Failure> {
        let mut folders = Vec::new();
        client.request(&Request::Folders, |response| {
            if let Response::Folders(all) = response {
                folders = all
            }
        })?;
        if self.watcher.watch(folders)? {
            let _ = self.sender.send(Prompt::Change { is_over: true });
        }
        Ok(self.next())
    }

    /// One finished save waits almost no time, while the thousands of a branch switch wait for a real pause.
    fn next(&self) -> Option<T> {
        let mut prompt = self.prompts.recv().ok()?;
        let (started, mut count) = (Instant::now(), 0);
        loop {
            let is_over = match prompt {
                Prompt::Other(other) => return Some(other),
                Prompt::Change { .. } if started.elapsed() > Duration::from_secs(1) => return None,
                Prompt::Change { is_over } => is_over,
            };
            count += 1;
            let pause = Duration::from_micros(if is_over && count < 12 { 700 } else { 40_000 });
            prompt = self.prompts.recv_timeout(pause).ok()?;
        }
    }
}
