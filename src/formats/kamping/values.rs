//! The values of a run's timers and counters, all in memory.

use super::document::Samples;
use super::known::{Known, Part};
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankId, Scope, StoredStatistics, Values};
use crate::progress::Progress;

/// The time, or one counter. Its lists are by context; a counter's end after the root, the only row that it has.
pub struct Quantity {
    pub inclusive: Vec<Known>,
    pub exclusive: Vec<Known>,
    pub samples: Vec<Samples>,
}

pub struct TimerValues {
    pub quantities: Vec<Quantity>,
    /// By metric: a position in `quantities`, and the part of it that the metric shows.
    pub metrics: Vec<(usize, Part)>,
    pub context_count: usize,
    pub listed_ranks: usize,
    /// The number of ranks, listed or not, where it is known.
    pub rank_count: Option<u32>,
}

impl TimerValues {
    fn known(&self, measure: Measure, context: usize) -> &Known {
        let quantity = &self.quantities[self.metrics[measure.metric.index()].0];
        let by_context = if measure.scope == Scope::Inclusive {
            &quantity.inclusive
        } else {
            &quantity.exclusive
        };
        by_context.get(context).unwrap_or(&Known::NOTHING)
    }
}

impl Values for TimerValues {
    fn column(&self, measure: Measure, ranks: Option<&[RankId]>, _: &Progress) -> Result<Vec<f64>> {
        let part = self.metrics[measure.metric.index()].1;
        let value = |known: &Known| match (ranks, &known.per_rank) {
            (None, _) => known.part(part),
            (Some(ranks), Some(values)) => {
                Known::of_ranks(ranks.iter().map(|rank| values[rank.index()]).collect()).part(part)
            }
            (Some(_), None) => f64::NAN,
        };
        Ok((0..self.context_count)
            .map(|context| value(self.known(measure, context)))
            .collect())
    }

    fn series(&self, measure: Measure, contexts: &[ContextId], _: &Progress) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; self.listed_ranks];
        for context in contexts {
            let Some(values) = &self.known(measure, context.index()).per_rank else {
                return Ok(vec![f64::NAN; self.listed_ranks]);
            };
            sums.iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += value);
        }
        Ok(sums)
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        let Known {
            per_rank,
            sum,
            min,
            max,
            ..
        } = self.known(measure, context.index());
        let mean = sum / self.rank_count.map_or(f64::NAN, f64::from);
        let variance = |values: &Vec<f64>| {
            values
                .iter()
                .map(|value| (value - mean).powi(2))
                .sum::<f64>()
                / values.len() as f64
        };
        let stddev = per_rank.as_ref().map_or(f64::NAN, variance).sqrt();
        if min.is_nan() && mean.is_nan() && max.is_nan() {
            return None;
        }
        Some(StoredStatistics {
            min: *min,
            mean,
            max: *max,
            stddev,
            min_may_hide_zeros: false,
        })
    }

    fn has_summed_extremes(&self, measure: Measure, context: ContextId) -> bool {
        self.known(measure, context.index()).extreme_count > 1
    }

    fn iterations(&self, metric: MetricId, context: ContextId) -> Option<Vec<f64>> {
        let &(quantity, part) = self.metrics.get(metric.index())?;
        Some(part.by_sample(self.quantities[quantity].samples.get(context.index())?))
            .filter(|samples| samples.len() > 1)
    }
}
