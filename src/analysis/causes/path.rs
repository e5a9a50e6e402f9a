//! The critical path: the chain of work, through all ranks, that sets the run time.

use std::ops::Range;

use super::graph::Graph;
use super::tally::Tally;
use super::work::read_work;
use crate::cache::size::vec_bytes;
use crate::cache::{Cached, Retention};
use crate::error::Result;
use crate::model::{ContextId, CostList, Ticks, TraceRowId, cost_list};
use crate::parallel;
use crate::progress::Progress;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub row: TraceRowId,
    pub span: Range<Ticks>,
}

pub struct CriticalPath {
    /// Each starts where the one before it ends. Together they are the graph's span.
    segments: Vec<Segment>,
}

/// By row.
pub(super) struct PathCosts {
    pub on_path: Vec<CostList>,
    /// What each context has on the path beyond its mean work, shared out as its time on the path is.
    pub imbalance: Vec<CostList>,
}

impl CriticalPath {
    /// Walks back from the end of the run, and goes over to the cause of each stall that it meets.
    pub(super) fn find(graph: &Graph) -> Self {
        let mut segments = Vec::new();
        let mut stalls_before: Vec<usize> = graph
            .threads
            .iter()
            .map(|thread| thread.stalls.len())
            .collect();
        let mut left_at = vec![Ticks::MAX; graph.threads.len()];
        let mut row = graph.last_row;
        let mut now = graph.span.end;
        while now > graph.span.start {
            let stalls = graph.stalls(row);
            let before = &mut stalls_before[row.index()];
            while *before > 0 && stalls[*before - 1].start >= now {
                *before -= 1;
            }
            let start = match stalls[..*before].last() {
                None => graph.span.start,
                Some(stall) if stall.end < now => stall.end,
                // Rows whose repaired times are equal can wait for each other. Then this stall counts as work.
                Some(stall) if left_at[row.index()] == now => stall.start,
                Some(stall) => {
                    left_at[row.index()] = now;
                    row = stall.cause;
                    continue;
                }
            };
            segments.push(Segment {
                row,
                span: start..now,
            });
            now = start;
        }
        segments.reverse();
        segments.shrink_to_fit();
        Self { segments }
    }

    /// The segments that overlap the range.
    fn within(&self, range: &Range<Ticks>) -> &[Segment] {
        let first = self
            .segments
            .partition_point(|segment| segment.span.end <= range.start);
        let later = &self.segments[first..];
        &later[..later.partition_point(|segment| segment.span.start < range.end)]
    }

    /// What a picture of so many columns can show of it: for each column, the row that has its middle.
    pub fn sample(&self, window: &Range<Ticks>, columns: usize) -> Vec<Segment> {
        let segments = self.within(window);
        if segments.len() <= columns {
            return segments.to_vec();
        }
        let length = i128::from(window.end - window.start);
        let edge =
            |column: usize| window.start + (length * column as i128 / columns as i128) as Ticks;
        let mut sample: Vec<Segment> = Vec::new();
        for column in 0..columns {
            let span = edge(column)..edge(column + 1);
            let middle = span.start.midpoint(span.end);
            let [Segment { row, .. }] = *self.within(&(middle..middle + 1)) else {
                continue;
            };
            match sample.last_mut() {
                Some(last) if last.row == row => last.span.end = span.end,
                _ => sample.push(Segment { row, span }),
            }
        }
        sample
    }

    pub(super) fn costs(
        &self,
        graph: &Graph,
        range: &Range<Ticks>,
        progress: &Progress,
    ) -> Result<PathCosts> {
        let range = graph.clip(range);
        // Every other piece between a row's cuts is on the path.
        let mut cuts = vec![vec![range.start]; graph.threads.len()];
        for Segment { row, span } in self.within(&range) {
            cuts[row.index()].extend([span.start.max(range.start), span.end.min(range.end)]);
        }
        progress.begin("Following the critical path", cuts.len() as u64);
        let of_row = |(all, on_path): &mut (Tally, Tally), (row, mut cuts): (usize, Vec<Ticks>)| {
            let row = TraceRowId::new(row);
            let thread = graph.thread(row);
            if thread.exists() {
                cuts.push(range.end);
                read_work(graph, row, &cuts, progress, |work| {
                    all.add(work.context.0, work.ticks);
                    if work.piece % 2 == 1 {
                        on_path.add(work.context.0, work.ticks);
                    }
                })?;
                for ends in cuts[1..].chunks_exact(2) {
                    let segment = ends[0]..ends[1];
                    for stall in &thread.stalls[thread.stalls_in(&segment)] {
                        on_path.add({ stall.context }.0, stall.overlap(&segment));
                    }
                }
            }
            progress.advance(1)?;
            Ok((by_context(all), by_context(on_path)))
        };
        let tally = || Tally::new(graph.tree.count());
        let rows = cuts.into_iter().enumerate();
        let found = parallel::try_map_with(rows, || (tally(), tally()), of_row)?;

        let mut work = vec![0.0; graph.tree.count()];
        let mut critical = vec![0.0; graph.tree.count()];
        let mut on_path = Vec::with_capacity(found.len());
        for (all, own) in found {
            for (context, ticks) in all {
                work[context.index()] += ticks as f64;
            }
            for &(context, ticks) in &own {
                critical[context.index()] += ticks as f64;
            }
            on_path.push(cost_list(
                own.into_iter()
                    .map(|(context, ticks)| (context, ticks as f64)),
            ));
        }
        let threads = graph.rows().len() as f64;
        let share_of_imbalance = |&(context, ticks): &(ContextId, f64)| {
            let critical = critical[context.index()];
            let imbalance = (critical - work[context.index()] / threads).max(0.0);
            (context, imbalance * ticks / critical)
        };
        let imbalance = on_path
            .iter()
            .map(|costs| cost_list(costs.iter().map(share_of_imbalance)))
            .collect();
        Ok(PathCosts { on_path, imbalance })
    }
}

fn by_context(tally: &mut Tally) -> Vec<(ContextId, Ticks)> {
    let sums = tally.drain();
    sums.map(|(context, ticks)| (ContextId(context), ticks))
        .collect()
}

impl Cached for CriticalPath {
    fn bytes(&self) -> usize {
        vec_bytes(&self.segments)
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}
