//! Brings memory into the processor's cache ahead of its use.

const CACHE_LINE: usize = 64;

/// Reads an item from each cache line. These reads wait for memory all at once, where code that decides something by
/// each item would wait for one line after the other. The processor does it unasked only for a few long lists, and a
/// trace's rows are hundreds that take turns.
#[inline]
pub fn prefetch<T: Copy>(items: &[T]) {
    for item in items.iter().step_by((CACHE_LINE / size_of::<T>()).max(1)) {
        std::hint::black_box(*item);
    }
}
