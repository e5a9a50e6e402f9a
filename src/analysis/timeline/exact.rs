//! Times and durations, from the steps themselves.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;

use super::{Digest, IDLE, is_within};
use crate::analysis::time_range::durations;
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
    let (mut open, mut count) = (None::<(Ticks, ContextId)>, 0_u16);
    // Steps at the window's very start are in it, even those that the next one replaces at once.
    trace.steps(row, window.start - 1, &mut |step| {
        let before = open.take();
        let time = before.map_or(step.time, |(start, _)| step.time.max(start));
        if let Some((start, context)) = before.filter(|&(start, _)| time > window.start || start >= window.start) {
            visit(start.max(window.start)..time.min(window.end), context)?;
        }
        count = count.wrapping_add(1);
        if time >= window.end || count == 0 && progress.check().is_err() {
            return ControlFlow::Break(());
        }
        open = Some((time, step.context.unwrap_or(IDLE)));
        ControlFlow::Continue(())
    })?;
    if let Some((time, context)) = open.filter(|(time, _)| window.contains(time)) {
        let _ = visit(time..time, context);
    }
    progress.check()
}

/// One uninterrupted stay of a row in a frame. In a sampled trace it may hide several calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Visit {
    pub row: TraceRowId,
    pub frame: ContextId,
    pub span: Range<Ticks>,
    /// The innermost context at the moment that was asked for.
    pub leaf: ContextId,
}

impl Digest {
    /// The visit to `frame` that is nearest to `time`, if there is one within `slack`.
    pub fn visit_near(
        &self,
        row: TraceRowId,
        frame: ContextId,
        time: Ticks,
        slack: Ticks,
        progress: &Progress,
    ) -> Result<Option<Visit>> {
        let mut nearest: Option<(Ticks, Ticks, ContextId)> = None;
        stretches(&*self.trace, row, time - slack..time + slack + 1, progress, |span, context| {
            let moment = time.min(span.end - 1).max(span.start);
            let distance = (moment - time).abs();
            if is_within(&self.tree, context, frame) && nearest.is_none_or(|(least, ..)| distance < least) {
                nearest = Some((distance, moment, context));
            }
            ControlFlow::Continue(())
        })?;
        let Some((_, moment, leaf)) = nearest else { return Ok(None) };
        // Steps can only be read forwards, so the search begins ever earlier until it sees the visit's start.
        let mut reach = slack.max(1);
        loop {
            let from = moment.saturating_sub(reach).max(self.span().start);
            let span = self.stay(row, frame, from, moment, progress)?;
            if span.start > from || from == self.span().start {
                return Ok(Some(Visit { row, frame, span, leaf }));
            }
            reach = reach.saturating_mul(16);
        }
    }

    /// The stay in `frame` that holds `moment`, as far as it lies after `from`.
    fn stay(
        &self,
        row: TraceRowId,
        frame: ContextId,
        from: Ticks,
        moment: Ticks,
        progress: &Progress,
    ) -> Result<Range<Ticks>> {
        let mut stay: Option<Range<Ticks>> = None;
        stretches(&*self.trace, row, from..self.span().end, progress, |span, context| {
            match &stay {
                _ if is_within(&self.tree, context, frame) => stay.get_or_insert(span.clone()).end = span.end,
                Some(stay) if stay.end > moment || stay.start == moment => return ControlFlow::Break(()),
                _ => stay = None,
            }
            ControlFlow::Continue(())
        })?;
        Ok(stay.unwrap_or(moment..moment))
    }

    /// The innermost frames that the row ran in the window, each with its time, the longest first.
    pub fn running(&self, row: TraceRowId, window: Range<Ticks>) -> Result<Vec<(ContextId, Ticks)>> {
        let mut times = FxHashMap::<ContextId, Ticks>::default();
        for (context, ticks) in durations(&*self.trace, row, &window)? {
            *times.entry(self.frames.innermost(context)).or_default() += ticks as Ticks;
        }
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_by_key(|&(frame, time)| (-time, frame));
        Ok(times)
    }
}
