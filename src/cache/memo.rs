//! A value that a reader or an analysis computes when it is first needed, and again after it was evicted.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::cached::Cached;
use super::store::Cache;
use crate::error::Result;
use crate::progress::Progress;
use crate::threads;

/// Under this the cache keeps a memo's value, until the memo is dropped at the latest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemoKey(u64);

pub struct Memo<T> {
    key: MemoKey,
    /// Weak, since the cache holds the run that holds this.
    cache: Weak<Cache>,
    /// The value, where there is no cache, as for a run that the library opened.
    uncached: OnceLock<Arc<T>>,
    computing: Mutex<()>,
}

impl<T> Memo<T> {
    pub fn new(cache: &Weak<Cache>) -> Self {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let key = MemoKey(NEXT_KEY.fetch_add(1, Relaxed));
        Self {
            key,
            cache: cache.clone(),
            uncached: OnceLock::new(),
            computing: Mutex::new(()),
        }
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self::new(&Weak::new())
    }
}

impl<T> Drop for Memo<T> {
    fn drop(&mut self) {
        if let Some(cache) = self.cache.upgrade() {
            cache.remove(&self.key);
        }
    }
}

impl<T: Cached> Memo<T> {
    pub fn peek(&self) -> Option<Arc<T>> {
        match self.cache.upgrade() {
            Some(cache) => cache.peek(&self.key),
            None => self.uncached.get().cloned(),
        }
    }

    /// Gives back the value that it has now, which is another if someone was quicker.
    pub fn insert(&self, value: T) -> Arc<T> {
        match self.cache.upgrade() {
            Some(cache) => cache.insert(self.key, value),
            None => self.uncached.get_or_init(|| Arc::new(value)).clone(),
        }
    }

    /// For a value that takes a parallel pass. Others who ask meanwhile wait, until they are cancelled. After an
    /// error the next caller tries again.
    pub fn get(
        &self,
        progress: &Progress,
        compute: impl FnOnce() -> Result<T> + Send,
    ) -> Result<Arc<T>> {
        loop {
            if let Some(value) = self.peek() {
                return Ok(value);
            }
            progress.check()?;
            let Some(turn) = self.computing.try_lock_for(Duration::from_millis(20)) else {
                continue;
            };
            if let Some(value) = self.peek() {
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
            return Ok(self.insert(value));
        }
    }
}

/// The shared pool's threads may all be waiting for this very value, so it needs threads of its own.
/// Where the system grants none, `compute` is given back.
fn in_own_pool<T: Send, F: FnOnce() -> T + Send>(compute: F) -> std::result::Result<T, F> {
    let mut waiting = Some(compute);
    let mut value = None;
    run_in_own_pool(&mut || value = waiting.take().map(|compute| compute()));
    value.ok_or_else(|| waiting.expect("it is taken only to give a value"))
}

/// It is not generic, so that the start of a thread is compiled once, and not for each kind of value.
fn run_in_own_pool(work: &mut (dyn FnMut() + Send)) {
    let count = rayon::current_num_threads();
    let run = || {
        if let Some(pool) = threads::own_pool(count) {
            pool.install(work);
        }
    };
    // A pool's thread that called `install` itself would take up other jobs while it holds the lock.
    std::thread::scope(|scope| {
        if let Ok(thread) = std::thread::Builder::new().spawn_scoped(scope, run)
            && let Err(panic) = thread.join()
        {
            std::panic::resume_unwind(panic);
        }
    });
}
