//! Puts ranks that behave alike in groups. A group is split only at a clear gap, so the result is the
//! same for any number of ranks, and a smooth gradient stays one group.

use crate::profile::Sorting;

const MOST_GROUPS: usize = 8;
/// A smaller gap, as a share of the longest rank's time, sets no ranks apart.
const LEAST_GAP: f64 = 0.03;
/// Nor does one of fewer standard errors of sampling.
const LEAST_ERRORS: f64 = 4.0;

struct Split {
    gap: f64,
    column: usize,
    /// The lowest value above the gap.
    value: f64,
}

/// `columns` has, for each function, its cost on each rank. `sample` is the cost of one sample, or zero.
/// The groups ascend by their first ranks.
pub fn groups(columns: &[Vec<f64>], longest: f64, sample: f64) -> Vec<Vec<usize>> {
    let best_split = |ranks: &[usize]| {
        let splits = columns.iter().enumerate().filter_map(|(column, values)| {
            let mut own = Vec::from_iter(ranks.iter().map(|&rank| values[rank]));
            let [least, most] = [f64::min, f64::max].map(|pick| own.iter().copied().reduce(pick));
            Some(most? - least?).filter(|&range| range >= LEAST_GAP * longest)?;
            own.sort_unstable_by(f64::total_cmp);
            let gaps = own.windows(2).filter_map(|pair| {
                let (gap, error) = (pair[1] - pair[0], ((pair[0] + pair[1]) * sample).sqrt());
                let is_clear = gap > (LEAST_GAP * longest).max(LEAST_ERRORS * error);
                is_clear.then_some(Split { gap, column, value: pair[1] })
            });
            gaps.max_by(|a, b| a.gap.total_cmp(&b.gap))
        });
        splits.max_by(|a, b| a.gap.total_cmp(&b.gap))
    };
    let all = Vec::from_iter(0..columns.first().map_or(0, Vec::len));
    let mut groups = vec![(best_split(&all), all)];
    while groups.len() < MOST_GROUPS {
        let gap = |position: &usize| groups[*position].0.as_ref().map_or(0.0, |own| own.gap);
        let widest = (0..groups.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        let Some(Split { column, value, .. }) = groups[widest].0 else { break };
        let ranks = groups.swap_remove(widest).1.into_iter();
        let (low, high): (Vec<_>, Vec<_>) = ranks.partition(|&rank| columns[column][rank] < value);
        groups.extend([low, high].map(|own| (best_split(&own), own)));
    }
    let mut groups = Vec::from_iter(groups.into_iter().map(|own| own.1));
    groups.order_by_key(|ranks| ranks.first().copied());
    groups
}
