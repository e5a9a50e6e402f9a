//! Finds the parallel part of a trace, reading only the events near its two ends.

use std::ops::{ControlFlow, Range};

use crate::error::Result;
use crate::model::{ContextId, MpiPhase, RankId, Step, Ticks, Trace, TraceRowId, Tree};
use crate::progress::Progress;

/// The search for `MPI_Finalize` starts with this fraction of the trace, and grows fourfold until it has the call.
const FIRST_SEARCH: Ticks = 1024;

/// The time of one process from its return from `MPI_Init` to its call of `MPI_Finalize`.
pub struct MpiSpan {
    pub rank: RankId,
    pub row: TraceRowId,
    pub ticks: Range<Ticks>,
}

/// A span for each of the `masters`, which are ascending. `None` where the trace is sampled, or one lacks either call.
pub fn mpi_spans(
    trace: &dyn Trace,
    tree: &Tree,
    masters: &[RankId],
    progress: &Progress,
) -> Result<Option<Vec<MpiSpan>>> {
    let phases = phases(tree);
    let has_both =
        phases.contains(&Some(MpiPhase::Init)) && phases.contains(&Some(MpiPhase::Finalize));
    if trace.is_sampled() || !has_both {
        return Ok(None);
    }
    let phase_of = |step: Step| phases[step.context.unwrap_or(ContextId::ROOT).index()];
    let mut spans = Vec::with_capacity(masters.len());
    for row in (0..trace.rows().len()).map(TraceRowId::new) {
        let Some(rank) = trace.rank_of(row) else {
            continue;
        };
        if masters.binary_search(&rank).is_err() {
            continue;
        }
        progress.check()?;
        let Some(start) = end_of_init(trace, row, phase_of)? else {
            return Ok(None);
        };
        let Some(end) = start_of_finalize(trace, row, phase_of)? else {
            return Ok(None);
        };
        spans.push(MpiSpan {
            rank,
            row,
            ticks: start..end,
        });
    }
    Ok(if spans.len() == masters.len() {
        Some(spans)
    } else {
        None
    })
}

/// By context: the call of the two that it is or lies below.
fn phases(tree: &Tree) -> Vec<Option<MpiPhase>> {
    let mut phases = vec![None; tree.count()];
    for context in tree.ids() {
        if let Some(parent) = tree.parent(context) {
            phases[context.index()] = phases[parent.index()].or(tree.function(context).mpi_phase);
        }
    }
    phases
}

fn end_of_init(
    trace: &dyn Trace,
    row: TraceRowId,
    phase_of: impl Fn(Step) -> Option<MpiPhase>,
) -> Result<Option<Ticks>> {
    let mut has_entered = false;
    let mut end = None;
    trace.steps(row, trace.span().start, &mut |step| {
        if phase_of(step) == Some(MpiPhase::Init) {
            has_entered = true;
        } else if has_entered {
            end = Some(step.time);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    })?;
    Ok(end)
}

fn start_of_finalize(
    trace: &dyn Trace,
    row: TraceRowId,
    phase_of: impl Fn(Step) -> Option<MpiPhase>,
) -> Result<Option<Ticks>> {
    let span = trace.span();
    let mut width = (span.end.saturating_sub(span.start) / FIRST_SEARCH).max(1);
    loop {
        let from = span.end.saturating_sub(width).max(span.start);
        let mut start = None;
        // A search that begins inside the call has not seen its start.
        let mut was_outside = false;
        trace.steps(row, from, &mut |step| {
            if phase_of(step) != Some(MpiPhase::Finalize) {
                was_outside = true;
            } else if was_outside {
                start = Some(step.time);
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        if start.is_some() || from == span.start || width == Ticks::MAX {
            return Ok(start);
        }
        width = width.saturating_mul(4);
    }
}
