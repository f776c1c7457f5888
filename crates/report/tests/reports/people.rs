use greenroom_protocol::{Ending, Failure, FileResult, SnapshotCounts, Status, TestResult};
use greenroom_report::Format;
use insta::assert_snapshot;

use crate::project::{LOG, Project, TERMINAL, printing, test};

#[test]
fn a_terminal_gets_the_tree_then_failures_then_the_summary() {
    let project = Project::new();
    assert_snapshot!(project.report(Format::Tree, TERMINAL, project.mixed()), @r#"
    ✗ broken.test.ts  1 error
    ✗ cart.test.ts  2 failed, 1 passed
      ✗ cart
        ✗ adds tax
        ✓ is empty
    ? mail.test.ts  stale: it reaches the network
    ✓ slug.test.ts  1 passed, 1 to do, 1 not runnable, 1 reused
      slug
        ✓ has no spaces  100 inputs, reused
      - joins  not runnable: it takes `text`
      - trims  to do

    FAIL broken.test.ts
    ImportError: cannot find ./missing

    FAIL cart.test.ts > cart > adds tax
    AssertionError: the values differ
     --> cart.test.ts:3:5
      |
    1 | test("cart", () => {
    2 |   test("adds tax", () => {
    3 |     equal(gross(10), 12);
      |     ^^^^^
    4 |   });
      |

    - 12
    + 11
    hint: look at the rate
    stdout | rate 0.1

    Files      2 failed, 1 passed, 1 stale
    Tests      2 failed, 2 passed, 1 to do, 1 not runnable (1 reused)
    Checks     101 assertions, 1 law over 100 inputs
    Errors     1 outside any test
    Time       1.25 s
    "#);
}

#[test]
fn a_log_gets_failures_first_and_no_green_tests() {
    let project = Project::new();
    assert_snapshot!(project.report(Format::Tree, LOG, project.mixed()), @r#"
    FAIL broken.test.ts
    ImportError: cannot find ./missing

    FAIL cart.test.ts > cart > adds tax
    AssertionError: the values differ
     --> cart.test.ts:3:5
      |
    1 | test("cart", () => {
    2 |   test("adds tax", () => {
    3 |     equal(gross(10), 12);
      |     ^^^^^
    4 |   });
      |

    - 12
    + 11
    hint: look at the rate
    stdout | rate 0.1

    STALE mail.test.ts: it reaches the network

    Files      2 failed, 1 passed, 1 stale
    Tests      2 failed, 2 passed, 1 to do, 1 not runnable (1 reused)
    Checks     101 assertions, 1 law over 100 inputs
    Errors     1 outside any test
    Time       1.25 s
    "#);
}

#[test]
fn dots_come_before_the_short_report() {
    let project = Project::new();
    let short = project.report(Format::Tree, LOG, project.mixed());
    assert_eq!(project.report(Format::Dot, LOG, project.mixed()), format!(".--xx.x\n\n{short}"));
}

#[test]
fn a_large_run_gives_a_green_file_one_line() {
    let project = Project::new();
    let reused = TestResult { reused: true, ..test("works", Status::Passed) };
    let waiting = vec![test("mail > formats", Status::Passed), test("mail > sends", Status::Stale)];
    let files = vec![project.file("a.test.ts", vec![reused; 100]), project.file("b.test.ts", waiting)];
    assert_snapshot!(project.report(Format::Tree, TERMINAL, files), @"
    ✓ a.test.ts  100 passed, reused
    ? b.test.ts  1 passed, 1 stale
      mail
        ? sends  stale

    Files      1 passed, 1 stale
    Tests      101 passed, 1 stale (100 reused)
    Time       1.25 s
    ");
}

#[test]
fn a_run_of_one_file_shows_what_passing_tests_printed() {
    let project = Project::new();
    let tests = vec![printing(test("two\nlines\x1b[2J", Status::Passed), "ding\x07\r\n")];
    let snapshots = SnapshotCounts { written: 2, updated: 0, obsolete: 1 };
    let file = FileResult { snapshots, project: Some("client".into()), ..project.file("a.test.ts", tests) };
    assert_snapshot!(project.report(Format::Tree, LOG, vec![file]), @r"
    OUTPUT [client] a.test.ts > two\nlines
    stdout | ding\u{7}

    Files      1 passed
    Tests      1 passed
    Snapshots  2 written, 1 obsolete
    Time       1.25 s
    ");
}

#[test]
fn a_failure_that_files_share_is_shown_once() {
    let project = Project::new();
    let broken = |name| FileResult { failures: vec![Failure::new("Error", "no set-up")], ..project.file(name, vec![]) };
    let teardown = Failure::new("Error", "the global teardown threw");
    let events = project.events(vec![broken("a.test.ts"), broken("b.test.ts")], vec![teardown], Ending::Bailed);
    assert_snapshot!(project.replay(Format::Tree, LOG, &events), @"
    FAIL a.test.ts
    FAIL b.test.ts
    Error: no set-up

    FAIL the run
    Error: the global teardown threw

    Files      2 failed
    Tests      none
    Errors     3 outside any test
    Stopped    by --bail, before every test had run
    Time       1.25 s
    ");
}
