//! The one pass over a location's events that opening needs. It finds the stacks, sums the profile,
//! lays the index and notices damage.

mod events;

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashMap;

use super::Archive;
use super::definitions::LocationKind;
use super::fields::{CHUNK_HEADER_SIZE, Fields};
use super::limits::STEPS_PER_BYTE;
use super::local::LocalDefinitions;
use super::location::{self, Checkpoint, Location};
use super::records::{self, EmptyCall, Record, id};
use super::regions::Role;
use super::stacks::{SharedPaths, StackId, Stacks};
use super::tally::Tally;
use crate::error::Result;
use crate::formats::common::limits::Allowance;
use crate::model::{ContextId, FunctionId, Ticks, TraceRowId};
use crate::progress::Progress;

/// A search decodes half this many bytes on average, and the index takes 1 % of the file's size.
const CHECKPOINT_SPACING: u64 = 2048;
/// Times beyond this are damage. Differences of the others cannot overflow.
const LATEST_TIME: Ticks = 1 << 61;

/// Where the master of each team was each time that it began the team.
#[derive(Default)]
pub struct Forks {
    pub paths: FxHashMap<u32, Vec<ContextId>>,
    /// By row: it will begin no more teams.
    pub is_final: Vec<bool>,
}

/// What the scans of all locations share.
pub struct Shared<'a> {
    pub archive: &'a Archive,
    pub paths: &'a SharedPaths,
    pub forks: &'a Forks,
    /// Once it is spent no stack is walked any more, and the trace is refused at the end of the chunk.
    pub steps: &'a Allowance,
    pub progress: &'a Progress,
}

impl Shared<'_> {
    /// Counts a walk over so many calls, and says whether there may be more.
    #[inline(always)]
    fn walk(&self, calls: usize) -> bool {
        calls <= STEPS_PER_BYTE || self.steps.spend(calls).is_ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It has not started, or waits for the master of a team.
    Unfinished,
    Complete,
    Missing,
    /// The file ends early or makes no sense from some point on.
    Damaged,
}

/// What was wrong with a location, short of its events.
#[derive(Default)]
pub struct Flaws {
    pub lacks_definitions: bool,
    pub has_damaged_definitions: bool,
    /// Leaves without an enter.
    pub stray_leaves: u64,
    /// Calls without a leave.
    pub unclosed_calls: u64,
}

pub struct Scan {
    pub location: Location,
    pub tally: Tally,
    pub state: State,
    pub flaws: Flaws,
    pub file_size: u64,
    pub event_count: u64,
    pub has_samples: bool,
    pub program: Option<u32>,
    /// The teams that it began as their master, not yet in `Forks`.
    pub forked: Vec<(u32, ContextId)>,
    teams_joined: FxHashMap<u32, usize>,
    /// Empty calls, each with its caller. Looked up in a batch, their misses of the cache overlap.
    untallied: Vec<(StackId, FunctionId, Ticks)>,
    events_before_chunk: u64,
    cursor: Cursor,
}

/// The part of the state that changes with every event.
#[derive(Clone, Copy)]
struct Cursor {
    now: Ticks,
    since: Ticks,
    stack: StackId,
    steps: u32,
}

impl Cursor {
    #[inline(always)]
    fn move_to(&mut self, stack: StackId, tally: &mut Tally) {
        tally.spend(self.stack, self.now - self.since);
        *self = Self { since: self.now, stack, steps: self.steps.wrapping_add(1), ..*self };
    }
}

impl Scan {
    pub fn new(archive: &Archive, position: usize) -> Result<Self> {
        let path = |ending: &str| {
            archive.anchor.location_folder.join(format!("{}.{ending}", archive.system.locations[position]))
        };
        let (events, definitions) = (path("evt"), path("def"));
        let is_absent = |path: &std::path::Path| matches!(path.try_exists(), Ok(false));
        let file = (!is_absent(&definitions)).then(|| archive.files.open_unmapped(&definitions)).transpose()?;
        let epoch = archive.definitions.clock().epoch;
        let (local, damage) = LocalDefinitions::read(file.as_ref(), archive.anchor.definition_chunk_size, epoch)?;
        let size = events.metadata().map(|found| found.len());
        let is_missing = size.as_ref().is_err_and(|cause| cause.kind() == std::io::ErrorKind::NotFound);
        Ok(Self {
            state: if is_missing { State::Missing } else { State::Unfinished },
            file_size: size.unwrap_or(0),
            location: Location {
                row: TraceRowId::new(position),
                is_stream: archive.definitions.locations[&archive.system.locations[position]].kind
                    == LocationKind::Stream,
                path: events,
                file: None,
                big_endian: false,
                local,
                stacks: Stacks::default(),
                checkpoints: Vec::new(),
                team_joins: Vec::new(),
                end_offset: 0,
                steps: 0,
                sends: 0,
                receives: 0,
                span: None,
            },
            tally: Tally::new(&archive.counters),
            flaws: Flaws {
                lacks_definitions: file.is_none(),
                has_damaged_definitions: damage.is_some(),
                ..Flaws::default()
            },
            event_count: 0,
            has_samples: false,
            program: None,
            forked: Vec::new(),
            teams_joined: FxHashMap::default(),
            untallied: Vec::new(),
            events_before_chunk: 0,
            cursor: Cursor { now: -LATEST_TIME, since: -LATEST_TIME, stack: StackId::default(), steps: 0 },
        })
    }

    /// Reads on to the end, or to a team whose master has not been read that far.
    pub fn resume(&mut self, shared: &Shared<'_>) -> Result<()> {
        let archive = shared.archive;
        let file = self.location.file.take().map_or_else(|| archive.files.open(&self.location.path), Ok)?;
        let chunk_size = archive.anchor.event_chunk_size;
        shared.steps.check()?;
        self.state = loop {
            let start = self.location.end_offset / chunk_size * chunk_size;
            let chunk = file.range(start, chunk_size.min(file.size().saturating_sub(start)), "a chunk of events")?;
            if let Break(state) = self.read_chunk(shared, &chunk, start) {
                break state;
            }
            if start + chunk_size >= file.size() {
                break State::Damaged;
            }
            self.location.end_offset = start + chunk_size;
            shared.steps.check()?;
            shared.progress.check()?;
        };
        self.location.file = archive.may_keep_open(&file).then_some(file);
        if self.state != State::Unfinished {
            self.close();
            shared.progress.advance(1)?;
        }
        Ok(())
    }

    fn close(&mut self) {
        let location = &mut self.location;
        if let Some(span) = &mut location.span {
            span.end = self.cursor.now;
        }
        self.flaws.unclosed_calls += location.stacks.calls_from(self.cursor.stack).count() as u64;
        self.cursor.move_to(StackId::default(), &mut self.tally);
        location.steps = self.cursor.steps;
        location.checkpoints.shrink_to_fit();
    }

    fn read_chunk(&mut self, shared: &Shared<'_>, chunk: &[u8], start: u64) -> ControlFlow<State> {
        let Some(mut header) = Fields::after_mark(chunk) else { return Break(State::Damaged) };
        let Some((first, last)) = header.u64().zip(header.u64()) else { return Break(State::Damaged) };
        if start == 0 {
            self.location.big_endian = header.big_endian;
        }
        if self.location.end_offset == start {
            self.events_before_chunk = self.event_count;
        }
        let position = ((self.location.end_offset - start) as usize).max(CHUNK_HEADER_SIZE);
        let ending = self.read_records(shared, &chunk[position..], start + chunk.len() as u64);
        // Zeros in place of lost data look like a chunk's regular end. Its header tells them apart.
        let is_short = self.event_count - self.events_before_chunk < last.wrapping_sub(first).wrapping_add(1);
        match ending {
            Continue(()) | Break(State::Complete) if is_short => Break(State::Damaged),
            _ => ending,
        }
    }

    fn read_records(&mut self, shared: &Shared<'_>, bytes: &[u8], end_offset: u64) -> ControlFlow<State> {
        let archive = shared.archive;
        let mut fields = Fields::new(bytes, self.location.big_endian);
        let (mut cursor, mut count, mut next_checkpoint) = (self.cursor, 0, 0);
        let mut offset = end_offset - bytes.len() as u64;
        let opens_chunk = offset % archive.anchor.event_chunk_size == CHUNK_HEADER_SIZE as u64;
        if opens_chunk
            && !matches!(
                records::next(&mut fields.clone()),
                Some(Record::Time(_) | Record::EndOfChunk | Record::EndOfFile)
            )
        {
            return Break(State::Damaged);
        }
        let mut last_call = None;
        let ending = loop {
            offset = end_offset - fields.remaining() as u64;
            if offset < next_checkpoint
                && let Some(call) = records::empty_call(&fields)
                && let Some(after) = self.pass_through(shared, cursor, &call)
            {
                (cursor, count) = (after, count + 2);
                fields.skip(call.size);
                continue;
            }
            match records::next(&mut fields) {
                Some(Record::Time(raw)) => {
                    let now = self.location.local.corrected(raw);
                    if now < cursor.now || now > LATEST_TIME {
                        break Break(State::Damaged);
                    }
                    cursor.now = now;
                    if offset >= next_checkpoint {
                        self.add_checkpoint(offset, cursor);
                        self.tally_empty_calls(shared.paths);
                        next_checkpoint = offset + CHECKPOINT_SPACING;
                    }
                    continue;
                }
                Some(Record::Enter(region)) => {
                    let function = self.location.function(archive, region);
                    let stack = self.location.stacks.enter(cursor.stack, function, shared.paths);
                    last_call = Some((region, cursor.stack));
                    cursor.move_to(stack, &mut self.tally);
                    self.tally.visit(stack);
                }
                Some(Record::Leave(region)) => {
                    let caller = location::caller(&mut last_call, region);
                    if let Some(stack) = caller.or_else(|| self.leave(shared, cursor.stack, region)) {
                        cursor.move_to(stack, &mut self.tally);
                    }
                }
                Some(Record::Event(
                    kind @ (id::METRIC | id::RMA_GROUP_SYNC | id::TEAM_BEGIN..=id::PROGRAM_BEGIN),
                    event,
                )) => {
                    (self.cursor, last_call) = (cursor, None);
                    match self.read_event(shared, kind, event, end_offset - fields.remaining() as u64) {
                        Some(Continue(())) => cursor = self.cursor,
                        Some(Break(())) => break Break(State::Unfinished),
                        None => break Break(State::Damaged),
                    }
                }
                Some(Record::Event(id::SEND | id::ISEND, _)) => self.location.sends += 1,
                Some(Record::Event(id::RECV | id::IRECV, _)) => self.location.receives += 1,
                Some(Record::Event(..)) => {}
                Some(Record::Attributes) => continue,
                Some(Record::EndOfChunk) => break Continue(()),
                Some(Record::EndOfFile) => break Break(State::Complete),
                None => break Break(State::Damaged),
            }
            count += 1;
        };
        self.tally_empty_calls(shared.paths);
        (self.cursor, self.location.end_offset) = (cursor, offset);
        self.event_count += count;
        ending
    }

    /// `None` if the call's times are damaged.
    #[inline(always)]
    fn pass_through(&mut self, shared: &Shared<'_>, cursor: Cursor, call: &EmptyCall) -> Option<Cursor> {
        let (enter, leave) = (self.location.local.corrected(call.enter), self.location.local.corrected(call.leave));
        if enter < cursor.now || leave < enter || leave > LATEST_TIME {
            return None;
        }
        let function = self.location.function(shared.archive, call.region);
        self.tally.spend(cursor.stack, enter - cursor.since);
        self.untallied.push((cursor.stack, function, leave - enter));
        Some(Cursor { now: leave, since: leave, steps: cursor.steps.wrapping_add(2), ..cursor })
    }

    #[inline(never)]
    fn tally_empty_calls(&mut self, paths: &SharedPaths) {
        for (caller, function, ticks) in self.untallied.drain(..) {
            self.tally.spend_in_visit(self.location.stacks.enter(caller, function, paths), ticks);
        }
    }

    /// The stack after a leave, which may skip open calls or match none.
    #[inline(always)]
    fn leave(&mut self, shared: &Shared<'_>, from: StackId, region: u32) -> Option<StackId> {
        if shared.steps.is_spent() {
            return None;
        }
        let stacks = &self.location.stacks;
        let function = self.location.function(shared.archive, region);
        let left = stacks.left(from, function);
        let walked = stacks.get(from).depth - left.map_or(0, |to| stacks.get(to).depth);
        shared.walk(walked as usize);
        let is_epilogue = |function| shared.archive.regions.role(function) == Role::Epilogue;
        match left {
            Some(_) if walked == 2 && is_epilogue(stacks.get(from).function) => {}
            Some(_) => self.flaws.unclosed_calls += u64::from(walked - 1),
            None if is_epilogue(function) => {}
            None => self.flaws.stray_leaves += 1,
        }
        left
    }

    #[inline(never)]
    fn add_checkpoint(&mut self, offset: u64, Cursor { now, since, stack, steps }: Cursor) {
        self.location.span.get_or_insert(now..now);
        self.location.checkpoints.push(Checkpoint { offset, since, stack, steps });
    }
}
