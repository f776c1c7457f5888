//! One connection to a real Postgres.

use std::io;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use postgres_protocol::authentication::{md5_hash, sasl};
use postgres_protocol::message::frontend;

use super::address::Address;
use super::stream::{CONNECT_LIMIT, Stream};
use super::wire::{Frame, Notice, put, put_text};

pub type Row = Vec<String>;

pub struct Backend {
    stream: Stream,
    input: BytesMut,
    /// Sent when an answer is next waited for.
    pub output: BytesMut,
    /// What the server said of itself, as frames.
    pub parameters: BytesMut,
    pub canceller: Canceller,
}

/// Stops whatever a connection is running.
#[derive(Clone)]
pub struct Canceller {
    address: Address,
    key: Bytes,
}

impl Canceller {
    pub fn cancel(&self) {
        let request =
            [&(8 + self.key.len() as u32).to_be_bytes()[..], &crate::proxy::request::CANCEL.to_be_bytes(), &self.key];
        let Ok(mut stream) = Stream::open(&self.address) else { return };
        // The server hangs up once it has passed the request on, so that it cannot hit a later statement.
        let mut output = BytesMut::from(&request.concat()[..]);
        while stream.exchange(&mut output, &mut BytesMut::new(), Some(Duration::from_millis(200))).is_ok() {}
    }
}

impl Backend {
    pub fn connect(address: &Address) -> io::Result<Self> {
        let stream = Stream::open(address)?;
        let canceller = Canceller { address: address.clone(), key: Bytes::new() };
        let (input, output, parameters) = Default::default();
        let mut backend = Self { stream, input, output, parameters, canceller };
        let settings = [("client_encoding", "UTF8"), ("synchronous_commit", "off")];
        let identity = [("user", address.user.as_str()), ("database", &address.database)];
        frontend::startup_message(identity.into_iter().chain(settings), &mut backend.output)?;
        let mut scram = None;
        loop {
            let frame = backend.receive_within(Some(CONNECT_LIMIT))?;
            match frame.tag {
                b'R' => backend.authenticate(&frame, address, &mut scram)?,
                b'S' => frame.write(&mut backend.parameters),
                b'K' => backend.canceller.key = frame.body,
                b'E' => return Err(io::Error::other(frame.notice())),
                b'Z' => return Ok(backend),
                _ => {}
            }
        }
    }

    fn authenticate(&mut self, frame: &Frame, who: &Address, scram: &mut Option<sasl::ScramSha256>) -> io::Result<()> {
        let (mut fields, password, out) = (frame.fields(), who.password.as_bytes(), &mut self.output);
        match (fields.long()?, scram.as_mut()) {
            (0, _) => Ok(()),
            (3, _) => frontend::password_message(password, out),
            (5, _) => {
                let hash = md5_hash(who.user.as_bytes(), password, fields.long()?.to_be_bytes());
                frontend::password_message(hash.as_bytes(), out)
            }
            (10, _) => {
                let scram = scram.insert(sasl::ScramSha256::new(password, sasl::ChannelBinding::unsupported()));
                frontend::sasl_initial_response(sasl::SCRAM_SHA_256, scram.message(), out)
            }
            (11, Some(scram)) => scram.update(&fields.0).and_then(|()| frontend::sasl_response(scram.message(), out)),
            (12, Some(scram)) => scram.finish(&fields.0),
            _ => Err(io::Error::other("the server asks for a way of signing in that greenroom does not know")),
        }
    }

    pub fn receive(&mut self) -> io::Result<Frame> {
        self.receive_within(None)
    }

    fn receive_within(&mut self, limit: Option<Duration>) -> io::Result<Frame> {
        loop {
            if let Some(frame) = Frame::take(&mut self.input)? {
                return Ok(frame);
            }
            self.stream.exchange(&mut self.output, &mut self.input, limit)?;
        }
    }

    /// An idle server says nothing, so anything to read is its farewell.
    pub fn is_alive(&self) -> bool {
        !self.output.is_empty() || !self.stream.has_news()
    }

    /// The rows of all the statements, with null as an empty string. An error of the server's holds its `Notice`.
    pub fn query(&mut self, text: &str) -> io::Result<Vec<Row>> {
        put_text(&mut self.output, b'Q', text);
        let (mut rows, mut error) = (Vec::new(), None);
        let text = |value: Option<Bytes>| String::from_utf8_lossy(&value.unwrap_or_default()).into_owned();
        loop {
            let frame = self.receive().map_err(|lost| error.clone().map_or(lost, io::Error::other))?;
            match frame.tag {
                b'D' => rows.push(frame.fields().values()?.into_iter().map(text).collect()),
                b'E' => error = Some(frame.notice()),
                b'G' => put_text(&mut self.output, b'f', "there is no data to copy"),
                b'Z' => return error.map_or(Ok(rows), |error| Err(io::Error::other(error))),
                _ => {}
            }
        }
    }

    /// Returns once the server's process is gone. Copying a database that is still in use sleeps for 100 ms.
    pub fn close(mut self) {
        self.output.clear();
        put(&mut self.output, b'X', &[]);
        while self.receive_within(Some(Duration::from_secs(1))).is_ok() {}
    }
}

/// What the server said, if that is what the error is.
pub fn notice_of(error: &io::Error) -> Option<&Notice> {
    error.get_ref()?.downcast_ref()
}
