//! The view that shows a finding.

use super::defaults::both_sides;
use super::state::ColumnSetting;
use super::{Explorer, ViewState};
use crate::analysis::LOSS;
use crate::findings::{Aspect, Finding, FindingTarget};
use crate::profile::Side;
use crate::profile::statistics::Statistic;
use crate::query::ColumnKey;
use crate::query::Measure;
use crate::query::Sort;
use crate::query::View;
use crate::views::RowId;

impl Explorer {
    /// The measured metric behind the flame graph's widths, by its position.
    pub fn examined_metric(&self) -> Option<usize> {
        self.cost_quantity()?.on(Side::Inclusive).metrics().first().copied()
    }

    /// The same in a first view.
    pub fn usual_metric(&self) -> Option<usize> {
        Self::closed(self.merged(), &[]).examined_metric()
    }

    /// The user's formulas and the source pane stay as they are here.
    pub fn view_of(&self, Finding { lead, message, .. }: &Finding) -> ViewState {
        let mut shown = Self::closed(lead.merged.clone(), self.formulas());
        if lead.is_function {
            shown.settings.view = View::BottomUp;
        }
        shown.select_node(lead.node);
        match shown.selection.1 {
            RowId::ROOT => shown.open_hot_path(),
            row => shown.table().set_open(row, true),
        }
        let is_lexical = shown.profile.tree.kind(lead.node).is_lexical();
        let settings = &mut shown.settings;
        (settings.formulas, settings.code) = (self.settings.formulas.clone(), self.settings.code);
        (settings.finding, settings.flame.lexical) = (Some(message.clone()), is_lexical);
        if !lead.metric.is_empty() {
            let (sorting, columns) = columns_for(lead);
            let is_same = lead.aspect == Aspect::Difference && settings.metric == lead.metric;
            if !is_same {
                settings.columns =
                    columns.into_iter().map(|key| ColumnSetting { key, width: None }).collect();
            }
            let is_compared = sorting.metric == LOSS || !sorting.measure.is_sum();
            settings.flame.colour_by =
                is_compared.then(|| ColumnKey { side: Side::Inclusive, ..sorting.clone() });
            settings.flame.both_runs = lead.aspect == Aspect::Difference;
            settings.sources_pane =
                matches!(lead.aspect, Aspect::OverSources | Aspect::ScalingLoss(_));
            settings.sort =
                Sort { side: Some(sorting.side), measure: sorting.measure, ascending: false };
            settings.metric = sorting.metric;
        }
        ViewState { setup: lead.setup.clone(), ..shown.state() }
    }
}

/// The one that sorts, and all. Beside the plot, a small window has room for the first two.
fn columns_for(
    FindingTarget { metric, side, aspect, .. }: &FindingTarget,
) -> (ColumnKey, Vec<ColumnKey>) {
    let key = |metric: &str, measure| ColumnKey { metric: metric.to_owned(), side: *side, measure };
    let (own, sides) = (key(metric, Measure::Sum), Vec::from(both_sides(metric, Measure::Sum)));
    match aspect {
        Aspect::Cost => (own, sides),
        Aspect::Beside(others) => {
            let all = [metric].into_iter().chain(others);
            (own, all.map(|metric| key(metric, Measure::Sum)).collect())
        }
        // Sorting by a statistic would have to read all sources.
        Aspect::OverSources => {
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
        Aspect::Difference => (
            key(metric, Measure::Difference),
            [&sides[..], &both_sides(metric, Measure::Difference)].concat(),
        ),
        Aspect::ScalingLoss(first) => (
            key(LOSS, Measure::Sum),
            both_sides(LOSS, Measure::Sum)
                .into_iter()
                .chain([key(first, Measure::Sum), own])
                .collect(),
        ),
    }
}
