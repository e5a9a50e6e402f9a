//! Bounds on what a file can ask for. `docs/limits.md` lists them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

pub const MOST_METRICS: usize = 100_000;

const ADVICE: &str = "If the file is damaged, copy it again. If it is whole, record a smaller run.";

/// Refuses a count above its limit. `what` is a plural.
pub fn at_most(limit: usize, count: usize, what: &str) -> Result<()> {
    if count > limit {
        Err(beyond(format!(
            "it has more than the limit of {limit} {what}"
        )))
    } else {
        Ok(())
    }
}

pub fn beyond(cause: impl Into<String>) -> Error {
    Error::new(cause).advise(ADVICE)
}

/// Any number of records can refer to one large thing, so the work that references cause is bounded by the size
/// of the file. Only the sum counts, so threads may spend in any order.
pub struct Allowance {
    limit: u64,
    spent: AtomicU64,
    what: &'static str,
}

impl Allowance {
    /// `what` completes "it needs more than the limit of 1000".
    pub fn new(limit: u64, what: &'static str) -> Self {
        Self {
            limit,
            spent: AtomicU64::new(0),
            what,
        }
    }

    /// For the bytes of names, counted wherever they are used.
    pub fn for_names(file_size: u64) -> Self {
        Self::new(
            file_size.saturating_mul(8).saturating_add(64 << 20),
            "bytes for the names that it repeats",
        )
    }

    pub fn spend(&self, amount: usize) -> Result<()> {
        self.spent.fetch_add(amount as u64, Relaxed);
        self.check()
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent.load(Relaxed) > self.limit
    }

    pub fn check(&self) -> Result<()> {
        if self.is_spent() {
            return Err(beyond(format!(
                "it needs more than the limit of {} {}",
                self.limit, self.what
            )));
        }
        Ok(())
    }
}
