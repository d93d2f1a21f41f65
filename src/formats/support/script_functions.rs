//! Functions of scripts. In a minified one, many have the same name and line, and only their column
//! tells them apart.

use rustc_hash::FxHashMap;

use super::samples::Samples;
use crate::profile::{Kind, NameId, ScopeId};

#[derive(Clone, Copy)]
pub struct ScriptFunction {
    pub name: NameId,
    pub file: NameId,
    /// Lines and columns count from 1, and 0 is unknown.
    pub line: u32,
    pub column: u32,
}

/// The scope of each function. Where the column is needed, it becomes a part of the name.
pub fn scopes(functions: &[ScriptFunction], samples: &mut Samples) -> Vec<ScopeId> {
    let mut sole_columns = FxHashMap::default();
    for &ScriptFunction { name, file, line, column } in
        functions.iter().filter(|own| own.column > 0)
    {
        sole_columns
            .entry((name, file, line))
            .or_insert(Some(column))
            .take_if(|known| *known != column);
    }
    let scope = |&ScriptFunction { mut name, file, line, column }: &ScriptFunction| {
        if column > 0 && sole_columns[&(name, file, line)].is_none() {
            let text = format!("{} at column {column}", samples.tree.scopes.name(name));
            name = samples.name(text.as_bytes());
        }
        samples.scope(Kind::Function, [name, file, NameId::NONE], line)
    };
    functions.iter().map(scope).collect()
}
