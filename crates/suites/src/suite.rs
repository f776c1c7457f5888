//! One suite's file: its mistakes, its cases as units of reuse, and the place of each of their parts.

use std::ops::Range;
use std::sync::LazyLock;

use greenroom_disk::{Hash, hash_of};
use greenroom_protocol::{Failure, Frame, Mistake, UnitId};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::explain::{Checker, MISTAKE_LIMIT, hinted};
use crate::{format, json, rules};

const SIZE_LIMIT: usize = 4 << 20;

static FORMAT: LazyLock<Checker> = LazyLock::new(|| Checker::new(format::schema()).expect("it is generated"));

#[derive(Default)]
pub struct Suite {
    path: String,
    text: String,
    /// The offset at which each line starts.
    lines: Vec<usize>,
    /// A suite that has any has no cases.
    pub mistakes: Vec<Failure>,
    /// The suite, without comments.
    pub json: String,
    /// Each case's unit, which follows its name wherever it moves, and a hash of all that the case says.
    pub units: Vec<(UnitId, Hash)>,
    ranges: Vec<Range<usize>>,
}

impl Suite {
    pub fn read(path: &str, bytes: &[u8]) -> Self {
        let text = if bytes.len() > SIZE_LIMIT { String::new() } else { greenroom_disk::text(bytes).into_owned() };
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut suite = Self { path: path.to_owned(), text, lines, ..Self::default() };
        match suite.check(bytes) {
            Ok((value, ranges)) => (suite.units, suite.json, suite.ranges) = (units(&value), value.to_string(), ranges),
            Err(mistakes) => suite.mistakes = mistakes,
        }
        suite
    }

    /// Gives today's line to each frame that names a part of the unit's case, such as `steps/3`, as its function.
    pub fn locate<'f>(&self, unit: UnitId, frames: impl Iterator<Item = &'f mut Frame>) {
        let mut frames = frames.filter(|frame| frame.file == self.path && frame.function.is_some()).peekable();
        let index = self.units.iter().position(|(id, _)| *id == unit).filter(|_| frames.peek().is_some());
        let Some(range) = index.map(|index| self.ranges[index].clone()) else { return };
        let Ok(Some(case)) = json::parse(&self.text[range.clone()]) else { return };
        for frame in frames {
            let pointer = format!("/{}", frame.function.as_deref().unwrap_or_default());
            (frame.line, frame.column) = self.position(range.start + json::offset_of(&case, &pointer));
        }
    }

    fn check(&self, bytes: &[u8]) -> Result<(Value, Vec<Range<usize>>), Vec<Failure>> {
        let refuse = |offset, message: String, hint: &str| vec![self.failure(offset, message, Some(hint.to_owned()))];
        if bytes.len() > SIZE_LIMIT {
            return Err(refuse(0, "a suite may have at most 4 MiB".into(), "split it into several files"));
        }
        if std::str::from_utf8(bytes).is_err() || bytes.contains(&0) {
            let offset = self.text.find(['\u{fffd}', '\0']).unwrap_or_default();
            return Err(refuse(offset, "this file is not UTF-8".into(), "save it with that encoding"));
        }
        let not_json = |offset, reason| vec![self.failure(offset, format!("this file is not JSON: {reason}"), None)];
        let root = json::parse(&self.text).map_err(|error| not_json(error.range().start, error.kind().to_string()))?;
        let root = root.ok_or_else(|| not_json(0, "it is empty".to_owned()))?;
        if let Some((offset, name)) = json::repeated_field(&root) {
            return Err(refuse(offset, format!("the field `{name}` is given twice"), "keep one of them"));
        }
        let value = Value::from(root.clone());
        let mut found: Vec<_> = mistakes(&value).into_iter().take(MISTAKE_LIMIT).collect();
        if found.is_empty() {
            let cases = root.as_object().and_then(|suite| suite.get_array("cases")).map(|cases| &cases.elements);
            return Ok((value, cases.into_iter().flatten().map(|it: &ast::Value| it.start()..it.end()).collect()));
        }
        found.sort_by_cached_key(|it| json::offset_of(&root, &it.pointer));
        Err(found
            .into_iter()
            .map(|it| self.failure(json::offset_of(&root, &it.pointer), it.message, it.hint))
            .collect())
    }

    fn failure(&self, offset: usize, message: String, hint: Option<String>) -> Failure {
        let (line, column) = self.position(offset);
        Failure { hint, ..Failure::new("SuiteError", message) }.at(&self.path, line, column)
    }

    fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.lines.partition_point(|start| *start <= offset);
        let before = &self.text[self.lines[line - 1]..self.text.floor_char_boundary(offset)];
        (line as u32, before.encode_utf16().count() as u32 + 1)
    }
}

fn cases(suite: &Value) -> &[Value] {
    suite["cases"].as_array().map_or(&[], Vec::as_slice)
}

fn mistakes(suite: &Value) -> Vec<Mistake> {
    let mut found = FORMAT.mistakes(suite);
    if !found.is_empty() {
        return found;
    }
    for (index, case) in cases(suite).iter().enumerate() {
        let own = rules::mistakes(case).into_iter();
        found.extend(own.map(|it| Mistake { pointer: format!("/cases/{index}{}", it.pointer), ..it }));
    }
    if cases(suite).iter().all(|case| case["targets"].as_array().is_some_and(Vec::is_empty)) {
        found.push(hinted("/cases", "no case of this suite would run", "add \"web\" to the `targets` of one"));
    }
    found
}

fn units(suite: &Value) -> Vec<(UnitId, Hash)> {
    let common = hash_of((suite["name"].as_str(), suite["view"].as_str()));
    // Unit 0 is a file's own.
    let mut taken = FxHashSet::from_iter([0]);
    let unit = |case: &Value| {
        let mut id = hash_of(case["name"].as_str()) as UnitId;
        while !taken.insert(id) {
            id = id.wrapping_add(1);
        }
        (id, hash_of((common, case.to_string())))
    };
    cases(suite).iter().map(unit).collect()
}
