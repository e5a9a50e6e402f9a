//! Scaling loss: how much more a row costs in the run with the most workers than ideal scaling would allow.

use super::column::{Column, Scaling, ScalingKind};
use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::error::{Error, Result};
use crate::progress::Progress;

/// A run whose costs enter a difference.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub run: usize,
    /// The factor on its costs.
    pub weight: f64,
}

impl Table {
    pub(super) fn loss(
        &self,
        rows: &[RowId],
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let [smallest, largest] = self.loss_terms(&column.metric)?;
        let whole = self.total(largest.run, &column.metric, progress)? * largest.weight;
        let small = self.values(rows, smallest.run, &column.metric, column.scope, progress)?;
        let large = self.values(rows, largest.run, &column.metric, column.scope, progress)?;
        let loss =
            |(small, large): (f64, f64)| (large * largest.weight - small * smallest.weight) / whole;
        Ok(small.into_iter().zip(large).map(loss).collect())
    }

    /// The smallest and the largest run, weighted so that their costs are equal under ideal scaling.
    pub(super) fn loss_terms(&self, metric: &str) -> Result<[Term; 2]> {
        let Some(scaling) = &self.prepared.scaling else {
            return Err(Error::new("loss needs a strong or weak scaling study"));
        };
        let over_workers = self
            .prepared
            .over_workers(self.prepared.metrics.named(metric)?);
        let (smallest, largest) = scaling.extremes();
        Ok([smallest, largest].map(|run| Term {
            run,
            weight: weight(scaling, over_workers, run),
        }))
    }
}

fn weight(scaling: &Scaling, over_workers: OverWorkers, run: usize) -> f64 {
    let divisor = scaling.divisor(over_workers, run);
    if scaling.kind == ScalingKind::Strong && over_workers != OverWorkers::Ratio {
        scaling.workers[run] as f64 / divisor
    } else {
        1.0 / divisor
    }
}
