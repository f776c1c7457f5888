//! Whether a result that was made at another path could have seen that path.
//!
//! Workers report only what no text shows. The rest is read off the code here, once a checkout has really moved,
//! so that a project which stays where it is pays nothing.

use greenroom_disk::{Hash, hash_of};
use greenroom_modules::Version;
use rustc_hash::FxHashMap;

use crate::basis::Bases;
use crate::input::ModuleKey;
use crate::{Present, Record};

/// What tells any module where it is.
const PLACES: [&str; 12] = [
    "__dirname",
    "__filename",
    "module.id",
    "module.filename",
    "module.path",
    "module.parent",
    "module.children",
    "require.resolve",
    "require.cache",
    "getFileName",
    "testPath",
    "filepath",
];
/// Libraries handle these all the time, to word their errors. Only the project's code would assert on them.
const OWN_PLACES: [&str; 3] = [".stack", "process.argv", "process.execPath"];
/// `import.meta` as it is compiled, and the members of it that hold no path.
const META: &str = "__gr.meta";
const PLACELESS: [&str; 5] = [".env", ".glob", ".hot", ".test", ".vitest"];
/// The graph of what workers keep loaded, such as jsdom, which tells no test where it is.
const TOOLS: &str = "tools";

/// What was found in each print and group during one epoch.
#[derive(Default)]
pub(crate) struct Moves {
    epoch: u64,
    findings: FxHashMap<Hash, Option<String>>,
}

impl Moves {
    pub fn change(&mut self, record: &Record, bases: &mut Bases, present: &Present) -> Option<String> {
        let (old, epoch) = (record.made_in.as_str(), present.modules.disk().epoch());
        if old == present.modules.checkout().folder() {
            return None;
        }
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.findings.clear();
        }
        let mut finding = |(hash, is_group)| {
            let search = || bases.modules(hash, is_group).iter().find_map(|module| way_to_know(module, old, present));
            self.findings.entry(hash_of((hash, old))).or_insert_with(search).clone()
        };
        let reason = match () {
            () if record.failed() => "a failure names files by their paths".to_owned(),
            () if record.is_placed => "it asks for the working folder, or names a file by its whole path".to_owned(),
            () if record.basis.has_dead_end() => {
                "the error for an import that leads nowhere names that path".to_owned()
            }
            () if mentions(record, old) => "its output names that path".to_owned(),
            () => record.basis.code().find_map(&mut finding)?,
        };
        Some(format!("it last ran in {old}, and {reason}"))
    }
}

fn mentions(record: &Record, folder: &str) -> bool {
    let bytes = postcard::to_stdvec(&(&record.tests, &record.output)).unwrap_or_default();
    String::from_utf8_lossy(&bytes).contains(folder)
}

fn way_to_know(key: &ModuleKey, old: &str, present: &Present) -> Option<String> {
    let module = present.module(key).filter(|_| key.0 != TOOLS)?;
    Some(format!("{} has {}", present.relative(&key.1), sign(&present.modules.version(&module), old)?))
}

fn sign(version: &Version, old: &str) -> Option<String> {
    let (code, is_own) = (version.body(), version.outline().is_some());
    let ends_folder = |after: &str| after.starts_with(['/', '"', '\'', '`']);
    let mut words = PLACES.iter().chain(OWN_PLACES.iter().filter(|_| is_own));
    let is_placeless = |after: &str| PLACELESS.iter().any(|member| after.trim_start_matches('?').starts_with(member));
    match words.find(|word| code.contains(**word)) {
        Some(word) => Some(format!("`{word}`")),
        None if code.split(old).skip(1).any(ends_folder) => Some("that path in it".to_owned()),
        None if !code.split(META).skip(1).all(is_placeless) => Some("`import.meta`".to_owned()),
        // The error for one holds the importer's path.
        None => (is_own && version.links.contains(&None)).then(|| "an import that leads nowhere".to_owned()),
    }
}
