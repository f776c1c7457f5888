//! How much is covered, worked out as Istanbul does.

use std::collections::BTreeMap;

use greenroom_protocol::{CoverageMap, CoverageReporter, CoverageSettings, FileCoverage, Measure};

#[derive(Clone, Copy, Default)]
pub struct Share {
    pub covered: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Figures([Share; 4]);

#[derive(Clone, Copy)]
pub enum Grade {
    Low,
    Medium,
    High,
}

impl Share {
    fn of<'c>(counts: impl Iterator<Item = &'c u64>) -> Self {
        counts.fold(Self::default(), |it, count| Self {
            covered: it.covered + u64::from(*count > 0),
            total: it.total + 1,
        })
    }

    pub fn missed(self) -> u64 {
        self.total - self.covered
    }

    /// Rounded down to two places, so that only all of it is 100.
    pub fn percent(self) -> f64 {
        (self.covered * 10_000).checked_div(self.total).map_or(100.0, |parts| parts as f64 / 100.0)
    }

    pub fn grade(self, measure: Measure, settings: &CoverageSettings) -> Grade {
        match settings.watermarks.get(&measure).copied().unwrap_or((50.0, 80.0)) {
            (low, _) if self.percent() < low => Grade::Low,
            (_, high) if self.percent() < high => Grade::Medium,
            _ => Grade::High,
        }
    }
}

impl Figures {
    pub fn of(file: &FileCoverage) -> Self {
        let branches = Share::of(file.b.values().flatten());
        Self([Share::of(file.s.values()), branches, Share::of(file.f.values()), Share::of(lines(file).values())])
    }

    pub fn get(self, measure: Measure) -> Share {
        self.0[measure as usize]
    }

    pub fn each(self) -> [(Measure, Share); 4] {
        Measure::ALL.map(|measure| (measure, self.get(measure)))
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().all(|share| share.total == 0)
    }

    pub fn is_listed_by(self, reporter: &CoverageReporter) -> bool {
        let is_full = self.0.iter().all(|share| share.missed() == 0);
        !(reporter.skip_empty && self.is_empty() || reporter.skip_full && is_full)
    }
}

impl std::iter::Sum for Figures {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let add = |a: Share, b: Share| Share { covered: a.covered + b.covered, total: a.total + b.total };
        all.fold(Self::default(), |sum, next| Self(Measure::ALL.map(|it| add(sum.get(it), next.get(it)))))
    }
}

/// Each line on which a statement starts, with the highest count among those that do.
pub fn lines(file: &FileCoverage) -> BTreeMap<u32, u64> {
    let mut lines = BTreeMap::new();
    for (extent, count) in file.statement_map.values().zip(file.s.values()) {
        let highest = lines.entry(extent.start.line).or_insert(0);
        *highest = (*count).max(*highest);
    }
    lines
}

/// The branches that start on each line.
pub fn branches_by_line(file: &FileCoverage) -> BTreeMap<u32, Share> {
    let mut counts = BTreeMap::<_, Vec<_>>::new();
    for (branching, own) in file.branch_map.values().zip(file.b.values()) {
        counts.entry(branching.line).or_default().extend(own);
    }
    counts.into_iter().map(|(line, counts)| (line, Share::of(counts.into_iter()))).collect()
}

pub struct Row<'m> {
    pub name: &'m str,
    pub file: &'m FileCoverage,
    pub figures: Figures,
}

/// The files of each folder, which is named from the deepest one that holds them all.
pub fn by_folder(map: &CoverageMap) -> BTreeMap<&str, Vec<Row<'_>>> {
    let first = map.keys().next().map_or("", String::as_str);
    let mut tops = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    let top = tops.find(|top| map.keys().all(|path| path.starts_with(top))).unwrap_or_default();
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for (path, file) in map {
        let (folder, name) = path[top.len()..].rsplit_once('/').unwrap_or(("", &path[top.len()..]));
        folders.entry(folder).or_default().push(Row { name, file, figures: Figures::of(file) });
    }
    folders
}

pub fn total<'r>(rows: impl IntoIterator<Item = &'r Row<'r>>) -> Figures {
    rows.into_iter().map(|row| row.figures).sum()
}
