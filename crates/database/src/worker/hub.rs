//! All that one worker's database holds, and what of it ends with each unit.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use greenroom_protocol::{Clock, DatabaseNews, Failure};

use super::commits::Commits;
use super::journal::{Journal, Usage};
use super::lease::Lease;
use super::sandbox::Assignment;
use super::tape::Tape;
use super::traffic::Client;
use crate::proxy::lane::Lane;
use crate::proxy::mail::{Delivery, Mail};
use crate::proxy::request::Scripts;
use crate::server::GlobalLock;

/// How long a statement may go on once its test has ended, and then how often it is told to stop.
const GRACE: Duration = Duration::from_millis(200);
const CANCELS: u32 = 10;

#[derive(Default)]
pub struct Hub {
    pub assignment: Option<Assignment>,
    pub unit: Unit,
    pub lease: Option<Lease>,
    pub mail: Arc<Mail>,
    pub scripts: Scripts,
}

pub enum Route {
    /// One transaction, on the lease's lane.
    Shared,
    Commits(Commits),
    Replay(Arc<dyn Tape>),
}

#[derive(Default)]
pub struct Unit {
    /// Absent until the first connection.
    pub route: Option<Route>,
    pub journal: Journal,
    pub clients: BTreeMap<u32, Client>,
    /// What is ready for each client.
    pub outbox: Vec<Delivery>,
    pub clock: Option<Clock>,
    pub wants_commits: bool,
    /// Set once the unit is lost, and must run again with real commits.
    pub needs_commits: bool,
    pub failures: Vec<Failure>,
    pub paused: Duration,
    /// A statement that was refused for being late, of which the worker has not heard.
    pub refused: Option<String>,
    /// For each action under way, its tables as they were before it first wrote.
    pub watches: HashMap<u32, Option<BTreeMap<String, String>>>,
    /// What the innermost scope has done that is exact only if nothing waits, and whether anything has.
    pub contention: (Option<&'static str>, bool),
    /// The connection that has taken advisory locks for its session.
    pub locker: Option<u32>,
    /// It comes after the route, so that it is given up only when all has been undone.
    pub global_lock: Option<GlobalLock>,
}

impl Hub {
    pub fn recorder(&self) -> Option<Arc<dyn Tape>> {
        self.assignment.as_ref()?.tape.clone().filter(|tape| !tape.is_replaying())
    }

    pub fn hear(&mut self, news: DatabaseNews) {
        match news {
            DatabaseNews::Enter { depth, key, name, afresh } => {
                self.leave(depth);
                self.unit.journal.enter(key, name, afresh);
            }
            DatabaseNews::Leave { depth } => self.leave(depth),
            DatabaseNews::Watch { action } => _ = self.unit.watches.insert(action, None),
            DatabaseNews::Unwatch { action } => _ = self.unit.watches.remove(&action),
        }
    }

    /// The shared transaction hears of this with the next statement.
    fn leave(&mut self, depth: u32) {
        if !self.unit.journal.leave(depth) || self.unit.route.is_none() {
            return;
        }
        self.settle();
        self.unit.contention = (None, false);
        if let Some(Route::Commits(commits)) = &mut self.unit.route {
            commits.leave_all_but(&self.unit.journal.ids());
        }
    }

    pub fn lanes(&self) -> Vec<&Lane> {
        match &self.unit.route {
            Some(Route::Shared) => self.lease.iter().map(|lease| &lease.lane).collect(),
            Some(Route::Commits(commits)) => commits.lanes.values().collect(),
            _ => Vec::new(),
        }
    }

    /// Stops whatever is still running.
    fn settle(&mut self) {
        let cancel = || self.lanes().iter().for_each(|lane| lane.cancel(None));
        if !(0..CANCELS).any(|_| self.mail.wait(GRACE) || (cancel(), false).1) {
            self.lease = None;
            self.unit.journal.usage.accident = Some("one of its statements could not be stopped");
        }
        self.sort_mail();
    }

    pub fn end_unit(&mut self) -> Usage {
        if self.unit.route.is_some() {
            self.settle();
        }
        let mut unit = std::mem::take(&mut self.unit);
        if let (Some(Route::Shared), Some(lease)) = (&unit.route, &mut self.lease) {
            lease.reset();
        }
        std::mem::take(&mut unit.journal.usage)
    }
}
