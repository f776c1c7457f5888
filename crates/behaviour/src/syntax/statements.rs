//! Lowers statements and declarations.

use oxc::ast::ast::*;
use oxc::span::GetSpan;

use super::expressions::{Lowering, named, property_of};
use super::patterns::binding;
use super::{Code, Kind};

pub fn declare(pattern: Code, value: Code) -> Code {
    let value = if pattern.kind == Kind::Local { named(value, &pattern.text) } else { value };
    Code::new(Kind::Declare, pattern.at, [pattern, value])
}

impl Lowering<'_> {
    pub fn block(&mut self, statements: &[Statement]) -> Code {
        let is_hoisted = |statement: &&Statement| matches!(statement, Statement::FunctionDeclaration(_));
        let mut lowered = Vec::with_capacity(statements.len());
        for statement in statements.iter().filter(is_hoisted).chain(statements.iter().filter(|it| !is_hoisted(it))) {
            match statement.as_declaration() {
                Some(declaration) => lowered.extend(self.declaration(declaration)),
                None => lowered.push(self.statement(statement)),
            }
        }
        Code::new(Kind::Block, statements.first().map_or(0, |first| first.span().start), lowered)
    }

    pub fn declaration(&mut self, declaration: &Declaration) -> Vec<Code> {
        let one =
            |id: &Option<BindingIdentifier>, value| Vec::from_iter(id.as_ref().map(|id| declare(binding(id), value)));
        match declaration {
            _ if declaration.declare() => Vec::new(),
            Declaration::VariableDeclaration(it) => self.variables(it),
            Declaration::FunctionDeclaration(it) if it.body.is_some() => one(&it.id, self.function(it)),
            Declaration::ClassDeclaration(it) => one(&it.id, self.class(it)),
            Declaration::TSEnumDeclaration(it) => vec![declare(binding(&it.id), self.enumeration(it))],
            Declaration::TSNamespaceDeclaration(it) => {
                let TSNamespaceDeclarationBody::TSModuleBlock(block) = &it.body else { return Vec::new() };
                let body = Code::new(Kind::Unknown, it.span.start, [self.block(&block.body)]);
                let has_values = body.any(&mut |code| code.kind == Kind::Declare);
                Vec::from_iter(has_values.then(|| declare(binding(&it.id), body.with_text("namespace"))))
            }
            _ => Vec::new(),
        }
    }

    fn variables(&mut self, declaration: &VariableDeclaration) -> Vec<Code> {
        let variable = |it: &VariableDeclarator| declare(self.pattern(&it.id), self.optional(it.init.as_ref()));
        declaration.declarations.iter().map(variable).collect()
    }

    fn enumeration(&mut self, declaration: &TSEnumDeclaration) -> Code {
        let at = declaration.span.start;
        let mut next = 0.0;
        let member = |member: &TSEnumMember| {
            let counted = || Code::leaf(Kind::Number, at, &next.to_string());
            let value = member.initializer.as_ref().map_or_else(counted, |it| self.expression(it));
            next = value.text.parse::<f64>().unwrap_or(next) + 1.0;
            property_of(Code::leaf(Kind::String, at, &member.id.static_name()), value)
        };
        Code::new(Kind::Object, at, declaration.body.members.iter().map(member))
    }

    fn for_each(&mut self, left: &ForStatementLeft, list: &Expression, body: &Statement, at: u32) -> Code {
        let pattern = match left {
            ForStatementLeft::VariableDeclaration(it) => {
                it.declarations.first().map_or_else(Code::nothing, |it| self.pattern(&it.id))
            }
            target => self.target(target.to_assignment_target()),
        };
        Code::new(Kind::ForEach, at, [pattern, self.expression(list), self.statement(body)])
    }

    pub fn statement(&mut self, statement: &Statement) -> Code {
        let at = statement.span().start;
        let jump =
            |kind, label: &Option<LabelIdentifier>| Code::leaf(kind, at, label.as_ref().map_or("", |it| &it.name));
        match statement {
            Statement::BlockStatement(it) => self.block(&it.body),
            Statement::ExpressionStatement(it) => {
                Code::new(Kind::Unary, at, [self.expression(&it.expression)]).with_text("void")
            }
            Statement::ReturnStatement(it) => Code::new(Kind::Return, at, [self.optional(it.argument.as_ref())]),
            Statement::ThrowStatement(it) => Code::new(Kind::Throw, at, [self.expression(&it.argument)]),
            Statement::BreakStatement(it) => jump(Kind::Break, &it.label),
            Statement::ContinueStatement(it) => jump(Kind::Continue, &it.label),
            Statement::LabeledStatement(it) => {
                Code::new(Kind::Labelled, at, [self.statement(&it.body)]).with_text(&it.label.name)
            }
            Statement::IfStatement(it) => {
                let otherwise = it.alternate.as_ref().map_or_else(Code::nothing, |it| self.statement(it));
                Code::new(Kind::If, at, [self.expression(&it.test), self.statement(&it.consequent), otherwise])
            }
            Statement::WhileStatement(it) => {
                Code::new(Kind::Loop, at, [self.expression(&it.test), Code::nothing(), self.statement(&it.body)])
            }
            Statement::DoWhileStatement(it) => {
                let parts = [self.expression(&it.test), Code::nothing(), self.statement(&it.body)];
                Code::new(Kind::Loop, at, parts).with_text("do")
            }
            Statement::ForStatement(it) => {
                let mut lowered = match &it.init {
                    Some(ForStatementInit::VariableDeclaration(variables)) => self.variables(variables),
                    init => vec![self.optional(init.as_ref().and_then(|it| it.as_expression()))],
                };
                let test = it.test.as_ref().map_or(Code::leaf(Kind::Keyword, at, "true"), |it| self.expression(it));
                let parts = [test, self.optional(it.update.as_ref()), self.statement(&it.body)];
                lowered.push(Code::new(Kind::Loop, at, parts));
                Code::new(Kind::Block, at, lowered)
            }
            Statement::ForInStatement(it) => self.for_each(&it.left, &it.right, &it.body, at).with_text("keys"),
            Statement::ForOfStatement(it) => {
                self.for_each(&it.left, &it.right, &it.body, at).with_text(if it.r#await { "await" } else { "" })
            }
            Statement::SwitchStatement(it) => {
                let subject = self.expression(&it.discriminant);
                let case = |case: &SwitchCase| {
                    Code::new(Kind::Case, at, [self.optional(case.test.as_ref()), self.block(&case.consequent)])
                };
                Code::new(Kind::Switch, at, [subject].into_iter().chain(it.cases.iter().map(case)))
            }
            Statement::TryStatement(it) => {
                let parameter = it.handler.as_ref().and_then(|handler| handler.param.as_ref());
                let parts = [
                    self.block(&it.block.body),
                    parameter.map_or_else(Code::nothing, |it| self.pattern(&it.pattern)),
                    it.handler.as_ref().map_or_else(Code::nothing, |it| self.block(&it.body.body)),
                    it.finalizer.as_ref().map_or_else(Code::nothing, |it| self.block(&it.body)),
                ];
                Code::new(Kind::Try, at, parts)
            }
            Statement::WithStatement(it) => {
                Code::new(Kind::Unknown, at, [self.expression(&it.object), self.statement(&it.body)]).with_text("with")
            }
            Statement::ExportDeclaration(it) => Code::new(Kind::Block, at, self.declaration(&it.declaration)),
            other => Code::new(Kind::Block, at, other.as_declaration().map_or(Vec::new(), |it| self.declaration(it))),
        }
    }
}
