//! An element's name and attributes.

use style::values::{AtomIdent, GenericAtomIdent};
use style::{Atom, LocalName};
use web_atoms::ns;

use super::Marks;
use crate::css::Declarations;

pub struct Element {
    pub name: web_atoms::LocalName,
    pub(super) namespace: web_atoms::Namespace,
    pub(super) attributes: Vec<(LocalName, String)>,
    pub(super) id: Option<Atom>,
    pub(super) classes: Vec<AtomIdent>,
    pub marks: Marks,
    pub value: Option<String>,
    /// The `style` attribute and the presentational hints, which `css::restyle` keeps parsed.
    pub inline_style: Option<Declarations>,
    pub hints: Option<Declarations>,
}

impl Element {
    pub fn new(namespace: Option<&str>, name: &str, attributes: Vec<(String, String)>) -> Self {
        let mut element = Self {
            name: name.into(),
            namespace: namespace.map_or(ns!(html), Into::into),
            attributes: Vec::with_capacity(attributes.len()),
            id: None,
            classes: Vec::new(),
            marks: Marks::default(),
            value: None,
            inline_style: None,
            hints: None,
        };
        attributes.into_iter().for_each(|(name, value)| element.set_attribute(&name, Some(value)));
        element
    }

    pub(super) fn set_attribute(&mut self, name: &str, value: Option<String>) {
        match name {
            "id" => self.id = value.as_deref().map(Atom::from),
            "class" => {
                self.classes = value.iter().flat_map(|it| it.split_ascii_whitespace()).map(Into::into).collect();
            }
            _ => {}
        }
        self.attributes.retain(|(other, _)| *other.0 != *name);
        self.attributes.extend(value.map(|value| (GenericAtomIdent(name.into()), value)));
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| *other.0 == *name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }

    /// The name of an HTML element, and nothing for any other.
    pub fn tag(&self) -> &str {
        if self.namespace == ns!(html) { &self.name } else { "" }
    }

    pub fn is_svg(&self) -> bool {
        self.namespace == ns!(svg)
    }

    pub fn is_mathml(&self) -> bool {
        self.namespace == ns!(mathml)
    }

    /// The type of an `input`, in lower case, and nothing for any other element.
    pub fn input_type(&self) -> &'static str {
        #[rustfmt::skip]
        const TYPES: [&str; 21] = [
            "button", "checkbox", "color", "date", "datetime-local", "email", "file", "hidden", "image", "month",
            "number", "password", "radio", "range", "reset", "search", "submit", "tel", "time", "url", "week",
        ];
        if self.tag() != "input" {
            return "";
        }
        let written = self.attribute("type").unwrap_or_default();
        TYPES.into_iter().find(|it| it.eq_ignore_ascii_case(written)).unwrap_or("text")
    }
}
