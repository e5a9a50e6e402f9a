//! How long work reports its state and learns that nobody waits for it any more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::error::{Error, Result};

/// A handle shared by the work and by whoever watches it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    stage: Mutex<&'static str>,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Starts a stage such as "Reading ranks", of `total` steps; 0 where the number is not known.
    pub fn begin(&self, stage: &'static str, total: u64) {
        *self.0.stage.lock() = stage;
        self.0.done.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// Counts finished steps, and fails once the work is cancelled. Call it every few milliseconds.
    pub fn advance(&self, steps: u64) -> Result<()> {
        self.0.done.fetch_add(steps, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) { Err(Error::cancelled()) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Empty before the first stage.
    pub fn stage(&self) -> &'static str {
        *self.0.stage.lock()
    }

    pub fn fraction(&self) -> Option<f32> {
        let total = self.0.total.load(Relaxed);
        (total > 0).then(|| (self.0.done.load(Relaxed) as f32 / total as f32).min(1.0))
    }
}
