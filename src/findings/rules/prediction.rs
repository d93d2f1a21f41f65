//! Functions that are small in the largest run, and that the models say will lead.

use crate::analysis::PREDICTED;
use crate::findings::finding::{Finding, FindingColumns, FindingKind};
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::amount;
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, Side, Sorting};
use crate::views::percent;

/// A function is reported if its share of the cost grows this many times, and to `LEAST_SHARE`.
const LEAST_GROWTH: f64 = 2.0;
const LEAST_SHARE: f64 = 0.1;
const MOST_LISTED: usize = 3;

pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let Some(predictor) = &context.merged.predictor else { return Vec::new() };
    let (tree, x, label) = (context.tree(), predictor.x, &predictor.label);
    let metric = &context.merged.profile.metrics[predictor.modelled];
    // A call that waits counts as a whole.
    let side = |node: NodeId| {
        if context.is_waiting[node.index()] { Side::Inclusive } else { Side::Exclusive }
    };
    let functions = context.functions(&|node| !context.is_waiting[tree.parent(node).index()]);
    let fitted = functions.iter().map(|contexts| {
        let cost = |metric: &Metric| metric.over(tree, contexts, side(contexts[0]));
        (contexts, cost(metric) / metric.total(), predictor.model(contexts, side(contexts[0])))
    });
    let mut fitted = Vec::from_iter(fitted);
    let whole: f64 = fitted.iter().map(|own| own.2.at(x)).sum();
    fitted.retain(|(_, now, model)| model.at(x) / whole >= LEAST_SHARE.max(LEAST_GROWTH * now));
    fitted.order_by_key(|own| descending(own.2.at(x)));
    let findings = fitted.into_iter().take(MOST_LISTED).map(|(contexts, now, model)| {
        let node = costliest(contexts, &|node| metric.inclusive.get(node));
        let message = format!(
            "{} has {} of the cost in {}, and is predicted to have {} at {label} = {x}.{}",
            context.name(node),
            percent(now),
            context.merged.runs[metric.run].name,
            percent(model.at(x) / whole),
            if model.is_poor() { " Its model fits poorly." } else { "" }
        );
        let mut finding = context.finding(FindingKind::Prediction, node, side(node), message);
        let ([low, high], formula) = (model.interval(x), model.formula(label));
        let [cost, low, high] = [model.at(x), low, high].map(|value| amount(metric, value));
        finding
            .evidence
            .push(format!("Per rank it follows {formula}, which gives {cost} ({low} to {high})."));
        finding.evidence.extend(model.caveat());
        (finding.target.metric, finding.target.columns) =
            (PREDICTED.to_owned(), FindingColumns::OverRuns);
        finding
    });
    findings.collect()
}
