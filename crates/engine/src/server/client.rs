//! The way to an engine: the project server, started if need be, or one in this process.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use greenroom_protocol::{Caller, Event, Failure, Request, Response};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::connection::{self, Shared};
use super::socket_path;
use crate::channel::{Channel, send};
use crate::install::Install;
use greenroom_os as os;

/// How many servers may fail one request before it is answered in this process.
const TRIES: usize = 3;

pub struct Client {
    root: PathBuf,
    install: Install,
    uses_server: bool,
    channel: Option<Channel>,
    canceller: Canceller,
    local: Option<JoinHandle<()>>,
}

/// Cancels a client's current run from another thread.
#[derive(Clone, Default)]
pub struct Canceller(Arc<Mutex<Option<UnixStream>>>);

impl Canceller {
    pub fn cancel(&self) {
        let _ = self.send(&Request::Cancel);
    }

    /// Cancels the run if a newer save has overtaken it.
    pub fn interrupt(&self, paths: Vec<PathBuf>) {
        let _ = self.send(&Request::Interrupt(paths));
    }

    fn send(&self, request: &Request) -> io::Result<()> {
        let bytes = postcard::to_stdvec(request).map_err(io::Error::other)?;
        send(self.0.lock().as_ref().ok_or(io::ErrorKind::NotConnected)?, &bytes, &[])
    }
}

impl Client {
    pub fn new(root: PathBuf, uses_server: bool) -> Result<Self, Failure> {
        Ok(Self {
            root,
            install: Install::find()?,
            uses_server,
            channel: None,
            canceller: Canceller::default(),
            local: None,
        })
    }

    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// If the server dies on the way another takes over, and `hear` is told nothing twice.
    pub fn request(&mut self, request: &Request, mut hear: impl FnMut(Response)) -> Result<(), Failure> {
        let (mut has_started, mut finished) = (false, FxHashSet::default());
        let mut hear_once = |response: Response| {
            let is_news = match &response {
                Response::Event(Event::RunStarted(_)) => !std::mem::replace(&mut has_started, true),
                Response::Event(Event::FileFinished(file)) => {
                    finished.insert(greenroom_disk::hash_of((&file.project, &file.path)))
                }
                _ => true,
            };
            is_news.then(|| hear(response));
        };
        let mut tries = 0;
        loop {
            tries += 1;
            self.uses_server &= tries <= TRIES;
            match self.try_request(request, &mut hear_once) {
                Ok(failure) => return failure.map_or(Ok(()), Err),
                Err(error) if !self.uses_server => {
                    return Err(Failure::new("InternalError", format!("the engine stopped: {error}")));
                }
                Err(_) => self.channel = None,
            }
        }
    }

    fn try_request(&mut self, request: &Request, hear: &mut dyn FnMut(Response)) -> io::Result<Option<Failure>> {
        if self.channel.is_none() {
            let stream = if self.uses_server { self.reach_server()? } else { self.start_local()? };
            self.greet(stream, &[])?;
        }
        self.canceller.send(request)?;
        let channel = self.channel.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        loop {
            match postcard::from_bytes(&channel.receive()?.0).map_err(io::Error::other)? {
                Response::End(failure) => return Ok(failure),
                response => hear(response),
            }
        }
    }

    fn greet(&mut self, stream: UnixStream, manner: &[u8]) -> io::Result<()> {
        send(&stream, &self.install.build.to_le_bytes(), &[manner])?;
        *self.canceller.0.lock() = Some(stream.try_clone()?);
        self.channel = Some(Channel::new(stream));
        Ok(())
    }

    /// Hears of every run for as long as the project's server lives. It never starts one.
    pub fn follow(&mut self, caller: &Caller, mut hear: impl FnMut(Response)) -> io::Result<Option<Failure>> {
        self.greet(UnixStream::connect(socket_path(&self.root)?)?, connection::LISTENER)?;
        self.try_request(&Request::Follow(caller.clone()), &mut hear)
    }

    fn start_local(&mut self) -> io::Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        let shared = Arc::new(Shared::new(self.root.clone(), self.install.clone(), None));
        let closing = shared.clone();
        self.local = Some(connection::spawn(shared, theirs, move || closing.close()));
        Ok(ours)
    }

    fn reach_server(&self) -> io::Result<UnixStream> {
        let (socket, started) = (socket_path(&self.root)?, Instant::now());
        let mut server: Option<std::process::Child> = None;
        loop {
            match UnixStream::connect(&socket) {
                Ok(stream) => return Ok(stream),
                Err(error) if started.elapsed() > Duration::from_secs(3) => return Err(error),
                Err(_) => {}
            }
            // A new server leaves at once while an old one is still on its way out.
            if server.as_mut().is_none_or(|server| !matches!(server.try_wait(), Ok(None))) {
                let mut command = Command::new(&self.install.program);
                command.arg("serve").arg(&self.root).env_clear().current_dir("/");
                server =
                    Some(os::spawn_detached(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))?);
            }
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    /// Stops the project's server and waits until it is gone. Returns whether there was one.
    pub fn stop(root: &Path) -> bool {
        let Ok(stream) = socket_path(root).and_then(UnixStream::connect) else { return false };
        // A greeting from no build at all makes any server leave.
        let _ = send(&stream, &[], &[]);
        if let Ok(lock) = socket_path(root).and_then(|socket| std::fs::File::open(socket.with_extension("lock"))) {
            let _ = lock.lock();
        }
        true
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if let Some(channel) = &self.channel {
            let _ = channel.stream().shutdown(Shutdown::Both);
        }
        // An engine in this process must end its workers before the process does.
        self.local.take().map(JoinHandle::join);
    }
}
