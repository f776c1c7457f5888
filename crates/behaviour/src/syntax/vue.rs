//! Reads a Vue component as one script. Its template becomes a function that returns JSX, on the lines that it had.

use super::markup::Scanner;
use super::{Code, Kind, Source};

/// The name of the template's function, and of the call that joins it to the component's options.
const TEMPLATE: &str = "$template";
pub const COMPONENT: &str = "$component";

pub struct Component {
    pub script: String,
    styles: Vec<String>,
    /// Where `<script setup>` lies in `script`.
    setup: Option<std::ops::Range<u32>>,
}

impl Component {
    pub fn of(text: &str) -> Self {
        let (mut scanner, mut script, mut setup) = (Scanner::new(text), String::new(), None);
        let (mut lines, mut styles) = (0, Vec::new());
        while let Some(tag) = scanner.next_block() {
            script.extend(std::iter::repeat_n('\n', scanner.line().saturating_sub(lines)));
            let start = script.len();
            if tag.name == "template" && tag.attribute("lang").is_none_or(|language| language == "html") {
                script += &format!(";const {TEMPLATE} = function () {{ return {} }};", scanner.template());
            } else {
                let content = scanner.raw_text(tag.name);
                match tag.name {
                    "script" => script += content,
                    "style" if tag.attribute("lang").is_none() => styles.push(content.to_owned()),
                    // Another template language is kept as text, so that a change to it still shows.
                    "template" => script += &format!(";const {TEMPLATE} = () => {};", serde_json::Value::from(content)),
                    _ => {}
                }
                if tag.attribute("setup").is_some() {
                    setup = Some(start as u32..script.len() as u32);
                }
            }
            lines = script.matches('\n').count();
        }
        Self { script, styles, setup }
    }

    /// Makes the default export `$component(options, template)`. `<script setup>` becomes a `setup` function that
    /// returns the template.
    pub fn finish(self, source: &mut Source, name: &str) {
        source.styles = self.styles;
        let mut take = |test: &dyn Fn(&Code) -> bool| {
            let index = source.body.iter().position(|code| code.kind == Kind::Declare && test(&code.parts[0]))?;
            source.body.remove(index).parts.into_vec().pop()
        };
        let mut template = take(&|name| &*name.text == TEMPLATE).unwrap_or_else(Code::nothing);
        let default = source.exports.get("default").copied();
        let options = take(&|name| Some(name.symbol) == default);
        let options = options.or(default.map(|symbol| Code::new(Kind::Local, 0, []).with_symbol(symbol)));
        unwrap_names(&mut template);
        let at = template.at;
        if let Some(range) = self.setup {
            let mut body: Vec<_> = source.body.extract_if(.., |code| range.contains(&code.at)).collect();
            body.sort_by_key(|code| !(code.kind == Kind::Declare && code.parts[1].kind == Kind::Function));
            body.push(Code::new(Kind::Return, at, [template]));
            let parts = [Code::new(Kind::Array, at, []), Code::new(Kind::Block, at, body)];
            template = Code::new(Kind::Function, range.start, parts).with_text("setup");
        }
        let parts = [Code::leaf(Kind::Global, at, COMPONENT), options.unwrap_or_else(Code::nothing), template];
        source.export_default(Code::leaf(Kind::Global, at, name), Code::new(Kind::Call, at, parts));
    }
}

fn unwrap_names(code: &mut Code) {
    match code.kind {
        Kind::Local | Kind::Global => *code = Code::new(Kind::Unwrap, code.at, [code.clone()]),
        Kind::Function | Kind::Declare => unwrap_names(&mut code.parts[1]),
        _ => code.parts.iter_mut().for_each(unwrap_names),
    }
}
