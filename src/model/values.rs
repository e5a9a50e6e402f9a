//! The one interface to measured values. A file, a filter, a time range and a computed metric all
//! implement it, so no view knows which it has.

use std::fmt;
use std::sync::Arc;

use super::{ContextId, MetricId, RankId, Scope};
use crate::error::Result;
use crate::progress::Progress;

/// One column of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Measure {
    pub metric: MetricId,
    pub scope: Scope,
}

impl Measure {
    pub fn inclusive(metric: MetricId) -> Self {
        Self {
            metric,
            scope: Scope::Inclusive,
        }
    }

    pub fn exclusive(metric: MetricId) -> Self {
        Self {
            metric,
            scope: Scope::Exclusive,
        }
    }
}

/// Statistics over ranks that the profiler computed itself. NaN marks those it did not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoredStatistics {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
    pub stddev: f64,
    /// `min` leaves out the ranks without any cost, and there may be some.
    pub min_may_hide_zeros: bool,
}

pub const MEASURES_AT_ONCE: usize = 8;

/// A context with its value of each measure that was asked for, and zeros after those.
pub type SparseRow = (ContextId, [f64; MEASURES_AT_ONCE]);

/// Values of the contexts of the *shown* tree, for metrics whose content is `Stored`.
///
/// NaN means unknown. The root's exclusive value is its own cost, which is zero in most files.
/// `ranks` is ascending, and `None` means the whole run. Nothing is asked per rank unless the run
/// has a rank table and the metric is not `summary_only`.
pub trait Values: Send + Sync {
    /// A value per context, combined over `ranks` as the metric's `over_ranks` says.
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>>;

    /// The same for a few contexts, in their order, where that is cheaper than the whole column.
    /// `None` makes the caller read the column, and keep it.
    fn cells(
        &self,
        _measure: Measure,
        _contexts: &[ContextId],
        _ranks: Option<&[RankId]>,
        _progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// A value per rank of the table: `contexts` combined as the metric's `over_contexts` says.
    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>>;

    /// Whether `series_of_each` is much cheaper than `series` for each group, as where every read is a slow call.
    fn prefers_batches(&self, _measure: Measure) -> bool {
        false
    }

    /// Exactly what `series` gives for each group, read in the file's order. `None` leaves it to `series`.
    fn series_of_each(
        &self,
        _measure: Measure,
        _groups: &[Vec<ContextId>],
        _progress: &Progress,
    ) -> Result<Option<Vec<Vec<f64>>>> {
        Ok(None)
    }

    /// Whether `rank_column` for every rank is cheaper than `series` for every context.
    fn is_rank_major(&self) -> bool {
        false
    }

    /// Overwrites `column` with one rank's value of every context. Called from many threads at once.
    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        column.copy_from_slice(&self.column(measure, Some(&[rank]), &Progress::default())?);
        Ok(())
    }

    /// One rank's values of up to `MEASURES_AT_ONCE` measures, where a file lists only the contexts that have any. They
    /// come in any order. A context can occur more than once, and then has the sums.
    fn sparse_rank_rows(
        &self,
        _measures: &[Measure],
        _rank: RankId,
    ) -> Result<Option<Vec<SparseRow>>> {
        Ok(None)
    }

    /// The memory that it holds itself, without that of the values that it is computed from. It is asked of filters
    /// and time ranges, which the cache counts, and not of a file's own values.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// What is known of a context's spread where there are no per-rank values.
    fn stored_statistics(
        &self,
        _measure: Measure,
        _context: ContextId,
    ) -> Option<StoredStatistics> {
        None
    }

    /// Whether the context's minimum and maximum over ranks are sums of several, and so only bounds.
    fn has_summed_extremes(&self, _measure: Measure, _context: ContextId) -> bool {
        false
    }

    /// A context's inclusive value in each iteration, where the program recorded them apart.
    fn iterations(&self, _metric: MetricId, _context: ContextId) -> Option<Vec<f64>> {
        None
    }
}

/// The values of some contexts, by whichever way the source finds cheaper.
pub fn read_cells(
    values: &dyn Values,
    measure: Measure,
    contexts: &[ContextId],
    ranks: Option<&[RankId]>,
    progress: &Progress,
) -> Result<Vec<f64>> {
    if let Some(cells) = values.cells(measure, contexts, ranks, progress)? {
        return Ok(cells);
    }
    let column = values.column(measure, ranks, progress)?;
    Ok(contexts
        .iter()
        .map(|context| column[context.index()])
        .collect())
}

/// The values of each run in a mean, by the mean's contexts, metrics and ranks.
#[derive(Clone, Default)]
pub struct Repetitions(pub Vec<Arc<dyn Values>>);

impl Repetitions {
    /// For an experiment whose values are made from those of this one's mean, in the same way.
    pub fn wrapped(&self, wrap: impl Fn(Arc<dyn Values>) -> Arc<dyn Values>) -> Self {
        Self(self.0.iter().cloned().map(wrap).collect())
    }
}

impl fmt::Debug for Repetitions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} repetitions", self.0.len())
    }
}
