//! What a location has recorded that is not yet whole: it waits for a later record, or for those of other locations.

use rustc_hash::FxHashMap;

use super::matching::Posting;
use super::small_map::SmallMap;
use crate::model::communication::{
    Epoch, ForkedWorker, Member, Series, ShortSpan, TeamArrival, WindowId,
};
use crate::model::{Packable, Ticks, TraceRowId};

#[derive(Default)]
pub struct OpenMessages {
    /// By the communicator, rank and tag as the events give them. As one number they stay in registers.
    pub channels: SmallMap<u128, Option<u32>>,
    /// The channel of each message that a matching probe has taken. The probe posts its receive.
    pub probed: FxHashMap<u64, (u32, Posting)>,
    pub posting_count: u32,
}

/// Each `position` is one in the recording row's list of sends, receives or parts of collectives.
#[derive(Clone, Copy)]
pub enum Started {
    Send {
        position: usize,
    },
    /// `posted` is when the call that posted it was entered, and `length` how long that took.
    Receive {
        posted: Ticks,
        length: ShortSpan,
        posting: Posting,
    },
    /// `MPI_Imrecv`, whose channel is known from the probe.
    ProbedReceive {
        posted: Ticks,
        posting: Posting,
        channel: u32,
    },
    Collective,
}

#[derive(Clone, Copy)]
pub enum Finished {
    Send { call: u32 },
    Receive { position: usize },
    Collective { series: Series, position: usize },
    Cancelled,
}

#[derive(Default)]
pub struct Requests {
    pub open: SmallMap<u64, (Ticks, Started)>,
    /// Requests whose id was used again before this thread finished them.
    pub unfinished: Vec<(u64, (Ticks, Started))>,
    /// Completions of requests that this thread did not start.
    pub unstarted: Vec<(u64, Ticks, Finished)>,
    pub cancelled_sends: Vec<usize>,
}

impl Requests {
    #[inline(always)]
    pub fn start(&mut self, request: u64, now: Ticks, started: Started) {
        if let Some(earlier) = self.open.insert(request, (now, started)) {
            self.unfinished.push((request, earlier));
        }
    }

    pub fn take(&mut self, request: u64) -> Option<Started> {
        self.open.remove(request).map(|(_, started)| started)
    }
}

/// A record that notes when its call returns.
#[derive(Clone, Copy)]
pub enum AwaitsLeave {
    Send { position: usize },
    Receive { request: u64 },
    Collective { series: Series, position: usize },
}

/// What one location recorded of a collective.
#[derive(Clone, Copy)]
pub struct Part {
    pub member: Member,
    /// Both as recorded.
    pub operation: u8,
    pub root: u32,
}

impl Packable for Part {
    type Fields = [i64; 8];

    #[inline(always)]
    fn to_fields(self) -> [i64; 8] {
        let mut fields = [0; 8];
        fields[..7].copy_from_slice(&self.member.to_fields());
        fields[7] = i64::from(self.root.cast_signed()) << 8 | i64::from(self.operation);
        fields
    }

    #[inline(always)]
    fn from_fields([member @ .., root_and_operation]: [i64; 8]) -> Self {
        Self {
            member: Member::from_fields(member),
            operation: root_and_operation as u8,
            root: (root_and_operation >> 8) as u32,
        }
    }
}

/// The k-th barrier in the n-th run of a thread team.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TeamBarrierId {
    pub process: u32,
    pub team: u32,
    pub run: u32,
    pub barrier: u32,
}

/// How a thread came into a team.
#[derive(Clone, Copy)]
pub enum TeamEntry {
    Master { row: TraceRowId, forked: Ticks },
    Worker(ForkedWorker),
}

#[derive(Default)]
pub struct OpenTeams {
    /// The latest fork whose team has not begun.
    pub fork: Option<Ticks>,
    /// For each open team, outermost first, the barrier that comes next in it.
    pub next_barriers: Vec<TeamBarrierId>,
    /// How often each team has begun.
    pub runs: FxHashMap<u32, u32>,
    pub has_been_worker: bool,
    /// Each with its team and the number of the run.
    pub entries: Vec<((u32, u32), TeamEntry)>,
    pub arrivals: Vec<(TeamBarrierId, TeamArrival)>,
}

/// A window can have one open epoch in each of these at a time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Fence,
    Access,
    Exposure,
    Lock { remote: u32 },
}

#[derive(Default)]
pub struct OpenRma {
    /// The position of the latest access with each id. It stays, since completions come in stages.
    pub accesses: FxHashMap<(WindowId, u64), usize>,
    pub epochs: FxHashMap<(WindowId, Slot), Epoch>,
}
