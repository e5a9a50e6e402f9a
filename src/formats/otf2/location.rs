//! One location's event file, with a sparse index from which its events can be replayed.

use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use super::Archive;
use super::fields::Fields;
use super::local::{IdKind, LocalDefinitions};
use super::records::{self, Record, id};
use super::stacks::{StackId, Stacks};
use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::{FunctionId, Ticks, TraceRowId};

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

pub struct Location {
    /// For a metric source it lies beyond the rows.
    pub row: TraceRowId,
    pub is_stream: bool,
    pub path: PathBuf,
    /// Kept open unless the trace has more files than the system allows maps or descriptors.
    pub file: Option<Bytes>,
    pub big_endian: bool,
    pub local: LocalDefinitions,
    pub stacks: Stacks,
    /// No chunk's end lies between a checkpoint and the last record before the next one.
    pub checkpoints: Vec<Checkpoint>,
    /// For each record at which the thread joins a team as a worker, its offset and the new stack.
    pub team_joins: Vec<(u64, StackId)>,
    /// Where the readable events end.
    pub end_offset: u64,
    /// How often the stack changes in all, wrapping around.
    pub steps: u32,
    /// How many records of each it has, so that their lists need not grow.
    pub sends: usize,
    pub receives: usize,
    /// From the first to the last event.
    pub span: Option<Range<Ticks>>,
}

/// What a replay reports.
pub trait Listener {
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

    /// Whether it wants to hear of the function's calls in which nothing else was recorded.
    #[inline(always)]
    fn heeds_empty_calls(&self, _function: FunctionId) -> bool {
        true
    }

    /// Any other event. It comes before the move that it may cause.
    fn event(&mut self, _time: Ticks, _kind: u8, _fields: Fields<'_>) {}

    /// Some bytes of the file were read.
    fn advanced(&mut self, _bytes: u64) -> Result<()> {
        Ok(())
    }
}

/// How many calls are new according to a calling-context event's unwind distance.
pub fn new_calls(fields: &mut Fields<'_>) -> Option<u32> {
    fields.c32().map(|distance| distance.saturating_sub(1))
}

/// Most leaves end the call that was entered last. Remembering its region and its caller spares them
/// the look-ups, which miss the cache.
#[inline(always)]
pub fn caller(last_call: &mut Option<(u32, StackId)>, left: u32) -> Option<StackId> {
    last_call.take().filter(|&(region, _)| region == left).map(|(_, caller)| caller)
}

impl Location {
    #[inline(always)]
    pub fn function(&self, archive: &Archive, region: u32) -> FunctionId {
        archive.regions.function(self.local.global(IdKind::Region, region), self.is_stream)
    }

    pub fn is_worker_in(&self, archive: &Archive, team: u32) -> bool {
        let team = self.local.global(IdKind::Communicator, team);
        archive.system.team_master(&archive.definitions, team, self.row).is_some()
    }

    /// The last checkpoint whose state already held at `time`, or else the first.
    pub fn seek(&self, time: Ticks) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.since <= time).saturating_sub(1)
    }

    /// Reports the events from a checkpoint on. Calls that are still open end with the last event.
    #[inline]
    pub fn replay(&self, archive: &Archive, first: usize, listener: &mut impl Listener) -> Result<()> {
        let (Some(span), Some(start)) = (&self.span, self.checkpoints.get(first)) else { return Ok(()) };
        let reopened;
        let file = match &self.file {
            Some(file) => file,
            None => {
                reopened = archive.files.open_unmapped(&self.path)?;
                &reopened
            }
        };
        let offset = |index: usize| self.checkpoints.get(index).map_or(self.end_offset, |at| at.offset);
        let (mut stack, mut next, mut batch) = (start.stack, first, 1);
        while next < self.checkpoints.len() {
            // A search reads little and a pass reads much at a time, which matters without a map.
            let (base, end) = (offset(next), (next + batch).min(self.checkpoints.len()));
            let bytes = file.range(base, offset(end) - base, "events")?;
            for index in next..end {
                let part = &bytes[(offset(index) - base) as usize..(offset(index + 1) - base) as usize];
                if self.replay_part(archive, part, offset(index + 1), &mut stack, listener).is_break() {
                    return Ok(());
                }
            }
            listener.advanced(bytes.len() as u64)?;
            (next, batch) = (end, (batch * 2).min(1024));
        }
        if stack != StackId::default() {
            let _ = listener.moved(span.end, StackId::default(), 0);
        }
        Ok(())
    }

    #[inline(always)]
    fn replay_part(
        &self,
        archive: &Archive,
        bytes: &[u8],
        end_offset: u64,
        stack: &mut StackId,
        listener: &mut impl Listener,
    ) -> ControlFlow<()> {
        let (mut fields, mut now, mut last_call) = (Fields::new(bytes, self.big_endian), 0, None);
        loop {
            if let Some(call) = records::empty_call(&fields) {
                let function = self.function(archive, call.region);
                fields.skip(call.size);
                now = self.local.corrected(call.leave);
                if listener.heeds_empty_calls(function)
                    && let Some(callee) = self.stacks.entered(*stack, function)
                {
                    listener.entered(self.local.corrected(call.enter), callee, function)?;
                    listener.returned(now, *stack)?;
                }
                continue;
            }
            match records::next(&mut fields) {
                Some(Record::Time(raw)) => now = self.local.corrected(raw),
                Some(Record::Enter(region)) => {
                    let function = self.function(archive, region);
                    if let Some(callee) = self.stacks.entered(*stack, function) {
                        last_call = Some((region, std::mem::replace(stack, callee)));
                        listener.entered(now, callee, function)?;
                    }
                }
                Some(Record::Leave(region)) => {
                    if let Some(caller) = caller(&mut last_call, region) {
                        *stack = caller;
                        listener.returned(now, caller)?;
                    } else if let Some(below) = self.stacks.left(*stack, self.function(archive, region)) {
                        *stack = below;
                        listener.moved(now, below, 0)?;
                    }
                }
                Some(Record::Event(kind, event)) => {
                    listener.event(now, kind, event);
                    let offset = end_offset - fields.remaining() as u64;
                    if matches!(kind, id::TEAM_BEGIN..=id::CONTEXT_SAMPLE)
                        && let Some((to, new_calls)) = self.moved_by(archive, kind, event, offset, *stack)
                    {
                        (*stack, last_call) = (to, None);
                        listener.moved(now, to, new_calls)?;
                    }
                }
                Some(Record::Attributes) => {}
                Some(Record::EndOfChunk | Record::EndOfFile) | None => return ControlFlow::Continue(()),
            }
        }
    }

    /// Where an event that ends at `offset` takes the stack, and how many calls it starts.
    fn moved_by(
        &self,
        archive: &Archive,
        kind: u8,
        mut event: Fields<'_>,
        offset: u64,
        stack: StackId,
    ) -> Option<(StackId, u32)> {
        let mut unwound = || self.stacks.unwound(self.stacks.get(stack).floor, event.c32()?);
        match kind {
            id::TEAM_BEGIN => {
                let position = self.team_joins.binary_search_by_key(&offset, |&(at, _)| at).ok()?;
                Some((self.team_joins[position].1, 0))
            }
            id::TEAM_END => self.is_worker_in(archive, event.c32()?).then(|| (self.stacks.left_team(stack), 0)),
            id::CONTEXT_ENTER | id::CONTEXT_SAMPLE => Some((unwound()?, new_calls(&mut event)?)),
            id::CONTEXT_LEAVE => unwound().map(|left| (self.stacks.caller(left), 0)),
            _ => None,
        }
    }
}
