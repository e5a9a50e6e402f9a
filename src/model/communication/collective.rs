//! Operations that all members of a communicator, a window or a thread team take part in.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::call::ShortSpan;
use super::ids::{CommunicatorId, WindowId};
use crate::cache::size::vec_bytes;
use crate::model::{ContextId, Ticks, TraceRowId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Operation {
    Barrier,
    Broadcast,
    Gather,
    GatherV,
    Scatter,
    ScatterV,
    AllGather,
    AllGatherV,
    AllToAll,
    AllToAllV,
    AllToAllW,
    AllReduce,
    Reduce,
    ReduceScatter,
    Scan,
    ExclusiveScan,
    ReduceScatterBlock,
    Create,
    Destroy,
    Allocate,
    Deallocate,
    CreateAndAllocate,
    DestroyAndDeallocate,
    Unknown,
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Barrier => "barrier",
            Self::Broadcast => "bcast",
            Self::Gather => "gather",
            Self::GatherV => "gatherv",
            Self::Scatter => "scatter",
            Self::ScatterV => "scatterv",
            Self::AllGather => "allgather",
            Self::AllGatherV => "allgatherv",
            Self::AllToAll => "alltoall",
            Self::AllToAllV => "alltoallv",
            Self::AllToAllW => "alltoallw",
            Self::AllReduce => "allreduce",
            Self::Reduce => "reduce",
            Self::ReduceScatter => "reduce_scatter",
            Self::Scan => "scan",
            Self::ExclusiveScan => "exscan",
            Self::ReduceScatterBlock => "reduce_scatter_block",
            Self::Create => "create_handle",
            Self::Destroy => "destroy_handle",
            Self::Allocate => "allocate",
            Self::Deallocate => "deallocate",
            Self::CreateAndAllocate => "create_handle_and_allocate",
            Self::DestroyAndDeallocate => "destroy_handle_and_deallocate",
            Self::Unknown => "unknown",
        }
    }
}

/// What a collective runs on. Each of these numbers its collectives by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Series {
    Blocking(CommunicatorId),
    NonBlocking(CommunicatorId),
    Rma(WindowId),
}

impl Series {
    pub fn family(self) -> &'static str {
        match self {
            Self::Blocking(_) => "blocking",
            Self::NonBlocking(_) => "nonblocking",
            Self::Rma(_) => "rma",
        }
    }
}

/// There are millions, so it has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(C, packed(4))]
pub struct Member {
    pub row: TraceRowId,
    pub context: ContextId,
    pub start: Ticks,
    pub end: Ticks,
    /// From `end` to the return of its call.
    pub until_leave: ShortSpan,
    /// In bytes.
    pub sent: u64,
    pub received: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collective {
    pub series: Series,
    pub operation: Operation,
    /// The main thread of the root process.
    pub root: Option<TraceRowId>,
    /// In the order of their ranks in the communicator. Never empty.
    pub members: Box<[Member]>,
    /// Every process of the communicator recorded its part, and they agree on the operation.
    pub is_complete: bool,
    /// It runs on an inter-communicator.
    pub joins_two_groups: bool,
}

impl Collective {
    /// From the earliest start to the latest end.
    pub fn span(&self) -> Range<Ticks> {
        let start = self.members.iter().map(|member| member.start).min();
        start.unwrap_or(0)
            ..self
                .members
                .iter()
                .map(|member| member.end)
                .max()
                .unwrap_or(0)
    }
}

/// All collectives of a trace, by earliest start.
#[derive(Debug, Default)]
pub struct Collectives {
    all: Vec<Collective>,
    starts: Vec<Ticks>,
    /// The latest end among each collective and those before it.
    reach: Vec<Ticks>,
}

impl Collectives {
    pub fn new(mut all: Vec<Collective>) -> Self {
        all.sort_by_cached_key(|one| {
            (
                one.span().start,
                one.members.iter().map(|member| member.row).min(),
                one.series,
            )
        });
        let mut latest = Ticks::MIN;
        let bounds = all.iter().map(Collective::span).map(|span| {
            latest = latest.max(span.end);
            (span.start, latest)
        });
        let (starts, reach) = bounds.unzip();
        Self { all, starts, reach }
    }

    pub fn heap_bytes(&self) -> usize {
        let members: usize = self
            .all
            .iter()
            .map(|collective| size_of_val(&*collective.members))
            .sum();
        vec_bytes(&self.all) + members + vec_bytes(&self.starts) + vec_bytes(&self.reach)
    }

    pub fn into_all(self) -> Vec<Collective> {
        self.all
    }

    pub fn all(&self) -> &[Collective] {
        &self.all
    }

    /// The positions among which lie all those that overlap the window.
    pub(super) fn positions_in(&self, window: &Range<Ticks>) -> Range<usize> {
        let first = self.reach.partition_point(|&end| end < window.start);
        first
            ..self
                .starts
                .partition_point(|&start| start <= window.end)
                .max(first)
    }
}
