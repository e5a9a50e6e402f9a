//! The functions that take the most time in a part of a timeline, from the events.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::DigestOf;
use crate::analysis::timeline::{Digest, IDLE};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::figure::timeline::{Clock, frame_name};
use crate::model::{ContextId, Function, FunctionId, Ticks, TraceRowId};
use crate::progress::Progress;
use crate::protocol::Source;

/// It is asked wherever the view rests, so it gives up where that would take long.
const MOST_STEPS: u64 = 4_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BusiestOf {
    pub source: Source,
    pub window: Range<Ticks>,
    pub rows: Vec<TraceRowId>,
    /// A deeper call counts for its caller at this depth.
    pub depth: usize,
    pub most: usize,
}

pub struct Busy {
    /// One of the function's contexts in the unfiltered tree.
    pub frame: ContextId,
    pub name: String,
    pub function: Function,
    /// Summed over the rows.
    pub seconds: f64,
    /// Of the time in which the rows are active.
    pub share: f64,
}

impl Query for BusiestOf {
    /// The longest first. `None` where there are too many events.
    type Answer = Option<Vec<Busy>>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        self.sum(&*engine.get(&DigestOf(self.source.clone()), progress)?, progress)
    }
}

impl BusiestOf {
    fn sum(&self, digest: &Digest, progress: &Progress) -> Result<Option<Vec<Busy>>> {
        let mut steps = 0_u64;
        for &row in &self.rows {
            steps = steps.saturating_add(digest.trace.estimate_steps(row, self.window.clone())?);
            if steps > MOST_STEPS {
                return Ok(None);
            }
        }
        let of_row = |&row: &TraceRowId| progress.check().and_then(|()| digest.running(row, self.window.clone()));
        let times: Vec<_> = self.rows.par_iter().map(of_row).collect::<Result<_>>()?;
        let (tree, clock) = (&digest.tree, Clock::of(&*digest.trace));
        let mut functions = FxHashMap::<FunctionId, (f64, ContextId)>::default();
        for (innermost, ticks) in times.into_iter().flatten().filter(|&(frame, ticks)| frame != IDLE && ticks > 0) {
            let frame = digest.frames.down_to(innermost, self.depth);
            let (seconds, first) = functions.entry(tree.site(frame).function).or_insert((0.0, frame));
            (*seconds, *first) = (*seconds + clock.seconds(ticks), frame.min(*first));
        }
        let mut functions: Vec<_> = functions.into_values().collect();
        functions.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let total: f64 = functions.iter().map(|(seconds, _)| seconds).sum();
        let busy = |(seconds, frame)| Busy {
            frame,
            name: frame_name(digest, frame),
            function: tree.function(frame).clone(),
            seconds,
            share: seconds / total,
        };
        Ok(Some(functions.into_iter().take(self.most).map(busy).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::timeline::fixture::{DOT, SOLVE, WAIT, digest};

    #[test]
    fn calls_are_cut_to_the_window_and_count_for_their_caller_at_the_depth() {
        let (digest, _) =
            digest(vec![vec![(0, SOLVE), (10, DOT), (50, WAIT), (100, IDLE)], vec![(60, WAIT), (65, IDLE)]]);
        let times = |depth| {
            let rows = vec![TraceRowId(0), TraceRowId(1)];
            let query = BusiestOf { source: Source::new(""), window: 5..70, rows, depth, most: 8 };
            let found = query.sum(&digest, &Progress::default()).unwrap().unwrap();
            found.iter().map(|busy| format!("{} {:.0}", busy.name, busy.seconds * 1e9)).collect::<Vec<_>>()
        };
        assert_eq!(times(2), ["dot 40", "MPI_Wait 25", "solve 5"]);
        assert_eq!(times(1), ["solve 45", "MPI_Wait 25"]);
    }
}
