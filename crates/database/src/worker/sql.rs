//! The test's own `sql`, which is a client like any driver.

use bytes::{Bytes, BytesMut};
use greenroom_protocol::Rows;

use crate::postgres::wire::{self, Frame, Malformed};
use crate::proxy::request::{Request, Scripts, Target};

/// No driver's connection has this id.
pub const CONNECTION: u32 = 0;
/// The worker stands still while `sql` runs, so no other connection of its own can give a lock up.
pub const SETTING: &str = "set lock_timeout = '2s'";

const ERROR_FIELDS: [(u8, &str); 7] = [
    (b'M', "message"),
    (b'C', "code"),
    (b'D', "detail"),
    (b'H', "hint"),
    (b't', "table"),
    (b'c', "column"),
    (b'n', "constraint"),
];

pub fn settings(has_rivals: bool) -> Vec<String> {
    has_rivals.then(|| SETTING.to_owned()).into_iter().collect()
}

pub fn is_complete(answer: &[u8]) -> bool {
    let mut rest = BytesMut::from(answer);
    std::iter::from_fn(|| Frame::take(&mut rest).ok()?).any(|frame| frame.tag == b'Z')
}

/// Text with no values may hold several statements.
pub fn requests(text: String, values: Vec<Option<String>>, scripts: &mut Scripts) -> Vec<Request> {
    if text.contains('\0') || values.len() > usize::from(u16::MAX) {
        return vec![
            Request::Refuse("a statement can have no NUL character, and at most 65,535 values".to_owned()),
            Request::Sync,
        ];
    }
    let script = scripts.get(text);
    if values.is_empty() {
        return vec![Request::Query(script)];
    }
    let values: Vec<_> = values.into_iter().map(|value| value.map(Bytes::from)).collect();
    let rest = [&[0; 2][..], &wire::values(values.iter().map(Option::as_deref)), &[0; 2]].concat().into();
    vec![
        Request::Parse { name: String::new(), script, types: Bytes::from_static(&[0; 2]) },
        Request::Bind { portal: String::new(), statement: String::new(), values, formats: Vec::new(), rest },
        Request::Describe(Target::Portal(String::new())),
        Request::Execute { portal: String::new(), limit: 0 },
        Request::Sync,
    ]
}

/// The rows of the last statement that had any columns.
pub fn rows(mut answer: BytesMut) -> Result<Rows, Malformed> {
    let mut result = Rows::default();
    while let Some(frame) = Frame::take(&mut answer)? {
        match frame.tag {
            b'T' => {
                result.columns = frame.columns()?.into_iter().map(|(name, id, _)| (name, id)).collect();
                result.rows.clear();
            }
            b'D' => {
                let text = |value: Option<Bytes>| value.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                result.rows.push(frame.fields().values()?.into_iter().map(text).collect());
            }
            b'E' => {
                let notice = frame.notice();
                let fields =
                    ERROR_FIELDS.iter().map(|(letter, name)| ((*name).to_owned(), notice.get(*letter).to_owned()));
                result.error = Some(fields.filter(|(_, text)| !text.is_empty()).collect());
            }
            _ => {}
        }
    }
    Ok(result)
}
