//! The points of a study's plot, on the axes that the user has chosen.

use serde::Serialize;

use super::run_labels::distinct_parts;
use super::study::{Configuration, StudyQuery, StudyView};
use super::study_settings::{Quantity, StudySettings};
use crate::analysis::{RANKS, Run, telling_labels, value_of};
use crate::profile::Aggregation;
use crate::views::{RowId, Rows, readable, scale_for};

/// A model is drawn through this many points.
const CURVE_POINTS: usize = 48;
const MOST_CONDITIONS: usize = 100;

/// What the page draws, in the unit that `y_title` names.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StudyPlot {
    /// With nothing left open.
    settings: StudySettings,
    quantities: Vec<Quantity>,
    /// Every label in which the runs differ.
    choices: Vec<String>,
    /// Those that a model can be fitted over, and some texts `LABEL=VALUE` to filter by.
    numeric: Vec<String>,
    conditions: Vec<String>,
    y_title: String,
    /// The names along the x axis, unless its values are numbers. An x is then a position here.
    categories: Option<Vec<String>>,
    /// One for each run, and one for each configuration.
    dots: Vec<Point>,
    means: Vec<Point>,
    /// The model or the ideal, with the prediction last.
    curve: Vec<Point>,
    /// For each run, what tells its name from the others.
    names: Vec<String>,
    /// For each configuration, the texts below `headings`.
    headings: Vec<&'static str>,
    cells: Vec<Vec<String>>,
    captions: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Point {
    x: f64,
    y: f64,
    low: f64,
    high: f64,
    text: String,
}

impl StudyQuery<'_> {
    /// Fills in what `asked` leaves open, or what this study can't show.
    fn settled(&self, asked: &StudySettings, choices: &[&str]) -> (StudySettings, Vec<Quantity>) {
        let merged = self.query.merged();
        let (study, is_scaled) =
            (merged.study(), merged.setup.scaling.is_some() && self.metric.is_additive);
        let mut quantities = vec![Quantity::Cost];
        let has_ranks = merged.runs.iter().any(|run| self.divisor(run) > 1.0);
        quantities.extend((has_ranks || study.model.is_some()).then_some(Quantity::CostPerRank));
        quantities
            .extend([Quantity::SpeedUp, Quantity::Efficiency].into_iter().filter(|_| is_scaled));
        let usual_y = quantities.get(1).filter(|_| is_scaled || study.model.is_some());
        let usual_x = study.model.clone().or(is_scaled.then(|| RANKS.to_owned()));
        let is_known =
            |x: &String| x.is_empty() || choices.contains(&&**x) || (is_scaled && x == RANKS);
        let x = asked.x.clone().filter(is_known).or(usual_x.clone()).unwrap_or_default();
        let y = asked
            .y
            .filter(|y| quantities.contains(y))
            .or(usual_y.copied())
            .unwrap_or(Quantity::Cost);
        let log_x = Some(asked.log_x.unwrap_or(usual_x.as_ref() == Some(&x)));
        (StudySettings { x: Some(x), y: Some(y), log_x, log_y: asked.log_y }, quantities)
    }

    pub fn plot(
        &self,
        view: &StudyView,
        asked: &StudySettings,
        rows: &Rows,
        row: RowId,
    ) -> StudyPlot {
        let (merged, all_labels) = (self.query.merged(), self.all_labels());
        let [_, choices] = telling_labels(&Vec::from_iter(&all_labels));
        let (mut settings, quantities) = self.settled(asked, &choices);
        let (label, y) =
            (settings.x.clone().unwrap_or_default(), settings.y.unwrap_or(Quantity::Cost));
        let names =
            view.runs.iter().zip(merged.all_runs()).zip(&all_labels).map(|((own, run), labels)| {
                match &*label {
                    "" => own
                        .configuration
                        .map_or(&own.name, |own| &view.configurations[own].name)
                        .clone(),
                    RANKS if run.threads.is_some() => run.scale().0.all.to_string(),
                    label => value_of(labels, label).unwrap_or("none").trim().to_owned(),
                }
            });
        let in_order =
            view.configurations.iter().map(|own| own.name.clone()).filter(|_| label.is_empty());
        let (xs, categories) = positions(names.collect(), in_order.collect());
        settings.log_x =
            settings.log_x.filter(|_| categories.is_none() && xs.iter().all(|&x| x > 0.0));

        let is_cost = matches!(y, Quantity::Cost | Quantity::CostPerRank);
        let unit = if is_cost {
            view.unit.as_deref()
        } else {
            Some(if y == Quantity::SpeedUp { "×" } else { "%" })
        };
        let quantity = |value: f64, run: &Run, of: Option<&Configuration>| {
            let against = |ratio: Option<f64>| {
                ratio.zip(of).map_or(f64::NAN, |(ratio, own)| ratio * own.mean / value)
            };
            match y {
                Quantity::Cost => value,
                Quantity::CostPerRank => value / self.divisor(run),
                Quantity::SpeedUp => against(of.and_then(|own| own.speed_up)),
                Quantity::Efficiency => 100.0 * against(of.and_then(|own| own.efficiency)),
            }
        };
        let point =
            |x: f64, [y, low, high]: [f64; 3]| Point { x, y, low, high, text: readable(y, unit) };
        let dots = view.runs.iter().zip(merged.all_runs()).zip(&xs).map(|((own, run), &x)| {
            let of = own.configuration.map(|own| &view.configurations[own]);
            point(x, [quantity(own.value, run, of), f64::NAN, f64::NAN])
        });
        let means = view.configurations.iter().zip(&merged.runs).enumerate().map(
            |(position, (own, run))| {
                // Repeats that differ in the label have no one place.
                let x = Aggregation::Agreed.of(merged.positions_of(position).map(|run| xs[run]));
                point(x, [own.mean, own.low, own.high].map(|value| quantity(value, run, Some(own))))
            },
        );
        let (mut dots, mut means) = (Vec::from_iter(dots), Vec::from_iter(means));
        let model =
            self.model(rows, row).filter(|own| own.1 == label && y == Quantity::CostPerRank);
        let mut curve = match model {
            Some((model, _, target)) => {
                let [from, to] =
                    [f64::min, f64::max].map(|pick| xs.iter().copied().fold(target, pick));
                let steps = (0..=CURVE_POINTS)
                    .map(|own| from * (to / from).powf(own as f64 / CURVE_POINTS as f64));
                let at =
                    |x: f64| point(x, [model.at(x), model.interval(x)[0], model.interval(x)[1]]);
                steps.chain([target]).map(at).collect()
            }
            None => {
                let all = view.configurations.iter().zip(&merged.runs).zip(&means);
                let ideal = all.filter_map(|((own, run), mean)| {
                    Some(point(
                        mean.x,
                        [quantity(own.mean * own.efficiency?, run, Some(own)), f64::NAN, f64::NAN],
                    ))
                });
                Vec::from_iter(ideal)
            }
        };
        // On a logarithmic axis, a unit that suits a far prediction would make the runs tiny.
        let shown = dots.iter().chain(curve.iter().filter(|_| !settings.log_y));
        let largest = shown.fold(0.0, |most: f64, own| most.max(own.y.abs()));
        let (factor, symbol) = scale_for(largest, unit);
        for Point { y, low, high, .. } in dots.iter_mut().chain(&mut means).chain(&mut curve) {
            [y, low, high].into_iter().for_each(|value| *value *= factor);
        }
        let noun = merged.runs[0].scale().1.trim_end_matches('s');
        let title = match y {
            Quantity::Cost => format!("{} {}", view.metric, view.side.name()),
            Quantity::CostPerRank => format!("{} {} per {noun}", view.metric, view.side.name()),
            Quantity::SpeedUp => "Speed-up".to_owned(),
            Quantity::Efficiency => "Efficiency".to_owned(),
        };
        let (headings, cells) = view.table();
        let is_numeric = |name: &&&str| {
            all_labels.iter().all(|own| {
                value_of(own, name).is_some_and(|own| own.parse().is_ok_and(|x: f64| x > 0.0))
            })
        };
        let conditions = view.labels.iter().flat_map(|name| {
            all_labels
                .iter()
                .filter_map(move |own| Some(format!("{name}={}", value_of(own, name)?)))
        });
        StudyPlot {
            numeric: choices.iter().filter(is_numeric).map(|&name| name.to_owned()).collect(),
            conditions: indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(conditions)
                .into_iter()
                .take(MOST_CONDITIONS)
                .collect(),
            y_title: if symbol.is_empty() { title } else { format!("{title}, in {symbol}") },
            choices: choices.into_iter().map(str::to_owned).collect(),
            captions: view.captions(),
            names: distinct_parts(&Vec::from_iter(view.runs.iter().map(|run| &*run.name))),
            settings,
            quantities,
            categories,
            dots,
            means,
            curve,
            headings,
            cells,
        }
    }
}

/// Each run's place on the x axis. Unless all `names` are numbers, it is a position among the
/// categories, which start with those `in_order`.
fn positions(names: Vec<String>, in_order: Vec<String>) -> (Vec<f64>, Option<Vec<String>>) {
    let number =
        |name: &String| name.parse().ok().filter(|x: &f64| x.is_finite() && in_order.is_empty());
    if let Some(numbers) = names.iter().map(number).collect() {
        return (numbers, None);
    }
    let mut categories = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(in_order);
    let xs = names.into_iter().map(|name| categories.insert_full(name).0 as f64).collect();
    (xs, Some(categories.into_iter().collect()))
}
