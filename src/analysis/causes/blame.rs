//! Why the cause of a stall was late: since the two rows last met, it worked longer somewhere, or stalled itself.

use std::ops::Range;

use rayon::prelude::*;

use super::graph::{Graph, Stall};
use super::work::{Tally, read_work};
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StallId {
    pub row: TraceRowId,
    /// Among the row's stalls.
    pub position: u32,
}

impl StallId {
    pub fn get(self, graph: &Graph) -> Stall {
        graph.stalls(self.row)[self.position as usize]
    }
}

/// A stall with the last meeting of its row and its cause.
#[derive(Clone, Copy)]
pub struct Case {
    pub id: StallId,
    pub stall: Stall,
    pub met: Ticks,
}

impl Case {
    pub fn new(graph: &Graph, id: StallId) -> Self {
        let stall = id.get(graph);
        let met = graph.meetings.latest(id.row, stall.cause, stall.start);
        Self {
            id,
            stall,
            met: met.unwrap_or(Ticks::MIN).max(graph.span.start),
        }
    }

    /// The time in which the cause fell behind.
    pub fn of_cause(&self) -> Range<Ticks> {
        self.met..self.stall.end
    }

    fn of_waiter(&self) -> Range<Ticks> {
        self.met..self.stall.start
    }
}

/// The parts of the lateness in some cases, laid end to end.
#[derive(Default)]
pub struct Blame {
    /// By how much the cause worked longer in a context than the row that waits.
    excess: Vec<(ContextId, Ticks)>,
    /// The cause's own stalls, by their position in its row.
    stalls: Vec<(u32, Ticks)>,
    /// For each case, where it ends in these two.
    ends: Vec<(usize, usize)>,
}

/// Those of one case. Together they are at least as long as its stall.
pub struct Parts<'a> {
    pub excess: &'a [(ContextId, Ticks)],
    pub stalls: &'a [(u32, Ticks)],
}

impl Parts<'_> {
    pub fn total(&self) -> Ticks {
        let excess: Ticks = self.excess.iter().map(|&(_, ticks)| ticks).sum();
        excess + self.stalls.iter().map(|&(_, ticks)| ticks).sum::<Ticks>()
    }
}

impl Blame {
    pub fn cases(&self) -> impl Iterator<Item = Parts<'_>> {
        let starts = std::iter::once(&(0, 0)).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| Parts {
            excess: &self.excess[start.0..end.0],
            stalls: &self.stalls[start.1..end.1],
        })
    }

    fn add(&mut self, graph: &Graph, profiles: &[Profile], case: &Case, tally: &mut Tally) {
        let cause = case.stall.cause;
        let interval = case.of_cause();
        for &(context, ticks) in profiles[cause.index()].between(&interval) {
            tally.add(context, ticks);
        }
        for position in graph.thread(cause).stalls_in(&interval) {
            let stall = graph.stalls(cause)[position];
            // One that has had its turn can take no more cost, and counts as work.
            if stall.turn(graph.thread(cause)) < case.stall.turn(graph.thread(case.id.row)) {
                tally.add(stall.context, stall.overlap(&interval));
            } else {
                self.stalls
                    .push((position as u32, stall.overlap(&interval)));
            }
        }
        for &(context, ticks) in profiles[case.id.row.index()].between(&case.of_waiter()) {
            tally.subtract(context, ticks);
        }
        tally.drain_into(&mut self.excess);
        self.ends.push((self.excess.len(), self.stalls.len()));
    }
}

/// In the order of the cases. Each row is read once, from the first time that a case asks about to the last.
pub fn blame(graph: &Graph, cases: &[Case], progress: &Progress) -> Result<Vec<Blame>> {
    const CASES_PER_TASK: usize = 1024;
    let mut cuts = vec![Vec::new(); graph.threads.len()];
    for case in cases {
        add_cuts(&mut cuts[{ case.stall.cause }.index()], case.of_cause());
        add_cuts(&mut cuts[case.id.row.index()], case.of_waiter());
    }
    let read = |tally: &mut Tally, (row, cuts)| {
        Profile::read(graph, TraceRowId::new(row), cuts, tally, progress)
    };
    let rows = cuts.into_par_iter().enumerate();
    let profiles: Vec<Profile> = rows
        .map_init(|| Tally::new(graph), read)
        .collect::<Result<_>>()?;

    let of_cases = |tally: &mut Tally, cases: &[Case]| {
        progress.check()?;
        let mut blame = Blame::default();
        for case in cases {
            blame.add(graph, &profiles, case, tally);
        }
        Ok(blame)
    };
    cases
        .par_chunks(CASES_PER_TASK)
        .map_init(|| Tally::new(graph), of_cases)
        .collect()
}

fn add_cuts(cuts: &mut Vec<Ticks>, interval: Range<Ticks>) {
    // All who wait in one collective ask about the same interval of its cause.
    if !cuts.ends_with(&[interval.end, interval.start]) {
        cuts.extend([interval.end, interval.start]);
    }
}

/// A row's work by context, between each two of some times.
struct Profile {
    cuts: Vec<Ticks>,
    /// For each cut, where the work after it starts.
    starts: Vec<usize>,
    work: Vec<(ContextId, Ticks)>,
}

impl Profile {
    fn read(
        graph: &Graph,
        row: TraceRowId,
        mut cuts: Vec<Ticks>,
        tally: &mut Tally,
        progress: &Progress,
    ) -> Result<Self> {
        cuts.sort_unstable();
        cuts.dedup();
        let mut starts = Vec::with_capacity(cuts.len());
        let mut list = Vec::new();
        read_work(graph, row, &cuts, progress, |work| {
            if work.piece >= starts.len() {
                tally.drain_into(&mut list);
                starts.resize(work.piece + 1, list.len());
            }
            tally.add(work.context, work.ticks);
        })?;
        tally.drain_into(&mut list);
        starts.resize(cuts.len(), list.len());
        Ok(Self {
            cuts,
            starts,
            work: list,
        })
    }

    /// Both ends are cuts. A context can occur several times.
    fn between(&self, interval: &Range<Ticks>) -> &[(ContextId, Ticks)] {
        let start_at = |time: Ticks| self.starts[self.cuts.partition_point(|&cut| cut < time)];
        &self.work[start_at(interval.start)..start_at(interval.end)]
    }
}
