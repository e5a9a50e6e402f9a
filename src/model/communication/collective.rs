//! Operations that all members of a communicator, a window or a thread team take part in.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::call::ShortSpan;
use super::ids::{CommunicatorId, WindowId};
use crate::cache::size::vec_bytes;
use crate::model::{ContextId, Packable, PackedIter, PackedList, Ticks, TraceRowId};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

impl Packable for Member {
    type Fields = [i64; 7];

    #[inline(always)]
    fn to_fields(self) -> [i64; 7] {
        [
            self.row.0.into(),
            self.context.0.into(),
            self.end.wrapping_sub(self.start),
            self.end,
            self.until_leave.to_field(),
            self.sent.cast_signed(),
            self.received.cast_signed(),
        ]
    }

    #[inline(always)]
    fn from_fields([row, context, length, end, until_leave, sent, received]: [i64; 7]) -> Self {
        Self {
            row: TraceRowId(row as u32),
            context: ContextId(context as u32),
            start: end.wrapping_sub(length),
            end,
            until_leave: ShortSpan::from_field(until_leave),
            sent: sent.cast_unsigned(),
            received: received.cast_unsigned(),
        }
    }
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

/// A collective without its members.
#[derive(Debug)]
struct Head {
    series: Series,
    operation: Operation,
    root: Option<TraceRowId>,
    is_complete: bool,
    joins_two_groups: bool,
    /// Their positions in the list of all members.
    members: Range<usize>,
    least_row: TraceRowId,
    span: Range<Ticks>,
}

/// All collectives of a trace, by earliest start. Their members are packed, so each is made when it is asked for.
#[derive(Debug, Default)]
pub struct Collectives {
    heads: Vec<Head>,
    members: PackedList<Member>,
    /// The latest end among each collective and those before it.
    reach: Vec<Ticks>,
}

impl Collectives {
    /// `finish` must follow the last.
    pub fn push(&mut self, collective: &Collective) {
        let first_member = self.members.len();
        self.members.extend(collective.members.iter().copied());
        let rows = collective.members.iter().map(|member| member.row);
        self.heads.push(Head {
            series: collective.series,
            operation: collective.operation,
            root: collective.root,
            is_complete: collective.is_complete,
            joins_two_groups: collective.joins_two_groups,
            members: first_member..self.members.len(),
            least_row: rows.min().unwrap_or_default(),
            span: collective.span(),
        });
    }

    /// Puts them in order.
    pub fn finish(&mut self) {
        self.members.pack();
        self.heads.shrink_to_fit();
        self.heads
            .sort_by_key(|head| (head.span.start, head.least_row, head.series));
        let mut latest = Ticks::MIN;
        let reach = self.heads.iter().map(|head| {
            latest = latest.max(head.span.end);
            latest
        });
        self.reach = reach.collect();
    }

    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.heads) + self.members.heap_bytes() + vec_bytes(&self.reach)
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    pub fn at(&self, position: usize) -> Collective {
        let head = &self.heads[position];
        Collective {
            series: head.series,
            operation: head.operation,
            root: head.root,
            members: self.members(position).collect(),
            is_complete: head.is_complete,
            joins_two_groups: head.joins_two_groups,
        }
    }

    pub fn get(&self, position: usize) -> Option<Collective> {
        if position < self.len() {
            Some(self.at(position))
        } else {
            None
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Collective> {
        (0..self.len()).map(|position| self.at(position))
    }

    pub fn series(&self, position: usize) -> Series {
        self.heads[position].series
    }

    /// From the earliest start to the latest end.
    pub fn span(&self, position: usize) -> Range<Ticks> {
        self.heads[position].span.clone()
    }

    pub fn members(&self, position: usize) -> PackedIter<'_, Member> {
        self.members.range(self.heads[position].members.clone())
    }

    /// The positions among which lie all those that overlap the window.
    pub(super) fn positions_in(&self, window: &Range<Ticks>) -> Range<usize> {
        let first = self.reach.partition_point(|&end| end < window.start);
        let end = self
            .heads
            .partition_point(|head| head.span.start <= window.end);
        first..end.max(first)
    }
}
