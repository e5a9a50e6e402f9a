//! Keeps the columns that were read from a source of values in the engine's cache.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use crate::cache::Cache;
use crate::error::Result;
use crate::model::{
    ContextId, Experiment, Measure, MetricId, RankId, SparseRow, StoredStatistics, Values,
};
use crate::progress::Progress;

/// The experiment, with values that are read once while there is room.
pub fn with_cached_values(mut experiment: Experiment) -> Experiment {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    let cache = experiment.origin.cache.clone();
    let cached = |source| -> Arc<dyn Values> {
        Arc::new(CachedValues {
            id: NEXT_ID.fetch_add(1, Relaxed),
            source,
            cache: cache.clone(),
        })
    };
    experiment.origin.repetitions = experiment.origin.repetitions.wrapped(cached);
    experiment.values = cached(experiment.values);
    experiment
}

struct CachedValues {
    /// Tells its columns from those of other values.
    id: u64,
    source: Arc<dyn Values>,
    /// Weak, since the cache holds the experiment that holds this.
    cache: Weak<Cache>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Numbers {
    Column(u64, Measure, Option<Vec<RankId>>),
    /// Every statistic and plot reads it to tell which ranks worked.
    RootSeries(u64, Measure),
}

impl CachedValues {
    fn keep(
        &self,
        key: Numbers,
        progress: &Progress,
        read: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Arc<Vec<f64>>> {
        match self.cache.upgrade() {
            Some(cache) => cache.get(&key, progress, read),
            None => read().map(Arc::new),
        }
    }

    fn column_key(&self, measure: Measure, ranks: Option<&[RankId]>) -> Numbers {
        Numbers::Column(self.id, measure, ranks.map(<[RankId]>::to_vec))
    }
}

impl Values for CachedValues {
    fn heap_bytes(&self) -> usize {
        self.source.heap_bytes()
    }

    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let read = || self.source.column(measure, ranks, progress);
        self.keep(self.column_key(measure, ranks), progress, read)
            .map(Arc::unwrap_or_clone)
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let key = self.column_key(measure, ranks);
        let column = match self.cache.upgrade().and_then(|cache| cache.peek(&key)) {
            Some(column) => column,
            None => match self.source.cells(measure, contexts, ranks, progress)? {
                Some(cells) => return Ok(Some(cells)),
                None => self.keep(key, progress, || {
                    self.source.column(measure, ranks, progress)
                })?,
            },
        };
        Ok(Some(
            contexts
                .iter()
                .map(|context| column[context.index()])
                .collect(),
        ))
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let read = || self.source.series(measure, contexts, progress);
        if contexts != [ContextId::ROOT] {
            return read();
        }
        self.keep(Numbers::RootSeries(self.id, measure), progress, read)
            .map(Arc::unwrap_or_clone)
    }

    fn prefers_batches(&self, measure: Measure) -> bool {
        self.source.prefers_batches(measure)
    }

    fn series_of_each(
        &self,
        measure: Measure,
        groups: &[Vec<ContextId>],
        progress: &Progress,
    ) -> Result<Option<Vec<Vec<f64>>>> {
        self.source.series_of_each(measure, groups, progress)
    }

    fn is_rank_major(&self) -> bool {
        self.source.is_rank_major()
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        self.source.rank_column(measure, rank, column)
    }

    fn sparse_rank_rows(
        &self,
        measures: &[Measure],
        rank: RankId,
    ) -> Result<Option<Vec<SparseRow>>> {
        self.source.sparse_rank_rows(measures, rank)
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        self.source.stored_statistics(measure, context)
    }

    fn has_summed_extremes(&self, measure: Measure, context: ContextId) -> bool {
        self.source.has_summed_extremes(measure, context)
    }

    fn iterations(&self, metric: MetricId, context: ContextId) -> Option<Vec<f64>> {
        self.source.iterations(metric, context)
    }
}
