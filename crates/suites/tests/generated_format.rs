//! Keeps the shipped JSON Schema and the runtime's types equal to the format. `UPDATE_GENERATED=1` rewrites them.

use greenroom_suites::format::*;
use ts_rs::{Config, TS};

fn check(path: &str, expected: &str) {
    let path = format!("{}/../../runtime/{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let actual = std::fs::read_to_string(&path).unwrap();
    assert!(actual == expected, "run `UPDATE_GENERATED=1 cargo test --release --test generated_format`");
}

#[test]
fn the_schema_is_fresh() {
    check("suite.schema.json", &format!("{:#}\n", schema()));
}

#[test]
fn typescript_types_are_fresh() {
    let all = [
        Suite::decl,
        Case::decl,
        Mock::decl,
        Refusal::decl,
        Step::decl,
        TraceKind::decl,
        Query::decl,
        Description::decl,
    ];
    let declarations: String = all.iter().map(|declare| format!("export {}\n", declare(&Config::new()))).collect();
    let head = "// Generated from crates/suites. Do not edit.\nimport type { JsonValue } from \"../protocol\";";
    check("src/suites/format.ts", &format!("{head}\n\n{declarations}"));
}
