//! Sorting for lists that are short or sorted once.
//!
//! The standard library compiles its sort anew for every call, at several kilobytes of wasm each.
//! These share one copy, and pay with an indirect call for each comparison.

use std::cmp::Ordering;

pub trait CompactSort<T> {
    /// Stable. Each key is computed once.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> CompactSort<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        let mut order = sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        // Follows each cycle of the permutation, and marks the places that are done.
        for start in 0..order.len() {
            let mut place = start;
            loop {
                let from = std::mem::replace(&mut order[place], place);
                if from == start || from == place {
                    break;
                }
                self.swap(place, from);
                place = from;
            }
        }
    }
}

#[inline(never)]
fn sorted_positions(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    order
}

/// Orders costs, which are never NaN, from the highest down.
pub fn descending(value: f64) -> std::cmp::Reverse<i64> {
    let bits = value.to_bits() as i64;
    std::cmp::Reverse(if bits < 0 { bits ^ i64::MAX } else { bits })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for len in 0..60 {
            let mut ours: Vec<_> = (0..len).map(|i| (f64::from(i * i * 7 % 11) - 4.5, i)).collect();
            let mut standard = ours.clone();
            ours.order_by(|pair| descending(pair.0));
            standard.sort_by(|a, b| b.0.total_cmp(&a.0));
            assert_eq!(ours, standard);
        }
    }
}
