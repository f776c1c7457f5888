//! `greenroom book` and `greenroom stop book`.

use std::io::{self, Read};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use console::style;
use greenroom_book::Reader;
use greenroom_engine::Client;
use greenroom_protocol::{Caller, Failure, Request, Response};

use crate::arguments::Common;

#[derive(Args)]
pub struct Options {
    /// The port, on loopback; 0 takes any that is free [default: the app's port plus one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only write the book, to this folder
    #[arg(long, value_name = "DIR", conflicts_with = "port")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stoppable {
    Book,
}

/// Whoever reaches this socket, as only its user can, stops the book.
fn socket(root: &Path) -> io::Result<PathBuf> {
    Ok(greenroom_engine::socket_path(root)?.with_extension("book"))
}

/// Says whether a book was being served, once it no longer is.
pub fn stop(root: &Path) -> bool {
    socket(root).and_then(UnixStream::connect).map(|mut stream| stream.read(&mut [0])).is_ok()
}

pub fn book(mut client: Client, caller: Caller, options: &Options, root: &Path) -> Result<(), Failure> {
    let cache = root.join(".greenroom/cache");
    let folder = options.out.as_ref().map_or(cache.join("book"), |out| caller.folder.join(out));
    let mut app_port = 0;
    client.request(&Request::Book(caller, folder.clone()), |response| {
        if let Response::Book(port) = response {
            app_port = port;
        }
    })?;
    drop(client);
    if let Some(out) = &options.out {
        println!("The app's book is written. Open {}", out.join("index.html").display());
        return Ok(());
    }
    // A project has one book, and this one is newer.
    stop(root);
    let failure = |error: io::Error| Failure::new("ServerError", format!("the book cannot be served: {error}"));
    let (reader, socket) =
        (Reader::open(&folder, options.port.unwrap_or(app_port.saturating_add(1)))?, socket(root).map_err(failure)?);
    let _ = std::fs::remove_file(&socket);
    let (listener, url) = (UnixListener::bind(&socket).map_err(failure)?, format!("http://127.0.0.1:{}", reader.port));
    let _ = std::fs::write(cache.join("book.json"), format!(r#"{{"url":"{url}"}}"#));
    let own = socket.clone();
    crate::on_signal(move |_| _ = UnixStream::connect(own));
    println!(
        "{} {}  (Ctrl-C or `greenroom stop book` stops it)",
        style("The app's book").bold(),
        style(format!("{url}/")).cyan()
    );
    std::thread::spawn(move || reader.serve());
    let stopper = listener.accept();
    let _ = (std::fs::remove_file(socket), std::fs::remove_file(cache.join("book.json")));
    // Left open until the process has ended, and with it its hold on the port.
    std::mem::forget(stopper);
    Ok(())
}
