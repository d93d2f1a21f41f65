//! What the rules for hot spots and hot loops count as hot.

const LEAST_SHARE: f64 = 0.1;
/// Below half of the total, a hot spot must have this many times the median cost of the others.
const STANDS_OUT: f64 = 2.0;

/// The hot entries of `ranked`, which has the largest cost first. Where all are alike, none is hot.
pub fn outstanding<T>(ranked: &[(T, f64)], total: f64) -> impl Iterator<Item = &(T, f64)> {
    let median = ranked.get(ranked.len().div_ceil(2)).map_or(0.0, |pair| pair.1);
    ranked.iter().take_while(move |&&(_, cost)| {
        cost >= LEAST_SHARE * total && (cost >= STANDS_OUT * median || cost > total / 2.0)
    })
}
