//! The bytes to and from a real Postgres, over a socket, TCP or TLS.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use bytes::{Buf, BufMut, BytesMut};
use postgres_protocol::message::frontend;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustls::ClientConnection;

use super::address::Address;
use super::tls::Mode;

pub const CONNECT_LIMIT: Duration = Duration::from_secs(10);

pub struct Stream {
    /// It does not block, so that a long write can go on reading the answers to its first part.
    socket: File,
    tls: Option<Box<ClientConnection>>,
}

impl Stream {
    pub fn open(address: &Address) -> io::Result<Self> {
        let socket: OwnedFd = match address.socket() {
            Some(path) => UnixStream::connect(path)?.into(),
            None => dial(address)?.into(),
        };
        rustix::io::ioctl_fionbio(&socket, true)?;
        let mut stream = Self { socket: socket.into(), tls: None };
        if address.tls.mode != Mode::Disable && address.socket().is_none() {
            let (mut request, mut answer) = (BytesMut::new(), BytesMut::new());
            frontend::ssl_request(&mut request);
            while answer.is_empty() {
                stream.exchange(&mut request, &mut answer, Some(CONNECT_LIMIT))?;
            }
            match (&answer[..], address.tls.mode) {
                (b"S", _) => stream.tls = Some(Box::new(address.tls.session(&address.host)?)),
                (b"N", Mode::Prefer) => {}
                _ => return Err(io::Error::other("the URL asks for TLS, and the server has none")),
            }
        }
        Ok(stream)
    }

    /// Sends what it can of `output`, waits until more can be sent or has come, and adds that to `input`.
    pub fn exchange(&mut self, output: &mut BytesMut, input: &mut BytesMut, limit: Option<Duration>) -> io::Result<()> {
        let written = match &mut self.tls {
            Some(tls) => {
                let written = tls.writer().write(output)?;
                unless_blocked(tls.write_tls(&mut self.socket))?;
                written
            }
            None if output.is_empty() => 0,
            None => unless_blocked(self.socket.write(output))?.unwrap_or(0),
        };
        output.advance(written);
        let has_more = !output.is_empty() || self.tls.as_ref().is_some_and(|tls| tls.wants_write());
        if !self.wait(if has_more { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN }, limit) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        match self.read(input)? {
            Some(0) => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "Postgres closed the connection")),
            _ => Ok(()),
        }
    }

    /// Returns how many bytes the socket gave, if it had any to give.
    fn read(&mut self, input: &mut BytesMut) -> io::Result<Option<usize>> {
        let Some(tls) = &mut self.tls else {
            let mut bytes = [0; 16 << 10];
            let length = unless_blocked(self.socket.read(&mut bytes))?;
            input.extend_from_slice(&bytes[..length.unwrap_or(0)]);
            return Ok(length);
        };
        let length = unless_blocked(tls.read_tls(&mut self.socket))?;
        let plain = tls.process_new_packets().map_err(io::Error::other)?.plaintext_bytes_to_read();
        io::copy(&mut tls.reader().take(plain as u64), &mut input.writer())?;
        Ok(length)
    }

    pub fn has_news(&self) -> bool {
        self.wait(PollFlags::IN, Some(Duration::ZERO))
    }

    fn wait(&self, flags: PollFlags, limit: Option<Duration>) -> bool {
        let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
        poll(&mut [PollFd::new(&self.socket, flags)], limit.as_ref()) != Ok(0)
    }
}

fn dial(address: &Address) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::NotFound.into());
    for place in (address.host.as_str(), address.port).to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&place, CONNECT_LIMIT));
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => Ok(None),
        other => other.map(Some),
    }
}
