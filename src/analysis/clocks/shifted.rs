//! A trace whose steps are on the repaired clocks, like its communication.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use crate::error::Result;
use crate::model::communication::{ClockRepair, Communication};
use crate::model::{Step, Ticks, Trace, TraceRowId, describe_trace_as};
use crate::progress::Progress;

pub struct ShiftedTrace {
    trace: Arc<dyn Trace>,
    repair: Arc<ClockRepair>,
    span: Range<Ticks>,
}

impl ShiftedTrace {
    /// The trace itself where its communication needed no repair.
    pub fn of(trace: Arc<dyn Trace>, communication: &Communication) -> Arc<dyn Trace> {
        let Some(repair) = communication.clock_repair.clone() else {
            return trace;
        };
        let spans = communication.rows.iter().filter_map(|log| log.span.clone());
        let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        Arc::new(Self {
            span: span.unwrap_or(trace.span()),
            trace,
            repair,
        })
    }
}

impl Trace for ShiftedTrace {
    describe_trace_as!(trace);

    fn span(&self) -> Range<Ticks> {
        self.span.clone()
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        let clock = self.repair.row(row);
        self.trace
            .estimate_steps(row, clock.recorded(range.start)..clock.recorded(range.end))
    }

    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        let clock = self.repair.row(row);
        self.trace.steps(row, clock.recorded(from), &mut |step| {
            visit(Step {
                time: clock.repaired(step.time),
                ..step
            })
        })
    }

    fn communication(&self, progress: &Progress) -> Result<Option<Arc<Communication>>> {
        self.trace.communication(progress)
    }
}
