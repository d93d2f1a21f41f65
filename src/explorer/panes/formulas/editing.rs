//! Lists, adds, changes and removes the user's formulas.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::trial::{renamed, trial};
use crate::analysis::{Definition, Origin, Recipe};
use crate::explorer::defaults::first_settings;
use crate::explorer::view_model::ViewModel;
use crate::language::syntax::Fault;
use crate::profile::Side;
use crate::query::{ColumnKey, Query};

/// More new formulas than these get one column each instead of two.
const MOST_WITH_BOTH_SIDES: usize = 2;
const MOST_SHOWN_AT_ONCE: usize = 16;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FormulaList {
    /// Each formula, with the reason why it has no column here, if there is one.
    formulas: Vec<(Definition, Option<String>)>,
    recipes: Vec<Recipe>,
}

pub fn list(query: &Query) -> FormulaList {
    let faults = query.registry().faults.iter().map(|fault| Some(fault.as_ref()?.message.clone()));
    let formulas = query.formulas().iter().cloned().zip(faults).collect();
    FormulaList { formulas, recipes: query.registry().recipes() }
}

/// With a fault, nothing changes.
pub fn define(
    view: &mut ViewModel,
    definition: &Definition,
    replaces: Option<&str>,
) -> Result<(), Fault> {
    let definition = view.query.registry().stored_form(definition);
    let (tried, fault) = trial(&view.query, &definition, replaces);
    fault.map_or(Ok(()), Err)?;
    for name in view.settings.metric_names() {
        if let Some(new) = replaces.and_then(|old| renamed(&tried, name, old, &definition.name)) {
            *name = new;
        }
    }
    adopt(view, tried);
    show_columns(view, &[definition.name]);
    Ok(())
}

/// The definitions replace their namesakes. One that can't be computed here is kept for other inputs.
pub fn add(view: &mut ViewModel, definitions: &[Definition]) {
    let registry = view.query.registry();
    let added: Vec<_> =
        definitions.iter().map(|definition| registry.stored_form(definition)).collect();
    let names: Vec<_> = added.iter().map(|definition| definition.name.clone()).collect();
    let all = view.query.formulas().iter().cloned().chain(added);
    let by_name: IndexMap<_, _, FxBuildHasher> = all.map(|own| (own.name.clone(), own)).collect();
    adopt(view, view.query.with_formulas(&Vec::from_iter(by_name.into_values())));
    show_columns(view, &names);
    remark_on_faults(view);
}

/// An error is a remark for the user.
pub fn undefine(view: &mut ViewModel, name: &str) -> Result<(), String> {
    let mut formulas = view.query.formulas().to_vec();
    formulas.retain(|definition| definition.name != name);
    let uses_it = |other: &&Definition| {
        (*other).clone().rename_within(&|used| renamed(&view.query, used, name, ""))
    };
    if let Some(user) = formulas.iter().find(uses_it) {
        return Err(format!("{} uses {name}. Change or remove that first.", user.name));
    }
    adopt(view, view.query.with_formulas(&formulas));
    Ok(())
}

/// Takes over a query with other formulas, and drops the columns that it lacks.
fn adopt(view: &mut ViewModel, query: Query) {
    let (settings, registry) = (&mut view.settings, query.registry());
    settings.formulas = query.formulas().to_vec();
    settings.columns.retain(|column| registry.get(&column.key.metric).is_some());
    settings.flame.colour_by.take_if(|key| registry.get(&key.metric).is_none());
    if registry.get(&settings.metric).is_none() {
        let first = first_settings(&query);
        (settings.metric, settings.sort) = (first.metric, first.sort);
    }
    view.query = query;
}

/// Gives columns to the named formulas that have none. A mere constant gets none, unless it is alone.
pub fn show_columns(view: &mut ViewModel, names: &[String]) {
    let all =
        names.iter().flat_map(|name| view.query.registry().namesakes(name)).filter(|metric| {
            metric.origin == Origin::User
                && !view.columns().any(|key| key.metric == metric.name)
                && (names.len() == 1 || !metric.on(Side::Inclusive).terms.is_empty())
        });
    let all: Vec<_> = all.take(MOST_SHOWN_AT_ONCE).collect();
    let is_crowded = all.len() > MOST_WITH_BOTH_SIDES || view.query.merged().runs.len() > 1;
    let keys = all.iter().flat_map(|metric| {
        let sides = Side::BOTH.into_iter().filter(|&side| metric.shown[side as usize]);
        sides.take(if is_crowded { 1 } else { 2 }).map(|side| ColumnKey::sum(&metric.name, side))
    });
    view.show_columns(keys.collect(), true);
}

pub fn remark_on_faults(view: &mut ViewModel) {
    let faults = view.query.formulas().iter().zip(&view.query.registry().faults);
    let mut faults = faults.filter_map(|(definition, fault)| Some((definition, fault.as_ref()?)));
    if let Some((Definition { name, .. }, Fault { message, .. })) = faults.next() {
        let others = faults.count();
        let more = if others > 0 { format!(" Nor can {others} more.") } else { String::new() };
        view.remarks.push(format!("The formula {name} can't be computed here. {message}{more}"));
    }
}
