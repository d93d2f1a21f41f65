//! Time in the calls of MPI and OpenMP that wait for others, and what they wait for.

use super::imbalance::place_of;
use crate::analysis::Category;
use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::late_ranks::{Delay, Timeline};
use crate::findings::peers::Spread;
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::uneven::{Balance, Uneven};
use crate::findings::wait_calls::FAMILIES;
use crate::findings::wording::{amount, share_of};
use crate::profile::statistics::{Statistic, descending};
use crate::profile::{NodeId, Side, Sorting};
use crate::views::percent;

/// As shares of the time of those who wait. A little waiting with no steady cause is in every program.
const LEAST_SHARE: f64 = 0.05;
const LEAST_WITHOUT_CAUSE: f64 = 0.1;
const LEAST_IN_ALL: f64 = 0.2;
const MOST_CALLS: usize = 3;
/// A function is the cause if its costs over the ranks are this near to the mirror image of the waiting,
/// and can account for this share of it.
const LEAST_LIKENESS: f64 = 0.7;
const LEAST_EXPLAINED: f64 = 0.3;
/// Or if the trace blames it for this share of the waiting.
const LEAST_IN_TRACE: f64 = 0.5;
const FOR_A_CAUSE: &str =
    "Mend what it waits for: divide that work evenly, or let the others work meanwhile.";

struct Cause {
    node: NodeId,
    place: Option<String>,
    /// Whether the same ranks are late throughout.
    is_steady: bool,
}

/// In `all`, ranks come before threads.
pub async fn find(context: &RuleContext<'_>, all: &[Balance]) -> Vec<Finding> {
    let (metric, tree, mut findings) = (context.metric(), context.tree(), Vec::new());
    let summary = &context.summary;
    for (&(category, family), calls) in
        FAMILIES.iter().zip(&context.waits).filter(|_| !metric.counts_calls)
    {
        let (is_mpi, threads) = (category == Category::Mpi, context.sharers(metric));
        // Only one thread of a rank calls MPI, and its whole team waits with it.
        let sharers = threads.map(|own| if is_mpi { own.min(summary.ranks.into()) } else { own });
        let whole = metric.total() * sharers.zip(threads).map_or(1.0, |(some, all)| some / all);
        let (calls, side) =
            if is_mpi { (calls.clone(), Side::Inclusive) } else { of_openmp(context, calls) };
        let (cost, sum) = (|node| metric.column(side).get(node), metric.over(tree, &calls, side));
        if sum < LEAST_SHARE * whole {
            continue;
        }
        let over = if is_mpi { all.first() } else { all.last() };
        let timeline = if is_mpi { Timeline::read(context).await } else { None };
        let ranked = context.ranked(&calls, &|node| node, &cost);
        for (position, &(node, own)) in ranked.iter().take(MOST_CALLS).enumerate() {
            // The costliest call also stands for the many small ones.
            let rest =
                ranked.iter().filter(|other| other.1 < LEAST_SHARE * whole && other.0 != node);
            let with_rest = own + rest.map(|other| other.1).filter(|_| position == 0).sum::<f64>();
            if with_rest < LEAST_SHARE * whole {
                break;
            }
            let is_it = |&other: &NodeId| tree.scope_id(other) == tree.scope_id(node);
            let contexts = Vec::from_iter(calls.iter().copied().filter(is_it));
            let (mut finding, is_steady) =
                describe(context, node, (&contexts, side), over, timeline.as_ref()).await;
            if position == 0 && ranked.len() > 1 {
                finding
                    .evidence
                    .push(format!("All waiting in {family} takes {}.", share_of(metric, sum)));
                finding.evidence.extend(context.listed("It is spent in", &ranked));
            }
            finding.gain = context.timed(Gain::of_total(metric, with_rest), metric, sharers);
            if !is_mpi && finding.cause.is_none() {
                finding.advice =
                    "Use fewer and larger parallel regions, a dynamic schedule, or nowait.";
            }
            let is_much = with_rest >= LEAST_WITHOUT_CAUSE * whole
                || (position == 0 && sum >= LEAST_IN_ALL * whole);
            findings.extend((is_steady || is_much).then_some(finding));
        }
    }
    findings
}

/// A runtime without symbols waits in the very frames that also call the program, so there it is their
/// own cost that counts.
fn of_openmp(context: &RuleContext<'_>, calls: &[NodeId]) -> (Vec<NodeId>, Side) {
    let (metric, tree) = (context.metric(), context.tree());
    let is_it = |node: &NodeId| {
        context.categories.of(*node) == Category::OpenMp && !tree.kind(*node).is_lexical()
    };
    let frames = Vec::from_iter(tree.counted().filter(is_it));
    let leading = costliest(&frames, &|node| metric.exclusive.get(node));
    let calls_program =
        context.contexts_of(leading).iter().any(|own| !context.is_opaque[own.index()]);
    if calls_program { (frames, Side::Exclusive) } else { (calls.to_vec(), Side::Inclusive) }
}

/// Also returns whether it has a steady cause.
async fn describe(
    context: &RuleContext<'_>,
    node: NodeId,
    (calls, side): (&[NodeId], Side),
    over: Option<&Balance>,
    timeline: Option<&Timeline>,
) -> (Finding, bool) {
    let (metric, tree, mut evidence) = (context.metric(), context.tree(), Vec::new());
    evidence.extend(context.callers(calls, &|node| metric.column(side).get(node)));
    let uneven = over.map_or(&[][..], |own| &own.uneven);
    let spread = match over {
        Some(over) => over.peers.spreads(context, &[(calls, side)]).await.pop().flatten(),
        None => None,
    };
    let fitting = spread.as_ref().map(|own| mirrored(own, uneven)).unwrap_or_default();
    let delay = timeline.and_then(|own| delay(context, own, calls, uneven));
    let mut cause = cause_of(context, &fitting, delay, &mut evidence);
    if let (None, Some(over), Some(spread)) = (&cause, over, &spread) {
        cause = cause_in_caller(context, over, node, spread, &mut evidence).await;
    }
    evidence.extend(spread.as_ref().and_then(|own| who_waits(context, own)));

    let in_row = metric.over(tree, &context.contexts_of(node), side);
    let is_unnamed =
        context.categories.of(node) == Category::OpenMp && context.full_name(node) == "[unknown]";
    let name = if is_unnamed { "OpenMP's runtime".to_owned() } else { context.name(node) };
    let share = share_of(metric, in_row);
    let message = match &cause {
        Some(Cause { node, place, .. }) => {
            let place = place.as_ref().map(|own| format!(" on {own}")).unwrap_or_default();
            format!("{name} waits for {}{place}, and takes {share}.", context.placed_name(*node))
        }
        None => format!("Waiting in {name} takes {share}."),
    };
    let mut finding =
        Finding { evidence, ..context.finding(FindingKind::Waiting, node, side, message) };
    finding.states(metric, "sum", in_row);
    if let Some(Balance { peers, .. }) = over {
        // Leaving out the helpers would change the total that the share is of.
        (finding.target.columns, finding.target.setup.grouping) =
            (FindingColumns::OverSources, peers.grouping);
    }
    finding.cause = cause.as_ref().map(|own| context.full_name(own.node));
    finding.advice = cause.as_ref().map_or(finding.advice, |_| FOR_A_CAUSE);
    (finding, cause.is_some_and(|own| own.is_steady))
}

fn steady(function: &Uneven) -> Cause {
    Cause { node: function.node, place: place_of(function), is_steady: true }
}

fn delay(
    context: &RuleContext<'_>,
    timeline: &Timeline,
    calls: &[NodeId],
    uneven: &[Uneven],
) -> Option<Delay> {
    let tree = context.tree();
    let function_of = |mut node: NodeId| {
        if let Some(known) = uneven.iter().find(|own| own.has(tree, node)) {
            return known.node;
        }
        while context.is_hidden(node) {
            node = tree.parent(node);
        }
        if context.is_opaque[node.index()] { node } else { context.own_function(node) }
    };
    timeline.delay(context, calls, &function_of)
}

/// The trace chooses among the functions that the sums admit. If they admit none, it alone can tell.
fn cause_of(
    context: &RuleContext<'_>,
    fitting: &[&Uneven],
    delay: Option<Delay>,
    evidence: &mut Vec<String>,
) -> Option<Cause> {
    let together = delay.as_ref().map(|own| own.together).filter(|&own| own >= LEAST_IN_TRACE);
    evidence.extend(together.map(|own| {
        format!("In the trace, no rank works for {} of it, so that is the transfer.", percent(own))
    }));
    let traced = delay
        .and_then(|own| own.function)
        .filter(|own| own.1 >= LEAST_IN_TRACE && own.0 != NodeId::ROOT);
    let Some((node, share, place)) = traced else { return fitting.first().copied().map(steady) };
    let known = fitting.iter().find(|own| own.node == node);
    if known.is_some() || fitting.is_empty() {
        let (name, share) = (context.name(node), percent(share));
        evidence.push(format!(
            "In the trace, {share} of it is time that the late rank spends longer in {name}."
        ));
    }
    evidence.extend(
        (fitting.is_empty() && place.is_none()).then(|| "It changes who is late.".to_owned()),
    );
    known.or(fitting.first()).copied().map(steady).or(Some(Cause { node, place, is_steady: false }))
}

/// Where no single function is to blame, all the work of the one that calls the wait may be.
async fn cause_in_caller(
    context: &RuleContext<'_>,
    over: &Balance,
    call: NodeId,
    waiting: &Spread,
    evidence: &mut Vec<String>,
) -> Option<Cause> {
    let caller = Some(context.caller(call)).filter(|&own| own != NodeId::ROOT)?;
    // Only one thread of a team has the caller on its stack.
    let work = [over.work_of(context, caller).await.filter(|own| own.spread.all.min > 0.0)?];
    let work = mirrored(waiting, &work).pop()?;
    let [least, most] =
        [work.spread.all.min, work.spread.all.max].map(|own| amount(context.metric(), own));
    evidence
        .push(format!("Without its waiting, {} takes {least} to {most}.", context.name(caller)));
    Some(steady(work))
}

/// The functions whose ranks with the most cost wait least, the likeliest first.
fn mirrored<'a>(waiting: &Spread, uneven: &'a [Uneven]) -> Vec<&'a Uneven> {
    let likeness = |function: &Uneven| {
        let (all, other) = (waiting.all, function.spread.all);
        let pairs = waiting.values.iter().zip(&function.spread.values);
        let covariance: f64 =
            pairs.map(|(a, b)| (a.1 - all.mean) * (b.1 - other.mean)).sum::<f64>() / all.count;
        let likeness = -covariance / (all.get(Statistic::Stddev) * other.get(Statistic::Stddev));
        let explained = ((other.max - other.mean) / all.mean).min(1.0);
        (likeness >= LEAST_LIKENESS && explained >= LEAST_EXPLAINED).then_some(likeness * explained)
    };
    let mut fitting = Vec::from_iter(uneven.iter().filter_map(|own| Some((likeness(own)?, own))));
    fitting.order_by_key(|own| descending(own.0));
    fitting.into_iter().map(|own| own.1).collect()
}

/// Nothing where a file has only statistics, which lack the minimum.
fn who_waits(context: &RuleContext<'_>, spread: &Spread) -> Option<String> {
    let (longest, shortest) =
        spread.near(spread.all.max, false).zip(spread.near(spread.all.min, false))?;
    let [least, most] =
        [spread.all.min, spread.all.max].map(|value| amount(context.metric(), value));
    Some(match spread.all.min < 0.8 * spread.all.max {
        true => format!(
            "Waiting longest, up to {most}: {longest}. Waiting least, down to {least}: {shortest}."
        ),
        false if least == most => format!("Each waits for {most}."),
        false => format!("All wait about as long: {least} to {most}."),
    })
}
