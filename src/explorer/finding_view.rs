//! The view that shows a finding.

use std::sync::Arc;

use super::defaults::first_settings;
use super::restoring::state_of;
use super::state::{ColumnSetting, Pane, ViewState};
use super::view_model::ViewModel;
use crate::analysis::LOSS;
use crate::findings::{Finding, FindingColumns, FindingTarget};
use crate::profile::statistics::Statistic;
use crate::profile::{Kind, Metric, Side};
use crate::query::{ColumnKey, LeadingMetric, Measure, Query, Sort, View};
use crate::views::RowId;

/// The position of the measured metric that gives the flame graph of a first view its widths, in
/// the run that leads `view`.
pub fn usual_metric(view: &ViewModel) -> Option<usize> {
    let query = view.query.with_formulas(&[]);
    let usual = LeadingMetric::new(&query, &first_settings(&query).metric).measured_position()?;
    let metrics = &query.profile().metrics;
    let run = view.leading().measured_position().map_or(metrics[usual].run, |own| metrics[own].run);
    let is_it = |own: &Metric| own.run == run && own.factor_to(&metrics[usual]).is_some();
    Some(metrics.iter().position(is_it).unwrap_or(usual))
}

/// The user's formulas and the code pane stay as they are in `current`.
pub fn finding_view(
    current: &ViewModel,
    Finding { target, message, numbers, .. }: &Finding,
) -> ViewState {
    let mut shown = ViewModel::closed(match Arc::ptr_eq(&target.merged, current.query.merged()) {
        true => current.query.clone(),
        false => Query::new(target.merged.clone()).with_formulas(current.query.formulas()),
    });
    if target.is_function {
        shown.settings.view = View::BottomUp;
    } else if shown.query.tree().kind(target.node) == Kind::Loop {
        shown.settings.view = View::Flat;
    }
    shown.select_node(target.node);
    match shown.selection.1 {
        RowId::ROOT => shown.open_hot_path(),
        row => shown.table().set_open(row, true),
    }
    let is_lexical = shown.query.tree().kind(target.node).is_lexical();
    let settings = &mut shown.settings;
    (settings.code, settings.plot_kind) = (current.settings.code, current.settings.plot_kind);
    settings.hides_zero_rows = current.settings.hides_zero_rows;
    (settings.finding, settings.flame.lexical) = (Some(message.clone()), is_lexical);
    settings.notes.clone_from(&current.settings.notes);
    settings.notes_pane = current.settings.notes_pane;
    settings.flame.colouring = current.settings.flame.colouring;
    settings.pane = match target.columns {
        FindingColumns::OverRuns => Pane::Study,
        FindingColumns::Summary => Pane::Summary,
        _ => Pane::Flame,
    };
    if !target.metric.is_empty() {
        let (mut sorting, mut columns) = column_keys(target);
        let totals = numbers.iter().filter(|own| own.of_total);
        let totals = totals.map(|own| ColumnKey::new(&own.metric, own.side, Measure::Sum));
        columns.extend(Vec::from_iter(totals.filter(|key| !columns.contains(key))));
        // Where scaling was only guessed, the loss is added once the view is restored.
        columns
            .retain(|key| key.metric == LOSS || shown.query.registry().get(&key.metric).is_some());
        if let FindingColumns::Within(others) = &target.columns {
            sorting =
                columns.iter().find(|key| key.metric == others[0]).cloned().unwrap_or(sorting);
        }
        let is_saving = target.columns == FindingColumns::Saving;
        let is_difference = is_saving || target.columns == FindingColumns::Difference;
        let is_same = is_difference && settings.metric == target.metric;
        if !is_same {
            settings.columns =
                columns.into_iter().map(|key| ColumnSetting { key, width: None }).collect();
        }
        let is_compared = sorting.metric == LOSS || !sorting.measure.is_sum();
        settings.flame.colour_by =
            is_compared.then(|| ColumnKey { side: Side::Inclusive, ..sorting.clone() });
        settings.flame.both_runs = is_difference;
        settings.sources_pane =
            matches!(target.columns, FindingColumns::OverSources | FindingColumns::ScalingLoss(_));
        settings.sort =
            Sort { side: Some(sorting.side), measure: sorting.measure, ascending: is_saving };
        settings.metric = sorting.metric;
    }
    ViewState { setup: target.setup.clone(), ..state_of(&mut shown) }
}

/// The column that sorts, and all columns. Beside the plot, a small window has room for the first two.
fn column_keys(
    FindingTarget { metric, side, columns, .. }: &FindingTarget,
) -> (ColumnKey, Vec<ColumnKey>) {
    let key = |metric: &str, measure| ColumnKey::new(metric, *side, measure);
    let (own, sides) =
        (key(metric, Measure::Sum), Vec::from(ColumnKey::both_sides(metric, Measure::Sum)));
    match columns {
        FindingColumns::Cost | FindingColumns::OverRuns | FindingColumns::Summary => (own, sides),
        FindingColumns::Beside(others) | FindingColumns::Within(others) => {
            let all = [metric].into_iter().chain(others);
            (own, all.map(|metric| key(metric, Measure::Sum)).collect())
        }
        // Sorting by a statistic would have to read all sources.
        FindingColumns::OverSources => {
            let statistics =
                [Statistic::Imbalance, Statistic::Mean, Statistic::Max].map(Measure::Of);
            (
                own,
                [Measure::Sum]
                    .into_iter()
                    .chain(statistics)
                    .map(|measure| key(metric, measure))
                    .collect(),
            )
        }
        FindingColumns::Difference | FindingColumns::Saving => (
            key(metric, Measure::Difference),
            [&sides[..], &ColumnKey::both_sides(metric, Measure::Difference)].concat(),
        ),
        FindingColumns::ScalingLoss(first) => (
            key(LOSS, Measure::Sum),
            ColumnKey::both_sides(LOSS, Measure::Sum)
                .into_iter()
                .chain([key(first, Measure::Sum), own])
                .collect(),
        ),
    }
}
