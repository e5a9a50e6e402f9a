//! A value that takes a parallel pass to compute, and is computed when it is first needed.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use crate::error::Result;
use crate::progress::Progress;
use crate::threads;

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
            let Some(turn) = self.computing.try_lock_for(Duration::from_millis(20)) else { continue };
            if let Some(value) = self.value.get() {
                return Ok(value);
            }
            let value = match in_own_pool(compute) {
                Ok(value) => value?,
                Err(compute) => {
                    // A worker takes up other jobs meanwhile. If one asked for this value, it would wait for itself.
                    drop(turn);
                    compute()?
                }
            };
            return Ok(self.value.get_or_init(|| value));
        }
    }
}

/// The shared pool's threads may all be waiting for this very value, so it needs threads of its own.
/// Where the system grants none, `compute` is given back.
fn in_own_pool<T: Send, F: FnOnce() -> T + Send>(compute: F) -> std::result::Result<T, F> {
    let count = rayon::current_num_threads();
    let mut waiting = Some(compute);
    let run = || {
        let pool = threads::own_pool(count)?;
        Some(pool.install(waiting.take()?))
    };
    // A pool's thread that called `install` itself would take up other jobs while it holds the lock.
    let value = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, run).ok()?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    value.ok_or_else(|| waiting.expect("it is taken only to give a value"))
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
