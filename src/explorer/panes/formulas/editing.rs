//! Adding, changing and removing the user's formulas, and trying one out.

use std::sync::Arc;

use serde::Serialize;

use crate::analysis::{Completions, Definition, MetricRegistry, Origin, Recipe};
use crate::explorer::defaults::first_settings;
use crate::explorer::{ColumnEvaluator, Explorer};
use crate::language::formula::spelled;
use crate::language::syntax::Fault;
use crate::profile::{Side, in_run};
use crate::query::Cell;
use crate::query::ColumnKey;
use crate::query::Measure;
use crate::views::{Outline, RowId};

/// More new formulas than these get one column each instead of two.
const MOST_WITH_BOTH_SIDES: usize = 2;
const MOST_SHOWN_AT_ONCE: usize = 16;
const MOST_PREVIEWED_RUNS: usize = 4;
/// What a draft is called until it has a name.
const UNNAMED: &str = "this formula";

/// What the editor shows while the user types.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Preview {
    fault: Option<Fault>,
    /// For each run: its name, and the value at the root.
    totals: Vec<(String, Cell)>,
    completions: Completions,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FormulaList {
    /// Each with the reason why it has no column here, if there is one.
    formulas: Vec<(Definition, Option<String>)>,
    recipes: Vec<Recipe>,
}

impl Explorer {
    pub fn formulas(&self) -> &[Definition] {
        &self.settings.formulas
    }

    pub fn formula_list(&self) -> FormulaList {
        let faults = self
            .registry
            .faults
            .iter()
            .map(|fault| fault.as_ref().map(|fault| fault.message.clone()));
        FormulaList {
            formulas: self.formulas().iter().cloned().zip(faults).collect(),
            recipes: self.registry.recipes(),
        }
    }

    /// The new name for a name in a formula or a column, if it stands for the formula `old`.
    fn renamed(&self, name: &str, old: &str, new: &str) -> Option<String> {
        let mut runs = self.merged.runs.iter().map(|run| &*run.name).chain([""]);
        runs.find(|run| in_run(run, old).0 == name)
            .map(|run| in_run(run, new).0)
            .filter(|_| old != new)
    }

    /// All formulas, with `definition` in place of the one called `replaces`, and its fault.
    fn trial(
        &self,
        definition: &Definition,
        replaces: Option<&str>,
    ) -> (Vec<Definition>, MetricRegistry, Option<Fault>) {
        let mut formulas = self.settings.formulas.clone();
        let position = formulas
            .iter()
            .position(|known| Some(&*known.name) == replaces)
            .unwrap_or(formulas.len());
        for other in &mut formulas {
            other.rename_within(&|name| self.renamed(name, replaces?, &definition.name));
        }
        let is_taken = formulas
            .iter()
            .enumerate()
            .any(|(index, other)| index != position && other.name == definition.name);
        formulas.splice(position..formulas.len().min(position + 1), [definition.clone()]);
        let registry = MetricRegistry::new(self.merged.clone(), &formulas);
        let fault = match registry.faults[position].clone() {
            _ if is_taken => Some(Fault::whole(format!(
                "The name {} is taken. Choose another.",
                definition.name
            ))),
            fault => fault.map(|fault| with_braces(&registry, &definition.formula, fault)),
        };
        (formulas, registry, fault)
    }

    /// `caret` counts the bytes before it. Sources that the value needs are read by [`Self::work`].
    pub fn preview(
        &mut self,
        definition: &Definition,
        replaces: Option<&str>,
        caret: usize,
    ) -> Preview {
        let name = Some(definition.name.trim()).filter(|name| !name.is_empty()).unwrap_or(UNNAMED);
        let (_, registry, fault) =
            self.trial(&Definition { name: name.to_owned(), ..definition.clone() }, replaces);
        let (before, after) =
            definition.formula.split_at_checked(caret).unwrap_or((&definition.formula, ""));
        let (shape, labels) = (self.table_shape(), self.run_labels());
        self.table();
        let (mut totals, mut needs) = (Vec::new(), Vec::new());
        for quantity in
            registry.namesakes(name).filter(|_| fault.is_none()).take(MOST_PREVIEWED_RUNS)
        {
            let key = ColumnKey {
                metric: quantity.name.clone(),
                side: Side::Inclusive,
                measure: Measure::Sum,
            };
            if let Some(evaluator) = ColumnEvaluator::new(&registry, &self.measuring, shape, &key) {
                let run = if quantity.name == name {
                    String::new()
                } else {
                    labels[quantity.run].clone()
                };
                totals.push((run, evaluator.cell(&self.outlines[&shape].rows, RowId::ROOT)));
                needs.extend(evaluator.needs.iter().map(|need| need.0.clone()));
            }
        }
        self.measuring.previewed = needs;
        Preview { fault, totals, completions: registry.completions(before, after, name) }
    }

    /// With a fault, nothing changes.
    pub fn define(&mut self, definition: &Definition, replaces: Option<&str>) -> Result<(), Fault> {
        let definition = self.registry.stored_form(definition);
        let (formulas, registry, fault) = self.trial(&definition, replaces);
        fault.map_or(Ok(()), Err)?;
        let mut settings = self.settings.clone();
        let keys = settings
            .columns
            .iter_mut()
            .map(|column| &mut column.key)
            .chain(&mut settings.flame.colour_by);
        for name in keys.map(|key| &mut key.metric).chain([&mut settings.metric]) {
            if let Some(new) = replaces.and_then(|old| self.renamed(name, old, &definition.name)) {
                *name = new;
            }
        }
        self.settings = settings;
        self.adopt(formulas, registry);
        self.show_formulas(&[definition.name]);
        Ok(())
    }

    /// They replace their namesakes. One that can't be computed here is kept for other inputs.
    pub fn add_formulas(&mut self, definitions: &[Definition]) {
        let added: Vec<_> =
            definitions.iter().map(|definition| self.registry.stored_form(definition)).collect();
        let names: Vec<_> = added.iter().map(|definition| definition.name.clone()).collect();
        let all = self
            .formulas()
            .iter()
            .cloned()
            .chain(added)
            .map(|definition| (definition.name.clone(), definition));
        let formulas: Vec<_> =
            indexmap::IndexMap::<_, _, rustc_hash::FxBuildHasher>::from_iter(all)
                .into_values()
                .collect();
        let registry = MetricRegistry::new(self.merged.clone(), &formulas);
        self.adopt(formulas, registry);
        self.show_formulas(&names);
        self.remark_on_faults();
    }

    pub fn undefine(&mut self, name: &str) {
        let mut formulas = self.settings.formulas.clone();
        formulas.retain(|definition| definition.name != name);
        let uses_it = |other: &&Definition| {
            (*other).clone().rename_within(&|used| self.renamed(used, name, ""))
        };
        if let Some(user) = formulas.iter().find(uses_it) {
            return self
                .remarks
                .push(format!("{} uses {name}. Change or remove that first.", user.name));
        }
        let registry = MetricRegistry::new(self.merged.clone(), &formulas);
        self.adopt(formulas, registry);
    }

    fn adopt(&mut self, formulas: Vec<Definition>, registry: MetricRegistry) {
        let settings = &mut self.settings;
        settings.formulas = formulas;
        settings.columns.retain(|column| registry.get(&column.key.metric).is_some());
        settings.flame.colour_by.take_if(|key| registry.get(&key.metric).is_none());
        if registry.get(&settings.metric).is_none() {
            let first = first_settings(&self.merged, &registry);
            (settings.metric, settings.sort) = (first.metric, first.sort);
        }
        self.registry = Arc::new(registry);
        self.forget_costs();
        self.measuring.previewed.clear();
        self.measuring.passes += 1;
        self.outlines.values_mut().for_each(Outline::forget_order);
    }

    /// Gives columns to those that have none. A mere constant gets none, unless it is alone.
    pub fn show_formulas(&mut self, names: &[String]) {
        let registry = self.registry.clone();
        let all = names.iter().flat_map(|name| registry.namesakes(name)).filter(|quantity| {
            let is_shown =
                self.settings.columns.iter().any(|column| column.key.metric == quantity.name);
            quantity.origin == Origin::User
                && !is_shown
                && (names.len() == 1 || !quantity.on(Side::Inclusive).terms.is_empty())
        });
        let all: Vec<_> = all.take(MOST_SHOWN_AT_ONCE).collect();
        let side_count =
            if all.len() > MOST_WITH_BOTH_SIDES || self.merged.runs.len() > 1 { 1 } else { 2 };
        let keys = all.iter().flat_map(|quantity| {
            let sides = Side::BOTH
                .into_iter()
                .filter(|&side| quantity.shown[side as usize])
                .take(side_count);
            sides.map(|side| ColumnKey {
                metric: quantity.name.clone(),
                side,
                measure: Measure::Sum,
            })
        });
        self.show_columns(keys.collect(), true);
    }

    /// With its column in the text as it was typed.
    pub fn fault_of(&self, definition: &Definition) -> Option<Fault> {
        self.trial(definition, Some(&definition.name)).2
    }

    fn first_fault(&self) -> Option<(&Definition, &Fault)> {
        self.formulas()
            .iter()
            .zip(&self.registry.faults)
            .find_map(|(definition, fault)| Some((definition, fault.as_ref()?)))
    }

    pub fn remark_on_faults(&mut self) {
        let others = self.registry.faults.iter().flatten().count().saturating_sub(1);
        if let Some((Definition { name, .. }, Fault { message, .. })) = self.first_fault() {
            let more = if others > 0 { format!(" Nor can {others} more.") } else { String::new() };
            self.remarks
                .push(format!("The formula {name} can't be computed here. {message}{more}"));
        }
    }
}

/// `CPUTIME (sec)` reads as a call, and `task-clock` as a difference.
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
