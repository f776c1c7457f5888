//! The forms that an answer takes.

use std::io::{self, BufWriter, Write};

use greenroom_protocol::Failure;
use serde::Serialize;
use tiny_http::{Header, Request, Response};

/// Only the dashboard's own scripts run, and nothing is fetched from elsewhere. A captured page inherits this
/// policy, which is why inline styles and images are let through.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 4] = [
    ("Content-Security-Policy", POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("X-DNS-Prefetch-Control", "off"),
    ("Cache-Control", "no-store"),
];

pub struct Reply {
    status: u16,
    media_type: &'static str,
    body: Vec<u8>,
}

pub struct Refusal {
    status: u16,
    error: String,
}

impl Reply {
    pub fn new(media_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, media_type, body: body.into() }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::new("application/json", serde_json::to_vec(value).expect("answers are plain data"))
    }

    pub fn send(self, request: Request) {
        let mut response = Response::from_data(self.body).with_status_code(self.status);
        for (name, value) in HEADERS.into_iter().chain([("Content-Type", self.media_type)]) {
            response.add_header(Header::from_bytes(name, value).expect("headers are ASCII"));
        }
        let _ = request.respond(response);
    }
}

impl Refusal {
    pub fn new(status: u16, error: impl Into<String>) -> Self {
        Self { status, error: error.into() }
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::new(
            if failure.name == greenroom_live::UNKNOWN_TEST { 404 } else { 500 },
            greenroom_report::description(&failure),
        )
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal { status, error }: Refusal) -> Self {
        Self { status, ..Self::json(&serde_json::json!({ "error": error })) }
    }
}

/// Begins an answer that has no end. tiny_http's own would hold small events back until it had a full chunk.
pub fn open_stream(request: Request) -> io::Result<impl Write> {
    let mut out = BufWriter::with_capacity(64 << 10, request.into_writer());
    write!(out, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n")?;
    HEADERS.iter().try_for_each(|(name, value)| write!(out, "{name}: {value}\r\n"))?;
    write!(out, "\r\n")?;
    Ok(out)
}
