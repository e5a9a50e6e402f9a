//! Turns a row's steps, which are moments, into stretches of time.

use std::ops::{ControlFlow, Range};

use super::frames::IDLE;
use crate::error::Result;
use crate::model::{ContextId, Ticks, Trace, TraceRowId};
use crate::progress::Progress;

/// Visits the row's steps as stretches of time, cut to the window, without gaps and never backwards.
/// The last step comes with no length.
pub fn stretches(
    trace: &dyn Trace,
    row: TraceRowId,
    window: Range<Ticks>,
    progress: &Progress,
    mut visit: impl FnMut(Range<Ticks>, ContextId) -> ControlFlow<()>,
) -> Result<()> {
    // The stretch whose end is not known yet.
    let mut open: Option<(Ticks, ContextId)> = None;
    // Cancellation is checked whenever this wraps around.
    let mut count = 0_u16;
    // Reading starts a tick early, so that it sees every step at the window's start, even one of no length.
    trace.steps(row, window.start - 1, &mut |step| {
        let mut time = step.time;
        if let Some((start, context)) = open.take() {
            time = time.max(start);
            if time > window.start || start >= window.start {
                visit(start.max(window.start)..time.min(window.end), context)?;
            }
        }
        count = count.wrapping_add(1);
        if time >= window.end || (count == 0 && progress.check().is_err()) {
            return ControlFlow::Break(());
        }
        open = Some((time, step.context.unwrap_or(IDLE)));
        ControlFlow::Continue(())
    })?;
    if let Some((time, context)) = open
        && window.contains(&time)
    {
        let _ = visit(time..time, context);
    }
    progress.check()
}
