//! The selected row over the runs of a scaling study.

use serde::Serialize;

use crate::analysis::{LOSS, Run, Scaling};
use crate::explorer::view_model::ViewModel;
use crate::query::ColumnKey;
use crate::views::readable;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CurvePoint {
    /// The number of ranks, or of what `noun` names.
    ranks: u32,
    noun: &'static str,
    /// The cost on the average rank, and what it would be with no loss, as shares of the highest.
    actual: f64,
    ideal: f64,
    text: String,
}

/// Empty unless this is a scaling study.
pub fn curve(view: &ViewModel) -> Vec<CurvePoint> {
    let (row, rows, merged, leading) =
        (view.selected_table_row(), view.table_rows(), view.query.merged(), view.leading());
    let metric = leading.definition.filter(|own| own.name != LOSS).or(leading.cost_definition());
    let Some((scaling, metric)) = merged.setup.scaling.zip(metric) else {
        return Vec::new();
    };
    let points = merged.runs.iter().enumerate().filter_map(|(index, run)| {
        let (own, factor) = view.query.registry().counterpart(metric, index)?;
        let evaluator = view.evaluator(&rows, &ColumnKey::sum(&own.name, view.plotted_side()))?;
        let value = evaluator.value(&rows.get(), row).filter(|value| !value.is_nan())?;
        let count = if metric.is_additive { run.scale().0.chosen } else { 1 };
        (count > 0).then(|| (run, value * factor / f64::from(count)))
    });
    let points: Vec<_> = points.collect();
    let baseline = &merged.runs[merged.baseline];
    let Some(&(_, base)) = points.iter().find(|point| point.0.id == baseline.id) else {
        return Vec::new();
    };
    // A ratio would ideally stay as it is.
    let ideal = |run: &Run| match scaling {
        Scaling::Strong if metric.is_additive => {
            base * f64::from(baseline.scale().0.all) / f64::from(run.scale().0.all)
        }
        _ => base,
    };
    let top =
        points.iter().fold(f64::MIN_POSITIVE, |top, &(run, each)| top.max(each).max(ideal(run)));
    let text = |value| readable(value, metric.unit.as_deref());
    let point = |&(run, each): &(&Run, f64)| CurvePoint {
        ranks: run.scale().0.all,
        noun: run.scale().1,
        actual: each / top,
        ideal: ideal(run) / top,
        text: format!(
            "{}: {}{}, ideally {}",
            run.name,
            text(each),
            if metric.is_additive {
                format!(" a {}", run.scale().1.trim_end_matches('s'))
            } else {
                String::new()
            },
            text(ideal(run))
        ),
    };
    points.iter().map(point).collect()
}
