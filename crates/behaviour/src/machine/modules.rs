//! Names at the top of a module, and imports. Each is evaluated when it is first needed.

use super::scopes::{is_data, is_made};
use super::{FUEL, FactKind, Machine, Slot};
use crate::files::Target;
use crate::syntax::{Binding, Code, Kind, Symbol};
use crate::term::*;

/// Where a name leads.
pub enum Origin {
    Declared(u32, Symbol, usize),
    Value(Term),
}

impl<'s> Machine<'s> {
    /// Follows imports and exports to a declaration, or to what lies outside the project.
    pub fn origin(&mut self, file: u32, symbol: Symbol, depth: u32) -> Origin {
        self.read.insert(file);
        match self.files.get(file).source.bindings.get(&symbol) {
            Some(Binding::Declared(index)) => {
                self.named.insert((file, symbol));
                Origin::Declared(file, symbol, *index)
            }
            Some(Binding::Imported(request, name)) if depth < 64 => match (self.module(file, *request), &**name) {
                (module, "*") => Origin::Value(module),
                (module, name) if module.op == Op::Module => {
                    let found = self.exported(module.place.file, name, depth + 1);
                    found.unwrap_or_else(|| Origin::Value(form("missing", [string(name)])))
                }
                (package, "default") => Origin::Value(package),
                (package, name) => Origin::Value(get(&package, name)),
            },
            _ => Origin::Value(form("undeclared", [])),
        }
    }

    pub fn exported(&mut self, file: u32, name: &str, depth: u32) -> Option<Origin> {
        self.read.insert(file);
        let file = match self.files.exporter(file, name)? {
            Target::File(file) => file,
            Target::Package(package) | Target::Asset(package, _) => {
                return Some(Origin::Value(get(&Term::leaf(Op::Import, &package), name)));
            }
        };
        Some(self.origin(file, *self.files.get(file).source.exports.get(name)?, depth))
    }

    pub fn module(&mut self, file: u32, request: usize) -> Term {
        match &self.files.get(file).targets[request] {
            Target::File(file) => {
                Term::placed(Op::Module, &self.files.get(*file).path, [], Place { file: *file, at: 0 })
            }
            Target::Package(name) | Target::Asset(name, _) => Term::leaf(Op::Import, name),
        }
    }

    pub fn top_level(&mut self, file: u32, symbol: Symbol) -> Term {
        let origin = self.origin(file, symbol, 0);
        self.value_at(origin)
    }

    /// The same for a look at each of a file's declarations, which does not count as a use.
    pub fn declaration(&mut self, file: u32, symbol: Symbol) -> Term {
        let was_named = self.named.contains(&(file, symbol));
        let value = self.top_level(file, symbol);
        (!was_named).then(|| self.named.remove(&(file, symbol)));
        value
    }

    pub fn is_top_level(&self, value: &Term) -> bool {
        self.top_level.values().any(|it| it == value)
    }

    /// Where a name leads that the framework imports of its own accord.
    pub fn ambient(&mut self, name: &str) -> Option<Origin> {
        let (file, export) = self.files.conventions.ambient.get(name)?;
        self.exported(*file, export, 0)
    }

    /// What the statements of a file hand to a framework to show.
    pub fn mounted_by(&mut self, file: u32) -> Term {
        for statement in self.files.get(file).source.body.iter().filter(|code| code.kind != Kind::Declare) {
            self.at_top_of(file, statement);
        }
        array(std::mem::take(&mut self.frameworks.mounted))
    }

    pub fn value_at(&mut self, origin: Origin) -> Term {
        let (file, symbol, index) = match origin {
            Origin::Value(value) => return value,
            Origin::Declared(file, symbol, index) => (file, symbol, index),
        };
        if let Some(value) = self.top_level.get(&(file, symbol)) {
            return value.clone();
        }
        self.top_level.insert((file, symbol), form("circular", []));
        let declaration = &self.files.get(file).source.body[index];
        self.as_owner("", |machine| machine.apart(|machine| machine.declare_top_level(file, declaration)));
        self.top_level[&(file, symbol)].clone()
    }

    fn declare_top_level(&mut self, file: u32, declaration: &'s Code) {
        self.call.frame = self.new_frame(None, file, None);
        let (frame, hazards) = (self.call.frame, self.hazards.len());
        self.evaluate(declaration);
        // What runs once, at import, is no render or handler.
        self.hazards.truncate(hazards);
        let mut names = Vec::new();
        declaration.parts[0].targets(&mut |name| names.push(name));
        for name in names {
            let Some(Slot { value, .. }) = self.frames[frame].slots.remove(&name.symbol) else { continue };
            let (source, place) = (self.source(), self.place(name));
            let is_empty = match value.op {
                Op::New => value.args.len() == 1 && value.args[0].op == Op::Name,
                _ => is_made(&value) && value.args.is_empty() && source.exports.values().any(|it| *it == name.symbol),
            };
            let is_data =
                value.is_literal() || is_data(&value) || (value.op == Op::New && value.args[0].op == Op::Name);
            let is_variable =
                source.shared.contains_key(&name.symbol) || (is_data && source.changed.contains(&name.symbol));
            let value = match is_empty || is_variable {
                true => self.new_fact(&name.text, FactKind::Variable, value, place),
                false => self.as_view(name, value),
            };
            self.top_level.insert((file, name.symbol), value);
        }
    }

    /// The values that statements such as `Tabs.Panel = Panel` give to a member of a top-level name.
    pub fn static_member(&mut self, place: Place, key: &str) -> Option<Term> {
        let source = &self.files.get(place.file).source;
        let is_owner = |code: &Code| match source.bindings.get(&code.symbol).filter(|_| code.kind == Kind::Local) {
            Some(Binding::Declared(index)) => source.body[*index].at == place.at,
            _ => false,
        };
        let value =
            source.body.iter().filter_map(|statement| statement.parts.first()).find_map(|code| match &*code.parts {
                [target, value] if code.kind == Kind::Assign && target.kind == Kind::Member => {
                    (is_owner(&target.parts[0]) && *target.parts[1].text == *key).then_some(value)
                }
                _ => None,
            })?;
        Some(self.at_top_of(place.file, value).0)
    }

    /// Evaluates code that stands at the top of a file.
    pub fn at_top_of(&mut self, file: u32, code: &'s Code) -> (Term, Vec<Step>) {
        self.read.insert(file);
        self.apart(|machine| {
            machine.call.frame = machine.new_frame(None, file, None);
            // A statement this long is a library that was bundled.
            let mut size = 0;
            code.walk(&mut |_| size += 1);
            if size > FUEL { machine.unfollowed(code) } else { machine.evaluate(code) }
        })
    }
}
