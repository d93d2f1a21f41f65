//! Stable sorting that is compiled once.
//!
//! The standard library compiles a whole sort for each type and closure, which for all the lists
//! here would be a tenth of the wasm. Its sorts are faster, so they remain for lists as long as a tree.

use std::cmp::Ordering;

pub trait Sorting<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Each item's key is computed once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b]));
        arrange(order, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        let mut keys = Vec::with_capacity(self.len());
        for item in &*self {
            keys.push(key(item));
        }
        let order = sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        arrange(order, &mut |a, b| self.swap(a, b));
    }
}

fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// Brings the item that is at `order[place]` to each place, along the cycles of that permutation.
fn arrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let from = std::mem::replace(&mut order[place], place);
            swap(place, from);
            place = from;
        }
        order[place] = place;
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn the_order_is_that_of_the_standard_stable_sort(pairs: Vec<(u8, u8)>) {
            let [mut expected, mut by_key, mut by_comparison] = [(); 3].map(|()| pairs.clone());
            expected.sort_by_key(|pair| pair.0 % 8);
            by_key.order_by_key(|pair| pair.0 % 8);
            by_comparison.order_by(|a, b| (a.0 % 8).cmp(&(b.0 % 8)));
            assert_eq!([&by_key, &by_comparison], [&expected; 2]);
        }
    }
}
