//! One row over all runs: its values, their means, its speed-up, its changes and its model.

use serde::Serialize;

use super::over_repeats::InRuns;
use super::{LeadingMetric, Query, Row};
use crate::analysis::{
    Change, History, Labels, MetricDefinition, Model, Run, Sample, Scaling, telling_labels,
    value_of,
};
use crate::profile::{Metric, Side};
use crate::views::{RowId, Rows, percent, readable};

const MOST_BARS: usize = 48;

/// Programs depend on it as the JSON of `callscope study`: fields may be added, but none removed or
/// changed. Values are unscaled, in `unit`.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StudyView {
    pub row: String,
    pub metric: String,
    pub side: Side,
    pub unit: Option<String>,
    /// The labels in which the runs differ. Those that only repeat another come last.
    pub labels: Vec<String>,
    pub runs: Vec<StudyRun>,
    pub configurations: Vec<Configuration>,
    pub changes: Vec<Step>,
    pub model: Option<ModelView>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StudyRun {
    pub id: String,
    pub name: String,
    /// A position in `configurations`, unless the run is left out.
    pub configuration: Option<usize>,
    pub ranks: u32,
    /// Its value of each of the study's `labels`.
    pub labels: Vec<Option<String>>,
    pub value: f64,
    pub outlier: bool,
    /// The folder of the whole run on its site, if it is from a published study.
    pub published: Option<String>,
}

/// Where runs are not grouped, each is one.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Configuration {
    pub id: String,
    pub name: String,
    pub repeats: usize,
    pub ranks: u32,
    pub mean: f64,
    pub low: f64,
    pub high: f64,
    /// The mean over the ranks, or over the threads of a scaling study that goes by those.
    pub per_rank: f64,
    /// Against the baseline, in a scaling study. The loss is in percent of this run's total.
    pub speed_up: Option<f64>,
    pub efficiency: Option<f64>,
    pub loss: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Step {
    /// The position of the first configuration after the change.
    pub configuration: usize,
    pub before: f64,
    pub after: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModelView {
    pub label: String,
    pub formula: String,
    pub caveat: Option<String>,
    pub x: f64,
    pub predicted: f64,
    pub low: f64,
    pub high: f64,
}

pub struct StudyQuery<'a> {
    pub(super) query: &'a Query,
    pub(super) metric: &'a MetricDefinition,
    in_runs: InRuns<'a>,
    side: Side,
}

impl<'a> StudyQuery<'a> {
    /// It is of the leading metric if single runs have that, and else of the cost behind it.
    pub fn new(leading: LeadingMetric<'a>, side: Side) -> Option<Self> {
        let (query, registry) = (leading.query, leading.query.registry());
        let measured = leading.measured_position().map(|position| &registry.all[position]);
        let mut candidates = leading.definition.into_iter().chain(measured);
        candidates.find_map(|metric| {
            Some(Self { query, metric, in_runs: InRuns::new(query, metric, side)?, side })
        })
    }

    /// The measured metric, unless a formula leads.
    pub fn cost(&self) -> Option<&'a Metric> {
        Some(&self.query.profile().metrics[self.metric.on(self.side).as_cost()?.0])
    }

    /// A ratio is not shared among ranks.
    pub(super) fn divisor(&self, run: &Run) -> f64 {
        if self.metric.is_additive { run.scale().0.chosen.into() } else { 1.0 }
    }

    pub fn view(&self, rows: &Rows, row: RowId, history: Option<&History>) -> StudyView {
        let merged = self.query.merged();
        let all_labels = self.all_labels();
        let [mut labels, all] = telling_labels(&Vec::from_iter(&all_labels));
        labels.extend(Vec::from_iter(all.into_iter().filter(|own| !labels.contains(own))));
        let mut configuration_of = vec![None; all_labels.len()];
        for own in 0..merged.runs.len() {
            merged.positions_of(own).for_each(|run| configuration_of[run] = Some(own));
        }
        let outliers = self.cost().map(|cost| merged.outliers(cost)).unwrap_or_default();
        let runs = merged.all_runs().iter().enumerate().map(|(position, run)| StudyRun {
            id: run.id.clone(),
            name: run.title().to_owned(),
            configuration: configuration_of[position],
            ranks: run.ranks.chosen,
            labels: labels
                .iter()
                .map(|name| value_of(&all_labels[position], name).map(str::to_owned))
                .collect(),
            value: self.in_runs.value(position, rows, row),
            outlier: outliers.iter().any(|own| own.0 == position),
            published: run.parts[0].profile.published.clone(),
        });
        let configurations = self.configurations(rows, row);
        StudyView {
            row: Row::new(rows, row).full_name(),
            metric: self.metric.bare_name().to_owned(),
            side: self.side,
            unit: self.metric.unit.clone(),
            runs: runs.collect(),
            labels: labels.iter().map(|&name| name.to_owned()).collect(),
            changes: history.map(|own| changes(own, &configurations, row)).unwrap_or_default(),
            configurations,
            model: self.model(rows, row).map(|(model, label, x)| {
                let ([low, high], formula) = (model.interval(x), model.formula(label));
                ModelView {
                    label: label.to_owned(),
                    formula,
                    caveat: model.caveat(),
                    x,
                    predicted: model.at(x),
                    low,
                    high,
                }
            }),
        }
    }

    pub(super) fn all_labels(&self) -> Vec<Labels> {
        self.query.merged().all_runs().iter().map(|run| run.plan.labels_with_ranks()).collect()
    }

    pub(super) fn model(&self, rows: &Rows, row: RowId) -> Option<(Model, &'a str, f64)> {
        let predictor = self.query.merged().predictor.as_ref()?;
        let modelled = &self.query.profile().metrics[predictor.modelled];
        (self.cost()?.factor_to(modelled) == Some(1.0)).then(|| {
            (
                predictor.model(&rows.members_on(row, self.side), self.side),
                &*predictor.label,
                predictor.x,
            )
        })
    }

    fn configurations(&self, rows: &Rows, row: RowId) -> Vec<Configuration> {
        let merged = self.query.merged();
        let (baseline, scaling) = (&merged.runs[merged.baseline], merged.setup.scaling);
        // A repeat may lack some ranks.
        let per_rank = |position: usize| {
            let whole = &merged.runs[position];
            let runs = merged.positions_of(position).zip(whole.executions());
            let values = runs.map(|(own, run)| {
                let counted = if whole.threads.is_some() { whole } else { run };
                self.in_runs.value(own, rows, row) / self.divisor(counted)
            });
            Sample::of(&Vec::from_iter(values.filter(|own| !own.is_nan()))).mean
        };
        let base = per_rank(merged.baseline);
        let configuration = |(position, run): (usize, &Run)| {
            let sample @ Sample { mean, .. } = self.in_runs.sample_of(position, rows, row);
            let (per_rank, margin) = (per_rank(position), sample.margin());
            let growth = f64::from(run.scale().0.all) / f64::from(baseline.scale().0.all);
            let ideal = scaling.filter(|_| self.metric.is_additive);
            let ideal = ideal.map(|own| if own == Scaling::Strong { base / growth } else { base });
            let total = || {
                Some(merged.counterpart(position, self.cost()?)?).map(|own| own.0.total() * own.1)
            };
            Configuration {
                id: run.id.clone(),
                name: run.title().to_owned(),
                repeats: run.executions().count(),
                ranks: run.scale().0.chosen,
                mean,
                low: mean - margin,
                high: mean + margin,
                per_rank,
                speed_up: ideal.map(|ideal| growth * ideal / per_rank),
                efficiency: ideal.map(|ideal| ideal / per_rank),
                loss: ideal
                    .and_then(|ideal| Some(100.0 * (mean - ideal * self.divisor(run)) / total()?)),
            }
        };
        merged.runs.iter().enumerate().map(configuration).collect()
    }
}

/// The total changes wherever anything does.
fn changes(history: &History, configurations: &[Configuration], row: RowId) -> Vec<Step> {
    let costs = Vec::from_iter(history.runs.iter().map(|&run| configurations[run].mean));
    let changes = match row {
        RowId::ROOT => history.described(&costs, &history.steps_of_changes()),
        _ => history.changes_of(&costs),
    };
    let step = |own: Change| Step {
        configuration: history.runs[own.step],
        before: own.before,
        after: own.after,
    };
    changes.into_iter().map(step).collect()
}

impl StudyView {
    /// Headings, and below them the texts of each configuration. Columns that say nothing are left out.
    pub fn table(&self) -> (Vec<&'static str>, Vec<Vec<String>>) {
        let amount = |value: f64| readable(value, self.unit.as_deref());
        let any = |holds: fn(&Configuration) -> bool| self.configurations.iter().any(holds);
        let (has_repeats, has_ranks) = (any(|own| own.repeats > 1), any(|own| own.ranks > 1));
        let is_scaled = any(|own| own.efficiency.is_some());
        let ratio = |value: Option<f64>, unit| readable(value.unwrap_or(f64::NAN), Some(unit));
        type Text<'a> = &'a dyn Fn(&Configuration) -> String;
        let columns: [(bool, _, Text<'_>); 8] = [
            (has_repeats, "Repeats", &|own| own.repeats.to_string()),
            (has_ranks, "Ranks", &|own| own.ranks.to_string()),
            (!is_scaled, if has_repeats { "Mean" } else { "Value" }, &|own| amount(own.mean)),
            (has_repeats && !is_scaled, "± at 95%", &|own| amount(own.high - own.mean)),
            (has_ranks, "Per rank", &|own| amount(own.per_rank)),
            (is_scaled, "Speed-up", &|own| ratio(own.speed_up, "×")),
            (is_scaled, "Efficiency", &|own| percent(own.efficiency.unwrap_or(f64::NAN))),
            (is_scaled, "Loss", &|own| ratio(own.loss, "%")),
        ];
        let columns = || columns.iter().filter(|column| column.0);
        let cells =
            self.configurations.iter().map(|own| columns().map(|column| column.2(own)).collect());
        (columns().map(|column| column.1).collect(), cells.collect())
    }

    /// Sentences on the row's changes and its model.
    pub fn captions(&self) -> Vec<String> {
        let amount = |value: f64| readable(value, self.unit.as_deref());
        let changes = self.changes.iter().map(|&Step { configuration, before, after }| {
            let name = &self.configurations[configuration].name;
            format!("At {name}, it went from {} to {}.", amount(before), amount(after))
        });
        let model = self.model.iter().flat_map(|ModelView { label, formula, caveat, x, predicted, low, high }| {
            let [predicted, low, high] = [predicted, low, high].map(|&value| amount(value));
            let unit = self.unit.as_ref().map(|unit| format!(" in {unit}")).unwrap_or_default();
            let fit = format!("Per rank{unit}: {formula}. Predicted at {label} = {x}: {predicted} ({low} to {high}).");
            [fit].into_iter().chain(caveat.clone())
        });
        changes.chain(model).collect()
    }
}

/// The row's values over the steps of a history, in heights from 0 to 1.
pub fn trend(study: &StudyQuery<'_>, rows: &Rows, row: RowId) -> Vec<f32> {
    let steps = 0..study.query.merged().runs.len();
    let values =
        Vec::from_iter(steps.map(|run| study.in_runs.sample_of(run, rows, row).mean.max(0.0)));
    let bars = values.chunks(values.len().div_ceil(MOST_BARS)).map(|own| Sample::of(own).mean);
    let (bars, most) = (Vec::from_iter(bars.clone()), bars.fold(f64::MIN_POSITIVE, f64::max));
    bars.into_iter().map(|bar| (bar / most) as f32).collect()
}
