//! The metric `predicted`: each row's cost per rank in a run that nobody made.

use std::sync::Arc;

use super::model::{FEWEST_POINTS, Model, Modeller};
use super::repeats::position_in;
use crate::analysis::runs::{Run, value_of};
use crate::error::{Error, Result};
use crate::profile::{
    Column, Fitted, Mark, Metric, NodeId, Profile, Side, Sorting, Tree, without_residue,
};

pub const PREDICTED: &str = "predicted";
/// A context that has less of its caller's prediction is not fitted apart.
const LEAST_PART: f64 = 0.02;
const MOST_PARTS: usize = 32;

pub struct Predictor {
    pub label: String,
    /// The label's value that is predicted for, and its value in each configuration.
    pub x: f64,
    pub xs: Vec<f64>,
    /// The position of the modelled metric among those of the configurations, in the last one.
    pub modelled: usize,
    unit: Option<String>,
    single: Arc<Profile>,
    /// For each run, its metric's position in `single`, and the factor to a cost per rank.
    runs: Vec<(usize, f64)>,
    modeller: Modeller,
    /// The contexts that are fitted apart from the rows above them, ascending.
    parts: Vec<NodeId>,
}

impl Predictor {
    /// `single` has the metrics of the repeats, and `metrics` those of the `configurations`.
    pub fn new(
        configurations: &[Run],
        single: &Arc<Profile>,
        metrics: &[Metric],
        label: &str,
        x: Option<f64>,
        leading: &str,
    ) -> Result<Self> {
        let xs =
            configurations.iter().map(|run| parameter(run, label)).collect::<Result<Vec<_>>>()?;
        let last = configurations.len() - 1;
        let costs =
            metrics.iter().enumerate().filter(|(_, own)| own.run == last && own.total() > 0.0);
        let (modelled, like) = costs
            .min_by_key(|(_, own)| (!own.is_meant_by(leading), !own.shown))
            .ok_or_else(|| Error::request("There is no cost to fit a model to."))?;
        let repeats = configurations
            .iter()
            .zip(&xs)
            .flat_map(|(own, &x)| own.repeats.iter().map(move |own| (x, own)));
        let found = repeats.filter_map(|(x, (position, run))| {
            let (metric, factor) = position_in(single, *position, like)?;
            (run.ranks.chosen > 0).then(|| (x, (metric, factor / f64::from(run.ranks.chosen))))
        });
        let (of_runs, runs): (Vec<_>, Vec<_>) = found.unzip();
        let modeller = Modeller::new(&of_runs).ok_or_else(|| {
            Error::request(format!(
                "There are too few points for a model: it needs {} at {FEWEST_POINTS} values of {label}, and better at five.",
                like.bare_name()
            ))
        })?;
        let x = x.unwrap_or(xs.iter().copied().fold(0.0, f64::max));
        if !(x > 0.0 && x <= 1e18) {
            return Err(Error::request(format!(
                "{label} can be predicted only for a number above 0, up to 1e18."
            )));
        }
        let (label, unit, single) = (label.to_owned(), like.unit.clone(), single.clone());
        let mut predictor =
            Self { label, x, xs, modelled, unit, single, runs, modeller, parts: Vec::new() };
        predictor.find_parts();
        Ok(predictor)
    }

    /// One term can't follow a sum of which one part falls and another rises. That shows where the
    /// callees are surely predicted to cost more than their caller, and they are then fitted apart.
    fn find_parts(&mut self) {
        let (tree, x) = (self.single.tree.clone(), self.x);
        let mut lows = vec![0.0; tree.len()];
        for node in tree.descendants().rev().chain([NodeId::ROOT]) {
            let children = || tree.children(node).filter(|&own| !tree.has(own, Mark::Apart));
            let least: f64 = children().map(|own| lows[own.index()]).sum();
            let [low, high] = self.model(&[node], Side::Inclusive).interval(x);
            lows[node.index()] = low.max(least);
            if least > high * (1.0 + LEAST_PART) && self.parts.len() < MOST_PARTS {
                let large = children().filter(|own| lows[own.index()] >= LEAST_PART * least);
                self.parts.extend(large);
                self.parts.order();
            }
        }
    }

    /// The model of an ascending set of contexts.
    pub fn model(&self, set: &[NodeId], side: Side) -> Model {
        let tree = &*self.single.tree;
        let parts_below = |set: &[NodeId]| {
            let below = tree.outermost(set).filter(|_| side == Side::Inclusive).flat_map(|top| {
                let later = &self.parts[self.parts.partition_point(|&own| own <= top)..];
                later.iter().copied().take_while(move |&own| own < tree.subtree_end(top))
            });
            Vec::from_iter(below)
        };
        let without_parts = |set: &[NodeId]| {
            let parts = parts_below(set);
            self.fit(&|metric| {
                let whole = metric.over(tree, set, side);
                let rest = whole - metric.inclusive.sum(tree.outermost(&parts));
                without_residue(rest, whole.abs() * self.single.rounding)
            })
        };
        let mut model = without_parts(set);
        model.parts.extend(parts_below(set).into_iter().map(|part| without_parts(&[part])));
        model
    }

    /// `cost` must be linear in the metric.
    fn fit(&self, cost: &dyn Fn(&Metric) -> f64) -> Model {
        let costs =
            self.runs.iter().map(|&(metric, factor)| cost(&self.single.metrics[metric]) * factor);
        self.modeller.fit(&Vec::from_iter(costs))
    }

    /// Its columns weigh graphs, so they must add up, which models don't. Each node's width is shared
    /// among its children and its own cost as their models are.
    pub fn metric(self: &Arc<Self>, tree: &Tree) -> Metric {
        let (mut widths, mut own) = (vec![0.0; tree.len()], vec![0.0; tree.len()]);
        let inclusive = |node| self.model(&[node], Side::Inclusive).at(self.x);
        widths[0] = inclusive(NodeId::ROOT);
        for node in [NodeId::ROOT].into_iter().chain(tree.counted()) {
            let width = widths[node.index()];
            let children = tree.children(node).filter(|&child| !tree.has(child, Mark::Apart));
            let children = Vec::from_iter(
                children.filter(|_| width > 0.0).map(|child| (child, inclusive(child))),
            );
            let beyond = |metric: &Metric| {
                Metric::beyond_children(&metric.inclusive, tree, node, self.single.rounding)
            };
            let rest = if children.is_empty() { 1.0 } else { self.fit(&beyond).at(self.x) };
            let sum = children.iter().fold(rest, |sum, child| sum + child.1);
            own[node.index()] = if sum > 0.0 { width * (rest / sum) } else { width };
            for (child, cost) in children.into_iter().filter(|_| sum > 0.0) {
                widths[child.index()] = width * (cost / sum);
            }
        }
        Metric {
            unit: self.unit.clone(),
            run: self.xs.len() - 1,
            is_computed: true,
            fitted: Some(self.clone()),
            ..Metric::from_own_costs(PREDICTED, tree, &Column::from_dense(own))
        }
    }
}

impl Fitted for Predictor {
    fn over(&self, set: &[NodeId], side: Side) -> f64 {
        self.model(set, side).at(self.x)
    }
}

fn parameter(configuration: &Run, label: &str) -> Result<f64> {
    let labels = configuration.repeats[0].1.plan.labels_with_ranks();
    let number = value_of(&labels, label).and_then(|own| own.trim().parse::<f64>().ok());
    number.filter(|x| *x > 0.0 && x.is_finite()).ok_or_else(|| {
        Error::request(format!(
            "A model needs a number above 0 as each run's {label}, and {} has none.",
            configuration.repeats[0].1.name
        ))
    })
}
