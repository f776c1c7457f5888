//! Postgres's frames, read and written. No length is trusted.

use bytes::{Buf, BufMut, Bytes, BytesMut};

/// Postgres's own limit.
const FRAME_LIMIT: usize = 1 << 30;

#[derive(Clone, Debug)]
pub struct Frame {
    pub tag: u8,
    pub body: Bytes,
}

/// What is wrong with some bytes.
#[derive(Debug, PartialEq)]
pub struct Malformed(pub &'static str);

impl From<Malformed> for std::io::Error {
    fn from(Malformed(problem): Malformed) -> Self {
        Self::new(std::io::ErrorKind::InvalidData, problem)
    }
}

impl Frame {
    /// Takes the first frame off the buffer, if all of it is there.
    pub fn take(buffer: &mut BytesMut) -> Result<Option<Self>, Malformed> {
        let Some(&tag) = buffer.first() else { return Ok(None) };
        Ok(take_sized(buffer, 1, FRAME_LIMIT)?.map(|body| Self { tag, body }))
    }

    pub fn write(&self, out: &mut BytesMut) {
        put(out, self.tag, &[&self.body]);
    }

    pub fn fields(&self) -> Fields {
        Fields(self.body.clone())
    }

    /// Of a `RowDescription`: each column's name, the id of its type, and whether it is sent as binary.
    pub fn columns(&self) -> Result<Vec<(String, u32, bool)>, Malformed> {
        self.fields().list(|fields| {
            let (name, _origin, id, _size) = (fields.text()?, fields.bytes(6)?, fields.long()?, fields.bytes(6)?);
            Ok((name, id, fields.short()? == 1))
        })
    }

    /// The fields of an error or a notice, each under its letter.
    pub fn notice(&self) -> Notice {
        let texts = self.body.split(|byte| *byte == 0).filter_map(<[u8]>::split_first);
        Notice(texts.map(|(letter, text)| (*letter, String::from_utf8_lossy(text).into_owned())).collect())
    }
}

/// Takes the bytes whose length is written after the first `skip`.
pub fn take_sized(buffer: &mut BytesMut, skip: usize, limit: usize) -> Result<Option<Bytes>, Malformed> {
    let Some(mut length) = buffer.get(skip..skip + 4) else { return Ok(None) };
    let length = length.get_u32() as usize;
    if !(4..=limit).contains(&length) {
        return Err(Malformed("invalid message length"));
    }
    Ok((buffer.len() >= skip + length).then(|| buffer.split_to(skip + length).freeze().slice(skip + 4..)))
}

pub fn put(out: &mut BytesMut, tag: u8, parts: &[&[u8]]) {
    out.put_u8(tag);
    out.put_u32(4 + parts.iter().map(|part| part.len() as u32).sum::<u32>());
    parts.iter().for_each(|part| out.put_slice(part));
}

pub fn put_text(out: &mut BytesMut, tag: u8, text: &str) {
    put(out, tag, &[text.as_bytes(), &[0]]);
}

/// A count, and then each value with its length.
pub fn values<'v>(values: impl ExactSizeIterator<Item = Option<&'v [u8]>>) -> BytesMut {
    let mut out = BytesMut::new();
    out.put_u16(values.len() as u16);
    for value in values {
        out.put_i32(value.map_or(-1, |bytes| bytes.len() as i32));
        out.put_slice(value.unwrap_or_default());
    }
    out
}

/// What is left to read of a frame's body.
pub struct Fields(pub Bytes);

impl Fields {
    pub fn bytes(&mut self, count: usize) -> Result<Bytes, Malformed> {
        (count <= self.0.len()).then(|| self.0.split_to(count)).ok_or(Malformed("insufficient data left in message"))
    }

    pub fn short(&mut self) -> Result<u16, Malformed> {
        Ok(self.bytes(2)?.get_u16())
    }

    pub fn long(&mut self) -> Result<u32, Malformed> {
        Ok(self.bytes(4)?.get_u32())
    }

    pub fn text(&mut self) -> Result<String, Malformed> {
        let length = self.0.iter().position(|byte| *byte == 0).ok_or(Malformed("invalid string in message"))?;
        String::from_utf8(self.bytes(length + 1)?[..length].to_vec()).map_err(|_| Malformed("text that is not UTF-8"))
    }

    /// A count, and then that many of something.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Malformed>) -> Result<Vec<T>, Malformed> {
        (0..self.short()?).map(|_| item(self)).collect()
    }

    pub fn values(&mut self) -> Result<Vec<Option<Bytes>>, Malformed> {
        self.list(|fields| match fields.long()? {
            u32::MAX => Ok(None),
            length => fields.bytes(length as usize).map(Some),
        })
    }
}

/// An error or a notice.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice(pub Vec<(u8, String)>);

impl Notice {
    pub fn new(severity: &str, code: &str, message: &str) -> Self {
        let fields = [(b'S', severity), (b'V', severity), (b'C', code), (b'M', message)];
        Self(fields.map(|(letter, text)| (letter, text.to_owned())).to_vec())
    }

    pub fn get(&self, letter: u8) -> &str {
        self.0.iter().find(|(it, _)| *it == letter).map_or("", |(_, text)| text)
    }

    pub fn frame(&self, tag: u8) -> Frame {
        let field = |(letter, text): &(u8, String)| [&[*letter], text.replace('\0', "").as_bytes(), &[0]].concat();
        Frame { tag, body: self.0.iter().flat_map(field).chain([0]).collect() }
    }
}

impl std::fmt::Display for Notice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lines: Vec<_> =
            [b'M', b'D'].map(|letter| self.get(letter)).into_iter().filter(|it| !it.is_empty()).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Notice {}
