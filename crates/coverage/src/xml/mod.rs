//! The reports in XML, which CI systems read.

pub mod clover;
pub mod cobertura;

use std::io;
use std::time::{SystemTime, UNIX_EPOCH};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};

use crate::text::printable;

struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: Option<String>,
    children: Vec<Element>,
}

fn element(name: &'static str) -> Element {
    Element { name, attributes: Vec::new(), text: None, children: Vec::new() }
}

impl Element {
    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, printable(&value.to_string())));
        self
    }

    fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn into_document(self) -> io::Result<String> {
        let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
        writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        self.write(&mut writer)?;
        String::from_utf8(writer.into_inner()).map(|text| text + "\n").map_err(io::Error::other)
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (*name, value.as_str()));
        let start = BytesStart::new(self.name).with_attributes(attributes);
        if self.children.is_empty() && self.text.is_none() {
            return writer.write_event(Event::Empty(start));
        }
        writer.write_event(Event::Start(start.borrow()))?;
        self.text.iter().try_for_each(|text| writer.write_event(Event::Text(BytesText::new(&printable(text)))))?;
        self.children.iter().try_for_each(|child| child.write(writer))?;
        writer.write_event(Event::End(start.to_end()))
    }
}

/// Both formats were made for Java.
fn package_name(folder: &str) -> String {
    if folder.is_empty() { "main".to_owned() } else { folder.replace('/', ".") }
}

fn now_ms() -> u128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis()
}
