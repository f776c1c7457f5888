//! Reads and writes `.greenroom/baseline`. Users commit it, so every later release must read what this one writes.
//!
//! `code/PATH.txt` has the entries of one source file, and `pages/NAME.txt` those of a page. An entry is a line with its
//! kind and name, and then indented lines. `sources.txt` has the hash of each source file when it was last accepted.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_disk::{Disk, Hash, Watched};
use greenroom_protocol::{Aspect, EntryKind, Failure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub const FOLDER: &str = ".greenroom/baseline";
const HEADING: &str = "greenroom baseline ";
const VERSION: u32 = 1;
const SOURCES: &str = "sources.txt";
/// Where two branches have accepted changes to one file, either hash will do.
const ATTRIBUTES: &str = "sources.txt merge=union\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Kept {
    pub kind: EntryKind,
    /// The source file, from the root. It is empty for a page.
    pub home: Arc<str>,
    pub name: String,
    pub text: String,
}

struct Sheet {
    content: Arc<Watched>,
    hash: Option<Hash>,
    entries: Result<Arc<Vec<Kept>>, Failure>,
}

pub struct Shelf {
    folder: PathBuf,
    sheets: FxHashMap<PathBuf, Sheet>,
}

pub struct Baseline {
    sheets: Vec<Arc<Vec<Kept>>>,
    pub sources: String,
}

impl Baseline {
    pub fn entries(&self) -> impl Iterator<Item = &Kept> {
        self.sheets.iter().flat_map(|sheet| sheet.iter())
    }

    /// Whether a file was like this when the baseline was accepted.
    pub fn has_source(&self, path: &str, hash: Hash) -> bool {
        self.sources.contains(&source_line(path, hash))
    }
}

pub fn source_line(path: &str, hash: Hash) -> String {
    // Changes to lines that a blank one separates merge cleanly.
    format!("\n{:08x} {path}\n", hash >> 32)
}

fn unreadable(path: &Path, line: usize, message: &str, hint: &str) -> Failure {
    Failure::new("BaselineError", message).hint(hint).at(path.to_string_lossy(), line as u32, 1)
}

/// The text after the first line, which must name a version that this release knows.
fn body(path: &Path, bytes: &[u8]) -> Result<String, Failure> {
    let text = greenroom_disk::text(bytes).replace("\r\n", "\n");
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    match first.strip_prefix(HEADING).and_then(|version| version.trim().parse::<u32>().ok()) {
        Some(0..=VERSION) => Ok(rest.to_owned()),
        Some(newer) => {
            let message = format!("this baseline has version {newer}, and this greenroom reads up to {VERSION}");
            Err(Failure { name: "VersionError".into(), ..unreadable(path, 1, &message, "upgrade greenroom") })
        }
        None => Err(unreadable(
            path,
            1,
            "this is not a file of the baseline",
            "record the baseline again with `greenroom check --accept`",
        )),
    }
}

fn parse(path: &Path, home: Arc<str>, bytes: &[u8]) -> Result<Vec<Kept>, Failure> {
    let mut entries = Vec::<Kept>::new();
    for (index, line) in body(path, bytes)?.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let heading = line
            .split_once(' ')
            .and_then(|(word, name)| Some((EntryKind::ALL.into_iter().find(|it| it.word() == word)?, name)));
        match (heading, entries.last_mut()) {
            (Some((kind, name)), _) => {
                entries.push(Kept { kind, home: home.clone(), name: name.trim_end().to_owned(), text: String::new() })
            }
            (None, Some(entry)) if line.starts_with("  ") => entry.text.extend([line.trim_end(), "\n"]),
            _ => {
                let message = if line.starts_with("<<<<<<<") {
                    "the baseline has a merge conflict"
                } else {
                    "this line of the baseline cannot be read"
                };
                return Err(unreadable(
                    path,
                    index + 2,
                    message,
                    "take either side and check again, or record it afresh with `greenroom check --accept`",
                ));
            }
        }
    }
    Ok(entries)
}

/// Where an entry is kept, inside the baseline's folder. Pages whose names come out alike share a file.
fn file_of(entry: &Kept) -> String {
    if !entry.home.is_empty() {
        return format!("code/{}.txt", entry.home.replace("../", "%2E%2E/"));
    }
    let words = entry.name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(100).collect();
    format!("pages/{}.txt", if name.is_empty() { "index" } else { &name })
}

impl Shelf {
    pub fn new(root: &Path) -> Self {
        Self { folder: root.join(FOLDER), sheets: FxHashMap::default() }
    }

    fn list(&self) -> Vec<PathBuf> {
        let walk = |name| ignore::WalkBuilder::new(self.folder.join(name)).standard_filters(false).build();
        let files =
            walk("code").chain(walk("pages")).flatten().filter(|it| it.file_type().is_some_and(|kind| kind.is_file()));
        files.map(ignore::DirEntry::into_path).filter(|path| path.extension().is_some_and(|it| it == "txt")).collect()
    }

    pub fn read(&mut self, disk: &Disk) -> Result<Option<Baseline>, Failure> {
        let (paths, sources) = (self.list(), self.folder.join(SOURCES));
        let sources = match fs::read(&sources) {
            Ok(bytes) => body(&sources, &bytes)?,
            Err(_) if paths.is_empty() => return Ok(None),
            Err(_) => String::new(),
        };
        let mut old = std::mem::take(&mut self.sheets);
        for path in paths {
            let unread =
                || Sheet { content: disk.watch(Aspect::Content, &path), hash: None, entries: Ok(Arc::default()) };
            let sheet = old.remove(&path).unwrap_or_else(unread);
            self.sheets.insert(path, sheet);
        }
        let code = self.folder.join("code");
        self.sheets
            .par_iter_mut()
            .filter(|(_, sheet)| sheet.hash.is_none_or(|hash| hash != disk.hash(&sheet.content)))
            .for_each(|(path, sheet)| {
                let home = path
                    .strip_prefix(&code)
                    .map(|it| it.with_extension("").to_string_lossy().replace("%2E%2E/", "../"));
                let (bytes, hash) = disk.read(&sheet.content);
                (sheet.hash, sheet.entries) = (
                    Some(hash),
                    parse(path, home.unwrap_or_default().into(), &bytes.unwrap_or_default()).map(Arc::new),
                );
            });
        let failures = self.sheets.iter().filter_map(|(path, sheet)| Some((path, sheet.entries.as_ref().err()?)));
        match failures.min_by_key(|(path, failure)| (failure.name != "VersionError", *path)) {
            Some((_, failure)) => Err(failure.clone()),
            None => Ok(Some(Baseline {
                sheets: self.sheets.values().flat_map(|sheet| sheet.entries.clone()).collect(),
                sources,
            })),
        }
    }

    /// Makes the folder hold these entries, and touches only the files that differ.
    pub fn write(&self, entries: Vec<Kept>, sources: &str) -> Result<(), Failure> {
        let mut by_file = BTreeMap::<String, Vec<Kept>>::new();
        entries.into_iter().for_each(|entry| by_file.entry(file_of(&entry)).or_default().push(entry));
        let heading = format!("{HEADING}{VERSION}\n");
        let put = |name: &str, text: &str| {
            let path = self.folder.join(name);
            let written = match fs::read(&path) {
                Ok(old) if old == text.as_bytes() => Ok(()),
                // A write that is cut short leaves the old file.
                Ok(_) => fs::write(path.with_extension("draft"), text)
                    .and_then(|()| fs::rename(path.with_extension("draft"), &path)),
                Err(_) => fs::write(&path, text).or_else(|_| {
                    fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(&path, text))
                }),
            };
            written
                .map_err(|error| Failure::new("UsageError", format!("{} cannot be written: {error}", path.display())))
        };
        let is_stale = |path: &PathBuf| {
            path.strip_prefix(&self.folder).is_ok_and(|name| !by_file.contains_key(&*name.to_string_lossy()))
        };
        let stale: Vec<_> = self.list().into_iter().filter(is_stale).collect();
        by_file.par_iter_mut().try_for_each(|(name, entries)| {
            let owner = |it: &Kept| it.name.split('.').next().unwrap_or_default().to_owned();
            entries.sort_by_cached_key(|it| {
                (owner(it), it.kind != EntryKind::View, it.kind != EntryKind::Fact, it.kind, it.name.clone())
            });
            let text: String =
                entries.iter().flat_map(|it| ["\n", it.kind.word(), " ", &it.name, "\n", &it.text]).collect();
            put(name, &(heading.clone() + &text))
        })?;
        for path in stale {
            let _ = fs::remove_file(&path);
            let _ = path.ancestors().skip(1).take_while(|it| *it != self.folder).try_for_each(fs::remove_dir);
        }
        put(".gitattributes", ATTRIBUTES)?;
        put(SOURCES, &(heading.clone() + sources))
    }
}
