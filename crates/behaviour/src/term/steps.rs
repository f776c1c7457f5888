//! Writes a function as its paths.

use super::logic::undefined;
use super::print::Printer;
use super::{HAS_EFFECT, Op, Term};

/// Past this indentation a function stays on one line.
const DEEPEST: usize = 6;

/// What a function gives, if that is all that it does.
pub fn returned(lambda: &Term) -> Option<Term> {
    let mut is_pure = true;
    let value = lambda.args[0].map(&mut |steps| match &*steps.args {
        [] => undefined(),
        [step] if step.op == Op::Return => step.args[0].clone(),
        _ => {
            is_pure = false;
            undefined()
        }
    });
    (is_pure && value != undefined()).then_some(value)
}

impl Printer<'_> {
    /// A function's paths, one step to a line.
    pub fn paths(&mut self, lambda: &Term) -> Vec<String> {
        self.indented_paths(lambda, "")
    }

    pub(super) fn indented_paths(&mut self, lambda: &Term, outer: &str) -> Vec<String> {
        let mut paths: Vec<_> =
            lambda.args[0].cases().into_iter().map(|(guard, steps)| (self.print(&guard), guard, steps)).collect();
        paths.sort_by(|a, b| a.0.cmp(&b.0));
        let mut lines = Vec::new();
        for (test, guard, steps) in paths {
            let indent = &format!("{outer}{}", if guard.is_true() { "" } else { "  " });
            lines.extend((!guard.is_true()).then(|| format!("{outer}when {test}:")));
            match &*steps.args {
                [] => lines.push(format!("{indent}nothing")),
                steps if steps[0].op == Op::Guarded => {
                    for group in steps.chunk_by(|a, b| a.args[0] == b.args[0]) {
                        let guard = &group[0].args[0];
                        lines.extend((!guard.is_true()).then(|| format!("{indent}if {}:", self.print(guard))));
                        let indent = format!("{indent}{}", if guard.is_true() { "" } else { "  " });
                        group.iter().for_each(|step| self.step(&step.args[1], &indent, &mut lines));
                    }
                }
                steps => steps.iter().for_each(|step| self.step(step, indent, &mut lines)),
            }
        }
        lines
    }

    /// A step that hands on a function with several paths or steps has those on lines of their own.
    pub(super) fn step(&mut self, step: &Term, indent: &str, lines: &mut Vec<String>) {
        // The middleware of a route, and its handler.
        if let (Op::Do, [lambda]) = (step.op, &*step.args)
            && lambda.op == Op::Lambda
        {
            lines.push(format!("{indent}{}:", step.text));
            return lines.extend(self.indented_paths(lambda, &format!("{indent}  ")));
        }
        let mut long = Vec::<Term>::new();
        let short = step.rewrite(HAS_EFFECT, &mut |term| {
            let is_long = term.op == Op::Lambda && (term.args[0].op == Op::If || term.args[0].args.len() > 1);
            long.extend(is_long.then(|| term.clone()));
            let stand_in = is_long.then(|| super::name(&format!("{} => ⟨{}⟩", term.text, long.len())));
            stand_in.or(matches!(term.op, Op::Lambda | Op::Handler | Op::If).then(|| term.clone()))
        });
        lines.push(format!("{indent}{}", self.spell(&short).text));
        for (index, lambda) in long.iter().enumerate() {
            if indent.len() > DEEPEST {
                lines.push(format!("{indent}  ⟨{}⟩ {}", index + 1, self.print(lambda)));
                continue;
            }
            lines.push(format!("{indent}  ⟨{}⟩", index + 1));
            lines.extend(self.indented_paths(lambda, &format!("{indent}    ")));
        }
    }
}
