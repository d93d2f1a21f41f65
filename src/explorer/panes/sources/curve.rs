//! The selected row over the runs of a scaling study.

use serde::Serialize;

use crate::analysis::{LOSS, Run, Scaling};
use crate::explorer::view_model::ViewModel;
use crate::query::ColumnKey;
use crate::views::readable;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CurvePoint {
    ranks: u32,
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
        Some((run, value * factor / if metric.is_additive { f64::from(run.ranks) } else { 1.0 }))
    });
    let points: Vec<_> = points.collect();
    // A ratio would ideally stay as it is.
    let ideal = |ranks: u32| match scaling {
        Scaling::Strong if metric.is_additive => {
            points[0].1 * f64::from(points[0].0.ranks) / f64::from(ranks)
        }
        _ => points[0].1,
    };
    let top = points
        .iter()
        .fold(f64::MIN_POSITIVE, |top, &(run, each)| top.max(each).max(ideal(run.ranks)));
    let text = |value| readable(value, metric.unit.as_deref());
    let point = |&(run, each): &(&Run, f64)| CurvePoint {
        ranks: run.ranks,
        actual: each / top,
        ideal: ideal(run.ranks) / top,
        text: format!(
            "{}: {}{}, ideally {}",
            run.name,
            text(each),
            if metric.is_additive { " a rank" } else { "" },
            text(ideal(run.ranks))
        ),
    };
    points.iter().map(point).collect()
}
