//! The metric that sorts a view, and what follows from it: widths, the hot path, the compared runs.

use serde::Serialize;

use super::{Cell, Query};
use crate::analysis::{LOSS, MetricDefinition, MetricRegistry, Origin, Predictor};
use crate::profile::{Column, Kind, Metric, NodeId, Side};
use crate::views::{HotPath, RowId, Rows, hot_path, percent};

#[derive(Clone, Copy)]
pub struct LeadingMetric<'a> {
    pub query: &'a Query,
    /// `None` if the profile has no metric.
    pub definition: Option<&'a MetricDefinition>,
}

impl<'a> LeadingMetric<'a> {
    pub fn new(query: &'a Query, name: &str) -> Self {
        Self { query, definition: query.registry().get(name) }
    }

    /// What leads the hot path and ranks matches: the leading metric if its values add up, or else
    /// the first metric in its formula. It can be a scaling loss, and so be negative.
    pub fn ranking_definition(self) -> Option<&'a MetricDefinition> {
        self.query.registry().cost_behind(self.definition?)
    }

    /// A sentence, if a measured metric leads whose values don't add up.
    pub fn stand_in_notice(self) -> Option<String> {
        let own =
            self.definition.filter(|own| own.origin == Origin::Measured && !own.is_additive)?;
        let (own, cost) = (own.bare_name(), self.cost_definition()?.bare_name());
        Some(format!(
            "{own} doesn't add up over rows, so graphs, exports and findings go by {cost}."
        ))
    }

    /// A sentence, if the costs are those of a run that nobody made.
    pub fn prediction_notice(self) -> Option<String> {
        let (merged, read) = (self.query.merged(), self.definition?.on(Side::Inclusive).metrics());
        let is_predicted = read.iter().any(|&own| merged.profile.metrics[own].fitted.is_some());
        let predictor = merged.predictor.as_ref().filter(|_| is_predicted)?;
        let (Predictor { label, x, xs, .. }, metric) =
            (&**predictor, &merged.profile.metrics[predictor.modelled]);
        let [least, most] =
            [f64::min, f64::max].map(|pick| xs.iter().copied().fold(f64::NAN, pick));
        Some(format!(
            "Predicted, not measured: {} per rank at {label} = {x}, from models of {least} to {most}. Each row has its own model, so rows needn't add up.",
            metric.bare_name()
        ))
    }

    pub fn ranking(self) -> Option<&'a Metric> {
        Some(self.query.registry().columns(self.ranking_definition()?))
    }

    /// What gives graphs their widths: the ranking metric, or for a scaling loss the cost it is of.
    pub fn cost_definition(self) -> Option<&'a MetricDefinition> {
        let ranking = self.ranking_definition()?;
        match &self.query.merged().scaled {
            Some(scaled) if ranking.name == LOSS => self.query.registry().get(scaled),
            _ => Some(ranking),
        }
    }

    pub fn cost(self) -> Option<&'a Metric> {
        Some(self.query.registry().columns(self.cost_definition()?))
    }

    /// [`Self::cost`], but gains and losses don't cancel.
    pub fn magnitudes(self) -> Option<&'a Metric> {
        Some(self.query.registry().magnitudes(self.cost_definition()?))
    }

    fn ranking_magnitudes(self) -> Option<&'a Metric> {
        Some(self.query.registry().magnitudes(self.ranking_definition()?))
    }

    /// The first measured metric that the cost reads, by its position in the profile.
    pub fn measured_position(self) -> Option<usize> {
        let first = *self.cost_definition()?.on(Side::Inclusive).metrics().first()?;
        let is_predicted = self.query.profile().metrics[first].fitted.is_some();
        let predictor = self.query.merged().predictor.as_ref().filter(|_| is_predicted);
        Some(predictor.map_or(first, |own| own.modelled))
    }

    /// A row's inclusive and exclusive cost. `own_costs` take the place of the exclusive ones, for the
    /// rows of an inverted flame graph that has loops and lines.
    pub fn cost_cells(
        self,
        rows: &Rows,
        row: RowId,
        own_costs: Option<&Column>,
    ) -> Option<[Cell; 2]> {
        let (definition, metric) = (self.cost_definition()?, self.cost()?);
        let value = |side| match own_costs {
            Some(own) if side == Side::Exclusive => own.sum(rows.members(row).iter().copied()),
            _ => rows.cost(metric, row, side),
        };
        Some(Side::BOTH.map(|side| Cell::new(definition, value(side))))
    }

    pub fn hot_path(self, rows: &mut Rows, start: RowId) -> HotPath {
        let metric = self.ranking_magnitudes();
        hot_path(rows, start, |rows, row| {
            metric.map_or(0.0, |metric| rows.cost(metric, row, Side::Inclusive))
        })
    }

    /// Of equally costly contexts, the first.
    pub fn costliest_context(self, rows: &Rows, row: RowId) -> NodeId {
        let (metric, members) = (self.ranking_magnitudes(), rows.members(row));
        let inclusive = |node| metric.map_or(0.0, |metric| metric.inclusive.get(node));
        let costliest =
            members.iter().rev().max_by(|&&a, &&b| inclusive(a).total_cmp(&inclusive(b)));
        costliest.copied().unwrap_or(NodeId::ROOT)
    }

    /// While the baseline's own metric leads, it is compared with the last other run.
    pub fn comparison(self) -> Option<Comparison<'a>> {
        self.comparison_of(MetricRegistry::columns)
    }

    pub fn comparison_of_magnitudes(self) -> Option<Comparison<'a>> {
        self.comparison_of(MetricRegistry::magnitudes)
    }

    fn comparison_of(
        self,
        values: fn(&'a MetricRegistry, &'a MetricDefinition) -> &'a Metric,
    ) -> Option<Comparison<'a>> {
        let (registry, merged) = (self.query.registry(), self.query.merged());
        let cost = self.cost_definition()?;
        let mut runs = std::iter::once(cost.run).chain((0..merged.runs.len()).rev());
        let (after, _) = registry.counterpart(cost, runs.find(|&run| run != merged.baseline)?)?;
        let (before, factor) = registry.in_baseline(after)?;
        Some(Comparison {
            before: values(registry, before),
            factor,
            after: values(registry, after),
        })
    }

    /// A sentence on the cost in the contexts that only one of the compared runs has.
    pub fn unmatched_cost(self) -> Option<String> {
        let (Comparison { before, after, .. }, tree) =
            (self.comparison_of_magnitudes()?, self.query.tree());
        let only_in = |one: &Metric, other: &Metric| {
            let nodes = one.inclusive.entries().map(|(node, _)| node);
            // Which statements were sampled is chance, so lines don't count.
            let is_alone =
                |&node: &NodeId| other.inclusive.get(node) == 0.0 && tree.kind(node) != Kind::Line;
            let alone: Vec<_> = nodes.filter(is_alone).collect();
            Some(percent(one.over(tree, &alone, Side::Inclusive) / one.total()))
                .filter(|text| !text.is_empty())
                .unwrap_or("0%".into())
        };
        let (gone, new) = (only_in(before, after), only_in(after, before));
        Some(format!("Unmatched cost: {gone} gone, {new} new"))
    }
}

/// One cost in the baseline and in another run.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub before: &'a Metric,
    /// Turns `before`'s values into `after`'s unit.
    pub factor: f64,
    pub after: &'a Metric,
}

/// How a row that only one of two runs has came about.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Gone,
}

impl Comparison<'_> {
    pub fn change(&self, rows: &Rows, row: RowId) -> Option<Change> {
        let has_cost = |metric| rows.cost(metric, row, Side::Inclusive) != 0.0;
        match [self.before, self.after].map(has_cost) {
            [false, true] => Some(Change::New),
            [true, false] => Some(Change::Gone),
            _ => None,
        }
    }
}
