//! The dashboard and the HTTP API: views of the project server's events. Never decides a verdict, and never
//! answers anyone but the user who started it.

mod api;
mod assets;
mod guard;
mod inspector;
mod reply;
mod streams;

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use greenroom_disk::Cache;
use greenroom_live::Live;
use greenroom_protocol::Failure;

use crate::guard::Guard;

const DEFAULT_PORT: u16 = 4310;

/// Serves until the process ends. Dropping it withdraws its address.
pub struct Site {
    guard: Arc<Guard>,
    notice: Arc<Notice>,
}

/// `server.json`, from which the user's other programs learn the address and the token.
struct Notice {
    folder: PathBuf,
    text: String,
}

impl Site {
    pub fn open(live: Arc<Live>, port: Option<u16>) -> Result<Self, Failure> {
        let failure = |error: io::Error| Failure::new("ServerError", format!("the dashboard cannot start: {error}"));
        let listener = listen(port).map_err(|error| failure(error).hint("choose another port with `--port`"))?;
        let guard = Arc::new(Guard::new(listener.local_addr().map_err(failure)?.port()).map_err(failure)?);
        let text = serde_json::json!({ "url": guard.url(), "token": guard.token }).to_string();
        let notice = Arc::new(Notice { folder: live.root.join(".greenroom/cache"), text });
        let server = tiny_http::Server::from_listener(listener, None).map_err(|it| failure(io::Error::other(it)))?;
        notice.post().map_err(failure)?;
        let site = Self { guard: guard.clone(), notice: notice.clone() };
        std::thread::spawn(move || {
            while let Ok(request) = server.recv_timeout(Duration::from_secs(2)) {
                let (live, guard) = (live.clone(), guard.clone());
                request.map(|request| std::thread::spawn(move || api::answer(request, &live, &guard)));
                // The cache may be deleted at any time.
                if !notice.path().exists() {
                    let _ = notice.post();
                }
            }
        });
        Ok(site)
    }

    /// A browser keeps what follows the `#` to itself.
    pub fn link(&self) -> String {
        format!("{}/#token={}", self.guard.url(), self.guard.token)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        // Another `greenroom dev` may have taken this one's place.
        if std::fs::read_to_string(self.notice.path()).is_ok_and(|text| text == self.notice.text) {
            let _ = std::fs::remove_file(self.notice.path());
        }
    }
}

impl Notice {
    fn path(&self) -> PathBuf {
        self.folder.join("server.json")
    }

    /// A temporary file is readable by its user alone from the start.
    fn post(&self) -> io::Result<()> {
        Cache::make_folder(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(self.text.as_bytes())?;
        Ok(file.persist(self.path()).map(drop)?)
    }
}

fn listen(port: Option<u16>) -> io::Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let wanted = port.unwrap_or(DEFAULT_PORT);
    // A `greenroom dev` that this one has just stopped takes a moment to let go of its port.
    let again = |_| {
        std::thread::sleep(Duration::from_millis(100));
        bind(wanted)
    };
    let listener = bind(wanted).or_else(again).or_else(|error| if port.is_none() { bind(0) } else { Err(error) })?;
    // Connections inherit this. Without it, a second event can wait 40 ms for the first to be acknowledged.
    rustix::net::sockopt::set_tcp_nodelay(&listener, true)?;
    Ok(listener)
}
