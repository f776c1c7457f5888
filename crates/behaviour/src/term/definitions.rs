//! Gives names to an entry's long terms, and defines them below it.

use super::print::{Printer, TIGHT, Text, is_identifier};
use super::{Op, Term};

/// How long a term may be where it is tested, or its members are read.
const LONGEST_OPERAND: usize = 48;
const MOST_DEFINITIONS: usize = 80;

impl Printer<'_> {
    /// The lines of one entry, and below them the definitions of the names in them.
    pub fn entry(&mut self, write: impl Fn(&mut Self) -> Vec<String>) -> Vec<String> {
        self.done.clear();
        self.definitions = Some(Vec::new());
        let mut lines = write(self);
        if self.definitions.as_ref().is_some_and(|all| !all.is_empty()) {
            // A term may have been written in full before it got its name.
            self.done.clear();
            lines = write(self);
            let mut defined = Vec::new();
            while let Some((term, name)) = self.definitions.as_ref().and_then(|all| all.get(defined.len())).cloned() {
                defined.push((name, self.spell(&term).text));
            }
            let mut used = Vec::new();
            let mut text = lines.join("\n");
            while let Some(index) = defined.iter().position(|(name, _)| text.contains(name)) {
                let (name, definition) = defined.remove(index);
                text.extend(["\n", &definition]);
                used.push(format!("  {name} = {definition}"));
            }
            used.sort();
            lines.extend((!used.is_empty()).then(|| "where".to_owned()).into_iter().chain(used));
        }
        self.done.clear();
        self.definitions = None;
        lines
    }

    pub(super) fn define(&mut self, term: &Term) -> Option<Text> {
        let all = self.definitions.as_mut().filter(|all| all.len() < MOST_DEFINITIONS)?;
        let base = match term.op {
            Op::Call | Op::New if term.args[0].op != Op::Fact => term.callee_name(),
            Op::Member => term.last_name(),
            Op::Form => &term.text,
            Op::Object => "object",
            Op::Array => "list",
            Op::Concat => "text",
            Op::Lambda | Op::Per => "function",
            Op::Element => "element",
            _ => "",
        };
        let base = format!("@{}", Some(base).filter(|it| is_identifier(it)).unwrap_or("value"));
        let count =
            all.iter().filter(|(_, name)| name.trim_end_matches(|it: char| it.is_ascii_digit()) == base).count();
        let mut numbered = (count + 1..).map(|count| if count == 1 { base.clone() } else { format!("{base}{count}") });
        let name = numbered.find(|name| all.iter().all(|(_, taken)| taken != name))?;
        all.push((term.clone(), name.clone()));
        self.done.insert(term.hash, Text::new(name, TIGHT));
        self.done.get(&term.hash).cloned()
    }

    pub(super) fn operand(&mut self, term: &Term) -> Text {
        let text = self.text(term);
        let is_long = text.text.len() > LONGEST_OPERAND
            && !term.args.is_empty()
            && !term.is_condition
            && !matches!(term.op, Op::Member | Op::Binary)
            && !term.is(Op::Form, "fails");
        is_long.then(|| self.define(term)).flatten().unwrap_or(text)
    }
}
