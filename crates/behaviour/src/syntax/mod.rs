//! A source file in the one small form that the analysis reads. Types, comments and formatting are gone, and each
//! name is tied to its declaration.

mod expressions;
mod jsx;
mod markup;
mod module;
mod patterns;
mod statements;
mod template;
mod vue;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::markup::{Markup, Scanner, Tag};
pub use self::module::{default_name, parse};
pub use self::vue::COMPONENT;

pub type Symbol = u32;

/// The export that `module.exports = …` makes.
pub const WHOLE: &str = "module.exports";

/// What a node is, with its parts in brackets. Patterns reuse the kinds of the expressions that they mirror.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Nothing,
    Number,
    String,
    /// `true`, `false`, `null` or `undefined`.
    Keyword,
    /// A regular expression or a big integer, as written.
    Verbatim,
    Local,
    Global,
    This,
    /// [piece…]
    Template,
    /// [item…]
    Array,
    /// [value]
    Spread,
    /// [property or spread…]
    Object,
    /// [key, value], with `get`, `set` or `static` as its text.
    Property,
    /// [pattern, value]
    Default,
    /// [parameters, body]
    Function,
    /// [parent, property…]
    Class,
    /// [object, key]
    Member,
    /// [value]: what stands before `?.`.
    Optional,
    /// [value]: as far as a `?.` skips.
    Chain,
    /// [callee, argument…]
    Call,
    New,
    Unary,
    Binary,
    Logical,
    /// [test, then, else], as a statement or an expression.
    If,
    /// [target, value], with the operator that combines them, if any.
    Assign,
    /// [assignment]: gives what the target held before, as `i++` does.
    Postfix,
    Await,
    /// `import()` or `require()` of the request whose index is the symbol.
    Import,
    /// [tag, props, child…]
    Element,
    /// [value]: a name in a Vue template, where a ref stands for its value.
    Unwrap,
    /// [part…]: syntax that is not modelled.
    Unknown,
    /// [statement…]: its value is that of the last.
    Block,
    /// [pattern, value]
    Declare,
    /// [test, update, body]
    Loop,
    /// [pattern, list, body]
    ForEach,
    /// [subject, case…]
    Switch,
    /// [test, body]
    Case,
    /// [body, parameter, handler, finaliser]
    Try,
    Return,
    Throw,
    Break,
    Continue,
    /// [body]
    Labelled,
}

/// The flags of a function, which it keeps in place of a symbol.
pub const ASYNC: u32 = 1;
pub const ARROW: u32 = 2;
pub const GENERATOR: u32 = 4;

/// Methods that change the array or collection that they are called on.
pub const MUTATORS: [&str; 13] =
    ["push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "set", "add", "delete", "clear", "append"];

#[derive(Clone, Debug)]
pub struct Code {
    pub kind: Kind,
    pub symbol: Symbol,
    /// Where it starts, in bytes.
    pub at: u32,
    pub text: Box<str>,
    pub parts: Box<[Code]>,
}

impl Code {
    pub fn new(kind: Kind, at: u32, parts: impl IntoIterator<Item = Code>) -> Self {
        Self { kind, symbol: 0, at, text: Box::default(), parts: parts.into_iter().collect() }
    }

    pub fn leaf(kind: Kind, at: u32, text: &str) -> Self {
        Self::new(kind, at, []).with_text(text)
    }

    pub fn nothing() -> Self {
        Self::new(Kind::Nothing, 0, [])
    }

    pub fn with_text(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn with_symbol(self, symbol: Symbol) -> Self {
        Self { symbol, ..self }
    }

    pub fn any(&self, test: &mut impl FnMut(&Code) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.any(test))
    }

    pub fn find(&self, test: &impl Fn(&Code) -> bool) -> Option<&Code> {
        test(self).then_some(self).or_else(|| self.parts.iter().find_map(|part| part.find(test)))
    }

    pub fn walk<'c>(&'c self, visit: &mut impl FnMut(&'c Code)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    /// The name that a call is made by: `b` for both `b()` and `a.b()`.
    pub fn callee_name(&self) -> Option<&str> {
        let mut callee = self.parts.first().filter(|_| self.kind == Kind::Call)?;
        if callee.kind == Kind::Optional {
            callee = &callee.parts[0];
        }
        match callee.kind {
            Kind::Local | Kind::Global => Some(&callee.text),
            Kind::Member => Some(&callee.parts[1].text),
            _ => None,
        }
    }

    /// The variables that a pattern binds, or whose members it sets.
    pub fn targets<'c>(&'c self, visit: &mut impl FnMut(&'c Code)) {
        match self.kind {
            Kind::Local => visit(self),
            Kind::Array | Kind::Object | Kind::Spread => self.parts.iter().for_each(|part| part.targets(visit)),
            Kind::Property => self.parts[1].targets(visit),
            Kind::Default | Kind::Member => self.parts[0].targets(visit),
            _ => {}
        }
    }

    /// The variables that this very node assigns, or changes in place.
    pub fn changes<'c>(&'c self, visit: &mut impl FnMut(&'c Code)) {
        let is_mutator = || self.callee_name().is_some_and(|name| MUTATORS.contains(&name));
        let changes = match self.kind {
            Kind::Assign => true,
            Kind::Unary => &*self.text == "delete",
            Kind::Call => self.parts[0].kind == Kind::Member && is_mutator(),
            _ => false,
        };
        if changes {
            self.parts[0].targets(visit);
        }
    }
}

/// Where a name at the top of a module gets its value.
#[derive(Clone, Debug)]
pub enum Binding {
    /// The index of its declaration in the module's body.
    Declared(usize),
    /// The index of a request, and the export's name or `*`.
    Imported(usize, Box<str>),
}

#[derive(Debug, Default)]
pub struct Source {
    pub text: String,
    pub body: Vec<Code>,
    /// The specifiers of all imports.
    pub requests: Vec<Box<str>>,
    pub bindings: FxHashMap<Symbol, Binding>,
    pub exports: FxHashMap<Box<str>, Symbol>,
    /// The requests of `export *`.
    pub stars: Vec<usize>,
    /// Variables that are assigned or changed in place anywhere.
    pub changed: FxHashSet<Symbol>,
    /// Variables that an inner function assigns, each with its rank among those of its own function.
    pub shared: FxHashMap<Symbol, usize>,
    /// The plain CSS of a Vue component's `<style>` blocks.
    pub styles: Vec<String>,
    /// The first syntax error, and its offset.
    pub error: Option<(u32, String)>,
    line_starts: Vec<u32>,
}

impl Source {
    /// The line and the UTF-16 column, both from 1.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.line_starts.partition_point(|start| *start <= offset).max(1);
        let start = self.line_starts.get(line - 1).map_or(0, |start| *start as usize);
        let before = self.text.get(start..offset as usize).unwrap_or_default();
        (line as u32, before.encode_utf16().count() as u32 + 1)
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, line: u32) -> &str {
        let start = line.checked_sub(1).and_then(|index| self.line_starts.get(index as usize));
        start.and_then(|start| self.text[*start as usize..].lines().next()).unwrap_or_default()
    }

    /// The call by a name that starts at an offset.
    pub fn call_at(&self, offset: u32, name: &str) -> Option<&Code> {
        self.find(|code| code.at == offset && code.callee_name().is_some_and(|it| it.ends_with(name)))
    }

    pub fn find(&self, test: impl Fn(&Code) -> bool) -> Option<&Code> {
        self.body.iter().find_map(|code| code.find(&test))
    }

    /// The names that the module declares, in order.
    pub fn declared(&self) -> Vec<&Code> {
        let mut names = Vec::new();
        let declarations = self.body.iter().filter(|code| code.kind == Kind::Declare);
        declarations.for_each(|code| code.parts[0].targets(&mut |name| names.push(name)));
        names
    }
}
