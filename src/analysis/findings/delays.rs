//! The causes of waiting that Scalasca has found, from the delay costs in its report.

use super::culprits::Culprits;
use super::finding::{Evidence, Finding};
use super::profile::{FunctionSum, Profile};
use crate::analysis::overview::{BusyCosts, Place, RankTimes};
use crate::error::Result;
use crate::model::{Content, Measure, MetricId, Scope};

const MOST_CAUSES: usize = 3;
/// Of the time of all threads.
const LEAST_DELAY: f64 = 0.005;

pub fn find(profile: &Profile<'_>) -> Result<Vec<Finding>> {
    let metrics = delay_metrics(profile);
    let (Some(times), Some(run_time), false) =
        (profile.times, profile.run_time(), metrics.is_empty())
    else {
        return Ok(Vec::new());
    };
    let tree = &profile.run.experiment.tree;
    let mut frames = profile.frames(|_| true);
    frames.retain(|&frame| tree.function(frame).mpi_phase.is_none());
    let mut delays = vec![0.0; frames.len()];
    for &metric in &metrics {
        let costs =
            profile
                .run
                .context_values(Measure::exclusive(metric), &frames, profile.progress)?;
        for (sum, cost) in delays.iter_mut().zip(costs) {
            *sum += cost;
        }
    }
    let all_waiting: f64 = delays.iter().sum();
    let least = LEAST_DELAY * run_time * times.threads().len() as f64;
    let mut findings = Vec::new();
    for function in profile
        .by_function(&frames, &delays)
        .iter()
        .take(MOST_CAUSES)
    {
        if function.sum >= least {
            findings.push(explain(profile, times, &metrics, function, all_waiting)?);
        }
    }
    Ok(findings)
}

/// Scalasca's short- and long-term costs, without those that are part of another. A trace has its own analysis.
fn delay_metrics(profile: &Profile<'_>) -> Vec<MetricId> {
    let experiment = &profile.run.experiment;
    if profile.run.whole.trace.is_some() {
        return Vec::new();
    }
    let is_delay = |id: MetricId| {
        let metric = experiment.metric(id);
        metric.name.starts_with("delay")
            && matches!(metric.content, Content::Stored)
            && metric.unit == experiment.metric(profile.time).unit
    };
    experiment
        .metric_ids()
        .filter(|&id| is_delay(id) && !experiment.metric(id).parent.is_some_and(is_delay))
        .collect()
}

fn explain(
    profile: &Profile<'_>,
    times: &RankTimes,
    metrics: &[MetricId],
    function: &FunctionSum,
    all_waiting: f64,
) -> Result<Finding> {
    let run = profile.run;
    let threads = times.threads();
    let mut by_rank = vec![0.0; run.experiment.ranks.len()];
    let mut largest = (profile.time, 0.0);
    for &metric in metrics {
        let series = run.experiment.values.series(
            Measure::exclusive(metric),
            &function.contexts,
            profile.progress,
        )?;
        let total: f64 = series.iter().sum();
        if total > largest.1 {
            largest = (metric, total);
        }
        for (sum, cost) in by_rank.iter_mut().zip(series) {
            *sum += cost;
        }
    }
    let evidence = Evidence::Delay {
        waiting: profile.seconds(function.sum),
        share: function.sum / all_waiting,
    };
    let mut finding = Finding::new(evidence, &run.experiment.metric(largest.0).name);
    finding.place = Some(Place::of(run, function.largest));
    finding.culprits = Culprits::of(
        &run.experiment.ranks,
        &Culprits::highest(&by_rank, &threads),
    );

    // Scalasca's critical imbalance: the time on the critical path beyond the mean of all threads.
    if let Some(path) = profile.stored_metric("critical_path")
        && profile.activities[function.largest.index()].is_work()
    {
        let on_path = run.context_values(
            Measure::exclusive(path),
            &function.contexts,
            profile.progress,
        )?;
        let own = BusyCosts::new(run, profile.time, profile.progress).busy(
            run,
            Scope::Exclusive,
            &function.contexts,
        )?;
        finding.gain = profile
            .gain(on_path.iter().sum::<f64>() - own.iter().sum::<f64>() / threads.len() as f64);
    }
    Ok(finding)
}
