//! The bytes that a collection has allocated itself, without those that its items point to.

use std::collections::HashMap;

/// Spare capacity is memory too, which a slice would not tell.
#[allow(clippy::ptr_arg)]
pub fn vec_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// A list of lists, with the inner ones.
pub fn nested_bytes<T>(lists: &Vec<Vec<T>>) -> usize {
    vec_bytes(lists) + lists.iter().map(vec_bytes).sum::<usize>()
}

/// A hash table has eight buckets for every seven items of its capacity, and a control byte for each.
pub fn map_bytes<K, V, S>(map: &HashMap<K, V, S>) -> usize {
    (map.capacity() * 8).div_ceil(7) * (size_of::<(K, V)>() + 1)
}
