//! The inclusive costs that a callgrind file states for its functions and calls.
//!
//! A function's is its own cost and that of its calls. That counts a recursion once only if its
//! deeper levels are a function apart, `f'2`, as callgrind has them by default.

use rustc_hash::FxHashMap;

use super::lines::Reader;
use crate::profile::Profile;
use crate::profile::corrections::{Subject, contexts_of};

/// For each function, whether it may be on the stack twice.
fn reentrant(reader: &Reader, components: &[usize]) -> Vec<bool> {
    let count = components.len();
    let (mut spent, mut of_component, mut is_cycle) =
        (vec![0.0; count], vec![0.0; count], vec![false; count]);
    let mut calls_itself = false;
    for ((function, _, callee), value) in reader.graph.values(0) {
        spent[function] += value;
        calls_itself |= callee == Some(function);
        match callee.is_some_and(|callee| components[callee] == components[function]) {
            true => is_cycle[components[function]] = true,
            false => of_component[components[function]] += value,
        }
    }
    // Functions can call each other in a cycle and never recur, each time on another way.
    let is_counted_twice = |function: usize| spent[function] > of_component[components[function]];
    let separates_levels = reader.is_deeper.contains(&true)
        || (reader.creator == "callgrind" && !calls_itself && !(0..count).any(is_counted_twice));
    let is_reentrant =
        |own: usize| reader.is_deeper[own] || (is_cycle[components[own]] && !separates_levels);
    (0..count).map(is_reentrant).collect()
}

/// What a file says about its recursions.
pub enum Recursion {
    /// There is none, or none whose deeper levels call each other.
    Exact,
    /// A call between deeper levels is left out of the call's total. That is right where the
    /// recursion has only one way round, since the outermost level's calls then hold it.
    ByOutermostLevel,
    /// The levels are added up, so the file has no true totals for them.
    Unseparated,
}

/// Corrects the profile's metrics to the file's totals.
pub fn correct(profile: &mut Profile, reader: &Reader) -> Recursion {
    let (graph, components) = (&reader.graph, reader.graph.components());
    let (is_reentrant, contexts) = (reentrant(reader, &components), contexts_of(&profile.tree));
    let mut has_nested_calls = false;
    for (position, metric) in profile.metrics.iter_mut().enumerate() {
        let mut stated = FxHashMap::<_, f64>::default();
        for ((function, site, callee), value) in graph.values(position) {
            let caller = graph.functions[function];
            if !is_reentrant[function] {
                *stated.entry(Subject::Function(caller)).or_default() += value;
            }
            let Some(callee) = callee else { continue };
            let call = Subject::Call { caller, site, callee: graph.functions[callee] };
            let may_nest = is_reentrant[function]
                && is_reentrant[callee]
                && components[function] == components[callee];
            match may_nest {
                true => has_nested_calls = true,
                false => *stated.entry(call).or_default() += value,
            }
        }
        metric.correct_to(stated, &profile.tree, &contexts);
    }
    if (0..components.len()).any(|own| is_reentrant[own] && !reader.is_deeper[own]) {
        Recursion::Unseparated
    } else if has_nested_calls {
        Recursion::ByOutermostLevel
    } else {
        Recursion::Exact
    }
}
