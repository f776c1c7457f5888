//! Annotations for GitHub Actions, and then the short report for the log.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::failure::{description, primary_frame};
use crate::human::write_short;
use crate::problems::{flaky, problems};
use crate::run::{Run, relative};
use crate::text::Ink;

pub(crate) fn write(run: &Run, ink: Ink, out: &mut impl Write) -> io::Result<()> {
    // GitHub finds a file from the top of the repository, and the project may be a folder inside it.
    let workspace = env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let base = workspace.as_ref().filter(|path| path.is_absolute() && run.root.starts_with(path)).unwrap_or(&run.root);

    for problem in problems(run) {
        for failure in problem.failures.iter().filter(|failure| !failure.is_account()) {
            let file = |path| property(relative(path, base));
            let place = match (primary_frame(failure), problem.file) {
                (Some(frame), _) => format!("file={},line={},col={},", file(&frame.file), frame.line, frame.column),
                (None, Some(result)) => format!("file={},", file(&result.path)),
                (None, None) => String::new(),
            };
            writeln!(out, "::error {place}title={}::{}", property(&problem.name), data(&description(failure)))?;
        }
    }
    for (file, name) in flaky(run) {
        let (file, title) = (property(relative(&file.path, base)), property(&name));
        writeln!(out, "::warning file={file},title={title}::Flaky: it has both failed and passed on the same inputs")?;
    }

    let mut log = Vec::new();
    write_short(run, ink, &mut log)?;
    for line in String::from_utf8_lossy(&log).lines() {
        // A line of a test's message must not be taken for a command to the runner.
        let guard = if line.trim_start().starts_with("::") { "| " } else { "" };
        writeln!(out, "{guard}{line}")?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
