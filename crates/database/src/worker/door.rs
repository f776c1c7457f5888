//! A real socket to a worker's database, for what cannot use its channel: child processes, threads and addons.

use std::fs::DirBuilder;
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use greenroom_protocol::Traffic;
use parking_lot::Mutex;

use super::hub::Hub;
use crate::postgres::address::Address;

/// The worker's own connections have lower ids.
pub const FIRST_CONNECTION: u32 = 1 << 30;
/// How long a connection may wait for another's transaction before the unit gets real commits.
const PATIENCE: Duration = Duration::from_millis(250);

/// Open for one unit.
pub struct Door {
    socket: PathBuf,
    is_shut: Arc<AtomicBool>,
}

impl Door {
    pub fn open(folder: &Path, hub: &Arc<Mutex<Hub>>) -> io::Result<Self> {
        DirBuilder::new().mode(0o700).create(folder)?;
        let socket = Address::local(folder).socket().ok_or(io::ErrorKind::InvalidInput)?;
        let (listener, hub, door) =
            (UnixListener::bind(&socket)?, Arc::downgrade(hub), Self { socket, is_shut: Arc::default() });
        let is_shut = door.is_shut.clone();
        std::thread::spawn(move || {
            let streams = listener.incoming().flatten().take_while(|_| !is_shut.load(Ordering::SeqCst));
            for (stream, id) in streams.zip(FIRST_CONNECTION..) {
                let (hub, is_shut) = (hub.clone(), is_shut.clone());
                std::thread::spawn(move || serve(stream, id, &hub, &is_shut));
            }
        });
        Ok(door)
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        self.is_shut.store(true, Ordering::SeqCst);
        // This wakes the thread that accepts.
        let _ = UnixStream::connect(&self.socket);
        let _ = self.socket.parent().map(std::fs::remove_dir_all);
    }
}

fn serve(mut stream: UnixStream, id: u32, hub: &Weak<Mutex<Hub>>, is_shut: &AtomicBool) -> io::Result<()> {
    let (mut bytes, mut traffic, mut last_moved) = (vec![0; 64 << 10], Traffic::None, Instant::now());
    let mut is_deaf = false;
    loop {
        // Answers come without this connection having spoken when another gives way, or notifies it.
        stream.set_read_timeout(Some(Duration::from_micros(if traffic == Traffic::None { 10_000 } else { 100 })))?;
        let length = match stream.read(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            outcome => Some(outcome.unwrap_or(0)),
        };
        let Some(hub) = hub.upgrade() else { return Ok(()) };
        let mut hub = hub.lock();
        if is_shut.load(Ordering::SeqCst) {
            return Ok(());
        }
        match length {
            _ if is_deaf || length == Some(0) => {
                hub.close(id);
                return Ok(());
            }
            Some(length) => hub.receive(id, &bytes[..length], None),
            None if last_moved.elapsed() > PATIENCE => hub.stop_waiting(),
            None => {}
        }
        traffic = hub.collect(false);
        let deliveries: Vec<_> = hub.unit.outbox.extract_if(.., |delivery| delivery.connection == id).collect();
        drop(hub);
        if !matches!(traffic, Traffic::Queued | Traffic::Blocked) || !deliveries.is_empty() {
            last_moved = Instant::now();
        }
        is_deaf = deliveries.iter().any(|delivery| stream.write_all(&delivery.bytes).is_err() || delivery.is_closed);
    }
}
