//! A profile's values, all in memory.

use crate::error::Result;
use crate::model::{
    ContextId, Measure, MetricId, RankCosts, RankId, Scope, StoredStatistics, Values,
};
use crate::progress::Progress;

/// Of the inclusive time, over the ranks that entered a region. Each list is by context, and NaN is unknown.
pub struct Extremes {
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    pub mean: Vec<f64>,
    /// Over all ranks.
    pub sum: Vec<f64>,
}

pub struct ProfileValues {
    /// Where the file has only sums, they are those of one rank.
    pub costs: RankCosts,
    /// Their minimum and maximum are the two metrics after those of `costs`.
    pub extremes: Option<Extremes>,
    pub processes: Option<u32>,
}

impl Values for ProfileValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let beyond_costs = measure.metric.index().checked_sub(self.costs.columns.len());
        match (beyond_costs, &self.extremes, measure.scope) {
            (None, ..) => self.costs.column(measure, ranks, progress),
            (Some(0), Some(extremes), Scope::Inclusive) => Ok(extremes.min.clone()),
            (Some(_), Some(extremes), Scope::Inclusive) => Ok(extremes.max.clone()),
            _ => Ok(vec![f64::NAN; self.costs.tree.count()]),
        }
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.costs.series(measure, contexts, progress)
    }

    fn is_rank_major(&self) -> bool {
        true
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        self.costs.rank_column(measure, rank, column)
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        let extremes = self.extremes.as_ref()?;
        let is_leaf = self.costs.tree.children(context).next().is_none();
        if measure.metric != MetricId::MAIN || (measure.scope == Scope::Exclusive && !is_leaf) {
            return None;
        }
        let index = context.index();
        let mean = extremes.sum[index] / f64::from(self.processes?);
        // Files keep six digits.
        let have_all_entered = (extremes.mean[index] - mean).abs() <= 1e-6 + 1e-5 * mean;
        let is_some_absent = extremes.mean[index] > mean && !have_all_entered;
        Some(StoredStatistics {
            min: if is_some_absent {
                0.0
            } else {
                extremes.min[index]
            },
            mean,
            max: extremes.max[index],
            stddev: f64::NAN,
            min_may_hide_zeros: extremes.mean[index].is_nan(),
        })
    }
}
