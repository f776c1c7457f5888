//! The project server: one engine, and a socket on which only its own user can reach it.

mod client;
mod connection;
mod followers;

use std::fs::File;
use std::io;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use greenroom_disk::hash_of;
use greenroom_protocol::Failure;
use parking_lot::Mutex;

pub use self::client::{Canceller, Client};
use self::connection::Shared;
use crate::install::Install;
use greenroom_os as os;

const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);

pub fn socket_path(root: &Path) -> io::Result<PathBuf> {
    Ok(os::private_folder()?.join(format!("{:016x}.sock", hash_of(root))))
}

pub struct Server {
    root: PathBuf,
    socket: PathBuf,
    /// The system lets go of it however a server ends, so a socket without it is a leftover.
    _lock: File,
    listener: UnixListener,
    stop: (Sender<()>, Receiver<()>),
}

impl Server {
    /// Gives nothing if another server has the project. From here on, clients wait for this one.
    pub fn open(root: PathBuf) -> Result<Option<Self>, Failure> {
        let failure =
            |error: io::Error| Failure::new("ServerError", format!("the project server cannot start: {error}"));
        let socket = socket_path(&root).map_err(failure)?;
        let lock = File::create(socket.with_extension("lock")).map_err(failure)?;
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        let _ = std::fs::remove_file(&socket);
        let listener = UnixListener::bind(&socket).map_err(failure)?;
        Ok(Some(Self { root, socket, _lock: lock, listener, stop: channel() }))
    }

    pub fn stopper(&self) -> Sender<()> {
        self.stop.0.clone()
    }

    /// Serves the project until it is told to stop, has been idle too long, or is gone.
    pub fn serve(self) -> Result<(), Failure> {
        let Self { root, socket, listener, stop: (stop, stopped), _lock } = self;
        let shared = Arc::new(Shared::new(root.clone(), Install::find()?, Some(stop)));
        let (last_left, serving) = (Arc::new(Mutex::new(Instant::now())), shared.clone());
        let clients = last_left.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().filter(os::is_same_user) {
                let last_left = clients.clone();
                connection::spawn(serving.clone(), stream, move || *last_left.lock() = Instant::now());
            }
        });
        // Each connection holds the time that it will set, besides this thread and the one that accepts.
        let is_idle = || Arc::strong_count(&last_left) == 2 && last_left.lock().elapsed() > IDLE_LIMIT;
        while stopped.recv_timeout(Duration::from_secs(2)).is_err() && !is_idle() && root.exists() && socket.exists() {}
        let _ = std::fs::remove_file(&socket);
        shared.close();
        let _ = std::fs::remove_file(socket.with_extension("lock"));
        Ok(())
    }
}
