//! Serves a book on loopback.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::path::Path;

use greenroom_protocol::Failure;
use tiny_http::{Header, Request, Response, Server};

pub struct Reader {
    server: Server,
    pub port: u16,
    /// Held in memory, since the cache that they were written to may be deleted.
    files: HashMap<String, Vec<u8>>,
}

impl Reader {
    pub fn open(folder: &Path, port: u16) -> Result<Self, Failure> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Failure::new("ServerError", format!("the book cannot be served on port {port}: {error}"))
                .hint("choose another port with `--port`")
        })?;
        let file =
            |entry: std::fs::DirEntry| Some((entry.file_name().into_string().ok()?, std::fs::read(entry.path()).ok()?));
        let files = folder.read_dir().into_iter().flatten().flatten().filter_map(file).collect();
        Ok(Self { port: server.server_addr().to_ip().map_or(port, |address| address.port()), server, files })
    }

    /// Answers until the process ends.
    pub fn serve(&self) {
        self.server.incoming_requests().for_each(|request| self.answer(request));
    }

    fn answer(&self, request: Request) {
        // The book shows the app's source. Under any other name, it is another site that has been made to point here.
        let host =
            request.headers().iter().find(|header| header.field.equiv("Host")).map(|header| header.value.as_str());
        let is_own = host.is_some_and(|host| matches!(host.split(':').next(), Some("127.0.0.1" | "localhost")));
        let name = request
            .url()
            .split('?')
            .next()
            .and_then(|path| path.strip_prefix('/'))
            .filter(|it| !it.is_empty())
            .unwrap_or("index.html");
        let (status, kind, body) = match (self.files.get(name), name.rsplit('.').next()) {
            _ if !is_own => (403, "plain", &b"The book is served as localhost only."[..]),
            (None, _) => (404, "plain", &b"The book has no such page."[..]),
            (Some(body), Some("js")) => (200, "javascript", &body[..]),
            (Some(body), kind) => (200, kind.unwrap_or("plain"), &body[..]),
        };
        let mut response = Response::from_data(body).with_status_code(status);
        // Other sites may not load its index as a script of their own.
        for (name, value) in [
            ("Content-Type", &*format!("text/{kind}; charset=utf-8")),
            ("Cross-Origin-Resource-Policy", "same-origin"),
            ("Cache-Control", "no-store"),
        ] {
            Header::from_bytes(name, value).into_iter().for_each(|header| response.add_header(header));
        }
        let _ = request.respond(response);
    }
}
