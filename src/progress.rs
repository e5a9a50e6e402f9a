//! Progress reports and cancellation for work that takes long.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A handle shared by the work and by whoever watches it.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    state: Arc<State>,
    is_quiet: bool,
}

#[derive(Debug, Default)]
struct State {
    stage: Mutex<Cow<'static, str>>,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
    /// Other work that waits for this one's result, and so keeps it from being cancelled.
    followers: AtomicU64,
}

/// How far some work was at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProgressReport {
    stage: Cow<'static, str>,
    done: u64,
    total: u64,
}

impl Progress {
    /// For the parts of a stage: it is cancelled with this one, but reports nothing.
    pub fn quiet(&self) -> Self {
        Self {
            state: self.state.clone(),
            is_quiet: true,
        }
    }

    /// Starts a stage such as "Reading ranks", of `total` steps; 0 where the number is not known.
    pub fn begin(&self, stage: &'static str, total: u64) {
        if self.is_quiet {
            return;
        }
        *self.state.stage.lock() = stage.into();
        self.state.done.store(0, Relaxed);
        self.state.total.store(total, Relaxed);
    }

    /// Counts finished steps, and fails once the work is cancelled. Call it every few milliseconds.
    pub fn advance(&self, steps: u64) -> Result<()> {
        if !self.is_quiet {
            self.state.done.fetch_add(steps, Relaxed);
        }
        self.check()
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        let is_unwanted =
            self.state.cancelled.load(Relaxed) && self.state.followers.load(Relaxed) == 0;
        if is_unwanted {
            Err(Error::cancelled())
        } else {
            Ok(())
        }
    }

    /// Keeps `leader` going and reports its state as this one's, until `wait` says that it is done.
    pub fn follow(&self, leader: &Self, mut wait: impl FnMut() -> bool) -> Result<()> {
        leader.state.followers.fetch_add(1, Relaxed);
        let mut outcome = Ok(());
        while outcome.is_ok() && !wait() {
            self.show(leader.report());
            outcome = self.check();
        }
        leader.state.followers.fetch_sub(1, Relaxed);
        outcome
    }

    pub fn report(&self) -> ProgressReport {
        ProgressReport {
            stage: self.stage(),
            done: self.state.done.load(Relaxed),
            total: self.state.total.load(Relaxed),
        }
    }

    /// Takes on the state of work that is done elsewhere.
    pub fn show(&self, report: ProgressReport) {
        if self.is_quiet {
            return;
        }
        *self.state.stage.lock() = report.stage;
        self.state.done.store(report.done, Relaxed);
        self.state.total.store(report.total, Relaxed);
    }

    pub fn cancel(&self) {
        self.state.cancelled.store(true, Relaxed);
    }

    /// Empty before the first stage.
    pub fn stage(&self) -> Cow<'static, str> {
        self.state.stage.lock().clone()
    }

    /// How much of the stage is done, from 0 to 1. `None` where its size is not known.
    pub fn fraction(&self) -> Option<f32> {
        let total = self.state.total.load(Relaxed);
        if total == 0 {
            return None;
        }
        let done = self.state.done.load(Relaxed);
        Some((done as f32 / total as f32).min(1.0))
    }
}
