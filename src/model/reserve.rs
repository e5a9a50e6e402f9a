//! Room for a list of many megabytes that is about to be filled.

/// For `growth` times as many items as it has, on top of those. It is only a guess, so a failure does not matter.
pub fn reserve_in_proportion<T>(list: &mut Vec<T>, growth: f64) {
    const HUGE_PAGE: usize = 2 << 20;
    let additional = (list.len() as f64 * growth) as usize;
    if additional.saturating_mul(size_of::<T>()) >= HUGE_PAGE
        && list.try_reserve_exact(additional).is_ok()
    {
        advise_huge_pages(list.as_ptr().addr(), list.capacity() * size_of::<T>());
    }
}

/// Many systems give them only when asked. A fault for every 4 kB takes longer than writing them.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise_huge_pages(address: usize, size: usize) {
    let before = address % rustix::param::page_size();
    let page = std::ptr::without_provenance_mut(address - before);
    // SAFETY: this advice changes neither the contents nor the protection of any memory.
    unsafe { libc::madvise(page, before + size, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages(_: usize, _: usize) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_items_whether_or_not_there_is_room() {
        let items: Vec<u64> = (0..1000).collect();
        let mut list = items.clone();
        for too_much in [1e14, f64::INFINITY] {
            reserve_in_proportion(&mut list, too_much);
            assert_eq!(list.capacity(), items.len());
        }
        reserve_in_proportion(&mut list, 999.0);
        assert!(list.capacity() >= 1_000_000);
        assert_eq!(list, items);
    }
}
