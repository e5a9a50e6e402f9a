//! The moments at which the threads of a run depend on each other.
//!
//! A *mark* is a moment on a row. A *point* is a mark from which its row cannot go on before some marks of other rows,
//! its *needs*, have passed. If the latest of these comes after the point, the time between is a *stall*, and that
//! need's row is its cause. All other time is *work*, MPI's own included.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::meetings::Meetings;
use crate::cache::size::vec_bytes;
use crate::cache::{Cached, Retention};
use crate::model::communication::{Caveat, ClockRepair, Pattern};
use crate::model::{ContextId, Packable, PackedList, Ticks, Trace, TraceRowId, Tree};

#[derive(Clone, Copy)]
pub(super) struct MarkId {
    pub row: TraceRowId,
    /// Among the marks of its row.
    pub position: u32,
}

impl Packable for MarkId {
    type Fields = [i64; 2];

    #[inline(always)]
    fn to_fields(self) -> [i64; 2] {
        [self.row.0.into(), self.position.into()]
    }

    #[inline(always)]
    fn from_fields([row, position]: [i64; 2]) -> Self {
        Self {
            row: TraceRowId(row as u32),
            position: position as u32,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    /// Its position among the marks of its row.
    pub mark: u32,
    pub context: ContextId,
    pub needs: Needs,
}

#[derive(Clone, Copy)]
pub(super) enum Needs {
    /// Positions in the row's `needs`.
    Own { first: u32, count: u32 },
    /// The first so many of a list that all members of a gathering share.
    Shared { list: u32, count: u32 },
}

impl Packable for Point {
    type Fields = [i64; 5];

    #[inline(always)]
    fn to_fields(self) -> [i64; 5] {
        let (is_shared, start, count) = match self.needs {
            Needs::Own { first, count } => (0, first, count),
            Needs::Shared { list, count } => (1, list, count),
        };
        [self.mark, self.context.0, is_shared, start, count].map(i64::from)
    }

    #[inline(always)]
    fn from_fields([mark, context, is_shared, start, count]: [i64; 5]) -> Self {
        let start = start as u32;
        let count = count as u32;
        let needs = if is_shared == 0 {
            Needs::Own {
                first: start,
                count,
            }
        } else {
            Needs::Shared { list: start, count }
        };
        Self {
            mark: mark as u32,
            context: ContextId(context as u32),
            needs,
        }
    }
}

/// A wait, or the time in which a worker has no team. There are millions, so it has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed)]
pub struct Stall {
    pub start: Ticks,
    pub end: Ticks,
    pub cause: TraceRowId,
    pub context: ContextId,
    /// `None` for an idle worker.
    pub pattern: Option<Pattern>,
}

impl Stall {
    pub fn is_idle(&self) -> bool {
        self.pattern.is_none()
    }

    /// Stalls are handled in this order, from the end of the run, so that each has been handed all its costs.
    #[inline]
    pub(super) fn turn(&self, thread: &Thread) -> (Reverse<Ticks>, u64) {
        (Reverse(self.lateness()), thread.id)
    }

    /// Orders stalls by their ends, and an idle worker's after others with the same.
    #[inline]
    pub(super) fn lateness(&self) -> Ticks {
        2 * self.end + Ticks::from(self.is_idle())
    }

    /// How much of it lies in the range.
    #[inline]
    pub fn overlap(&self, range: &Range<Ticks>) -> Ticks {
        (self.end.min(range.end) - self.start.max(range.start)).max(0)
    }
}

/// A CPU thread that has events. Any other row of the trace has an empty one.
#[derive(Default)]
pub(super) struct Thread {
    /// The file's own id, which breaks ties.
    pub id: u64,
    pub is_master: bool,
    /// Ascending, from the start of the run's span to its end.
    pub marks: Vec<Ticks>,
    /// By mark.
    pub points: PackedList<Point>,
    pub needs: PackedList<MarkId>,
    /// In order. No two overlap.
    pub stalls: Vec<Stall>,
    /// Its call of `MPI_Init`, in which it is taken to be from the start of the span until this time.
    pub in_init: Option<(ContextId, Ticks)>,
    /// When its time outside all calls is the program's work.
    pub working_outside_calls: Range<Ticks>,
}

impl Thread {
    pub fn exists(&self) -> bool {
        !self.marks.is_empty()
    }

    /// How many of its marks are passed without the point, whose own mark is the last of them.
    #[inline]
    pub fn marks_before(&self, point: Option<Point>) -> usize {
        point.map_or(self.marks.len(), |point| point.mark as usize + 1)
    }

    /// The positions of the stalls that overlap the range.
    pub fn stalls_in(&self, range: &Range<Ticks>) -> Range<usize> {
        let first = self
            .stalls
            .partition_point(|stall| stall.end <= range.start);
        self.stalls_from(first, range.end)
    }

    /// The positions from `first` on of the stalls that start before the time.
    #[inline]
    pub fn stalls_from(&self, first: usize, time: Ticks) -> Range<usize> {
        let mut end = first;
        while self.stalls.get(end).is_some_and(|stall| stall.start < time) {
            end += 1;
        }
        first..end
    }
}

/// Lists of marks, laid end to end.
#[derive(Default)]
pub(super) struct SharedNeeds {
    pub marks: PackedList<MarkId>,
    pub starts: Vec<usize>,
}

impl SharedNeeds {
    /// Begins a list, which takes the marks that are pushed from now on, and gives its number.
    pub fn begin_list(&mut self) -> u32 {
        self.starts.push(self.marks.len());
        self.starts.len() as u32 - 1
    }

    /// Those of the list's marks.
    pub fn positions(&self, list: usize) -> Range<usize> {
        self.starts[list]
            ..self
                .starts
                .get(list + 1)
                .copied()
                .unwrap_or(self.marks.len())
    }
}

pub struct Graph {
    /// On the recorded clocks.
    pub(super) trace: Arc<dyn Trace>,
    /// The unfiltered one.
    pub(super) tree: Arc<Tree>,
    pub repair: Option<Arc<ClockRepair>>,
    /// From the first return from `MPI_Init` to the last call of `MPI_Finalize`, or else from the first event to the
    /// last. Its length is the run time.
    pub span: Range<Ticks>,
    /// Why the results may differ from those of the run.
    pub caveats: Vec<Caveat>,
    /// One for each row of the trace.
    pub(super) threads: Vec<Thread>,
    pub(super) shared_needs: SharedNeeds,
    /// The latest of these marks ends the run.
    pub(super) ends: Vec<MarkId>,
    /// The row that has it.
    pub(super) last_row: TraceRowId,
    pub(super) meetings: Meetings,
    /// By context: it is a call of MPI or lies below one.
    pub(super) is_mpi: Vec<bool>,
    /// By context: its work is the program's, and not MPI's, the tracer's or that of OpenMP's synchronisation.
    pub(super) is_useful: Vec<bool>,
}

impl Graph {
    pub(super) fn thread(&self, row: TraceRowId) -> &Thread {
        &self.threads[row.index()]
    }

    /// Those of the CPU threads with events.
    pub fn rows(&self) -> Vec<TraceRowId> {
        let all = (0..self.threads.len()).map(TraceRowId::new);
        all.filter(|&row| self.thread(row).exists()).collect()
    }

    pub fn stalls(&self, row: TraceRowId) -> &[Stall] {
        &self.thread(row).stalls
    }

    pub fn is_useful(&self, context: ContextId) -> bool {
        self.is_useful[context.index()]
    }

    pub fn is_mpi(&self, context: ContextId) -> bool {
        self.is_mpi[context.index()]
    }

    pub fn run_time(&self) -> Ticks {
        self.span.end - self.span.start
    }

    pub fn seconds(&self, ticks: f64) -> f64 {
        ticks / self.trace.ticks_per_second() as f64
    }

    /// The part of the range that lies in the span. It may be empty, but is never reversed.
    pub fn clip(&self, range: &Range<Ticks>) -> Range<Ticks> {
        let start = range.start.clamp(self.span.start, self.span.end);
        start..range.end.clamp(start, self.span.end)
    }

    pub fn point_count(&self) -> usize {
        self.threads.iter().map(|thread| thread.points.len()).sum()
    }
}

impl Cached for Graph {
    fn bytes(&self) -> usize {
        let of_thread = |thread: &Thread| {
            vec_bytes(&thread.marks)
                + thread.points.heap_bytes()
                + thread.needs.heap_bytes()
                + vec_bytes(&thread.stalls)
        };
        let threads = vec_bytes(&self.threads) + self.threads.iter().map(of_thread).sum::<usize>();
        let shared = self.shared_needs.marks.heap_bytes() + vec_bytes(&self.shared_needs.starts);
        threads + shared + self.meetings.heap_bytes() + 2 * self.is_mpi.len()
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}
