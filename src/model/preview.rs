//! A first picture of a trace, which its reader fills in while it is still opening it.
//!
//! It holds the function that ran at evenly spaced moments. A row's samples grow from its start, so whatever lies
//! beyond them is not known yet.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{FunctionId, RankId, RankTable, Symbols, Ticks};

const MOST_LANES: usize = 128;

pub struct TracePreview {
    /// Of the whole run, as the trace announces it.
    pub length: Ticks,
    pub ticks_per_second: u64,
    pub symbols: Arc<Symbols>,
    pub ranks: Arc<RankTable>,
    /// Ascending by rank.
    pub lanes: Vec<Arc<PreviewLane>>,
}

pub struct PreviewLane {
    pub rank: RankId,
    /// By moment. The default id stands for a moment outside all calls.
    pub samples: Mutex<Vec<FunctionId>>,
}

impl TracePreview {
    pub const MOMENTS: usize = 1024;

    /// Of many ranks it takes an even sample.
    pub fn new(
        length: Ticks,
        ticks_per_second: u64,
        symbols: Arc<Symbols>,
        ranks: Arc<RankTable>,
    ) -> Self {
        let count = ranks.len().min(MOST_LANES);
        let lane = |position: usize| {
            let first = position * ranks.len() / count;
            let end = (position + 1) * ranks.len() / count;
            // The place among the neighbours varies, or a hybrid run would show its main threads only.
            Arc::new(PreviewLane {
                rank: RankId::new(first + position % (end - first)),
                samples: Mutex::default(),
            })
        };
        let lanes = (0..count).map(lane).collect();
        Self {
            length,
            ticks_per_second,
            symbols,
            ranks,
            lanes,
        }
    }

    pub fn lane_of(&self, rank: RankId) -> Option<&Arc<PreviewLane>> {
        let position = self.lanes.binary_search_by_key(&rank, |lane| lane.rank);
        Some(&self.lanes[position.ok()?])
    }

    /// The middle of one of `MOMENTS` equal parts of a run of this length. `None` after the last.
    pub fn moment(length: Ticks, position: usize) -> Option<Ticks> {
        if position >= Self::MOMENTS {
            return None;
        }
        let halves = 2 * Self::MOMENTS as i128;
        Some((i128::from(length) * (2 * position as i128 + 1) / halves) as Ticks)
    }
}
