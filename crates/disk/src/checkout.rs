//! The folder that moves as one when a project is checked out at another path.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

/// Stands for the folder. No path and no plugin's id starts with it.
const MARK: &str = "\u{1}";

/// Paths inside it are stored and hashed without it, so that they mean the same wherever it is.
#[derive(Clone, Debug)]
pub struct Checkout(Arc<str>);

impl Checkout {
    /// The project's repository or, outside one, the outermost package around it, since workspaces hoist packages.
    pub fn around(root: &Path) -> Self {
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let workspace = || root.ancestors().filter(|folder| folder.join("package.json").is_file()).last();
        Self(repository.or_else(workspace).unwrap_or(root).to_string_lossy().into())
    }

    pub fn folder(&self) -> &str {
        &self.0
    }

    pub fn portable<'p>(&self, path: &'p str) -> Cow<'p, str> {
        match path.strip_prefix(self.folder()).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => Cow::Owned([MARK, rest].concat()),
            None => Cow::Borrowed(path),
        }
    }

    /// Undoes `portable`.
    pub fn local<'p>(&self, path: &'p str) -> Cow<'p, str> {
        path.strip_prefix(MARK).map_or(Cow::Borrowed(path), |rest| Cow::Owned([self.folder(), rest].concat()))
    }

    /// For hashing a text in which paths stand between quotes or in a list, such as JSON or `NODE_PATH`.
    pub fn portable_text(&self, text: &str) -> String {
        let (mut portable, mut rest) = (String::with_capacity(text.len()), 0);
        for (start, folder) in text.match_indices(self.folder()) {
            let (before, end) = (&text[..start], start + folder.len());
            let starts_path = start == 0 || before.ends_with(['"', '=', ':', ' ']) || before.ends_with("file://");
            if starts_path && (end == text.len() || text[end..].starts_with(['/', '"', ':'])) {
                portable.extend([&text[rest..start], MARK]);
                rest = end;
            }
        }
        portable + &text[rest..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_are_taken_for_the_checkout() {
        let (here, there) = (Checkout("/app".into()), Checkout("/ci/work".into()));
        assert_eq!(there.local(&here.portable("/app/src/app/a.ts")), "/ci/work/src/app/a.ts");
        assert_eq!(there.local(&here.portable("/apple/a.ts")), "/apple/a.ts");
        let json = |root: &str| format!(r#"["{root}","{root}/src/app/a.ts","/apple","file://{root}/b"]"#);
        assert_eq!(here.portable_text(&json("/app")), there.portable_text(&json("/ci/work")));
    }
}
