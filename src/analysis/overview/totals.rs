//! Findings that are whole metrics: the kinds of waiting, and of GPU work.

use serde::{Deserialize, Serialize};

use super::conclusion::{Place, costliest};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Combine, Content, ContextId, Experiment, Measure, Metric, MetricId, unit};
use crate::order::OrderBy;
use crate::progress::Progress;

const LARGEST: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MetricTotal {
    pub name: String,
    pub title: String,
    pub description: String,
    pub seconds: f64,
    /// Of the run's time; NaN where it is no part of that.
    pub share: f64,
    /// The frame that has the most of it.
    pub largest: Place,
    /// The stored name of that frame's caller.
    pub caller: Option<String>,
    pub short_caller: Option<String>,
    /// How much of the metric that frame has.
    pub concentration: f64,
}

/// The metric that tells how long the CPU threads ran.
pub fn time_metric(run: &Experiment) -> Option<MetricId> {
    run.metric_ids().find(|&id| {
        let metric = run.metric(id);
        is_summed_time(metric) && !metric.on_gpu && !metric.is_wait && metric.parent.is_none()
    })
}

fn is_summed_time(metric: &Metric) -> bool {
    matches!(metric.content, Content::Stored)
        && (metric.over_contexts, metric.over_ranks) == (Combine::Sum, Combine::Sum)
        && !metric.hidden
        && unit::conversion(&metric.unit, "s").is_some()
}

/// The largest kinds of waiting. None is part of another, and a metric that only sums kinds gives way to them.
pub fn waits(run: &Run, progress: &Progress) -> Result<Vec<MetricTotal>> {
    let experiment = &run.experiment;
    let is_wait =
        |id: MetricId| experiment.metric(id).is_wait && is_summed_time(experiment.metric(id));
    let parts_of = |whole: Option<MetricId>| -> Vec<MetricId> {
        experiment
            .metric_ids()
            .filter(|&id| {
                is_wait(id)
                    && experiment
                        .metric(id)
                        .parent
                        .filter(|&parent| is_wait(parent))
                        == whole
            })
            .collect()
    };
    let kinds = match parts_of(None)[..] {
        [only] if parts_of(Some(only)).len() > 1 => parts_of(Some(only)),
        ref several => several.to_vec(),
    };
    let seconds = time_metric(experiment)
        .map(|time| seconds_of(run, time, progress))
        .transpose()?;
    largest(run, &kinds, seconds.unwrap_or(f64::NAN), progress)
}

/// The largest times that were measured on GPUs, which run beside the CPU threads.
pub fn gpu_times(run: &Run, progress: &Progress) -> Result<Vec<MetricTotal>> {
    let is_gpu_time = |&id: &MetricId| {
        run.experiment.metric(id).on_gpu && is_summed_time(run.experiment.metric(id))
    };
    largest(
        run,
        &run.experiment
            .metric_ids()
            .filter(is_gpu_time)
            .collect::<Vec<_>>(),
        f64::NAN,
        progress,
    )
}

fn seconds_of(run: &Run, metric: MetricId, progress: &Progress) -> Result<f64> {
    Ok(run.total(metric, progress)?
        * unit::conversion(&run.experiment.metric(metric).unit, "s").unwrap_or(f64::NAN))
}

fn largest(
    run: &Run,
    metrics: &[MetricId],
    whole: f64,
    progress: &Progress,
) -> Result<Vec<MetricTotal>> {
    let mut totals: Vec<(MetricId, f64)> = metrics
        .iter()
        .map(|&id| Ok((id, seconds_of(run, id, progress)?)))
        .collect::<Result<_>>()?;
    totals.retain(|&(_, seconds)| seconds > 0.0);
    totals.order_by(|a, b| b.1.total_cmp(&a.1));
    let tree = &run.experiment.tree;
    let describe = |(id, seconds): (MetricId, f64)| {
        let frames: Vec<ContextId> = tree
            .ids()
            .filter(|&context| tree.kind(context).is_frame())
            .collect();
        let costs = run.context_values(Measure::exclusive(id), &frames, progress)?;
        let (context, cost) =
            costliest(frames.into_iter().zip(costs)).unwrap_or((ContextId::ROOT, f64::NAN));
        let caller = tree
            .ancestors(context)
            .find(|&above| tree.kind(above).is_procedure());
        let metric = run.experiment.metric(id);
        Ok(MetricTotal {
            name: metric.name.clone(),
            title: unit::split_suffix(metric.title()).0.to_owned(),
            description: metric.description.clone(),
            seconds,
            share: seconds / whole,
            largest: Place::of(run, context),
            caller: caller.map(|caller| tree.name(caller).into_owned()),
            short_caller: caller.map(|caller| run.names.context_in_list(tree, caller)),
            concentration: cost / run.total(id, progress)?,
        })
    };
    totals.into_iter().take(LARGEST).map(describe).collect()
}
