//! The counters of `--coverage`.
//!
//! Sites are found twice: in the tree that `lower` prints, whose spans say where they are in the source, and in the
//! printed text, to which counters are added as edits. So all else that reads that text sees none of them. Code that
//! a comment leaves out is counted like any other, so that comments still change no code.

mod chart;
mod ignored;
mod origin;
mod pairing;
mod sites;

use std::collections::BTreeMap;

use greenroom_disk::{Hash, hash_of};
use greenroom_protocol::{Failure, FileCoverage};
use oxc::ast::ast::LogicalOperator;
use serde::{Deserialize, Serialize};

pub use self::chart::{Chart, chart};
use self::sites::{Site, Slot, sites};
use super::Tree;
use super::edits::Edits;
use super::outline::Outline;
use super::sketch::Sketch;
use crate::text::quote;

/// The name of the array of counts. `runtime/src/worker/probes.ts` knows it, and each form that a counter takes.
pub const ARRAY: &str = "__gr_c";

#[derive(Clone, Debug, Hash)]
pub struct Counting {
    /// The file's own text, which a plugin may have replaced.
    pub original: String,
    pub additions: Additions,
    pub ignored_methods: Vec<String>,
}

/// How much counts of the code that a plugin or a transform adds. Each is as the project's own runner has it.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Additions {
    /// Under babel-jest, which places its counters first.
    None,
    /// Under any other transform of Jest's: what both starts and ends on a line that its source map traces.
    Traced,
    /// Under Vitest: what starts on such a line.
    Started,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Counters {
    /// The key of each part of the outline that has counters, with its first and how many follow. Sorted.
    parts: Vec<(Hash, u32, u32)>,
    /// In place of each count it has the number of the counter.
    file: Option<FileCoverage>,
}

/// What a unit ran of a module, by the key of each part. It is right for any version that the unit's result holds for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counts(Vec<(Hash, Vec<u64>)>);

impl Counters {
    pub fn total(&self) -> usize {
        self.parts.last().map_or(0, |(_, first, length)| (first + length) as usize)
    }

    /// Takes a count for each counter.
    pub fn keep(&self, counts: &[u64]) -> Counts {
        let parts = self.parts.iter().map(|&(key, first, length)| (key, &counts[first as usize..][..length as usize]));
        Counts(
            parts.filter(|(_, own)| own.iter().any(|count| *count > 0)).map(|(key, own)| (key, own.to_vec())).collect(),
        )
    }

    /// The sum of the counts, at today's places. Absent for a file that asks to be left out.
    pub fn coverage<'c>(&self, path: &str, all: impl IntoIterator<Item = &'c Counts>) -> Option<FileCoverage> {
        let mut sums = vec![0; self.total()];
        for (key, counts) in all.into_iter().flat_map(|counts| &counts.0) {
            let Ok(part) = self.parts.binary_search_by_key(key, |(key, ..)| *key) else { continue };
            let (_, first, length) = self.parts[part];
            sums[first as usize..][..length as usize].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        self.file.clone().map(|file| FileCoverage { path: path.to_owned(), ..looked_up(file, &sums) })
    }
}

fn looked_up(mut file: FileCoverage, values: &[u64]) -> FileCoverage {
    let indices = file.s.values_mut().chain(file.f.values_mut()).chain(file.b.values_mut().flatten());
    indices.for_each(|index| *index = values[*index as usize]);
    file
}

pub(super) fn count(tree: &Tree, chart: Chart, sketch: &mut Sketch) -> Result<(Counters, Edits), Failure> {
    let sites = sites(tree.program);
    if sites.len() != chart.sites {
        let failure = Failure::new("CoverageError", "greenroom cannot place its counters in this file");
        return Err(failure.at(tree.input.path(), 1, 1).hint("leave it out of coverage, and report this as a bug"));
    }
    let spans = sketch.spans.iter().enumerate().flat_map(|(part, spans)| spans.iter().map(move |span| (*span, part)));
    let owners: BTreeMap<_, _> =
        spans.filter(|(span, _)| !span.is_empty()).map(|(span, part)| (span.start, part)).collect();
    let import = Outline::IMPORT as usize;
    let (mut by_part, mut eager) = (BTreeMap::<Hash, Vec<usize>>::new(), Vec::new());
    for (index, site) in sites.iter().enumerate() {
        let key = sketch.outline.parts[owners.range(..=site.span.start).next_back().map_or(import, |(_, it)| *it)].key;
        let siblings = by_part.entry(key).or_default();
        if site.is_eager {
            eager.push((key, siblings.len(), sketch.spans[import].partition_point(|it| it.start < site.span.start)));
        }
        siblings.push(index);
    }
    // A declaration that nothing names can change without changing a verdict, but its counter is reached all the same.
    let hash = &mut sketch.outline.parts[import].hash;
    *hash = hash_of((*hash, eager));

    let (mut parts, mut numbers, mut next) = (Vec::new(), vec![0; sites.len()], 0);
    for (key, members) in by_part {
        parts.push((key, next, members.len() as u32));
        for index in members {
            (numbers[index], next) = (next.into(), next + 1);
        }
    }
    Ok((Counters { parts, file: chart.file.map(|file| looked_up(file, &numbers)) }, edits(&sites, &numbers)))
}

/// Nearly every form only goes before its site and closes nothing, so it cannot cross another edit.
fn edits(sites: &[Site], numbers: &[u64]) -> Edits {
    let mut edits = Edits::default();
    let counted = || sites.iter().zip(numbers).map(|(site, number)| (&site.slot, format!("{ARRAY}[{number}]")));
    for (slot, counter) in counted() {
        match slot {
            Slot::Listed(at) => edits.insert(*at, format!("{counter}++;")),
            // An empty statement follows its `else` with no space.
            Slot::Lone(at) => edits.insert(*at, format!(" if({counter}++<0);else ")),
            Slot::Value(at) => edits.insert(*at, format!("{counter}++<0?0:")),
            Slot::Named(span, name) => {
                edits.insert(span.start, format!("{counter}++<0?0:{{{}:", quote(name)));
                edits.insert(span.end, format!("/*{ARRAY}*/}}[{}]", quote(name)));
            }
            Slot::Operand(at, LogicalOperator::And) => edits.insert(*at, format!("++{counter}&&")),
            Slot::Operand(at, LogicalOperator::Or) => edits.insert(*at, format!("!++{counter}||")),
            Slot::Operand(at, LogicalOperator::Coalesce) => edits.insert(*at, format!("void {counter}++??")),
            Slot::Else(_) => {}
        }
    }
    // Where two end together, the first `else` goes to the inner `if`.
    for (slot, counter) in counted().rev() {
        if let Slot::Else(at) = slot {
            edits.insert(*at, format!("else{{{counter}++}}"));
        }
    }
    edits
}
