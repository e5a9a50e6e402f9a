//! The patterns as metrics of the tree and the ranks, computed when one is first read.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::caveats::late_caveats;
use super::find::find;
use crate::error::Result;
use crate::model::communication::{Pattern, Wait};
use crate::model::{
    ContextId, CostColumn, CostList, Experiment, LateWarnings, Metric, MetricId, PackedList,
    RankCosts, Ticks, Trace, Tree, Values, cost_list, with_computed,
};
use crate::parallel;
use crate::progress::Progress;

/// Appends a metric for each pattern, if the experiment has a trace that records communication.
pub fn with_wait_metrics(mut experiment: Experiment) -> Experiment {
    if !experiment
        .trace
        .as_ref()
        .is_some_and(|trace| trace.has_communication())
    {
        return experiment;
    }
    for counter in experiment
        .metrics
        .iter_mut()
        .filter(|metric| Pattern::named(&metric.name).is_some())
    {
        counter.name += " (counter)";
    }
    let first = experiment.metrics.len();
    experiment
        .metrics
        .extend(Pattern::ALL.iter().map(|&pattern| {
            Metric {
                name: pattern.name().into(),
                title: Some(pattern.title().into()),
                unit: "s".into(),
                description: pattern.description().into(),
                parent: pattern
                    .parent()
                    .map(|parent| MetricId::new(first + parent as usize)),
                group: Some(pattern.family().title().into()),
                is_wait: true,
                costly: true,
                ..Metric::default()
            }
        }));
    let own = experiment.values.clone();
    with_waits_in(&experiment, own, Ticks::MIN..Ticks::MAX)
}

/// The experiment with `own` for its trace's own metrics, and the parts of its waits that lie in `range`.
pub fn with_waits_in(
    experiment: &Experiment,
    own: Arc<dyn Values>,
    range: Range<Ticks>,
) -> Experiment {
    let values = match (
        &experiment.trace,
        experiment.metric_named(Pattern::ALL[0].name()),
    ) {
        (Some(trace), Some(first)) => {
            let sums = WaitSums {
                trace: trace.clone(),
                tree: experiment.tree.clone(),
                range,
                warnings: experiment.origin.late_warnings.clone(),
            };
            let metrics = first.index()..first.index() + Pattern::ALL.len();
            with_computed(own, metrics, &experiment.origin.cache, move |progress| {
                sums.sum(progress)
            })
        }
        _ => own,
    };
    Experiment {
        values,
        ..experiment.clone()
    }
}

struct WaitSums {
    /// Its rows are the experiment's ranks.
    trace: Arc<dyn Trace>,
    tree: Arc<Tree>,
    range: Range<Ticks>,
    warnings: LateWarnings,
}

impl WaitSums {
    fn sum(&self, progress: &Progress) -> Result<RankCosts> {
        let waits = find(&*self.trace, &self.tree, progress)?;
        if let Some((communication, waits)) =
            self.trace.communication(progress)?.zip(waits.as_deref())
        {
            // A column has no room to say why its numbers may fall short.
            for caveat in late_caveats(&*self.trace, &communication, waits) {
                self.warnings.add(caveat.to_string());
            }
        }
        let rows = waits.as_ref().map_or(&[][..], |waits| &waits.rows);
        let empty = CostColumn {
            by_rank: Vec::new(),
            per_unit: self.trace.ticks_per_second() as f64,
        };
        let mut columns = vec![empty; Pattern::ALL.len()];
        for lists in parallel::map(rows.iter(), |waits| self.sum_row(waits)) {
            columns
                .iter_mut()
                .zip(lists)
                .for_each(|(column, list)| column.by_rank.push(list));
        }
        Ok(RankCosts {
            tree: self.tree.clone(),
            columns,
        })
    }

    fn sum_row(&self, waits: &PackedList<Wait>) -> Vec<CostList> {
        let mut sums = vec![FxHashMap::<ContextId, f64>::default(); Pattern::ALL.len()];
        for wait in waits.iter().filter_map(|wait| wait.clipped(&self.range)) {
            *sums[wait.pattern as usize].entry(wait.context).or_default() += wait.length() as f64;
        }
        sums.into_iter().map(cost_list).collect()
    }
}
