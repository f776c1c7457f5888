//! Pairs the sites of a source file with those of what a transform made of it.

use std::collections::BTreeSet;

use greenroom_protocol::{BranchingKind, Point};

use super::origin::Origin;
use super::sites::{Site, Subject};

type Kind = (bool, Option<BranchingKind>);

fn kind(site: &Site) -> Kind {
    match site.subject {
        Subject::Statement => (false, None),
        Subject::Function { .. } => (true, None),
        Subject::Branch { kind, .. } => (false, Some(kind)),
    }
}

/// For each site of the source, the index of the compiled one that counts for it. What the transform added has no
/// partner, and nor has what it turned into something else, such as a default value that became a conditional.
pub fn pair(source: (&[Site], &Origin), compiled: (&[Site], &Origin)) -> Vec<Option<u32>> {
    let placed = |(site, index): (&Site, u32)| Some((kind(site), compiled.1.point(site.span.start)?, index));
    let mut free: BTreeSet<_> = compiled.0.iter().zip(0..).filter_map(placed).collect();
    let mut partners = vec![None; source.0.len()];
    for is_exact in [true, false] {
        for (site, partner) in source.0.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let (Some(start), Some(owner)) = (source.1.point(site.span.start), source.1.point(site.owner.start)) else {
                continue;
            };
            // A map may put a value at its variable, or a body at its function.
            let loose = (Point { column: 0, ..owner.min(start) }, Point { column: u32::MAX, ..start });
            let (first, last) = if is_exact { (start, start) } else { loose };
            let before = free.range((kind(site), first, 0)..(kind(site), start, 0)).next_back();
            let after = free.range((kind(site), start, 0)..=(kind(site), last, u32::MAX)).next();
            if let Some(&found) = before.or(after) {
                free.remove(&found);
                *partner = Some(found.2);
            }
        }
    }
    partners
}
