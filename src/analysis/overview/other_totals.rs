//! The totals of the metrics that no finding covers.

use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Measure, Metric, MetricId};
use crate::progress::Progress;

/// The first few that are not zero, as far as they can be had by reading `READ_VALUES`.
pub fn other_totals(run: &Run, progress: &Progress) -> Result<Vec<(Metric, f64)>> {
    const READ_VALUES: usize = 50_000_000;
    const LISTED: usize = 8;
    let experiment = &run.experiment;
    let is_other = |&id: &MetricId| {
        let metric = experiment.metric(id);
        let is_total =
            metric.over_launches.is_none() && metric.parent.is_none() && !metric.is_breakdown;
        metric.has_values() && is_total && !(metric.hidden || metric.costly || metric.is_wait)
    };
    // What explains the time in kernels comes first, under titles that say what it is.
    let companions = experiment
        .metrics
        .iter()
        .find(|metric| metric.on_gpu && !metric.companions.is_empty() && metric.has_values());
    let companions = companions.map_or(&[][..], |metric| &metric.companions);
    let explaining = companions.iter().filter_map(|companion| {
        let id = experiment.metric_named(&companion.metric)?;
        Some((
            id,
            Some(format!(
                "{}: {}",
                companion.heading,
                companion.title.replace(" (%)", " in %")
            )),
        ))
    });
    let is_companion = |&id: &MetricId| {
        companions
            .iter()
            .any(|it| it.metric == experiment.metric(id).name)
    };
    let others = experiment
        .metric_ids()
        .filter(|id| is_other(id) && !is_companion(id))
        .map(|id| (id, None));
    let affordable = READ_VALUES / (experiment.tree.count() * experiment.ranks.len().max(1));
    let mut totals = Vec::new();
    for (id, title) in explaining.chain(others).take(affordable) {
        let total = run.total(id, progress)?;
        if total.abs() > 0.0 {
            let metric = experiment.metric(id).clone();
            let mut title = title.or(metric.title.clone());
            if let Some(bound) = run.bound_of_total(Measure::inclusive(id)) {
                title = Some(format!("{}, {}", metric.title(), bound.title()));
            }
            totals.push((Metric { title, ..metric }, total));
        }
        if totals.len() == LISTED {
            break;
        }
    }
    Ok(totals)
}
