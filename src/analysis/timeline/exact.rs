//! Times and durations, from the steps themselves.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;

use super::frames::is_within;
use super::stretches::stretches;
use super::subject::Visit;
use super::summary::TraceSummary;
use crate::analysis::time_range::durations;
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::order::OrderBy;
use crate::progress::Progress;

impl TraceSummary {
    /// The visit to `frame` that is nearest to `time`, if there is one within `slack`.
    pub fn visit_near(
        &self,
        row: TraceRowId,
        frame: ContextId,
        time: Ticks,
        slack: Ticks,
        progress: &Progress,
    ) -> Result<Option<Visit>> {
        // The distance from `time`, the moment, and the innermost context then.
        let mut nearest: Option<(Ticks, Ticks, ContextId)> = None;
        stretches(
            &*self.trace,
            row,
            time - slack..time + slack + 1,
            progress,
            |span, context| {
                let moment = time.min(span.end - 1).max(span.start);
                let distance = (moment - time).abs();
                if is_within(&self.tree, context, frame)
                    && nearest.is_none_or(|(least, ..)| distance < least)
                {
                    nearest = Some((distance, moment, context));
                }
                ControlFlow::Continue(())
            },
        )?;
        let Some((_, moment, leaf)) = nearest else {
            return Ok(None);
        };
        // Steps can only be read forwards, so the search begins ever earlier until it sees the visit's start.
        let mut reach = slack.max(1);
        loop {
            let from = moment.saturating_sub(reach).max(self.span().start);
            let span = self.stay(row, frame, from, moment, progress)?;
            if span.start > from || from == self.span().start {
                return Ok(Some(Visit {
                    row,
                    frame,
                    span,
                    leaf,
                }));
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
        stretches(
            &*self.trace,
            row,
            from..self.span().end,
            progress,
            |span, context| {
                if is_within(&self.tree, context, frame) {
                    stay.get_or_insert(span.clone()).end = span.end;
                } else if stay
                    .as_ref()
                    .is_some_and(|stay| stay.end > moment || stay.start == moment)
                {
                    return ControlFlow::Break(());
                } else {
                    stay = None;
                }
                ControlFlow::Continue(())
            },
        )?;
        Ok(stay.unwrap_or(moment..moment))
    }

    /// The innermost frames that the row ran in the window, each with its time, the longest first.
    pub fn running(
        &self,
        row: TraceRowId,
        window: Range<Ticks>,
    ) -> Result<Vec<(ContextId, Ticks)>> {
        let mut times = FxHashMap::<ContextId, Ticks>::default();
        for (context, ticks) in durations(&*self.trace, row, &window)? {
            *times.entry(self.frames.innermost(context)).or_default() += ticks as Ticks;
        }
        let mut times: Vec<_> = times.into_iter().collect();
        times.order_by_key(|&(frame, time)| (-time, frame));
        Ok(times)
    }
}
