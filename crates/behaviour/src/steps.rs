//! Reads a file's tests as lists of steps.

use std::path::Path;

use greenroom_disk::Disk;
use greenroom_protocol::Aspect;
use serde_json::Value;

use crate::machine::is_among;
use crate::syntax::{Code, Kind, Source, parse};

const ACTIONS: &str = "click change press blur submit navigate back reload resize login logout call advance type fill";
const CHECKS: &str = "expect equal assert errorf fatalf";
const LONGEST: usize = 220;

pub struct Test {
    /// With the titles of the tests and suites around it.
    pub title: String,
    pub file: String,
    pub line: u32,
    /// Each with a word for what it does.
    pub steps: Vec<(String, String)>,
}

pub fn tests_in(path: &str, file: &str, disk: &Disk) -> Vec<Test> {
    let bytes = disk.read(&disk.watch(Aspect::Content, Path::new(path))).0.unwrap_or_default();
    let (text, mut tests) = (greenroom_disk::text(&bytes), Vec::new());
    if path.ends_with(".json") {
        return serde_json::from_str(&text).map(|suite| in_suite(&suite, file)).unwrap_or_default();
    }
    let source = parse(path, &text);
    source.body.iter().for_each(|code| collect(code, &source, file, "", &mut tests));
    tests
}

fn in_suite(suite: &Value, file: &str) -> Vec<Test> {
    let step = |step: &Value| {
        let mut rest = step.as_object().cloned().unwrap_or_default();
        let word = rest.shift_remove("do").and_then(|it| it.as_str().map(str::to_owned));
        (word.unwrap_or_default(), Value::from(rest).to_string())
    };
    let test = |test: &Value| {
        let steps = test["steps"].as_array().into_iter().flatten().map(step).collect();
        Test { title: test["name"].as_str().unwrap_or_default().to_owned(), file: file.to_owned(), line: 1, steps }
    };
    suite["cases"].as_array().into_iter().flatten().map(test).collect()
}

/// The title and the body of a call that declares a test or a suite.
fn declared(code: &Code) -> Option<(&str, &Code)> {
    let mut callee = code.parts.first().filter(|_| code.kind == Kind::Call)?;
    while matches!(callee.kind, Kind::Member | Kind::Call) {
        callee = &callee.parts[0];
    }
    let (title, function) = (
        code.parts.get(1).filter(|it| it.kind == Kind::String)?,
        code.parts.iter().rfind(|it| it.kind == Kind::Function)?,
    );
    matches!(&*callee.text, "test" | "it" | "describe" | "law").then(|| (&*title.text, &function.parts[1]))
}

fn collect(code: &Code, source: &Source, file: &str, outer: &str, tests: &mut Vec<Test>) {
    let Some((title, body)) = declared(code) else {
        return code.parts.iter().for_each(|part| collect(part, source, file, outer, tests));
    };
    let title = if outer.is_empty() { title.to_owned() } else { format!("{outer} › {title}") };
    let statements = if body.kind == Kind::Block { &*body.parts } else { &body.parts[..1] };
    let own = statements.iter().filter(|it| !it.any(&mut |it| declared(it).is_some()));
    let steps: Vec<_> = own.map(|statement| (word(statement).to_owned(), text(statement, source))).collect();
    if !steps.is_empty() && code.callee_name() != Some("describe") {
        tests.push(Test { title: title.clone(), file: file.to_owned(), line: source.position(code.at).0, steps });
    }
    collect(body, source, file, &title, tests);
}

fn word(statement: &Code) -> &str {
    let mut names = Vec::new();
    statement.walk(&mut |code| names.extend(code.callee_name()));
    let among = |words: &str| names.iter().copied().find(|name| is_among(words, name));
    among(CHECKS).map(|_| "expect").or(among(ACTIONS)).or(among("app render mount").map(|_| "open")).unwrap_or("given")
}

/// A statement on one line: its own, and those that are indented under it.
fn text(statement: &Code, source: &Source) -> String {
    let first = source.position(statement.at).0;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = indent(source.line(first));
    let is_inside =
        |line: &&str| indent(line) > depth || (indent(line) == depth && line.trim_start().starts_with([')', '}', ']']));
    let lines =
        [source.line(first)].into_iter().chain((first + 1..).map(|line| source.line(line)).take_while(is_inside));
    let text = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let text = text.trim_start_matches("await ").trim_end_matches(';');
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text.to_owned() }
}
