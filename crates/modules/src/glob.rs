//! Globs as Vitest and Jest write them. Rust's glob crates lack their extended groups, such as `?(c|m)`.

use greenroom_protocol::Failure;

use crate::Pattern;

#[derive(Clone, Debug)]
pub struct Glob {
    /// The absolute folder that holds every match.
    pub base: String,
    /// Matched against what follows the base; absent for a plain path, which is all base.
    rest: Option<Pattern>,
}

impl Glob {
    /// A relative glob starts from `folder`, whose own characters are never special.
    pub fn new(glob: &str, folder: &str) -> Result<Self, Failure> {
        let (start, glob) = match glob.strip_prefix(folder).filter(|rest| rest.starts_with('/')) {
            Some(rest) => (folder, rest),
            None => (if glob.starts_with('/') { "" } else { folder }, glob),
        };
        let mut base = start.trim_end_matches('/').to_owned();
        let mut segments = glob.split('/').filter(|segment| !matches!(*segment, "" | ".")).peekable();
        while let Some(segment) = segments.next_if(|segment| !segment.contains(['*', '?', '[', '{', '(', '\\'])) {
            match segment {
                ".." => base.truncate(base.rfind('/').unwrap_or(0)),
                name => base.extend(["/", name]),
            }
        }
        let rest = segments.collect::<Vec<_>>().join("/");
        let rest = (!rest.is_empty()).then(|| Pattern::new(&translate(&rest), "")).transpose().map_err(|_| {
            Failure::new("ConfigError", format!("`{glob}` is not a glob")).hint("check that its brackets pair up")
        })?;
        Ok(Self { base, rest })
    }

    /// Matches each path under `folder` that has a match of the glob anywhere in it, as picomatch's `contains` does.
    pub fn contained(glob: &str, folder: &str) -> Result<Self, Failure> {
        let anchored = Self::new(glob, folder)?;
        if glob.starts_with('/') || glob.starts_with("../") {
            return Ok(anchored);
        }
        let regex = translate(glob.trim_start_matches("./").trim_start_matches("**/")).replace("(?:/.*)?$", "(?:/|$)$");
        Ok(Self {
            base: folder.trim_end_matches('/').to_owned(),
            rest: Some(Pattern::new(&regex[1..regex.len() - 1], "")?),
        })
    }

    pub fn is_match(&self, path: &str) -> bool {
        path.strip_prefix(&self.base).is_some_and(|tail| match &self.rest {
            Some(rest) => tail.strip_prefix('/').is_some_and(|tail| rest.is_match(tail)),
            None => tail.is_empty(),
        })
    }
}

fn translate(glob: &str) -> String {
    let mut regex = String::from("^");
    let mut closers: Vec<(char, &str)> = Vec::new();
    let mut rest = glob;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        let inside = closers.last().map(|(closer, _)| *closer);
        match character {
            '*' if rest.starts_with("**/") => (regex, length) = (regex + "(?:.*/)?", 3),
            '/' if rest == "/**" => (regex, length) = (regex + "(?:/.*)?", 3),
            '*' if rest == "**" => (regex, length) = (regex + ".*", 2),
            '?' | '*' | '+' | '@' | '!' if rest[1..].starts_with('(') => {
                let (opener, closer) = match character {
                    '?' => ("(?:", ")?"),
                    '*' => ("(?:", ")*"),
                    '+' => ("(?:", ")+"),
                    '@' => ("(?:", ")"),
                    _ => ("(?!(?:", ")(?:[./]|$))[^/]*"),
                };
                closers.push((')', closer));
                (regex, length) = (regex + opener, 2);
            }
            '(' | '{' => {
                closers.push((if character == '(' { ')' } else { '}' }, ")"));
                regex += "(?:";
            }
            ')' | '}' if inside == Some(character) => regex += closers.pop().map_or("", |(_, closer)| closer),
            ',' if inside == Some('}') => regex += "|",
            '|' if inside == Some(')') => regex += "|",
            '*' => regex += "[^/]*",
            '?' => regex += "[^/]",
            '[' if rest.contains(']') => {
                length = rest.find(']').unwrap_or_default() + 1;
                regex += &rest[..length].replacen("[!", "[^", 1);
            }
            '\\' => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
                regex += &regress::escape(&rest[1..length]);
            }
            _ => regex += &regress::escape(&rest[..length]),
        }
        rest = &rest[length..];
    }
    regex + "$"
}

#[cfg(test)]
mod tests {
    #[test]
    fn globs_match_as_they_do_in_vitest_and_jest() {
        for (glob, path, expected) in [
            ("**/*.{test,spec}.?(c|m)[jt]s?(x)", "src/é b.spec.mts", true),
            ("**/*.{test,spec}.?(c|m)[jt]s?(x)", "a.test.json", false),
            ("**/?(*.)+(spec|test).[jt]s?(x)", "test.tsx", true),
            ("**/?(*.)+(spec|test).[jt]s?(x)", "latest.tsx", false),
            ("./src/*.ts", "src/deep/a.ts", false),
            ("**/dist/**", "a/dist", true),
            ("**/!(skip).test.ts", "skip.test.ts", false),
            ("**/!(skip).test.ts", "skipper.test.ts", true),
            ("/my (app)/{src,lib/x}/**/*.ts", "lib/x/a.ts", true),
            ("src/../a.ts", "a.ts", true),
        ] {
            let matches = super::Glob::new(glob, "/my (app)").unwrap().is_match(&format!("/my (app)/{path}"));
            assert_eq!(matches, expected, "{glob} against {path}");
        }
    }
}
