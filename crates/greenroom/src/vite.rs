//! The two things that `greenroom/vite` asks of the program.

use std::io::{self, Write};

use greenroom_live::Live;
use greenroom_protocol::Failure;
use greenroom_report::primary_frame;
use serde_json::json;

/// Goes on until standard input ends, which it does however Vite ends.
pub fn follow(live: &Live) {
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(0);
    });
    for board in live.verdicts() {
        let first = board.failures().find(|(.., failure)| !failure.is_lack_of_tests());
        let red = first.map(|(.., it)| json!({ "text": board.verdict(&live.root, false), "at": primary_frame(it) }));
        if writeln!(io::stdout(), "{}", json!(red)).is_err() {
            return;
        }
    }
}

pub fn strip(path: &str) -> Result<(), Failure> {
    let copy =
        || io::stdout().write_all(greenroom_modules::strip_tests(path, &io::read_to_string(io::stdin())?).as_bytes());
    copy().map_err(|error| Failure::new("UsageError", format!("the tests in {path} cannot be stripped: {error}")))
}
