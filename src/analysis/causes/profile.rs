//! What a row worked on between some moments, by context.

use std::ops::Range;

use super::graph::Graph;
use super::hints::Hints;
use super::tally::Tally;
use super::work::{Work, WorkSink, read_work_of_interest};
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId, prefetch_earlier};
use crate::progress::Progress;

/// A batch of cases has millions, so it has no padding.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct Worked {
    pub context: ContextId,
    pub ticks: Ticks,
}

/// A row's work by context, between each two of some times.
pub struct Profile {
    cuts: Vec<Ticks>,
    /// For each cut, where the work after it starts.
    starts: Vec<usize>,
    work: Vec<Worked>,
    /// The positions of the stalls that reach between the first cut and the last.
    pub stalls: Range<usize>,
}

impl Profile {
    /// The cuts ascend, and no two are equal.
    pub fn read(
        graph: &Graph,
        row: TraceRowId,
        cuts: Vec<Ticks>,
        tally: &mut Tally,
        progress: &Progress,
    ) -> Result<Self> {
        let mut writer = ProfileWriter::new(cuts.len(), tally);
        read_work_of_interest(graph, row, &cuts, None, progress, &mut writer)?;
        writer.begin_piece(cuts.len());
        let stalls = match (cuts.first(), cuts.last()) {
            (Some(&first), Some(&last)) => graph.thread(row).stalls_in(&(first..last)),
            _ => 0..0,
        };
        Ok(Self {
            cuts,
            starts: writer.starts,
            work: writer.work,
            stalls,
        })
    }

    /// Both ends of the interval are cuts. A context can occur several times.
    #[inline]
    pub fn between(
        &self,
        interval: &Range<Ticks>,
        row: TraceRowId,
        hints: &mut Hints,
    ) -> &[Worked] {
        let end = hints.partition_point(row.index(), &self.cuts, |&cut| cut < interval.end);
        let start = hints.partition_point(row.index(), &self.cuts, |&cut| cut < interval.start);
        prefetch_earlier(&self.cuts, start);
        prefetch_earlier(&self.starts, start);
        &self.work[self.starts[start]..self.starts[end]]
    }
}

/// Summing by context costs more than it saves in a piece where few contexts come twice. So a piece is summed only
/// when it grows to twice the length of the longest sum so far.
struct ProfileWriter<'a> {
    starts: Vec<usize>,
    work: Vec<Worked>,
    /// The latest two contexts, which are not in `work` yet. Most steps lead back to the older: from a call to its
    /// caller.
    held: [Worked; 2],
    longest_piece: usize,
    tally: &'a mut Tally,
}

impl<'a> ProfileWriter<'a> {
    fn new(cuts: usize, tally: &'a mut Tally) -> Self {
        const USUAL_CONTEXTS_PER_CUT: usize = 10;
        Self {
            starts: Vec::with_capacity(cuts + 1),
            work: Vec::with_capacity(USUAL_CONTEXTS_PER_CUT * cuts),
            held: [Worked::default(); 2],
            longest_piece: 0,
            tally,
        }
    }

    #[inline(never)]
    fn begin_piece(&mut self, piece: usize) {
        for held in &mut self.held {
            if held.ticks > 0 {
                self.work.push(*held);
                held.ticks = 0;
            }
        }
        self.shorten_piece();
        while self.starts.len() <= piece {
            self.starts.push(self.work.len());
        }
    }

    #[inline(always)]
    fn shorten_piece(&mut self) {
        let start = self.starts.last().copied().unwrap_or(0);
        if self.work.len() - start > self.longest_piece {
            self.sum_from(start);
        }
    }

    #[inline(never)]
    fn sum_from(&mut self, start: usize) {
        let piece = self.work.drain(start..);
        self.tally
            .add_all(piece.map(|worked| (worked.context.0, worked.ticks)));
        let sums = self.tally.drain();
        self.work.extend(sums.map(|(context, ticks)| Worked {
            context: ContextId(context),
            ticks,
        }));
        self.longest_piece = self.longest_piece.max(2 * (self.work.len() - start));
    }
}

impl WorkSink for &mut ProfileWriter<'_> {
    #[inline(always)]
    fn take(&mut self, work: Work) {
        self.take_all(work.piece, std::iter::once(work));
    }

    #[inline(always)]
    fn take_all(&mut self, piece: usize, works: impl Iterator<Item = Work>) {
        if piece >= self.starts.len() {
            self.begin_piece(piece);
        }
        let [mut older, mut newer] = self.held;
        for Work { context, ticks, .. } in works {
            let mut newest = Worked { context, ticks };
            if context == { older.context } {
                newest.ticks += older.ticks;
            } else if older.ticks > 0 {
                self.work.push(older);
            }
            older = newer;
            newer = newest;
        }
        self.held = [older, newer];
        self.shorten_piece();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_keeps_its_sums_and_stays_short_however_many_steps_it_has() {
        const CONTEXTS: usize = 5;
        let step_counts = [0, 1, 2, 3, 5000, 0, 7, 40];
        let mut random = fastrand::Rng::with_seed(1);
        let mut tally = Tally::new(CONTEXTS);
        let mut writer = ProfileWriter::new(step_counts.len(), &mut tally);
        let mut expected = vec![[0; CONTEXTS]; step_counts.len()];
        for (piece, &count) in step_counts.iter().enumerate() {
            for _ in 0..count {
                let work = Work {
                    piece,
                    context: ContextId::new(random.usize(..CONTEXTS)),
                    is_useful: true,
                    start: 0,
                    ticks: random.i64(0..4),
                };
                expected[piece][work.context.index()] += work.ticks;
                (&mut writer).take(work);
            }
        }
        writer.begin_piece(step_counts.len());

        for (piece, expected) in expected.into_iter().enumerate() {
            let work = &writer.work[writer.starts[piece]..writer.starts[piece + 1]];
            assert!(work.len() <= 2 * CONTEXTS);
            let mut sums = [0; CONTEXTS];
            for &Worked { context, ticks } in work {
                sums[context.index()] += ticks;
            }
            assert_eq!(sums, expected);
        }
    }
}
