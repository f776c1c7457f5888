//! Whether coverage is enough.

use std::collections::BTreeSet;
use std::path::Path;

use greenroom_modules::Glob;
use greenroom_protocol::{CoverageMap, CoverageSettings, Failure, Measure, Threshold, ThresholdFiles};

use crate::figures::Figures;
use crate::relative;

/// How many of one threshold's misses are spelled out.
const SHOWN: usize = 30;

pub fn check(map: &CoverageMap, settings: &CoverageSettings) -> Vec<Failure> {
    let root = settings.root.as_str();
    let all: Vec<_> = map.keys().map(String::as_str).collect();
    let (mut failures, mut named) = (Vec::new(), BTreeSet::new());
    // The rest can be told only once the others have taken their files.
    let (rest, others): (Vec<_>, Vec<_>) = settings.thresholds.iter().partition(|it| it.files == ThresholdFiles::Rest);
    for threshold in others.into_iter().chain(rest) {
        let (name, files, per_file) = match select(threshold, &all, &named, root) {
            Ok(selection) => selection,
            Err(failure) => {
                failures.push(failure);
                continue;
            }
        };
        let figures = files.iter().map(|path| Figures::of(&map[*path]));
        let mut misses: Vec<_> = match per_file {
            true => {
                files.iter().zip(figures).flat_map(|(path, it)| misses(threshold, &relative(path, root), it)).collect()
            }
            false => misses(threshold, &name, figures.sum()),
        };
        if misses.len() > SHOWN {
            let more = misses.split_off(SHOWN).len();
            misses.push(format!("and {more} more"));
        }
        failures.extend((!misses.is_empty()).then(|| Failure::new("CoverageError", misses.join("\n"))));
        named.extend(files);
    }
    failures
}

/// What to call the threshold's files, which they are, and whether each must meet it alone.
fn select<'m>(
    threshold: &Threshold,
    all: &[&'m str],
    named: &BTreeSet<&str>,
    root: &str,
) -> Result<(String, Vec<&'m str>, bool), Failure> {
    let those = |is_one: &dyn Fn(&str) -> bool| all.iter().copied().filter(|path| is_one(path)).collect::<Vec<_>>();
    let matching = |glob: &str| Glob::new(glob, root).map(|glob| those(&|path| glob.is_match(path)));
    Ok(match &threshold.files {
        ThresholdFiles::Glob(glob) => (glob.clone(), matching(glob)?, threshold.per_file),
        ThresholdFiles::PathOrGlob(key) => {
            let start = Path::new(root).join(key.trim_start_matches("./"));
            let under = those(&|path| path.starts_with(&*start.to_string_lossy()));
            let (per_file, files) = if under.is_empty() { (true, matching(key)?) } else { (false, under) };
            if files.is_empty() {
                let failure = Failure::new("CoverageError", format!("no covered file matches the threshold for {key}"));
                return Err(failure.hint("check its path, and that `collectCoverageFrom` includes it"));
            }
            (key.clone(), files, per_file)
        }
        ThresholdFiles::Rest if !named.is_empty() && named.len() < all.len() => {
            ("all other files".to_owned(), those(&|path| !named.contains(path)), false)
        }
        ThresholdFiles::All | ThresholdFiles::Rest => ("all files".to_owned(), all.to_vec(), threshold.per_file),
    })
}

fn misses(threshold: &Threshold, name: &str, figures: Figures) -> Vec<String> {
    let miss = |(measure, limit): (&Measure, &f64)| {
        let (share, what) = (figures.get(*measure), measure.name());
        let (percent, uncovered) = (share.percent(), share.total - share.covered);
        match *limit < 0.0 {
            true => (uncovered as f64 > -limit)
                .then(|| format!("{name}: {uncovered} {what} are not covered, and the threshold allows {}", -limit)),
            false => (percent < *limit)
                .then(|| format!("{name}: {percent}% of {what} are covered, below the threshold of {limit}%")),
        }
    };
    threshold.limits.iter().filter_map(miss).collect()
}
