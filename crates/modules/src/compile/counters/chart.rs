//! Says where in the file each counter's statement, function or branch is.

use greenroom_protocol::{Branching, CoveredFunction, FileCoverage};
use oxc::ast::ast::Program;

use super::Counting;
use super::ignored::{Ignored, scan};
use super::origin::Origin;
use super::sites::{Subject, sites};
use crate::compile::Input;

pub struct Chart {
    pub sites: usize,
    /// In place of each count it has the index of the site. Absent for a file that asks to be left out.
    pub file: Option<FileCoverage>,
}

/// Takes the program as it is about to be printed: plain JavaScript, with the spans of the source.
pub fn chart(program: &Program, input: &Input, counting: &Counting) -> Chart {
    let sites = sites(program);
    let (text, comments) = match input.generated {
        Some(_) => (&counting.original, scan(&counting.original)),
        None => (&input.source, program.comments.iter().map(|comment| comment.span).collect()),
    };
    let origin = Origin::new(&input.source, input.generated.as_ref().and_then(Option::as_deref), text);
    let Some(ignored) = Ignored::of(program, &origin, text, &comments, &counting.ignored_methods) else {
        return Chart { sites: sites.len(), file: None };
    };
    let (mut file, mut branching) = (FileCoverage::default(), 0);
    for (site, index) in sites.iter().zip(0u32..) {
        if matches!(site.subject, Subject::Branch { opens: true, .. }) {
            branching = index;
        }
        let Some(loc) = origin.extent(site.span).filter(|_| !ignored.has(site)) else { continue };
        match &site.subject {
            Subject::Statement => {
                file.statement_map.insert(index, loc);
                file.s.insert(index, index.into());
            }
            Subject::Function { name, declaration } => {
                let Some(decl) = origin.extent(*declaration).filter(|_| !site.owner.is_empty()) else { continue };
                let name = name.clone().unwrap_or_else(|| format!("(anonymous_{})", file.f.len()));
                file.fn_map.insert(index, CoveredFunction { name, decl, loc, line: loc.start.line });
                file.f.insert(index, index.into());
            }
            &Subject::Branch { kind, whole, .. } => {
                let Some(whole) = origin.extent(whole) else { continue };
                let blank = || Branching { loc: whole, kind, locations: Vec::new(), line: whole.start.line };
                file.branch_map.entry(branching).or_insert_with(blank).locations.push(loc);
                file.b.entry(branching).or_default().push(index.into());
            }
        }
    }
    Chart { sites: sites.len(), file: Some(file) }
}
