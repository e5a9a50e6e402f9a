//! The runs that a table lays side by side.

use super::column::Scaling;
use crate::analysis::metrics::linear::adds_up;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::metrics::{SharedMetric, SharedMetrics};
use crate::analysis::run::Run;
use crate::cache::size::vec_bytes;

/// The runs under study, with what they share.
pub struct Runs {
    /// The first is the baseline.
    pub runs: Vec<Run>,
    pub metrics: SharedMetrics,
    pub scaling: Option<Scaling>,
}

impl Runs {
    /// Without the trees and values, which it shares.
    pub fn heap_bytes(&self) -> usize {
        let of_run =
            |run: &Run| run.experiment.clone_bytes() + run.chosen.as_ref().map_or(0, vec_bytes);
        vec_bytes(&self.runs)
            + self.runs.iter().map(of_run).sum::<usize>()
            + self.metrics.heap_bytes()
    }

    /// The numbers of processes of the baseline and a later run, where they differ and values are sums over them.
    pub fn unequal_processes(&self, later: usize) -> Option<[usize; 2]> {
        let before = self.runs[0].processes()?;
        let after = self.runs[later].processes()?;
        if before == after || self.runs[0].per_process {
            return None;
        }
        Some([before, after])
    }

    pub fn over_workers(&self, shared: &SharedMetric) -> OverWorkers {
        OverWorkers::in_runs(self.runs.iter().map(|run| &run.experiment), shared)
    }

    /// Whether a row's value is the sum of those of its parts, in every run that has the metric.
    pub fn adds_up(&self, shared: &SharedMetric) -> bool {
        self.runs
            .iter()
            .zip(&shared.runs)
            .all(|(run, own)| own.is_none_or(|own| adds_up(&run.experiment.metrics, own.id)))
    }
}
