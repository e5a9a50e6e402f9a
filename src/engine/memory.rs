//! Hands freed memory back to the system.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A job that takes longer may have freed much memory.
const LARGE_JOB: Duration = Duration::from_millis(150);
/// The next job pays for taking the memory again, so in a burst of small ones few do it.
const PAUSE: Duration = Duration::from_millis(400);

pub fn tidy_after(job: Duration) {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = LAST.lock();
    if job > LARGE_JOB || last.is_none_or(|last| last.elapsed() > PAUSE) {
        release_freed();
        *last = Some(Instant::now());
    }
}

/// glibc keeps the gaps that a large job leaves between its results, which can be a third of the process.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn release_freed() {
    // SAFETY: it takes no pointer, locks the allocator itself, and touches only memory that is free.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn release_freed() {}
