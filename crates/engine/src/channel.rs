//! Frames on a socket: two lengths, a message, and raw bytes.

use std::io::{self, BufReader, IoSlice, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use greenroom_os as os;

/// Far above any real frame. It keeps stray bytes on the channel from being taken for a huge one.
const FRAME_LIMIT: usize = 1 << 30;

pub struct Channel(BufReader<UnixStream>);

impl Channel {
    pub fn new(stream: UnixStream) -> Self {
        Self(BufReader::with_capacity(64 << 10, stream))
    }

    pub fn stream(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn is_readable(&self, within: Duration) -> bool {
        !self.0.buffer().is_empty() || os::is_readable(self.stream(), within)
    }

    /// The message, and the raw bytes after it.
    pub fn receive(&mut self) -> io::Result<(Vec<u8>, Vec<u8>)> {
        let mut lengths = [[0; 4]; 2];
        self.0.read_exact(lengths.as_flattened_mut())?;
        let [message, raw] = lengths.map(|length| {
            let length = u32::from_le_bytes(length) as usize;
            let mut bytes =
                if length < FRAME_LIMIT { vec![0; length] } else { return Err(io::ErrorKind::InvalidData.into()) };
            self.0.read_exact(&mut bytes).map(|()| bytes)
        });
        Ok((message?, raw?))
    }
}

pub fn send(mut out: impl Write, message: &[u8], raw: &[&[u8]]) -> io::Result<()> {
    let lengths = [message.len(), raw.iter().map(|part| part.len()).sum()].map(|length| (length as u32).to_le_bytes());
    let mut parts: Vec<_> =
        [lengths.as_flattened(), message].iter().chain(raw).map(|part| IoSlice::new(part)).collect();
    let mut rest = parts.as_mut_slice();
    while rest.iter().any(|part| !part.is_empty()) {
        match out.write_vectored(rest) {
            Ok(written) => IoSlice::advance_slices(&mut rest, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
