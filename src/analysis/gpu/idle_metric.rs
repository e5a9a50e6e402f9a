//! The GPUs' idle time as a metric of the host code that it is charged to, computed when it is first read.

use std::ops::Range;
use std::sync::Arc;

use super::idle::{Charges, charges};
use super::log::{devices, log_of};
use crate::analysis::time_range;
use crate::error::Result;
use crate::model::{
    ContextId, CostColumn, CostList, Experiment, Metric, RankCosts, Ticks, Trace, Tree, cost_list,
    with_computed,
};
use crate::parallel;
use crate::progress::Progress;

pub const IDLE_METRIC: &str = "gpu_idle";

/// The trace, if it has the metric: its rows must be the run's ranks, and its events exact.
fn trace_of_gpus(experiment: &Experiment) -> Option<&Arc<dyn Trace>> {
    let trace = experiment.trace.as_ref()?;
    (trace.rows().has_streams() && !trace.is_sampled()).then_some(trace)
}

/// Appends the metric, if the run has a trace of events on GPUs.
pub fn with_idle_metric(mut experiment: Experiment) -> Experiment {
    let Some(trace) = trace_of_gpus(&experiment) else {
        return experiment;
    };
    let costly = trace.gpu_log().is_none();
    if let Some(counter) = experiment.metric_named(IDLE_METRIC) {
        experiment.metrics[counter.index()].name += " (counter)";
    }
    experiment.metrics.push(Metric {
        name: IDLE_METRIC.into(),
        title: Some("GPU idle".into()),
        unit: "s".into(),
        description:
            "Time in which a GPU had nothing to do, charged to the host code that ran meanwhile."
                .into(),
        costly,
        ..Metric::default()
    });
    with_idle_in(experiment, 0.0..f64::INFINITY)
}

/// The experiment with only the idle time that lies in these seconds.
pub fn with_idle_in(mut experiment: Experiment, seconds: Range<f64>) -> Experiment {
    if let Some(trace) = trace_of_gpus(&experiment)
        && let Some(metric) = experiment.metric_named(IDLE_METRIC)
    {
        let sums = IdleSums {
            trace: trace.clone(),
            tree: experiment.tree.clone(),
            range: time_range::ticks(&**trace, seconds),
        };
        let metrics = metric.index()..metric.index() + 1;
        let sum = move |progress: &Progress| sums.sum(progress);
        experiment.values =
            with_computed(experiment.values, metrics, &experiment.origin.cache, sum);
    }
    experiment
}

struct IdleSums {
    trace: Arc<dyn Trace>,
    tree: Arc<Tree>,
    range: Range<Ticks>,
}

impl IdleSums {
    fn sum(&self, progress: &Progress) -> Result<RankCosts> {
        let trace = &*self.trace;
        let log = log_of(trace, &self.tree, progress)?;
        let devices = devices(trace, |_| true);
        let of_devices: Vec<Charges> = parallel::try_map(&devices, |device| {
            progress.check()?;
            charges(trace, &log, device, &self.range)
        })?;
        let mut by_rank = vec![CostList::new(); trace.rows().len()];
        for (device, charges) in devices.iter().zip(of_devices) {
            for ((thread, context), ticks) in charges.in_calls {
                by_rank[thread.index()].push((context, ticks));
            }
            if let Some(master) = device.master {
                by_rank[master.index()].push((ContextId::ROOT, charges.unrecorded));
            }
        }
        Ok(RankCosts {
            tree: self.tree.clone(),
            columns: vec![CostColumn {
                by_rank: by_rank.into_iter().map(cost_list).collect(),
                per_unit: trace.ticks_per_second() as f64,
            }],
        })
    }
}
