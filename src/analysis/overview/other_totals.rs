//! The totals of the metrics that no finding covers.

use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Metric, MetricId};
use crate::progress::Progress;

/// The first few that are not zero, as far as they can be had by reading `READ_VALUES`.
pub fn other_totals(run: &Run, progress: &Progress) -> Result<Vec<(Metric, f64)>> {
    const READ_VALUES: usize = 50_000_000;
    const LISTED: usize = 8;
    let experiment = &run.experiment;
    let is_other = |&id: &MetricId| {
        let metric = experiment.metric(id);
        metric.has_values() && metric.parent.is_none() && !(metric.hidden || metric.costly || metric.is_wait)
    };
    let affordable = READ_VALUES / (experiment.tree.count() * experiment.ranks.len().max(1));
    let mut totals = Vec::new();
    for id in experiment.metric_ids().filter(is_other).take(affordable) {
        let total = run.total(id, progress)?;
        if total.abs() > 0.0 {
            totals.push((experiment.metric(id).clone(), total));
        }
        if totals.len() == LISTED {
            break;
        }
    }
    Ok(totals)
}
