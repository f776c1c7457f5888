//! Which files under the root are the app.

use std::path::{Path, PathBuf};

use crate::machine::is_among;

const NOT_THE_APP: &str =
    "node_modules __tests__ __mocks__ __fixtures__ test tests e2e cypress dist coverage storybook-static";
/// Inside the app's own folders these can be its words, as in `src/pages/build`.
const NOT_THE_APP_AT_ROOT: &str = "build out public target";
/// As in `Till.test.tsx`.
const ASIDE: &str = "test spec test-d d stories config setup min bench";

pub fn is_script(path: &Path) -> bool {
    path.extension().and_then(|it| it.to_str()).is_some_and(|it| is_among("js jsx mjs cjs ts tsx mts cts vue", it))
}

pub fn find(root: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    // Only what is committed with the project decides, so every machine finds the same files.
    walk.parents(false).git_global(false).git_exclude(false).require_git(false).ignore(false);
    walk.add_custom_ignore_filename(".greenroomignore").filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            return !(is_among(NOT_THE_APP, &name) || (entry.depth() == 1 && is_among(NOT_THE_APP_AT_ROOT, &name)));
        }
        let mut words = name.split('.');
        is_script(entry.path())
            && !matches!(words.next(), Some("test" | "setupTests"))
            && !words.any(|it| is_among(ASIDE, it))
    });
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).collect()
}
