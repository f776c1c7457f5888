use greenroom_protocol::Failure;
use greenroom_report::render_failure;
use insta::assert_snapshot;

use crate::project::Project;

fn pointing_at(source: &str, line: u32, column: u32) -> String {
    let project = Project::new();
    let failure = Failure::new("Error", "no").at(project.write("a.ts", source), line, column);
    render_failure(&failure, project.root(), false)
}

#[test]
fn columns_count_utf16_units_after_a_byte_order_mark() {
    assert_snapshot!(pointing_at("\u{feff}\tsay('😀', wrong);\r\nnext();\r\n", 1, 12), @"
    Error: no
     --> a.ts:1:12
      |
    1 |     say('😀', wrong);
      |               ^^^^^
    2 | next();
      |
    ");
}

#[test]
fn a_long_line_is_cut_around_the_caret() {
    let source = format!("{}wrong(){}", "é;".repeat(50_000), ";b".repeat(50_000));
    assert_snapshot!(pointing_at(&source, 1, 100_001), @"
    Error: no
     --> a.ts:1:100001
      |
    1 | …;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;é;wrong();b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b;b…
      |                                                             ^^^^^
    ");
}

#[test]
fn a_place_that_the_file_no_longer_has_is_still_named() {
    assert_eq!(pointing_at("one();\n", 9, 1), "Error: no\n --> a.ts:9:1\n");
    let gone = Failure::new("Error", "no").at("/app/gone.ts", 1, 1);
    assert_eq!(render_failure(&gone, "/app".as_ref(), false), "Error: no\n --> gone.ts:1:1\n");
}

#[test]
fn any_place_in_awkward_source_can_be_shown() {
    let long = "\t漢😀".repeat(60);
    for source in ["", "\n", "\r\n\r\n", "a\u{301}\x1b[2J\0\r😀\n\n\u{200d}", &long] {
        for line in 0..4 {
            for column in (0..12).chain([159, 160, 161, 162, 240, 241, u32::MAX]) {
                let text = pointing_at(source, line, column);
                assert!(text.contains(&format!("a.ts:{line}:{column}")) && !text.contains(['\x1b', '\0', '\r']));
            }
        }
    }
}

#[test]
fn the_source_shown_is_the_projects_own() {
    let project = Project::new();
    let mut failure = Failure::new("TypeError", "x is not a function")
        .at(project.path("node_modules/lib/index.js"), 7, 1)
        .at(project.write("a.ts", "render(page);\n"), 1, 1);
    failure.frames[0].function = Some("render".into());
    assert_snapshot!(render_failure(&failure, project.root(), false), @"
    TypeError: x is not a function
     --> a.ts:1:1
      |
    1 | render(page);
      | ^^^^^^
        at render (node_modules/lib/index.js:7:1)
        at a.ts:1:1
    ");
}

#[test]
fn only_colour_codes_reach_a_terminal() {
    let failure = Failure::new("Error", "\x1b[31mred\x1b[2J\x1b[>4m\x1b]0;title\x07\rover\u{9b}");
    let rest = r"red\u{1b}]0;title\u{7}\rover\u{9b}";
    assert_eq!(render_failure(&failure, "/".as_ref(), false), format!("Error: {rest}\n"));
    assert!(render_failure(&failure, "/".as_ref(), true).ends_with(&format!(": \x1b[31m{rest}\x1b[0m\n")));
}
