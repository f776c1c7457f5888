//! What cannot be followed becomes a fingerprint of its code and of all that the code names. Renaming, formatting
//! and inverting a test leave it alone, and any other edit changes it.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::modules::Origin;
use super::{Machine, Member};
use crate::syntax::{COMPONENT, Code, Kind, Symbol};
use crate::term::{Op, Place, Term};

#[derive(Default)]
struct Fingerprint {
    hash: u64,
    /// Variables go by the order in which they are first met.
    numbers: FxHashMap<(u32, Symbol), usize>,
    followed: FxHashSet<Place>,
    /// The values that the code takes from the functions around it.
    captured: Vec<Term>,
}

impl Fingerprint {
    fn add(&mut self, bytes: &[u8]) {
        self.hash = xxh3_64_with_seed(bytes, self.hash);
    }

    fn finish(self, what: &str) -> Term {
        Term::new(Op::Opaque, &format!("{what} #{:08x}", self.hash >> 32), self.captured)
    }
}

fn could_be_component(declaration: &Code) -> bool {
    let [name, value] = &*declaration.parts else { return false };
    let is_wrapped = matches!(value.callee_name(), Some(COMPONENT | "defineComponent" | "memo" | "forwardRef"));
    name.text.starts_with(char::is_uppercase) && (is_wrapped || matches!(value.kind, Kind::Function | Kind::Class))
}

/// The file that code stands in, and the frame that it sees if it is not at the top.
type Scope = (u32, Option<usize>);

impl Machine<'_> {
    pub fn opaque(&mut self, function: &Term, what: &str) -> Term {
        let mut print = Fingerprint::default();
        self.add_value(function, &mut print);
        print.finish(what)
    }

    /// Code that is not followed may do anything, so it is a step too.
    pub(super) fn unfollowed(&mut self, code: &Code) -> Term {
        let opaque = self.opaque_code(code);
        self.emit(Op::Do, "call", [opaque.clone()], self.place(code));
        opaque
    }

    pub(super) fn opaque_code(&mut self, code: &Code) -> Term {
        let mut print = Fingerprint::default();
        self.add_code(code, (self.place(code).file, Some(self.call.frame)), None, &mut print);
        print.finish("code")
    }

    fn add_value(&mut self, value: &Term, print: &mut Fingerprint) {
        match self.closure_of(value).cloned() {
            Some(it) if print.followed.insert(it.place) => {
                let this = it.this.or_else(|| self.chain(it.frame).find_map(|frame| self.frames[frame].this.clone()));
                self.add_code(it.code, (it.place.file, Some(it.frame)), this.as_ref(), print);
            }
            Some(_) => {}
            None => print.captured.push(value.clone()),
        }
    }

    fn add_code(&mut self, code: &Code, scope: Scope, this: Option<&Term>, print: &mut Fingerprint) {
        match (code.kind, &*code.parts) {
            // Braces are only formatting.
            (Kind::Block, [only]) => return self.add_code(only, scope, this, print),
            (Kind::Block | Kind::Nothing, []) => return print.add(&[Kind::Nothing as u8]),
            (Kind::If, [test, then, otherwise]) => {
                let (mut test, mut branches) = (test, [then, otherwise]);
                while test.kind == Kind::Unary && &*test.text == "!" {
                    test = &test.parts[0];
                    branches.reverse();
                }
                print.add(&[Kind::If as u8]);
                if test.kind == Kind::Binary && matches!(&*test.text, "===" | "!==" | "==" | "!=") {
                    test.text.starts_with('!').then(|| branches.reverse());
                    print.add(&test.text.as_bytes()[1..]);
                    test.parts.iter().for_each(|part| self.add_code(part, scope, this, print));
                } else {
                    self.add_code(test, scope, this, print);
                }
                return branches.into_iter().for_each(|part| self.add_code(part, scope, this, print));
            }
            _ => {}
        }
        let (file, frame) = scope;
        print.add(&[code.kind as u8, code.parts.len() as u8]);
        match code.kind {
            Kind::Local => {
                let count = print.numbers.len();
                let number = *print.numbers.entry((file, code.symbol)).or_insert(count);
                print.add(&(number as u32).to_le_bytes());
                if number == count {
                    match frame.and_then(|frame| self.frame_of(code.symbol, frame)) {
                        Some(frame) => self.add_value(&self.frames[frame].slots[&code.symbol].value.clone(), print),
                        None => {
                            let origin = self.origin(file, code.symbol, 0);
                            self.add_origin(origin, print);
                        }
                    }
                }
            }
            Kind::Global if let Some(origin) = self.ambient(&code.text) => self.add_origin(origin, print),
            Kind::Function => print.add(&[(code.symbol & !crate::syntax::ARROW) as u8]),
            Kind::Import => {
                let module = self.module(file, code.symbol as usize);
                self.add_origin(Origin::Value(module), print);
            }
            Kind::Member if code.parts[0].kind == Kind::This => {
                match this.and_then(|it| self.own_member(it, &code.parts[1].text)) {
                    Some(Member::Value(value) | Member::Accessor(value, _)) => self.add_value(&value, print),
                    Some(Member::Fact(fact)) if !print.captured.contains(&fact) => print.captured.push(fact),
                    _ => {}
                }
            }
            _ => print.add(code.text.as_bytes()),
        }
        code.parts.iter().for_each(|part| self.add_code(part, scope, this, print));
    }

    fn add_origin(&mut self, origin: Origin, print: &mut Fingerprint) {
        match origin {
            Origin::Declared(file, _, index) => {
                let declaration = &self.files.get(file).source.body[index];
                if !print.followed.insert(Place { file, at: declaration.at }) {
                    return;
                }
                // A view has an entry of its own, where a change to it shows.
                let may_be_view = self.files.get(file).is_own && could_be_component(declaration);
                match may_be_view.then(|| self.value_at(origin)).filter(|it| it.op == Op::View) {
                    Some(view) => print.add(view.text.as_bytes()),
                    None => self.add_code(declaration, (file, None), None, print),
                }
            }
            Origin::Value(module) if module.op == Op::Module => {
                let file = module.place.file;
                self.read.insert(file);
                let mut exports: Vec<_> = self.files.get(file).source.exports.iter().collect();
                exports.sort();
                if print.followed.insert(Place { file, at: u32::MAX }) {
                    for (_, symbol) in exports {
                        let origin = self.origin(file, *symbol, 0);
                        self.add_origin(origin, print);
                    }
                }
            }
            Origin::Value(value) => print.add(&value.hash.to_le_bytes()),
        }
    }
}
