//! lcov's tracefile, which services and editors read.

use std::collections::BTreeSet;
use std::path::Path;

use greenroom_protocol::{CoverageMap, Measure};

use crate::figures::{Figures, lines};
use crate::text::printable;

pub fn render(map: &CoverageMap, root: &Path) -> String {
    let mut out = Vec::new();
    for (path, file) in map {
        let figures = Figures::of(file);
        let totals = |prefix: &str, measure| {
            format!("{prefix}F:{}\n{prefix}H:{}", figures.get(measure).total, figures.get(measure).covered)
        };
        // The format knows a function only by its name, which two methods may share.
        let mut taken = BTreeSet::new();
        let functions = file.fn_map.iter().zip(file.f.values()).map(|((id, function), count)| {
            let name = printable(&function.name).replace(',', "_");
            (function.decl.start.line, if taken.insert(name.clone()) { name } else { format!("{name}_{id}") }, count)
        });
        let functions: Vec<_> = functions.collect();
        out.push(format!("TN:\nSF:{}", printable(&crate::relative(path, root))));
        out.extend(functions.iter().map(|(line, name, _)| format!("FN:{line},{name}")));
        out.push(totals("FN", Measure::Functions));
        out.extend(functions.iter().map(|(_, name, count)| format!("FNDA:{count},{name}")));
        out.extend(lines(file).iter().map(|(line, count)| format!("DA:{line},{count}")));
        out.push(totals("L", Measure::Lines));
        for ((id, branching), counts) in file.branch_map.iter().zip(file.b.values()) {
            out.extend(
                counts.iter().enumerate().map(|(arm, count)| format!("BRDA:{},{id},{arm},{count}", branching.line)),
            );
        }
        out.push(totals("BR", Measure::Branches));
        out.push("end_of_record".to_owned());
    }
    out.into_iter().map(|line| line + "\n").collect()
}
