//! The documents of one worker, which it reaches through messages.

use std::panic::{AssertUnwindSafe, catch_unwind};

use greenroom_protocol::{Change, LayoutAnswer, LayoutRequest, Sheet};
use rustc_hash::FxHashMap;

use crate::{Document, SheetText, Stylesheet};

#[derive(Default)]
pub struct Documents {
    open: FxHashMap<u32, Document>,
    texts: FxHashMap<u32, SheetText>,
}

impl Documents {
    /// A panic costs this one answer, and closes the document.
    pub fn answer(&mut self, request: LayoutRequest, raw: &[u8]) -> LayoutAnswer {
        let mut document = self.open.remove(&request.document).unwrap_or_default();
        let changes = self.read_sheets(request.changes);
        let outcome = catch_unwind(AssertUnwindSafe(move || {
            let mut raw = raw;
            for change in changes {
                match change {
                    Step::Sheets(sheets) => document.set_sheets(sheets.expect("a sheet is defined before it is used")),
                    Step::Other(Change::Resource(url, length)) => {
                        let bytes = length
                            .map(|length| raw.split_off(..length as usize).expect("the frame holds each resource"));
                        document.give(url, bytes);
                    }
                    Step::Other(change) => document.apply(change),
                }
            }
            (document.ask(&request.question), document)
        }));
        match outcome {
            Ok((answer, document)) => {
                self.open.insert(request.document, document);
                answer
            }
            Err(panic) => {
                let message =
                    panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
                LayoutAnswer::Broken(message.unwrap_or("it panicked").into())
            }
        }
    }

    /// Done apart from the rest, so that a definition holds even if its request fails.
    fn read_sheets(&mut self, changes: Vec<Change>) -> Vec<Step> {
        let step = |change| match change {
            Change::Define(number, text) => {
                self.texts.insert(number, text.as_str().into());
                None
            }
            Change::Sheets(sheets) => {
                let with_text =
                    |Sheet { text, url, media }| Some(Stylesheet { text: self.texts.get(&text)?.clone(), url, media });
                Some(Step::Sheets(sheets.into_iter().map(with_text).collect()))
            }
            other => Some(Step::Other(other)),
        };
        changes.into_iter().filter_map(step).collect()
    }

    pub fn close(&mut self, document: u32) {
        self.open.remove(&document);
    }
}

enum Step {
    /// Nothing if one of them was never defined.
    Sheets(Option<Vec<Stylesheet>>),
    Other(Change),
}
