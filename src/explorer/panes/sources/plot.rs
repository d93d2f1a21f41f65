//! The selected row over the sources, and over the runs of a scaling study.

use serde::Serialize;

use crate::analysis::{LOSS, MetricDefinition, Scaling};
use crate::explorer::Explorer;
use crate::profile::Side;
use crate::profile::statistics::Statistic;
use crate::profile::statistics::descending;
use crate::query::ColumnKey;
use crate::query::Measure;
use crate::views::{formatted, readable};

/// However many sources there are, a plot has no more bars than this.
const MOST_BARS: usize = 256;
const SKETCH_BARS: usize = 32;
const BINS: usize = 20;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Plot {
    title: String,
    /// How many sources or groups count, of how many.
    population: usize,
    member_count: usize,
    /// Names and values.
    statistics: Vec<(&'static str, String)>,
    caveat: Option<&'static str>,
    by_source: Vec<Bar>,
    sorted: Vec<Bar>,
    histogram: Vec<Bar>,
    /// As a share of the highest value.
    mean: f64,
}

/// Heights are shares of the highest bar.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Bar {
    low: f64,
    high: f64,
    text: String,
    /// The highest source in it.
    source: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CurvePoint {
    ranks: u32,
    /// The cost on the average rank, and what it would be with no loss, as shares of the highest.
    actual: f64,
    ideal: f64,
    text: String,
}

/// The highest value of each stretch of sources, as a share of the highest of all.
pub fn sketch(values: &[f64]) -> Vec<f32> {
    let highest = |values: &[f64]| values.iter().fold(0.0, |max: f64, &value| max.max(value));
    let top = highest(values);
    let stretches = values.chunks(values.len().div_ceil(SKETCH_BARS).max(1));
    stretches
        .filter(|_| top > 0.0 && values.len() > 1)
        .map(|values| (highest(values) / top) as f32)
        .collect()
}

impl Explorer {
    /// What sketches and the plot show: the sorting column, or the cost behind one that has no value
    /// for a single source.
    pub fn plotted(&self) -> Option<&MetricDefinition> {
        let run_of =
            |quantity: &MetricDefinition| self.registry.sole_run(quantity.on(self.plotted_side()));
        let leading =
            self.leading().filter(|leading| run_of(leading).is_some()).or(self.cost_quantity())?;
        let others =
            self.registry.in_baseline(leading).filter(|_| self.merged.setup.singled_out.is_some());
        let quantity = others.map_or(leading, |(others, _)| others);
        let run = &self.merged.runs[run_of(quantity)?];
        (run.members.len() > 1 || !run.parts[0].profile.sources.stored.formulas.is_empty())
            .then_some(quantity)
    }

    pub fn plotted_side(&self) -> Side {
        self.settings.sort.side.unwrap_or(Side::Inclusive)
    }

    /// `None` until the sources have been read for the selected row.
    pub fn plot(&mut self) -> Option<Plot> {
        let (wanted, selected) = (self.plotted_subject()?, self.selected_row(self.table_shape()));
        let (.., found) =
            self.measuring.plotted.as_ref().filter(|p| (&p.0, p.1) == (&wanted, selected))?;
        let metric = self.plotted()?;
        let (run, all) = (&self.merged.runs[metric.run], found.statistics[0]);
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
                    source: Some(label.clone()),
                })
            };
            values.chunks(values.len().div_ceil(MOST_BARS).max(1)).filter_map(bar).collect()
        };
        let by_source = bars(&values);
        values.sort_by_key(|value| descending(value.0));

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
                self.run_labels()[metric.run],
                metric.bare_name(),
                self.plotted_side().name()
            ),
            population: all.count as usize,
            member_count: run.members.len().max(all.count as usize),
            statistics: shown
                .map(|(statistic, unit)| {
                    (Measure::Of(statistic).title(), readable(all.get(statistic), unit))
                })
                .collect(),
            caveat: (values.is_empty() && all.count > 0.0).then_some(
                "These are the file's own statistics. It lacks the values of some sources.",
            ),
            by_source,
            sorted: bars(&values),
            histogram: counts.iter().enumerate().filter(|_| !values.is_empty()).map(bin).collect(),
            mean: share(all.mean),
        })
    }

    /// Empty unless this is a scaling study.
    pub fn curve(&mut self) -> Vec<CurvePoint> {
        let row = self.selected_row(self.table_shape());
        let (merged, rows) = (&self.merged, &self.outlines[&self.table_shape()].rows);
        let metric = self.leading().filter(|leading| leading.name != LOSS).or(self.cost_quantity());
        let Some((scaling, metric)) = merged.setup.scaling.zip(metric) else {
            return Vec::new();
        };
        let points = merged.runs.iter().enumerate().filter_map(|(index, run)| {
            let (own, factor) = self.registry.counterpart(metric, index)?;
            let key = ColumnKey {
                metric: own.name.clone(),
                side: self.plotted_side(),
                measure: Measure::Sum,
            };
            let value = self
                .evaluator(rows.shape(), &key)?
                .value(rows, row)
                .filter(|value| !value.is_nan())?;
            Some((
                run,
                value * factor / if metric.is_additive { f64::from(run.ranks) } else { 1.0 },
            ))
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
        let point = |&(run, each): &(&crate::analysis::Run, f64)| CurvePoint {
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
}
