//! A value that takes a parallel pass to compute, and is computed when it is first needed.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::progress::Progress;

pub struct Lazy<T> {
    value: OnceLock<T>,
    computing: Mutex<()>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), computing: Mutex::new(()) }
    }
}

impl<T: Send + Sync> Lazy<T> {
    /// Others who ask meanwhile wait, until they are cancelled. After an error the next caller tries again.
    pub fn get(&self, progress: &Progress, compute: impl FnOnce() -> Result<T> + Send) -> Result<&T> {
        loop {
            if let Some(value) = self.value.get() {
                return Ok(value);
            }
            progress.check()?;
            if let Some(_turn) = self.computing.try_lock_for(Duration::from_millis(20))
                && self.value.get().is_none()
            {
                let value = in_own_pool(compute)?;
                return Ok(self.value.get_or_init(|| value));
            }
        }
    }
}

/// The shared pool's threads may all be waiting for this very value, so it needs threads of its own.
fn in_own_pool<T: Send>(compute: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let pool = pool.map_err(|cause| Error::new(format!("cannot start worker threads: {cause}")))?;
    // A pool's thread that called `install` itself would take up other jobs while it holds the lock.
    std::thread::scope(|scope| scope.spawn(|| pool.install(compute)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn parallel_callers_share_one_parallel_computation() {
        let (lazy, runs) = (Lazy::default(), AtomicUsize::new(0));
        let compute = || Ok(runs.fetch_add(1, Relaxed) + (0..1000usize).into_par_iter().sum::<usize>());
        assert!((0..64).into_par_iter().all(|_| lazy.get(&Progress::default(), compute) == Ok(&499_500)));
        assert_eq!(runs.into_inner(), 1);
    }
}
