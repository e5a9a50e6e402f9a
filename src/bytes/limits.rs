//! What `ulimit` allows the process. Login nodes often set these low.

use std::sync::LazyLock;

/// In bytes, where it is limited. Maps, stacks and the allocator's reserves all count against it.
pub fn address_space() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| soft_limit(Resource::AddressSpace));
    *LIMIT
}

/// How many files may be open at once.
pub fn descriptors() -> usize {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| soft_limit(Resource::Descriptors));
    LIMIT.map_or(usize::MAX, |limit| limit as usize)
}

/// How many maps the process may have. Only Linux has such a limit, and its usual one serves for other systems.
pub fn maps() -> usize {
    const USUAL: usize = 65_530;
    static LIMIT: LazyLock<Option<usize>> = LazyLock::new(|| {
        let text = std::fs::read_to_string("/proc/sys/vm/max_map_count").ok()?;
        text.trim().parse().ok()
    });
    LIMIT.unwrap_or(USUAL)
}

/// Keeps the allocator's reserves to an eighth of a limited address space. Call it before threads are started.
///
/// glibc reserves 64 MiB for each thread that allocates, so 32 threads would use up 2 GiB while holding nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn fit_allocator() {
    const ARENA_SIZE: u64 = 64 << 20;
    if let Some(limit) = address_space() {
        let arenas = (limit / 8 / ARENA_SIZE).clamp(1, 1024);
        // SAFETY: it takes no pointer, and locks the allocator itself.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as libc::c_int) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn fit_allocator() {}

enum Resource {
    AddressSpace,
    Descriptors,
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn soft_limit(resource: Resource) -> Option<u64> {
    let resource = match resource {
        Resource::AddressSpace => libc::RLIMIT_AS,
        Resource::Descriptors => libc::RLIMIT_NOFILE,
    };
    let mut limit = libc::rlimit {
        rlim_cur: libc::RLIM_INFINITY,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: the pointer is to a valid `rlimit`, which stays as it is if the call fails.
    unsafe { libc::getrlimit(resource, &mut limit) };
    if limit.rlim_cur == libc::RLIM_INFINITY {
        return None;
    }
    #[allow(
        clippy::useless_conversion,
        reason = "the type differs between systems"
    )]
    u64::try_from(limit.rlim_cur).ok()
}

#[cfg(not(unix))]
fn soft_limit(_resource: Resource) -> Option<u64> {
    None
}
