//! The verdict on a run's total: slower, faster, the same, or unclear.

use serde::Serialize;

use crate::analysis::{Noise, repeats_to_find};
use crate::profile::Metric;

/// Smaller changes are not reported, unless a gate asks for them.
pub const LEAST_PERCENT: f64 = 2.0;

/// How a run compares with the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It costs more, by more than noise.
    Slower,
    /// It costs less, by more than noise.
    Faster,
    /// Any difference is small.
    Same,
    /// The noise could hide a difference that matters.
    Unclear,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub verdict: Verdict,
    pub run: String,
    /// In percent. Only repeats give an interval.
    pub growth: f64,
    pub interval: Option<[f64; 2]>,
    pub is_significant: bool,
    /// How many repeats of each side would settle an unclear verdict.
    pub repeats_needed: Option<u32>,
    pub text: String,
}

impl Judgement {
    /// `whole` is what the percents are of, and `limit` the growth that the user would tolerate.
    /// In a scaling study, the baseline stands for ideal scaling from it.
    pub fn new(
        noise: &Noise<'_>,
        whole: f64,
        limit: Option<f64>,
        [baseline, run]: [&str; 2],
        ideal: Option<&str>,
    ) -> Self {
        let (difference, percent) =
            (noise.difference(&Metric::total), |own: f64| 100.0 * own / whole);
        let (growth, has_repeats) = (percent(difference.value), noise.has_repeats());
        let interval = has_repeats.then(|| difference.interval(noise.chance).map(percent));
        let is_significant = !has_repeats || noise.is_exceeded(&Metric::total);
        let [least, tolerated] =
            [f64::min, f64::max].map(|pick| pick(limit.unwrap_or(f64::NAN), LEAST_PERCENT));
        let verdict = match interval.unwrap_or([growth; 2]) {
            _ if is_significant && growth > least => Verdict::Slower,
            _ if is_significant && growth < -least => Verdict::Faster,
            [low, high] if -tolerated <= low && high <= tolerated => Verdict::Same,
            _ if is_significant && growth > 0.0 => Verdict::Slower,
            _ if is_significant && growth < 0.0 => Verdict::Faster,
            _ => Verdict::Unclear,
        };
        let [before, after] = noise.samples(&Metric::total);
        let repeats_needed = (verdict == Verdict::Unclear).then(|| {
            // Either the growth turns out to be real, or the interval shrinks to within the tolerance.
            let size = growth.abs().max(tolerated - growth.abs()) / percent(1.0);
            let variances = [before, after].map(|own| own.variance);
            let sum = Some(variances[0] + variances[1]).filter(|sum| !sum.is_nan());
            let sum = sum.unwrap_or(2.0 * variances[0].max(variances[1]));
            repeats_to_find(size, sum, noise.chance).max(before.count.min(after.count) + 1.0) as u32
        });
        let title = match verdict {
            Verdict::Slower => "Slower",
            Verdict::Faster => "Faster",
            Verdict::Same => "The same",
            Verdict::Unclear => "Unclear",
        };
        let certainty = match interval {
            Some([low, high]) => format!(
                " ({low:+.1}% to {high:+.1}%, from {} and {} runs).",
                before.count, after.count
            ),
            None => ". With one run a side, the noise between runs is unknown.".to_owned(),
        };
        let advice =
            repeats_needed.map(|count| format!(" About {count} repeats of each would settle it."));
        let ([verb, more], size) =
            (if growth < 0.0 { ["gains", "less"] } else { ["loses", "more"] }, growth.abs());
        let claim = match ideal {
            Some(ideal) => format!("{verb} {size:.1}% of its cost against {ideal} from {baseline}"),
            None => format!("costs {size:.1}% {more} than {baseline}"),
        };
        let text = format!("{title}: {run} {claim}{certainty}{}", advice.unwrap_or_default());
        Self {
            verdict,
            run: run.to_owned(),
            growth,
            interval,
            is_significant,
            repeats_needed,
            text,
        }
    }
}
