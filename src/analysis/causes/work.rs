//! Reads what a row worked on: its steps on the repaired clock, without its stalls, and cut at given times.

use std::ops::{ControlFlow, Range};

use super::graph::{Graph, Stall};
use crate::error::Result;
use crate::model::communication::RowClock;
use crate::model::{ContextId, Interest, Step, Ticks, TraceRowId};
use crate::progress::Progress;

/// A stretch in which a row stays in one context. Time outside all calls is the root's.
#[derive(Clone, Copy)]
pub struct Work {
    /// It lies between the cut at this position and the next.
    pub piece: usize,
    pub context: ContextId,
    pub is_useful: bool,
    pub start: Ticks,
    /// Zero while the row stalls.
    pub ticks: Ticks,
}

impl Work {
    /// Only the part that lies in the range has any length.
    #[inline(always)]
    pub fn within(self, range: &Range<Ticks>) -> Self {
        let ticks = (self.start + self.ticks).min(range.end) - self.start.max(range.start);
        Self {
            ticks: ticks.max(0),
            ..self
        }
    }
}

/// What takes a row's work. Any closure will do.
pub trait WorkSink {
    fn take(&mut self, work: Work);

    /// Several in a row, which all lie in this piece.
    #[inline(always)]
    fn take_all(&mut self, _piece: usize, works: impl Iterator<Item = Work>) {
        for work in works {
            self.take(work);
        }
    }
}

impl<Visit: FnMut(Work)> WorkSink for Visit {
    #[inline(always)]
    fn take(&mut self, work: Work) {
        self(work);
    }
}

/// Visits all from the first of the ascending `cuts` to the last, in order. They lie in the graph's span.
pub fn read_work(
    graph: &Graph,
    row: TraceRowId,
    cuts: &[Ticks],
    progress: &Progress,
    visit: impl FnMut(Work),
) -> Result<()> {
    read_work_of_interest(graph, row, cuts, None, progress, visit)
}

/// The same, where the work of a call that is of no interest may be given to its caller.
pub fn read_work_of_interest(
    graph: &Graph,
    row: TraceRowId,
    cuts: &[Ticks],
    interest: Option<&Interest>,
    progress: &Progress,
    sink: impl WorkSink,
) -> Result<()> {
    if cuts.len() < 2 {
        return Ok(());
    }
    let thread = graph.thread(row);
    let earlier_stalls = thread.stalls.partition_point(|stall| stall.end <= cuts[0]);
    let mut cutter = Cutter {
        cuts,
        piece: 0,
        stalls: &thread.stalls[earlier_stalls..],
        now: cuts[0],
        boundary: cuts[0],
        is_stalled: false,
        sink,
    };
    if cutter.cross_boundary().is_break() {
        return Ok(());
    }
    if let Some((context, leave)) = thread.in_init
        && cutter.advance(leave, context, false).is_break()
    {
        return Ok(());
    }

    let unchanged = RowClock::default();
    let clock = graph
        .repair
        .as_ref()
        .map_or(&unchanged, |repair| repair.row(row));
    let from = clock.recorded(cutter.now);
    let mut ascending = clock.ascending_from(from);
    let mut repaired = Vec::new();
    let outside_calls = &thread.working_outside_calls;
    let mut running = None;
    let mut flow = ControlFlow::Continue(());
    let mut take_steps = |recorded: &[Step]| {
        let mut steps = recorded;
        if !clock.is_unchanged() {
            repaired.clear();
            repaired.extend(recorded.iter().map(|&step| Step {
                time: ascending.repaired(step.time),
                ..step
            }));
            steps = &repaired;
        }
        flow = cutter.take_steps(steps, running, &graph.is_useful, outside_calls);
        running = steps.last().map_or(running, |step| step.context);
        if progress.check().is_err() {
            return ControlFlow::Break(());
        }
        flow
    };
    graph
        .trace
        .step_batches(row, from, interest, &mut take_steps)?;
    progress.check()?;
    if flow.is_continue() {
        let _ = cutter.advance_outside_calls(Ticks::MAX, outside_calls);
    }
    Ok(())
}

struct Cutter<'a, Sink> {
    cuts: &'a [Ticks],
    piece: usize,
    /// Those that have not ended.
    stalls: &'a [Stall],
    now: Ticks,
    /// The next cut, or the next start or end of a stall.
    boundary: Ticks,
    is_stalled: bool,
    sink: Sink,
}

impl<Sink: WorkSink> Cutter<'_, Sink> {
    /// `running` is the context before the first step. `is_useful` is by context.
    #[inline(never)]
    fn take_steps<'s>(
        &mut self,
        mut steps: &'s [Step],
        mut running: Option<ContextId>,
        is_useful: &'s [bool],
        outside_calls: &Range<Ticks>,
    ) -> ControlFlow<()> {
        loop {
            // Most steps cross no boundary.
            let mut plain = PlainWork {
                steps,
                running,
                now: self.now,
                boundary: self.boundary,
                piece: self.piece,
                is_stalled: self.is_stalled,
                is_useful,
            };
            self.sink.take_all(self.piece, &mut plain);
            self.now = plain.now;
            let [step, later @ ..] = plain.steps else {
                return ControlFlow::Continue(());
            };
            match plain.running {
                Some(context) => self.advance(step.time, context, is_useful[context.index()])?,
                None => self.advance_outside_calls(step.time, outside_calls)?,
            }
            running = step.context;
            steps = later;
        }
    }

    /// `working` is when that time is the program's work.
    #[inline(never)]
    fn advance_outside_calls(&mut self, until: Ticks, working: &Range<Ticks>) -> ControlFlow<()> {
        for (end, is_useful) in [(working.start, false), (working.end, true), (until, false)] {
            self.advance(until.min(end), ContextId::ROOT, is_useful)?;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn work_until(&mut self, end: Ticks, context: ContextId, is_useful: bool) {
        let start = std::mem::replace(&mut self.now, end);
        self.sink.take(Work {
            piece: self.piece,
            context,
            is_useful,
            start,
            ticks: if self.is_stalled { 0 } else { end - start },
        });
    }

    /// Breaks at the last cut.
    #[inline(never)]
    fn advance(&mut self, until: Ticks, context: ContextId, is_useful: bool) -> ControlFlow<()> {
        while until >= self.now {
            self.work_until(until.min(self.boundary), context, is_useful);
            if until < self.boundary {
                break;
            }
            self.cross_boundary()?;
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn cross_boundary(&mut self) -> ControlFlow<()> {
        loop {
            match self.cuts.get(self.piece + 1) {
                None => return ControlFlow::Break(()),
                Some(&cut) if cut <= self.now => self.piece += 1,
                Some(&cut) => break self.boundary = cut,
            }
        }
        while let [stall, later @ ..] = self.stalls
            && stall.end <= self.now
        {
            self.stalls = later;
        }
        self.is_stalled = false;
        if let Some(stall) = self.stalls.first() {
            self.is_stalled = stall.start <= self.now;
            self.boundary = self.boundary.min(if self.is_stalled {
                stall.end
            } else {
                stall.start
            });
        }
        ControlFlow::Continue(())
    }
}

/// The work up to the first step that crosses a boundary, or that comes from outside all calls. It is apart from the
/// `Cutter` so that it can stay in registers.
struct PlainWork<'a> {
    steps: &'a [Step],
    running: Option<ContextId>,
    now: Ticks,
    boundary: Ticks,
    piece: usize,
    is_stalled: bool,
    is_useful: &'a [bool],
}

impl Iterator for PlainWork<'_> {
    type Item = Work;

    #[inline(always)]
    fn next(&mut self) -> Option<Work> {
        let (step, later) = self.steps.split_first()?;
        let context = self.running?;
        if step.time < self.now || step.time >= self.boundary {
            return None;
        }
        let start = std::mem::replace(&mut self.now, step.time);
        self.steps = later;
        self.running = step.context;
        Some(Work {
            piece: self.piece,
            context,
            is_useful: self.is_useful.get(context.index()) == Some(&true),
            start,
            ticks: if self.is_stalled {
                0
            } else {
                step.time - start
            },
        })
    }
}
