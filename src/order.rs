//! Stable sorting that is compiled once.
//!
//! The standard sorts are compiled anew for every comparison, at several kilobytes each, and the program has hundreds.
//! These sort positions through a `dyn` comparison. That is slower, so the sorts that show in a profile keep the
//! standard ones.

use std::cmp::Ordering;

/// Each method gives the same order as the slice's `sort` of that name.
pub trait OrderBy<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> OrderBy<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let swaps = swaps(self.len(), &mut |one, other| {
            compare(&self[one], &self[other])
        });
        apply(swaps, self);
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let swaps = swaps(keys.len(), &mut |one, other| keys[one].cmp(&keys[other]));
        apply(swaps, self);
    }
}

/// For each position in turn, the one to swap it with. Empty for a list that is in order.
fn swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|position| compare(position - 1, position).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&one, &other| compare(one, other));
    for position in 0..count {
        // An item from an earlier position has been swapped away by now, perhaps more than once.
        let mut source = sources[position];
        while source < position {
            source = sources[source];
        }
        sources[position] = source;
    }
    sources
}

#[inline(never)]
fn apply<T>(swaps: Vec<usize>, items: &mut [T]) {
    for (position, other) in swaps.into_iter().enumerate() {
        items.swap(position, other);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (0..40).chain([1000]) {
            let items: Vec<(u8, usize)> = (0..count).map(|at| (random.u8(..9), at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);

            let [mut by_key, mut by_cached_key, mut whole] = [(); 3].map(|()| items.clone());
            by_key.order_by_key(|item| item.0);
            by_cached_key.order_by_cached_key(|item| item.0.to_string());
            whole.order();
            assert_eq!([&by_key, &by_cached_key, &whole], [&expected; 3]);

            by_key.order_by_key(|item| item.0);
            assert_eq!(by_key, expected);
        }
    }
}
