//! Between two runs: what costs more, or more than it should on more ranks.

use crate::analysis::{Scaling, Setup};
use crate::findings::comparison::Comparison;
use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::growth_sites::{GrowthSite, growth_sites};
use crate::findings::judgement::LEAST_PERCENT;
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::amount;
use crate::profile::Metric;
use crate::views::percent;

pub fn find(context: &RuleContext<'_>, comparison: &Comparison<'_>) -> Vec<Finding> {
    let asked = context.input.request.least_growth;
    let least = asked.map_or(LEAST_PERCENT, |least| least.clamp(1e-6, LEAST_PERCENT));
    let growth = |node, side| comparison.growth(node, side);
    let sites =
        growth_sites(context, &comparison.noise, &growth, least / 100.0 * comparison.whole());
    sites.iter().map(|site| describe(context, comparison, site)).collect()
}

fn describe(context: &RuleContext<'_>, comparison: &Comparison<'_>, site: &GrowthSite) -> Finding {
    let (metric, runs, &GrowthSite { ref contexts, side, growth }) =
        (comparison.after, &context.merged.runs, site);
    let (grew, [first, last]) = (
        |node| comparison.growth(node, side),
        [comparison.before, comparison.after].map(|own| &runs[own.run]),
    );
    let (node, name, is_spread) = site.subject(context, &grew);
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
                "{name} loses {share} of the run on {} {}, against ideal {kind} scaling from {}.",
                last.scale().0.all,
                last.scale().1,
                first.scale().0.all
            );
            let mut finding = context.finding(FindingKind::ScalingLoss, node, side, message);
            finding.evidence.push(format!("{costs} is {after} over all ranks, and ideally {before}. The total is {whole_after}, and ideally {whole_before}."));
            finding.gain = Gain::new(metric, growth, comparison.whole(), "the total");
            if context.merged.setup.scaling.is_none() {
                finding.evidence.push(format!("The runs are taken as a study of {kind} scaling, to which their totals are nearer."));
                finding.target.setup = Setup {
                    scaling: Some(scaling),
                    scaled: metric.name.clone(),
                    ..context.setup.clone()
                };
            }
            finding.target.columns = FindingColumns::ScalingLoss(comparison.before.name.clone());
            finding
        }
    };
    finding.run = Some(last.name.clone());
    if !is_spread && comparison.scaling.is_none() {
        finding.states(metric, "difference", growth);
    }
    finding.evidence.extend(comparison.certainty(&|own| own.over(context.tree(), contexts, side)));
    finding.target.metric.clone_from(&comparison.after.name);
    finding.target.is_function &= !is_spread;
    let spread = "No single function there stands out, beyond those that are listed.";
    finding.evidence.extend(is_spread.then(|| spread.to_owned()));
    finding.evidence.extend(context.callers(contexts, &grew));
    finding
}
