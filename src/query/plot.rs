//! One row's value for each source, as a plot or as a sparkline.

use serde::Serialize;

use super::{LeadingMetric, Measure, Need, Query, Wanted, run_labels};
use crate::analysis::MetricDefinition;
use crate::profile::statistics::{Statistic, descending};
use crate::profile::{Side, Sorting};
use crate::views::{RowId, SharedRows, formatted, readable};

/// However many sources there are, a plot has no more bars than this.
const MOST_BARS: usize = 256;
const BINS: usize = 20;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Plot {
    pub title: String,
    /// How many sources or groups count, of how many.
    population: usize,
    member_count: usize,
    /// What the bars are: `ranks`, `threads` or `nodes`.
    pub noun: &'static str,
    /// The name and the value of each statistic.
    pub statistics: Vec<(&'static str, String)>,
    caveat: Option<&'static str>,
    pub by_source: Vec<Bar>,
    sorted: Vec<Bar>,
    histogram: Vec<Bar>,
    /// The mean, as a share of the highest value.
    pub mean: f64,
}

/// Heights are shares of the highest bar.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Bar {
    low: f64,
    pub high: f64,
    pub text: String,
    /// The id of the highest source in the bar.
    pub source: Option<String>,
}

pub struct PlotQuery<'a> {
    query: &'a Query,
    rows: SharedRows,
    metric: &'a MetricDefinition,
    side: Side,
}

impl<'a> PlotQuery<'a> {
    /// It plots the leading metric, or the cost behind one that has no value for a single source.
    /// `None` if there is only one source.
    pub fn new(leading: LeadingMetric<'a>, rows: SharedRows, side: Side) -> Option<Self> {
        let (query, registry, merged) =
            (leading.query, leading.query.registry(), leading.query.merged());
        let run_of = |metric: &MetricDefinition| registry.sole_run(metric.on(side));
        let own = leading.definition.filter(|own| run_of(own).is_some());
        let own = own.or(leading.cost_definition())?;
        // A source that is singled out is a run of one, so the plot shows the others.
        let others = registry.in_baseline(own).filter(|_| merged.setup.singled_out.is_some());
        let metric = others.map_or(own, |(others, _)| others);
        let run = &merged.runs[run_of(metric)?];
        let has_stored_statistics = !run.parts[0].profile.sources.stored.formulas.is_empty();
        (run.peers().len() > 1 || has_stored_statistics).then_some(Self {
            query,
            rows,
            metric,
            side,
        })
    }

    pub fn need(&self, wanted: Wanted) -> Need {
        Need { rows: self.rows.clone(), calculation: self.metric.on(self.side).clone(), wanted }
    }

    /// Heights from 0 to 1. There are none until [`Wanted::Sparklines`] has been read for the row.
    pub fn sparkline(&self, row: RowId) -> Vec<f32> {
        let known = self.query.statistics().get(&self.rows, self.metric.on(self.side));
        known.and_then(|known| known.borrow().sparklines.get(&row).cloned()).unwrap_or_default()
    }

    /// `None` until [`Wanted::Distribution`] has been read for the row.
    pub fn plot(&self, row: RowId) -> Option<Plot> {
        let (merged, metric) = (self.query.merged(), self.metric);
        let known = self.query.statistics().get(&self.rows, metric.on(self.side))?;
        let found = known.borrow().distribution(row)?;
        let (run, all) = (&merged.runs[metric.run], found.statistics[0]);
        let text = |value| formatted(value, metric.unit.as_deref(), &metric.format);
        let values = found.values.first().into_iter().flatten().copied().zip(&found.population);
        let mut values: Vec<_> = values.filter(|value| !value.0.is_nan()).collect();
        // A formula can be negative.
        let (floor, ceiling) = (all.min.min(0.0), all.max.max(0.0));
        let share =
            |value: f64| if ceiling > floor { (value - floor) / (ceiling - floor) } else { 0.0 };

        let bars = |values: &[(f64, &usize)]| {
            let bar = |values: &[(f64, &usize)]| {
                let low = values.iter().fold(f64::INFINITY, |min, value| min.min(value.0));
                let &(high, &member) = values.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
                let label = &run.members[member].label;
                let among = if values.len() > 1 {
                    format!(", the highest of {}", values.len())
                } else {
                    String::new()
                };
                Some(Bar {
                    low: share(low),
                    high: share(high),
                    text: format!("{label}: {}{among}", text(high)),
                    source: Some(run.member_id(&run.members[member])),
                })
            };
            values.chunks(values.len().div_ceil(MOST_BARS).max(1)).filter_map(bar).collect()
        };
        let by_source = bars(&values);
        values.order_by_key(|value| descending(value.0));

        let (mut counts, step) = ([0usize; BINS], (all.max - all.min) / BINS as f64);
        values.iter().for_each(|(value, _)| {
            counts[(((value - all.min) / step) as usize).min(BINS - 1)] += 1
        });
        let fullest = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
        let bin = |(index, &count): (usize, &usize)| {
            let [from, to] = [index, index + 1].map(|edge| text(all.min + step * edge as f64));
            let height = count as f64 / fullest;
            Bar {
                low: height,
                high: height,
                text: format!("{count} from {from} to {to}"),
                source: None,
            }
        };

        let shown = [Statistic::Min, Statistic::Mean, Statistic::Max, Statistic::Stddev]
            .map(|s| (s, metric.unit.as_deref()));
        let shown = shown.into_iter().chain([(Statistic::Imbalance, Some("×"))]);
        Some(Plot {
            title: format!(
                "{} {}, {}",
                run_labels(merged)[metric.run],
                metric.bare_name(),
                self.side.name()
            ),
            noun: run.noun(),
            population: all.count as usize,
            member_count: run.peers().len().max(all.count as usize),
            statistics: shown
                .map(|(statistic, unit)| {
                    (Measure::Of(statistic).title(), readable(all.get(statistic), unit))
                })
                .collect(),
            caveat: (values.is_empty() && all.count > 0.0).then_some(
                "These are the file's own statistics. It lacks the values of some ranks or threads.",
            ),
            by_source,
            sorted: bars(&values),
            histogram: counts.iter().enumerate().filter(|_| !values.is_empty()).map(bin).collect(),
            mean: share(all.mean),
        })
    }
}
