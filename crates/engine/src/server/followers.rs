//! Passes the events of every client's runs to the clients that show them.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

use greenroom_protocol::{Caller, Event};
use parking_lot::Mutex;

/// Each has a queue of its own, so that a slow one holds up no run.
#[derive(Default)]
pub struct Followers(Mutex<Vec<Follower>>);

struct Follower {
    config: Option<PathBuf>,
    queue: Sender<Vec<Event>>,
}

impl Followers {
    pub fn add(&self, caller: &Caller) -> Receiver<Vec<Event>> {
        let (sender, events) = channel();
        self.0.lock().push(Follower { config: caller.config.clone(), queue: sender });
        events
    }

    /// A run under another configuration is of other tests.
    pub fn tell(&self, runner: &Caller, events: &[Event]) {
        self.0
            .lock()
            .retain(|Follower { config, queue }| *config != runner.config || queue.send(events.to_vec()).is_ok());
    }
}
