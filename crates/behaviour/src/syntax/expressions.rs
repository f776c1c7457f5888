//! Lowers expressions and patterns.

use oxc::ast::ast::*;
use oxc::semantic::Scoping;
use oxc::span::GetSpan;

use super::patterns::binding;
use super::{ARROW, ASYNC, Code, GENERATOR, Kind};

pub struct Lowering<'l> {
    pub scoping: &'l Scoping,
    pub requests: Vec<Box<str>>,
}

impl Lowering<'_> {
    pub fn request(&mut self, specifier: &str) -> usize {
        self.requests.iter().position(|known| **known == *specifier).unwrap_or_else(|| {
            self.requests.push(specifier.into());
            self.requests.len() - 1
        })
    }

    pub fn optional(&mut self, expression: Option<&Expression>) -> Code {
        expression.map_or_else(Code::nothing, |expression| self.expression(expression))
    }

    pub fn expression(&mut self, expression: &Expression) -> Code {
        let expression = expression.get_inner_expression();
        let at = expression.span().start;
        let mut of = |kind, parts: &[&Expression]| Code::new(kind, at, parts.iter().map(|it| self.expression(it)));
        match expression {
            Expression::BooleanLiteral(it) => Code::leaf(Kind::Keyword, at, if it.value { "true" } else { "false" }),
            Expression::NullLiteral(_) => Code::leaf(Kind::Keyword, at, "null"),
            Expression::NumericLiteral(it) => Code::leaf(Kind::Number, at, &it.value.to_string()),
            Expression::StringLiteral(it) => Code::leaf(Kind::String, at, &it.value),
            Expression::BigIntLiteral(it) => Code::leaf(Kind::Verbatim, at, &format!("{}n", it.value)),
            Expression::RegExpLiteral(it) => Code::leaf(Kind::Verbatim, at, &it.regex.to_string()),
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::TaggedTemplateExpression(it) => {
                Code::new(Kind::Call, at, [self.expression(&it.tag), self.template(&it.quasi).with_text("tagged")])
            }
            Expression::Identifier(it) => self.reference(it),
            Expression::ThisExpression(_) => Code::new(Kind::This, at, []),
            Expression::Super(_) => Code::leaf(Kind::Global, at, "super"),
            Expression::ImportMeta(_) => Code::leaf(Kind::Global, at, "import.meta"),
            Expression::ArrayExpression(it) => {
                let item = |item: &ArrayExpressionElement| match item {
                    ArrayExpressionElement::SpreadElement(spread) => self.spread(&spread.argument),
                    item => self.optional(item.as_expression()),
                };
                Code::new(Kind::Array, at, it.elements.iter().map(item))
            }
            Expression::ObjectExpression(it) => {
                Code::new(Kind::Object, at, it.properties.iter().map(|it| self.property(it)))
            }
            Expression::FunctionExpression(it) => self.function(it),
            Expression::ArrowFunctionExpression(it) => {
                let body = match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => self.block(&body.statements),
                    body => Code::new(Kind::Return, at, [self.optional(body.as_expression())]),
                };
                let flags = ARROW | if it.r#async { ASYNC } else { 0 };
                Code::new(Kind::Function, at, [self.parameters(&it.params), body]).with_symbol(flags)
            }
            Expression::ClassExpression(it) => self.class(it),
            Expression::AssignmentExpression(it) => {
                let parts = [self.target(&it.left), self.expression(&it.right)];
                Code::new(Kind::Assign, at, parts).with_text(it.operator.as_str().trim_end_matches('='))
            }
            Expression::UpdateExpression(it) => {
                let parts = [self.simple_target(&it.argument), Code::leaf(Kind::Number, at, "1")];
                let assignment = Code::new(Kind::Assign, at, parts).with_text(&it.operator.as_str()[1..]);
                if it.prefix { assignment } else { Code::new(Kind::Postfix, at, [assignment]) }
            }
            Expression::AwaitExpression(it) => of(Kind::Await, &[&it.argument]),
            Expression::UnaryExpression(it) => of(Kind::Unary, &[&it.argument]).with_text(it.operator.as_str()),
            Expression::BinaryExpression(it) => {
                of(Kind::Binary, &[&it.left, &it.right]).with_text(it.operator.as_str())
            }
            Expression::LogicalExpression(it) => {
                of(Kind::Logical, &[&it.left, &it.right]).with_text(it.operator.as_str())
            }
            Expression::ConditionalExpression(it) => of(Kind::If, &[&it.test, &it.consequent, &it.alternate]),
            Expression::SequenceExpression(it) => of(Kind::Block, &it.expressions.iter().collect::<Vec<_>>()),
            Expression::CallExpression(it) if let Some(specifier) = it.common_js_require() => {
                Code::leaf(Kind::Import, at, "require").with_symbol(self.request(&specifier.value) as u32)
            }
            Expression::CallExpression(it) => self.call(Kind::Call, &it.callee, it.optional, &it.arguments, at),
            Expression::NewExpression(it) => self.call(Kind::New, &it.callee, false, &it.arguments, at),
            Expression::ChainExpression(it) => {
                let inner = match &it.expression {
                    ChainElement::CallExpression(it) => {
                        self.call(Kind::Call, &it.callee, it.optional, &it.arguments, at)
                    }
                    ChainElement::TSNonNullExpression(it) => self.expression(&it.expression),
                    member => self.member(member.to_member_expression()),
                };
                Code::new(Kind::Chain, at, [inner])
            }
            Expression::ImportExpression(it) => match &it.source {
                Expression::StringLiteral(specifier) => {
                    Code::new(Kind::Import, at, []).with_symbol(self.request(&specifier.value) as u32)
                }
                computed => of(Kind::Unknown, &[computed]).with_text("import"),
            },
            Expression::JSXElement(it) => self.element(it),
            Expression::JSXFragment(it) => self.fragment(it),
            Expression::YieldExpression(it) => Code::new(Kind::Unknown, at, [self.optional(it.argument.as_ref())])
                .with_text(if it.delegate { "yield*" } else { "yield" }),
            Expression::PrivateInExpression(it) => of(Kind::Unknown, &[&it.right]).with_text(&it.left.name),
            other => match other.as_member_expression() {
                Some(member) => self.member(member),
                None => Code::leaf(Kind::Unknown, at, "new.target"),
            },
        }
    }

    pub fn reference(&self, name: &IdentifierReference) -> Code {
        let symbol = name.reference_id.get().and_then(|id| self.scoping.get_reference(id).symbol_id());
        match symbol {
            Some(symbol) => Code::leaf(Kind::Local, name.span.start, &name.name).with_symbol(symbol.index() as u32),
            None if name.name == "undefined" => Code::leaf(Kind::Keyword, name.span.start, "undefined"),
            None => Code::leaf(Kind::Global, name.span.start, &name.name),
        }
    }

    pub fn spread(&mut self, value: &Expression) -> Code {
        Code::new(Kind::Spread, value.span().start, [self.expression(value)])
    }

    fn template(&mut self, template: &TemplateLiteral) -> Code {
        let mut pieces = Vec::new();
        for (index, quasi) in template.quasis.iter().enumerate() {
            let text = quasi.value.cooked.as_ref().unwrap_or(&quasi.value.raw);
            pieces.push(Code::leaf(Kind::String, quasi.span.start, text));
            pieces.extend(template.expressions.get(index).map(|it| self.expression(it)));
        }
        Code::new(Kind::Template, template.span.start, pieces)
    }

    fn link(&mut self, value: &Expression, is_optional: bool) -> Code {
        let value = self.expression(value);
        if is_optional { Code::new(Kind::Optional, value.at, [value]) } else { value }
    }

    fn call(&mut self, kind: Kind, callee: &Expression, is_optional: bool, arguments: &[Argument], at: u32) -> Code {
        let callee = self.link(callee, is_optional);
        let argument = |argument: &Argument| match argument {
            Argument::SpreadElement(spread) => self.spread(&spread.argument),
            argument => self.optional(argument.as_expression()),
        };
        Code::new(kind, at, [callee].into_iter().chain(arguments.iter().map(argument)))
    }

    pub fn member(&mut self, member: &MemberExpression) -> Code {
        let key = match member {
            MemberExpression::ComputedMemberExpression(it) => self.expression(&it.expression),
            MemberExpression::StaticMemberExpression(it) => {
                Code::leaf(Kind::String, it.property.span.start, &it.property.name)
            }
            MemberExpression::PrivateFieldExpression(it) => {
                Code::leaf(Kind::String, it.field.span.start, &format!("#{}", it.field.name))
            }
        };
        Code::new(Kind::Member, member.span().start, [self.link(member.object(), member.optional()), key])
    }

    pub fn key(&mut self, key: &PropertyKey) -> Code {
        match key {
            PropertyKey::StaticIdentifier(it) => Code::leaf(Kind::String, it.span.start, &it.name),
            PropertyKey::PrivateIdentifier(it) => Code::leaf(Kind::String, it.span.start, &format!("#{}", it.name)),
            computed => self.optional(computed.as_expression()),
        }
    }

    fn property(&mut self, property: &ObjectPropertyKind) -> Code {
        match property {
            ObjectPropertyKind::SpreadProperty(spread) => self.spread(&spread.argument),
            ObjectPropertyKind::ObjectProperty(it) => {
                let role = match it.kind {
                    PropertyKind::Init => "",
                    PropertyKind::Get => "get",
                    PropertyKind::Set => "set",
                };
                let (key, value) = (self.key(&it.key), self.expression(&it.value));
                let property =
                    if it.computed { Code::new(Kind::Property, key.at, [key, value]) } else { property_of(key, value) };
                property.with_text(role)
            }
        }
    }

    pub fn function(&mut self, function: &Function) -> Code {
        let mut body = function.body.as_ref().map_or_else(Code::nothing, |body| self.block(&body.statements));
        // TypeScript's `constructor(private base)` assigns `this.base`.
        let fields = function.params.items.iter().filter(|it| it.has_modifier());
        for name in fields.filter_map(|it| it.pattern.get_binding_identifier()).map(binding).rev() {
            let (at, key) = (name.at, Code::leaf(Kind::String, name.at, &name.text));
            let target = Code::new(Kind::Member, at, [Code::new(Kind::This, at, []), key]);
            let statement = Code::new(Kind::Unary, at, [Code::new(Kind::Assign, at, [target, name])]).with_text("void");
            body.parts = [statement].into_iter().chain(body.parts).collect();
        }
        let flags = if function.r#async { ASYNC } else { 0 } | if function.generator { GENERATOR } else { 0 };
        Code::new(Kind::Function, function.span.start, [self.parameters(&function.params), body])
            .with_symbol(flags)
            .with_text(function.id.as_ref().map_or("", |id| &id.name))
    }

    pub fn class(&mut self, class: &Class) -> Code {
        let parent = self.optional(class.heritage.as_ref().map(|heritage| &heritage.expression));
        let member = |element: &ClassElement| match element {
            ClassElement::MethodDefinition(it) if it.value.body.is_some() => {
                let role = match it.kind {
                    _ if it.r#static => "static",
                    MethodDefinitionKind::Get => "get",
                    MethodDefinitionKind::Set => "set",
                    _ => "",
                };
                Some(property_of(self.key(&it.key), self.function(&it.value)).with_text(role))
            }
            ClassElement::PropertyDefinition(it) if !it.declare => {
                let role = if it.r#static { "static" } else { "" };
                Some(property_of(self.key(&it.key), self.optional(it.value.as_ref())).with_text(role))
            }
            ClassElement::AccessorProperty(it) => {
                Some(property_of(self.key(&it.key), self.optional(it.value.as_ref())))
            }
            ClassElement::StaticBlock(it) => {
                Some(property_of(Code::nothing(), self.block(&it.body)).with_text("static"))
            }
            _ => None,
        };
        Code::new(Kind::Class, class.span.start, [parent].into_iter().chain(class.body.body.iter().filter_map(member)))
    }
}

/// A function that has no name of its own takes that of its key.
pub fn property_of(key: Code, value: Code) -> Code {
    let value = if key.kind == Kind::String { named(value, &key.text) } else { value };
    Code::new(Kind::Property, key.at, [key, value])
}

/// Names a function, even one inside a wrapper such as `useCallback`.
pub fn named(mut value: Code, name: &str) -> Code {
    let is_wrapper = value.kind == Kind::Call && value.parts.get(1).is_some_and(|it| it.kind == Kind::Function);
    let function = if is_wrapper { &mut value.parts[1] } else { &mut value };
    if function.kind == Kind::Function && function.text.is_empty() {
        function.text = name.into();
    }
    value
}
