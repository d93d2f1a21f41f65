//! Between two runs: what costs less.

use crate::findings::comparison::Comparison;
use crate::findings::finding::{Finding, FindingColumns, FindingKind};
use crate::findings::growth_sites::growth_sites;
use crate::findings::judgement::LEAST_PERCENT;
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::amount;
use crate::profile::{Metric, NodeId, Side};
use crate::views::percent;

const MOST_LISTED: usize = 3;

/// The total comes first, if it fell.
pub fn find(context: &RuleContext<'_>, comparison: &Comparison<'_>) -> Vec<Finding> {
    let (metric, whole) = (comparison.after, comparison.whole());
    let [baseline, run] = [comparison.before, metric].map(|own| &context.merged.runs[own.run].name);
    let (fall, least) =
        (|node, side| -comparison.growth(node, side), LEAST_PERCENT / 100.0 * whole);
    let finding = |node, side, message, cost: &dyn Fn(&Metric) -> f64| {
        let [before, after] = comparison.costs(cost).map(|value| amount(metric, value));
        let mut finding = context.finding(FindingKind::Improvement, node, side, message);
        let costs = format!("{} {}", metric.bare_name(), Side::name(side));
        finding.evidence.push(format!("{costs} went from {before} to {after}."));
        finding.evidence.extend(comparison.certainty(cost));
        finding.run = Some(run.clone());
        finding.target.columns = FindingColumns::Saving;
        finding.target.metric.clone_from(&metric.name);
        finding
    };
    let saved = fall(NodeId::ROOT, Side::Inclusive);
    let of_total = (saved >= least && comparison.judgement(context).is_significant).then(|| {
        let message =
            format!("The total fell by {} from {baseline} to {run}.", percent(saved / whole));
        finding(NodeId::ROOT, Side::Inclusive, message, &Metric::total)
    });
    let sites = growth_sites(context, &comparison.noise, &fall, least);
    let named = sites.iter().filter(|site| site.contexts[0] != NodeId::ROOT).take(MOST_LISTED);
    let of_sites = named.map(|site| {
        let fell = |node| fall(node, site.side);
        let (node, name, is_spread) = site.subject(context, &fell);
        let (less, share) = (amount(metric, site.growth), percent(site.growth / whole));
        let message = format!(
            "{name} costs {less} less in {run} than in {baseline}, {share} of the baseline's total."
        );
        let cost = |own: &Metric| own.over(context.tree(), &site.contexts, site.side);
        let mut finding = finding(node, site.side, message, &cost);
        finding.target.is_function &= !is_spread;
        if !is_spread {
            finding.states(metric, "difference", -site.growth);
        }
        finding.evidence.extend(context.callers(&site.contexts, &fell));
        finding
    });
    of_total.into_iter().chain(of_sites).collect()
}
