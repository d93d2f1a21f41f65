//! Each run against the baseline, in the examined metric.

use super::judgement::Judgement;
use super::rule_context::RuleContext;
use super::wording::amount;
use crate::analysis::{ALPHA, Noise, Scaling, scaled_run};
use crate::profile::{Metric, NodeId, Side};

pub struct Comparison<'a> {
    pub before: &'a Metric,
    pub after: &'a Metric,
    /// The factor from `before` to the unit of `after`. With weak scaling, it also turns a cost into
    /// what it would ideally be on the later run's ranks.
    factor: f64,
    pub scaling: Option<Scaling>,
    /// Its first side has the factor applied.
    pub noise: Noise<'a>,
}

impl<'a> Comparison<'a> {
    /// One for each run that has the metric, if the baseline has it too.
    pub fn all(context: &'a RuleContext<'_>) -> Vec<Self> {
        let merged = &context.merged;
        let others = (0..merged.runs.len()).filter(|&run| run != merged.baseline);
        let scaling = merged.setup.scaling.or_else(|| likely_scaling(context));
        // The runs of a model are meant to differ.
        let others = others.filter(|_| {
            scaling.is_some() || merged.predictor.is_none() || context.input.request.is_gate
        });
        others.filter_map(|run| Self::new(context, run, scaling)).collect()
    }

    fn new(context: &'a RuleContext<'_>, run: usize, scaling: Option<Scaling>) -> Option<Self> {
        let (merged, ends) = (&context.merged, [context.merged.baseline, run]);
        let [before, after] =
            ends.map(|run| Some(&merged.profile.metrics[context.counterpart(run)?.0]));
        let [p, q] = ends.map(|run| f64::from(merged.runs[run].scale().0.chosen));
        // One rank of 32 has less of the same problem than one of 2, however well that scales.
        let [all_p, all_q] = ends.map(|run| f64::from(merged.runs[run].scale().0.all));
        if scaling == Some(Scaling::Strong) && p * all_q != q * all_p {
            return None;
        }
        let growth = if scaling == Some(Scaling::Weak) { q / p } else { 1.0 };
        let (before, after) = before.zip(after)?;
        let [base_step, step] = ends.map(|run| merged.sample_size(run, after));
        let mut noise = merged.noise(run, after, [base_step * growth, step]);
        noise.sides[0].0.iter_mut().for_each(|form| form.1 *= growth);
        Some(Self { before, after, factor: before.factor_to(after)? * growth, scaling, noise })
    }

    pub fn costs(&self, cost: &dyn Fn(&Metric) -> f64) -> [f64; 2] {
        [cost(self.before) * self.factor, cost(self.after)]
    }

    pub fn growth(&self, node: NodeId, side: Side) -> f64 {
        let [before, after] = self.costs(&|metric| metric.column(side).get(node));
        after - before
    }

    /// The total that percents refer to: the later run's in a scaling study, and else the
    /// baseline's.
    pub fn whole(&self) -> f64 {
        self.costs(&Metric::total)[usize::from(self.scaling.is_some())]
    }

    pub fn judgement(&self, context: &RuleContext<'_>) -> Judgement {
        let names = [self.before, self.after].map(|own| &*context.merged.runs[own.run].name);
        let limit = context.input.request.least_growth;
        let ideal = self.scaling.map(|scaling| {
            let kind = if scaling == Scaling::Weak { "weak" } else { "strong" };
            let doubt = if context.merged.setup.scaling.is_none() { " (a guess)" } else { "" };
            format!("ideal {kind} scaling{doubt}")
        });
        Judgement::new(&self.noise, self.whole(), limit, names, ideal.as_deref())
    }

    /// A sentence on how sure a difference in `cost` is, if there are repeats.
    pub fn certainty(&self, cost: &dyn Fn(&Metric) -> f64) -> Option<String> {
        let [low, high] =
            self.noise.difference(cost).interval(ALPHA).map(|end| amount(self.after, end));
        self.noise
            .has_repeats()
            .then(|| format!("Over the repeats, the difference is {low} to {high} at 95%."))
    }
}

/// Runs whose ranks grow twofold from the baseline to the last are a scaling study, even if nobody
/// said so. It is weak or strong, as their totals are nearer to.
fn likely_scaling(context: &RuleContext<'_>) -> Option<Scaling> {
    let merged = &context.merged;
    let last = scaled_run(&merged.runs, merged.baseline);
    let [p, q] = [merged.baseline, last].map(|run| merged.runs[run].ranks.all);
    let are_ends = merged.runs.iter().all(|run| (p..=q).contains(&run.ranks.all));
    let is_known = merged.runs[last].plan.origin != crate::analysis::RankOrigin::Files;
    if context.input.request.is_gate || q / 2 < p || !are_ends || !is_known {
        return None;
    }
    let [strong, weak] =
        [Scaling::Strong, Scaling::Weak].map(|own| Comparison::new(context, last, Some(own)));
    let ([if_strong, actual], [if_weak, _]) =
        (strong?.costs(&Metric::total), weak?.costs(&Metric::total));
    let is_nearer_weak = actual >= if_weak || actual > (if_strong * if_weak).sqrt();
    Some(if is_nearer_weak { Scaling::Weak } else { Scaling::Strong })
}
