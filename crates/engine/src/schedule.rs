//! Spreads files over workers. Each worker has a thread, which takes the next file when its own is done.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use greenroom_protocol::{Caller, Ending, Event, Run, Status};

use crate::attempt::Attempt;
use crate::choose::Task;
use crate::engine::Engine;
use crate::process::Process;
use crate::site::Site;

/// How long a cancelled file may go on. One that ends in time leaves its worker warm.
const GRACE: Duration = Duration::from_millis(150);
/// The parser recurses, and generated code nests deeply. Only the part that is used takes memory.
pub const STACK_SIZE: usize = 512 << 20;

/// Decides from a run's events when it must stop early.
pub struct Tracker {
    bail: Option<usize>,
    failures: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Tracker {
    pub fn new(bail: Option<u32>) -> Self {
        let bail = bail.filter(|count| *count > 0).map(|count| count as usize);
        Self { bail, failures: AtomicUsize::new(0), is_cancelled: AtomicBool::new(false) }
    }

    fn observe(&self, event: &Event) {
        if let (Event::FileFinished(file), Some(_)) = (event, self.bail) {
            let tests = file.tests.iter().filter(|test| test.status == Status::Failed).count();
            self.failures.fetch_add(file.failures.len() + tests, Ordering::SeqCst);
        }
    }

    fn ending(&self) -> Ending {
        match self.bail {
            _ if self.is_cancelled.load(Ordering::Relaxed) => Ending::Cancelled,
            Some(limit) if self.failures.load(Ordering::SeqCst) >= limit => Ending::Bailed,
            _ => Ending::Complete,
        }
    }
}

/// A worker's way to the run's events. A failure counts as it is sent, so no file can start between then and
/// the moment that it is heard.
#[derive(Clone)]
pub struct Outbox<'t> {
    tracker: &'t Tracker,
    sender: Sender<Event>,
}

impl Outbox<'_> {
    /// Returns whether anyone still listens.
    pub fn send(&self, event: Event) -> bool {
        self.tracker.observe(&event);
        self.sender.send(event).is_ok()
    }
}

impl Engine {
    fn worker_count(&self, run: &Run, site: &Site) -> usize {
        if run.inspect.is_some() {
            return 1;
        }
        let configured = site.project.workers.or(self.parent.as_ref().and_then(|parent| parent.project.workers));
        run.workers.or(configured).unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// Lets Node start while the tests are still being found.
    pub fn warm(&self, caller: &Caller, run: &Run, sites: &[Arc<Site>]) {
        let Some(site) = sites.last() else { return };
        let wanted = if run.filters.is_empty() { self.worker_count(run, site).min(4) } else { 1 };
        let mut pool = self.pool.lock();
        let spawn = |_| self.launcher.spawn("worker.cjs", &caller.env, &site.project.node_arguments).ok();
        let fresh: Vec<_> = (pool.len()..wanted).filter_map(spawn).collect();
        pool.splice(0..0, fresh);
    }

    /// `first` is emitted once the workers have something to do.
    #[expect(clippy::too_many_arguments)]
    pub fn schedule(
        &self,
        tasks: &mut [Task],
        caller: &Caller,
        run: &Run,
        tracker: &Tracker,
        mut first: Vec<Event>,
        emit: &mut dyn FnMut(&[Event]),
        cancelled: &AtomicBool,
    ) -> Ending {
        first.iter().for_each(|event| tracker.observe(event));
        let phase = |task: &Task| {
            let site = &task.entry.stage.site;
            (site.project.group, self.worker_count(run, site), site.project.node_arguments.clone())
        };
        tasks.sort_by_cached_key(phase);
        let mut unfinished = tasks.len();
        for tasks in tasks.chunk_by(|a, b| Arc::ptr_eq(&a.entry.stage, &b.entry.stage) || phase(a) == phase(b)) {
            let (_, workers, arguments) = phase(&tasks[0]);
            if run.inspect.is_some() {
                // One worker at a time can have the debugger's port.
                self.pool.lock().retain(|worker| worker.arguments == arguments);
            }
            let next = AtomicUsize::new(0);
            let take =
                || tasks.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| tracker.ending() == Ending::Complete);
            let (abandoned, (sender, events)) = (Arc::new(AtomicBool::new(false)), channel());
            let sender = Outbox { tracker, sender };
            std::thread::scope(|scope| {
                for slot in 1..=workers.min(tasks.len()) as u32 {
                    let (sender, take, abandoned, arguments) = (sender.clone(), &take, &abandoned, &arguments);
                    let work = move || {
                        let mut worker = self.idle_worker(arguments);
                        while let Some(task) = take() {
                            sender.send(Event::FileStarted { path: task.entry.file.path.clone() });
                            Attempt::new(self, task, caller, slot, abandoned, &sender).run(&mut worker);
                        }
                        self.pool.lock().extend(worker);
                    };
                    std::thread::Builder::new()
                        .stack_size(STACK_SIZE)
                        .spawn_scoped(scope, work)
                        .expect("a thread can start");
                }
                drop(sender);
                emit(&std::mem::take(&mut first));
                let mut stopped_at = None;
                loop {
                    match events.recv_timeout(Duration::from_millis(10)) {
                        Ok(event) => {
                            unfinished -= usize::from(matches!(event, Event::FileFinished(_)));
                            emit(&[event]);
                        }
                        Err(RecvTimeoutError::Timeout) => {}
                        Err(RecvTimeoutError::Disconnected) => break,
                    }
                    if cancelled.load(Ordering::Relaxed) {
                        tracker.is_cancelled.store(true, Ordering::Relaxed);
                    }
                    if tracker.ending() != Ending::Complete {
                        abandoned
                            .store(stopped_at.get_or_insert_with(Instant::now).elapsed() > GRACE, Ordering::Relaxed);
                    }
                }
            });
        }
        emit(&first);
        // A run that was told to stop, but finished all the same, is as good as any.
        if unfinished == 0 { Ending::Complete } else { tracker.ending() }
    }

    fn idle_worker(&self, arguments: &[String]) -> Option<Process> {
        loop {
            let worker = {
                let mut pool = self.pool.lock();
                let fitting = pool.iter().rposition(|worker| worker.arguments == arguments)?;
                pool.remove(fitting)
            };
            if worker.is_alive() && worker.is_current() {
                return Some(worker);
            }
        }
    }
}
