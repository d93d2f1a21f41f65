//! The columns and the flame graph that a view starts with.

use super::state::{ColumnSetting, Pane, Settings};
use crate::analysis::{LOSS, MergedProfile, MetricDefinition, MetricRegistry, PREDICTED};
use crate::profile::{Side, Sorting};
use crate::query::{ColumnKey, Measure, Query};

/// More than these at first would push each other off the screen.
const METRICS_SHOWN: usize = 3;
const RUNS_SHOWN: usize = 4;

pub fn first_settings(query: &Query) -> Settings {
    let (merged, study) = (query.merged(), query.merged().study());
    let mut settings = match &merged.predictor {
        Some(predictor) if merged.scaled.is_none() => {
            let measured =
                inclusive(&merged.profile.metrics[predictor.modelled].name, Measure::Sum);
            with_columns(
                PREDICTED,
                [measured].into_iter().chain(ColumnKey::both_sides(PREDICTED, Measure::Sum)),
            )
        }
        _ => for_measured(merged, query.registry()),
    };
    if study.is_on() && merged.runs.len() > 2 && study.predict.is_none() {
        settings.pane = Pane::Study;
    }
    settings
}

fn for_measured(merged: &MergedProfile, registry: &MetricRegistry) -> Settings {
    let is_shown = |metric: &MetricDefinition| metric.shown != [false; 2];
    let mut metrics: Vec<_> = registry.all[..registry.metrics().len()].iter().collect();
    metrics.order_by_key(|metric| (!metric.has_values, !is_shown(metric)));
    let other_run = (0..merged.runs.len()).rfind(|&run| run != merged.baseline);
    let mut compared =
        metrics.iter().filter(|metric| Some(metric.run) == other_run && metric.has_values);
    let scaled = merged.scaled.as_ref().and_then(|name| registry.get(name));
    let compared =
        scaled.or_else(|| compared.find(|metric| registry.in_baseline(metric).is_some()).copied());
    if let Some(metric) = compared {
        return for_comparing(merged, registry, metric);
    }
    if merged.runs.len() > 1 {
        metrics.order_by_key(|metric| metric.run);
        metrics.dedup_by_key(|metric| metric.run);
    }
    let worth_showing = metrics.iter().take_while(|metric| is_shown(metric) && metric.has_values);
    metrics.truncate(worth_showing.count().clamp(1, METRICS_SHOWN));
    let columns = metrics.iter().flat_map(|metric| {
        ColumnKey::both_sides(&metric.name, Measure::Sum)
            .into_iter()
            .filter(|key| metric.shown[key.side as usize] || !is_shown(metric))
    });
    let mut settings = with_columns(metrics.first().map_or("", |metric| &metric.name), columns);
    // Widths are magnitudes, so only the colours can tell a gain from a loss.
    let signed = metrics.first().filter(|metric| metric.is_signed);
    settings.flame.colour_by = signed.map(|metric| inclusive(&metric.name, Measure::Sum));
    settings
}

pub fn for_comparing(
    merged: &MergedProfile,
    registry: &MetricRegistry,
    metric: &MetricDefinition,
) -> Settings {
    // Of many runs, the others are in the study's plot.
    let shown = if merged.scaled.is_some() { 2 } else { RUNS_SHOWN };
    let has_few = merged.runs.len() <= shown;
    let runs = (0..merged.runs.len())
        .filter(|&run| [merged.baseline, metric.run].contains(&run) || has_few);
    let sums = runs
        .filter_map(|run| registry.counterpart(metric, run))
        .map(|(own, _)| inclusive(&own.name, Measure::Sum));
    let (leading, measure) = if merged.scaled.is_some() {
        (LOSS, Measure::Sum)
    } else {
        (&*metric.name, Measure::Difference)
    };
    let ratio = merged.scaled.is_none().then(|| inclusive(leading, Measure::Ratio));
    let mut settings =
        with_columns(leading, sums.chain(ColumnKey::both_sides(leading, measure)).chain(ratio));
    settings.flame.colour_by = Some(inclusive(leading, measure));
    settings.flame.both_runs = merged.scaled.is_none();
    settings.sources_pane = merged.scaled.is_some();
    settings
}

fn with_columns(metric: &str, columns: impl Iterator<Item = ColumnKey>) -> Settings {
    let columns = columns.map(|key| ColumnSetting { key, width: None }).collect();
    Settings { metric: metric.to_owned(), columns, hides_zero_rows: true, ..Settings::default() }
}

fn inclusive(metric: &str, measure: Measure) -> ColumnKey {
    ColumnKey::new(metric, Side::Inclusive, measure)
}
