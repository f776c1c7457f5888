//! The helper that drives one worker's Chromium under `--served`. What they say to each other is passed on unread.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use greenroom_protocol::{Failure, Task};
use serde_json::{Value, json};

use crate::helper::{Helper, PATIENCE};
use crate::process::Launcher;

pub struct Browser {
    env: BTreeMap<String, String>,
    /// Starts with the first order.
    helper: Option<Box<Helper>>,
}

impl Browser {
    pub fn new(env: &BTreeMap<String, String>) -> Self {
        Self { env: env.clone(), helper: None }
    }

    pub fn ask(&mut self, launcher: &Arc<Launcher>, order: Value, cancelled: &AtomicBool) -> Result<Value, Failure> {
        let helper = match self.helper.take().filter(|helper| helper.is_alive()) {
            Some(helper) => helper,
            None => Box::new(Helper::spawn(launcher, &self.env)?),
        };
        self.helper.insert(helper).ask(Task::Browse { order }, PATIENCE, cancelled)
    }

    /// Chromium would leave by itself once its helper was killed, but its profile would stay on the disk.
    pub fn quit(&mut self) {
        if let Some(mut helper) = self.helper.take().filter(|helper| helper.is_alive()) {
            let order = json!({ "tab": 0, "work": { "kind": "quit" }, "replies": [] });
            let _ = helper.ask::<Value>(Task::Browse { order }, Some(Duration::from_secs(10)), &AtomicBool::new(false));
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.quit();
    }
}
