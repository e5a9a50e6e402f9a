//! What a row worked on between some moments, summed by context.

use std::ops::Range;

use super::graph::Graph;
use super::hints::Hints;
use super::tally::Tally;
use super::work::read_work;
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
    pub fn read(
        graph: &Graph,
        row: TraceRowId,
        mut cuts: Vec<Ticks>,
        tally: &mut Tally,
        progress: &Progress,
    ) -> Result<Self> {
        const USUAL_CONTEXTS_PER_CUT: usize = 10;
        cuts.sort_unstable();
        cuts.dedup();
        let mut writer = ProfileWriter {
            starts: Vec::with_capacity(cuts.len() + 1),
            work: Vec::with_capacity(USUAL_CONTEXTS_PER_CUT * cuts.len()),
            tally,
        };
        read_work(
            graph,
            row,
            &cuts,
            progress,
            #[inline(always)]
            |work| {
                if work.piece >= writer.starts.len() {
                    writer.begin_piece(work.piece);
                }
                writer.tally.add(work.context.0, work.ticks);
            },
        )?;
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
        let mut start_at = |time: Ticks| {
            self.starts[hints.partition_point(row.index(), &self.cuts, |&cut| cut < time)]
        };
        let end = start_at(interval.end);
        &self.work[start_at(interval.start)..end]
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
