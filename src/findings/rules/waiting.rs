//! Time in the calls of MPI and OpenMP that wait for others.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::peers::Peers;
use crate::findings::rule_context::RuleContext;
use crate::findings::wait_calls::{FAMILIES, Family};
use crate::findings::wording::{amount, share_of};
use crate::profile::{NodeId, Side};

const LEAST_SHARE: f64 = 0.03;

pub async fn find(context: &RuleContext<'_>, peers: Option<&Peers>) -> Vec<Finding> {
    let (metric, mut findings) = (context.metric(), Vec::new());
    if metric.counts_calls {
        return findings;
    }
    let cost = |node| metric.inclusive.get(node);
    for (Family { name, .. }, calls) in FAMILIES.iter().zip(&context.waits) {
        let (sum, ranked) = (
            metric.inclusive.sum(calls.iter().copied()),
            context.ranked(calls, &|node| node, &cost),
        );
        let Some(&(node, _)) = ranked.first().filter(|_| sum >= LEAST_SHARE * metric.total())
        else {
            continue;
        };
        let message = format!(
            "Waiting in {name} takes {}, most of all in {}.",
            share_of(metric, sum),
            context.name(node)
        );
        let mut finding = context.finding(FindingKind::Waiting, node, Side::Inclusive, message);
        finding.gain = Gain::of_total(metric, sum);
        finding
            .evidence
            .extend(context.listed("It is spent in", &ranked).filter(|_| ranked.len() > 1));
        finding.evidence.extend(context.callers(calls, &cost));
        if let Some(peers) = peers {
            (finding.target.columns, finding.target.setup.grouping) =
                (FindingColumns::OverSources, peers.grouping);
            finding.evidence.extend(who_waits(context, peers, calls).await);
        }
        findings.push(finding);
    }
    findings
}

async fn who_waits(context: &RuleContext<'_>, peers: &Peers, calls: &[NodeId]) -> Option<String> {
    let spread = peers.spread(context, calls).await?;
    let [least, most] =
        [spread.all.min, spread.all.max].map(|value| amount(context.metric(), value));
    Some(match spread.all.min < 0.8 * spread.all.max {
        true => format!(
            "Waiting longest, up to {most}: {}. Waiting least, down to {least}, and so perhaps waited for: {}.",
            spread.near(spread.all.max)?,
            spread.near(spread.all.min)?
        ),
        false => format!(
            "All {} {} wait about as long: {least} to {most}.",
            spread.all.count, peers.noun
        ),
    })
}
