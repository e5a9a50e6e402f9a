//! The teams of threads that run OpenMP's parallel regions.

use std::ops::Range;

use super::call::Call;
use crate::model::{Ticks, TraceRowId};

/// One thread's part in an OpenMP barrier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TeamArrival {
    pub row: TraceRowId,
    pub call: Call,
    /// When it ran tasks inside the barrier, in order.
    pub tasks: Box<[Range<Ticks>]>,
    pub is_implicit: bool,
}

/// One start of a team.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fork {
    pub master: TraceRowId,
    pub time: Ticks,
    pub workers: Box<[ForkedWorker]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForkedWorker {
    pub row: TraceRowId,
    /// When it left its previous team. `Ticks::MIN` before its first.
    pub idle_since: Ticks,
    /// When it joined this one.
    pub start: Ticks,
}
