//! Writes a page's states, and when each of its controls is offered.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Control, Group, MOST_STATES, Space, State, Survey, label_of};
use crate::term::*;

/// A group with more states than this is only counted.
const MOST_LISTED: usize = 32;

fn shown(value: &Option<Term>, printer: &mut Printer) -> String {
    value.as_ref().map_or("*".to_owned(), |value| printer.print(value).to_string())
}

impl Group {
    /// A state, or only where it differs from another.
    pub fn describe(&self, state: &State, base: Option<&State>, printer: &mut Printer) -> Vec<String> {
        let differing = (0..state.len()).filter(|index| base.is_none_or(|base| base[*index] != state[*index]));
        let mut parts: Vec<_> = differing
            .map(|it| format!("{} = {}", printer.print(&self.variables[it]), shown(&state[it], printer)))
            .collect();
        parts.sort();
        parts
    }
}

impl Control {
    pub fn tag(&self) -> &str {
        let tag = &self.element.args[0];
        if matches!(tag.op, Op::String | Op::View) { &tag.text } else { tag.last_name() }
    }

    pub fn describe(&self, printer: &mut Printer) -> String {
        let tag = Some(self.tag().to_owned()).filter(|it| !it.is_empty());
        let around = || self.ancestors.last().filter(|it| it.args[0].is(Op::String, "label")).and_then(label_of);
        let label = around().or_else(|| label_of(&self.element));
        let tag = tag.unwrap_or_else(|| printer.print(&self.element.args[0]).to_string());
        label.map_or(tag.clone(), |label| format!("{tag} {}", quoted(&label)))
    }
}

impl Space {
    /// The groups of all variables that the tree tests, but for those that a larger one holds.
    pub fn largest_groups(&mut self, survey: &Survey) -> Vec<Rc<Group>> {
        let together: Vec<_> = survey
            .controls
            .iter()
            .map(|it| &it.offered)
            .chain(&survey.guards)
            .map(|it| self.variables_in(it))
            .collect();
        let alone: Vec<_> = survey.tests.iter().flat_map(|test| self.variables_in(test)).map(|it| vec![it]).collect();
        let mut groups: Vec<_> =
            together.into_iter().chain(alone).filter(|it| !it.is_empty()).map(|it| self.group(it)).collect();
        groups.sort_by_key(|group| Reverse(group.variables.len()));
        let mut kept = FxHashMap::<u64, Vec<Rc<Group>>>::default();
        groups.retain(|group| {
            let holds = |outer: &Rc<Group>| group.variables.iter().all(|it| outer.variables.contains(it));
            let is_new = !kept.get(&group.variables[0].hash).is_some_and(|larger| larger.iter().any(holds));
            group
                .variables
                .iter()
                .filter(|_| is_new)
                .for_each(|it| kept.entry(it.hash).or_default().push(group.clone()));
            is_new
        });
        groups.sort_by_cached_key(|group| {
            group.variables.iter().map(|it| (it.root().text.clone(), it.hash)).collect::<Vec<_>>()
        });
        groups
    }

    pub fn describe(&mut self, survey: &Survey, groups: &[Rc<Group>], printer: &mut Printer) -> Vec<String> {
        let mut lines: Vec<_> = survey
            .controls
            .iter()
            .map(|it| format!("{}: {}", it.describe(printer), self.when(&it.offered, printer)))
            .collect();
        lines.sort();
        lines.dedup();
        for group in groups {
            let names = group.variables.iter().map(|it| printer.print(it)).collect::<Vec<_>>().join(", ");
            let mut states: Vec<_> =
                group.states.iter().map(|it| format!("  {}", group.describe(it, None, printer).join(" · "))).collect();
            states.sort();
            match states.len() {
                _ if group.is_cut => {
                    lines.push(format!("states of {names}: more than {MOST_STATES}, so the search stopped"))
                }
                count if count > MOST_LISTED => {
                    lines.push(format!(
                        "states of {names}: {count}, #{:08x}",
                        greenroom_disk::hash_bytes(states.concat().as_bytes()) >> 32
                    ));
                }
                _ => lines.extend([format!("states of {names}:")].into_iter().chain(states)),
            }
        }
        lines
    }

    /// The values that variables have wherever a condition can hold, and what else it needs.
    fn when(&mut self, condition: &Term, printer: &mut Printer) -> String {
        let group = self.group(self.variables_in(condition));
        let states: Vec<_> = group.states.iter().filter(|state| group.allows(condition, state)).collect();
        let mut parts = Vec::new();
        for (index, variable) in group.variables.iter().enumerate().filter(|_| !group.is_cut) {
            if group.states.iter().any(|any| states.iter().all(|own| own[index] != any[index])) {
                let mut values: Vec<_> = states.iter().map(|state| shown(&state[index], printer)).collect();
                values.sort();
                values.dedup();
                parts.push(format!("{} = {}", printer.print(variable), values.join(" | ")));
            }
        }
        parts.sort();
        let rest = if group.is_cut {
            condition.clone()
        } else {
            states.iter().fold(boolean(false), |any, it| or(&any, &group.rest(condition, it)))
        };
        parts.extend((rest.op == Op::If).then(|| printer.print(&rest).to_string()));
        match () {
            _ if rest.is_false() => "never".to_owned(),
            _ if !parts.is_empty() => format!("when {}", parts.join(" · ")),
            _ if states.len() < group.states.len() => format!("when {}", printer.print(condition)),
            _ => "always".to_owned(),
        }
    }
}
