//! One run, split over several machines.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The `index`th of `count` parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    const LIMIT: u32 = 10_000;
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) && count <= Self::LIMIT => {
                Ok(Self { index, count })
            }
            _ => Err(format!("write it like 2/3, with 1 ≤ I ≤ N ≤ {}", Self::LIMIT)),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// What one shard took the whole run to be. Shards add up to a whole only if they agree on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub shard: Shard,
    /// Stands for every test file of the whole run with its content, and the shard that each went to.
    pub digest: String,
    /// How many files the whole run has, and how many of them have a recorded duration.
    pub files: u32,
    pub timed: u32,
    pub commit: Option<String>,
    pub name_pattern: Option<String>,
}

/// How long each test file takes, in a file that users commit.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Durations {
    pub version: u32,
    pub milliseconds: BTreeMap<String, u32>,
}

impl Durations {
    pub const PATH: &str = ".greenroom/durations.json";
    pub const VERSION: u32 = 1;

    /// What a test file is called on every machine.
    pub fn name(root: &Path, project: Option<&str>, path: &str) -> String {
        let shared =
            root.ancestors().enumerate().find_map(|(ups, it)| Some((ups, Path::new(path).strip_prefix(it).ok()?)));
        let path = shared.map_or(path.to_owned(), |(ups, rest)| format!("{}{}", "../".repeat(ups), rest.display()));
        project.map_or(String::new(), |project| format!("[{project}] ")) + &path
    }
}
