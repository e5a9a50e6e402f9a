//! Brings memory into the processor's cache ahead of its use. The processor does that unasked only for a few long
//! lists, and a trace's rows are hundreds that take turns.

const CACHE_LINE: usize = 64;

/// Their cache lines are then waited for all at once, and not one after the other.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    for item in items.iter().step_by((CACHE_LINE / size_of::<T>()).max(1)) {
        prefetch_at(item);
    }
}

/// For a list that is read backwards, and has come to this position.
#[inline(always)]
pub fn prefetch_earlier<T>(items: &[T], position: usize) {
    const LINES_AHEAD: usize = 5;
    let address = items.as_ptr().wrapping_add(position);
    prefetch_at(address.wrapping_byte_sub(LINES_AHEAD * CACHE_LINE));
}

/// It is a hint that reads nothing, so the address need not be valid.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
pub fn prefetch_at<T>(address: *const T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, which cannot fault and changes no memory.
    unsafe { _mm_prefetch(address.cast(), _MM_HINT_T0) }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn prefetch_at<T>(_: *const T) {}
