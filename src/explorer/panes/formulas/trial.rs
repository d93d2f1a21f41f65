//! Tries a formula out among the others, and changes nothing.

use crate::analysis::{Definition, MetricRegistry};
use crate::language::formula::spelled;
use crate::language::syntax::Fault;
use crate::profile::in_run;
use crate::query::Query;

/// The query with `definition` in place of the formula called `replaces`, and the definition's fault.
pub fn trial(
    query: &Query,
    definition: &Definition,
    replaces: Option<&str>,
) -> (Query, Option<Fault>) {
    let mut formulas = query.formulas().to_vec();
    let position =
        formulas.iter().position(|known| Some(&*known.name) == replaces).unwrap_or(formulas.len());
    for other in &mut formulas {
        other.rename_within(&|name| renamed(query, name, replaces?, &definition.name));
    }
    let is_taken = formulas
        .iter()
        .enumerate()
        .any(|(index, other)| index != position && other.name == definition.name);
    formulas.splice(position..formulas.len().min(position + 1), [definition.clone()]);
    let tried = query.with_formulas(&formulas);
    let fault = match tried.registry().faults[position].clone() {
        _ if is_taken => {
            Some(Fault::whole(format!("The name {} is taken. Choose another.", definition.name)))
        }
        fault => fault.map(|fault| with_braces(tried.registry(), &definition.formula, fault)),
    };
    (tried, fault)
}

/// The new name for a name in a formula or a column, if it stands for the formula `old`.
pub fn renamed(query: &Query, name: &str, old: &str, new: &str) -> Option<String> {
    let mut runs = query.merged().runs.iter().map(|run| &*run.name).chain([""]);
    runs.find(|run| in_run(run, old).0 == name).map(|run| in_run(run, new).0).filter(|_| old != new)
}

/// `CPUTIME (sec)` reads as a call, and `task-clock` as a difference, so the fault suggests braces.
fn with_braces(registry: &MetricRegistry, formula: &str, fault: Fault) -> Fault {
    let start = formula.char_indices().nth(fault.column.wrapping_sub(1)).map(|(start, _)| start);
    match start.and_then(|start| registry.unbraced_name(&formula[start..])) {
        Some(name) => Fault {
            message: "A name that is not one word needs braces.".to_owned(),
            length: name.chars().count(),
            suggestion: Some(spelled(name)),
            ..fault
        },
        None => fault,
    }
}
