//! Finds the steps at which a series moves to another level, by circular binary segmentation
//! (Olshen, Venkatraman, Lucito and Wigler, 2004) with Student's t and Bonferroni's correction.

use std::ops::Range;

use super::inference::t_probability;

/// A shorter series says too little of its own noise.
pub const FEWEST_STEPS: usize = 5;
/// The search for a stretch that differs from both its sides takes the square of the length.
const LONGEST_SEARCHED: usize = 2000;

/// The first step of each new level, ascending. `chance` is that of finding one where there is none.
/// The noise is taken to be at least `resolution`.
pub fn change_points(series: &[f64], chance: f64, resolution: f64) -> Vec<usize> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(Some(0..series.len())));
    while let Some(Range { start, end }) = pending.pop() {
        let Some(inner) = odd_stretch(&series[start..end], chance, resolution) else { continue };
        let bounds = [start, start + inner.start, start + inner.end, end];
        found.extend(bounds[1..3].iter().filter(|&&step| step < end));
        pending.extend(bounds.windows(2).map(|own| own[0]..own[1]));
    }
    found.sort_unstable();
    found
}

/// The stretch that differs most from the rest, if noise doesn't explain it. One that lasts to the
/// end goes first, since there are far fewer of those to correct for.
fn odd_stretch(series: &[f64], chance: f64, resolution: f64) -> Option<Range<usize>> {
    let len = Some(series.len()).filter(|&len| len >= FEWEST_STEPS)?;
    let (count, mean) = (len as f64, series.iter().sum::<f64>() / len as f64);
    let mut sums = vec![0.0];
    series.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value - mean));
    let squares: f64 = series.iter().map(|value| (value - mean).powi(2)).sum();
    let explained = |own: &Range<usize>| {
        let inside = own.len() as f64;
        (sums[own.end] - sums[own.start]).powi(2) * count / (inside * (count - inside))
    };
    let best = |stretches: &mut dyn Iterator<Item = Range<usize>>, tried: f64| {
        let scored = stretches.map(|own| (explained(&own), own));
        let (most, stretch) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        // Differences of sums leave a residue even in a constant series.
        let least = resolution.max(mean.abs() * 1e-9).powi(2);
        let t = (most / ((squares - most) / (count - 2.0)).max(least)).sqrt();
        (t_probability(t, count - 2.0) * tried < chance / 2.0).then_some(stretch)
    };
    // A single odd step is an outlier, unless it is the latest.
    best(&mut (2..len).map(|start| start..len), count).or_else(|| {
        let starts = (2..len).filter(|_| len <= LONGEST_SEARCHED);
        let mut inner = starts.flat_map(|start| (start + 2..len).map(move |end| start..end));
        best(&mut inner, count * count / 2.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(levels: &[(f64, usize)]) -> Vec<usize> {
        let steps = levels.iter().flat_map(|&(level, count)| std::iter::repeat_n(level, count));
        let series = steps.zip([0.1, -0.1, 0.0].into_iter().cycle()).map(|own| own.0 + own.1);
        change_points(&Vec::from_iter(series), 0.001, 0.0)
    }

    #[test]
    fn levels_are_told_apart_also_where_one_comes_back() {
        assert_eq!(found(&[(5.0, 30)]), [0; 0]);
        assert_eq!(found(&[(5.0, 12), (6.0, 8)]), [12]);
        assert_eq!(found(&[(5.0, 20), (7.0, 4), (5.0, 20)]), [20, 24]);
        assert_eq!(found(&[(5.0, 10), (6.0, 10), (8.0, 10)]), [10, 20]);
    }

    #[test]
    fn one_odd_step_is_no_change_unless_it_is_the_latest() {
        assert_eq!(found(&[(5.0, 15), (9.0, 1), (5.0, 15)]), [0; 0]);
        assert_eq!(found(&[(5.0, 15), (9.0, 1)]), [15]);
    }
}
