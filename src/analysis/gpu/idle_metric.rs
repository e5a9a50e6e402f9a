//! The GPUs' idle time as a metric of the host code that it is charged to, computed when it is first read.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::idle::{Charges, charges};
use super::log::{devices, log_of};
use crate::analysis::time_range;
use crate::cache::Memo;
use crate::error::Result;
use crate::model::{
    ContextId, CostColumn, CostList, Experiment, Measure, Metric, MetricId, RankCosts, RankId,
    Ticks, Trace, Tree, Values, cost_list,
};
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
        experiment.values = Arc::new(WithIdle {
            others: experiment.values.clone(),
            metric,
            trace: trace.clone(),
            tree: experiment.tree.clone(),
            range: time_range::ticks(&**trace, seconds),
            costs: Memo::new(&experiment.origin.cache),
        });
    }
    experiment
}

struct WithIdle {
    others: Arc<dyn Values>,
    metric: MetricId,
    trace: Arc<dyn Trace>,
    tree: Arc<Tree>,
    range: Range<Ticks>,
    costs: Memo<RankCosts>,
}

impl WithIdle {
    /// Who holds the measure, and under which id.
    fn source(&self, measure: Measure, progress: &Progress) -> Result<(Arc<dyn Values>, Measure)> {
        if measure.metric != self.metric {
            return Ok((self.others.clone(), measure));
        }
        let costs = self.costs.get(progress, || self.sum(progress))?;
        let own = Measure {
            metric: MetricId::MAIN,
            ..measure
        };
        Ok((costs, own))
    }

    fn sum(&self, progress: &Progress) -> Result<RankCosts> {
        let trace = &*self.trace;
        let log = log_of(trace, &self.tree, progress)?;
        let devices = devices(trace, |_| true);
        let of_devices: Vec<Charges> = devices
            .par_iter()
            .map(|device| {
                progress.check()?;
                charges(trace, &log, device, &self.range)
            })
            .collect::<Result<_>>()?;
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

impl Values for WithIdle {
    fn heap_bytes(&self) -> usize {
        self.others.heap_bytes()
    }

    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let (values, measure) = self.source(measure, progress)?;
        values.column(measure, ranks, progress)
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let (values, measure) = self.source(measure, progress)?;
        values.series(measure, contexts, progress)
    }

    fn is_rank_major(&self) -> bool {
        true
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        let (values, measure) = self.source(measure, &Progress::default())?;
        values.rank_column(measure, rank, column)
    }
}
