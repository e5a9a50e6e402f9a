//! One-sided accesses, and the epochs in which a window is open for them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ids::WindowId;
use crate::model::{Ticks, TraceRowId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RmaKind {
    Put,
    Get,
    Atomic,
}

impl RmaKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Put => "put",
            Self::Get => "get",
            Self::Atomic => "atomic",
        }
    }
}

/// Only the origin records an access. Data moves from (origin, start) to (target, completion), and
/// the other way for a get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RmaAccess {
    pub kind: RmaKind,
    pub origin: TraceRowId,
    pub target: TraceRowId,
    pub window: WindowId,
    /// Unique for its process and window while the access is open.
    pub id: u64,
    pub bytes_put: u64,
    pub bytes_got: u64,
    pub start: Ticks,
    /// The last completion that was recorded.
    pub completion: Option<Ticks>,
    /// Position among the origin's calls.
    pub call: u32,
}

impl RmaAccess {
    pub fn span(&self) -> Range<Ticks> {
        self.start..self.completion.unwrap_or(self.start)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EpochKind {
    /// From one fence to the next.
    Fence,
    /// From `MPI_Win_start` to `MPI_Win_complete`.
    Access,
    /// From `MPI_Win_post` to `MPI_Win_wait`, or to a successful `MPI_Win_test`.
    Exposure,
    SharedLock,
    ExclusiveLock,
}

impl EpochKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fence => "fence epoch",
            Self::Access => "access epoch",
            Self::Exposure => "exposure epoch",
            Self::SharedLock => "shared lock",
            Self::ExclusiveLock => "exclusive lock",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Epoch {
    pub kind: EpochKind,
    pub row: TraceRowId,
    pub window: WindowId,
    /// The targets of an access epoch or a lock, the origins of an exposure. None for a fence or a lock on all.
    pub peers: Box<[TraceRowId]>,
    /// Positions among the row's calls of those that open and close it.
    pub opening_call: u32,
    pub closing_call: u32,
    /// The times of the records that open and close it.
    pub span: Range<Ticks>,
}
