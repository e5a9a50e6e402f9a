//! A trace in memory, for tests.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::summary::TraceSummary;
use crate::error::Result;
use crate::model::{
    ContextId, Coordinates, RankId, RankTable, Step, Ticks, Trace, TraceRowId, fixture,
};
use crate::progress::Progress;

pub const MAIN: ContextId = ContextId(1);
pub const SOLVE: ContextId = ContextId(2);
pub const LOOP: ContextId = ContextId(3);
pub const DOT: ContextId = ContextId(4);
pub const WAIT: ContextId = ContextId(5);
pub const CHECKPOINT: ContextId = ContextId(6);

const TREE: &str = "
    main
      solve
        loop:7
          dot
      MPI_Wait
      checkpoint";

struct Steps {
    table: RankTable,
    rows: Vec<Vec<(Ticks, ContextId)>>,
    read: Arc<AtomicUsize>,
}

/// A trace with a nanosecond clock, and the count of the steps that are read from it.
pub fn summarise(rows: Vec<Vec<(Ticks, ContextId)>>) -> (Arc<TraceSummary>, Arc<AtomicUsize>) {
    let places = (0..rows.len() as u32).map(|process| Coordinates {
        process,
        ..Coordinates::default()
    });
    let read = Arc::<AtomicUsize>::default();
    let trace = Steps {
        table: RankTable::new(places, Vec::new()),
        rows,
        read: read.clone(),
    };
    let summary = TraceSummary::new(
        Arc::new(trace),
        fixture::experiment(TREE).tree,
        &Progress::default(),
    )
    .unwrap();
    read.store(0, Relaxed);
    (Arc::new(summary), read)
}

impl Trace for Steps {
    fn rows(&self) -> &RankTable {
        &self.table
    }

    fn rank_of(&self, row: TraceRowId) -> Option<RankId> {
        Some(RankId(row.0))
    }

    fn ticks_per_second(&self) -> u64 {
        1_000_000_000
    }

    fn epoch(&self) -> u64 {
        0
    }

    fn span(&self) -> Range<Ticks> {
        0..self
            .rows
            .iter()
            .filter_map(|row| row.last())
            .map(|&(time, _)| time)
            .max()
            .unwrap_or(0)
    }

    fn is_sampled(&self) -> bool {
        false
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        let before =
            |limit| self.rows[row.index()].partition_point(|&(time, _)| time < limit) as u64;
        Ok(before(range.end) - before(range.start))
    }

    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        let steps = &self.rows[row.index()];
        let first = steps
            .partition_point(|&(time, _)| time <= from)
            .saturating_sub(1);
        let _ = steps[first..].iter().try_for_each(|&(time, context)| {
            self.read.fetch_add(1, Relaxed);
            let context = if context == ContextId::ROOT {
                None
            } else {
                Some(context)
            };
            visit(Step { time, context })
        });
        Ok(())
    }
}
