//! One location's event file, with a sparse index from which its events can be replayed.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::archive::Archive;
use super::fields::{Fields, prefetch_events};
use super::leaf_calls::{LeafCall, LeafCalls};
use super::local::{IdKind, LocalDefinitions};
use super::records::{self, ENTER, LEAVE, Record, id};
use super::region_table::RegionTable;
use super::stacks::{StackId, Stacks};
use super::usual;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::{FunctionId, Ticks, TraceRowId};

/// A replay decodes the events of so many checkpoints in one go. They fit into the processor's first cache.
const PART_CHECKPOINTS: usize = 8;

/// A place at which a replay can start: a timestamp record, and the state just before it.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub offset: u64,
    /// When the stack last changed.
    pub since: Ticks,
    pub stack: StackId,
    /// How often it has changed so far, wrapping around.
    pub steps: u32,
}

/// How a jump changes the calls that are open.
#[derive(Clone, Copy)]
pub enum Change {
    /// Calls at the top end. Then the innermost `resumed_calls` of the new stack, which a task brings, go on.
    Top { resumed_calls: u32 },
    /// The call at this depth ends, and those above it go on in its caller.
    Overlap { ended_depth: u32 },
}

impl Change {
    pub const PLAIN: Self = Self::Top { resumed_calls: 0 };
}

/// A move of the stack that its record does not tell by itself: a worker joins a team, a task is suspended or resumed,
/// or a leave does not name the innermost call. The scan works it out, and replays look it up.
pub struct Jump {
    /// Where the record ends.
    pub end_offset: u64,
    pub stack: StackId,
    pub change: Change,
}

/// The part of a tracer's pause that lies just before a checkpoint's timestamp.
pub struct PausedSpan {
    pub checkpoint: usize,
    pub span: Range<Ticks>,
    /// The stack that its time goes to.
    pub stack: StackId,
    /// It is the first part of its pause to lie in a call.
    pub is_visit: bool,
}

pub struct Location {
    /// For a metric source it lies beyond the rows.
    pub row: TraceRowId,
    pub is_stream: bool,
    /// Empty where it is missing.
    pub file: Arc<Bytes>,
    pub big_endian: bool,
    pub local: LocalDefinitions,
    pub regions: RegionTable,
    pub stacks: Stacks,
    /// No chunk's end lies between a checkpoint and the last record before the next one.
    pub checkpoints: Vec<Checkpoint>,
    /// The checkpoints after which counters of the profile are read before the next one.
    pub checkpoints_with_readings: Vec<usize>,
    pub jumps: Vec<Jump>,
    pub paused_spans: Vec<PausedSpan>,
    /// When the tracer wrote its buffer to disk.
    pub flushes: Vec<Range<Ticks>>,
    /// Where the readable events end.
    pub end_offset: u64,
    /// How often the stack changes in all, wrapping around.
    pub steps: u32,
    /// From the first to the last event.
    pub span: Option<Range<Ticks>>,
}

/// What a replay reports.
pub trait Listener {
    /// If not, it is not told of the messages and collectives inside leaf calls.
    const NEEDS_COMMUNICATION: bool = true;

    /// The stack changed, and its innermost `new_calls` calls were entered just now.
    fn moved(&mut self, time: Ticks, stack: StackId, new_calls: u32) -> ControlFlow<()>;

    /// The usual move: one call of the function is entered.
    #[inline(always)]
    fn entered(&mut self, time: Ticks, stack: StackId, _function: FunctionId) -> ControlFlow<()> {
        self.moved(time, stack, 1)
    }

    /// The other usual move: the innermost call is left.
    #[inline(always)]
    fn returned(&mut self, time: Ticks, stack: StackId) -> ControlFlow<()> {
        self.moved(time, stack, 0)
    }

    /// The stack changed, and no call is new.
    fn jumped(&mut self, time: Ticks, jump: &Jump) -> ControlFlow<()> {
        self.moved(time, jump.stack, 0)
    }

    /// The tracer paused while the stack was `interrupted`.
    fn paused(&mut self, pause: &PausedSpan, interrupted: StackId) -> ControlFlow<()> {
        self.moved(pause.span.start, pause.stack, pause.is_visit.into())?;
        self.moved(pause.span.end, interrupted, 0)
    }

    /// Leaf calls in a row.
    #[inline(always)]
    fn called(
        &mut self,
        calls: &[LeafCall],
        caller: StackId,
        location: &Location,
    ) -> ControlFlow<()> {
        for call in calls {
            report_call(self, call, caller, location)?;
        }
        ControlFlow::Continue(())
    }

    /// Any other event. It comes before the move that it may cause.
    fn event(&mut self, _time: Ticks, _kind: u8, _fields: Fields<'_>) {}

    /// Some bytes of the file were read.
    fn advanced(&mut self, _bytes: u64) -> Result<()> {
        Ok(())
    }
}

/// Tells of a leaf call as of any other.
#[inline(always)]
pub fn report_call(
    listener: &mut (impl Listener + ?Sized),
    call: &LeafCall,
    caller: StackId,
    location: &Location,
) -> ControlFlow<()> {
    if let Some(callee) = location.stacks.entered(caller, call.function) {
        listener.entered(location.local.corrected(call.enter), callee, call.function)?;
        listener.returned(location.local.corrected(call.leave), caller)?;
    }
    ControlFlow::Continue(())
}

/// How many calls are new according to a calling-context event's unwind distance.
pub fn new_calls(fields: &mut Fields<'_>) -> Option<u32> {
    fields.c32().map(|distance| distance.saturating_sub(1))
}

/// Most leaves end the call that was entered last. Remembering its region and its caller spares them
/// the look-ups, which miss the cache.
#[inline(always)]
pub fn remembered_caller(last_call: &mut Option<(u32, StackId)>, left: u32) -> Option<StackId> {
    last_call
        .take()
        .filter(|&(region, _)| region == left)
        .map(|(_, caller)| caller)
}

impl Location {
    #[inline(always)]
    pub fn function(&self, archive: &Archive, region: u32) -> FunctionId {
        match self.regions.function(region) {
            Some(function) => function,
            None => self.look_up_function(archive, region),
        }
    }

    #[cold]
    fn look_up_function(&self, archive: &Archive, region: u32) -> FunctionId {
        archive
            .regions
            .function(self.local.global(IdKind::Region, region), self.is_stream)
    }

    /// Fills the table of its regions.
    pub fn list_regions(&mut self, archive: &Archive) {
        let count = archive.definitions.regions.len();
        let function = |region| self.look_up_function(archive, region);
        self.regions = RegionTable::new(count, self.file.size(), function);
    }

    /// The stack after a leave of the region, if that names the innermost call.
    #[inline(always)]
    pub fn caller(&self, archive: &Archive, stack: StackId, region: u32) -> Option<StackId> {
        let top = self.stacks.get(stack);
        if top.function == self.function(archive, region) {
            Some(top.below)
        } else {
            None
        }
    }

    /// Notes that counters were read after the latest checkpoint.
    pub fn note_reading(&mut self) {
        let latest = self.checkpoints.len().saturating_sub(1);
        if self.checkpoints_with_readings.last() != Some(&latest) {
            self.checkpoints_with_readings.push(latest);
        }
    }

    pub fn is_worker_in(&self, archive: &Archive, team: u32) -> bool {
        let team = self.local.global(IdKind::Communicator, team);
        archive
            .system
            .team_master(&archive.definitions, team, self.row)
            .is_some()
    }

    /// The last checkpoint whose state already held at `time`, or else the first.
    pub fn seek(&self, time: Ticks) -> usize {
        self.checkpoints
            .partition_point(|checkpoint| checkpoint.since <= time)
            .saturating_sub(1)
    }

    /// The stack at a checkpoint, after the time from which it has held.
    pub fn state_at(&self, checkpoint: usize) -> Option<(Ticks, StackId)> {
        let Checkpoint { since, stack, .. } = *self.checkpoints.get(checkpoint)?;
        Some((since.max(self.span.as_ref()?.start), stack))
    }

    /// Reports the events from a checkpoint on. Calls that are still open end with the last event.
    #[inline]
    pub fn replay(
        &self,
        archive: &Archive,
        first: usize,
        listener: &mut impl Listener,
    ) -> Result<()> {
        let Some(span) = &self.span else {
            return Ok(());
        };
        let Some(start) = self.checkpoints.get(first) else {
            return Ok(());
        };
        let offset = |index: usize| {
            self.checkpoints
                .get(index)
                .map_or(self.end_offset, |at| at.offset)
        };
        let earlier_pauses = self
            .paused_spans
            .partition_point(|pause| pause.checkpoint < first);
        let mut pauses = self.paused_spans[earlier_pauses..].iter().peekable();
        let file = &*self.file;
        let mut stack = start.stack;
        let mut next = first;
        // A search reads little and a pass reads much at a time, which matters without a map.
        let mut batch_size = 1;
        while next < self.checkpoints.len() {
            let base = offset(next);
            let end = (next + batch_size).min(self.checkpoints.len());
            let bytes = file.range(base, offset(end) - base, "events")?;
            let mut index = next;
            while index < end {
                while let Some(pause) = pauses.next_if(|pause| pause.checkpoint == index) {
                    if listener.paused(pause, stack).is_break() {
                        return Ok(());
                    }
                }
                // A call that lies in two parts takes the slow way, so a part spans several checkpoints.
                let next_pause = pauses.peek().map_or(end, |pause| pause.checkpoint.min(end));
                let furthest = next_pause.min(index + PART_CHECKPOINTS);
                let part_end = self.first_in_later_chunk(archive, index..furthest);
                let part =
                    &bytes[(offset(index) - base) as usize..(offset(part_end) - base) as usize];
                if self
                    .replay_part(archive, part, offset(part_end), &mut stack, listener)
                    .is_break()
                {
                    return Ok(());
                }
                index = part_end;
            }
            listener.advanced(bytes.len() as u64)?;
            next = end;
            batch_size = (batch_size * 2).min(1024);
        }
        if stack != StackId::EMPTY || self.stacks.is_root_working {
            let _ = listener.moved(span.end, StackId::NOWHERE, 0);
        }
        Ok(())
    }

    /// The first of the checkpoints that lies in another chunk than their first, or else their end.
    fn first_in_later_chunk(&self, archive: &Archive, checkpoints: Range<usize>) -> usize {
        let chunk = |checkpoint: &Checkpoint| checkpoint.offset / archive.anchor.event_chunk_size;
        let first_chunk = chunk(&self.checkpoints[checkpoints.start]);
        checkpoints.start
            + self.checkpoints[checkpoints].partition_point(|other| chunk(other) == first_chunk)
    }

    #[inline(always)]
    fn replay_part<L: Listener>(
        &self,
        archive: &Archive,
        bytes: &[u8],
        end_offset: u64,
        stack: &mut StackId,
        listener: &mut L,
    ) -> ControlFlow<()> {
        let mut fields = Fields::new(bytes, self.big_endian);
        let mut now = self.local.corrected(0);
        let mut last_call = None;
        let mut leaf_calls = LeafCalls::default();
        let communicating = if L::NEEDS_COMMUNICATION {
            0..0
        } else {
            0..u64::MAX
        };
        loop {
            prefetch_events(fields.rest());
            if let Some(kind) = usual::kind_after_enter(&fields)
                && (kind == LEAVE || kind != ENTER && !L::NEEDS_COMMUNICATION)
            {
                let calls =
                    leaf_calls.read(fields.rest(), self.regions.functions(), &communicating);
                if let Some(last) = calls.last() {
                    listener.called(calls, *stack, self)?;
                    fields.skip(fields.remaining() - last.remaining);
                    now = self.local.corrected(last.leave);
                    continue;
                }
            }
            let record = match usual::timed(&fields) {
                Some(event) => {
                    fields = event.rest;
                    now = self.local.corrected(event.time);
                    Some(event.record)
                }
                None => records::next(&mut fields),
            };
            match record {
                Some(Record::Time(raw)) => now = self.local.corrected(raw),
                Some(Record::Enter(region)) => {
                    let function = self.function(archive, region);
                    if let Some(callee) = self.stacks.entered(*stack, function) {
                        last_call = Some((region, std::mem::replace(stack, callee)));
                        listener.entered(now, callee, function)?;
                    }
                }
                Some(Record::Leave(region)) => {
                    let remembered = remembered_caller(&mut last_call, region);
                    if let Some(caller) =
                        remembered.or_else(|| self.caller(archive, *stack, region))
                    {
                        *stack = caller;
                        listener.returned(now, caller)?;
                    } else if let Some(jump) = self.jump_at(end_offset - fields.remaining() as u64)
                    {
                        *stack = jump.stack;
                        listener.jumped(now, jump)?;
                    }
                }
                Some(Record::Event(kind, event)) => {
                    listener.event(now, kind, event);
                    if matches!(kind, id::TEAM_BEGIN | id::TASK_SWITCH | id::OLD_TASK_SWITCH) {
                        if let Some(jump) = self.jump_at(end_offset - fields.remaining() as u64) {
                            *stack = jump.stack;
                            last_call = None;
                            listener.jumped(now, jump)?;
                        }
                    } else if matches!(kind, id::TEAM_END..=id::CONTEXT_SAMPLE)
                        && let Some((to, new_calls)) = self.moved_by(archive, kind, event, *stack)
                    {
                        *stack = to;
                        last_call = None;
                        listener.moved(now, to, new_calls)?;
                    }
                }
                Some(Record::Attributes) => {}
                Some(Record::EndOfChunk | Record::EndOfFile) | None => {
                    return ControlFlow::Continue(());
                }
            }
        }
    }

    fn jump_at(&self, end_offset: u64) -> Option<&Jump> {
        let position = self
            .jumps
            .binary_search_by_key(&end_offset, |jump| jump.end_offset)
            .ok()?;
        Some(&self.jumps[position])
    }

    /// Where an event takes the stack, and how many calls it starts.
    #[inline(always)]
    fn moved_by(
        &self,
        archive: &Archive,
        kind: u8,
        mut event: Fields<'_>,
        stack: StackId,
    ) -> Option<(StackId, u32)> {
        let floor = self.stacks.get(stack).floor;
        match kind {
            id::TEAM_END if self.is_worker_in(archive, event.c32()?) => {
                Some((self.stacks.left_team(stack), 0))
            }
            id::CONTEXT_ENTER | id::CONTEXT_SAMPLE => {
                let entered = self.stacks.unwound(floor, event.c32()?)?;
                Some((entered, new_calls(&mut event)?))
            }
            id::CONTEXT_LEAVE => {
                let left = self.stacks.unwound(floor, event.c32()?)?;
                Some((self.stacks.caller(left), 0))
            }
            _ => None,
        }
    }
}
