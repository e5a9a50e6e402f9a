//! A trace of call-stack samples. The generations of database differ only in where these lie and what their ids mean.

use std::ops::{ControlFlow, Range};

use byteorder::ByteOrder;

use super::hpctoolkit_samples::Samples;
use crate::error::Result;
use crate::model::{ContextId, RankId, RankTable, Step, Ticks, Trace, TraceRowId};

pub trait SampleStore: Send + Sync {
    type Order: ByteOrder;

    /// Lends the row's samples, with their times counted from `epoch`.
    fn search<T>(
        &self,
        row: TraceRowId,
        epoch: u64,
        search: impl FnOnce(Samples<'_, Self::Order>) -> Result<T>,
    ) -> Result<T>;

    /// `None` is no activity. An id that the tree lacks gives the root: the thread was busy, but nothing says where.
    fn context_of(&self, id: u32) -> Option<ContextId>;
}

pub struct SampledTrace<Store> {
    pub store: Store,
    pub rows: RankTable,
    /// For each row.
    pub ranks: Vec<Option<RankId>>,
    pub ticks_per_second: u64,
    pub epoch: u64,
    pub length: Ticks,
}

impl<Store: SampleStore + 'static> Trace for SampledTrace<Store> {
    fn rows(&self) -> &RankTable {
        &self.rows
    }

    fn rank_of(&self, row: TraceRowId) -> Option<RankId> {
        self.ranks[row.index()]
    }

    fn ticks_per_second(&self) -> u64 {
        self.ticks_per_second
    }

    fn epoch(&self) -> u64 {
        self.epoch
    }

    fn span(&self) -> Range<Ticks> {
        0..self.length
    }

    fn is_sampled(&self) -> bool {
        true
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        self.store
            .search(row, self.epoch, |samples| samples.count_in(range))
    }

    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        self.store.search(row, self.epoch, |samples| {
            samples.steps(from, |id| self.store.context_of(id), visit)
        })
    }
}
