//! All that a trace's rows recorded of their communication.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::call::Call;
use super::caveat::Caveat;
use super::clocks::ClockRepair;
use super::collective::{Collectives, Series};
use super::counter::CounterTrack;
use super::ids::{CommunicatorId, WindowId};
use super::message::{Channel, Partner, Received, Sent};
use super::rma::{Epoch, RmaAccess};
use super::team::{Fork, TeamArrival};
use super::wait::Waits;
use crate::cache::size::{map_bytes, nested_bytes, vec_bytes};
use crate::cache::{Cached, Memo, Retention};
use crate::model::{FunctionId, PackedList, Ticks, TraceRowId};

#[derive(Default)]
pub struct Communication {
    /// One for each row of the trace.
    pub rows: Vec<RowLog>,
    pub collectives: Collectives,
    /// The threads of each OpenMP barrier.
    pub team_barriers: Vec<Vec<TeamArrival>>,
    pub forks: Vec<Fork>,
    /// Ascending. Those in which a thread does none of the program's work: the tracer's pauses, and OpenMP's barriers,
    /// task waits and entries to critical and ordered sections.
    pub idling_functions: Vec<FunctionId>,
    /// The number of MPI processes.
    pub world_size: usize,
    pub communicator_names: FxHashMap<CommunicatorId, String>,
    pub window_names: FxHashMap<WindowId, String>,
    pub counters: Vec<CounterTrack>,
    /// Records that are left out because they are damaged or name a peer that is not defined.
    pub unattributed: u64,
    /// Receives that were posted and then neither completed nor cancelled. Their senders are not known.
    pub uncompleted_receives: u64,
    /// By function, the calls that took a message without a record of it.
    pub unrecorded_receives: BTreeMap<String, u64>,
    /// What led from the recorded times to those here. `None` where these are the recorded ones.
    pub clock_repair: Option<Arc<ClockRepair>>,
    /// Kept here by the analysis that finds them.
    pub waits: Memo<Waits>,
}

/// What one row recorded. Every list is in the order of time.
#[derive(Debug, Default)]
pub struct RowLog {
    /// The file's own id of the thread or stream.
    pub location: u64,
    /// Rows of one process have the same number here.
    pub process: u32,
    /// From its first to its last event, if it has any.
    pub span: Option<Range<Ticks>>,
    /// Its steps give the root for the program's time outside all calls, so that a step without a context is a pause.
    pub is_root_working: bool,
    /// The calls that the other lists refer to.
    pub calls: PackedList<Call>,
    pub channels: Vec<Channel>,
    pub sends: PackedList<Sent>,
    /// For each send, its receive.
    pub send_partners: PackedList<Partner>,
    /// Sends that other threads of the process started, each with the call that completed it here.
    pub sends_of_others: Vec<(Partner, u32)>,
    pub receives: PackedList<Received>,
    /// For each receive, its send.
    pub receive_partners: PackedList<Partner>,
    pub accesses: Vec<RmaAccess>,
    pub epochs: Vec<Epoch>,
    /// Its call of `MPI_Init` or `MPI_Init_thread`.
    pub init: Option<Call>,
    pub finalize: Option<Call>,
    /// When it left its last team, if it is an OpenMP worker.
    pub idle_from: Option<Ticks>,
    /// Pauses in which the tracer wrote its buffer to disk.
    pub flushes: Vec<Range<Ticks>>,
}

impl Communication {
    #[inline]
    pub fn row(&self, row: TraceRowId) -> &RowLog {
        &self.rows[row.index()]
    }

    pub fn row_ids(&self) -> impl Iterator<Item = TraceRowId> + use<> {
        (0..self.rows.len()).map(TraceRowId::new)
    }

    /// The other end of the receive at this position in the row's log.
    #[inline(always)]
    pub fn matching_send(
        &self,
        receiver: TraceRowId,
        position: usize,
    ) -> Option<(TraceRowId, Sent)> {
        let (sender, position) = self.row(receiver).receive_partners.at(position).get()?;
        Some((sender, self.row(sender).sends.at(position)))
    }

    /// The other end of the send at this position in the row's log.
    #[inline(always)]
    pub fn matching_receive(
        &self,
        sender: TraceRowId,
        position: usize,
    ) -> Option<(TraceRowId, Received)> {
        let (receiver, position) = self.row(sender).send_partners.at(position).get()?;
        Some((receiver, self.row(receiver).receives.at(position)))
    }

    /// Visits the row's receives that have a send, each with the sender and that send.
    #[inline(always)]
    pub fn for_each_matched_receive(
        &self,
        receiver: TraceRowId,
        mut visit: impl FnMut(Received, TraceRowId, Sent),
    ) {
        let receives = &self.row(receiver).receives;
        for position in 0..receives.len() {
            if let Some((sender, send)) = self.matching_send(receiver, position) {
                visit(receives.at(position), sender, send);
            }
        }
    }

    /// The sends that the row completed, each with the position of the call in which it did.
    pub fn completed_sends(&self, row: TraceRowId) -> impl Iterator<Item = (Partner, u32)> {
        let log = self.row(row);
        let own = (0..log.sends.len())
            .map(move |position| (Partner::new(row, position), log.sends.at(position).call));
        own.chain(log.sends_of_others.iter().copied())
            .filter(|&(_, call)| call != Sent::NEVER_COMPLETED)
    }

    /// What the lists of messages, collectives and accesses lack.
    pub fn missing_records(&self) -> Vec<Caveat> {
        let mut caveats = vec![
            Caveat::UncompletedReceives {
                count: self.uncompleted_receives,
            },
            Caveat::DamagedRecords {
                count: self.unattributed,
            },
        ];
        for (function, &count) in &self.unrecorded_receives {
            caveats.push(Caveat::UnrecordedReceives {
                function: function.clone(),
                count,
            });
        }
        caveats.retain(|caveat| caveat.count() > 0);
        caveats
    }

    /// The name of the communicator or window.
    pub fn series_name(&self, series: Series) -> String {
        match series {
            Series::Blocking(id) | Series::NonBlocking(id) => self.communicator_name(id),
            Series::Rma(id) => self.window_name(id),
        }
    }

    pub fn communicator_name(&self, id: CommunicatorId) -> String {
        name_or_number(self.communicator_names.get(&id), "communicator", id.0)
    }

    pub fn window_name(&self, id: WindowId) -> String {
        name_or_number(self.window_names.get(&id), "window", id.0)
    }
}

impl Cached for Communication {
    fn bytes(&self) -> usize {
        let rows = vec_bytes(&self.rows) + self.rows.iter().map(RowLog::heap_bytes).sum::<usize>();
        let tasks: usize = self
            .team_barriers
            .iter()
            .flatten()
            .map(|arrival| size_of_val(&*arrival.tasks))
            .sum();
        let barriers = nested_bytes(&self.team_barriers) + tasks;
        let counters = vec_bytes(&self.counters)
            + self
                .counters
                .iter()
                .map(CounterTrack::heap_bytes)
                .sum::<usize>();
        let names: usize = self
            .communicator_names
            .values()
            .chain(self.window_names.values())
            .map(String::len)
            .sum();
        let names = names + map_bytes(&self.communicator_names) + map_bytes(&self.window_names);
        let workers = self.forks.iter().map(|fork| size_of_val(&*fork.workers));
        let teams = barriers + vec_bytes(&self.forks) + workers.sum::<usize>();
        let clocks = self.clock_repair.as_ref().map_or(0, |it| it.heap_bytes());
        rows + self.collectives.heap_bytes() + teams + clocks + counters + names
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}

impl RowLog {
    /// To be called after its lists have changed.
    pub fn pack(&mut self) {
        self.calls.pack();
        self.sends.pack();
        self.receives.pack();
    }

    fn heap_bytes(&self) -> usize {
        let sends = self.sends.heap_bytes()
            + self.send_partners.heap_bytes()
            + vec_bytes(&self.sends_of_others);
        let receives = self.receives.heap_bytes() + self.receive_partners.heap_bytes();
        let messages = sends + receives + vec_bytes(&self.channels);
        let peers: usize = self
            .epochs
            .iter()
            .map(|epoch| size_of_val(&*epoch.peers))
            .sum();
        let one_sided = vec_bytes(&self.accesses) + vec_bytes(&self.epochs) + peers;
        self.calls.heap_bytes() + messages + one_sided + vec_bytes(&self.flushes)
    }
}

fn name_or_number(name: Option<&String>, noun: &str, number: u32) -> String {
    name.filter(|name| !name.is_empty())
        .cloned()
        .unwrap_or_else(|| format!("{noun} {number}"))
}
