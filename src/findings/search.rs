//! Runs the rules, and ranks what they find.

use std::sync::Arc;

use super::comparison::Comparison;
use super::doubts::{cautions, doubts};
use super::finding::{Finding, Findings};
use super::input::{FindingsInput, MOST_RECORDS};
use super::judgement::Verdict;
use super::peers::all_peers;
use super::ranking::ranked;
use super::rule_context::RuleContext;
use super::rules::{
    ON_SUMS, changes, growth, imbalance, improvement, outliers, prediction, reader_warnings,
    slow_ranks, source_totals, waiting,
};
use super::uneven::Balance;
use crate::analysis::{
    Calculation, DistributionRequest, History, MergedProfile, Setup, TRACE_TIME, TimeRangeProfile,
    scaled_run,
};
use crate::profile::statistics::descending;
use crate::profile::{Side, Sorting};
use crate::storage::pause;
use crate::views::summary::SummaryView;

/// Of more runs than this, only the worst get findings, unless a verdict rests on those.
const MOST_EXPLAINED: usize = 8;

pub async fn find(input: FindingsInput) -> Findings {
    let (list, doubts) = (reader_warnings::find(&input), doubts(&input));
    let cautions = if input.request.is_gate { cautions(&input) } else { Vec::new() };
    let is_signed = input.metric.is_some_and(|own| input.merged.profile.metrics[own].is_signed);
    let mut findings = Findings { list, doubts, cautions, is_signed, ..Findings::default() };
    let has_cost = |&metric: &usize| input.merged.profile.metrics[metric].total() > 0.0;
    if let Some(metric) = input.metric.filter(has_cost) {
        let context =
            RuleContext::new(&input, input.merged.clone(), input.setup.clone(), metric).await;
        findings.summary = Some(&context.summary)
            .filter(|own| own.ranks > 0)
            .map(|own| SummaryView::new(own, &input.merged));
        findings.is_partial = context.summary.is_unread;
        between_runs(&context, &mut findings).await;
        findings.list.extend([prediction::find(&context), outliers::find(&context)].concat());
        let mut of_run = Vec::new();
        // These rules speak of shares of the total, which mean nothing where costs cancel.
        if !is_signed {
            for rule in ON_SUMS {
                pause().await;
                of_run.extend(rule(&context));
            }
            of_run.extend(over_sources(&context, &mut findings.is_partial).await);
        }
        if let runs @ [_, _, ..] = &input.merged.runs[..] {
            let place = format!("This is in {}.", runs[context.metric().run].name);
            of_run.iter_mut().for_each(|finding| finding.evidence.insert(0, place.clone()));
        }
        findings.list.extend(of_run);
    }
    findings.failure = input.failure.get().cloned();
    findings.list = ranked(findings.list);
    findings
}

/// Judges each run against the baseline, or a history as a whole.
async fn between_runs(context: &RuleContext<'_>, findings: &mut Findings) {
    if let Some(history) = History::new(&context.merged, context.metric()) {
        findings.list.extend(changes::find(context, &history));
        findings.totals.push(changes::judgement(context, &history));
        findings.judgement = findings.totals.first().cloned();
        return findings.growth = Some(findings.totals[0].growth);
    }
    let largest = scaled_run(&context.merged.runs, context.merged.baseline);
    let all = Comparison::all(context).into_iter().map(|own| (own.judgement(context), own));
    let mut all = Vec::from_iter(all);
    findings.totals.extend(all.iter().map(|own| own.0.clone()));
    all.retain(|(_, own)| own.scaling.is_none() || own.after.run == largest);
    all.order_by_key(|(own, _)| (own.verdict != Verdict::Slower, descending(own.growth)));
    findings.judgement = all.first().map(|own| own.0.clone());
    findings.growth = findings.judgement.as_ref().map(|own| own.growth);
    // Ranks of one run have no verdict.
    findings.judgement.take_if(|_| context.setup.singled_out.is_some());
    if all.len() > MOST_EXPLAINED && !context.input.request.is_gate {
        all.truncate(MOST_EXPLAINED);
        findings
            .cautions
            .push(format!("Only the {MOST_EXPLAINED} runs that grew most are explained."));
    }
    all.order_by_key(|(_, own)| own.after.run);
    for (_, comparison) in &all {
        pause().await;
        findings.list.extend(growth::find(context, comparison));
        // Ranks that wait less than others are the late ones.
        if comparison.scaling.is_none() && context.setup.singled_out.is_none() {
            findings.list.extend(improvement::find(context, comparison));
        }
    }
}

/// Runs the rules that need the values of single sources, or say more with them.
async fn over_sources(context: &RuleContext<'_>, is_partial: &mut bool) -> Vec<Finding> {
    let run = &context.merged.runs[context.metric().run];
    if context.setup.singled_out.is_some() {
        return waiting::find(context, &[]).await;
    }
    let (peers, sum) = all_peers(context).await;
    let all = Balance::all(context, peers, is_partial).await;
    let mut findings = waiting::find(context, &all).await;
    findings.extend(sum.and_then(|sum| source_totals::find(context, sum)));
    findings.extend(imbalance::find(context, &all).await);
    if let Some(ranks) = all.first().filter(|own| !own.uneven.is_empty()) {
        findings.extend(slow_ranks::find(context, &ranks.peers).await);
    }
    if run.peers().len() > 1 {
        let calculation = Calculation::of_cost(context.metric, Side::Inclusive);
        let metrics = &context.merged.profile.metrics;
        let request = DistributionRequest {
            run,
            metrics,
            calculation: &calculation,
            counts_idle: false,
            keeps_values: false,
        };
        *is_partial |= !context.input.request.is_thorough && !request.is_cheap(1);
    } else if let Some(traced) = from_trace(context, is_partial).await {
        let all = Balance::all(&traced, all_peers(&traced).await.0, is_partial).await;
        findings.extend(imbalance::find(&traced, &all).await);
    }
    findings
}

/// For a profile that has only sums, a context with the costs that its trace gives for each source.
async fn from_trace<'a>(
    context: &RuleContext<'a>,
    is_partial: &mut bool,
) -> Option<RuleContext<'a>> {
    let (input, merged, run) = (context.input, &context.merged, context.metric().run);
    let is_summed = merged.runs[run].parts[0].profile.sources.values.is_none();
    if !is_summed || context.setup.excerpt.is_some() {
        return None;
    }
    let traces = input.tolerate(merged.traces().await.all_readable())?;
    let counts = || traces.all().flat_map(|trace| &trace.lines).map(|line| line.count);
    if counts().filter(|&count| count > 0).count() < 2 {
        return None;
    } else if !input.request.is_thorough && counts().fold(0, u64::saturating_add) > MOST_RECORDS {
        *is_partial = true;
        return None;
    }
    let time_range =
        TimeRangeProfile { to: traces.duration() as f64 / 1e9, ..TimeRangeProfile::default() };
    let setup = Setup { excerpt: Some(time_range), ..context.setup.clone() };
    let joined = MergedProfile::new(&input.inputs, setup.clone(), Vec::new(), &input.done).await;
    let joined = input.tolerate(joined)?;
    let traced = setup
        .transforms
        .iter()
        .fold(Arc::new(joined), |last, step| Arc::new(last.transformed(step)));
    let metric = traced
        .profile
        .metrics
        .iter()
        .position(|own| own.run == run && own.bare_name() == TRACE_TIME)?;
    Some(RuleContext::new(input, traced, setup, metric).await)
}
