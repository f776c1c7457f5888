//! Keeps `runtime/src/protocol.ts` equal to the Rust definitions. `UPDATE_GENERATED=1` rewrites it.

use greenroom_protocol::*;
use ts_rs::{Config, TS};

macro_rules! declarations {
    ($($type:ty),*) => { [$(format!("export {}\n", <$type>::decl(&Config::new()))),*].concat() };
}

#[test]
fn typescript_types_are_fresh() {
    #[rustfmt::skip]
    let declarations = declarations!(
        serde_json::Value, Answer<()>, Aspect, Command, ConfigKind, ConfigSource, Context, Dialect, Effect, Environment,
        EnvironmentKind, Evaluated, Failure, Format, Found, Frame, How, Job, Loaded, Lookup<()>, Message, Observed,
        Output, PluginOutput, Prepared, Seen, Settings, SnapshotCounts, Status, Stream, Task, TestResult, UnitReport,
        Change, ElementState, Finding, LayoutAnswer, LayoutRequest, Metric, NotModelled, Question, Reach, Rect,
        ScrollAlignment, Sheet,
        Scripted, SuiteMessage, Claim, Part, Verdict, Mistake, Meaning, Returns,
        AppModules, Inspect,
        FixtureCall, FixtureReply, Fixtures, HttpResponse,
        Clock, DatabaseAccess, DatabaseCall, DatabaseNews, DatabaseReply, HttpCall, Rerun, Rows, Traffic, Level,
        BuildEntry, BuildRequest, Built, BuiltSheet, Step, Capture, FailureRole
    );
    let expected = format!("// Generated from crates/protocol. Do not edit.\n\n{declarations}");
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../runtime/src/protocol.ts");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    let actual = std::fs::read_to_string(path).unwrap();
    assert!(actual == expected, "run `UPDATE_GENERATED=1 cargo test --release --test generated`");
}
