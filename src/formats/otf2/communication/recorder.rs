//! Follows one location's calls and hands each communication record to its topic.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;

use super::matching::ReceiveOrder;
use super::pending::{
    AwaitsLeave, OpenMessages, OpenRma, OpenTeams, Part, Requests, Started, TeamBarrierId,
};
use super::small_map::SmallMap;
use super::tracks::Tracks;
use crate::error::Result;
use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::fields::Fields;
use crate::formats::otf2::leaf_calls::LeafCall;
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::location::{Change, Jump, Listener, Location, PausedSpan, report_call};
use crate::formats::otf2::records::id;
use crate::formats::otf2::regions::Role;
use crate::formats::otf2::stacks::StackId;
use crate::model::communication::{Call, RowLog, Series, ShortSpan, TeamArrival};
use crate::model::{ContextId, FunctionId, PackedList, Ticks, TraceRowId};
use crate::order::OrderBy;
use crate::progress::Progress;

const NOT_LOGGED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Frame {
    enter: Ticks,
    stack: StackId,
    /// Its position among the row's calls, once a record needs it.
    call: u32,
    role: Role,
    /// How many of the records that await a leave are its own.
    awaiting: u32,
}

/// An OpenMP barrier that the thread is in.
struct OpenBarrier {
    id: Option<TeamBarrierId>,
    tasks: Vec<Range<Ticks>>,
}

pub struct Recorder<'a> {
    pub archive: &'a Archive,
    pub location: &'a Location,
    progress: &'a Progress,
    pub log: RowLog,
    /// Records whose fields are damaged or whose peer the definitions do not give.
    pub unattributed: u64,
    /// By function, the calls that took a message without a record of it.
    pub unrecorded_receives: FxHashMap<FunctionId, u64>,
    pub receive_order: ReceiveOrder,
    pub messages: OpenMessages,
    pub requests: Requests,
    pub rma: OpenRma,
    pub tracks: Tracks,
    pub parts: SmallMap<Series, PackedList<Part>>,
    pub teams: OpenTeams,
    /// The latest begin of a collective, and of a window's collective.
    pub collective_begin: Option<Ticks>,
    pub rma_collective_begin: Option<Ticks>,
    frames: Vec<Frame>,
    /// Those of the open calls, outermost first.
    awaiting: Vec<AwaitsLeave>,
    barriers: Vec<OpenBarrier>,
}

impl<'a> Recorder<'a> {
    pub fn new(archive: &'a Archive, location: &'a Location, progress: &'a Progress) -> Self {
        let process = archive
            .system
            .processes
            .get(location.row.index())
            .copied()
            .unwrap_or_default();
        Self {
            archive,
            location,
            progress,
            log: RowLog {
                location: archive.system.locations[location.row.index()],
                process,
                span: location.span.clone(),
                is_root_working: location.stacks.is_root_working,
                flushes: location.flushes.clone(),
                ..RowLog::default()
            },
            unattributed: 0,
            unrecorded_receives: FxHashMap::default(),
            receive_order: ReceiveOrder::default(),
            messages: OpenMessages::default(),
            requests: Requests::default(),
            rma: OpenRma::default(),
            tracks: Tracks::default(),
            parts: SmallMap::default(),
            teams: OpenTeams::default(),
            collective_begin: None,
            rma_collective_begin: None,
            frames: Vec::new(),
            awaiting: Vec::new(),
            barriers: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Self {
        self.log.epochs.order_by_key(|epoch| epoch.span.start);
        self.log.pack();
        self.parts.values_mut().for_each(PackedList::pack);
        let order = &self.receive_order;
        if self.is_only_row_of_process()
            && order.first_unrecorded.is_none()
            && order.follows_log(&self.log)
        {
            // The usual case, in which matching can do without their memory.
            self.receive_order.postings = PackedList::default();
        }
        self.receive_order.postings.pack();
        self
    }

    fn is_only_row_of_process(&self) -> bool {
        let processes = &self.archive.system.processes;
        let first = processes.partition_point(|&process| process < self.log.process);
        processes.get(first + 1) != Some(&self.log.process)
    }

    pub fn row(&self) -> TraceRowId {
        self.location.row
    }

    #[inline(always)]
    pub fn global(&self, kind: IdKind, fields: &mut Fields<'_>) -> Option<u32> {
        Some(self.location.local.global(kind, fields.c32()?))
    }

    pub fn peer(&self, communicator: u32, rank: u32) -> Option<TraceRowId> {
        self.archive
            .system
            .peer(&self.archive.definitions, communicator, rank, self.row())
    }

    /// When the innermost call was entered.
    #[inline(always)]
    pub fn call_start(&self, now: Ticks) -> Ticks {
        self.frames.last().map_or(now, |frame| frame.enter)
    }

    #[inline(always)]
    pub fn context(&self) -> ContextId {
        self.frames.last().map_or(ContextId::ROOT, |frame| {
            self.location.stacks.get(frame.stack).context
        })
    }

    pub fn role(&self) -> Role {
        self.frames.last().map_or(Role::Plain, |frame| frame.role)
    }

    /// The innermost call's position in the log. A record outside any call gets one without length.
    pub fn call(&mut self, now: Ticks) -> u32 {
        if let Some(frame) = self.frames.last().filter(|frame| frame.call != NOT_LOGGED) {
            return frame.call;
        }
        let position = self.log.calls.len() as u32;
        self.log.calls.push(Call {
            enter: self.call_start(now),
            leave: now,
            context: self.context(),
        });
        if let Some(frame) = self.frames.last_mut() {
            frame.call = position;
        }
        position
    }

    /// The record gets the time at which the innermost call returns.
    #[inline(always)]
    pub fn await_leave(&mut self, record: AwaitsLeave) {
        if let Some(frame) = self.frames.last_mut() {
            frame.awaiting += 1;
            self.awaiting.push(record);
        }
    }

    fn note_leave(&mut self, record: AwaitsLeave, leave: Ticks) {
        match record {
            AwaitsLeave::Send { position } => {
                let send = self.log.sends.at_mut(position);
                send.starting = ShortSpan::between(send.started, leave);
            }
            AwaitsLeave::Receive { request } => {
                if let Some((_, Started::Receive { posted, length, .. })) =
                    self.requests.open.get_mut(request)
                {
                    *length = ShortSpan::between(*posted, leave);
                }
            }
            AwaitsLeave::Collective { series, position } => {
                if let Some(parts) = self.parts.get_mut(series) {
                    let member = &mut parts.at_mut(position).member;
                    member.until_leave = ShortSpan::between(member.end, leave);
                }
            }
        }
    }

    #[inline(always)]
    fn open(&mut self, enter: Ticks, stack: StackId, function: FunctionId) {
        let role = self.archive.regions.role(function);
        self.frames.push(Frame {
            enter,
            stack,
            call: NOT_LOGGED,
            role,
            awaiting: 0,
        });
        if matches!(role, Role::ExplicitBarrier | Role::ImplicitBarrier) {
            self.barriers.push(OpenBarrier {
                id: self.teams.next_barriers.last().copied(),
                tasks: Vec::new(),
            });
            if let Some(next) = self.teams.next_barriers.last_mut() {
                next.barrier += 1;
            }
        }
    }

    #[inline(never)]
    fn open_several(&mut self, enter: Ticks, top: StackId, count: usize) {
        let stacks = &self.location.stacks;
        let new: Vec<StackId> = std::iter::successors(Some(top), |&id| Some(stacks.get(id).below))
            .take(count)
            .collect();
        for stack in new.into_iter().rev() {
            self.open(enter, stack, stacks.get(stack).function);
        }
    }

    #[inline(always)]
    fn close(&mut self, leave: Ticks) {
        let Some(frame) = self.frames.pop() else {
            return;
        };
        if frame.call != NOT_LOGGED {
            self.log.calls.at_mut(frame.call as usize).leave = leave;
        }
        if frame.role != Role::Plain || frame.awaiting > 0 {
            self.close_special(frame, leave);
        }
    }

    #[inline(never)]
    fn close_special(&mut self, frame: Frame, leave: Ticks) {
        for _ in 0..frame.awaiting {
            if let Some(record) = self.awaiting.pop() {
                self.note_leave(record, leave);
            }
        }
        let call = Call {
            enter: frame.enter,
            leave,
            context: self.location.stacks.get(frame.stack).context,
        };
        match frame.role {
            Role::Init => self.log.init = Some(call),
            Role::Finalize => self.log.finalize = Some(call),
            Role::Task if matches!(self.role(), Role::ExplicitBarrier | Role::ImplicitBarrier) => {
                if let Some(barrier) = self.barriers.last_mut() {
                    barrier.tasks.push(frame.enter..leave);
                }
            }
            Role::ProbedReceive if frame.call == NOT_LOGGED => {
                self.receive_order
                    .first_unrecorded
                    .get_or_insert(frame.enter);
                *self
                    .unrecorded_receives
                    .entry(self.location.stacks.get(frame.stack).function)
                    .or_default() += 1;
            }
            Role::ExplicitBarrier | Role::ImplicitBarrier => {
                if let Some(OpenBarrier {
                    id: Some(id),
                    tasks,
                }) = self.barriers.pop()
                {
                    let is_implicit = frame.role == Role::ImplicitBarrier;
                    self.teams.arrivals.push((
                        id,
                        TeamArrival {
                            row: self.row(),
                            call,
                            tasks: tasks.into(),
                            is_implicit,
                        },
                    ));
                }
            }
            _ => {}
        }
    }

    /// Ends the call at `ended_depth`. Those above it keep their times and records, and become the calls of `top`.
    fn close_overlapped(&mut self, leave: Ticks, ended_depth: usize, top: StackId) {
        let mut still_open = self.frames.split_off(ended_depth.min(self.frames.len()));
        // Their records lie above those of the call that ends, and do without their leaves.
        for frame in &mut still_open {
            let own = std::mem::take(&mut frame.awaiting) as usize;
            self.awaiting.truncate(self.awaiting.len() - own);
        }
        self.close(leave);
        still_open.retain(|frame| frame.role != Role::Epilogue);
        for (frame, stack) in still_open
            .iter_mut()
            .rev()
            .zip(self.location.stacks.calls_from(top))
        {
            frame.stack = stack;
        }
        self.frames.append(&mut still_open);
    }

    /// Bytes are passed in registers, where `Fields` would be copied through memory.
    #[inline(never)]
    fn record(&mut self, now: Ticks, kind: u8, bytes: &[u8]) -> Option<()> {
        let fields = &mut Fields::new(bytes, self.location.big_endian);
        if kind != id::METRIC && !self.archive.is_row(self.row()) {
            return Some(());
        }
        match kind {
            id::SEND..=id::REQUEST_CANCELLED | id::PROBE..=id::IMRECV => {
                self.record_message(now, kind, fields)?
            }
            id::COLLECTIVE_BEGIN
            | id::COLLECTIVE_END
            | id::COLLECTIVE_REQUEST
            | id::COLLECTIVE_COMPLETE
            | id::RMA_COLLECTIVE_BEGIN
            | id::RMA_COLLECTIVE_END => self.record_collective(now, kind, fields)?,
            id::RMA_GROUP_SYNC..=id::RMA_COMPLETE_REMOTE => self.record_rma(now, kind, fields)?,
            id::METRIC => self
                .tracks
                .record(self.archive, self.location, now, fields)?,
            id::THREAD_FORK | id::TEAM_BEGIN | id::TEAM_END => {
                self.record_team(now, kind, fields)?
            }
            _ => {}
        }
        Some(())
    }
}

impl Listener for Recorder<'_> {
    #[inline(always)]
    fn moved(&mut self, time: Ticks, stack: StackId, new_calls: u32) -> ControlFlow<()> {
        let depth = self.location.stacks.get(stack).depth as usize;
        let kept = depth.saturating_sub(new_calls as usize);
        while self.frames.len() > kept {
            self.close(time);
        }
        if depth > self.frames.len() {
            self.open_several(time, stack, depth - self.frames.len());
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn entered(&mut self, time: Ticks, stack: StackId, function: FunctionId) -> ControlFlow<()> {
        self.open(time, stack, function);
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn returned(&mut self, time: Ticks, _: StackId) -> ControlFlow<()> {
        self.close(time);
        ControlFlow::Continue(())
    }

    fn jumped(&mut self, time: Ticks, jump: &Jump) -> ControlFlow<()> {
        match jump.change {
            Change::Top { resumed_calls } => self.moved(time, jump.stack, resumed_calls)?,
            Change::Overlap { ended_depth } => {
                self.close_overlapped(time, ended_depth as usize, jump.stack)
            }
        }
        ControlFlow::Continue(())
    }

    /// A record in a pause belongs to the call that the pause interrupts.
    fn paused(&mut self, _: &PausedSpan, _: StackId) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn called(
        &mut self,
        calls: &[LeafCall],
        caller: StackId,
        location: &Location,
    ) -> ControlFlow<()> {
        let regions = &self.archive.regions;
        let mut later = calls;
        // The search is a loop of its own, since it passes nearly all.
        while let Some(position) = later
            .iter()
            .position(|call| regions.role(call.function) != Role::Plain)
        {
            report_call(self, &later[position], caller, location)?;
            later = &later[position + 1..];
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn event(&mut self, time: Ticks, kind: u8, fields: Fields<'_>) {
        if self.record(time, kind, fields.rest()).is_none() {
            self.unattributed += 1;
        }
    }

    fn advanced(&mut self, bytes: u64) -> Result<()> {
        self.progress.advance(bytes)
    }
}
