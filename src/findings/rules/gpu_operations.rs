//! Copies and synchronisation that take long beside the kernels.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::gpu::{frames, measured};
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::amount;
use crate::profile::gpu_metrics::{GpuMetric, TIME_BY_OPERATION};
use crate::profile::{Metric, Side, in_run};

/// The kind of finding, its metric, the start of its sentence, and the share of the kernels' time
/// from which it is reported. Most programs wait for as long as their kernels run.
const OPERATIONS: [(FindingKind, GpuMetric, &str, f64); 3] = [
    (FindingKind::GpuCopies, GpuMetric::ExplicitCopies, "Copies to and from the GPU take", 0.25),
    (FindingKind::GpuCopies, GpuMetric::ImplicitCopies, "The GPU's implicit copies take", 0.25),
    (FindingKind::GpuSync, GpuMetric::Synchronisation, "Synchronising with the GPU takes", 1.25),
];

pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let kernels = measured(context, GpuMetric::Kernels);
    let kernel_time = kernels.map_or(0.0, Metric::total);
    let operations = || {
        OPERATIONS.iter().filter_map(|operation| Some((operation, measured(context, operation.1)?)))
    };
    let whole = operations().fold(kernel_time, |sum, (_, metric)| sum + metric.total());
    let finding =
        |(&(kind, _, title, least), metric): (&(FindingKind, GpuMetric, &str, f64), &Metric)| {
            let (time, own, frames) =
                (metric.total(), |node| metric.exclusive.get(node), frames(context, metric));
            let callers = context.ranked(&frames, &|node| context.caller(node), &own);
            let &(node, _) = callers.first().filter(|_| time >= least * kernel_time)?;
            let message = match kernels {
                Some(kernels) => format!(
                    "{title} {}, against {} in kernels.",
                    amount(metric, time),
                    amount(kernels, kernel_time)
                ),
                None => format!("{title} {}, and no kernel ran.", amount(metric, time)),
            };
            let mut finding = context.finding(kind, node, Side::Inclusive, message);
            finding.evidence.extend(
                context.listed("It is spent in", &context.ranked(&frames, &|node| node, &own)),
            );
            finding.evidence.extend(context.listed("Called from", &callers));
            let gain = Gain::new(metric, time, whole, "all GPU operations");
            finding.gain = context.timed(gain, metric, context.sharers(metric));
            [metric].into_iter().chain(kernels).for_each(|own| finding.states_total(own));
            let all = measured(context, GpuMetric::AllOperations).map(|own| own.name.clone());
            let run = &context.merged.runs[metric.run].name;
            let all = all.unwrap_or_else(|| in_run(run, TIME_BY_OPERATION).0);
            let beside = FindingColumns::Within(
                [all].into_iter().chain(kernels.map(|own| own.name.clone())).collect(),
            );
            (finding.target.metric, finding.target.is_function, finding.target.columns) =
                (metric.name.clone(), false, beside);
            Some(finding)
        };
    operations().filter_map(finding).collect()
}
