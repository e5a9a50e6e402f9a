//! How far the scan of one location has come, and what it has found.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pauses::Pauses;
use super::sampling::{LATEST_TIME, Sampler};
use super::shared::Shared;
use super::tasks::Tasks;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::definitions::LocationKind;
use crate::formats::otf2::local::LocalDefinitions;
use crate::formats::otf2::location::{Change, Jump, Location};
use crate::formats::otf2::region_table::RegionTable;
use crate::formats::otf2::stacks::{StackId, Stacks};
use crate::formats::otf2::tally::Tally;
use crate::model::{ContextId, FunctionId, Ticks, TraceRowId};

/// A new stack takes memory, so it counts as so many steps against the limit.
const NEW_STACK_STEPS: usize = 16;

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
    pub(super) teams_joined: FxHashMap<u32, usize>,
    pub(super) pauses: Pauses,
    pub(super) tasks: Tasks,
    /// Whether the file has as many leaves as enters. `None` until they have been counted.
    pub(super) is_balanced: Option<bool>,
    /// The scan has stopped at a leave that depends on `is_balanced`.
    pub(super) needs_balance: bool,
    pub(super) events_before_chunk: u64,
    pub(super) sampler: Sampler,
    pub(super) cursor: Cursor,
}

/// The part of the state that changes with every event.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub now: Ticks,
    /// When the stack last changed.
    pub since: Ticks,
    pub stack: StackId,
    /// How often it has changed, wrapping around.
    pub steps: u32,
}

impl Cursor {
    #[inline(always)]
    pub fn move_to(&mut self, stack: StackId, tally: &mut Tally) {
        tally.spend(self.stack, self.now - self.since);
        *self = Self {
            since: self.now,
            stack,
            steps: self.steps.wrapping_add(1),
            ..*self
        };
    }
}

impl Scan {
    pub(super) fn new(archive: &Archive, position: usize) -> Result<Self> {
        let id = archive.system.locations[position];
        let path = |ending: &str| {
            archive
                .anchor
                .location_folder
                .join(format!("{id}.{ending}"))
        };
        let events = path("evt");
        let definitions = path("def");
        let file = if archive.files.is_absent(&definitions) {
            None
        } else {
            Some(archive.files.open_unmapped(&definitions)?)
        };
        let epoch = archive.definitions.clock().epoch;
        let (local, damage) =
            LocalDefinitions::read(file.as_ref(), archive.anchor.definition_chunk_size, epoch)?;
        let is_missing = archive.files.is_absent(&events);
        let events = if is_missing {
            Bytes::in_memory(&events, Vec::new())
        } else {
            archive.files.open(&events)?
        };
        let mut scan = Self {
            state: if is_missing {
                State::Missing
            } else {
                State::Unfinished
            },
            file_size: events.size(),
            location: Location {
                row: TraceRowId::new(position),
                is_stream: archive.definitions.locations[&id].kind == LocationKind::Stream,
                file: Arc::new(events),
                big_endian: false,
                local,
                regions: RegionTable::default(),
                stacks: Stacks::default(),
                checkpoints: Vec::new(),
                checkpoints_with_readings: Vec::new(),
                jumps: Vec::new(),
                paused_spans: Vec::new(),
                flushes: Vec::new(),
                end_offset: 0,
                steps: 0,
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
            pauses: Pauses::default(),
            tasks: Tasks::default(),
            is_balanced: None,
            needs_balance: false,
            events_before_chunk: 0,
            sampler: Sampler::new(archive.preview.as_deref(), position),
            cursor: Cursor {
                now: -LATEST_TIME,
                since: -LATEST_TIME,
                stack: StackId::EMPTY,
                steps: 0,
            },
        };
        scan.location.list_regions(archive);
        Ok(scan)
    }

    /// Calls that are still open end with the last event.
    pub(super) fn close(&mut self) {
        let location = &mut self.location;
        if let Some(span) = &mut location.span {
            span.end = self.cursor.now;
        }
        // The callers that unwinding shows have no leaves.
        if !location.stacks.has_calling_contexts() {
            self.flaws.unclosed_calls +=
                location.stacks.calls_from(self.cursor.stack).count() as u64;
        }
        self.cursor.move_to(StackId::NOWHERE, &mut self.tally);
        location.steps = self.cursor.steps;
        location.checkpoints.shrink_to_fit();
        location.stacks.shrink_to_fit();
        if self.state == State::Complete {
            self.sampler.finish();
        }
    }

    /// Moves to a stack that the record which ends at `end_offset` does not tell by itself, and notes that for replays.
    pub(super) fn jump(&mut self, end_offset: u64, stack: StackId, change: Change) {
        self.location.jumps.push(Jump {
            end_offset,
            stack,
            change,
        });
        self.cursor.move_to(stack, &mut self.tally);
    }

    /// The stack with these calls, outermost first, on top of `base`. It counts no visits.
    pub(super) fn enter_all(
        &mut self,
        shared: &Shared<'_>,
        base: StackId,
        calls: &[FunctionId],
    ) -> StackId {
        let stacks = &mut self.location.stacks;
        let known_before = stacks.all().len();
        let stack = calls.iter().fold(base, |caller, &function| {
            stacks.enter(caller, function, shared.paths)
        });
        shared.walk(calls.len() + (stacks.all().len() - known_before) * NEW_STACK_STEPS);
        stack
    }
}
