use std::collections::HashSet;
use std::sync::Arc;

use greenroom_protocol::{Ending, Event, Failure, FileResult, Status, TestResult};
use greenroom_report::{Format, Tally, write_status};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::project::{LOG, Project, test};

fn status(project: &Project, files: Vec<FileResult>, json: bool) -> String {
    let mut out = Vec::new();
    write_status(project.root(), &files.into_iter().map(Arc::new).collect::<Vec<_>>(), json, false, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn listed(project: &Project, files: Vec<FileResult>) -> Vec<Value> {
    serde_json::from_str::<Value>(&status(project, files, true)).unwrap()["tests"].as_array().unwrap().clone()
}

#[test]
fn only_a_complete_run_with_no_failure_is_green() {
    let project = Project::new();
    let is_green = |events: &[Event]| {
        let mut tally = Tally::default();
        events.iter().for_each(|event| tally.observe(event));
        tally.is_green()
    };
    let one = |status| vec![project.file("a.test.ts", vec![test("a", status)])];
    let failure = || vec![Failure::new("Error", "no")];
    let broken = vec![FileResult { failures: failure(), ..project.file("a.test.ts", vec![]) }];

    let green = project.events(one(Status::Passed), vec![], Ending::Complete);
    assert!(is_green(&green));
    assert!(!is_green(&green[..green.len() - 1]));
    assert!(!is_green(&project.events(one(Status::Failed), vec![], Ending::Complete)));
    assert!(!is_green(&project.events(one(Status::Passed), failure(), Ending::Complete)));
    assert!(!is_green(&project.events(one(Status::Passed), vec![], Ending::Cancelled)));
    assert!(!is_green(&project.events(broken, vec![], Ending::Complete)));
}

#[test]
fn json_has_the_shape_of_vitests() {
    let project = Project::new();
    let events = project.events(project.mixed(), vec![Failure::new("Error", "\x1b[31mred\x1b[0m")], Ending::Complete);
    let mut report: Value = serde_json::from_str(&project.replay(Format::Json, LOG, &events)).unwrap();
    let files = report["testResults"].take();
    assert_snapshot!(serde_json::to_string_pretty(&report).unwrap(), @r#"
    {
      "numTotalTestSuites": 4,
      "numPassedTestSuites": 1,
      "numFailedTestSuites": 2,
      "numPendingTestSuites": 1,
      "numTotalTests": 6,
      "numPassedTests": 2,
      "numFailedTests": 2,
      "numPendingTests": 1,
      "numTodoTests": 1,
      "numReusedTests": 1,
      "snapshot": {
        "added": 0,
        "updated": 0,
        "unchecked": 0
      },
      "startTime": 1000,
      "success": false,
      "wasInterrupted": false,
      "errors": [
        "Error: red"
      ],
      "testResults": null
    }
    "#);
    assert_snapshot!(files[0], @r#"{"name":"/app/broken.test.ts","status":"failed","message":"ImportError: cannot find ./missing","startTime":1000,"endTime":1000,"assertionResults":[]}"#);
    assert_snapshot!(serde_json::to_string_pretty(&files[1]["assertionResults"][1]).unwrap(), @r#"
    {
      "ancestorTitles": [
        "cart"
      ],
      "fullName": "cart adds tax",
      "title": "adds tax",
      "status": "failed",
      "duration": 0.0,
      "failureMessages": [
        "AssertionError: the values differ\n\n- 12\n+ 11\nhint: look at the rate\n    at /app/cart.test.ts:3:5"
      ],
      "reused": false
    }
    "#);
    let slug = files[3]["assertionResults"].as_array().unwrap().iter().map(|test| [&test["status"], &test["reused"]]);
    assert_eq!(json!(slug.collect::<Vec<_>>()), json!([["passed", true], ["skipped", false], ["todo", false]]));
}

#[test]
fn junit_reports_failures_outside_tests_as_errors() {
    let project = Project::new();
    let events = project.events(project.mixed(), vec![Failure::new("Error", "<teardown> & \0")], Ending::Complete);
    assert_snapshot!(project.replay(Format::Junit, LOG, &events), @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="greenroom" tests="8" skipped="2" failures="2" errors="2" time="1.250">
        <testsuite name="broken.test.ts" tests="1" skipped="0" errors="1" failures="0" time="0.000">
            <testcase name="broken.test.ts" classname="broken.test.ts">
                <error message="cannot find ./missing" type="ImportError">ImportError: cannot find ./missing</error>
            </testcase>
        </testsuite>
        <testsuite name="cart.test.ts" tests="3" skipped="0" errors="0" failures="2" time="0.000">
            <testcase name="cart" classname="cart.test.ts" assertions="0" time="0.000">
                <failure message="a test inside this one failed"/>
            </testcase>
            <testcase name="cart &gt; adds tax" classname="cart.test.ts" assertions="1" time="0.000">
                <failure message="the values differ" type="AssertionError">AssertionError: the values differ

    - 12
    + 11
    hint: look at the rate
        at /app/cart.test.ts:3:5</failure>
                <system-out>rate 0.1
    </system-out>
            </testcase>
            <testcase name="cart &gt; is empty" classname="cart.test.ts" assertions="0" time="0.000">
                <system-out>quiet
    </system-out>
            </testcase>
        </testsuite>
        <testsuite name="mail.test.ts" tests="0" skipped="0" errors="0" failures="0" time="0.000"/>
        <testsuite name="slug.test.ts" tests="3" skipped="2" errors="0" failures="0" time="0.000">
            <testcase name="slug &gt; has no spaces" classname="slug.test.ts" assertions="100" time="0.000"/>
            <testcase name="joins" classname="slug.test.ts" assertions="0" time="0.000">
                <skipped message="it takes `text`"/>
            </testcase>
            <testcase name="trims" classname="slug.test.ts" assertions="0" time="0.000">
                <skipped message="to do"/>
            </testcase>
        </testsuite>
        <testsuite name="greenroom" tests="1" skipped="0" errors="1" failures="0">
            <testcase name="greenroom" classname="greenroom">
                <error message="&lt;teardown&gt; &amp; " type="Error">Error: &lt;teardown&gt; &amp; \u{0}</error>
            </testcase>
        </testsuite>
    </testsuites>
    "#);
}

#[test]
fn github_annotations_are_escaped() {
    let project = Project::new();
    let failure = Failure::new("Error", "100%\n::warning::no").at(project.path("a,b.test.ts"), 2, 3);
    let tests = vec![TestResult { failures: vec![failure], ..test("x: y", Status::Failed) }];
    assert_snapshot!(project.report(Format::Github, LOG, vec![project.file("a,b.test.ts", tests)]), @"
    ::error file=a%2Cb.test.ts,line=2,col=3,title=a%2Cb.test.ts > x%3A y::Error: 100%25%0A::warning::no
    FAIL a,b.test.ts > x: y
    Error: 100%
    | ::warning::no
     --> a,b.test.ts:2:3

    Files      1 failed
    Tests      1 failed
    Time       1.25 s
    ");
}

#[test]
fn status_lists_tests_and_the_files_that_stand_in_for_them() {
    let project = Project::new();
    let line =
        |test: &Value| format!("{} {} {} {}", test["status"], test["file"], test["ancestorTitles"], test["name"]);
    assert_snapshot!(listed(&project, project.mixed()).iter().map(line).collect::<Vec<_>>().join("\n"), @r#"
    "failed" "broken.test.ts" [] "broken.test.ts"
    "failed" "cart.test.ts" [] "cart"
    "failed" "cart.test.ts" ["cart"] "adds tax"
    "passed" "cart.test.ts" ["cart"] "is empty"
    "stale" "mail.test.ts" [] "mail.test.ts"
    "passed" "slug.test.ts" ["slug"] "has no spaces"
    "not-runnable" "slug.test.ts" [] "joins"
    "skipped" "slug.test.ts" [] "trims"
    "#);
    assert!(status(&project, project.mixed(), false).contains("? mail.test.ts  stale: it reaches the network\n"));
}

#[test]
fn ids_are_unique_and_the_same_in_any_checkout() {
    let ids = |status| {
        let project = Project::new();
        let file = project.file("a.test.ts", ["a > b", "a > b", "a b", "ab"].map(|name| test(name, status)).into());
        let files = vec![FileResult { project: Some("client".into()), ..file.clone() }, file];
        listed(&project, files).iter().map(|test| test["id"].to_string()).collect::<HashSet<_>>()
    };
    assert_eq!(ids(Status::Passed).len(), 8);
    assert_eq!(ids(Status::Passed), ids(Status::Failed));
}

#[test]
fn an_unknown_reporter_lists_the_known_ones() {
    assert_eq!("junit".parse::<Format>().unwrap(), Format::Junit);
    assert_snapshot!("tap".parse::<Format>().unwrap_err(), @r#"there is no reporter named "tap"; choose tree, dot, json, junit or github"#);
}
