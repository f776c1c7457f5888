//! Adds up coverage from several copies of a module, or from several machines.

use std::collections::BTreeMap;

use greenroom_protocol::{Coverage, CoverageMap, CoverageSettings, Event, Failure, FileCoverage};
use serde::Deserialize;
use serde_json::Value;

/// Entries at the same place are the same entry. They come out numbered in the order of their places.
pub fn add(map: &mut CoverageMap, file: FileCoverage) {
    let known = map.entry(file.path.clone()).or_default();
    let (mut statements, mut functions, mut branchings) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    known.path.clone_from(&file.path);
    for file in [known.clone(), file] {
        for (id, extent) in file.statement_map {
            *statements.entry(extent).or_insert(0) += file.s.get(&id).unwrap_or(&0);
        }
        for (id, function) in file.fn_map {
            functions.entry((function.decl, function.loc)).or_insert((function, 0)).1 += file.f.get(&id).unwrap_or(&0);
        }
        for (id, branching) in file.branch_map {
            let blank = vec![0; branching.locations.len()];
            let sums = branchings.entry(branching).or_insert(blank);
            sums.iter_mut().zip(file.b.get(&id).into_iter().flatten()).for_each(|(sum, count)| *sum += count);
        }
    }
    (known.statement_map, known.s) = numbered(statements);
    (known.fn_map, known.f) = numbered(functions.into_values());
    (known.branch_map, known.b) = numbered(branchings);
}

fn numbered<E, C>(entries: impl IntoIterator<Item = (E, C)>) -> (BTreeMap<u32, E>, BTreeMap<u32, C>) {
    entries.into_iter().zip(0..).map(|((entry, count), id)| ((id, entry), (id, count))).unzip()
}

/// What one run of them all would have said of coverage, given the JSON reports of runs that each did a part.
pub fn merge_reports(reports: &[Value], root: &str) -> Result<Vec<Event>, Failure> {
    let damaged = |error| Failure::new("UsageError", format!("a report's coverage cannot be read: {error}"));
    let measured: Vec<_> = reports.iter().filter(|report| report.get("coverageSettings").is_some()).collect();
    let Some(first) = measured.first() else { return Ok(Vec::new()) };
    if measured.len() < reports.len() {
        let failure = Failure::new("UsageError", "some of these reports have coverage, and some have none");
        return Err(failure.hint("give --coverage to every shard"));
    }
    let moved = |path: &str, report: &Value| {
        let from = crate::relative(path, report["coverageSettings"]["root"].as_str().unwrap_or(root));
        let (steps, rest) = (from.matches("../").count(), from.trim_start_matches("../"));
        let base = std::path::Path::new(root).ancestors().nth(steps);
        base.map_or_else(|| path.to_owned(), |base| base.join(rest).to_string_lossy().into_owned())
    };
    let settings = CoverageSettings::deserialize(&first["coverageSettings"]).map_err(damaged)?;
    let settings = CoverageSettings { root: root.to_owned(), folder: moved(&settings.folder, first), ..settings };
    let mut map = CoverageMap::new();
    for report in measured {
        let Some(files) = report.get("coverageMap") else { return Ok(crate::conclude(Coverage::withheld(settings))) };
        for file in CoverageMap::deserialize(files).map_err(damaged)?.into_values() {
            add(&mut map, FileCoverage { path: moved(&file.path, report), ..file });
        }
    }
    Ok(crate::conclude(Coverage { map: Some(map), settings, notes: Vec::new(), is_partial: false }))
}
