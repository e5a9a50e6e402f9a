//! Values with further metrics, which take a pass over the run and are computed when one of them is first read.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::{ContextId, Measure, MetricId, RankCosts, RankId, Values};
use crate::cache::{Cache, Memo};
use crate::error::Result;
use crate::progress::Progress;

/// `compute` gives a column for each of the `metrics`. All others come from `others`.
pub fn with_computed(
    others: Arc<dyn Values>,
    metrics: Range<usize>,
    cache: &Weak<Cache>,
    compute: impl Fn(&Progress) -> Result<RankCosts> + Send + Sync + 'static,
) -> Arc<dyn Values> {
    Arc::new(WithComputed {
        others,
        metrics,
        compute: Box::new(compute),
        costs: Memo::new(cache),
    })
}

type Compute = dyn Fn(&Progress) -> Result<RankCosts> + Send + Sync;

struct WithComputed {
    others: Arc<dyn Values>,
    metrics: Range<usize>,
    compute: Box<Compute>,
    costs: Memo<RankCosts>,
}

impl WithComputed {
    /// Who holds the measure, and under which id.
    fn source(&self, measure: Measure, progress: &Progress) -> Result<(Arc<dyn Values>, Measure)> {
        if !self.metrics.contains(&measure.metric.index()) {
            return Ok((self.others.clone(), measure));
        }
        let costs = self.costs.get(progress, || (self.compute)(progress))?;
        let metric = MetricId::new(measure.metric.index() - self.metrics.start);
        Ok((costs, Measure { metric, ..measure }))
    }
}

impl Values for WithComputed {
    fn heap_bytes(&self) -> usize {
        self.others.heap_bytes()
    }

    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let (values, measure) = self.source(measure, progress)?;
        values.column(measure, ranks, progress)
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let (values, measure) = self.source(measure, progress)?;
        values.series(measure, contexts, progress)
    }

    fn is_rank_major(&self) -> bool {
        true
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        let (values, measure) = self.source(measure, &Progress::default())?;
        values.rank_column(measure, rank, column)
    }
}
