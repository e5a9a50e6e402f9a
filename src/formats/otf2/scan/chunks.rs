//! The loop over a location's records, chunk by chunk. Nearly all the time of opening a trace is spent here.

use std::ops::ControlFlow::{self, Break, Continue};

use super::sampling::LATEST_TIME;
use super::shared::Shared;
use super::state::{Cursor, Scan, State};
use crate::bytes::Bytes;
use crate::error::Result;
use crate::formats::otf2::fields::{CHUNK_HEADER_SIZE, Fields, prefetch_events};
use crate::formats::otf2::leaf_calls::{LeafCall, LeafCalls, MOST_LEAF_CALLS};
use crate::formats::otf2::location::{self, Checkpoint, PausedSpan};
use crate::formats::otf2::records::{self, ENTER, Record, id};
use crate::formats::otf2::stacks::StackId;
use crate::formats::otf2::usual::{self, TIME_SIZE};
use crate::model::Ticks;

/// A search decodes half this many bytes on average, and the index takes 1 % of the file's size.
const CHECKPOINT_SPACING: u64 = 2048;
/// A checkpoint may come so many bytes late, so that it does not fall inside a leaf call.
const CHECKPOINT_SLACK: usize = 256;

impl Scan {
    /// Reads on to the end, or to a team whose master has not been read that far.
    pub(super) fn resume(&mut self, shared: &Shared<'_>) -> Result<()> {
        let file = self.location.file.clone();
        self.state = self.read_chunks(shared, &file)?;
        if self.needs_balance {
            self.find_balance(shared, &file)?;
            self.state = self.read_chunks(shared, &file)?;
        }

        if self.state != State::Unfinished {
            self.close();
            shared.progress.advance(1)?;
        }
        Ok(())
    }

    fn read_chunks(&mut self, shared: &Shared<'_>, file: &Bytes) -> Result<State> {
        let chunk_size = shared.archive.anchor.event_chunk_size;
        loop {
            shared.steps.check()?;
            shared.progress.check()?;
            let start = self.location.end_offset / chunk_size * chunk_size;
            let chunk = file.range(
                start,
                chunk_size.min(file.size().saturating_sub(start)),
                "a chunk of events",
            )?;
            if let Break(state) = self.read_chunk(shared, &chunk, start) {
                return Ok(state);
            }
            if start + chunk_size >= file.size() {
                return Ok(State::Damaged);
            }
            self.location.end_offset = start + chunk_size;
        }
    }

    fn read_chunk(&mut self, shared: &Shared<'_>, chunk: &[u8], start: u64) -> ControlFlow<State> {
        let Some(mut header) = Fields::after_mark(chunk) else {
            return Break(State::Damaged);
        };
        let Some(first_event) = header.u64() else {
            return Break(State::Damaged);
        };
        let Some(last_event) = header.u64() else {
            return Break(State::Damaged);
        };
        if start == 0 {
            self.location.big_endian = header.big_endian;
        }
        if self.location.end_offset == start {
            self.events_before_chunk = self.event_count;
        }
        let position = ((self.location.end_offset - start) as usize).max(CHUNK_HEADER_SIZE);
        let ending = self.read_records(shared, &chunk[position..], start + chunk.len() as u64);
        // Zeros in place of lost data look like a chunk's regular end. Its header tells them apart.
        let announced = last_event.wrapping_sub(first_event).wrapping_add(1);
        let is_short = self.event_count - self.events_before_chunk < announced;
        match ending {
            Continue(()) | Break(State::Complete) if is_short => Break(State::Damaged),
            _ => ending,
        }
    }

    fn read_records(
        &mut self,
        shared: &Shared<'_>,
        bytes: &[u8],
        end_offset: u64,
    ) -> ControlFlow<State> {
        let archive = shared.archive;
        let mut fields = Fields::new(bytes, self.location.big_endian);
        let mut offset = end_offset - bytes.len() as u64;
        let opens_chunk = offset % archive.anchor.event_chunk_size == CHUNK_HEADER_SIZE as u64;
        if opens_chunk && !can_open_chunk(fields) {
            return Break(State::Damaged);
        }
        // A local copy stays in registers. It goes back to `self` around the rare records.
        let mut cursor = self.cursor;
        let mut count = 0;
        // It is 0 during a pause, so that every timestamp takes the slow path and the usual one needs no test for it.
        let mut next_checkpoint = 0;
        let mut last_call = None;
        let mut leaf_calls = LeafCalls::default();
        let ordered_times = self.location.local.ordered_times();
        let ending = loop {
            prefetch_events(fields.rest());
            offset = end_offset - fields.remaining() as u64;
            if offset < next_checkpoint
                && usual::kind_after_enter(&fields).is_some_and(|kind| kind != ENTER)
            {
                let room = fields
                    .remaining()
                    .min((next_checkpoint - offset) as usize + CHECKPOINT_SLACK);
                let functions = self.location.regions.functions();
                let calls = leaf_calls.read(&fields.rest()[..room], functions, &ordered_times);
                self.cursor = cursor;
                if let Some(last) = self.spend_in_leaf_calls(shared, calls) {
                    fields.skip(room - last.remaining);
                    cursor = self.cursor;
                    continue;
                }
            }
            let record = if offset < next_checkpoint
                && let Some(event) = usual::timed(&fields)
                && let now = self.location.local.corrected(event.time)
                && (cursor.now..=self.sampler.due).contains(&now)
            {
                cursor.now = now;
                offset += TIME_SIZE as u64;
                fields = event.rest;
                Some(event.record)
            } else {
                records::next(&mut fields)
            };
            match record {
                Some(Record::Time(raw)) => {
                    let now = self.location.local.corrected(raw);
                    if now < cursor.now || now > LATEST_TIME {
                        break Break(State::Damaged);
                    }
                    if offset >= next_checkpoint {
                        self.cursor = cursor;
                        next_checkpoint = self.add_checkpoint(shared, offset, now);
                        cursor = self.cursor;
                    }
                    if now > self.sampler.due {
                        self.sampler.catch_up(&self.location, cursor.stack, now);
                    }
                    cursor.now = now;
                    continue;
                }
                Some(Record::Enter(region)) => {
                    let function = self.location.function(archive, region);
                    let stacks = &mut self.location.stacks;
                    let stack = stacks.enter(cursor.stack, function, shared.paths);
                    last_call = Some((region, cursor.stack));
                    cursor.move_to(stack, &mut self.tally);
                    self.tally.visit(stack);
                }
                Some(Record::Leave(region)) => {
                    let remembered = location::remembered_caller(&mut last_call, region);
                    if let Some(caller) =
                        remembered.or_else(|| self.location.caller(archive, cursor.stack, region))
                    {
                        cursor.move_to(caller, &mut self.tally);
                    } else {
                        self.cursor = cursor;
                        if self
                            .leave_out_of_order(
                                shared,
                                region,
                                end_offset - fields.remaining() as u64,
                            )
                            .is_break()
                        {
                            break Break(State::Unfinished);
                        }
                        cursor = self.cursor;
                    }
                }
                Some(Record::Event(kind, event)) if bears_on_profile(kind) => {
                    self.cursor = cursor;
                    last_call = None;
                    match self.read_event(
                        shared,
                        kind,
                        event,
                        end_offset - fields.remaining() as u64,
                    ) {
                        Some(Continue(())) => cursor = self.cursor,
                        Some(Break(())) => break Break(State::Unfinished),
                        None => break Break(State::Damaged),
                    }
                    if self.pauses.is_any_open() {
                        next_checkpoint = 0;
                    }
                }
                Some(Record::Event(..)) => {}
                Some(Record::Attributes) => continue,
                Some(Record::EndOfChunk) => break Continue(()),
                Some(Record::EndOfFile) => break Break(State::Complete),
                None => break Break(State::Damaged),
            }
            count += 1;
        };
        self.cursor = cursor;
        self.location.end_offset = offset;
        self.event_count += count;
        ending
    }

    /// Stops before a call whose times are damaged, or that ends after a sample is due. Gives the last that it took.
    #[inline(never)]
    fn spend_in_leaf_calls<'a>(
        &mut self,
        shared: &Shared<'_>,
        calls: &'a [LeafCall],
    ) -> Option<&'a LeafCall> {
        let local = &self.location.local;
        let due = self.sampler.due;
        let mut now = self.cursor.now;
        let mut ticks = [0; MOST_LEAF_CALLS];
        let mut count = 0;
        for (call, ticks) in calls.iter().zip(&mut ticks) {
            let enter = local.corrected(call.enter);
            let leave = local.corrected(call.leave);
            if enter < now || leave < enter || leave > due {
                break;
            }
            *ticks = leave - enter;
            now = leave;
            count += 1;
        }
        let calls = &calls[..count];
        let last = calls.last()?;

        // In one loop with the sums, each look-up would wait for the sum of the call before.
        let caller = self.cursor.stack;
        let stacks = &mut self.location.stacks;
        let mut known = stacks.callees(caller);
        let mut callees = [StackId::EMPTY; MOST_LEAF_CALLS];
        for (call, callee) in calls.iter().zip(&mut callees) {
            if let Some(stack) = known.get(call.function) {
                *callee = StackId(stack);
            } else {
                *callee = stacks.enter(caller, call.function, shared.paths);
                known = stacks.callees(caller);
            }
        }
        let in_calls = self
            .tally
            .spend_in_visits(&callees[..count], &ticks[..count]);
        self.tally.spend(caller, now - self.cursor.since - in_calls);
        self.cursor = Cursor {
            now,
            since: now,
            stack: caller,
            steps: self.cursor.steps.wrapping_add(2 * count as u32),
        };
        let events = calls.iter().map(|call| 2 + u64::from(call.inner_events));
        self.event_count += events.sum::<u64>();
        Some(last)
    }

    /// For the timestamp record at `offset`, which gives the time `now`. Returns where the next checkpoint is due.
    #[inline(never)]
    fn add_checkpoint(&mut self, shared: &Shared<'_>, offset: u64, now: Ticks) -> u64 {
        let Cursor {
            since,
            stack,
            steps,
            ..
        } = self.cursor;
        self.location.checkpoints.push(Checkpoint {
            offset,
            since,
            stack,
            steps,
        });
        if self.location.span.is_none() {
            self.location.span = Some(now..now);
            // The time outside regions counts from the first event.
            self.cursor.since = now;
        }
        if self.pauses.is_any_open() {
            self.spend_pauses(shared, now);
        }
        if self.pauses.is_any_open() {
            0
        } else {
            offset + CHECKPOINT_SPACING
        }
    }

    /// Charges the paused parts of the time from the last event to `until`, for which a checkpoint was just added.
    #[cold]
    fn spend_pauses(&mut self, shared: &Shared<'_>, until: Ticks) {
        let caller = self.cursor.stack;
        let stacks = &mut self.location.stacks;
        let is_in_call = stacks.get(caller).is_call();
        let checkpoint = self.location.checkpoints.len() - 1;
        for part in self
            .pauses
            .advance(self.cursor.now..until, is_in_call, &shared.archive.regions)
        {
            let stack = if is_in_call {
                stacks.enter(caller, part.function, shared.paths)
            } else {
                StackId::NOWHERE
            };
            if part.is_visit {
                self.tally.visit(stack);
            }
            self.cursor.move_to(stack, &mut self.tally);
            self.cursor.now = part.span.end;
            self.cursor.move_to(caller, &mut self.tally);
            self.location.paused_spans.push(PausedSpan {
                checkpoint,
                span: part.span,
                stack,
                is_visit: part.is_visit,
            });
        }
    }
}

/// Every chunk gives the time before its first event.
fn can_open_chunk(mut fields: Fields<'_>) -> bool {
    matches!(
        records::next(&mut fields),
        Some(Record::Time(_) | Record::EndOfChunk | Record::EndOfFile)
    )
}

/// Whether `Scan::read_event` has anything to do for the event.
#[inline(always)]
fn bears_on_profile(kind: u8) -> bool {
    matches!(
        kind,
        id::BUFFER_FLUSH
            | id::MEASUREMENT_ON_OFF
            | id::OLD_TASK_SWITCH
            | id::OLD_TASK_COMPLETE
            | id::METRIC
            | id::RMA_GROUP_SYNC
            | id::TEAM_BEGIN
            | id::TEAM_END
            | id::TASK_SWITCH
            | id::TASK_COMPLETE
            | id::CONTEXT_ENTER..=id::CONTEXT_SAMPLE | id::PROGRAM_BEGIN
    )
}
