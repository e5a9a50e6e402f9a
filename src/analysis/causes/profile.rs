//! What a row worked on between some moments, summed by context.

use std::ops::Range;

use super::graph::Graph;
use super::hints::Hints;
use super::tally::Tally;
use super::work::{Work, WorkSink, read_work_of_interest};
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::progress::Progress;

/// A batch of cases has millions, so it has no padding.
#[derive(Clone, Copy)]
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
        const USUAL_CONTEXTS_PER_CUT: usize = 10;
        let mut writer = ProfileWriter {
            starts: Vec::with_capacity(cuts.len() + 1),
            work: Vec::with_capacity(USUAL_CONTEXTS_PER_CUT * cuts.len()),
            tally,
        };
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
        &self.work[self.starts[start]..self.starts[end]]
    }
}

struct ProfileWriter<'a> {
    starts: Vec<usize>,
    work: Vec<Worked>,
    /// The work since the last cut.
    tally: &'a mut Tally,
}

impl ProfileWriter<'_> {
    #[inline(never)]
    fn begin_piece(&mut self, piece: usize) {
        let sums = self.tally.drain();
        self.work.extend(sums.map(|(context, ticks)| Worked {
            context: ContextId(context),
            ticks,
        }));
        self.starts.resize(piece + 1, self.work.len());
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
        self.tally
            .add_all(works.map(|work| (work.context.0, work.ticks)));
    }
}
