//! Copies and synchronisation that take long beside the kernels.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::gpu::{KERNELS, frames, named};
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::amount;
use crate::profile::{Metric, Side};

/// The kind of finding, its metric, the start of its sentence, and the share of the kernels' time
/// from which it is reported. Most programs wait for as long as their kernels run.
const OPERATIONS: [(FindingKind, &str, &str, f64); 3] = [
    (FindingKind::GpuCopies, "GXCOPY (sec)", "Copies to and from the GPU take", 0.25),
    (FindingKind::GpuCopies, "GICOPY (sec)", "The GPU's implicit copies take", 0.25),
    (FindingKind::GpuSync, "GSYNC (sec)", "Synchronising with the GPU takes", 1.25),
];
pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let kernels = named(context, KERNELS);
    let kernel_time = kernels.map_or(0.0, Metric::total);
    let measured = || {
        OPERATIONS.iter().filter_map(|operation| Some((operation, named(context, operation.1)?)))
    };
    let whole = measured().fold(kernel_time, |sum, (_, metric)| sum + metric.total());
    let finding =
        |(&(kind, _, title, least), metric): (&(FindingKind, &str, &str, f64), &Metric)| {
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
            finding.gain = Gain::new(metric, time, whole, "all GPU operations");
            let beside = FindingColumns::Beside(
                kernels.iter().map(|kernels| kernels.name.clone()).collect(),
            );
            (finding.target.metric, finding.target.is_function, finding.target.columns) =
                (metric.name.clone(), false, beside);
            Some(finding)
        };
    measured().filter_map(finding).collect()
}
