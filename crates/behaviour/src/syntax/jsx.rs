//! Lowers JSX.

use oxc::ast::ast::*;
use oxc::syntax::xml_entities::XML_ENTITIES;

use super::expressions::Lowering;
use super::{Code, Kind};

impl Lowering<'_> {
    pub fn fragment(&mut self, fragment: &JSXFragment) -> Code {
        Code::new(Kind::Array, fragment.span.start, self.children(&fragment.children))
    }

    pub fn element(&mut self, element: &JSXElement) -> Code {
        let (at, opening) = (element.span.start, &element.opening_element);
        let tag = match &opening.name {
            JSXElementName::IdentifierReference(name) => self.reference(name),
            JSXElementName::MemberExpression(member) => self.tag_member(member),
            JSXElementName::ThisExpression(_) => Code::new(Kind::This, at, []),
            name => Code::leaf(Kind::String, at, &name.to_string()),
        };
        let props = Code::new(Kind::Object, at, opening.attributes.iter().map(|it| self.attribute(it)));
        Code::new(Kind::Element, at, [tag, props].into_iter().chain(self.children(&element.children)))
    }

    fn tag_member(&mut self, member: &JSXMemberExpression) -> Code {
        let at = member.span.start;
        let object = match &member.object {
            JSXMemberExpressionObject::IdentifierReference(name) => self.reference(name),
            JSXMemberExpressionObject::MemberExpression(inner) => self.tag_member(inner),
            JSXMemberExpressionObject::ThisExpression(_) => Code::new(Kind::This, at, []),
        };
        Code::new(Kind::Member, at, [object, Code::leaf(Kind::String, at, &member.property.name)])
    }

    fn attribute(&mut self, attribute: &JSXAttributeItem) -> Code {
        let attribute = match attribute {
            JSXAttributeItem::SpreadAttribute(spread) => return self.spread(&spread.argument),
            JSXAttributeItem::Attribute(attribute) => attribute,
        };
        let at = attribute.span.start;
        let name = match &attribute.name {
            JSXAttributeName::Identifier(name) => name.name.to_string(),
            JSXAttributeName::NamespacedName(name) => name.to_string(),
        };
        let value = match &attribute.value {
            None => Code::leaf(Kind::Keyword, at, "true"),
            Some(JSXAttributeValue::StringLiteral(text)) => Code::leaf(Kind::String, at, &decoded(&text.value)),
            Some(JSXAttributeValue::ExpressionContainer(it)) => self.optional(it.expression.as_expression()),
            Some(JSXAttributeValue::Element(it)) => self.element(it),
            Some(JSXAttributeValue::Fragment(it)) => self.fragment(it),
        };
        Code::new(Kind::Property, at, [Code::leaf(Kind::String, at, &name), value])
    }

    fn children(&mut self, children: &[JSXChild]) -> Vec<Code> {
        let child = |child: &JSXChild| match child {
            JSXChild::Text(it) => {
                let text = joined(&it.value);
                (!text.is_empty()).then(|| Code::leaf(Kind::String, it.span.start, &decoded(&text)))
            }
            JSXChild::Element(it) => Some(self.element(it)),
            JSXChild::Fragment(it) => Some(self.fragment(it)),
            JSXChild::ExpressionContainer(it) => it.expression.as_expression().map(|it| self.expression(it)),
            JSXChild::Spread(it) => Some(self.expression(&it.expression)),
        };
        children.iter().filter_map(child).collect()
    }
}

/// JSX drops the white space around each line break.
fn joined(text: &str) -> String {
    const BLANK: [char; 2] = [' ', '\t'];
    let last = text.matches('\n').count();
    let lines = text.split('\n').enumerate().map(|(index, line)| {
        let line = if index > 0 { line.trim_start_matches(BLANK) } else { line };
        if index < last { line.trim_end_matches(BLANK) } else { line }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn decoded(text: &str) -> String {
    let entity = |name: &str| match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix('x') {
            Some(digits) => char::from_u32(u32::from_str_radix(digits, 16).ok()?),
            None => char::from_u32(number.parse().ok()?),
        },
        None => XML_ENTITIES.get(name).copied(),
    };
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (character, rest) =
            piece.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))).unwrap_or(('&', piece));
        plain.push(character);
        plain.push_str(rest);
    }
    plain
}
