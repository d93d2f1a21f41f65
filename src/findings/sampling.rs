//! How much cost one sample stands for.

use super::rule_context::RuleContext;
use crate::profile::seconds_in;

/// For these timers, HPCToolkit stores the time and not the number of samples. It takes about 200
/// samples a second.
const TIMERS: [&str; 3] = ["CPUTIME", "REALTIME", "WALLCLOCK"];
const USUAL_PERIOD_SECONDS: f64 = 0.005;

/// The cost that one sample stands for, where that is known or can be estimated.
pub fn sample_size(context: &RuleContext<'_>) -> Option<f64> {
    let (metric, run) = (context.metric(), &context.merged.runs[context.metric().run]);
    let is_timer = |name: &str| TIMERS.iter().any(|timer| name.starts_with(timer));
    let mut sizes = run.parts.iter().map(|part| {
        let (own, factor) = part.counterpart(metric)?;
        let counter = part.profile.metrics.iter().find(|other| other.name == "samples");
        let are_whole = |counter: &&crate::profile::Metric| {
            counter.exclusive.entries().all(|entry| entry.1.fract() == 0.0)
        };
        let size = match part
            .profile
            .sample_count
            .or(counter.filter(are_whole).map(|counter| counter.total()))
        {
            Some(count) => own.total() / count,
            None if is_timer(&own.name) => {
                let costs = own.exclusive.entries().map(|entry| entry.1);
                costs.fold(USUAL_PERIOD_SECONDS / seconds_in(own.unit.as_deref()?)?, f64::min)
            }
            None => return None,
        };
        Some(size * factor)
    });
    sizes
        .try_fold(f64::INFINITY, |least, size| Some(least.min(size?)))
        .filter(|size| size.is_finite() && *size > 0.0)
}
