//! Says where in the file each counter's statement, function or branch is.

use greenroom_protocol::{Branching, CoveredFunction, FileCoverage};
use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::parser::Parser;

use super::ignored::{Ignored, scan};
use super::origin::Origin;
use super::pairing::pair;
use super::sites::{Site, Subject, sites};
use super::{Additions, Counting};
use crate::compile::Input;
use crate::compile::lower::source_type;
use crate::is_script;

pub struct Chart {
    pub sites: usize,
    /// In place of each count it has the index of the site. Absent for a file that asks to be left out.
    pub file: Option<FileCoverage>,
}

/// Takes the program as it is about to be printed: plain JavaScript, with the spans of the source.
pub fn chart(program: &Program, input: &Input, counting: &Counting) -> Chart {
    let compiled = sites(program);
    let map = input.generated.as_ref().and_then(Option::as_deref);
    let origin = Origin::new(&input.source, map, counting);
    let allocator = Allocator::default();
    let source = (counting.additions == Additions::None && map.is_some() && is_script(input.path()))
        .then(|| Parser::new(&allocator, &counting.original, source_type(input.path())).parse())
        .filter(|parsed| !parsed.diagnostics.has_errors());
    let comments = |program: &Program| program.comments.iter().map(|comment| comment.span).collect::<Vec<_>>();
    let (text, methods) = (counting.original.as_str(), &counting.ignored_methods);
    let file = if let Some(source) = &source {
        let (own, plain) = (sites(&source.program), Origin::new(text, None, counting));
        let partners = pair((&own, &plain), (&compiled, &origin));
        let ignored = Ignored::of(&source.program, &plain, text, &comments(&source.program), methods);
        ignored.map(|ignored| place(own.iter().zip(partners), &plain, &ignored))
    } else {
        let ignored = match input.generated {
            Some(_) => Ignored::of(program, &origin, text, &scan(text), methods),
            None => Ignored::of(program, &origin, &input.source, &comments(program), methods),
        };
        ignored.map(|ignored| place(compiled.iter().zip((0..).map(Some)), &origin, &ignored))
    };
    Chart { sites: compiled.len(), file }
}

/// Each site comes with the index of the one whose counter it takes.
fn place<'s>(sites: impl Iterator<Item = (&'s Site, Option<u32>)>, origin: &Origin, ignored: &Ignored) -> FileCoverage {
    let (mut file, mut branching) = (FileCoverage::default(), 0);
    for ((site, counter), index) in sites.zip(0u32..) {
        if matches!(site.subject, Subject::Branch { opens: true, .. }) {
            branching = index;
        }
        let Some((loc, counter)) = origin.extent(site.span).zip(counter).filter(|_| !ignored.has(site)) else {
            continue;
        };
        match &site.subject {
            Subject::Statement => {
                file.statement_map.insert(index, loc);
                file.s.insert(index, counter.into());
            }
            Subject::Function { name, declaration } => {
                let Some(decl) = origin.extent(*declaration).filter(|_| !site.owner.is_empty()) else { continue };
                let name = name.clone().unwrap_or_else(|| format!("(anonymous_{})", file.f.len()));
                file.fn_map.insert(index, CoveredFunction { name, decl, loc, line: loc.start.line });
                file.f.insert(index, counter.into());
            }
            Subject::Branch { whole, .. } if whole.is_empty() => {}
            &Subject::Branch { kind, whole, .. } => {
                let whole = origin.extent(whole).unwrap_or(loc);
                let blank = || Branching { loc: whole, kind, locations: Vec::new(), line: whole.start.line };
                file.branch_map.entry(branching).or_insert_with(blank).locations.push(loc);
                file.b.entry(branching).or_default().push(counter.into());
            }
        }
    }
    file
}
