//! A throwaway project, results to go with it, and a way to replay them through a reporter.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use greenroom_protocol::{Ending, Event, Failure, FileResult, Output, RunEnd, RunStart, Status, Stream, TestResult};
use greenroom_report::{Format, Style, reporter};
use tempfile::TempDir;

pub const LOG: Style = Style { colour: false, interactive: false };
pub const TERMINAL: Style = Style { colour: false, interactive: true };

const CART: &str = r#"test("cart", () => {
  test("adds tax", () => {
    equal(gross(10), 12);
  });
});
"#;

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.root().join(name).display().to_string()
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    pub fn file(&self, name: &str, tests: Vec<TestResult>) -> FileResult {
        FileResult { path: self.path(name), tests, ..FileResult::default() }
    }

    /// One of each kind of result, in the order in which workers might finish them.
    pub fn mixed(&self) -> Vec<FileResult> {
        let wrong = Failure::new("AssertionError", "the values differ").at(self.write("cart.test.ts", CART), 3, 5);
        let wrong = Failure { diff: Some("- 12\n+ 11".into()), ..wrong.hint("look at the rate") };
        let failed = TestResult { failures: vec![wrong], assertions: 1, ..test("cart > adds tax", Status::Failed) };
        let law = TestResult { inputs: Some(100), assertions: 100, ..test("slug > has no spaces", Status::Passed) };
        let needs_input = TestResult { note: Some("it takes `text`".into()), ..test("joins", Status::NotRunnable) };
        let cart = vec![
            test("cart", Status::Failed),
            printing(failed, "rate 0.1\n"),
            printing(test("cart > is empty", Status::Passed), "quiet\n"),
        ];
        let slug = vec![TestResult { reused: true, ..law }, needs_input, test("trims", Status::Todo)];
        let missing = Failure::new("ImportError", "cannot find ./missing");
        vec![
            self.file("slug.test.ts", slug),
            self.file("cart.test.ts", cart),
            FileResult { stale: Some("it reaches the network".into()), ..self.file("mail.test.ts", vec![]) },
            FileResult { failures: vec![missing], ..self.file("broken.test.ts", vec![]) },
        ]
    }

    pub fn events(&self, files: Vec<FileResult>, failures: Vec<Failure>, ending: Ending) -> Vec<Event> {
        let root = self.root().display().to_string();
        let mut events = vec![Event::RunStarted(RunStart {
            root,
            files: files.len() as u32,
            is_whole: true,
            seed: None,
            split: None,
            started_at_ms: 1000,
        })];
        events.extend(files.into_iter().map(|file| Event::FileFinished(Arc::new(file))));
        events.extend(failures.into_iter().map(Event::RunFailed));
        events.push(Event::RunFinished(RunEnd { duration_ms: 1250.0, ending }));
        events
    }

    pub fn replay(&self, format: Format, style: Style, events: &[Event]) -> String {
        let mut reporter = reporter(format, style, Box::new(File::create(self.path("report")).unwrap()));
        events.iter().for_each(|event| reporter.observe(event).unwrap());
        fs::read_to_string(self.path("report")).unwrap().replace(self.root().to_str().unwrap(), "/app")
    }

    pub fn report(&self, format: Format, style: Style, files: Vec<FileResult>) -> String {
        self.replay(format, style, &self.events(files, vec![], Ending::Complete))
    }
}

/// A result named by its titles, joined with ` > `.
pub fn test(name: &str, status: Status) -> TestResult {
    let mut titles: Vec<String> = name.split(" > ").map(str::to_owned).collect();
    let title = titles.pop().unwrap();
    TestResult::new(titles, title, status)
}

pub fn printing(test: TestResult, text: &str) -> TestResult {
    TestResult { output: vec![Output { stream: Stream::Stdout, text: text.into() }], ..test }
}
