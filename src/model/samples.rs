//! The time that a trace's samples of the call stack stand for.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;

use super::{ContextId, CostList, RankId, RankRole, Step, Ticks, Trace, TraceRowId, cost_list};
use crate::error::Result;

/// Visits each gap between two samples of the row that overlaps `range`, with the context that it is charged to.
///
/// A thread's timer fires after the time has passed, so a sample is charged the gap before it, as in the profile.
/// A GPU stream's records are no samples: each marks where an operation starts.
pub fn visit_charged_gaps(
    trace: &dyn Trace,
    row: TraceRowId,
    range: &Range<Ticks>,
    mut visit: impl FnMut(ContextId, Ticks),
) -> Result<()> {
    let is_stream = trace.rows().role(RankId(row.0)) == RankRole::Stream;
    let mut previous: Option<Step> = None;
    trace.steps(row, range.start.max(trace.span().start), &mut |step| {
        // The gap after a record of no activity is idle, and the gap before one belongs to the last sample.
        if let Some(Step {
            time,
            context: Some(earlier),
        }) = previous.replace(step)
        {
            let context = if is_stream {
                earlier
            } else {
                step.context.unwrap_or(earlier)
            };
            let ticks = step
                .time
                .min(range.end)
                .saturating_sub(time.max(range.start));
            if ticks > 0 {
                visit(context, ticks);
            }
        }
        if step.time < range.end {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })
}

/// The ticks of the range that each context is charged, without what it calls. No gap counts for more than
/// `longest_gap`.
pub fn sampled_costs(
    trace: &dyn Trace,
    row: TraceRowId,
    range: &Range<Ticks>,
    longest_gap: f64,
) -> Result<CostList> {
    let mut sums = FxHashMap::<ContextId, f64>::default();
    visit_charged_gaps(trace, row, range, |context, ticks| {
        *sums.entry(context).or_default() += (ticks as f64).min(longest_gap);
    })?;
    Ok(cost_list(sums))
}
