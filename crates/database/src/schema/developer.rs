//! Where the developer's own databases are, which neither a test nor a `migrate` command may reach.

use std::collections::BTreeMap;
use std::path::Path;

/// A variable that holds the URL of a Postgres.
#[derive(Clone)]
pub struct Mention {
    pub name: String,
    pub url: String,
}

impl Mention {
    fn new(name: &str, value: &str) -> Option<Self> {
        let start = value.find("postgres://").or(value.find("postgresql://"))?;
        let url = value[start..].split(['"', '\'', '`', ' ', '\t']).next()?;
        Some(Self { name: name.to_owned(), url: url.to_owned() })
    }
}

pub fn in_variables(env: &BTreeMap<String, String>) -> impl Iterator<Item = Mention> {
    env.iter().filter_map(|(name, value)| Mention::new(name, value))
}

/// In any `.env` file of these folders, whichever mode it is for.
pub fn in_files(folders: &[&Path]) -> Vec<Mention> {
    let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let files = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".env"));
    // A secret manager may have put a pipe there.
    let contents = files.map(|entry| entry.path()).filter(|path| path.is_file()).flat_map(std::fs::read);
    let mention = |line: &str| {
        let (name, value) = line.split_once('=').filter(|(name, _)| !name.contains('#'))?;
        Mention::new(name.split_whitespace().last()?, value)
    };
    contents.flat_map(|bytes| greenroom_disk::text(&bytes).lines().filter_map(mention).collect::<Vec<_>>()).collect()
}
