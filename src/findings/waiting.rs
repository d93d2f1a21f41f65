//! Time in the calls of MPI and OpenMP that wait for others.

use super::peers::Peers;
use super::rule_context::{RuleContext, amount, share_of};
use super::{Aspect, Finding, FindingKind, Gain};
use crate::profile::{NodeId, Side};

const LEAST_SHARE: f64 = 0.03;

pub struct Family {
    name: &'static str,
    pattern: &'static str,
    /// A call that has such a function below it does the program's work too.
    unless: Option<&'static str>,
}

pub const FAMILIES: [Family; 2] = [
    Family {
        name: "MPI",
        pattern: r"/^(?i)p?mpi_(wait(all|any|some)?|test(all|any|some)?|barrier|[sr]?send|m?recv|sendrecv(_replace)?|[im]?probe|bcast|(all)?reduce(_scatter(_block)?)?|(ex)?scan|(neighbor_)?(all)?gatherv?|scatterv?|(neighbor_)?alltoall[vw]?|win_(fence|lock|wait|flush)(_all)?|finalize)_*(f08_*)?\b/",
        unless: None,
    },
    Family {
        name: "OpenMP",
        pattern: r"/^(<omp (idle|\w+ wait)>|(GOMP|gomp|__kmpc?)_(\w*barrier|wait|taskwait|critical))/",
        unless: Some("/^(gomp_barrier_handle_tasks|__kmp_invoke_task)/"),
    },
];

impl Family {
    /// The outermost ones.
    pub fn calls(&self, context: &RuleContext<'_>) -> Vec<NodeId> {
        let (mut calls, tree) = (context.matches(self.pattern), context.tree());
        if let Some(pattern) = self.unless.filter(|_| !calls.is_empty()) {
            let tasks = context.matches(pattern);
            let next_task = |call: NodeId| tasks.get(tasks.partition_point(|&task| task < call));
            calls
                .retain(|&call| next_task(call).is_none_or(|&task| task >= tree.subtree_end(call)));
        }
        tree.outermost(&calls).collect()
    }
}

pub async fn find(context: &RuleContext<'_>, peers: Option<&Peers>) -> Vec<Finding> {
    let (metric, mut findings) = (context.metric(), Vec::new());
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
            (finding.lead.aspect, finding.lead.setup.grouping) =
                (Aspect::OverSources, peers.grouping);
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
