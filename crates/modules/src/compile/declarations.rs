//! Where a file's tests and suites are written. It is read from the text, so it serves an editor's unsaved buffer.

use oxc::allocator::Allocator;
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::parser::Parser;
use oxc::span::GetSpan;

use super::lower::source_type;
use crate::text::extension;

const DECLARERS: [&str; 11] =
    ["test", "it", "law", "describe", "suite", "fit", "xit", "xtest", "fdescribe", "xdescribe", "bench"];

/// The fixed parts of a title. Any text may stand between them.
type Title = Vec<String>;

#[derive(Clone, Debug)]
pub struct Declaration {
    /// Those of the declarations around it, and then its own.
    titles: Vec<Title>,
    /// Counted from 1.
    pub line: u32,
}

impl Declaration {
    pub fn is_titled(&self, title: &str) -> bool {
        self.titles.last().is_some_and(|own| matches(own, title))
    }

    /// Whether it declares the test with these titles, or something that the test is inside.
    pub fn encloses(&self, titles: &[&str]) -> bool {
        titles.len() >= self.titles.len() && self.titles.iter().zip(titles).all(|(own, title)| matches(own, title))
    }

    /// Whether it declares the test, perhaps from a function that is called inside other suites.
    pub fn declares(&self, titles: &[&str]) -> bool {
        titles.len().checked_sub(self.titles.len()).is_some_and(|outer| self.encloses(&titles[outer..]))
    }
}

/// The line of the declaration that fits the test best: the one with the most of its titles written out.
pub fn line_of(declarations: &[Declaration], titles: &[&str]) -> Option<u32> {
    let written = |it: &&Declaration| std::cmp::Reverse(it.titles.iter().flatten().map(String::len).sum::<usize>());
    declarations.iter().filter(|it| it.declares(titles)).min_by_key(written).map(|it| it.line)
}

fn matches(parts: &[String], title: &str) -> bool {
    let [first, middle @ .., last] = parts else { return parts == [title] };
    let between = title.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.iter().fold(between, |rest, part| Some(rest?.split_once(part)?.1)).is_some()
}

pub fn declarations(path: &str, text: &str) -> Vec<Declaration> {
    let allocator = Allocator::default();
    let parser = Parser::new(&allocator, text, source_type(path));
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset as u32).collect();
    let mut finder = Finder { line_ends, is_suite: extension(path) == "json", around: Vec::new(), found: Vec::new() };
    match finder.is_suite {
        true => parser.parse_expression().iter().for_each(|suite| finder.visit_expression(suite)),
        false => finder.visit_program(&parser.parse().program),
    }
    finder.found
}

struct Finder {
    line_ends: Vec<u32>,
    /// Whether the file is a JSON suite, whose cases are the objects that have steps.
    is_suite: bool,
    around: Vec<Title>,
    found: Vec<Declaration>,
}

impl Finder {
    fn add(&mut self, title: Title, offset: u32) {
        let line = self.line_ends.partition_point(|end| *end < offset) as u32 + 1;
        self.found.push(Declaration { titles: [&self.around[..], &[title]].concat(), line });
    }
}

/// For `test.skip.each(rows)`, the name `test`, and whether the title is a format.
fn declarer<'a>(callee: &Expression<'a>) -> Option<(&'a str, bool)> {
    match callee {
        Expression::Identifier(name) => Some((name.name.as_str(), false)),
        Expression::StaticMemberExpression(member) => declarer(&member.object)
            .map(|(name, formats)| (name, formats || matches!(member.property.name.as_str(), "each" | "for"))),
        Expression::CallExpression(call) => declarer(&call.callee),
        Expression::TaggedTemplateExpression(table) => declarer(&table.tag),
        _ => None,
    }
}

fn title_of(argument: &Argument, is_format: bool) -> Option<Title> {
    let parts: Vec<&str> = match argument {
        Argument::StringLiteral(text) => vec![text.value.as_str()],
        Argument::TemplateLiteral(text) => {
            text.quasis.iter().filter_map(|it| Some(it.value.cooked?.as_str())).collect()
        }
        _ => return None,
    };
    Some(
        parts
            .into_iter()
            .flat_map(|part| if is_format { around_placeholders(part) } else { vec![part.to_owned()] })
            .collect(),
    )
}

/// Splits `"adds %i to $item.name"` at each place that a row fills in.
fn around_placeholders(format: &str) -> Title {
    let (mut parts, mut characters) = (vec![String::new()], format.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '%' => _ = characters.next(),
            '$' => while characters.next_if(|next| next.is_alphanumeric() || "_.#".contains(*next)).is_some() {},
            _ => {
                parts.last_mut().into_iter().for_each(|part| part.push(character));
                continue;
            }
        }
        parts.push(String::new());
    }
    parts
}

impl<'a> Visit<'a> for Finder {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let declarer = declarer(&call.callee).filter(|(name, _)| DECLARERS.contains(name));
        let Some(title) = declarer.and_then(|(_, is_format)| title_of(call.arguments.first()?, is_format)) else {
            return walk::walk_call_expression(self, call);
        };
        self.add(title.clone(), call.span.start);
        self.around.push(title);
        self.visit_arguments(&call.arguments);
        self.around.pop();
    }

    /// In a file of function tests, each export is one.
    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        let names = match &export.declaration {
            oxc::ast::ast::Declaration::VariableDeclaration(it) => {
                it.declarations.iter().filter_map(|it| it.id.get_binding_identifier()).collect()
            }
            other => Vec::from_iter(other.id()),
        };
        names.into_iter().for_each(|id| self.add(vec![id.name.to_string()], id.span.start));
        walk::walk_export_declaration(self, export);
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        let field = |name| {
            object.properties.iter().filter_map(|it| it.as_property()).find(|it| it.key.is_specific_static_name(name))
        };
        if self.is_suite
            && field("steps").is_some()
            && let Some(Expression::StringLiteral(name)) = field("name").map(|it| &it.value)
        {
            return self.add(vec![name.value.to_string()], name.span().start);
        }
        walk::walk_object_expression(self, object);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_is_found_by_its_titles_however_they_are_written() {
        let text = "describe('cart', () => {\n it.skip.each([1])('adds %i to $a.b now', f);\n test(`has ${n}`, f);\n});\nexport function alone() {}";
        let line = |titles: &[&str]| super::line_of(&super::declarations("a.ts", text), titles);
        assert_eq!(line(&["cart", "adds 1 to 'x' now"]), Some(2));
        assert_eq!(line(&["outer", "cart", "has 3"]), Some(3));
        assert_eq!(line(&["alone"]), Some(5));
        assert_eq!([line(&["cart", "adds 1"]), line(&["shop", "has 3"])], [None, None]);
    }
}
