//! Finds what Istanbul counts in a program, and where the counter of each can stand.

use oxc::ast::AstKind;
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashSet;

use greenroom_protocol::BranchingKind;

pub struct Site {
    pub subject: Subject,
    /// What a report shows.
    pub span: Span,
    /// The code that it stands or falls with, when a comment leaves some out.
    pub owner: Span,
    pub slot: Slot,
    /// Whether it lies outside every function, so that importing the module reaches it.
    pub is_eager: bool,
}

pub enum Subject {
    Statement,
    Function {
        name: Option<String>,
        declaration: Span,
    },
    /// The branches of one branching follow each other, and the first has `opens` set.
    Branch {
        kind: BranchingKind,
        whole: Span,
        opens: bool,
    },
}

#[derive(Clone)]
pub enum Slot {
    /// Before a statement of a list.
    Listed(u32),
    /// Before a statement that is the whole body of another.
    Lone(u32),
    /// Before an expression, where an assignment could stand.
    Value(u32),
    /// Around a function or class that takes its name from where it stands.
    Named(Span, String),
    Operand(u32, LogicalOperator),
    /// After an `if` that has no `else`.
    Else(u32),
}

/// Their number and order are the same for a tree, and for that tree printed and parsed again.
pub fn sites(program: &Program) -> Vec<Site> {
    let mut finder = Finder { sites: Vec::new(), slot: Slot::Listed(0), claimed: FxHashSet::default(), depth: 0 };
    finder.visit_program(program);
    finder.sites
}

struct Finder {
    sites: Vec<Site>,
    /// The place before the latest statement, with its labels and its `export`.
    slot: Slot,
    /// The addresses of nodes that were counted with their parent.
    claimed: FxHashSet<usize>,
    /// How many functions and fields of instances are open.
    depth: u32,
}

fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

fn value_slot(value: &Expression, name: Option<&str>) -> Slot {
    match name.filter(|_| value.is_anonymous_function_definition()) {
        Some(name) => Slot::Named(value.span(), name.to_owned()),
        None => Slot::Value(value.span().start),
    }
}

fn name_of<'a>(pattern: &BindingPattern<'a>) -> Option<&'a str> {
    pattern.get_identifier_name().map(|name| name.as_str())
}

fn body_slot(body: &FunctionBody) -> Slot {
    Slot::Listed(body.directives.last().map_or(body.span.start + 1, |directive| directive.span.end))
}

fn is_deferred(node: AstKind) -> bool {
    matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_))
        || matches!(node, AstKind::PropertyDefinition(field) if !field.r#static)
}

impl Finder {
    fn add(&mut self, subject: Subject, span: Span, owner: Span, slot: Slot) {
        let is_eager = self.depth == 0 && !matches!(subject, Subject::Function { .. });
        self.sites.push(Site { subject, span, owner, slot, is_eager });
    }

    fn statement(&mut self, span: Span) {
        self.add(Subject::Statement, span, span, self.slot.clone());
    }

    fn branching(&mut self, kind: BranchingKind, whole: Span, branches: impl IntoIterator<Item = (Span, Span, Slot)>) {
        for (index, (span, owner, slot)) in branches.into_iter().enumerate() {
            self.add(Subject::Branch { kind, whole, opens: index == 0 }, span, owner, slot);
        }
    }

    fn default_value(&mut self, whole: Span, name: Option<&str>, value: &Expression) {
        self.branching(BranchingKind::DefaultArg, whole, [(value.span(), whole, value_slot(value, name))]);
    }

    /// A method's `whole` starts at its key.
    fn function(&mut self, function: &Function, whole: Span, key: Option<&PropertyKey>) {
        let Some(body) = function.body.as_ref().filter(|_| self.claimed.insert(address(function))) else { return };
        let name = function.name().map(|name| name.to_string()).or_else(|| Some(key?.name()?.into_owned()));
        let declaration = function.id.as_ref().map_or(Span::sized(whole.start, 1), |id| id.span);
        self.add(Subject::Function { name, declaration }, body.span, whole, body_slot(body));
    }

    fn arrow(&mut self, arrow: &ArrowFunctionExpression) {
        let subject = Subject::Function { name: None, declaration: Span::sized(arrow.span.start, 1) };
        let body = arrow.body.span();
        if let ArrowFunctionBody::FunctionBody(block) = &arrow.body {
            return self.add(subject, body, arrow.span, body_slot(block));
        }
        self.add(subject, body, arrow.span, Slot::Value(body.start));
        self.add(Subject::Statement, body, body, Slot::Value(body.start));
    }

    fn operands(&mut self, logical: &LogicalExpression, found: &mut Vec<(Span, Span, Slot)>) {
        self.claimed.insert(address(logical));
        for operand in [&logical.left, &logical.right] {
            match (operand.without_parentheses(), operand.span()) {
                (Expression::LogicalExpression(inner), _) => self.operands(inner, found),
                (_, span) => found.push((span, span, Slot::Operand(span.start, logical.operator))),
            }
        }
    }

    /// The first is counted before its statement, since V8 quotes a value's text in some of its errors.
    fn variables(&mut self, variables: &VariableDeclaration) {
        for (index, variable) in variables.declarations.iter().enumerate() {
            let Some(value) = &variable.init else { continue };
            let slot = if index == 0 { self.slot.clone() } else { value_slot(value, name_of(&variable.id)) };
            self.add(Subject::Statement, value.span(), variable.span, slot);
        }
    }

    fn visit_placed<'a>(&mut self, statement: &Statement<'a>, slot: Slot) {
        self.slot = slot;
        walk::walk_statement(self, statement);
    }
}

impl<'a> Visit<'a> for Finder {
    fn visit_statements(&mut self, statements: &oxc::allocator::Vec<'a, Statement<'a>>) {
        statements.iter().for_each(|statement| self.visit_placed(statement, Slot::Listed(statement.span().start)));
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.visit_placed(statement, Slot::Lone(statement.span().start));
    }

    /// Nothing may come between a label and its loop.
    fn visit_labeled_statement(&mut self, labeled: &LabeledStatement<'a>) {
        self.statement(labeled.span);
        walk::walk_statement(self, &labeled.body);
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        self.depth += u32::from(is_deferred(node));
        match node {
            AstKind::ExpressionStatement(_)
            | AstKind::BreakStatement(_)
            | AstKind::ContinueStatement(_)
            | AstKind::DebuggerStatement(_)
            | AstKind::ReturnStatement(_)
            | AstKind::ThrowStatement(_)
            | AstKind::TryStatement(_)
            | AstKind::ForStatement(_)
            | AstKind::ForInStatement(_)
            | AstKind::ForOfStatement(_)
            | AstKind::WhileStatement(_)
            | AstKind::DoWhileStatement(_)
            | AstKind::WithStatement(_) => self.statement(node.span()),
            AstKind::VariableDeclaration(variables) => self.variables(variables),
            AstKind::PropertyDefinition(field @ PropertyDefinition { value: Some(value), .. }) => {
                let sigil = if field.key.is_private_identifier() { "#" } else { "" };
                let name = field.key.name().map(|name| format!("{sigil}{name}"));
                self.add(Subject::Statement, value.span(), field.span, value_slot(value, name.as_deref()));
            }
            AstKind::IfStatement(IfStatement { span, consequent, alternate, .. }) => {
                self.statement(*span);
                let otherwise = match alternate.as_ref().map(GetSpan::span) {
                    Some(written) => (written, written, Slot::Lone(written.start)),
                    None => (*span, *span, Slot::Else(span.end)),
                };
                let then = (*span, consequent.span(), Slot::Lone(consequent.span().start));
                self.branching(BranchingKind::If, *span, [then, otherwise]);
            }
            AstKind::SwitchStatement(switch) => {
                self.statement(switch.span);
                let case = |case: &SwitchCase| {
                    let start = case.consequent.first().map_or(case.span.end, |first| first.span().start);
                    (case.span, case.span, Slot::Listed(start))
                };
                self.branching(BranchingKind::Switch, switch.span, switch.cases.iter().map(case));
            }
            AstKind::ConditionalExpression(choice) => {
                let spans = [choice.consequent.span(), choice.alternate.span()];
                self.branching(BranchingKind::CondExpr, choice.span, spans.map(|it| (it, it, Slot::Value(it.start))));
            }
            AstKind::LogicalExpression(logical) if !self.claimed.contains(&address(logical)) => {
                let mut operands = Vec::new();
                self.operands(logical, &mut operands);
                self.branching(BranchingKind::BinaryExpr, logical.span, operands);
            }
            AstKind::AssignmentPattern(it) => self.default_value(it.span, name_of(&it.left), &it.right),
            AstKind::FormalParameter(FormalParameter { span, pattern, initializer: Some(value), .. }) => {
                // What `name?` is given has the parameter's own span, and is not in the source.
                self.default_value(
                    if value.span() == *span { Span::default() } else { *span },
                    name_of(pattern),
                    value,
                );
            }
            AstKind::AssignmentTargetWithDefault(it) => {
                let name =
                    if let AssignmentTarget::AssignmentTargetIdentifier(id) = &it.binding { Some(id) } else { None };
                self.default_value(it.span, name.map(|id| id.name.as_str()), &it.init);
            }
            AstKind::AssignmentTargetPropertyIdentifier(
                it @ AssignmentTargetPropertyIdentifier { init: Some(value), .. },
            ) => {
                self.default_value(it.span, Some(it.binding.name.as_str()), value);
            }
            AstKind::MethodDefinition(method) => self.function(&method.value, method.span, Some(&method.key)),
            AstKind::ObjectProperty(property @ ObjectProperty { value: Expression::FunctionExpression(value), .. })
                if property.method || property.kind != PropertyKind::Init =>
            {
                self.function(value, property.span, Some(&property.key));
            }
            AstKind::Function(function) => self.function(function, function.span, None),
            AstKind::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        self.depth -= u32::from(is_deferred(node));
    }
}
