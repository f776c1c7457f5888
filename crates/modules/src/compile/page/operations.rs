//! The functions that a typed mock may stand in for. Their own module reads them as its importers do, through its
//! exports, so that no call of one can get past its mock.

use oxc::ast::ast::Statement;
use oxc::semantic::SymbolId;
use rustc_hash::FxHashSet;

use super::bindings::is_hook;
use crate::compile::Tree;
use crate::compile::linkage::{Declared, Export, declaration_of, declared};

pub fn operations(tree: &Tree) -> FxHashSet<SymbolId> {
    if !tree.input.page || tree.input.probes.is_none() {
        return FxHashSet::default();
    }
    let is_constant_function = |statement: &Statement| {
        matches!(declaration_of(statement), Some(Declared::Variables(it)) if it.kind.is_const()
            && matches!(&it.declarations[..], [only] if only.init.as_ref().is_some_and(|value| value.is_function())))
    };
    let constants: FxHashSet<_> =
        tree.program.body.iter().filter(|it| is_constant_function(it)).flat_map(declared).collect();
    let operation = |(name, export): &(String, Export)| {
        let Export::Local(symbol) = *export else { return None };
        let is_function = constants.contains(&symbol) || tree.scoping.symbol_flags(symbol).is_function();
        let is_view = name.starts_with(char::is_uppercase) || is_hook(name);
        let is_fixed = name == tree.scoping.symbol_name(symbol) && !tree.scoping.symbol_is_mutated(symbol);
        (is_function && is_fixed && !is_view).then_some(symbol)
    };
    tree.linkage.exports.iter().filter_map(operation).collect()
}
