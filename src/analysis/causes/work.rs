//! Reads what a row worked on: its steps on the repaired clock, without its stalls, and cut at given times.

use std::ops::{ControlFlow, Range};

use super::graph::{Graph, Stall};
use crate::error::Result;
use crate::model::communication::RowClock;
use crate::model::{ContextId, Interest, Step, Ticks, TraceRowId};
use crate::progress::Progress;

/// So many steps are read between two looks at whether the work is still wanted.
const STEPS_PER_CHECK: u32 = 1 << 16;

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

/// The same, where work outside the contexts of interest may be given to its caller.
pub fn read_work_of_interest(
    graph: &Graph,
    row: TraceRowId,
    cuts: &[Ticks],
    interest: Option<&Interest>,
    progress: &Progress,
    visit: impl FnMut(Work),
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
        visit,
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
    let outside_calls = &thread.working_outside_calls;
    let mut advance = |until: Ticks, context: Option<ContextId>| match context {
        Some(context) => cutter.advance(until, context, graph.is_useful[context.index()]),
        None => {
            cutter.advance(until.min(outside_calls.start), ContextId::ROOT, false)?;
            cutter.advance(until.min(outside_calls.end), ContextId::ROOT, true)?;
            cutter.advance(until, ContextId::ROOT, false)
        }
    };
    let mut context = None;
    let mut flow = ControlFlow::Continue(());
    let mut steps = 0_u32;
    let mut take_step = |step: Step| {
        flow = advance(clock.repaired(step.time), context);
        context = step.context;
        steps = steps.wrapping_add(1);
        if steps.is_multiple_of(STEPS_PER_CHECK) && progress.check().is_err() {
            return ControlFlow::Break(());
        }
        flow
    };
    match interest {
        Some(interest) => graph
            .trace
            .steps_of_interest(row, from, interest, &mut take_step)?,
        None => graph.trace.steps(row, from, &mut take_step)?,
    }
    progress.check()?;
    if flow.is_continue() {
        let _ = advance(Ticks::MAX, None);
    }
    Ok(())
}

struct Cutter<'a, Visit> {
    cuts: &'a [Ticks],
    piece: usize,
    /// Those that have not ended.
    stalls: &'a [Stall],
    now: Ticks,
    /// The next cut, or the next start or end of a stall.
    boundary: Ticks,
    is_stalled: bool,
    visit: Visit,
}

impl<Visit: FnMut(Work)> Cutter<'_, Visit> {
    /// Breaks at the last cut.
    #[inline(always)]
    fn advance(&mut self, until: Ticks, context: ContextId, is_useful: bool) -> ControlFlow<()> {
        while until >= self.now {
            let end = until.min(self.boundary);
            (self.visit)(Work {
                piece: self.piece,
                context,
                is_useful,
                start: self.now,
                ticks: if self.is_stalled { 0 } else { end - self.now },
            });
            self.now = end;
            if until < self.boundary {
                break;
            }
            self.cross_boundary()?;
        }
        ControlFlow::Continue(())
    }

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

/// Sums ticks by context, and is emptied in time by the contexts that have any.
pub struct Tally {
    ticks: Vec<Ticks>,
    touched: Vec<ContextId>,
}

impl Tally {
    pub fn new(graph: &Graph) -> Self {
        Self {
            ticks: vec![0; graph.tree.count()],
            touched: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, context: ContextId, ticks: Ticks) {
        let sum = &mut self.ticks[context.index()];
        if *sum == 0 && ticks > 0 {
            self.touched.push(context);
        }
        *sum += ticks;
    }

    /// No sum falls below zero. Nothing may be added afterwards until the tally is drained.
    #[inline(always)]
    pub fn subtract(&mut self, context: ContextId, ticks: Ticks) {
        let sum = &mut self.ticks[context.index()];
        *sum = (*sum - ticks).max(0);
    }

    /// Moves the sums above zero to the end of the list.
    pub fn drain_into(&mut self, list: &mut Vec<(ContextId, Ticks)>) {
        for context in self.touched.drain(..) {
            let ticks = std::mem::take(&mut self.ticks[context.index()]);
            if ticks > 0 {
                list.push((context, ticks));
            }
        }
    }

    pub fn drain(&mut self) -> Vec<(ContextId, Ticks)> {
        let mut list = Vec::new();
        self.drain_into(&mut list);
        list
    }
}
