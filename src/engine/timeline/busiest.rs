//! The functions that take the most time in a part of a timeline, from the events.

use rustc_hash::FxHashMap;

use super::parts::{FilteredFrames, RowsOf, TraceSummaryOf, region_of};
use crate::analysis::timeline::{Focus, Frames, IDLE, TraceSummary};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::figure::color;
use crate::figure::timeline::Clock;
use crate::model::{ContextId, FunctionId, TraceRowId};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::timeline::{BusiestOf, BusyFunction};

/// It is asked wherever the view rests, so it gives up where that would take long.
const MOST_STEPS: u64 = 4_000_000;

impl Query for BusiestOf {
    type Answer = Option<Vec<BusyFunction>>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let rows = RowsOf {
            study: self.study.clone(),
            run: self.run,
        };
        let summary = engine.get(&TraceSummaryOf(rows.trace(self.is_shifted)?), progress)?;
        let filtered = engine.get(&FilteredFrames(rows.clone()), progress)?;
        let frames = Option::as_ref(&filtered).unwrap_or(&summary.frames);
        let region = region_of(&rows, engine, progress)?;
        let mut chosen = engine.get(&rows, progress)?.to_vec();
        if let Some(wanted) = &self.rows {
            chosen.retain(|row| wanted.contains(row.0));
        }
        self.sum(&summary, frames, region.as_ref(), &chosen, progress)
    }
}

impl BusiestOf {
    fn sum(
        &self,
        summary: &TraceSummary,
        frames: &Frames,
        region: Option<&Focus>,
        rows: &[TraceRowId],
        progress: &Progress,
    ) -> Result<Option<Vec<BusyFunction>>> {
        let mut steps = 0_u64;
        for &row in rows {
            steps = steps.saturating_add(summary.trace.estimate_steps(row, self.window.clone())?);
            if steps > MOST_STEPS {
                return Ok(None);
            }
        }
        let of_row = |&row: &TraceRowId| {
            progress.check()?;
            summary.running(row, self.window.clone())
        };
        let times = parallel::try_map(rows.iter(), of_row)?;

        let tree = &summary.tree;
        let clock = Clock::of(&*summary.trace);
        // Each function's seconds, and the first of its contexts.
        let mut functions = FxHashMap::<FunctionId, (f64, ContextId)>::default();
        for (innermost, ticks) in times.into_iter().flatten() {
            let frame = frames.down_to(innermost, self.depth);
            let is_outside = region.is_some_and(|region| region.top_of(innermost).is_none());
            if frame == IDLE || is_outside || ticks <= 0 {
                continue;
            }
            let (seconds, first) = functions
                .entry(tree.site(frame).function)
                .or_insert((0.0, frame));
            *seconds += clock.seconds(ticks);
            *first = frame.min(*first);
        }
        let mut functions: Vec<_> = functions.into_values().collect();
        functions.order_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let total: f64 = functions.iter().map(|(seconds, _)| seconds).sum();
        let describe = |(seconds, frame)| {
            let function = tree.function(frame);
            let color = color::function(&function.name, function.category);
            BusyFunction {
                frame,
                name: summary.frame_name(frame),
                color,
                seconds,
                share: seconds / total,
            }
        };
        Ok(Some(
            functions
                .into_iter()
                .take(self.most)
                .map(describe)
                .collect(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::timeline::fixture::{DOT, SOLVE, WAIT, summarise};
    use crate::protocol::Study;

    #[test]
    fn calls_are_cut_to_the_window_and_count_for_their_caller_at_the_depth() {
        let (summary, _) = summarise(vec![
            vec![(0, SOLVE), (10, DOT), (50, WAIT), (100, IDLE)],
            vec![(60, WAIT), (65, IDLE)],
        ]);
        let times = |depth| {
            let query = BusiestOf {
                is_shifted: false,
                study: Study::default(),
                run: 0,
                window: 5..70,
                rows: None,
                depth,
                most: 8,
            };
            let found = query
                .sum(
                    &summary,
                    &summary.frames,
                    None,
                    &[TraceRowId(0), TraceRowId(1)],
                    &Progress::default(),
                )
                .unwrap()
                .unwrap();
            found
                .iter()
                .map(|busy| format!("{} {:.0}", busy.name, busy.seconds * 1e9))
                .collect::<Vec<_>>()
        };
        assert_eq!(times(2), ["dot 40", "MPI_Wait 25", "solve 5"]);
        assert_eq!(times(1), ["solve 45", "MPI_Wait 25"]);
    }
}
