//! The steps at which costs changed. A machine's speed drifts, so each function is held against the
//! others.

use super::change_points::{FEWEST_STEPS, change_points};
use super::inference::{ALPHA, Sample};
use crate::analysis::MergedProfile;
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, ScopeId, Sorting};

/// Only the costliest functions are looked at, and of those only the first tell the machine's speed.
const MOST_FUNCTIONS: usize = 1000;
const MOST_WITNESSES: usize = 50;
/// Of two functions that part, either may have changed.
const FEWEST_WITNESSES: usize = 3;
/// Counts of fewer samples than this are far from normally distributed.
const FEWEST_SAMPLES: f64 = 5.0;
/// A smaller change, as a share of the cost that changes, is not reported.
const LEAST_CHANGE: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Change {
    /// The first step after it.
    pub step: usize,
    /// The mean costs from the change before it, and up to the next one.
    pub before: f64,
    pub after: f64,
    /// The mean cost since the last change of all, at the speed that the machine had after this one.
    pub latest: f64,
    /// The ratio by which the typical function's cost changed with it, if there are enough of them.
    pub others: Option<f64>,
}

pub struct History {
    /// The run of each step. One that lacks the metric is none.
    pub runs: Vec<usize>,
    pub totals: Vec<f64>,
    /// The changes of each function's own cost.
    pub of_functions: Vec<(ScopeId, Change)>,
    /// The changes of the total without those functions.
    pub of_rest: Vec<Change>,
    /// For each step, the typical function's cost over its usual one.
    machine: Option<Vec<f64>>,
    /// The steps at which that changed.
    machine_steps: Vec<usize>,
    resolution: f64,
}

fn mean(values: &[f64]) -> f64 {
    Sample::of(values).mean
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

impl History {
    /// `None` unless the runs are a history, with enough steps that have `like`.
    pub fn new(merged: &MergedProfile, like: &Metric) -> Option<Self> {
        let steps = (0..merged.runs.len()).filter(|_| merged.study().history);
        let steps = Vec::from_iter(steps.filter_map(|run| merged.counterpart(run, like)));
        if steps.len() < FEWEST_STEPS {
            return None;
        }
        let functions = function_costs(merged, &steps);
        let resolution = merged.sample_size(like.run, like);
        let machine = machine_speeds(&functions, resolution);
        let mut history = Self {
            runs: steps.iter().map(|step| step.0.run).collect(),
            totals: steps.iter().map(|(metric, factor)| metric.total() * factor).collect(),
            of_functions: Vec::new(),
            of_rest: Vec::new(),
            machine_steps: change_points(machine.as_deref().unwrap_or_default(), ALPHA, 0.0),
            machine,
            resolution,
        };
        let mut rest = history.totals.clone();
        for (scope, costs) in functions {
            let changes = history.changes_of(&costs);
            if !changes.is_empty() {
                rest.iter_mut().zip(costs).for_each(|(rest, cost)| *rest -= cost);
            }
            history.of_functions.extend(changes.into_iter().map(|change| (scope, change)));
        }
        let least = LEAST_CHANGE * mean(&history.totals);
        history.of_rest = history.described(&rest, &change_points(&rest, ALPHA / 2.0, resolution));
        history.of_rest.retain(|change| (change.after - change.before).abs() >= least);
        Some(history)
    }

    /// The changes in a row's `costs`, one for each step, that the other functions don't share. All
    /// rows together have half of `ALPHA`, each by its share of the total.
    pub fn changes_of(&self, costs: &[f64]) -> Vec<Change> {
        let speeds = self.machine.iter().flatten().chain(std::iter::repeat(&1.0));
        let relative = Vec::from_iter(costs.iter().zip(speeds).map(|(cost, speed)| cost / speed));
        let chance = ALPHA / 2.0 * (mean(costs) / mean(&self.totals)).abs().min(1.0);
        let mut changes = self.described(costs, &change_points(&relative, chance, self.resolution));
        changes.retain(|&Change { before, after, others, .. }| {
            let (own, beyond_others) = (after - before, after - before * others.unwrap_or(1.0));
            // A function that stays as it is while the others change has not changed.
            own / beyond_others >= 0.5
                && beyond_others.abs() >= LEAST_CHANGE * before.abs()
                && before.max(after) >= FEWEST_SAMPLES * self.resolution
        });
        changes
    }

    /// The levels of `costs` around each of `steps`. They end where the machine's speed changes too.
    pub fn described(&self, costs: &[f64], steps: &[usize]) -> Vec<Change> {
        // A change of the machine next to one of these steps is mostly the same one.
        let is_apart = |own: &&usize| steps.iter().all(|step| step.abs_diff(**own) > 1);
        let of_machine = Vec::from_iter(self.machine_steps.iter().filter(is_apart).copied());
        let mut bounds = [&[0], steps, &of_machine, &[costs.len()]].concat();
        bounds.sort_unstable();
        let last = steps.last().map_or(0, |&step| step)..costs.len();
        let change = |own: &[usize]| {
            let levels = |all: &[f64]| [0, 1].map(|side| mean(&all[own[side]..own[side + 1]]));
            let ([before, after], speeds) = (levels(costs), self.machine.as_deref().map(levels));
            let drift = self.machine.as_ref().zip(speeds).filter(|_| !of_machine.is_empty());
            let drift = drift.map_or(1.0, |(all, speeds)| mean(&all[last.clone()]) / speeds[1]);
            let (latest, others) =
                (mean(&costs[last.clone()]) / drift, speeds.map(|own| own[1] / own[0]));
            Change { step: own[1], before, after, latest, others }
        };
        bounds.windows(3).filter(|own| steps.contains(&own[1])).map(change).collect()
    }

    /// The steps at which anything changed, ascending.
    pub fn steps_of_changes(&self) -> Vec<usize> {
        let all = self.of_functions.iter().map(|own| &own.1).chain(&self.of_rest);
        Vec::from_iter(std::collections::BTreeSet::from_iter(all.map(|change| change.step)))
    }
}

/// The own cost of the costliest functions in each step, the costliest first.
fn function_costs(merged: &MergedProfile, steps: &[(&Metric, f64)]) -> Vec<(ScopeId, Vec<f64>)> {
    let tree = &merged.profile.tree;
    let frames = Vec::from_iter(tree.counted().filter(|&node| tree.kind(node).is_function()));
    let add_up = |(metric, factor): (&Metric, f64), sums: &mut [f64]| {
        let add = |&node: &NodeId| {
            sums[tree.scope_id(node).index()] += metric.exclusive.get(node) * factor
        };
        frames.iter().for_each(add);
    };
    let mut sums = vec![0.0; tree.scopes().len()];
    steps.iter().for_each(|&step| add_up(step, &mut sums));
    let mut scopes = Vec::from_iter(frames.iter().map(|&node| tree.scope_id(node)));
    scopes.order_by_key(|scope| (descending(sums[scope.index()]), *scope));
    scopes.dedup();
    scopes.retain(|scope| sums[scope.index()] > 0.0);
    let mut functions =
        Vec::from_iter(scopes.into_iter().take(MOST_FUNCTIONS).map(|own| (own, Vec::new())));
    for &step in steps {
        sums.fill(0.0);
        add_up(step, &mut sums);
        functions.iter_mut().for_each(|(scope, costs)| costs.push(sums[scope.index()]));
    }
    functions
}

fn machine_speeds(functions: &[(ScopeId, Vec<f64>)], resolution: f64) -> Option<Vec<f64>> {
    let is_steady =
        |costs: &&Vec<f64>| costs.iter().all(|&cost| cost > FEWEST_SAMPLES * resolution);
    let witnesses = functions.iter().map(|own| &own.1).filter(is_steady).take(MOST_WITNESSES);
    let witnesses = Vec::from_iter(witnesses.map(|costs| (costs, median(costs.clone()))));
    let speed =
        |step: usize| median(witnesses.iter().map(|(costs, usual)| costs[step] / usual).collect());
    (witnesses.len() >= FEWEST_WITNESSES).then(|| (0..witnesses[0].0.len()).map(speed).collect())
}
