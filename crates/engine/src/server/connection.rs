//! One client's requests. With `--no-server` the same code runs on a thread of the client's own process.

use std::io::{BufWriter, Write};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use greenroom_disk::Disk;
use greenroom_protocol::{Caller, Event, Failure, Request, Response, Run};
use parking_lot::Mutex;

use super::followers::Followers;
use crate::channel::{Channel, send};
use crate::engine::Engine;
use crate::install::{Install, Node};
use crate::run::Audience;
use crate::schedule::STACK_SIZE;
use crate::tally::Tally;

/// Follows the greeting of a client that only listens, for which a server of another build does not make way.
pub const LISTENER: &[u8] = b"listener";

pub struct Shared {
    root: PathBuf,
    install: Install,
    /// Clients take turns with it.
    engine: Mutex<Option<Engine>>,
    /// Cancels whichever run has the engine.
    running: Mutex<Arc<AtomicBool>>,
    /// The engine's view of the disk, which can be asked while the engine is busy.
    disk: Arc<Mutex<Arc<Disk>>>,
    followers: Followers,
    closed: AtomicBool,
    stop: Option<Sender<()>>,
}

impl Shared {
    pub fn new(root: PathBuf, install: Install, stop: Option<Sender<()>>) -> Self {
        Self {
            root,
            install,
            engine: Mutex::default(),
            running: Mutex::default(),
            disk: Arc::default(),
            followers: Followers::default(),
            closed: AtomicBool::new(false),
            stop,
        }
    }

    /// Ends the current run and every process.
    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.running.lock().store(true, Ordering::Relaxed);
        self.engine.lock().take();
    }

    fn with_engine<T>(
        &self,
        caller: &Caller,
        work: impl FnOnce(&mut Engine) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let node = Node::find(caller)?;
        let mut slot = self.engine.lock();
        if self.closed.load(Ordering::SeqCst) {
            return Err(Failure::new("ServerError", "the project server was stopped"));
        }
        // Turning recording off is of use only to measure what it costs.
        let records = !caller.env.contains_key("GREENROOM_UNRECORDED");
        slot.take_if(|engine| engine.launcher.node != node || engine.launcher.modules.has_probes != records);
        let engine = slot.get_or_insert_with(|| Engine::new(self.root.clone(), &self.install, node, caller, records));
        catch_unwind(AssertUnwindSafe(|| work(engine))).unwrap_or_else(|panic| {
            slot.take();
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let failure =
                Failure::new("InternalError", format!("greenroom failed: {}", reason.unwrap_or("a thread panicked")));
            Err(failure.hint("this is a bug in greenroom; the next command starts afresh"))
        })
    }
}

pub fn spawn(shared: Arc<Shared>, stream: UnixStream, on_end: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    let serve = move || {
        let _ = Connection::serve(&shared, stream);
        on_end();
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(serve).expect("a thread can start")
}

struct Connection<'c> {
    shared: &'c Shared,
    out: BufWriter<UnixStream>,
    is_watching: bool,
    seen: Option<Tally>,
}

impl Connection<'_> {
    fn serve(shared: &Shared, stream: UnixStream) -> std::io::Result<()> {
        let mut connection = Connection {
            shared,
            out: BufWriter::with_capacity(64 << 10, stream.try_clone()?),
            is_watching: false,
            seen: None,
        };
        let mut incoming = Channel::new(stream);
        // This greeting never changes, so that any build can tell that it has met another.
        let (greeting, manner) = incoming.receive()?;
        if greeting != shared.install.build.to_le_bytes() {
            if manner == LISTENER {
                return Ok(());
            }
            // The client is let go only once this server can no longer be reached, or it would come straight back.
            shared.stop.iter().for_each(|stop| _ = stop.send(()));
            std::thread::park();
            return Ok(());
        }
        let (sender, requests) = channel();
        let disk = shared.disk.clone();
        std::thread::spawn(move || listen(incoming, &sender, &disk));
        for (request, cancelled) in requests {
            // A watcher asks this between runs, and never leaves.
            let is_pause = matches!(request, Request::Folders);
            let failure = connection.answer(request, cancelled).err();
            let _ = respond(&mut connection.out, [Response::End(failure)]);
            if is_pause {
                shared.engine.lock().iter_mut().for_each(Engine::tidy);
            }
        }
        if let Some(engine) = shared.engine.lock().as_mut() {
            engine.watchers = engine.watchers.saturating_sub(usize::from(connection.is_watching));
            if engine.watchers == 0 {
                let _ = engine.setup.down();
            }
            engine.tidy();
        }
        Ok(())
    }

    fn answer(&mut self, request: Request, cancelled: Arc<AtomicBool>) -> Result<(), Failure> {
        let shared = self.shared;
        let response = match request {
            Request::Run(caller, run) => return self.run(&caller, &run, &cancelled),
            Request::Follow(caller) => return self.follow(&caller, &cancelled),
            Request::Dossier(caller, name) => {
                Response::Dossier(shared.with_engine(&caller, |engine| engine.dossier(&caller, &name))?)
            }
            Request::Status(caller) => Response::Status(shared.with_engine(&caller, |engine| engine.status(&caller))?),
            Request::Why(caller, subject) => {
                Response::Why(shared.with_engine(&caller, |engine| engine.why(&caller, &subject))?)
            }
            Request::Check(caller, check) => {
                Response::Findings(shared.with_engine(&caller, |engine| engine.check(&caller, &check, &cancelled))?)
            }
            Request::Book(caller, folder) => {
                Response::Book(shared.with_engine(&caller, |engine| engine.write_book(&caller, &folder))?)
            }
            Request::Folders => {
                let mut folders = shared.disk.lock().folders();
                folders.insert(shared.root.clone());
                folders.retain(|folder| *folder != shared.install.runtime);
                Response::Folders(folders.into_iter().collect())
            }
            Request::Cancel | Request::Interrupt(_) => return Ok(()),
        };
        let _ = respond(&mut self.out, [response]);
        Ok(())
    }

    fn run(&mut self, caller: &Caller, run: &Run, cancelled: &Arc<AtomicBool>) -> Result<(), Failure> {
        let shared = self.shared;
        let outcome = shared.with_engine(caller, |engine| {
            *shared.running.lock() = cancelled.clone();
            *shared.disk.lock() = engine.launcher.modules.disk().clone();
            if run.watching && (!std::mem::replace(&mut self.is_watching, true) || engine.watchers == 0) {
                engine.watchers += 1;
            }
            let mut emit = |events: &[Event]| {
                if run.is_ordinary() {
                    shared.followers.tell(caller, events);
                }
                let _ = respond(&mut self.out, events.iter().cloned().map(Response::Event));
            };
            engine.run(caller, run, &mut Audience { emit: &mut emit, cancelled, seen: &mut self.seen })
        });
        outcome.inspect_err(|failure| {
            self.seen = None;
            if run.is_ordinary() && run.is_whole() {
                shared.followers.tell(caller, &[Event::RunFailed(failure.clone())]);
            }
        })
    }

    fn follow(&mut self, caller: &Caller, has_left: &AtomicBool) -> Result<(), Failure> {
        // Joining while the engine is held leaves no run between the status and the first event.
        let followers = &self.shared.followers;
        let (status, events) =
            self.shared.with_engine(caller, |engine| Ok((engine.status(caller), followers.add(caller))))?;
        let mut responses = vec![status.map_or_else(|it| Response::Event(Event::RunFailed(it)), Response::Status)];
        while respond(&mut self.out, responses).is_ok() && !has_left.load(Ordering::Relaxed) {
            let heard = events.recv_timeout(Duration::from_millis(500)).unwrap_or_default();
            responses = heard.into_iter().map(Response::Event).collect();
        }
        Ok(())
    }
}

/// Passes requests on, except those that cancel: they must be heard while a run is under way.
fn listen(mut incoming: Channel, requests: &Sender<(Request, Arc<AtomicBool>)>, disk: &Mutex<Arc<Disk>>) {
    let (mut cancelled, mut updates_snapshots) = (Arc::new(AtomicBool::new(false)), false);
    while let Some(request) = incoming.receive().ok().and_then(|(bytes, _)| postcard::from_bytes(&bytes).ok()) {
        match request {
            Request::Cancel => cancelled.store(true, Ordering::Relaxed),
            Request::Interrupt(paths) => {
                // The snapshots that a run writes are not saves that overtake it.
                let is_overtaken =
                    |path: &PathBuf| path.extension().is_none_or(|it| it != "snap") && disk.lock().has_changed(path);
                cancelled.fetch_or(!updates_snapshots && paths.iter().any(is_overtaken), Ordering::Relaxed);
            }
            request => {
                (cancelled, updates_snapshots) =
                    (Arc::default(), matches!(&request, Request::Run(_, run) if run.update_snapshots));
                let _ = requests.send((request, cancelled.clone()));
            }
        }
    }
    cancelled.store(true, Ordering::Relaxed);
}

fn respond(out: &mut BufWriter<UnixStream>, responses: impl IntoIterator<Item = Response>) -> std::io::Result<()> {
    for response in responses {
        send(&mut *out, &postcard::to_stdvec(&response).map_err(std::io::Error::other)?, &[])?;
    }
    out.flush()
}
