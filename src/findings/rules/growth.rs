//! Between two runs: what costs more, or more than it should on more ranks.

use crate::analysis::{MergedProfile, Scaling, Setup};
use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::peers::has_ranks;
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::amount;
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, Side};
use crate::views::percent;

const LEAST_PERCENT: f64 = 2.0;
const MOST_LISTED: usize = 5;

struct Comparison<'a> {
    before: &'a Metric,
    after: &'a Metric,
    /// The factors from `before` and `after` to the examined metric's unit. With weak scaling, the
    /// first also turns a cost into what it would ideally be on the later run's ranks.
    factors: [f64; 2],
    scaling: Option<Scaling>,
}

/// Runs whose numbers of ranks differ twofold are a scaling study, even if nobody said so. Returns
/// the run with the fewest ranks, and the run with the most.
pub fn study_ends(MergedProfile { runs, .. }: &MergedProfile) -> Option<[usize; 2]> {
    let smallest = (0..runs.len()).min_by_key(|&run| runs[run].ranks)?;
    let largest = (0..runs.len()).max_by_key(|&run| runs[run].ranks)?;
    (runs[largest].ranks / 2 >= runs[smallest].ranks && has_ranks(&runs[largest]))
        .then_some([smallest, largest])
}

impl<'a> Comparison<'a> {
    fn new(context: &'a RuleContext<'_>) -> Option<Self> {
        let (runs, metrics) = (&context.merged.runs, &context.merged.profile.metrics);
        let of_run =
            |run| context.counterpart(run).map(|(metric, factor)| (&metrics[metric], factor));
        let ends = match (context.merged.setup.scaling, study_ends(&context.merged)) {
            (Some(_), _) => [0, runs.len() - 1],
            (None, ends) => ends.unwrap_or([context.merged.baseline, context.metric().run]),
        };
        let [(before, first), (after, last)] =
            [of_run(ends[0]).filter(|_| ends[0] != ends[1])?, of_run(ends[1])?];
        let more_ranks = f64::from(runs[ends[1]].ranks) / f64::from(runs[ends[0]].ranks);
        let is_nearer_weak = after.total() * last > before.total() * first * more_ranks.sqrt();
        let likely = study_ends(&context.merged)
            .map(|_| if is_nearer_weak { Scaling::Weak } else { Scaling::Strong });
        let scaling = context.merged.setup.scaling.or(likely);
        let first = if scaling == Some(Scaling::Weak) { first * more_ranks } else { first };
        Some(Self { before, after, factors: [first, last], scaling })
    }

    fn costs(&self, cost: &dyn Fn(&Metric) -> f64) -> [f64; 2] {
        [cost(self.before) * self.factors[0], cost(self.after) * self.factors[1]]
    }

    fn growth(&self, node: NodeId, side: Side) -> f64 {
        let [before, after] = self.costs(&|metric| metric.column(side).get(node));
        after - before
    }

    /// The total that percents refer to: the later run's in a scaling study, and else the
    /// baseline's.
    fn whole(&self) -> f64 {
        self.costs(&Metric::total)[usize::from(self.scaling.is_some())]
    }
}

struct GrowthSite {
    contexts: Vec<NodeId>,
    side: Side,
    growth: f64,
}

/// Adds the regressions or scaling losses to `findings`, and returns the growth of the total, in
/// percent.
pub fn find(context: &RuleContext<'_>, findings: &mut Vec<Finding>) -> Option<f64> {
    let comparison = Comparison::new(context)?;
    let least = context
        .input
        .request
        .least_growth
        .map_or(LEAST_PERCENT, |least| least.clamp(1e-6, LEAST_PERCENT));
    let mut sites = growth_sites(context, &comparison, least / 100.0 * comparison.whole());
    sites.sort_by_key(|site| descending(site.growth));
    findings
        .extend(sites.iter().take(MOST_LISTED).map(|site| describe(context, &comparison, site)));
    Some(100.0 * comparison.growth(NodeId::ROOT, Side::Inclusive) / comparison.whole())
}

/// Finds first the functions whose own cost grew by `least`, and then the deepest contexts that
/// have at least as much of the remaining growth below them. A call that waits counts as a whole.
fn growth_sites(
    context: &RuleContext<'_>,
    comparison: &Comparison<'_>,
    least: f64,
) -> Vec<GrowthSite> {
    let (tree, is_waiting) = (context.tree(), |node: NodeId| context.is_waiting[node.index()]);
    let side = |node| if is_waiting(node) { Side::Inclusive } else { Side::Exclusive };
    let (mut sites, mut left) = (Vec::new(), vec![0.0; tree.len()]);
    let mut spread = Vec::new();
    for contexts in context.functions(&|node| !is_waiting(tree.parent(node))) {
        let own = |&node: &NodeId| comparison.growth(node, side(node));
        let growth = contexts.iter().map(own).sum();
        if growth >= least {
            sites.push(GrowthSite { side: side(contexts[0]), contexts, growth });
        } else if growth > 0.0 {
            // What only moved from one caller to another is no growth.
            let gained: f64 = contexts.iter().map(|node| own(node).max(0.0)).sum();
            contexts
                .iter()
                .for_each(|node| left[node.index()] = own(node).max(0.0) * growth / gained);
        } else {
            contexts.iter().for_each(|node| left[node.index()] = own(node).min(0.0));
        }
    }
    for node in tree.descendants().rev() {
        let growth = left[node.index()].min(comparison.growth(node, Side::Inclusive).max(0.0));
        if growth >= least && tree.kind(node).is_function() {
            spread.push(GrowthSite { contexts: vec![node], side: Side::Inclusive, growth });
        } else {
            left[tree.parent(node).index()] += left[node.index()].min(growth);
        }
    }
    let growth = left[0].min(comparison.growth(NodeId::ROOT, Side::Inclusive));
    spread.extend((growth >= least).then(|| GrowthSite {
        contexts: vec![NodeId::ROOT],
        side: Side::Inclusive,
        growth,
    }));
    spread.sort_by_key(|site| descending(site.growth));
    for site in spread.into_iter().take(MOST_LISTED) {
        if sites
            .iter()
            .all(|known| tree.scope_id(known.contexts[0]) != tree.scope_id(site.contexts[0]))
        {
            sites.push(site);
        }
    }
    sites
}

fn describe(context: &RuleContext<'_>, comparison: &Comparison<'_>, site: &GrowthSite) -> Finding {
    let (metric, runs, &GrowthSite { ref contexts, side, growth }) =
        (context.metric(), &context.merged.runs, site);
    let (grew, [first, last]) = (
        |node| comparison.growth(node, side),
        [comparison.before, comparison.after].map(|own| &runs[own.run]),
    );
    let node = costliest(contexts, &grew);
    let is_spread = side == Side::Inclusive && !context.is_waiting[node.index()];
    let name = match is_spread {
        true if node == NodeId::ROOT => "The rest of the program".to_owned(),
        true => format!("The code below {}", context.name(node)),
        false => context.name(node),
    };
    let texts = |costs: [f64; 2]| costs.map(|value| amount(metric, value));
    let [before, after] = texts(comparison.costs(&|own| own.over(context.tree(), contexts, side)));
    let [whole_before, whole_after] = texts(comparison.costs(&Metric::total));
    let (more, share) = (amount(metric, growth), percent(growth / comparison.whole()));
    let costs = format!("{} {}", metric.bare_name(), side.name());
    let mut finding = match comparison.scaling {
        None => {
            let message = format!(
                "{name} costs {more} more in {} than in {}, {share} of the baseline's total.",
                last.name, first.name
            );
            let mut finding = context.finding(FindingKind::Regression, node, side, message);
            finding.evidence.push(format!("{costs} went from {before} to {after}, and the total from {whole_before} to {whole_after}."));
            finding.gain = Gain::new(metric, growth, comparison.whole(), "the baseline's total");
            finding.target.columns = FindingColumns::Difference;
            finding
        }
        Some(scaling) => {
            let kind = if scaling == Scaling::Weak { "weak" } else { "strong" };
            let message = format!(
                "{name} loses {share} of the run on {} ranks, against ideal {kind} scaling from {}.",
                last.ranks, first.ranks
            );
            let mut finding = context.finding(FindingKind::ScalingLoss, node, side, message);
            finding.evidence.push(format!("{costs} is {after} over all ranks, and ideally {before}. The total is {whole_after}, and ideally {whole_before}."));
            finding.gain = Gain::new(metric, growth, comparison.whole(), "the total");
            if context.merged.setup.scaling.is_none() {
                finding.evidence.push(format!("The runs are taken as a study of {kind} scaling, to which their totals are nearer."));
                finding.target.setup = as_study(context, scaling, comparison.after);
            }
            finding.target.columns = FindingColumns::ScalingLoss(comparison.before.name.clone());
            finding
        }
    };
    finding.target.metric.clone_from(&comparison.after.name);
    finding.target.is_function &= !is_spread;
    let spread = "No single function there stands out, beyond those that are listed.";
    finding.evidence.extend(is_spread.then(|| spread.to_owned()));
    finding.evidence.extend(context.callers(contexts, &grew));
    finding
}

fn as_study(context: &RuleContext<'_>, scaling: Scaling, metric: &Metric) -> Setup {
    let merged = &context.merged;
    let mut inputs: Vec<_> = merged.setup.inputs.iter().zip(&merged.measured_ranks).collect();
    inputs.sort_by_key(|&(input, &measured)| input.ranks.unwrap_or(measured));
    let inputs = inputs.into_iter().map(|pair| pair.0.clone()).collect();
    Setup {
        inputs,
        scaling: Some(scaling),
        scaled: metric.name.clone(),
        baseline: None,
        ..merged.setup.clone()
    }
}
