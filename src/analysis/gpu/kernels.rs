//! The time of each kernel and copy, from a trace's operations or from a profile's metrics.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cost::{Cost, CostTable, Frames, Subject};
use super::log::classes;
use super::usage::clipped;
use crate::analysis::overview::{Activity, activities, time_metric};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{
    Content, ContextId, Experiment, GpuClass, GpuMeasure, GpuOperation, Measure, Metric, MetricId,
    Ticks, Tree, unit,
};
use crate::progress::Progress;

/// The cost of each context in which a GPU worked.
pub type GpuCosts = BTreeMap<(ContextId, GpuClass), Cost>;

/// The time that lies in the range, and the operations that start in it.
pub fn of_operations<'a>(
    operations: impl Iterator<Item = &'a GpuOperation>,
    range: &Range<Ticks>,
    ticks_per_second: f64,
) -> GpuCosts {
    let mut costs: FxHashMap<(ContextId, GpuClass), Cost> = FxHashMap::default();
    for operation in operations {
        let part = clipped(operation.start..operation.end, range);
        let starts_within = range.contains(&operation.start);
        if part.is_empty() && !starts_within {
            continue;
        }
        // Whole ticks add up without rounding, so they become seconds last.
        let ticks = part.end.abs_diff(part.start) as f64;
        let mut cost = Cost::of_seconds(ticks);
        if let Some(occupancy) = operation.occupancy {
            cost = cost.with_occupancy(occupancy.into(), ticks);
        }
        cost.count = Some(starts_within.into());
        if starts_within {
            cost.bytes = operation.bytes;
        }
        let sum = costs.entry((operation.context, operation.class));
        sum.or_default().add(&cost);
    }
    for cost in costs.values_mut() {
        cost.seconds /= ticks_per_second;
    }
    costs.into_iter().collect()
}

/// Whether the run has metrics of its own for the time of kernels or copies.
pub fn has_gpu_metrics(experiment: &Experiment) -> bool {
    let is_time = |metric: &Metric| {
        matches!(metric.content, Content::Stored)
            && matches!(
                metric.gpu_measure,
                Some(GpuMeasure::KernelTime | GpuMeasure::CopyTime)
            )
    };
    experiment.metrics.iter().any(is_time)
}

/// From such metrics. They are charged to the threads that launched the work.
pub fn of_gpu_metrics(run: &Run, progress: &Progress) -> Result<GpuCosts> {
    let experiment = &run.experiment;
    let frames = procedures(&experiment.tree);
    // The sum of the metrics that measure this, for each frame.
    let measured = |measure: GpuMeasure| -> Result<Vec<f64>> {
        let mut sums = vec![0.0; frames.len()];
        for id in experiment.metric_ids() {
            let metric = experiment.metric(id);
            if metric.gpu_measure == Some(measure) && matches!(metric.content, Content::Stored) {
                let values = own_values(run, id, &frames, progress)?;
                sums.iter_mut()
                    .zip(values)
                    .for_each(|(sum, value)| *sum += value);
            }
        }
        Ok(sums)
    };
    let kernel_times = measured(GpuMeasure::KernelTime)?;
    let copy_times = measured(GpuMeasure::CopyTime)?;
    let counts = measured(GpuMeasure::Count)?;
    let bytes = measured(GpuMeasure::Bytes)?;
    let active_warps = measured(GpuMeasure::ActiveWarps)?;
    let most_warps = measured(GpuMeasure::MostWarps)?;

    let mut costs = GpuCosts::new();
    for (position, &frame) in frames.iter().enumerate() {
        let seconds = kernel_times[position] + copy_times[position];
        if !is_time_spent(seconds) {
            continue;
        }
        let mut cost = Cost::of_seconds(seconds);
        if most_warps[position] > 0.0 {
            cost = cost.with_occupancy(active_warps[position] / most_warps[position], seconds);
        }
        cost.count = positive_count(counts[position]);
        cost.bytes = positive_count(bytes[position]);
        let class = if copy_times[position] > kernel_times[position] {
            GpuClass::Memory
        } else {
            GpuClass::of_kernel(&experiment.tree.name(frame))
        };
        costs.insert((frame, class), cost);
    }
    Ok(costs)
}

/// From the time and the visits of the regions that run on GPUs.
pub fn of_regions(run: &Run, progress: &Progress) -> Result<GpuCosts> {
    let experiment = &run.experiment;
    let Some(time) = time_metric(experiment) else {
        return Ok(GpuCosts::new());
    };
    let activities = activities(&experiment.tree);
    let classes = classes(&experiment.tree);
    let mut frames = procedures(&experiment.tree);
    frames.retain(|frame| activities[frame.index()] == Activity::Gpu);
    let times = own_values(run, time, &frames, progress)?;
    let visits = match experiment.metric_named("visits") {
        Some(visits) => own_values(run, visits, &frames, progress)?,
        None => vec![0.0; frames.len()],
    };
    let mut costs = GpuCosts::new();
    for ((frame, seconds), visits) in frames.into_iter().zip(times).zip(visits) {
        if is_time_spent(seconds)
            && let Some(class) = classes[frame.index()]
        {
            let mut cost = Cost::of_seconds(seconds);
            cost.count = positive_count(visits);
            costs.insert((frame, class), cost);
        }
    }
    Ok(costs)
}

fn procedures(tree: &Tree) -> Vec<ContextId> {
    tree.ids()
        .filter(|&context| tree.kind(context).is_procedure())
        .collect()
}

/// The exclusive values, those of a time in seconds.
fn own_values(
    run: &Run,
    metric: MetricId,
    frames: &[ContextId],
    progress: &Progress,
) -> Result<Vec<f64>> {
    let scale = unit::conversion(&run.experiment.metric(metric).unit, "s").unwrap_or(1.0);
    let values = run.context_values(Measure::exclusive(metric), frames, progress)?;
    Ok(values.into_iter().map(|value| scale * value).collect())
}

/// Less than a picosecond is what is left of subtracting a frame's callees from it.
fn is_time_spent(seconds: f64) -> bool {
    seconds.is_finite() && seconds > 1e-12
}

/// Where there is time, a count of zero means that nothing was counted.
fn positive_count(value: f64) -> Option<u64> {
    (value >= 1.0).then(|| value.round() as u64)
}

pub fn by_kernel(costs: &GpuCosts, tree: &Tree, frames: &Frames) -> CostTable {
    let mut table = CostTable::default();
    for (&(context, class), cost) in costs {
        let frame = frames.innermost[context.index()];
        let unnamed = match class {
            GpuClass::Memory => "(copy)",
            GpuClass::Compute | GpuClass::Communication => "(unknown kernel)",
        };
        table.add(Subject::of(tree, frame, unnamed), Some(class), frame, cost);
    }
    table
}

/// Empty where the format does not say what launched the operations.
pub fn by_launcher(costs: &GpuCosts, tree: &Tree, frames: &Frames) -> CostTable {
    let mut by_frame: BTreeMap<ContextId, Cost> = BTreeMap::new();
    for (&(context, _), cost) in costs {
        let sum = by_frame.entry(frames.launcher[context.index()]);
        sum.or_default().add(cost);
    }
    if by_frame.keys().all(|&frame| frame == ContextId::ROOT) {
        return CostTable::default();
    }
    CostTable::of_frames(tree, &by_frame, "(no recorded caller)")
}
