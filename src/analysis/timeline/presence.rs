//! When each row is at work, which tells the rows and the stretches of time that are not worth their room.
//!
//! It is judged from a coarse view, and errs towards showing: a stretch with any event in it counts as busy.

use std::ops::{ControlFlow, Range};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::frames::{Focus, IDLE};
use super::grid::Grid;
use super::stretches::stretches;
use super::summary::TraceSummary;
use crate::error::Result;
use crate::model::{MpiPhase, RankId, RankRole, SharedWork, StandIn, Ticks, TraceRowId, Tree};
use crate::parallel;
use crate::progress::Progress;

/// An end of the run is left out only if that frees one part in so many of the width.
const WORTH_SKIPPING: Ticks = 20;

/// A worker thread is nearly idle if the busiest thread of its process is busy this many times as long.
fn idle_factor(shared_work: SharedWork) -> Option<Ticks> {
    match shared_work {
        SharedWork::AllThreads => Some(10),
        // A thread with a job of its own may well need little time for it.
        SharedWork::ThreadsOfOneNumber => Some(100),
        // What is called a thread may be a GPU's queue.
        SharedWork::Unknown => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Nothing,
    Work,
    Mpi(MpiPhase),
}

#[derive(Clone, Default)]
pub struct Presence {
    /// From its first to its last activity. `None` for an empty row.
    span: Option<Range<Ticks>>,
    busy: Ticks,
    init: Stay,
    finalize: Stay,
}

#[derive(Clone, Default)]
struct Stay {
    span: Option<Range<Ticks>>,
    time: Ticks,
}

/// Why a row gets no line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Empty,
    NearlyIdle,
}

/// The part of a run that a timeline opens on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub window: Range<Ticks>,
    /// The window starts a little earlier.
    pub start_of_work: Ticks,
    /// What lies outside: `Without MPI_Init`.
    pub reason: String,
}

fn extend(span: &mut Option<Range<Ticks>>, part: &Range<Ticks>) {
    span.get_or_insert(part.clone()).end = part.end;
}

/// By context.
fn doings(tree: &Tree) -> Vec<Doing> {
    let mut doings = vec![Doing::Nothing; tree.count()];
    for context in tree.ids() {
        let Some(parent) = tree.parent(context) else {
            continue;
        };
        let function = tree.function(context);
        doings[context.index()] = match (doings[parent.index()], function.mpi_phase) {
            (Doing::Mpi(phase), _) | (_, Some(phase)) => Doing::Mpi(phase),
            _ if function.stand_in == Some(StandIn::Idle) => Doing::Nothing,
            _ => Doing::Work,
        };
    }
    doings
}

impl TraceSummary {
    /// Of each row of the trace.
    pub fn presences(&self, window: Range<Ticks>, progress: &Progress) -> Result<Vec<Presence>> {
        let doings = doings(&self.tree);
        let count = self.trace.rows().len();
        let grid = Grid {
            window,
            columns: 1024,
        };
        let blur = grid.blur(count);
        let of_row = |row| {
            let mut presence = Presence::default();
            self.visit(row, &grid.window, blur, progress, |part, cell| {
                let length = part.end - part.start;
                let stay = match [cell.main, cell.brief].map(|frame| doings[frame.index()]) {
                    [Doing::Nothing, Doing::Nothing] => return,
                    [Doing::Mpi(MpiPhase::Init), _] => Some(&mut presence.init),
                    [Doing::Mpi(MpiPhase::Finalize), _] => Some(&mut presence.finalize),
                    _ => None,
                };
                if let Some(stay) = stay {
                    extend(&mut stay.span, &part);
                    stay.time += length;
                }
                extend(&mut presence.span, &part);
                presence.busy += length;
            })?;
            Ok(presence)
        };
        parallel::try_map((0..count).map(TraceRowId::new), of_row)
    }

    /// For each of the rows. None is absent where all are empty, since a picture of nothing needs its labels.
    pub fn absences(
        &self,
        rows: &[TraceRowId],
        presences: &[Presence],
        shared_work: SharedWork,
    ) -> Vec<Option<Absence>> {
        let table = self.trace.rows();
        let presence = |row: TraceRowId| &presences[row.index()];
        if rows.iter().all(|&row| presence(row).span.is_none()) {
            return vec![None; rows.len()];
        }
        let process = |row: TraceRowId| table.coordinates(RankId(row.0)).process;
        let mut busiest = FxHashMap::<u32, Ticks>::default();
        for &row in rows {
            if table.role(RankId(row.0)).is_thread() {
                let longest = busiest.entry(process(row)).or_default();
                *longest = presence(row).busy.max(*longest);
            }
        }
        let launchers = self.launching_threads();
        let absence = |&row: &TraceRowId| {
            if presence(row).span.is_none() {
                return Some(Absence::Empty);
            }
            if table.role(RankId(row.0)) != RankRole::Worker || launchers.contains(&row) {
                return None;
            }
            let is_idle = presence(row).busy < busiest[&process(row)] / idle_factor(shared_work)?;
            is_idle.then_some(Absence::NearlyIdle)
        };
        rows.iter().map(absence).collect()
    }

    /// However briefly they run, they decide when a GPU does.
    fn launching_threads(&self) -> FxHashSet<TraceRowId> {
        let Some(log) = self.trace.gpu_log() else {
            return FxHashSet::default();
        };
        let rows = (0..self.trace.rows().len()).map(TraceRowId::new);
        rows.flat_map(|row| log.operations(row))
            .filter_map(|operation| Some(operation.launch?.row))
            .collect()
    }

    /// From the first to the last moment that any of the rows spends in the focus. It reads inwards from both ends.
    pub fn extent(
        &self,
        rows: &[TraceRowId],
        focus: &Focus,
        within: &Range<Ticks>,
        progress: &Progress,
    ) -> Result<Option<Range<Ticks>>> {
        const SLICES: Ticks = 256;
        let width = (within.end - within.start) / SLICES + 1;
        let in_slice = |slice: Ticks| -> Result<Option<Range<Ticks>>> {
            let start = (within.start + slice * width).min(within.end);
            let window = start..(start + width).min(within.end);
            let of_row = |&row: &TraceRowId| {
                let mut span = None;
                stretches(
                    &*self.trace,
                    row,
                    window.clone(),
                    progress,
                    |part, context| {
                        if context != IDLE && focus.top_of(context).is_some() {
                            extend(&mut span, &part);
                        }
                        ControlFlow::Continue(())
                    },
                )?;
                Ok(span)
            };
            let spans = parallel::try_map(rows, of_row)?;
            Ok(hull(spans.into_iter().flatten()))
        };
        let search = |slice| in_slice(slice).transpose();
        let Some(first) = (0..SLICES).find_map(search).transpose()? else {
            return Ok(None);
        };
        let last = (0..SLICES).rev().find_map(search).transpose()?;
        Ok(last.map(|last| first.start..last.end))
    }
}

/// The shortest span that holds all of them.
pub fn hull(spans: impl IntoIterator<Item = Range<Ticks>>) -> Option<Range<Ticks>> {
    let spans = spans.into_iter();
    spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

impl Presence {
    /// The end of `MPI_Init`, unless what the row did before took longer than the call.
    fn start_of_work(&self) -> Option<Ticks> {
        let call = self.init.span.as_ref()?;
        let first = self.span.as_ref()?.start;
        let is_mostly_the_call = self.init.time >= (call.end - first) / 2;
        Some(if is_mostly_the_call { call.end } else { first })
    }

    /// The same for the start of `MPI_Finalize`.
    fn end_of_work(&self) -> Option<Ticks> {
        let call = self.finalize.span.as_ref()?;
        let last = self.span.as_ref()?.end;
        let is_mostly_the_call = self.finalize.time >= (last - call.start) / 2;
        Some(if is_mostly_the_call { call.start } else { last })
    }
}

impl Opening {
    /// Without MPI's start and end, and without ends in which nothing happens. `None` where that saves little,
    /// unless it `must_start_at_work`, to lie level with another run.
    pub fn of_work(
        rows: &[&Presence],
        run: &Range<Ticks>,
        must_start_at_work: bool,
    ) -> Option<Self> {
        let events = hull(rows.iter().filter_map(|row| row.span.clone()))?;
        // Only the threads that call MPI count there, since a library's helpers poll from start to end.
        let start = rows.iter().filter_map(|row| row.start_of_work()).min();
        let end = rows.iter().filter_map(|row| row.end_of_work()).max();
        let mut work = start.unwrap_or(events.start)..end.unwrap_or(events.end);
        if work.is_empty() {
            work = events.clone();
        }
        let least = (run.end - run.start) / WORTH_SKIPPING + 1;
        let mut window = run.clone();
        let mut skipped = Vec::new();
        let lead = work.start - run.start;
        if lead >= least || must_start_at_work && lead > 0 {
            window.start = work.start;
            let is_mostly_empty = events.start - run.start > work.start - events.start;
            skipped.push(if is_mostly_empty {
                "the empty start"
            } else {
                "MPI_Init"
            });
        }
        if run.end - work.end >= least {
            window.end = work.end;
            let is_mostly_empty = run.end - events.end > events.end - work.end;
            skipped.push(if is_mostly_empty {
                "the empty end"
            } else {
                "MPI_Finalize"
            });
        }
        if skipped.is_empty() {
            return None;
        }
        let reason = format!("Without {}", skipped.join(" and "));
        Some(Self::around(window, run, reason))
    }

    /// With a sliver of what lies outside, so that the edges show.
    pub fn around(window: Range<Ticks>, run: &Range<Ticks>, reason: String) -> Self {
        let margin = ((window.end - window.start) / 100).max(4);
        Self {
            start_of_work: window.start,
            window: (window.start - margin).max(run.start)..(window.end + margin).min(run.end),
            reason,
        }
    }
}
