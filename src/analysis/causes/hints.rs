//! Searches in sorted lists that start where the last search of the same list ended.

/// Lists whose numbers differ by a multiple of this share a hint, which only makes it a worse one.
const HINTS: usize = 1024;

/// Most results lie among so many items around the hint.
const NEAR: usize = 18;

/// The hints never change a result.
pub struct Hints([u32; HINTS]);

impl Default for Hints {
    fn default() -> Self {
        Self([0; HINTS])
    }
}

impl Hints {
    /// As that of a slice, in time by the logarithm of the distance from the last result for this `list`.
    #[inline(always)]
    pub fn partition_point<T>(
        &mut self,
        list: usize,
        items: &[T],
        is_before: impl Fn(&T) -> bool,
    ) -> usize {
        let hint = &mut self.0[list % HINTS];
        let first = (*hint as usize).saturating_sub(NEAR / 2);
        // A search of a fixed length has no branch that could be guessed wrong.
        if let Some([before, near @ .., after]) =
            items.get(first..).and_then(<[T]>::first_chunk::<NEAR>)
            && is_before(before)
            && !is_before(after)
        {
            let position = first + 1 + near.partition_point(is_before);
            *hint = position as u32;
            return position;
        }
        let mut start = items.len().min(*hint as usize);
        let mut end = start;
        let mut stride = 1;
        while start > 0 && !is_before(&items[start - 1]) {
            end = start - 1;
            start = start.saturating_sub(stride);
            stride *= 2;
        }
        while end < items.len() && is_before(&items[end]) {
            start = end + 1;
            end = items.len().min(end + stride);
            stride *= 2;
        }
        let position = start + items[start..end].partition_point(is_before);
        *hint = position as u32;
        position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_the_same_from_every_hint() {
        let items: Vec<usize> = (0..40).map(|item| item / 2).collect();
        let mut hints = Hints::default();
        for earlier in 0..22 {
            for wanted in 0..22 {
                hints.partition_point(0, &items, |&item| item < earlier);
                let found = hints.partition_point(0, &items[..37], |&item| item < wanted);
                assert_eq!(found, (2 * wanted).min(37));
            }
        }
    }
}
