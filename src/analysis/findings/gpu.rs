//! What keeps GPUs from computing, as findings about the run's time.

use std::ops::Range;

use super::culprits::Culprits;
use super::finding::{Evidence, Finding, Findings, Gain, Moment};
use crate::analysis::gpu::{self, GpuFinding, GpuProblem, IDLE_METRIC, RunGpus};
use crate::analysis::overview::{Place, time_metric};
use crate::analysis::run::Run;
use crate::analysis::time_range;
use crate::model::{Experiment, GpuMeasure, Metric, MetricId, RankRole, Ticks};

/// `range` is the time to which the run is cut, and `thread_time` the seconds of its longest thread.
pub fn of_gpus(
    run: &Run,
    gpus: &RunGpus,
    range: &Range<Ticks>,
    thread_time: Option<f64>,
) -> Findings {
    if run.experiment.metrics.is_empty() {
        return Findings::default();
    }
    let run_time = run_time(run, gpus, range, thread_time);
    let mut list: Vec<Finding> = gpu::findings(run, gpus)
        .into_iter()
        .map(|found| finding(run, found, run_time))
        .collect();
    list.retain(|finding| finding.gain.is_none_or(Gain::is_worthwhile));
    Findings {
        list,
        explains_waiting: false,
    }
}

fn run_time(
    run: &Run,
    gpus: &RunGpus,
    range: &Range<Ticks>,
    thread_time: Option<f64>,
) -> Option<f64> {
    let (Some(trace), Some(traced)) = (&run.whole.trace, &gpus.traced) else {
        return thread_time;
    };
    if trace.gpu_log().is_some() {
        // Such a trace may hold several recordings, and the time between them counts nowhere.
        return traced
            .mean
            .map(|mean| mean.span.max(thread_time.unwrap_or(0.0)));
    }
    let span = trace.span();
    let ticks = span.end.min(range.end) - span.start.max(range.start);
    Some(ticks as f64 / trace.ticks_per_second() as f64)
}

fn finding(run: &Run, found: GpuFinding, run_time: Option<f64>) -> Finding {
    let mut finding = Finding::new(
        Evidence::Gpu(found.problem.clone()),
        &metric(&run.experiment, &found.problem).name,
    );
    finding.gain = run_time.map(|run_time| Gain {
        run_time,
        saved: found.lost.min(run_time),
        is_estimate: true,
    });
    finding.place = found.context.map(|context| Place::of(run, context));
    if let GpuProblem::Straggler {
        process,
        is_main_cause,
        worst_step: [start, end],
        ..
    } = found.problem
        && let Some(trace) = &run.whole.trace
    {
        let table = &run.experiment.ranks;
        let mut masters = run.ranks_in_role(|role| role == RankRole::Master);
        masters.retain(|&master| table.coordinates(master).process == process);
        if is_main_cause {
            finding.culprits = Culprits::of(table, &masters);
        }
        let step = time_range::ticks(&**trace, start..end);
        let span = trace.span();
        finding.moment = Some(Moment {
            window: step.start.max(span.start)..step.end.min(span.end),
            row: None,
        });
    }
    finding
}

/// The metric in which the finding's function stands out.
fn metric<'a>(experiment: &'a Experiment, problem: &GpuProblem) -> &'a Metric {
    let measuring = |measure: GpuMeasure| {
        let mut ids = experiment.metric_ids();
        ids.find(|&id| {
            experiment.metric(id).gpu_measure == Some(measure) && experiment.metric(id).has_values()
        })
    };
    let own = match problem {
        GpuProblem::Idle { .. } => experiment.metric_named(IDLE_METRIC),
        GpuProblem::Straggler { .. } | GpuProblem::ExposedCommunication { .. } => {
            measuring(GpuMeasure::KernelTime)
        }
        GpuProblem::ExposedCopies { .. } | GpuProblem::MostlyCopies { .. } => {
            measuring(GpuMeasure::CopyTime)
        }
    };
    experiment.metric(
        own.or_else(|| time_metric(experiment))
            .unwrap_or(MetricId::MAIN),
    )
}
