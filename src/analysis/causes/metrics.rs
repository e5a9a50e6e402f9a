//! The critical path and the delay costs as metrics of the tree and the ranks, computed when one is first read.

use std::ops::Range;
use std::sync::Arc;

use super::analysed::AnalysedTrace;
use super::delays::DelayCost;
use super::graph::Graph;
use crate::analysis::waits::{with_wait_metrics, with_waits_in};
use crate::error::Result;
use crate::model::{
    ContextId, CostColumn, CostList, Experiment, LateWarnings, Metric, RankCosts, Ticks, Values,
    cost_list, with_computed,
};
use crate::progress::Progress;

/// Name, title and description. The first two come from one pass, and so do the last two.
const METRICS: [(&str, &str, &str); 4] = [
    (
        "critical_path",
        "Critical path",
        "Time on the chain of work that sets the run time. Only code on it can shorten the run.",
    ),
    (
        "critical_imbalance",
        "Critical imbalance",
        "Time on the critical path beyond the mean over all threads.",
    ),
    (
        "delay_short",
        "Short-term delay cost",
        "Time that other threads wait, or are idle, because this code takes longer here.",
    ),
    (
        "delay_long",
        "Long-term delay cost",
        "Further waiting that those waits cause in turn.",
    ),
];

/// If the experiment has a trace that records communication, its clocks are repaired, and it gets the metrics of the
/// waits and of their causes. Nothing is read for that until a value is.
pub fn with_trace_metrics(mut experiment: Experiment) -> Experiment {
    let Some(recorded) = experiment
        .trace
        .clone()
        .filter(|trace| trace.has_communication())
    else {
        return experiment;
    };
    let tree = experiment.tree.clone();
    experiment.trace = Some(Arc::new(AnalysedTrace::new(
        recorded,
        tree,
        true,
        &experiment.origin.cache,
    )));
    for counter in &mut experiment.metrics {
        if METRICS.iter().any(|&(name, ..)| name == counter.name) {
            counter.name += " (counter)";
        }
    }
    let mut experiment = with_wait_metrics(experiment);
    experiment
        .metrics
        .extend(METRICS.map(|(name, title, description)| Metric {
            name: name.into(),
            title: Some(title.into()),
            unit: "s".into(),
            description: description.into(),
            group: Some("Root causes".into()),
            costly: true,
            ..Metric::default()
        }));
    with_causes_in(experiment, Ticks::MIN..Ticks::MAX)
}

/// The same run with its clocks as they were recorded.
pub fn with_raw_clocks(experiment: &Experiment) -> Experiment {
    let mut raw = experiment.clone();
    let Some(trace) = AnalysedTrace::of(experiment) else {
        return raw;
    };
    let recorded = trace.recorded.clone();
    raw.trace = Some(Arc::new(AnalysedTrace::new(
        recorded,
        raw.tree.clone(),
        false,
        &raw.origin.cache,
    )));
    raw.origin.late_warnings = LateWarnings::default();
    with_trace_metrics_in(&raw, raw.values.clone(), Ticks::MIN..Ticks::MAX)
}

/// The experiment with `own` for its trace's own metrics, and with the waits and their causes over `range`.
pub fn with_trace_metrics_in(
    experiment: &Experiment,
    own: Arc<dyn Values>,
    range: Range<Ticks>,
) -> Experiment {
    with_causes_in(with_waits_in(experiment, own, range.clone()), range)
}

fn with_causes_in(mut experiment: Experiment, range: Range<Ticks>) -> Experiment {
    if let Some(trace) = AnalysedTrace::of(&experiment)
        && let Some(first) = experiment.metric_named(METRICS[0].0)
    {
        let cache = &experiment.origin.cache;
        let first = first.index();
        let of_path = CauseCosts {
            trace,
            range,
            warnings: experiment.origin.late_warnings.clone(),
        };
        let of_delays = of_path.clone();
        let path_costs = move |progress: &Progress| of_path.path_costs(progress);
        let delay_costs = move |progress: &Progress| of_delays.delay_costs(progress);
        let with_path = with_computed(experiment.values, first..first + 2, cache, path_costs);
        experiment.values = with_computed(with_path, first + 2..first + 4, cache, delay_costs);
    }
    experiment
}

#[derive(Clone)]
struct CauseCosts {
    /// Its rows are the experiment's ranks.
    trace: Arc<AnalysedTrace>,
    range: Range<Ticks>,
    warnings: LateWarnings,
}

impl CauseCosts {
    fn path_costs(&self, progress: &Progress) -> Result<RankCosts> {
        let graph = self.trace.graph(progress)?;
        let costs = self
            .trace
            .critical_path(progress)?
            .costs(&graph, &self.range, progress)?;
        Ok(self.finish(&graph, [costs.on_path, costs.imbalance]))
    }

    fn delay_costs(&self, progress: &Progress) -> Result<RankCosts> {
        let delays = self.trace.delays(&self.range, progress)?;
        let column = |part: fn(&DelayCost) -> f64| {
            let of_row = |costs: &Vec<(ContextId, DelayCost)>| {
                cost_list(costs.iter().map(|(context, cost)| (*context, part(cost))))
            };
            delays.costs.iter().map(of_row).collect()
        };
        let graph = self.trace.graph(progress)?;
        Ok(self.finish(
            &graph,
            [column(|cost| cost.short), column(|cost| cost.long)],
        ))
    }

    fn finish(&self, graph: &Graph, columns: [Vec<CostList>; 2]) -> RankCosts {
        // A column has no room to say why its numbers may fall short.
        for caveat in &graph.caveats {
            self.warnings.add(caveat.to_string());
        }
        let per_unit = graph.trace.ticks_per_second() as f64;
        RankCosts {
            tree: graph.tree.clone(),
            columns: columns
                .map(|by_rank| CostColumn { by_rank, per_unit })
                .into(),
        }
    }
}
